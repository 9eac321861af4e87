package sippulse

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"tronco/internal/domain/provisioning"
	"tronco/internal/platform/remote"
)

// markField is free text that nothing on the switch depends on.
const markField = "contractNumber"

func naming(account provisioning.Account, more ...element) []element {
	return append([]element{field("username", account.Username), field("domain", account.Domain)}, more...)
}

func (c *Client) tell(ctx context.Context, service, operation string, parameters ...element) error {
	_, err := c.call(ctx, service, operation, parameters...)
	return err
}

func (c *Client) retrieve(ctx context.Context, account provisioning.Account) (element, error) {
	reply, err := c.call(ctx, subscribers, "retrieveSubscriber", naming(account)...)
	return reply.child("return").bare(), err
}

// Subscriber takes a fault for "there is none" if its password cannot be read either, while its domain can. Faults have no code, and their words are not documented.
func (c *Client) Subscriber(ctx context.Context, account provisioning.Account) (*provisioning.Subscriber, error) {
	found, err := c.retrieve(ctx, account)
	if remote.IsRefused(err) {
		if password, again := c.password(ctx, account); password != "" || again != nil && !remote.IsRefused(again) {
			return nil, cmp.Or(again, err)
		}
		return nil, c.tell(ctx, numbers, "listAvailablesNumbers", field("domain", account.Domain))
	}
	if err != nil || len(found.Children) == 0 {
		return nil, err
	}
	number := func(name string) (int64, error) {
		return strconv.ParseInt(cmp.Or(strings.TrimSpace(found.child(name).Text), "0"), 10, 32)
	}
	limit, limitErr := number("callLimit")
	plan, planErr := number("ratePlanId")
	active, err := strconv.ParseBool(strings.TrimSpace(found.child("activeOutgoingCalls").Text))
	if cmp.Or(limitErr, planErr, err) != nil {
		return nil, errors.New("a subscriber from SipPulse lacks its limit, its rate plan or its block")
	}
	return &provisioning.Subscriber{CallLimit: int32(limit), RatePlan: int32(plan), Barred: !active, Mark: found.child(markField).Text}, nil
}

// Create gives the account code as the e-mail address, so that the switch writes to no reseller's customer. Collect calls are blocked, since nothing bills them.
func (c *Client) Create(ctx context.Context, account provisioning.Account, s provisioning.NewSubscriber) error {
	const brazil = 55
	return c.tell(ctx, subscribers, "insertSubscriber", group("subscriber",
		field("activeIncomingCalls", true), field("activeOutgoingCalls", !s.Barred), field("addServiceHeader", false), field("areaCode", s.AreaCode),
		field("blockAnonymousCalls", false), field("blockCollectCalls", true), field("blockEntry0303", false), field("callLimit", s.CallLimit),
		field("callsOnlyByIp", false), field(markField, s.Mark), field("copyPassertedRpid", false), field("countryCode", brazil),
		field("domain", account.Domain), field("emailAddress", account), field("lowCreditLimit", 0), field("lowCreditNotification", false),
		field("password", s.Password), field("passwordPortal", s.PortalPassword), field("profile", s.Profile), field("ratePlanId", s.RatePlan),
		field("resellerBillingType", 0), field("resellerId", 0), field("resellerMarkup", 0), field("softphoneAllowed", true),
		field("username", account.Username), field("validateSource0303", false), field("voicemail", false),
	))
}

// set changes a field or adds it in its place. The schema has a type's fields in the order of their names.
func (e *element) set(name string, value any) {
	e.Children = slices.DeleteFunc(e.Children, func(child element) bool { return child.XMLName.Local == name })
	at := slices.IndexFunc(e.Children, func(child element) bool { return child.XMLName.Local > name })
	if at < 0 {
		at = len(e.Children)
	}
	e.Children = slices.Insert(e.Children, at, field(name, value))
}

func (c *Client) password(ctx context.Context, account provisioning.Account) (string, error) {
	reply, err := c.call(ctx, subscribers, "retrievePassword", naming(account)...)
	return reply.child("return").Text, err
}

// Update writes back all that it read, with the password, since a field that is left out may be cleared.
func (c *Client) Update(ctx context.Context, account provisioning.Account, callLimit, ratePlan int32) error {
	subscriber, err := c.retrieve(ctx, account)
	if err != nil || len(subscriber.Children) == 0 {
		return cmp.Or(err, errors.New("SipPulse no longer has the subscriber"))
	}
	password, err := c.password(ctx, account)
	if err != nil {
		return err
	}
	if password != "" {
		subscriber.set("password", password)
	}
	if callLimit != 0 {
		subscriber.set("callLimit", callLimit)
	}
	subscriber.set("ratePlanId", ratePlan)
	return c.tell(ctx, subscribers, "updateSubscriber", group("subscriber", subscriber.Children...))
}

// BarOutgoing leaves registration and incoming calls alone, which blockSubscriber would not.
func (c *Client) BarOutgoing(ctx context.Context, account provisioning.Account, barred bool) error {
	if barred {
		return c.tell(ctx, subscribers, "blockOutgoingCalls", naming(account)...)
	}
	return c.tell(ctx, subscribers, "activateOutgoingCalls", naming(account)...)
}

// SetPassword must first ask for the old one, which tronco does not keep.
func (c *Client) SetPassword(ctx context.Context, account provisioning.Account, password string) error {
	old, err := c.password(ctx, account)
	if err != nil {
		return err
	}
	if err := c.tell(ctx, subscribers, "changePassword", naming(account, field("actualPassword", old), field("newPassword", password), field("confirmNewPassword", password))...); err != nil {
		return err
	}
	if err := c.Reload(ctx, account); err != nil {
		return errors.New(err.Error()) // no refusal, since the password has changed
	}
	return nil
}

// Remove deletes a subscriber.
func (c *Client) Remove(ctx context.Context, account provisioning.Account) error {
	return c.tell(ctx, subscribers, "removeSubscriber", naming(account)...)
}

// Reload is asked for after every change, since it is not documented whether one waits for that.
func (c *Client) Reload(ctx context.Context, account provisioning.Account) error {
	return c.tell(ctx, reloads, "reloadSubscriber", naming(account)...)
}

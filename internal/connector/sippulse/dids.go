package sippulse

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"tronco/internal/domain/provisioning"
	"tronco/internal/value/phone"
)

func idIn(e element) (int64, error) {
	id, err := strconv.ParseInt(strings.TrimSpace(e.Text), 10, 64)
	if err != nil {
		return 0, errors.New("a number from SipPulse lacks its id")
	}
	return id, nil
}

// DIDs knows a number however it was written. An alias that is no phone number, such as an extension, is left out.
func (c *Client) DIDs(ctx context.Context, account provisioning.Account) (dids []provisioning.DID, err error) {
	reply, err := c.call(ctx, numbers, "listByAcc", field("accountCode", account))
	for _, listed := range reply.Children {
		var did provisioning.DID
		if did.Number.UnmarshalText([]byte(listed.child("aliasUsername").Text)) != nil {
			continue
		}
		if did.ID, err = idIn(listed.child("id")); err != nil {
			return nil, err
		}
		dids = append(dids, did)
	}
	return dids, err
}

// alias writes a number with no area code, such as 0800 or 4004, as it is dialled.
func (c *Client) alias(number phone.DID) string {
	const sharedCostDigits = 8
	national := strings.TrimPrefix(string(number), "+55")
	switch geographic := provisioning.AreaCode(number) != 0; {
	case geographic && !slices.Contains(c.config.Options, NationalDIDs):
		return "55" + national
	case geographic || len(national) == sharedCostDigits:
		return national
	}
	return "0" + national
}

// AddDID has the number go in the request's URI, so that a PBX can tell its numbers apart.
func (c *Client) AddDID(ctx context.Context, account provisioning.Account, number phone.DID) (int64, error) {
	reply, err := c.call(ctx, numbers, "insertDid", group("did",
		field("accountCode", account), field("aliasUsername", c.alias(number)), field("didToRuri", true), field("domain", account.Domain),
		field("reverseBilling", false), field("username", account.Username),
	))
	if err != nil {
		return 0, err
	}
	return idIn(reply.child("didId"))
}

// RemoveDID deletes a number.
func (c *Client) RemoveDID(ctx context.Context, _ provisioning.Account, did provisioning.DID) error {
	return c.tell(ctx, numbers, "deleteDid", field("didId", did.ID))
}

// ReloadDID has the switch take up a number.
func (c *Client) ReloadDID(ctx context.Context, _ provisioning.Account, did provisioning.DID) error {
	return c.tell(ctx, reloads, "reloadDid", field("didId", did.ID))
}

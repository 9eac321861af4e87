package web

import (
	"slices"

	"tronco/internal/domain/customers"
	"tronco/internal/domain/provisioning"
	"tronco/internal/ui/kit"
)

// accountHistory is a subscription's SIP accounts, with how those in force stand on a connected switch.
func (s subscription) accountHistory() kit.History {
	c, h := s.c, s.history(accountRows, "No SIP accounts")
	if c.Switch == nil {
		return h
	}
	subscribers := all(c, provisioning.Subscribers, s.where())
	for i, account := range s.SIPAccounts {
		entry := &h.Entries[i]
		at := slices.IndexFunc(subscribers, func(l provisioning.Listed) bool { return l.Code == account.AccountCode })
		switch {
		case !entry.Contains(c.today):
		case at < 0:
			entry.What = kit.Noted{Value: entry.What, Note: T("Not on the switch")}
		default:
			entry.What = kit.Noted{Value: entry.What, Note: kit.If(c.portal != customer, subscriberBadge(subscribers[at]))}
			entry.Actions = append(kit.Buttons{onlyIf(subscribers[at].Kept, s.button("New password", "/sip/%s/password", account.AccountCode))}, entry.Actions...)
		}
	}
	return h
}

func credentials(login provisioning.Credentials) kit.Facts {
	return kit.Facts{
		{Label: T("SIP username"), Value: kit.Copyable(login.Username)}, {Label: T("SIP domain"), Value: kit.Copyable(login.Domain)}, {Label: T("Password"), Value: kit.Copyable(login.Password)},
	}
}

// newSIPPassword has no confirmation, which would rehearse it and keep a reply.
func newSIPPassword(c *request) form {
	s, code := c.subscriptionWithRows(), c.param("sip")
	if !slices.ContainsFunc(s.SIPAccounts, func(h customers.Holding) bool { return h.AccountCode == code }) {
		stop(errNoPage)
	}
	var login provisioning.Credentials
	return form{
		title: T("New SIP password"), note: kit.Code(code), submit: "Make a new password", back: s.url("/terms"), alone: true,
		before: kit.Notice{Tone: kit.Warning, Text: T("The present password stops working at once, so the PBX cannot call until it has the new one.")},
		act:    func() { login = must(provisioning.NewPassword(c.ctx, c.db, c.actor, c.Switch, c.now, code)) },
		result: func() kit.Page {
			return shownOnce("New SIP password", credentials(login), s.url("/terms"))
		},
	}
}

func credentialsPage(login provisioning.Credentials, back string) kit.Page {
	page := secretPage("New SIP password", login.Password, back)
	page.Body = slices.Insert(page.Body, 1, any(kit.Facts{{Label: T("SIP username"), Value: kit.Copyable(login.Username)}, {Label: T("SIP domain"), Value: kit.Copyable(login.Domain)}}))
	return page
}

package web

import (
	"cmp"
	"slices"
	"strings"

	"tronco/internal/domain/identity"
	"tronco/internal/ui/kit"
	"tronco/internal/ui/locale"
	"tronco/internal/value/taxid"
)

func roleNames(user identity.User) (names locale.List) {
	for _, role := range user.Roles {
		names = append(names, of(roles, role))
	}
	return append(names, kit.If(user.SeesCosts, T("Sees costs")))
}

func (c *request) userLayout(invitation kit.Link) layout[identity.User] {
	return layout[identity.User]{
		head:  []T{"User", "Roles", "Status", ""},
		empty: kit.Empty{Title: "No logins yet", Note: "Whoever you invite gets a link to choose a password.", Action: invitation},
		row: func(u identity.User) []any {
			status := map[string]kit.Badge{
				"active": {Label: T("Active"), Tone: kit.Good}, "invited": {Label: T("Invited"), Tone: kit.Warning}, "disabled": {Label: T("Disabled")},
			}[u.Status]
			return []any{
				kit.Noted{Value: c.link(cmp.Or(u.Name, u.Email), "/users/%s", u.ID), Note: kit.If(u.Name != "", u.Email)}, roleNames(u),
				[]any{status, kit.If(u.HasTOTP, kit.Badge{Label: T("Second factor")})},
				kit.Buttons{onlyIf(u.Status != "disabled" && u.Reseller != "", c.button("Act as", "/users/%s/act", u.ID))},
			}
		},
	}
}

// userScope is the kind of tenant that a page's users are of.
func (c *request) userScope(ofCustomer bool) string {
	switch {
	case ofCustomer || c.portal == customer:
		return "customer"
	case c.acrossResellers():
		return "carrier"
	}
	return "reseller"
}

func userList(c *request) kit.Page {
	var text string
	scope, invitation, filters := c.userScope(false), c.button("Invite someone", "/users/new"), c.filters(searchFilter(&text))
	return kit.Page{
		Title: map[string]T{"carrier": "Staff", "reseller": "Team", "customer": "Users"}[scope], Actions: kit.Buttons{invitation.Main()},
		Body: paged(c, filters, identity.Users, c.where("scope", scope, "q", text), c.userLayout(invitation)),
	}
}

func rolesField(scope string, chosen *[]string) *kit.Field {
	prefix := map[string]string{"carrier": "vc1_", "reseller": "reseller_", "customer": "customer_"}[scope]
	offered := slices.DeleteFunc(slices.Clone(roles), func(role term) bool { return !strings.HasPrefix(role.value, prefix) })
	return kit.Checks("roles", "Roles", chosen, offered.options()...).Required()
}

func (c *request) linkSent() T {
	if c.HasMail {
		return "A link to choose a password is on its way."
	}
	return "No mail server is set up, so the link to choose a password must come from whoever runs the server."
}

func (c *request) usersPageOf(customerID string) string {
	if customerID != "" && c.portal != customer {
		return c.url("/customers/%s", customerID)
	}
	return c.url("/users")
}

func invite(c *request) form {
	var whose any
	in := identity.Invitation{Reseller: c.slug}
	if c.param("customer") != "" {
		k := c.customer()
		in.Customer, whose = taxid.ID(k.Document), k.LegalName
	}
	return form{
		title: T("Invite someone"), note: whose, submit: "Invite", back: c.usersPageOf(string(in.Customer)), done: c.linkSent(),
		groups: kit.Fields(kit.Email("email", "E-mail", &in.Email).Required(), kit.Line("name", "Name", &in.Name), rolesField(c.userScope(in.Customer != ""), &in.Roles)),
		act:    func() { must(identity.Invite(c.ctx, c.db, c.actor, c.now, in)) },
	}
}

func (c *request) user() identity.User {
	user := one(c, identity.Users, c.where("id", c.param("user")))
	if user.Reseller != c.slug {
		stop(errNoPage)
	}
	return user
}

func editUser(c *request) form {
	user := c.user()
	change := identity.UserChange{Name: &user.Name, Roles: user.Roles, Disabled: new(user.Status == "disabled")}
	fields := []*kit.Field{kit.Line("name", "Name", change.Name)}
	if user.ID == must(identity.Me(c.ctx, c.db, c.actor)).ID {
		change.Roles = nil
	} else {
		fields = append(fields, rolesField(c.userScope(user.Customer != ""), &change.Roles))
		if user.Customer == "" && c.seesCosts() {
			change.SeesCosts = &user.SeesCosts
			fields = append(fields, kit.Check("sees_costs", "Show costs and margins, whatever the roles", change.SeesCosts))
		}
		if user.HasTOTP {
			fields = append(fields, kit.Check("reset_totp", "Remove the second factor, because it was lost", &change.ResetTOTP))
		}
		fields = append(fields, kit.Check("disabled", "Disable this login, and end its sessions and tokens", change.Disabled))
	}
	return form{
		title: user.Email, groups: kit.Fields(fields...), back: c.usersPageOf(user.Customer), done: T("Saved."),
		after: kit.Paragraph{Text: kit.If(user.Status != "disabled", c.button("Send a new link to choose a password", "/users/%s/link", user.ID))},
		act:   func() { must(identity.ChangeUser(c.ctx, c.db, c.actor, c.now, user.ID, change)) },
	}
}

func resendLink(c *request) form {
	user := c.user()
	return form{
		title: T("Send %s a new link?").With(user.Email), note: T("It lets them choose a password. The one that they have works until they do."),
		submit: "Send", back: c.usersPageOf(user.Customer), done: c.linkSent(),
		act: func() { check(identity.ResendLink(c.ctx, c.db, c.actor, user.ID)) },
	}
}

func actAs(c *request) form {
	var reason string
	user := c.user()
	return form{
		title: T("Act as %s").With(user.Email), note: T("For an hour you see their portal, with only the permissions that you both hold. Their audit log shows your name and the reason."),
		groups: kit.Fields(kit.Line("reason", "Reason", &reason).Required().Wide()), submit: "Open their portal", back: c.usersPageOf(user.Customer), alone: true,
		act: func() {
			code := must(identity.HandOver(c.ctx, c.db, c.now, must(identity.ActAs(c.ctx, c.db, c.actor, c.now, user.ID, reason))))
			c.instead = c.showing(c.passagePage(identity.Passage{Slug: c.slug, ResellerName: c.within.LegalName, Code: code}))
		},
	}
}

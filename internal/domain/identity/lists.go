package identity

import (
	"fmt"
	"time"

	"tronco/internal/platform/listing"
)

// User is a person who can log in.
type User struct {
	ID        string   `json:"id" sql:"t.public_id::text"`
	Email     string   `json:"email" sql:"t.email"`
	Name      string   `json:"name" sql:"t.name"`
	Reseller  string   `json:"reseller,omitzero" sql:"coalesce(r.slug, '')"`
	Customer  string   `json:"customer,omitzero" sql:"coalesce(c.document, '')" doc:"The CPF or CNPJ of a customer's user."`
	Roles     []string `json:"roles" sql:"ARRAY(SELECT role FROM identity.user_roles o WHERE o.reseller_id = t.reseller_id AND o.user_id = t.id AND daterange(o.valid_from, o.valid_until) @> TODAY ORDER BY 1)"`
	Status    string   `json:"status" sql:"CASE WHEN t.disabled THEN 'disabled' WHEN t.has_password THEN 'active' ELSE 'invited' END" enum:"invited,active,disabled"`
	SeesCosts bool     `json:"sees_costs,omitzero" sql:"t.sees_costs" only:"staff" doc:"Whatever their roles."`
	HasTOTP   bool     `json:"has_totp" sql:"t.has_totp"`
	// LinkWanted is how an operator with no mail server learns whom to give a link.
	LinkWanted bool `json:"link_wanted,omitzero" only:"carrier" sql:"(SELECT link_wanted FROM identity.credentials k WHERE k.reseller_id = t.reseller_id AND k.user_id = t.id)" doc:"An invitation or a reset has not been sent yet."`
}

// Users lists users: all to those who manage them or act as them, and to anyone else only themselves.
var Users = List[User]{
	Need: Anyone,
	List: listing.List[User]{
		From: `identity.users t LEFT JOIN tenancy.resellers r ON r.id = t.reseller_id
			LEFT JOIN customers.customers c ON c.reseller_id = t.reseller_id AND c.id = t.customer_id`,
		Key: []string{"t.reseller_id", "t.id"},
		Filters: []listing.Filter{
			OfReseller, listing.Equal("id", "t.public_id", "", listing.UUID), listing.OneOf("scope", "t.scope", "carrier", "reseller", "customer"),
			listing.Equal("customer", "c.document", "The CPF or CNPJ of a customer, without punctuation.", nil),
			{Name: "email", Where: "t.email = lower(?)"}, listing.Search("t.email || ' ' || t.name", "Part of an e-mail address or a name."),
		},
	},
	Narrow: func(a Actor) string {
		if a.Can(ManageUsers) || a.Can(ActAsUsers) {
			return ""
		}
		return a.ownRows("t.id")
	},
}

func (a Actor) ownRows(userColumn string) string {
	return fmt.Sprintf("t.reseller_id = %d AND %s = %d", a.ResellerID, userColumn, a.UserID)
}

// Role is a row of the permission table.
type Role struct {
	Slug        string   `json:"slug" sql:"t.slug"`
	Scope       string   `json:"scope" sql:"t.scope" enum:"carrier,reseller,customer"`
	Permissions []string `json:"permissions" sql:"ARRAY(SELECT permission FROM identity.role_permissions WHERE role = t.slug ORDER BY 1)"`
}

// Roles lists the roles.
var Roles = List[Role]{Need: Anyone, List: listing.List[Role]{From: "identity.roles t", Key: []string{"t.slug"}}}

// Token is a session or an API token, without its secret.
type Token struct {
	ID         string    `json:"id" sql:"t.public_id::text"`
	Kind       string    `json:"kind" sql:"t.kind" enum:"session,user,source"`
	Name       string    `json:"name" sql:"t.name" doc:"Of a session, where it was opened from or who is acting."`
	Hint       string    `json:"hint" sql:"t.hint" doc:"The start of the secret."`
	User       string    `json:"user,omitzero" sql:"coalesce(u.email, '')"`
	Source     string    `json:"source,omitzero" only:"carrier" sql:"coalesce((SELECT name FROM rating.sources WHERE id = t.source_id), '')"`
	Scope      []string  `json:"scope,omitzero" sql:"t.scope"`
	CreatedAt  time.Time `json:"created_at" sql:"t.created_at"`
	LastUsedAt time.Time `json:"last_used_at" sql:"t.last_used_at"`
	ExpiresAt  time.Time `json:"expires_at" sql:"t.expires_at"`
}

// Tokens lists the sessions and tokens that are not revoked: all to those who manage users, and to anyone else their own.
var Tokens = List[Token]{
	Need: Anyone,
	List: listing.List[Token]{
		From: "identity.tokens t LEFT JOIN identity.users u ON u.reseller_id = t.reseller_id AND u.id = t.user_id", Where: "NOT t.revoked AND t.claim_by IS NULL",
		Key: []string{"t.id"}, NewestFirst: true,
		Filters: []listing.Filter{
			OfReseller, listing.OneOf("kind", "t.kind", "session", "user", "source"), listing.Equal("user", "u.public_id", "A user's id.", listing.UUID),
			listing.Equal("id", "t.public_id", "", listing.UUID), listing.Whether("api", "t.kind <> 'session'", "Whether it is an API token, and not a session."),
			listing.Whether("own", "t.reseller_id = 0", "Whether it is the carrier's own."),
		},
	},
	Narrow: func(a Actor) string {
		switch {
		case a.Can(ManageUsers):
			return ""
		case a.Can(ManageCalls):
			return "t.kind = 'source' OR " + a.ownRows("t.user_id")
		}
		return a.ownRows("t.user_id")
	},
}

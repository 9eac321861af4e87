package demo

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"time"

	"tronco/internal/domain/catalog"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/identity"
	"tronco/internal/platform/database"
	"tronco/internal/tariff"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
	"tronco/internal/value/taxid"
	"tronco/internal/workflow/apply"
)

// No bank has a key under .example, so nobody can really pay a demo's invoice.
const brands = `carrier:
  pix: {key: pix@operadora.example, name: Operadora Exemplo, city: São Paulo}
  address: {street: Rua Exemplo, number: "100", district: Centro, city: São Paulo, state: SP, postal_code: 01001-000, ibge_code: "3550308"}
resellers:
  - slug: aurora
    settings: {brand: {name: Aurora Telecom, colour: "#6d28d9", menu_colour: "#1e1537", support_email: suporte@aurora.example, support_phone: "+551130000000"}}
    plans: [{code: inicial, name: Inicial, kind: package, tier: T1, price_cents: 7990, dids: 1, channels: 2, franchise_minutes: {pooled: 200}, trial: {days: 7, minutes: 60}}]
  - {slug: boreal, settings: {brand: {name: Boreal, colour: "#f5a623"}}}
`

// dress adds what only the portals show.
func dress(ctx context.Context, db *database.DB, now time.Time) error {
	_, err := apply.Apply(ctx, db, actor, strings.NewReader(brands), apply.Options{Now: now})
	return cmp.Or(err, prospect(ctx, db, now),
		catalog.Suggest(ctx, db, actor, catalog.Plan{
			Code: "inicial", Name: "Inicial", Kind: tariff.Package, Tier: "T1", Price: 7990, DIDs: 1, Channels: 2, Franchise: tariff.Franchise{Pooled: 200},
		}),
		catalog.Suggest(ctx, db, actor, catalog.Plan{
			Code: "empresa", Name: "Empresa", Kind: tariff.Package, Tier: "T1", Price: 29990, DIDs: 5, Channels: 10, Franchise: tariff.Franchise{Landline: 1000, Mobile: 500},
		}))
}

// giveLogins gives each portal a user with a new password.
func giveLogins(ctx context.Context, db *database.DB, now time.Time) (logins []Login, err error) {
	slug := slugs[0]
	subscriptions, err := customers.SubscriptionList.All(ctx, db, actor, map[string]string{"reseller": slug, "own_use": "false", "on": calendar.DayOf(now).String()})
	if len(subscriptions) == 0 {
		return nil, cmp.Or(err, errors.New("the demo's first reseller has no subscription left"))
	}
	// A customer with a wallet and a package has the most to see.
	customer := subscriptions[0].Customer
	for _, s := range subscriptions {
		if s.Payment == customers.Prepaid && s.PlanName == "Escritório" {
			customer = s.Customer
		}
	}
	for _, user := range []struct {
		portal string
		identity.Invitation
	}{
		{"Carrier", identity.Invitation{Email: "admin@demo.example", Roles: []string{"vc1_admin"}}},
		{"Reseller", identity.Invitation{Email: "revenda@demo.example", Roles: []string{"reseller_owner"}, Reseller: slug}},
		{"Customer", identity.Invitation{Email: "cliente@demo.example", Roles: []string{"customer_admin"}, Reseller: slug, Customer: taxid.ID(customer)}},
	} {
		login := Login{user.portal, user.Reseller, identity.Login{Email: user.Email, Password: strings.ToLower(rand.Text()[:16])}}
		id, err := identity.UserID(ctx, db, actor, user.Reseller, user.Email)
		if errors.Is(err, fault.NotFound) {
			var invited identity.User
			invited, err = identity.Invite(ctx, db, actor, now, user.Invitation)
			id = invited.ID
		}
		if err := cmp.Or(err, identity.ExemptFromTOTP(ctx, db, actor, id), identity.GivePassword(ctx, db, actor, id, login.Password)); err != nil {
			return nil, err
		}
		logins = append(logins, login)
	}
	return logins, nil
}

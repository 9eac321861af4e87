package api

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"tronco/internal/domain/catalog"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/pricing"
	"tronco/internal/domain/rating"
	"tronco/internal/domain/tenancy"
	"tronco/internal/workflow/apply"
)

// Amending is how any change of the setup can be asked for.
type Amending struct {
	DryRun     bool `query:"dry_run" doc:"Say what would change, and change nothing."`
	MoveStarts bool `query:"move_starts" doc:"Let a lone row with a later date move the start of what is stored."`
}

type wholeSetup struct {
	Amending
	Overwrite bool `query:"overwrite" doc:"Replace values that were last changed by other means."`
}

// level is a key of the setup file. Where the key has a list, the path's parameter picks the entry with that value in nameKey.
type level struct{ key, nameKey, param string }

var (
	inReseller = level{"resellers", "slug", "reseller"}
	inCustomer = level{"customers", "document", "customer"}
)

// part registers a route whose body is what the setup file has, of type T, at a place.
func part[T any](a *api, r route, path ...level) {
	r.description = "The body is this part of the setup file. It is added or amended, and what it leaves out is kept."
	r.upload = &upload{maxBodyBytes, setupSchemas[T](path[len(path)-1].nameKey)}
	for _, l := range path {
		if l.param != "" {
			r.pathParams = append(r.pathParams, &huma.Param{Name: l.param, In: "path", Required: true, Schema: &huma.Schema{Type: huma.TypeString}})
		}
	}
	add(a, r, func(ctx context.Context, c *request, in *Amending) (*apply.Result, error) {
		p := apply.Part{Need: r.need}
		for _, l := range path {
			p.Path = append(p.Path, apply.Level{Key: l.key, NameKey: l.nameKey, Name: c.Request.PathValue(l.param)})
		}
		return p.Apply(ctx, c.db, c.actor, c.file.Bytes(), apply.Options{DryRun: in.DryRun, MoveStarts: in.MoveStarts, Overwrite: true, Now: c.now})
	})
}

// setupSchemas takes a part's schema from the setup file's. The path gives its name, so the body need not.
func setupSchemas[T any](nameKey string) map[string]*huma.Schema {
	schema, err := apply.SchemaOf[T]()
	if err != nil {
		panic(err) // the types are fixed, so any test finds this
	}
	schema.Required = slices.DeleteFunc(schema.Required, func(key string) bool { return key == nameKey })
	described := &huma.Schema{}
	if encoded, err := json.Marshal(schema); err != nil || json.Unmarshal(encoded, &described.Extensions) != nil {
		panic("a schema is not JSON")
	}
	return map[string]*huma.Schema{jsonType: described}
}

func (a *api) carrierSetup() {
	add(a, route{
		pattern: "POST /setup", id: "apply-setup", summary: "Apply a whole setup file, in JSON or YAML, all or nothing", need: identity.ManageResellers,
		upload: &upload{apply.MaxFileBytes, setupSchemas[apply.File]("")},
	}, func(ctx context.Context, c *request, in *wholeSetup) (*apply.Result, error) {
		return apply.Apply(ctx, c.db, c.actor, c.file.Bytes(), apply.Options{DryRun: in.DryRun, MoveStarts: in.MoveStarts, Overwrite: in.Overwrite, Now: c.now})
	})
	add(a, route{pattern: "GET /carrier", id: "get-carrier", summary: "Show the carrier", need: identity.ReadCarrier},
		func(ctx context.Context, c *request, _ *none) (tenancy.Carrier, error) {
			return tenancy.TheCarrier(ctx, c.db, c.actor)
		})
	part[apply.Carrier](a, route{pattern: "PUT /carrier", id: "put-carrier", summary: "Change the carrier", need: identity.ManageResellers}, level{key: "carrier"})
	add(a, route{pattern: "GET /sources", id: "list-sources", summary: "List the sources", need: identity.ReadCarrier},
		func(ctx context.Context, c *request, _ *none) (whole[rating.Source], error) {
			sources, err := rating.AllSources(ctx, c.db, c.actor)
			return whole[rating.Source]{sources}, err
		})
	part[apply.Source](a, route{pattern: "PUT /sources/{source}", id: "put-source", summary: "Add or change a source", need: identity.ManageCalls},
		level{"sources", "name", "source"})
	list(a, "prices", "List the tiers of every price version", pricing.TierList)
	part[apply.PriceVersion](a, route{pattern: "PUT /prices/{effective_from}", id: "publish-prices", summary: "Publish a price version", need: identity.ManagePrices},
		level{"price_versions", "effective_from", "effective_from"})
	list(a, "taxes", "List the tax rates and item classes", pricing.TaxList)
	part[[]apply.Tax](a, route{pattern: "POST /taxes", id: "add-taxes", summary: "Add or change tax rates and item classes", need: identity.ManagePrices}, level{key: "taxes"})
	list(a, "cadences", "List the cadences", pricing.CadenceList)
	part[[]apply.Cadence](a, route{pattern: "POST /cadences", id: "add-cadences", summary: "Add or change cadences", need: identity.ManagePrices}, level{key: "cadences"})
	listAndExport(a, "prefixes", "List the prefix table", rating.PrefixList)
	part[[]apply.Prefix](a, route{pattern: "POST /prefixes", id: "add-prefixes", summary: "Add or change prefixes", need: identity.ManagePrices}, level{key: "prefixes"})
}

// ResellerPath names a reseller.
type ResellerPath struct {
	Reseller string `path:"reseller" doc:"The reseller's slug."`
}

// DomainPath names a reseller's host.
type DomainPath struct {
	ResellerPath
	Host string `path:"host"`
}

type verifying struct {
	DomainPath
	Vouch bool `query:"vouch" doc:"The carrier takes the host to be the reseller's, whatever the DNS says."`
}

func (a *api) resellers() {
	const at = "/resellers/{reseller}"
	list(a, "resellers", "List resellers", tenancy.ResellerList)
	add(a, route{pattern: "GET " + at, id: "get-reseller", summary: "Show a reseller with its settings", need: identity.ReadSetup},
		func(ctx context.Context, c *request, in *ResellerPath) (tenancy.ListedReseller, error) {
			return tenancy.ResellerList.One(ctx, c.db, c.actor, "reseller", map[string]string{"slug": in.Reseller})
		})
	part[apply.Reseller](a, route{
		pattern: "PUT " + at, id: "put-reseller", summary: "Add or change a reseller, its contracts, its cap or its suspension", need: identity.ManageResellers,
	}, inReseller)
	part[tenancy.Settings](a, route{pattern: "PUT " + at + "/settings", id: "put-settings", summary: "Change a reseller's settings", need: identity.ManageSettings},
		inReseller, level{key: "settings"})
	list(a, "contracts", "List resellers' contracts", pricing.ContractList)
	add(a, route{pattern: "GET " + at + "/tier-table", id: "get-tier-table", summary: "Show a reseller's sell prices", need: identity.ReadCosts},
		func(ctx context.Context, c *request, in *ResellerPath) (pricing.SellPrices, error) {
			return pricing.SellPricesOf(ctx, c.db, c.actor, in.Reseller)
		})
	part[apply.TierTable](a, route{pattern: "PUT " + at + "/tier-table", id: "put-tier-table", summary: "Change a reseller's markup and overrides", need: identity.ManagePlans},
		inReseller, level{key: "tier_table"})
	list(a, "plans", "List plan versions", catalog.PlanList)
	part[apply.Plan](a, route{pattern: "PUT " + at + "/plans/{plan}", id: "put-plan", summary: "Add a plan, or give the whole of its next version", need: identity.ManagePlans},
		inReseller, level{"plans", "code", "plan"})

	list(a, "domains", "List resellers' own hosts", tenancy.Domains)
	add(a, route{pattern: "PUT " + at + "/domains/{host}", id: "claim-domain", summary: "Claim a host, and get its DNS challenge", need: identity.ManageSettings},
		func(ctx context.Context, c *request, in *DomainPath) (tenancy.Domain, error) {
			return a.Site.ClaimDomain(ctx, c.db, c.actor, in.Reseller, in.Host)
		})
	add(a, route{pattern: "POST " + at + "/domains/{host}/verification", id: "verify-domain", summary: "Look for a host's challenge in the DNS", need: identity.ManageSettings},
		func(ctx context.Context, c *request, in *verifying) (tenancy.Domain, error) {
			dns := a.DNS
			if in.Vouch {
				dns = nil
			}
			return tenancy.VerifyDomain(ctx, c.db, c.actor, dns, in.Reseller, in.Host)
		})
	add(a, route{pattern: "DELETE " + at + "/domains/{host}", id: "remove-domain", summary: "Remove a host", need: identity.ManageSettings},
		func(ctx context.Context, c *request, in *DomainPath) (none, error) {
			return none{}, tenancy.RemoveDomain(ctx, c.db, c.actor, in.Reseller, in.Host)
		})
}

type customerPath struct {
	ResellerPath
	Customer string `path:"customer" doc:"The customer's CPF or CNPJ, without punctuation."`
}

// SubscriptionPath names a subscription.
type SubscriptionPath struct {
	ResellerPath
	Subscription string `path:"subscription" doc:"The subscription's code."`
}

const atSubscription = "/resellers/{reseller}/subscriptions/{subscription}"

func (p SubscriptionPath) name() customers.Name {
	return customers.Name{Reseller: p.Reseller, Subscription: p.Subscription}
}

func (a *api) customers() {
	const at = "/resellers/{reseller}/customers/{customer}"
	listAndExport(a, "customers", "List customers", customers.CustomerList)
	add(a, route{pattern: "GET " + at, id: "get-customer", summary: "Show a customer with its addresses and contacts", need: identity.ReadCustomers},
		func(ctx context.Context, c *request, in *customerPath) (customers.ListedCustomer, error) {
			return customers.CustomerList.One(ctx, c.db, c.actor, "customer", map[string]string{"reseller": in.Reseller, "document": in.Customer})
		})
	part[apply.Customer](a, route{pattern: "PUT " + at, id: "put-customer", summary: "Add or change a customer", need: identity.ManageCustomers}, inReseller, inCustomer)
	listAndExport(a, "dids", "List DIDs", customers.DIDList)
	listAndExport(a, "subscriptions", "List subscriptions", customers.SubscriptionList)
	add(a, route{pattern: "GET " + atSubscription, id: "get-subscription", summary: "Show a subscription with its plans, accounts, DIDs and channels", need: identity.ReadCustomers},
		func(ctx context.Context, c *request, in *SubscriptionPath) (customers.ListedSubscription, error) {
			return customers.SubscriptionList.One(ctx, c.db, c.actor, "subscription", map[string]string{"reseller": in.Reseller, "subscription": in.Subscription})
		})
	part[apply.Subscription](a, route{
		pattern: "PUT " + at + "/subscriptions/{subscription}", id: "put-subscription", summary: "Add, change or end a customer's subscription", need: identity.ManageCustomers,
	}, inReseller, inCustomer, level{"subscriptions", "code", "subscription"})
	part[apply.OwnUse](a, route{
		pattern: "PUT /resellers/{reseller}/own-use/{subscription}", id: "put-own-use", summary: "Add, change or end a reseller's own trunk", need: identity.ManageCustomers,
	}, inReseller, level{"own_use", "code", "subscription"})
}

package customers

import (
	"fmt"
	"slices"

	"tronco/internal/domain/identity"
	"tronco/internal/platform/listing"
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
	"tronco/internal/value/phone"
	"tronco/internal/value/taxid"
)

// Owner is whose a listed row is. A list with it has JoinOwner and OwnerFilters.
type Owner struct {
	Reseller     string `json:"reseller,omitzero" sql:"coalesce(r.slug, '')"`
	Subscription string `json:"subscription,omitzero" sql:"coalesce(s.code, '')"`
}

// Name returns the owner as people call it.
func (o Owner) Name() Name { return Name(o) }

// OfCustomer names the customer of a listed row that has JoinOwner.
type OfCustomer struct {
	CustomerName string `json:"customer_name,omitzero" sql:"coalesce((SELECT legal_name FROM customers.customers WHERE reseller_id = s.reseller_id AND id = s.customer_id), '')"`
}

// JoinOwner follows a table t that has reseller_id and subscription_id.
const JoinOwner = ` LEFT JOIN tenancy.resellers r ON r.id = t.reseller_id
	LEFT JOIN customers.subscriptions s ON s.reseller_id = t.reseller_id AND s.id = t.subscription_id`

// OwnerFilters pick a reseller's rows, or a subscription's.
var OwnerFilters = []listing.Filter{identity.OfReseller, OfSubscription("t.subscription_id")}

// OfSubscription is a filter on a column with a subscription's ID.
func OfSubscription(column string) listing.Filter {
	return listing.Filter{
		Name: "subscription", Doc: "A subscription's code.", Needs: identity.OfReseller.Name, Fixes: column,
		Where: column + " = (SELECT id FROM customers.subscriptions WHERE reseller_id = platform.reseller_id() AND code = ? AND deleted_at IS NULL)",
	}
}

func parseDocument(text string) (any, error) {
	id, err := taxid.Parse(text)
	return string(id), err
}

// ListedCustomer is a customer as lists show it.
type ListedCustomer struct {
	Reseller          string    `json:"reseller" sql:"r.slug"`
	Document          string    `json:"document" sql:"t.document"`
	LegalName         string    `json:"legal_name" sql:"t.legal_name"`
	TradeName         string    `json:"trade_name" sql:"t.trade_name"`
	Email             string    `json:"email" sql:"t.email"`
	StateRegistration string    `json:"state_registration,omitzero" sql:"t.state_registration" only:"detail"`
	Subscriptions     int64     `json:"subscriptions" sql:"(SELECT count(*) FROM customers.subscriptions s WHERE s.reseller_id = t.reseller_id AND s.customer_id = t.id)"`
	Addresses         []Address `json:"addresses,omitzero" only:"detail" sql:"(SELECT coalesce(json_agg(a ORDER BY a.kind), '[]') FROM customers.addresses a WHERE a.reseller_id = t.reseller_id AND a.customer_id = t.id)"`
	Contacts          []Contact `json:"contacts,omitzero" only:"detail" sql:"(SELECT coalesce(json_agg(c ORDER BY c.role), '[]') FROM customers.contacts c WHERE c.reseller_id = t.reseller_id AND c.customer_id = t.id)"`
}

// CustomerList lists customers.
var CustomerList = identity.List[ListedCustomer]{Need: identity.ReadCustomers, List: listing.List[ListedCustomer]{
	From:  "customers.customers t LEFT JOIN tenancy.resellers r ON r.id = t.reseller_id",
	Where: "t.kind = 'end_customer' AND t.deleted_at IS NULL", Key: []string{"t.reseller_id", "t.id"},
	Filters: []listing.Filter{
		identity.OfReseller, listing.Equal("document", "t.document", "A CPF or CNPJ.", parseDocument),
		{Name: "q", Doc: "Part of a name.", Where: "strpos(t.search_text, platform.folded(?)) > 0"},
	},
}}

// CustomersByName is CustomerList in alphabetical order.
var CustomersByName = CustomerList.Ordered(false, "t.reseller_id", "t.search_text", "t.id")

// Holding is one dated row of a subscription. Of the first five fields, it has those of its kind.
type Holding struct {
	Plan        string       `json:"plan,omitzero"`
	PlanName    string       `json:"plan_name,omitzero"`
	Version     int32        `json:"version,omitzero"`
	AccountCode string       `json:"accountcode,omitzero"`
	Number      string       `json:"number,omitzero"`
	Quantity    *int32       `json:"quantity,omitzero"`
	From        calendar.Day `json:"from"`
	Until       calendar.Day `json:"until,omitzero"`
}

// ListedSubscription is a subscription as lists show it.
type ListedSubscription struct {
	Reseller     string       `json:"reseller" sql:"r.slug"`
	Code         string       `json:"code" sql:"t.code"`
	Customer     string       `json:"customer" sql:"c.document" doc:"The customer's CPF or CNPJ."`
	CustomerName string       `json:"customer_name" sql:"c.legal_name"`
	OwnUse       bool         `json:"own_use" sql:"c.kind = 'reseller_self'"`
	Payment      Payment      `json:"payment" sql:"t.payment" enum:"postpaid,prepaid"`
	CreditLimit  *money.Cents `json:"credit_limit_cents,omitzero" sql:"t.credit_limit_cents"`
	From         calendar.Day `json:"from" sql:"t.valid_from"`
	Until        calendar.Day `json:"until,omitzero" sql:"t.valid_until"`
	PlanName     string       `json:"plan_name,omitzero" sql:"coalesce((SELECT v.name FROM customers.subscription_plans h JOIN catalog.plan_versions v ON v.reseller_id = h.reseller_id AND v.id = h.plan_version_id WHERE h.reseller_id = t.reseller_id AND h.subscription_id = t.id AND h.valid_until IS NOT DISTINCT FROM t.valid_until), '')" doc:"Of its last plan."`
	Blocks       []string     `json:"blocks" sql:"ARRAY(SELECT DISTINCT reason FROM control.blocks b WHERE b.reseller_id = t.reseller_id AND b.account = t.id AND b.lifted_at IS NULL)" doc:"The reasons for which it is blocked now."`

	Plans       []Holding `json:"plans,omitzero" only:"detail" sql:"(SELECT coalesce(json_agg(json_build_object('plan', p.code, 'plan_name', v.name, 'version', v.version, 'from', h.valid_from, 'until', h.valid_until) ORDER BY h.valid_from), '[]') FROM customers.subscription_plans h JOIN catalog.plan_versions v ON v.reseller_id = h.reseller_id AND v.id = h.plan_version_id JOIN catalog.plans p ON p.reseller_id = v.reseller_id AND p.id = v.plan_id WHERE h.reseller_id = t.reseller_id AND h.subscription_id = t.id)"`
	SIPAccounts []Holding `json:"sip_accounts,omitzero" only:"detail" sql:"(SELECT coalesce(json_agg(json_build_object('accountcode', accountcode, 'from', h.valid_from, 'until', h.valid_until) ORDER BY h.valid_from, h.id), '[]') FROM telco.sip_accounts h WHERE h.reseller_id = t.reseller_id AND h.subscription_id = t.id)"`
	DIDs        []Holding `json:"dids,omitzero" only:"detail" sql:"(SELECT coalesce(json_agg(json_build_object('number', number, 'from', h.valid_from, 'until', h.valid_until) ORDER BY h.valid_from, h.id), '[]') FROM telco.dids h WHERE h.reseller_id = t.reseller_id AND h.subscription_id = t.id)"`
	Channels    []Holding `json:"channels,omitzero" only:"detail" sql:"(SELECT coalesce(json_agg(json_build_object('quantity', quantity, 'from', h.valid_from, 'until', h.valid_until) ORDER BY h.valid_from), '[]') FROM telco.channels h WHERE h.reseller_id = t.reseller_id AND h.subscription_id = t.id)"`
}

// SubscriptionList lists subscriptions.
var SubscriptionList = identity.List[ListedSubscription]{Need: identity.ReadCustomers, List: listing.List[ListedSubscription]{
	From: `customers.subscriptions t LEFT JOIN tenancy.resellers r ON r.id = t.reseller_id
		LEFT JOIN customers.customers c ON c.reseller_id = t.reseller_id AND c.id = t.customer_id`,
	Where: "t.deleted_at IS NULL", Key: []string{"t.reseller_id", "t.id"},
	Filters: slices.Concat([]listing.Filter{identity.OfReseller, OfSubscription("t.id")}, []listing.Filter{
		listing.Equal("customer", "c.document", "A CPF or CNPJ.", parseDocument), listing.OneOf("payment", "t.payment", string(Postpaid), string(Prepaid)),
		{Name: "on", Doc: "A day on which it is in force.", Where: "daterange(t.valid_from, t.valid_until) @> ?::date", Parse: listing.Day},
		{Name: "accountcode", Doc: "An account code that it holds or held.", Where: "t.id = ANY (ARRAY(SELECT subscription_id FROM telco.sip_accounts WHERE accountcode = lower(?)))"},
		listing.Whether("own_use", "c.kind = 'reseller_self'", ""),
		listing.Whether("blocked", "t.id = ANY (ARRAY(SELECT account FROM control.blocks WHERE lifted_at IS NULL))", ""),
		listing.Search("t.code || ' ' || c.legal_name", "Part of a code or of a customer's name."),
	}),
}}

// ListedDID is a number that a subscription holds, held or will hold.
type ListedDID struct {
	Owner
	OfCustomer
	Number phone.DID    `json:"number" sql:"t.number"`
	From   calendar.Day `json:"from" sql:"t.valid_from"`
	Until  calendar.Day `json:"until,omitzero" sql:"t.valid_until"`
}

// DIDList lists DIDs.
var DIDList = identity.List[ListedDID]{Need: identity.ReadCustomers, Narrow: OwnSubscriptions, List: listing.List[ListedDID]{
	From: "telco.dids t" + JoinOwner, Key: []string{"t.reseller_id", "t.subscription_id", "t.id"}, Filters: OwnerFilters,
}}

// OwnSubscriptions narrows a long list for a customer. Row-level security alone would read past all of the reseller's other rows.
func OwnSubscriptions(actor identity.Actor) string {
	if actor.CustomerID == 0 {
		return ""
	}
	return fmt.Sprintf(`t.subscription_id BETWEEN (SELECT min(id) %[1]s) AND (SELECT max(id) %[1]s)`,
		fmt.Sprintf("FROM customers.subscriptions WHERE reseller_id = %d AND customer_id = %d", actor.ResellerID, actor.CustomerID))
}

// OwnUseSubscriptions is a subquery for the IDs of resellers' own trunks, which sell at cost.
const OwnUseSubscriptions = `(SELECT own.id FROM customers.customers self JOIN customers.subscriptions own
	ON own.reseller_id = self.reseller_id AND own.customer_id = self.id WHERE self.kind = 'reseller_self')`

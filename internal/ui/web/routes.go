package web

import (
	"net/http"
	"slices"

	id "tronco/internal/domain/identity"
	"tronco/internal/domain/messages"
	"tronco/internal/domain/tenancy"
	"tronco/internal/ui/kit"
)

// place is where a page is served.
type place uint8

const (
	// carrier is the top of the admin. host, and ofReseller is /resellers/{reseller} there.
	carrier place = 1 << iota
	ofReseller
	// reseller is the top of a reseller's host, and customer is /app there.
	reseller
	customer
	// visitor is any tenant's host, and gateway the cliente. host. Neither needs a login.
	visitor
	gateway

	// selling is a reseller's pages, as it and the carrier see them.
	selling = reseller | ofReseller
	staff   = carrier | reseller
	anyUser = carrier | reseller | customer
)

type route struct {
	places place
	// path is under the place's root. It takes GET, and POST too if the route is a form. A route that takes only POST says so.
	path     string
	needs    []id.Permission
	serve    func(*request)
	isForm   bool
	onlyPost bool
}

func page(places place, path string, show func(*request) kit.Page, needs ...id.Permission) route {
	return route{places: places, path: path, needs: needs, serve: func(c *request) { c.servePage(show) }}
}

func edit(places place, path string, build func(*request) form, needs ...id.Permission) route {
	return route{places: places, path: path, needs: needs, serve: func(c *request) { c.serveForm(build) }, isForm: true}
}

func post(places place, path string, serve func(*request)) route {
	return route{places: places, path: path, serve: serve, onlyPost: true}
}

func (r *route) allows(actor id.Actor) error {
	for _, need := range r.needs {
		if err := actor.Require(need); err != nil {
			return err
		}
	}
	return nil
}

// ServeHTTP is called by a portal's mux, with the request as its writer.
func (r *route) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	c := w.(*request)
	check(r.allows(c.actor))
	if slug := c.param("reseller"); slug != "" {
		c.within = new(brief(c, tenancy.ResellerList, given("slug", slug)))
		c.slug = c.within.Slug
	}
	r.serve(c)
}

// servePage reads a page from one moment of the books.
func (c *request) servePage(show func(*request) kit.Page) {
	var shown kit.Page
	if read := func() { shown = show(c) }; c.actor.UserID == 0 {
		read()
	} else {
		check(c.db.Snapshot(c.ctx, c.actor.Scope, c.on(read)))
	}
	if c.instead != nil {
		check(c.instead())
		return
	}
	c.render(http.StatusOK, shown)
}

// eachRoute gives visit every pattern of every portal.
func eachRoute(visit func(portal place, pattern string, r *route)) {
	for _, r := range routes() {
		for _, mount := range []struct {
			at, portal place
			root       string
		}{{carrier, carrier, ""}, {ofReseller, carrier, "/resellers/{reseller}"}, {reseller, reseller, ""}, {customer, customer, customerRoot}, {visitor, visitor, ""}, {gateway, gateway, ""}} {
			if r.places&mount.at == 0 {
				continue
			}
			path := rooted(mount.root, r.path)
			if path == "/" {
				path = "/{$}"
			}
			if !r.onlyPost {
				visit(mount.portal, "GET "+path, &r)
			}
			if r.onlyPost || r.isForm {
				visit(mount.portal, "POST "+path, &r)
			}
		}
	}
}

// Patterns returns every route of the carrier's, the reseller's and the customer's portals, so that tests and the benchmark miss none.
func Patterns() map[string][]string {
	patterns, names := map[string][]string{}, map[place]string{carrier: "carrier", reseller: "reseller", customer: "customer"}
	eachRoute(func(portal place, pattern string, _ *route) {
		if name := names[portal]; name != "" {
			patterns[name] = append(patterns[name], pattern)
		}
	})
	return patterns
}

func routes() []route {
	const sub = "/subscriptions/{subscription}"
	return slices.Concat(salesRoutes(), networkRoutes(), switchRoutes(), stockRoutes(), reconciliationRoutes(), legacyRoutes(), []route{
		edit(visitor, loginPath, logIn),
		edit(gateway, loginPath, logInAtGateway),
		edit(visitor|gateway, "/forgot", forgotPassword),
		edit(visitor, "/password", setPassword),
		page(visitor, "/brand/{purpose}", brandImage),
		edit(visitor, messages.OptOutPath+"{message}", unsubscribe),
		post(visitor, arrivalPath, arrive),
		post(visitor|gateway, "/language", chooseLanguage),
		post(anyUser, "/logout", logOut),
		page(anyUser, "/account", account),
		edit(anyUser, "/account/password", changePassword),
		edit(anyUser, secondFactorPath, secondFactor),
		page(anyUser, "/search", search, id.ReadCustomers),

		page(carrier, "/", carrierHome),
		page(selling, "/", resellerHome),
		page(customer, "/", customerHome),

		page(carrier, "/prices", priceBook, id.ReadCosts),
		edit(carrier, "/prices/new", editDraft, id.ManagePrices),
		page(carrier, "/prices/{day}", priceVersion, id.ReadCosts),
		edit(carrier, "/prices/{day}/edit", editDraft, id.ManagePrices),
		edit(carrier, "/prices/{day}/publish", publishDraft, id.ManagePrices),
		edit(carrier, "/prices/{day}/discard", discardDraft, id.ManagePrices),
		page(carrier, "/rules", ratingRules, id.ReadSetup),
		edit(carrier, "/rules/cadence", editCadence, id.ManagePrices),
		edit(carrier, "/rules/prefix", editPrefix, id.ManagePrices),
		page(carrier, "/packages", suggestedPackages, id.ReadSetup),
		edit(carrier, "/new-package", editPackage, id.ManagePrices),
		edit(carrier, "/packages/{package}", editPackage, id.ManagePrices),
		edit(carrier, "/packages/{package}/remove", removePackage, id.ManagePrices),

		page(carrier, "/resellers", resellerList, id.ReadSetup),
		edit(carrier, "/new-reseller", newReseller, id.ManageResellers),
		page(selling, "/settings", resellerSettings, id.ReadSetup),
		edit(ofReseller, "/settings/company", editReseller, id.ManageResellers),
		edit(ofReseller, "/settings/suspension", suspendReseller, id.ManageResellers),
		edit(ofReseller, "/settings/licence", editLicence, id.ManageResellers),
		edit(ofReseller, "/settings/contract", addContract, id.ManageResellers),
		edit(ofReseller, "/settings/contract/{day}/remove", removeContract, id.ManageResellers),
		edit(selling, "/settings/defaults", editDefaults, id.ManageSettings),
		page(selling, "/collection", collectionSettings, id.ReadSetup),
		edit(selling, "/collection/dunning", editDunning, id.ManageSettings),
		edit(selling, "/collection/pix", editResellerPix, id.ManageSettings),
		edit(selling, "/collection/details", editBillingDetails, id.ManageSettings),
		page(selling, "/brand", brandPage, id.ReadSetup),
		edit(selling, "/settings/brand", editBrand, id.ManageSettings),
		page(selling, "/files/{purpose}", download, id.ReadSetup),
		edit(selling, "/files/{purpose}/edit", putFile, id.ManageSettings),
		edit(selling, "/files/{purpose}/remove", removeFile, id.ManageSettings),
		edit(selling, "/domains/new", claimDomain, id.ManageSettings),
		edit(selling, "/domains/{host}/verify", verifyDomain, id.ManageSettings),
		edit(selling, "/domains/{host}/remove", removeDomain, id.ManageSettings),

		page(selling, "/tiers", tierTable, id.ReadCosts),
		edit(selling, "/tiers/edit", editTierTable, id.ManagePlans, id.ReadCosts),
		page(selling, "/plans", planList, id.ReadSetup),
		edit(selling, "/new-plan", editPlan, id.ManagePlans),
		page(selling, "/plans/{plan}", planPage, id.ReadSetup),
		edit(selling, "/plans/{plan}/edit", editPlan, id.ManagePlans),
		edit(selling, "/plans/{plan}/move", movePlan, id.ManagePlans),

		page(selling, "/customers", customerList, id.ReadCustomers),
		edit(selling, "/customers/new", editCustomer, id.ManageCustomers),
		page(selling, "/customers/{customer}", customerPage, id.ReadCustomers),
		edit(selling, "/customers/{customer}/edit", editCustomer, id.ManageCustomers),
		edit(selling, "/customers/{customer}/addresses/{kind}", editAddress, id.ManageCustomers),
		edit(selling, "/customers/{customer}/contacts/{role}", editContact, id.ManageCustomers),
		edit(selling, "/customers/{customer}/subscribe", newSubscription, id.ManageCustomers),
		edit(selling, "/customers/{customer}/invite", invite, id.ManageUsers),

		page(selling|customer, "/subscriptions", subscriptionList, id.ReadCustomers),
		edit(selling, "/new-own-use", newOwnUse, id.ManageCustomers, id.ReadCosts),
		page(selling|customer, sub, subscriptionOverview, id.ReadCustomers),
		page(selling|customer, sub+"/calls", subscriptionCalls, id.ReadCalls),
		page(selling|customer, sub+"/terms", subscriptionTerms, id.ReadCustomers),
		page(selling|customer, sub+"/billing", subscriptionBilling, id.ReadBilling),
		page(selling|customer, sub+"/wallet", walletLedger, id.ReadBilling),
		page(selling, sub+"/blocks", subscriptionBlocks, id.ReadCustomers),
		edit(selling, sub+"/plan", changePlan, id.ManageCustomers),
		edit(selling, sub+"/channels", changeChannels, id.ManageCustomers),
		edit(selling, sub+"/account", addAccount, id.ManageCustomers),
		edit(selling, sub+"/number", addNumber, id.ManageCustomers),
		edit(selling, sub+"/rows/{rows}/{day}", endRow, id.ManageCustomers),
		edit(selling, sub+"/limit", changeLimit, id.ManageCustomers),
		edit(selling, sub+"/payment", changePayment, id.ManageCustomers),
		edit(selling, sub+"/end", endSubscription, id.ManageCustomers),
		edit(selling, sub+"/charge", addCharge, id.ManageCustomers),
		edit(selling, sub+"/charges/{charge}", removeCharge, id.ManageCustomers),
		edit(selling, sub+"/discount", addDiscount, id.ManagePlans),
		edit(selling, sub+"/discounts/{discount}", endDiscount, id.ManagePlans),
		edit(selling, sub+"/block", block, id.ManageBlocks),
		edit(selling, sub+"/blocks/{reason}", unblock, id.ManageBlocks),
		edit(selling, sub+"/deposit", deposit, id.RecordMoney, id.ReadBilling),
		edit(selling|customer, sub+"/top-up", askTopUp, id.ReadBilling),
		page(selling|customer, "/top-ups/{code}", topUpPage, id.ReadBilling),
		edit(selling, sub+"/adjust", adjustWallet, id.AdjustMoney, id.ReadBilling),
		edit(selling, sub+"/refund", refund, id.AdjustMoney, id.ReadBilling),
		edit(ofReseller, sub+"/debt", addDebt, id.AdjustMoney),
		edit(ofReseller, "/refund", refund, id.AdjustMoney, id.ReadBilling),
		edit(ofReseller, "/debt", addDebt, id.AdjustMoney),
		page(selling|customer, "/numbers", numberList, id.ReadCustomers),

		page(carrier|selling|customer, "/documents", documentList, id.ReadBilling),
		page(carrier|selling|customer, "/documents/{number}", documentPage, id.ReadBilling),
		edit(carrier|selling, "/documents/{number}/pay", recordPayment, id.RecordMoney, id.ReadBilling),
		page(carrier|selling|customer, "/documents/{number}/pdf", documentPDF, id.ReadBilling),
		edit(carrier|selling, "/documents/{number}/credit", giveCreditNote, id.AdjustMoney, id.ReadBilling),
		edit(carrier|selling, "/documents/{number}/cancel", cancelDocument, id.AdjustMoney, id.ReadBilling),
		page(carrier|selling|customer, "/notes", noteList, id.ReadBilling),
		page(carrier|selling|customer, "/notes/{note}", notePage, id.ReadBilling),
		page(carrier|selling|customer, "/notes/{note}/files/{format}", noteFile, id.ReadBilling),
		edit(carrier, "/notes/{note}/retry", retryNote, id.CloseMonths),
		edit(carrier, "/notes/{note}/replace", replaceNote, id.CloseMonths),
		edit(carrier, "/notes/{note}/cancel", cancelNote, id.CloseMonths),
		page(carrier, "/taxes", taxList, id.ReadSetup),
		edit(carrier, "/taxes/edit", editTaxes, id.ManagePrices),
		page(carrier|selling, "/receipts", receiptList, id.ReadBilling),
		edit(staff, "/receipts/import", importPayments, id.RecordMoney),
		edit(selling, "/receipts/reverse", reverseReceipt, id.AdjustMoney, id.ReadBilling),
		page(staff, "/bank", bankEntries, id.RecordMoney),
		edit(staff, "/bank/import", importStatement, id.RecordMoney),
		edit(staff, "/bank/entries/{entry}", matchEntry, id.RecordMoney),
		edit(staff, "/bank/sure", confirmSureMatches, id.RecordMoney),
		page(carrier|selling, "/credit", walletList, id.ReadBilling),
		page(carrier|selling, "/credit/alerts", alertList, id.ReadBilling),
		page(carrier|selling, "/credit/blocks", blockList, id.ReadBilling),
		page(carrier|selling, "/payouts", payoutList, id.ReadCosts),
		page(selling, "/payouts/{month}", payoutPage, id.ReadCosts),
		page(selling, "/payouts/{month}/pdf", payoutPDF, id.ReadCosts),
		edit(selling, "/payouts/{month}/invoice", sendCommissionInvoice, id.ReadCosts, id.RecordMoney),
		page(selling, "/payouts/{month}/file", commissionInvoiceFile, id.ReadCosts),
		edit(ofReseller, "/payouts/{month}/check", checkCommissionInvoice, id.ReadCosts, id.RecordMoney),
		edit(ofReseller, "/payouts/{month}/transfer", recordTransfer, id.ReadCosts, id.RecordMoney),
		page(carrier|selling, "/reports", revenueReport, id.ReadCosts),
		page(carrier|selling, "/reports/receivables", receivablesReport, id.ReadCosts),

		page(carrier|selling, "/messages", outbox, id.ReadBilling),
		page(carrier|selling, "/messages/{message}", messagePage, id.ReadBilling),
		edit(carrier|selling, "/messages/{message}/retry", retryMessage, id.ReadBilling, id.RecordMoney),
		edit(carrier|selling, "/messages/{message}/delivered", markDelivered, id.ReadBilling, id.RecordMoney),
		page(selling, "/templates", templateList, id.ReadSetup),
		edit(selling, "/templates/{template}", editTemplate, id.ManageSettings),
		page(selling, "/opt-outs", optOutList, id.ReadCustomers),
		edit(selling, "/opt-outs/edit", editOptOut, id.ManageCustomers),
		page(carrier, "/providers", inboxList, id.ReadCarrier),
		edit(carrier, "/providers/inbox/{inbound}", retryInbound, id.CloseMonths),
		page(carrier, "/providers/charges", chargeList, id.ReadCarrier),
		page(carrier, "/providers/requests", providerRequests, id.ReadCarrier),

		page(customer, "/calls", customerCalls, id.ReadCalls),
		page(carrier|selling, "/traffic", traffic, id.ReadCalls),
		page(carrier|selling, "/traffic/live", liveCalls, id.ReadCalls),
		page(carrier|selling, "/traffic/unended", unendedCalls, id.ReadCalls),
		page(carrier, "/sources", sourceList, id.ReadCarrier),
		edit(carrier, "/new-source", editSource, id.ManageCalls),
		edit(carrier, "/sources/{source}", editSource, id.ManageCalls),
		edit(carrier, "/sources/{source}/token", newSourceToken, id.ManageCalls),
		page(carrier, "/imports", importList, id.ReadCarrier),
		page(carrier, "/imports/{import}", rejectedRows, id.ReadCarrier),
		edit(carrier, "/uploads/new", uploadCalls, id.ManageCalls),
		page(carrier, "/uploads/{upload}", uploadPage, id.ReadCarrier),
		page(carrier, "/held", heldGroups, id.ReadCarrier),
		page(carrier, "/held/calls", heldCalls, id.ReadCarrier),
		edit(carrier, "/held/account", assignAccount, id.ManageCustomers, id.ReadCarrier),
		edit(carrier, "/held/conflicts", settleConflicts, id.ManageCalls),

		page(carrier, "/months", monthReview, id.ReadCarrier, id.ReadCosts),
		page(carrier, "/months/{month}", closedMonth, id.ReadCarrier, id.ReadCosts),
		edit(carrier, "/months/{month}/close", closeMonth, id.CloseMonths),
		edit(carrier, "/verify", verifyBooks, id.CloseMonths),

		page(carrier|selling|customer, "/users", userList, id.ReadCustomers),
		edit(carrier|selling|customer, "/users/new", invite, id.ManageUsers),
		edit(carrier|selling|customer, "/users/{user}", editUser, id.ManageUsers),
		edit(carrier|selling|customer, "/users/{user}/link", resendLink, id.ManageUsers),
		edit(ofReseller, "/users/{user}/act", actAs, id.ActAsUsers),
		page(anyUser, "/tokens", tokenList),
		edit(anyUser, "/tokens/new", newToken),
		edit(anyUser, "/tokens/{token}", revokeToken),
		page(staff, "/webhooks", webhookList, id.ManageWebhooks),
		edit(staff, "/webhooks/new", editWebhook, id.ManageWebhooks),
		edit(staff, "/webhooks/{webhook}", editWebhook, id.ManageWebhooks),
		edit(staff, "/webhooks/{webhook}/remove", removeWebhook, id.ManageWebhooks),
		edit(staff, "/deliveries/{delivery}", replayDelivery, id.ManageWebhooks),
		page(staff, "/events", eventList, id.ReadAudit),
		page(carrier|selling, "/audit", auditLog, id.ReadAudit),
		page(carrier, "/jobs", jobList, id.ReadCarrier),
		page(carrier, "/carrier", carrierSettings, id.ReadCarrier),
		edit(carrier, "/carrier/edit", editCarrier, id.ManageResellers),
		edit(carrier, "/carrier/pix", editCarrierPix, id.ManageResellers),
		edit(carrier, "/carrier/address", editCarrierAddress, id.ManageResellers),
		edit(carrier, "/carrier/setup", applySetup, id.ManageResellers),
	})
}

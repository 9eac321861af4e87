package api_test

import (
	"fmt"
	"strings"
	"testing"

	. "tronco/internal/app/apptest"
	"tronco/internal/platform/pdf/pdftest"
)

const (
	registration = `{"revision": 1, "registration": {"document": %q, "legal_name": "Padaria", "address": {"street": "Rua Um", "city": "Santos", "state": "SP", "postal_code": "11010000"},
		"signer": {"name": "padaria's owner", "document": "111.444.777-35", "email": "ana@padaria.example"}}}`
	leadsOperations = "view-proposal get-own-contract accept-proposal ask-code decline-proposal sign-contract begin-trial renew-trial-password"
)

// acceptedProposal returns the code of one that its lead has accepted, and a client with its PIN.
func acceptedProposal(server *Server, seller Client, reseller, offer, document string) (code string, lead Client) {
	code = seller.Do("POST /resellers/"+reseller+"/proposals", `{"lead": {"name": "padaria", "document": %q}, "offer": %s}`, document, offer).Is(201).Field("id")
	lead = server.With("X-Proposal-PIN", seller.Do("POST /proposals/"+code+"/revisions", "").Is(201).Field("pin"))
	lead.Do("POST /p/"+code+"/acceptance", registration, document).Is(200, `"stage":"accepted"`)
	return code, lead
}

func (s *scene) salesRecords(owner, _ Client) records {
	const offer = `{"plan": "trying", "trial": true}`
	owner.Do("PUT /resellers/aurora/plans/trying", `{"kind": "package", "tier": "T1", "price_cents": 100, "trial": {"days": 5, "minutes": 5}}`).Is(200)
	proposal := func() (string, Client) { return acceptedProposal(s.server, owner, "aurora", offer, "EXPADARI000107") }
	signed, lead := proposal()
	lead.Do("POST /p/"+signed+"/trial", "").Is(200)
	agreement := lead.Do("POST /p/"+signed+"/signature", owner.Do("POST /proposals/"+signed+"/code", "").Is(200).Body).Is(200, `"stage":"won"`).Field("contract.number")
	open, _ := proposal()
	lost, _ := proposal()
	owner.Do("POST /proposals/"+lost+"/loss", `{"reason": "price"}`).Is(204)
	return records{
		names:     values{"proposal": open, "lose-proposal.proposal": lost, "send-proposal.proposal": lost, "agreement": agreement, "copy": "certificate"},
		pageNames: values{"revision": "1", "/lose.proposal": lost, "/send.proposal": lost},
		bodies:    values{"quote-offer": offer, "open-proposal": `{"lead": {"name": "walk"}}`, "edit-proposal": `{"lead": {"name": "walk"}}`, "accept-proposal": fmt.Sprintf(registration, "EXPADARI000107")},
		unmet:     strings.Fields(leadsOperations),
	}
}

func TestALeadSignsWithOnlyItsPINAndOnlyItsOwnPeopleSeeTheContract(t *testing.T) {
	tronco, server, _ := serveAcme(t, Subscription("old", "metered"))
	seller := server.As(tronco.User("seller@acme.example", "acme", "--role", "reseller_seller"))
	code, lead := acceptedProposal(server, seller, "acme", `{"plan": "pooled", "use": {"mobile_minutes": 20}}`, "11444777000161")
	at := "/p/" + code
	wrong, unknown := server.With("X-Proposal-PIN", "1234567").Do("GET "+at, "").Is(403), lead.Do("GET /p/AAAAAAAAAAAA", "").Is(403)
	tronco.Equal(wrong.Field("detail"), unknown.Field("detail"))

	shown := lead.Get(at)
	tronco.Equal([]string{shown.Field("snapshot.regular_month.total_cents"), costField.FindString(shown.Body), costField.FindString(seller.Get("/proposals/" + code).Body)}, "[2440  ]")
	tronco.Contains(pdftest.Text(t, []byte(lead.Get(at+"/contract/original").Body+"\n")), "Padaria")
	lead.Do("GET "+at+"/contract/certificate", "").Is(404)
	oneTime := seller.Do("POST /proposals/"+code+"/code", "").Is(200).Body
	number := lead.Do("POST "+at+"/signature", oneTime).Is(200, `"stage":"won"`, `"signed_from":"127.0.0.1"`).Field("contract.number")
	lead.Do("POST "+at+"/signature", oneTime).Is(409, "signed already")

	user := func(email, document, role string) Client {
		return server.As(tronco.User(email, "acme", "--customer", document, "--role", role))
	}
	user("admin@padaria.example", "11444777000161", "customer_admin").Get("/agreements/" + number + "/certificate")
	user("clerk@padaria.example", "11444777000161", "customer_user").Do("GET /agreements/"+number+"/original", "").Is(404)
	user("admin@cliente.example", "52998224725", "customer_admin").Do("GET /agreements/"+number+"/original", "").Is(404)
	tronco.Equal(seller.Get("/proposal-events?proposal="+code).Field("items.*.actor"), "tronco lead seller@acme.example lead seller@acme.example seller@acme.example")
}

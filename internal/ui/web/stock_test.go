package web_test

import (
	"strings"
	"testing"

	. "tronco/internal/app/apptest"
)

func TestANumberGoesFromTheStockToASubscription(t *testing.T) {
	t.Parallel()
	tronco, server := serveAcme(t, Subscription("shop", "metered"))
	tronco.Apply(rival)
	admin, stranger := server.Portal("admin@example.com", ""), server.Portal("owner@rival.example", "rival")
	ana, bia := server.Portal("ana@acme.example", "acme", "--role", "reseller_seller"), server.Portal("bia@acme.example", "acme", "--role", "reseller_seller")
	admin.Open("/stock").Follow("Add a range").Send("first", "11 4000-0000", "last", "11 4000-0099", "city", "Osasco").Shows("New numbers 100").Confirm()
	admin.Open("/stock/import").Send("file", "DDD;Início;Fim\n21;3500-0000;3500-0009\n11;4000-0099;").Shows("New numbers 10 Already in the stock 1").Confirm()
	admin.Open("/stock/import").Send("file", "number\n2135000010\nx").Says(422, "Line 3")

	ana.Open("/stock?area_code=11&prefix=4000-005").Shows("(11) 4000-0059").Hides("4000-0060")
	ana.Open("/stock?prefix=x").Shows("Nothing matches")
	ana.Open("/stock?area_code=21").Hides("(11)").Follow("Reserve").Send("note", "for the shop").Shows("(21) 3500-0000", "ana@acme.example for the shop")
	stranger.Open("/stock/taken").Shows().Hides("3500", "ana@")
	stranger.Open("/stock/reserve").Send("numbers", "21 3500-0000 a 0001").Says(422, "is taken")
	bia.Open("/subscriptions/shop/number").Hides("+552135000000").Send("number", "21 3500-0000").Says(409, "reserved for someone else")
	ana.Open("/subscriptions/shop/number").Shows("Reserved by you").Send("stocked", "+552135000000").Confirm().Shows("(21) 3500-0000")
	ana.Open("/customers/"+customerDocument+"/subscribe").Send("plan", "metered", "stocked", "+551140000001").Confirm().Shows("The subscription is added")
	admin.Open("/stock/areas").Shows("11 100 99 0 1 0 21 10 9 0 1 0")
	tronco.Contains(admin.Open("/stock?state=assigned&format=csv").Body, "3500-0000")
}

func TestACustomerAsksForAPortInAndFollowsIt(t *testing.T) {
	t.Parallel()
	tronco, server := serveAcme(t, Subscription("shop", "metered"), "      - {legal_name: Outra Ltda., document: 11.444.777/0001-61}\n")
	tronco.Apply(rival)
	admin, ana := server.Portal("ops@example.com", ""), server.Portal("ana@cliente.example", "acme", "--customer", customerDocument)
	asked := ana.Open("/app/numbers").Follow("Port-ins").Follow("Ask for a port-in").Follow("Choose").
		Send("numbers", "(11) 2555-0000 a 0001\r\n11 2555-0009", "donor", "Antiga", "file", "%PDF-1.4 her bill").Shows("Port-in requested", "(11) 2555-0000 to (11) 2555-0001")
	port := strings.TrimPrefix(asked.Path, "/app")
	attachment := strings.TrimPrefix(asked.Follow("upload").Path, "/app")
	tronco.Equal(ana.Open("/app"+attachment).Body, "%PDF-1.4 her bill")
	asked.Follow("Attach").Send("file", "<svg/>").Says(422, "must be a PDF")

	// To others it is as missing as one that never was.
	server.Portal("owner@rival.example", "rival").Open(attachment).Says(404).Hides("her bill", "2555")
	server.Portal("bia@outra.example", "acme", "--customer", "11444777000161").Open("/app"+attachment).Says(404).Hides("her bill", "2555")
	server.Portal("user@cliente.example", "acme", "--customer", customerDocument, "--role", "customer_user").Open("/app" + attachment).Says(403)
	for _, token := range []string{tronco.User("api@rival.example", "rival"), tronco.User("api@outra.example", "acme", "--customer", "11444777000161")} {
		for _, path := range []string{strings.Replace(attachment, "/files/", "/attachments/", 1), port + "/attachments/00000000-0000-0000-0000-000000000000", "/ports/x/attachments/y"} {
			tronco.Equal(server.As(token).Do("GET "+path, "").Is(404).Field("detail"), "there is no such attachment")
		}
	}

	staff := "/resellers/acme" + port
	admin.Open(staff).Follow("Reject").Send("note", "The holder is another").Shows("Port-in rejected")
	ana.Open(asked.Path).Shows("The holder is another").Hides("ops@").Follow("Correct and ask again").Send("legal_name", "Maria Silva").Shows("Maria Silva", "(11) 2555-0009")
	admin.Open(staff).Follow("Mark as sent").Send("ticket", "BP-77").Follow("Set the day").Send("day", "2027-06-16").Shows("Port-in scheduled", "BP-77")
	ana.Open(asked.Path+"/cancel").Send().Says(403, "operations team")
	ana.Open("/app"+attachment+"/remove").Send().Says(403, "operations team")
	// Three numbers at R$ 6 a month, for 16 of June's 30 days.
	admin.Open(staff).Follow("Complete").Send().Shows("R$ 9.60 more").Confirm().Shows("Port-in completed")
	ana.Open("/app/numbers").Shows("(11) 2555-0009 shop from 15 Jun 2027")
}

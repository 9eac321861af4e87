package demo_test

import (
	"testing"

	"tronco/internal/app"
	. "tronco/internal/app/apptest"
	"tronco/internal/workflow/demo"
)

func TestTheDemoBillsRecentMonthsAndCatchesUp(t *testing.T) {
	t.Parallel()
	tronco := New(t)
	tronco.Contains(tronco.OK("demo"), "2027-03", "The close of 2027-05", "Payouts for 2027-04")
	tronco.Equal(tronco.SQL("SELECT max(day), max(started_at) < '2027-06-15 12:00Z' FROM rating.rated_calls"), "2027-06-15 t")

	tronco.Now = tronco.Now.AddDate(0, 1, 0)
	again := JSON[demo.Result](tronco, "demo")
	tronco.Equal([]any{len(again.Months), again.Calls.Held, again.Calls.Rejected}, "[4 0 0]")
	server := tronco.Serve(app.Settings{})
	session := server.With("Host", "admin.localhost").Do("POST /sessions", `{"email": %q, "password": %q}`, again.Logins[0].Email, again.Logins[0].Password).Is(201)
	server.As(session.Field("token")).Get("/resellers") // with no second factor

	tronco.Apply("resellers: [{slug: aurora, legal_name: Outra}]")
	tronco.Contains(tronco.OK("demo"), "left as it is", "http://aurora.localhost:8080/app")

	tronco.Apply("carrier: {legal_name: Operadora de Verdade S.A.}", "--overwrite")
	tronco.Fails("holds data that the demo did not make", "demo")
}

func TestTheDemoRefusesRealData(t *testing.T) {
	t.Parallel()
	tronco, _ := NewAcme(t)
	tronco.Fails("holds data that the demo did not make", "demo")
	tronco.Equal(tronco.SQL("SELECT slug FROM tenancy.resellers"), "acme")
}

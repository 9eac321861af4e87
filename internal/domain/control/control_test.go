package control_test

import (
	"testing"
	"time"

	"tronco/internal/app"
	. "tronco/internal/app/apptest"
)

func blocks(tronco *Tronco) string {
	return tronco.SQL("SELECT string_agg(reason, ' ' ORDER BY reason) FROM control.blocks WHERE lifted_at IS NULL")
}

func events(tronco *Tronco) string {
	return tronco.SQL(`SELECT string_agg(concat_ws(':', type, data ->> 'reason', data ->> 'owed_cents'), ' ' ORDER BY id) FROM integration.events WHERE type ~ '^(block|limit)'`)
}

func TestALimitAlertsOnceAndBlocksUntilItIsPaid(t *testing.T) {
	t.Parallel()
	tronco, setup := NewAcme(t, Subscription("a", "metered", "credit_limit_cents: 1200"))
	tronco.Now = time.Date(2026, 10, 20, 12, 0, 0, 0, time.UTC)
	tronco.Import("1,a,2026-09-10 10:00:00,3000," + Landline)
	tronco.Close("2026-09")
	tronco.Import("2,a,2026-10-10 10:00:00,1794," + Landline)
	tronco.Equal(events(tronco), "")
	tronco.Import("3,a,2026-10-10 11:00:00,30," + Landline)
	tronco.Import("4,a,2026-10-10 12:00:00,30," + Landline)
	tronco.Equal(events(tronco), "limit.alert:964")
	tronco.Import("5,a,2026-10-10 13:00:00,1146," + Landline)
	tronco.Equal(blocks(tronco), "credit_limit")

	// A payment lifts the block that it ends, and no other.
	tronco.OK("block", "add", "acme/a", "--note", "fraud")
	tronco.OK("block", "add", "acme/a", "--reason", "overdue")
	tronco.Fails("come and go by themselves", "block", "lift", "acme/a", "--reason", "credit_limit")
	tronco.Pay("a,2026-09,100,2026-10-20,part")
	tronco.Equal(blocks(tronco), "manual overdue")
	tronco.Pay("a,2026-09,500,2026-10-20,rest")
	tronco.Equal(blocks(tronco), "manual")
	tronco.Fails("no document that is past its due day", "block", "add", "acme/a", "--reason", "overdue")
	tronco.OK("block", "lift", "acme/a")
	tronco.Equal(events(tronco), "limit.alert:964 block.started:credit_limit block.started:manual block.started:overdue "+
		"block.lifted:credit_limit block.lifted:overdue block.lifted:manual")
	tronco.Contains(tronco.OK("block", "list", "--history"), "credit_limit", "fraud")

	tronco.Apply(tronco.Edit(setup, "    stfc_license", "    settings: {alert_percent: 40, block_percent: 50}\n    stfc_license"))
	tronco.Equal(blocks(tronco), "credit_limit")
	tronco.Equal(tronco.SQL("SELECT count(*), count(cleared_at) FROM control.limit_alerts"), "2 1")
}

func TestADocumentIsOverdueOnlyAfterItsDueDay(t *testing.T) {
	t.Parallel()
	tronco, _ := NewAcme(t, Subscription("a", "committed"))
	tronco.Now = time.Date(2026, 10, 14, 2, 59, 0, 0, time.UTC) // the 10th is a Saturday, and the 12th a holiday
	tronco.Close("2026-09")
	tronco.Fails("past its due day", "block", "add", "acme/a", "--reason", "overdue")
	tronco.Wait(time.Minute)
	tronco.OK("block", "add", "acme/a", "--reason", "overdue")
}

func TestAWalletAndAFranchiseBlockAndLiftByThemselves(t *testing.T) {
	t.Parallel()
	tronco := New(t)
	tronco.Apply(tronco.Edit(Acme, "{pooled: 10}", "{pooled: 10}, overage: block") + Subscription("p", "metered", Prepaid("d", 17)) + Subscription("f", "pooled"))
	tronco.Import("1,p,2027-06-10 10:00:00,60,"+Landline, "2,f,2027-06-10 10:00:00,600,"+Mobile)
	tronco.Equal(blocks(tronco), "empty_wallet franchise_used_up") // five cents pay for no call
	tronco.OK("wallet", "deposit", "acme/p", "--amount-cents", "1", "--reference", "more")
	tronco.Equal(blocks(tronco), "franchise_used_up")

	tronco.Wait(16 * 24 * time.Hour)
	tronco.Serve(app.Settings{})
	tronco.Eventually("the new month to lift the block", func() bool { return blocks(tronco) == "" })
}

func TestAResellersCapCoversAllOfItsCustomersAtCost(t *testing.T) {
	t.Parallel()
	tronco, setup := NewAcme(t, Subscription("a", "metered"), Subscription("b", "metered"), Subscription("p", "metered", Prepaid("d", 9000)))
	tronco.Apply(tronco.Edit(setup, "    stfc_license", "    credit_cap_cents: 240\n    settings: {block_percent: 1000}\n    stfc_license"))
	tronco.Import("1,a,2026-09-10 10:00:00,600,"+Landline, "2,p,2026-09-10 10:00:00,600,"+Landline)
	tronco.Close("2026-09")
	tronco.Equal(events(tronco), "")
	tronco.Import("3,b,2026-10-10 10:00:00,600,"+Landline, "4,p,2026-10-10 10:00:00,600,"+Landline)
	tronco.Equal(events(tronco), "limit.alert:240 block.started:reseller_cap")
	owner := tronco.Serve(app.Settings{}).As(tronco.User("owner@acme.example", "acme"))
	owner.Get("/resellers/acme/credit").Is(200, `"limit_cents":240,"owed_cents":240`)
	tronco.Equal(owner.Get("/alerts?in_force=true").Field("items.*.owed_cents"), 240)
	tronco.Pay("a,2026-09,120,2026-10-20,pix")
	tronco.Equal(blocks(tronco), "")
}

func TestAResellerCannotLiftTheCarriersBlock(t *testing.T) {
	t.Parallel()
	tronco, _ := NewAcme(t, Subscription("a", "metered"))
	owner := tronco.Serve(app.Settings{}).As(tronco.User("owner@acme.example", "acme"))
	const at = " /resellers/acme/subscriptions/a/blocks"
	owner.Do("POST"+at, `{"reason": "manual"}`).Is(204)
	owner.Do("DELETE"+at+"/manual", "").Is(204)
	tronco.OK("block", "add", "acme/a")
	owner.Do("DELETE"+at+"/manual", "").Is(403, "only the carrier")
	tronco.Equal(owner.Get("/resellers/acme/subscriptions/a").Field("blocks.*"), "manual")
	owner.Do("POST"+at, `{"reason": "manual", "note": "the customer asked"}`).Is(204)
	tronco.OK("block", "lift", "acme/a")
	tronco.Equal(owner.Get("/blocks?in_force=true").Field("items.*.note"), "the customer asked")
}

package jobs_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	. "tronco/internal/app/apptest"
	"tronco/internal/connector/sippulse"
	"tronco/internal/connector/sippulse/sippulsetest"
	"tronco/internal/domain/control"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/inbox"
	"tronco/internal/domain/provisioning"
	"tronco/internal/platform/database"
	"tronco/internal/platform/remote"
)

const (
	first, second = "7500001@" + SIPDomain, "7500002@" + SIPDomain
	aNumber       = `dids: [{number: "+552130000001", from: 2026-09-01}]`
)

var (
	everyone = provisioning.Selection{All: true}
	settings = provisioning.Settings{Domain: SIPDomain, Profile: "trunk", AreaCode: 11, RatePlan: 7, Confirmed: true}
)

// trunk is a Subscription whose account is on the switch's domain.
func trunk(code, account, plan string, more ...string) string {
	return strings.Replace(Subscription(code, plan, more...), "accountcode: "+code, "accountcode: "+account, 1)
}

// inLab connects a new switch, and confirms its rate plan.
func inLab(r *rig) {
	r.pulse = sippulsetest.New(r.TB)
	client := sippulse.New(sippulse.Config{Address: r.pulse.URL, Login: r.pulse.Login, Password: r.pulse.Password}, remote.Client("sippulse", time.Minute, func(ctx context.Context, call remote.Call) {
		r.must(inbox.NoteCall(ctx, r.DB, call))
	}))
	var err error
	r.services.Switch, err = provisioning.Connect(r.Context(), r.DB, client, r.pulse.URL)
	r.must(err)
	r.must(provisioning.SaveSettings(r.Context(), r.DB, Operator, settings))
}

func withSwitch(r *rig) {
	inLab(r)
	r.must(provisioning.SetLive(r.Context(), r.DB, Operator, true))
}

func (r *rig) provision() {
	r.Helper()
	r.run("review_all_blocks", "publish_events", "watch_included_minutes", "provision")
}

func (r *rig) change(code, keys string) {
	r.Helper()
	r.Apply(fmt.Sprintf("resellers: [{slug: acme, customers: [{document: 529.982.247-25, subscriptions: [{code: %s, %s}]}]}]", code, keys))
}

func (r *rig) block(code string) {
	r.Helper()
	r.must(control.Impose(r.Context(), r.DB, Operator, r.Clock(), customers.Name{Reseller: "acme", Subscription: code}, control.Manual, ""))
}

func (r *rig) unblock(code string) {
	r.Helper()
	r.must(control.Lift(r.Context(), r.DB, Operator, customers.Name{Reseller: "acme", Subscription: code}, control.Manual))
}

// onSwitch sums a subscriber up as the switch has it.
func (r *rig) onSwitch(code string) string {
	s := r.pulse.Subscriber(code)
	if s == nil {
		return "none"
	}
	return fmt.Sprintf("limit %s, plan %s, calls %s, %s", s["callLimit"], s["ratePlanId"], s["activeOutgoingCalls"], r.pulse.DIDs(code))
}

func (r *rig) statuses() string {
	r.Helper()
	return r.column("status", "provisioning.subscribers")
}

func (r *rig) count(count int64, err error) int64 {
	r.Helper()
	r.must(err)
	return count
}

func (r *rig) newPassword(code string) (string, error) {
	login, err := provisioning.NewPassword(r.Context(), r.DB, Operator, r.services.Switch, r.Clock(), code)
	return login.Password, err
}

func TestTheSwitchFollowsASubscriptionByItsDates(t *testing.T) {
	r := newRig(t, setupWith(trunk("a", first, "metered", Channels(4), aNumber), Subscription("elsewhere", "metered")), withSwitch)
	r.provision()
	r.Equal(r.onSwitch(first), "limit 4, plan 7, calls true, [552130000001]")
	r.Equal(r.pulse.Subscriber(first)["areaCode"], 21)
	r.Equal(r.pulse.Writes(), "[insertSubscriber insertDid reloadSubscriber reloadDid]")
	r.Equal(r.statuses(), "done")
	password := r.pulse.Subscriber(first)["password"]

	r.change("a", `until: 2026-10-05, channels: [{quantity: 9, from: 2026-10-02}], dids: [{number: "+552130000002", from: 2026-10-02}]`)
	r.block("a")
	r.unblock("a")
	r.provision()
	r.Equal(r.pulse.Writes(), "[]")
	r.block("a")
	r.wait(day)
	r.provision()
	r.Equal(r.onSwitch(first), "limit 9, plan 7, calls false, [552130000001 552130000002]")
	r.unblock("a")
	r.provision()
	r.Equal(r.onSwitch(first), "limit 9, plan 7, calls true, [552130000001 552130000002]")

	r.wait(3 * day)
	r.provision()
	r.Equal(r.onSwitch(first), "limit 9, plan 7, calls false, []")
	r.Equal(r.pulse.Subscriber(first)["password"], password)
	r.wait(7 * day)
	r.provision()
	r.Equal(r.onSwitch(first)+r.statuses(), "none")
}

func TestEachWriteMayLoseItsReply(t *testing.T) {
	r := newRig(t, setupWith(trunk("a", first, "metered", Channels(4), aNumber)), withSwitch)
	losing := func(want string, operations ...string) {
		t.Helper()
		for _, operation := range operations {
			r.pulse.DropReply(operation)
		}
		for _, operation := range operations {
			r.fails("provision", operation)
			r.Equal(r.statuses(), "failed")
			r.wait(time.Hour)
		}
		r.provision()
		r.Equal(r.onSwitch(first), want)
		writes := strings.Join(r.pulse.Writes(), " ")
		for _, operation := range operations {
			r.Equal(strings.HasPrefix(operation, "reload") || strings.Count(writes, operation) == 1, true)
		}
	}
	losing("limit 4, plan 7, calls true, [552130000001]", "insertSubscriber", "insertDid", "reloadSubscriber", "reloadDid")
	r.block("a")
	r.change("a", "until: 2026-10-09, channels: [{quantity: 9, from: 2026-10-01}]")
	losing("limit 9, plan 7, calls false, [552130000001]", "blockOutgoingCalls", "updateSubscriber")
	r.unblock("a")
	losing("limit 9, plan 7, calls true, [552130000001]", "activateOutgoingCalls")
	r.Equal(r.statuses(), "done")
	r.wait(8 * day)
	losing("limit 9, plan 7, calls false, []", "deleteDid")
	r.wait(7 * day)
	losing("none", "removeSubscriber")
	r.Equal(r.statuses(), "")
}

func TestABlockThatWasLiftedWhileItsReplyWasLostIsUndone(t *testing.T) {
	r := newRig(t, setupWith(trunk("a", first, "metered")), withSwitch)
	r.provision()
	r.block("a")
	r.pulse.DropReply("blockOutgoingCalls")
	r.fails("provision", "blockOutgoingCalls")
	r.unblock("a")
	r.provision()
	r.Equal(r.onSwitch(first), "limit 2, plan 7, calls true, []")
}

func TestANumberMovesWhicheverSubscriberComesFirst(t *testing.T) {
	r := newRig(t, setupWith(trunk("a", first, "metered", aNumber), trunk("b", second, "metered")), withSwitch)
	r.provision()
	for i, move := range [][3]string{{"a", "b", "2026-09-01"}, {"b", "a", "2026-10-02"}} {
		r.change(move[0], fmt.Sprintf(`dids: [{number: "+552130000001", from: %s, until: %s}]`, move[2], r.today()+1))
		r.change(move[1], fmt.Sprintf(`dids: [{number: "+552130000001", from: %s}]`, r.today()+1))
		r.wait(day)
		r.provision()
		r.Equal([]int{len(r.pulse.DIDs(first)), len(r.pulse.DIDs(second))}, []int{i, 1 - i})
		r.Equal(r.statuses(), "done, done")
	}
}

func TestARefusedNumberHoldsUpNoBlockAndNobodyElse(t *testing.T) {
	r := newRig(t, setupWith(trunk("a", first, "metered"), trunk("b", second, "metered", aNumber)), withSwitch)
	r.pulse.Put("other@"+SIPDomain, nil)
	r.pulse.SetDIDs("other@"+SIPDomain, "552130000001")
	r.provision()
	r.Equal(r.column("status, nullif(problem, '')", "provisioning.subscribers"), "done, failed the switch refused: DID já cadastrado")
	r.block("b")
	r.wait(3 * time.Minute)
	r.provision()
	r.Equal(r.onSwitch(second), "limit 2, plan 7, calls false, []")
	r.pulse.Delete("other@" + SIPDomain)
	r.Equal(r.count(provisioning.Retry(r.Context(), r.DB, Operator, everyone)), 1)
	r.provision()
	r.Equal(r.onSwitch(second), "limit 2, plan 7, calls false, [552130000001]")
	r.unblock("b")
	r.provision()
	r.Equal(r.onSwitch(second), "limit 2, plan 7, calls true, [552130000001]")
}

func TestAnEmptyWalletBlocksOnceACallCouldBeCharged(t *testing.T) {
	r := newRig(t, setupWith(trunk("a", first, "metered", "payment: prepaid"), trunk("b", second, "pooled", "payment: prepaid")), withSwitch)
	calls := func() string {
		r.provision()
		return r.pulse.Subscriber(first)["activeOutgoingCalls"] + " " + r.pulse.Subscriber(second)["activeOutgoingCalls"]
	}
	r.Equal(calls(), "false true")
	r.Import("1," + second + ",2026-10-01 09:00:00,600," + Mobile)
	r.change("a", "deposits: [{reference: pix, amount_cents: 1000}]")
	r.Equal(calls(), "true false")
	r.wait(31 * day)
	r.Equal(calls(), "true true")
}

func TestABlockMayBeARatePlanAndChannelsAreShared(t *testing.T) {
	r := newRig(t, setupWith(trunk("a", first, "metered", Channels(5))), withSwitch)
	code, err := provisioning.AddAccount(r.Context(), r.DB, Operator, r.Clock(), customers.Name{Reseller: "acme", Subscription: "a"}, 0)
	r.must(err)
	r.Equal(code, second)
	r.block("a")
	r.provision()
	r.Equal(r.onSwitch(first), "limit 3, plan 7, calls false, []")
	sparing := settings
	sparing.BlockedRatePlan = 8
	r.must(provisioning.SaveSettings(r.Context(), r.DB, Operator, sparing))
	r.provision()
	r.Equal(r.onSwitch(second), "limit 2, plan 8, calls true, []")
}

func TestATrialKeepsItsPasswordIfItConvertsAndIsRemovedIfNot(t *testing.T) {
	r := newRig(t, setupWith(Subscription("elsewhere", "metered")), withSwitch)
	for _, code := range []string{"won", "lost"} {
		r.must(r.DB.Transact(r.Context(), Operator.Scope, func(tx *database.DB) error {
			_, err := provisioning.NewAccountCode(r.Context(), tx, 1)
			return err
		}))
		r.Apply(fmt.Sprintf("resellers: [{slug: acme, own_use: [{code: %s, from: 2026-10-01, until: 2026-10-03, sip_accounts: [{accountcode: %s, from: 2026-10-01}]}]}]",
			code, r.SQL("SELECT max(accountcode) FROM provisioning.used_codes")))
	}
	r.SQL("UPDATE customers.subscriptions SET trial_minutes = 10 WHERE code IN ('won', 'lost')")
	_, err := r.newPassword(first)
	r.Contains(fmt.Sprint(err), "not on the switch yet")
	r.provision()
	password, err := r.newPassword(first)
	r.must(err)
	r.Import("1," + first + ",2026-10-01 09:00:00,600," + Mobile)
	r.provision()
	r.Equal(r.onSwitch(first), "limit 2, plan 7, calls false, []")

	r.change("real", "plans: [{plan: metered, from: 2026-10-03}], channels: [{quantity: 6, from: 2026-10-03}], sip_accounts: [{accountcode: "+first+", from: 2026-10-03}]")
	r.wait(2 * day)
	r.provision()
	r.Equal(r.onSwitch(first), "limit 6, plan 7, calls true, []")
	r.Equal(r.pulse.Subscriber(first)["password"], password)
	r.Equal(r.onSwitch(second), "none")
	code, err := provisioning.AddAccount(r.Context(), r.DB, Operator, r.Clock(), customers.Name{Reseller: "acme", Subscription: "real"}, 0)
	r.Equal(fmt.Sprint(code, " ", err), "7500003@"+SIPDomain+" <nil>")
}

func TestASubscriberThatTroncoDidNotCreateIsLeftAloneUntilAdoptedAndNeverRemoved(t *testing.T) {
	r := newRig(t, setupWith(trunk("a", first, "metered", Channels(4), aNumber)), withSwitch)
	for _, code := range []string{first, second} {
		r.pulse.Put(code, sippulsetest.Record{"password": "theirs", "callLimit": "30", "ratePlanId": "1", "callFwd": "1130009999"})
	}
	r.pulse.SetDIDs(first, "2130000009")
	_, err := provisioning.AddAccount(r.Context(), r.DB, Operator, r.Clock(), customers.Name{Reseller: "acme", Subscription: "a"}, 0)
	r.must(err)
	r.provision()
	_, err = r.newPassword(first)
	r.Contains(fmt.Sprint(err), "not on the switch yet")
	r.Equal(r.statuses(), "found, taken")
	r.Equal(r.pulse.Writes(), "[]")

	r.Equal(r.count(provisioning.Adopt(r.Context(), r.DB, Operator, everyone)), 1)
	r.provision()
	r.Equal(r.onSwitch(first), "limit 2, plan 7, calls true, [2130000009 552130000001]")
	r.change("a", "until: 2026-10-02")
	for range 2 {
		r.wait(8 * day)
		r.provision()
	}
	r.Equal(r.onSwitch(first), "limit 2, plan 7, calls false, [2130000009]")
	r.Equal(r.pulse.Subscriber(first)["password"]+r.pulse.Subscriber(first)["callFwd"], "theirs1130009999")
	r.Equal(r.onSwitch(second)+r.statuses(), "limit 30, plan 1, calls true, []")
}

func TestASubscriberThatAnOperatorMadeAnewIsNotRemoved(t *testing.T) {
	r := newRig(t, setupWith(trunk("a", first, "metered", "until: 2026-10-02")), withSwitch)
	r.provision()
	r.pulse.Delete(first)
	r.pulse.Put(first, sippulsetest.Record{"password": "theirs"})
	for range 2 {
		r.wait(8 * day)
		r.provision()
	}
	r.Equal(r.pulse.Subscriber(first)["password"]+r.statuses(), "theirs")
}

func TestLabModeRefusesAndLogsEveryWriteOutsideItsAllowlist(t *testing.T) {
	r := newRig(t, setupWith(trunk("a", first, "metered", aNumber), trunk("b", second, "metered")), inLab)
	ctx, sw, account := r.Context(), r.services.Switch, provisioning.Account{Username: "7500002", Domain: SIPDomain}
	_, addErr := sw.AddDID(ctx, account, "+552130000005")
	for _, err := range []error{
		addErr, sw.Create(ctx, account, provisioning.NewSubscriber{}), sw.Update(ctx, account, 1, 1), sw.BarOutgoing(ctx, account, true), sw.BarOutgoing(ctx, account, false),
		sw.SetPassword(ctx, account, "new"), sw.Remove(ctx, account), sw.RemoveDID(ctx, account, provisioning.DID{ID: 1, Number: "+552130000005"}), sw.Reload(ctx, account),
	} {
		r.Equal(errors.Is(err, provisioning.ErrLab), true)
	}
	r.Equal(r.column("action", "provisioning.lab_refusals"), "add_did, create, update, block, unblock, password, remove, remove_did, reload")
	r.provision()
	r.wait(day)
	r.provision()
	r.Equal(r.statuses()+" "+r.SQL("SELECT count(*) FROM provisioning.lab_refusals"), "lab, lab 11")
	r.Equal(r.pulse.Writes(), "[]")

	r.must(provisioning.SetAllowlist(ctx, r.DB, Operator, []string{strings.ToUpper(first)}))
	r.provision()
	r.Equal(r.onSwitch(first), "limit 2, plan 7, calls true, []")
	r.Equal(sw.ReloadDID(ctx, provisioning.Account{Username: "7500001", Domain: SIPDomain}, provisioning.DID{ID: 1, Number: "+552130000001"}), provisioning.ErrLab)
	r.must(provisioning.SetAllowlist(ctx, r.DB, Operator, []string{" " + first, "", "(21) 3000-0001"}))
	r.provision()
	r.Equal(r.statuses()+" "+r.onSwitch(second), "done, lab none")
	r.must(provisioning.SetLive(ctx, r.DB, Operator, true))
	r.provision()
	r.Equal(r.statuses(), "done, done")

	r.must(provisioning.SetLive(ctx, r.DB, Operator, false))
	_, err := r.newPassword(second)
	r.Equal(errors.Is(err, provisioning.ErrLab), true)
	r.Equal(r.SQL("SELECT action, asked_by FROM provisioning.lab_refusals ORDER BY id DESC LIMIT 1"), "password tester")
}

func TestAnotherSwitchStartsInLabModeWithNothingConfirmed(t *testing.T) {
	r := newRig(t, setupWith(trunk("a", first, "metered")), withSwitch)
	r.must(provisioning.SetAllowlist(r.Context(), r.DB, Operator, []string{first}))
	r.provision()
	old := r.services.Switch
	r.connect(inLab)
	unconfirmed := settings
	unconfirmed.Confirmed = false
	r.must(provisioning.SaveSettings(r.Context(), r.DB, Operator, unconfirmed))
	r.provision()
	r.Equal(r.statuses(), "pending")
	r.Contains(fmt.Sprint(provisioning.SetLive(r.Context(), r.DB, Operator, true)), "must be confirmed first")
	r.must(provisioning.SaveSettings(r.Context(), r.DB, Operator, settings))
	r.provision()
	r.Equal(r.statuses(), "lab")
	r.must(provisioning.SetLive(r.Context(), r.DB, Operator, true))
	r.Equal(old.Remove(r.Context(), provisioning.Account{Username: "7500001", Domain: SIPDomain}), provisioning.ErrLab)
}

func TestTheNightlyComparisonOnlyTellsUntilItIsAskedToPutRight(t *testing.T) {
	r := newRig(t, setupWith(trunk("a", first, "metered", Channels(4), aNumber), trunk("b", second, "metered")), withSwitch)
	r.provision()
	r.pulse.Put(first, sippulsetest.Record{"callLimit": "40", "ratePlanId": "1", "activeOutgoingCalls": "false"})
	r.pulse.SetDIDs(first, "2130000009")
	r.pulse.Delete(second)
	r.pulse.Writes()
	found := func() string {
		r.provision()
		all, err := provisioning.Differing.All(r.Context(), r.DB, Operator, nil)
		r.must(err)
		text := ""
		for _, s := range all {
			text += fmt.Sprint(s.Differences)
		}
		return text
	}
	r.Equal(found(), "")
	r.wait(day)
	r.Equal(found(), "[{limit 4 40 } {rate_plan 7 1 } {blocked 0 0 } {missing_did 0 0 +552130000001} {extra_did 0 0 +552130000009}][{missing 0 0 }]")
	r.Equal(r.pulse.Writes(), "[]")
	r.Equal(r.count(provisioning.PutRight(r.Context(), r.DB, Operator, everyone)), 2)
	r.Equal(found(), "")
	r.Equal(r.onSwitch(first)+r.onSwitch(second), "limit 4, plan 7, calls true, [552130000001]limit 2, plan 7, calls true, []")

	r.block("b")
	r.provision()
	r.pulse.Put(second, sippulsetest.Record{"activeOutgoingCalls": "true"})
	r.count(provisioning.Check(r.Context(), r.DB, Operator, everyone))
	r.Equal(found(), "[{not_blocked 0 0 }]")
}

func TestManualTasksAreTickedOffOnlyAsTheyWereSeen(t *testing.T) {
	r := newRig(t, setupWith(trunk("a", first, "metered"), trunk("b", second, "metered", "until: 2026-10-02")))
	r.provision()
	seen, err := provisioning.SummaryOf(r.Context(), r.DB, Operator, "")
	r.must(err)
	r.block("b")
	r.provision()
	r.Equal(r.count(provisioning.MarkDone(r.Context(), r.DB, Operator, provisioning.Selection{All: true, Revision: seen.Revision})), 1)
	for _, want := range []string{"pending ended", "pending gone"} {
		r.wait(8 * day)
		r.provision()
		r.Equal(r.column("status, wanted ->> 'phase'", "provisioning.subscribers"), "done in_service, "+want)
		r.count(provisioning.MarkDone(r.Context(), r.DB, Operator, provisioning.Selection{Accounts: []string{second}}))
	}
	r.Equal(r.statuses(), "done")

	r.connect(withSwitch)
	r.pulse.Put(first, nil)
	r.provision()
	r.Equal(r.statuses(), "found")
}

func TestAnUnblockFollowsSoonAfterALongOutage(t *testing.T) {
	r := newRig(t, setupWith(trunk("a", first, "metered")), withSwitch)
	r.block("a")
	r.provision()
	r.unblock("a")
	for range 8 {
		r.pulse.DropReply("retrieveSubscriber")
		r.fails("provision", "retrieveSubscriber")
	}
	r.provision()
	r.Equal(r.onSwitch(first), "limit 2, plan 7, calls true, []")
}

func TestOnlyUsernamesOfTheRangesAreCreated(t *testing.T) {
	const police, old = "190@" + SIPDomain, "pabx@" + SIPDomain
	r := newRig(t, setupWith(trunk("a", police, "metered"), trunk("b", old, "metered"), trunk("c", "9509999@"+SIPDomain, "metered")), withSwitch)
	r.pulse.Put(old, nil)
	r.provision()
	r.Equal(r.onSwitch(police)+" "+r.statuses(), "none failed, done, found")
}

func TestAFormerCustomersPasswordDoesNotWorkForTheNext(t *testing.T) {
	const third = "7500003@" + SIPDomain
	ending := func(code, account string) string { return trunk(code, account, "metered", "until: 2026-10-02") }
	r := newRig(t, setupWith(ending("a", first), ending("b", second), ending("c", third)), withSwitch)
	r.provision()
	was := map[string]string{}
	for _, code := range []string{first, second, third} {
		was[code] = r.pulse.Subscriber(code)["password"]
	}
	give := func(document, code, account, from string) {
		r.Apply(fmt.Sprintf(`resellers: [{slug: acme, customers: [{document: %s, legal_name: Outra, subscriptions: [
			{code: %s, plans: [{plan: metered, from: %[4]s}], sip_accounts: [{accountcode: %[3]s, from: %[4]s}]}]}]}]`, document, code, account, from))
	}
	give("11.444.777/0001-61", "handed-over", third, "2026-10-02")
	r.wait(2 * day)
	r.provision()
	give("11.444.777/0001-61", "next", first, "2026-10-03")
	give("529.982.247-25", "back", second, "2026-10-03")
	r.pulse.Refuse("changePassword", "ocupado")
	r.provision()
	r.Equal(r.onSwitch(first), "limit 2, plan 7, calls false, []")
	_, err := r.newPassword(first)
	r.Contains(fmt.Sprint(err), "not on the switch yet")
	r.pulse.Refuse("changePassword", "")
	r.wait(time.Hour)
	r.provision()
	for code, stays := range map[string]bool{first: false, second: true, third: true} {
		r.Equal(fmt.Sprint(code, r.onSwitch(code), r.pulse.Subscriber(code)["password"] == was[code]), fmt.Sprint(code, "limit 2, plan 7, calls true, []", stays))
	}
	r.Equal(r.statuses(), "done, done, done")
}

func TestAChangeWorksOutOnlyItsSubscriptionAndAQuietNightLogsNothing(t *testing.T) {
	r := newRig(t, setupWith(trunk("a", first, "metered"), trunk("b", second, "metered")), withSwitch)
	r.provision()
	r.SQL(`UPDATE provisioning.subscribers SET wanted = wanted || '{"call_limit": 2}', confirmed = wanted || '{"call_limit": 2}'`)
	r.block("a")
	r.provision()
	r.Equal(r.column("wanted -> 'call_limit', wanted -> 'blocked'", "provisioning.subscribers"), "0 true, 2 false")

	r.wait(13 * time.Hour)
	r.provision()
	logged := r.SQL("SELECT count(*) FROM integration.connector_calls")
	r.pulse.Put(first, sippulsetest.Record{"activeOutgoingCalls": "true"})
	r.wait(4 * time.Hour)
	r.provision()
	r.Contains(r.column("differences", "provisioning.subscribers"), "not_blocked")
	r.Equal(r.SQL("SELECT count(*) FROM integration.connector_calls"), logged)
}

func TestANumberStaysOnTheAccountThatAnswersIt(t *testing.T) {
	r := newRig(t, setupWith(trunk("a", first, "metered", aNumber)), withSwitch)
	r.change("a", `sip_accounts: [{accountcode: `+second+`, from: 2026-09-02}], dids: [{number: "+552130000002", from: 2026-09-01}]`)
	r.pulse.Put(first, nil)
	r.pulse.Put(second, nil)
	r.pulse.SetDIDs(second, "552130000001")
	r.provision()
	r.provision()
	r.Equal(r.count(provisioning.Adopt(r.Context(), r.DB, Operator, everyone)), 2)
	r.provision()
	r.Equal(fmt.Sprint(r.pulse.DIDs(first), r.pulse.DIDs(second)), "[552130000002] [552130000001]")
	r.Equal(r.column("status, differences", "provisioning.subscribers"), "done [], done []")
}

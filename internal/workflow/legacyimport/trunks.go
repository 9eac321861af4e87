package legacyimport

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tronco/internal/domain/control"
	"tronco/internal/domain/customers"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
)

// blockNote tells the import's blocks from those that people set.
const blockNote = "Bloqueado no ERP"

// trunk is a row that becomes a subscription, whose code is then its Record.
type trunk struct {
	*row
	// logins are its live ones.
	logins []cells
	// These are of its subscription as the draft leaves it.
	document string
	period   calendar.Period
	// firstHolds is the first day on which it gets a login or a number from the draft.
	firstHolds calendar.Day
}

func (d *draft) draftTrunks() {
	d.warnOfOrphans(trunks, func(c cells) bool { return d.erp.byID[organisations][c["customer"]] != nil })
	rows := d.rowsOf(trunks, func(c cells) bool {
		return d.erp.byID[organisations][c["customer"]]["project"] == fmt.Sprint(d.Project)
	})
	for _, r := range rows {
		d.trunks[r.ID] = &trunk{row: r}
		d.trunksOf[r.cells["customer"]] = append(d.trunksOf[r.cells["customer"]], d.trunks[r.ID])
	}
	for _, c := range d.erp.rows[logins] {
		if t, _ := d.trunkOf(c); t != nil && !c.isDeleted() {
			t.logins = append(t.logins, c)
		}
	}
	linked := map[string]bool{}
	for _, r := range rows {
		linked[r.Record] = true
	}
	for _, r := range rows {
		t, organisation := d.trunks[r.ID], cmp.Or(d.organisations[r.cells["customer"]], &row{})
		live := !t.cells.isDeleted() && !organisation.cells.isDeleted()
		switch ours := d.stored.subscriptions[t.Record]; {
		case !live:
			t.since = 0
		case ours != nil && ours.Period().End() < d.today && t.agreed["until"] == ours.Until.String():
			// Taking the end away would bill the days between.
			t.warn("it is back in the ERP, and its subscription %s has ended", t.Record)
			t.Record, t.since = "", d.today
			clear(t.agreed)
		}
		if t.Name = organisation.Name; t.Record == "" && live {
			t.Record = d.typedByHand(t, organisation.Record, linked)
		}
		if ours := d.stored.subscriptions[t.Record]; ours != nil {
			d.amendTrunk(t, organisation, ours)
		} else {
			d.makeTrunk(t, organisation)
		}
	}
}

// trunkOf returns the project's trunk that a login, a number or a port-in is of. One that names only a customer with several trunks is the project's, but no trunk's.
func (d *draft) trunkOf(c cells) (t *trunk, inProject bool) {
	if c.isSet("trunk") {
		return d.trunks[c["trunk"]], d.erp.byID[organisations][d.erp.byID[trunks][c["trunk"]]["customer"]]["project"] == fmt.Sprint(d.Project)
	}
	live := slices.DeleteFunc(slices.Clone(d.trunksOf[c["customer"]]), func(t *trunk) bool { return t.cells.isDeleted() })
	if len(live) == 1 {
		t = live[0]
	}
	return t, d.erp.byID[organisations][c["customer"]]["project"] == fmt.Sprint(d.Project)
}

// underTrunks is rowsOf for a table whose rows belong to trunks.
func (d *draft) underTrunks(table string) []*row {
	d.warnOfOrphans(table, func(c cells) bool {
		if c.isSet("trunk") {
			c = d.erp.byID[trunks][c["trunk"]]
		}
		return d.erp.byID[organisations][c["customer"]] != nil
	})
	return d.rowsOf(table, func(c cells) bool {
		_, inProject := d.trunkOf(c)
		return inProject
	})
}

// parent returns the trunk of a live row, or leaves the row out.
func (d *draft) parent(r *row) *trunk {
	switch t, _ := d.trunkOf(r.cells); {
	case t == nil:
		r.warn("it names no trunk of the project, and its customer does not have exactly one")
	case t.document == "":
		r.warn("its trunk, row %s, is left out", t.ID)
	default:
		return t
	}
	r.leaveOut()
	return nil
}

// typedByHand finds the customer's subscription that already has one of a trunk's logins, so that the trunk is not billed twice.
func (d *draft) typedByHand(t *trunk, document string, linked map[string]bool) string {
	for _, c := range t.logins {
		code, _ := d.accountCode(c)
		for _, h := range d.stored.holders[code] {
			if h.holder != nil && h.holder.document == document && document != "" && h.End() > d.today && !linked[h.holder.Code] {
				linked[h.holder.Code] = true
				t.warn("it is the subscription that already has %s", code)
				return h.holder.Code
			}
		}
	}
	return ""
}

func (d *draft) makeTrunk(t *trunk, organisation *row) {
	plan, planID := d.planOf(t)
	switch {
	case t.cells.isDeleted():
		t.leaveOutDeleted()
	case organisation.Record == "" || organisation.cells.isDeleted():
		t.warn("its customer, row %s, is left out", t.cells["customer"])
		t.leaveOut()
	case plan == "":
		t.warn("no plan is given for the ERP's plan %q", planID)
		t.leaveOut()
	case !t.isRefused():
		t.Outcome, t.Record, t.document, t.period.From = Made, d.freeCode(organisation, t.ID), organisation.Record, max(t.since, d.putOff[t.Key])
		d.draftTerms(t, organisation, &subscription{}, t.period.From)
	}
}

func (d *draft) freeCode(organisation *row, id string) string {
	const longest = 30
	name := customers.CodeFrom(cmp.Or(organisation.cells["trade_name"], organisation.Name))
	code := strings.TrimRight(name[:min(longest, len(name))], "-") + "-" + id
	for d.stored.subscriptions[code] != nil {
		code += "-erp"
	}
	return code
}

func (d *draft) amendTrunk(t *trunk, organisation *row, ours *subscription) {
	if t.document, t.period = ours.document, ours.Period(); t.isRefused() {
		return
	}
	// The end of a row with no date is the day on which that was first seen.
	var end string
	if t.cells.isDeleted() || organisation.cells.isDeleted() {
		day := d.endOf(t.cells)
		if !t.cells.isDeleted() {
			day = d.endOf(organisation.cells)
		}
		if end = t.agreed["until"]; end == "" && day < ours.Period().End() {
			end = max(day, ours.From+1).String()
		}
	} else if organisation.Record != "" && organisation.Record != ours.document {
		t.differs = true
		t.warn("it is now of the customer %s in the ERP, and stays with %s", organisation.Record, ours.document)
	}
	e := d.subscriptionEntry(t.document, t.Record)
	e.row = t.row
	if t.merge(e.values, "until", end, ours.Until.String()); t.sets("until") {
		t.period.Until, _ = calendar.ParseDay(end) // or none
		d.ends[t.Record] = t.period.Until
	}
	if from := max(d.tomorrow(), ours.From); !t.cells.isDeleted() && !organisation.cells.isDeleted() && t.period.Contains(from) {
		d.draftTerms(t, organisation, ours, from)
	}
}

// planOf returns the reseller's plan for a trunk, and the id of the ERP's.
func (d *draft) planOf(t *trunk) (code, id string) {
	for _, c := range append([]cells{t.cells}, t.logins...) {
		if c.isSet("plan") {
			return cmp.Or(d.Plans[c["plan"]], d.Plan), c["plan"]
		}
	}
	return d.Plan, ""
}

// channels are the trunk's own, or else the sum of its logins'. None is no limit here, where zero would bar every call.
func (t *trunk) channels() string {
	if t.cells.isSet("channels") {
		return t.cells["channels"]
	}
	sum := 0
	for _, c := range t.logins {
		count, err := strconv.Atoi(cmp.Or(c["channels"], "0"))
		if err != nil {
			return c["channels"]
		}
		sum += count
	}
	return strconv.Itoa(sum)
}

func (d *draft) draftTerms(t *trunk, organisation *row, ours *subscription, from calendar.Day) {
	e := d.subscriptionEntry(t.document, t.Record)
	e.row = t.row
	if plan, _ := d.planOf(t); plan != "" && t.takes("plan", plan, ours.plan.Value) {
		e.add("plans", t.row, values{"plan": plan, "from": max(from, ours.plan.From)})
	}
	if channels := strings.TrimLeft(t.channels(), "0"); channels != "" && t.takes("quantity", channels, ours.channels.Value) {
		e.add("channels", t.row, values{"quantity": channels, "from": max(from, ours.channels.From)})
	}
	blocked, name := organisation.cells.isSet("blocked"), customers.Name{Reseller: d.Reseller, Subscription: t.Record}
	if ours.blockedByCarrier && !ours.blockedByImport || !t.takes("blocked", flag(blocked), flag(ours.blockedByImport)) {
		return
	}
	d.afterwards = append(d.afterwards, func(ctx context.Context) error {
		if blocked {
			return control.Impose(ctx, d.tx, d.actor, d.now, name, control.Manual, blockNote)
		}
		return control.Lift(ctx, d.tx, d.actor, name, control.Manual)
	})
}

// spareEmptyTrunks reports whether a new subscription would be billed its plan with nothing to call from or to.
// The next draft leaves it out, or starts it later.
func (d *draft) spareEmptyTrunks() (found bool) {
	for _, t := range d.trunks {
		switch {
		case t.Outcome != Made:
		case t.firstHolds > max(t.period.From, d.BillingStarts):
			d.putOff[t.Key], found = t.firstHolds, true
		case t.firstHolds == 0:
			var reason fault.List
			reason.Add("", "it has no login or number that can be imported")
			found = d.refuse(t.row, "", reason[0]) || found
		}
	}
	return found
}

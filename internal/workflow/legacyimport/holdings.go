package legacyimport

import (
	"cmp"
	"slices"
	"strings"

	"tronco/internal/domain/telco"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
	"tronco/internal/value/phone"
)

// kind is a table of what a subscription holds and only one can: SIP accounts, or numbers.
type kind struct {
	table, role string
	// list and field are the setup file's keys.
	list, field string
	read        func(cells) (string, error)
}

var didKind = kind{dids, "number", "dids", "number", func(c cells) (string, error) {
	var number phone.DID
	err := number.UnmarshalText([]byte(c["number"]))
	return string(number), err
}}

func (d *draft) loginKind() kind {
	return kind{logins, "login", "sip_accounts", "accountcode", d.accountCode}
}

// accountCode is what the switch writes on a login's calls.
func (d *draft) accountCode(c cells) (string, error) {
	user, domain, _ := strings.Cut(c["login"], "@")
	if domain = cmp.Or(domain, d.domain); user == "" || domain == "" || strings.Contains(user+domain, " ") {
		return "", fault.New("", "the login %q and the project's SIP domain %q make no account code", c["login"], d.domain)
	}
	return telco.AccountCode(user + "@" + domain), nil
}

// holdings drafts one kind. What ends goes first, so that another row can take it over on the same day.
type holdings struct {
	*draft
	kind
	// ended has the keys whose open rows the draft ends, and claimed the ERP's row that has each of the others.
	ended   map[string]calendar.Day
	claimed map[string]*row
}

func (d *draft) draftHoldings(k kind) {
	h := holdings{d, k, map[string]calendar.Day{}, map[string]*row{}}
	var unsettled []*row
	for _, r := range d.underTrunks(k.table) {
		if r.Name = r.cells[k.role]; r.Record == "" || !h.settle(r) {
			unsettled = append(unsettled, r)
		}
	}
	for _, r := range unsettled {
		h.start(r)
	}
}

// open returns the row in which a subscription holds a key until its own end.
func (h holdings) open(key, code string) (holding, bool) {
	at := slices.IndexFunc(h.stored.holders[key], func(one holding) bool {
		return one.holder != nil && one.holder.Code == code && one.Until == one.holder.Until
	})
	if _, ends := h.ended[key]; at < 0 || ends {
		return holding{}, false
	}
	return h.stored.holders[key][at], true
}

// settle deals with a row that was imported before. If that has become something else, it ends what it was and reports false.
func (h holdings) settle(r *row) bool {
	ours, held := h.open(r.Record, r.agreed["subscription"])
	key, err := h.read(r.cells)
	t, _ := h.trunkOf(r.cells)
	switch same := key == r.Record && t != nil && t.Record == r.agreed["subscription"]; {
	case r.cells.isDeleted():
	case same && t.period.End() <= h.tomorrow():
		r.warn("its subscription has ended")
		return true
	case same && held:
		h.claimed[key] = r
		return true
	case same && !h.Overwrite:
		r.differs = true
		r.warn("it was ended or moved in tronco, which is kept")
		return true
	case err != nil: // a slip in the ERP must not cut a customer off
		r.leaveOutFor(err.Error())
		return true
	case t == nil || t.document == "":
		return h.parent(r) == nil
	}
	if r.isRefused() {
		return true
	}
	end := h.tomorrow()
	if r.cells.isDeleted() {
		end = h.endOf(r.cells)
	} else if t.Outcome == Made && t.was.Record == r.agreed["subscription"] { // its trunk is back
		end = h.today
	}
	if held && end < (calendar.Period{Until: h.until(ours)}).End() {
		change := values{h.field: r.Record, "from": ours.From, "until": end}
		if end <= ours.From {
			change = values{h.field: r.Record, "from": ours.From, "remove": true}
		}
		h.subscriptionEntry(ours.holder.document, ours.holder.Code).add(h.list, r, change)
		h.ended[r.Record], r.Changes = end, []Change{{Field: "until", Now: end.String()}}
	}
	if !r.cells.isDeleted() {
		r.since = end
	}
	r.Record = ""
	clear(r.agreed)
	return false
}

// start gives a row's key to its trunk, from the first day on which nobody else has it.
func (h holdings) start(r *row) {
	key, err := h.read(r.cells)
	switch first := h.claimed[key]; {
	case r.cells.isDeleted():
		r.leaveOutDeleted()
		return
	case err != nil:
		r.leaveOutFor(err.Error())
		return
	case first != nil:
		r.warn("it repeats row %s", first.ID)
		r.leaveOut()
		return
	case r.isRefused():
		return
	}
	t := h.parent(r)
	if t == nil {
		return
	}
	if _, held := h.open(key, t.Record); !held {
		from := max(r.since, t.period.From, h.freeFrom(key))
		if !t.period.Contains(from) {
			r.warn("its subscription has ended")
			r.leaveOut()
			return
		}
		h.subscriptionEntry(t.document, t.Record).add(h.list, r, values{h.field: key, "from": from})
		if t.firstHolds = min(cmp.Or(t.firstHolds, from), from); r.was.Record == "" {
			r.Outcome = Made
		}
		r.Changes = []Change{{h.field, r.was.Record, key}, {"subscription", r.was.Agreed["subscription"], t.Record}, {"from", "", from.String()}}
	}
	r.Record, r.agreed["subscription"], h.claimed[key] = key, t.Record, r
}

// until returns a stored row's end, which follows its subscription's unless it has one of its own.
func (h holdings) until(one holding) calendar.Day {
	if one.holder != nil && one.Until == one.holder.Until {
		if end, moves := h.ends[one.holder.Code]; moves {
			return end
		}
	}
	return one.Until
}

// freeFrom returns the last end of a key's rows, as the draft leaves them. A row with no end is for apply to refuse.
func (h holdings) freeFrom(key string) calendar.Day {
	if end, ends := h.ended[key]; ends {
		return end
	}
	var last calendar.Day
	for _, one := range h.stored.holders[key] {
		last = max(last, h.until(one))
	}
	return last
}

package provisioning

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"tronco/internal/domain/customers"
	"tronco/internal/domain/provisioning/store"
	"tronco/internal/platform/database"
	"tronco/internal/value/calendar"
	"tronco/internal/value/phone"
)

// Phase is where an account code is in its life.
type Phase string

// The phases.
const (
	InService Phase = "in_service"
	// Ended is blocked and has no numbers, but keeps its password in case it comes back. A trial skips this.
	Ended Phase = "ended"
	// Gone is removed if tronco created it, and otherwise left as it is.
	Gone Phase = "gone"
)

const (
	daysEnded = 7
	noLimit   = -1
)

// State is what a subscriber should be, or was confirmed to be.
type State struct {
	Phase     Phase       `json:"phase" enum:"in_service,ended,gone"`
	CallLimit int32       `json:"call_limit" doc:"Zero leaves the switch's own."`
	Blocked   bool        `json:"blocked"`
	DIDs      []phone.DID `json:"dids" nullable:"false"`
}

func (s State) equal(other State) bool {
	return s.Phase == other.Phase && s.CallLimit == other.CallLimit && s.Blocked == other.Blocked && slices.Equal(s.DIDs, other.DIDs)
}

// Where a subscriber came from.
const (
	issued  = "new"
	created = "created"
	adopted = "adopted"
)

// isKept reports whether tronco may write a subscriber of an origin.
func isKept(origin string) bool { return origin == created || origin == adopted }

type want struct {
	customers.Ref
	Code    string       `json:"accountcode"`
	State   State        `json:"wanted"`
	EndedOn calendar.Day `json:"ended_on,omitzero"`
}

// share returns the states of one subscription's accounts, oldest first. The switch limits each subscriber by itself, so the
// channels are split. A limit of zero may mean none there, so each gets at least one, and no channels at all is a block.
func share(accounts []store.AccountsInForceRow) []want {
	wants, count := make([]want, len(accounts)), int32(len(accounts))
	for i, a := range accounts {
		state := State{Phase: InService, Blocked: a.Blocked || a.Channels == 0, DIDs: []phone.DID{}}
		if a.Channels != noLimit {
			state.CallLimit = max(1, (a.Channels+count-1-int32(i))/count)
		}
		wants[i] = want{Ref: refOf(a), Code: a.Accountcode, State: state}
	}
	// A number stays with the PBX that already answers it.
	for _, number := range accounts[0].Numbers {
		at := max(0, slices.IndexFunc(accounts, func(a store.AccountsInForceRow) bool { return slices.Contains(a.FoundWith, number) }))
		wants[at].State.DIDs = append(wants[at].State.DIDs, phone.DID(number))
	}
	return wants
}

func refOf(a store.AccountsInForceRow) customers.Ref {
	return customers.Ref{ResellerID: a.ResellerID, SubscriptionID: a.SubscriptionID}
}

func convert[To, From ~string](texts []From) []To {
	converted := make([]To, len(texts))
	for i, text := range texts {
		converted[i] = To(text)
	}
	return converted
}

func inService(accounts []store.AccountsInForceRow) (wants []want) {
	for len(accounts) > 0 {
		end := 1
		for end < len(accounts) && accounts[end].SubscriptionID == accounts[0].SubscriptionID {
			end++
		}
		wants, accounts = append(wants, share(accounts[:end])...), accounts[end:]
	}
	return wants
}

// afterService returns what becomes of a subscriber that no account in force asks for, or false if nothing is to be done about it.
func afterService(row store.StandingRow, today calendar.Day) (want, bool) {
	w := want{
		Ref: customers.Ref{ResellerID: row.ResellerID, SubscriptionID: row.SubscriptionID}, Code: row.Accountcode,
		State: State{Phase: Ended, Blocked: true, DIDs: []phone.DID{}}, EndedOn: cmp.Or(row.EndedOn, today),
	}
	if (row.Trial || today >= w.EndedOn+daysEnded) && !row.InForce && !row.Returns {
		w.State.Phase = Gone
	}
	// One that is still in force has only stopped being on a domain of this switch. Only a new username that nobody has worked on is surely not there.
	return w, isKept(row.Origin) || !row.InForce && (row.Origin != issued || row.WasConfirmed || row.Tries > 0)
}

// derive works out the wanted state of the subscriptions whose rows have changed, or of all when the day has.
func derive(ctx context.Context, tx *database.DB, now time.Time) error {
	q, today := store.New(tx), calendar.DayOf(now)
	newDay, dayErr := q.StartRound(ctx, "derive", today)
	whose, err := q.TakeChanges(ctx)
	everyone := newDay > 0 || whose.Everyone
	if err := cmp.Or(dayErr, err); err != nil || !everyone && len(whose.Resellers)+len(whose.Subscriptions) == 0 {
		return err
	}
	accounts, accountsErr := q.AccountsInForce(ctx, today, everyone, whose.Resellers, whose.Subscriptions)
	rows, err := q.Standing(ctx, today, everyone, whose.Resellers, whose.Subscriptions)
	if err := cmp.Or(accountsErr, err); err != nil {
		return err
	}
	if err := blockEmptyWallets(ctx, tx, now, accounts); err != nil {
		return err
	}
	wants, forgotten := map[string]want{}, []string{}
	for _, w := range inService(accounts) {
		wants[w.Code] = w
	}
	for _, row := range rows {
		w, minded := wants[row.Accountcode]
		if !minded {
			w, minded = afterService(row, today)
		}
		var was State
		switch err := json.Unmarshal(row.Wanted, &was); {
		case err != nil:
			return err
		case !minded:
			forgotten = append(forgotten, row.Accountcode)
		case was.equal(w.State) && w.SubscriptionID == row.SubscriptionID:
			delete(wants, w.Code)
		default:
			wants[w.Code] = w
		}
	}
	changed := slices.AppendSeq([]want{}, maps.Values(wants))
	slices.SortFunc(changed, func(a, b want) int { return cmp.Compare(a.Code, b.Code) })
	return cmp.Or(q.Forget(ctx, forgotten), q.Want(ctx, encode(changed), now.Add(settlingTime)))
}

func encode(value any) []byte {
	encoded, _ := json.Marshal(value) // the types are plain
	return encoded
}

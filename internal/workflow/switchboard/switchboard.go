// Package switchboard authorises and ends calls for a switch. Requests that arrive together share one transaction.
package switchboard

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/rating"
	"tronco/internal/domain/telco"
	"tronco/internal/platform/batching"
	"tronco/internal/platform/database"
	"tronco/internal/tariff"
	"tronco/internal/value/fault"
	"tronco/internal/value/phone"
)

const (
	// No switch waits longer for leave to call.
	authorisePatience = 5 * time.Second
	// An ending is money, so it waits out even a long repricing.
	endPatience = 10 * time.Minute
	// An ending that takes longer is waiting for the books, and its channel is freed meanwhile.
	releaseAfter = 250 * time.Millisecond
	// An emergency call is recorded if that can be done at once, and passes in any case.
	emergencyPatience = 500 * time.Millisecond
)

var scope = database.Scope{Role: database.Carrier, Name: "tronco", Via: "call control"}

// Switchboard answers switches while Run runs.
type Switchboard struct {
	db  *database.DB
	now func() time.Time

	authorising *batching.Queue[request, Answer]
	ending      *batching.Queue[ending, rating.EndOutcome]
	// Each queue has a view of its own.
	forAuthorising, forEnding rating.Live
}

// New returns a switchboard. It needs two connections that nothing else can take.
func New(db *database.DB, now func() time.Time) *Switchboard {
	s := &Switchboard{db: db, now: now}
	s.authorising = batching.NewQueue(authorisePatience, s.authoriseAll)
	s.ending = batching.NewQueue(endPatience, s.endAll)
	return s
}

// Run works until ctx ends.
func (s *Switchboard) Run(ctx context.Context) {
	var queues sync.WaitGroup
	queues.Go(func() { s.authorising.Run(ctx) })
	queues.Go(func() { s.ending.Run(ctx) })
	queues.Wait()
}

func mayControl(actor identity.Actor, faults fault.List) error {
	if err := actor.Require(identity.ControlCalls); err != nil {
		return err
	}
	if actor.SourceID == 0 {
		return fault.Forbidden.New("calls are authorised and ended with a source's token")
	}
	return faults.Err()
}

// Request asks whether a call may start, or go on.
type Request struct {
	CallID  string `json:"call_id" doc:"The SIP Call-ID, or any id that the switch gives this call alone."`
	Account string `json:"accountcode"`
	Number  string `json:"number" doc:"As dialled, or a SIP address."`
}

// Answer is the reply to a Request.
type Answer struct {
	Allowed    bool   `json:"allowed"`
	MaxSeconds int32  `json:"max_seconds" doc:"The talk time granted, counted from the answer. It includes what earlier requests for the call were granted."`
	Reason     Reason `json:"reason" enum:"ok,emergency,unknown_account,unknown_destination,destination_barred,no_free_channel,empty_wallet,credit_limit,reseller_cap,franchise_used_up,overdue,manual,call_id_reused"`
}

var emergency = Answer{Allowed: true, MaxSeconds: 24 * 60 * 60, Reason: Emergency}

// Authorise decides a call, and returns once what it grants is durably reserved.
func (s *Switchboard) Authorise(ctx context.Context, actor identity.Actor, r Request) (Answer, error) {
	var faults fault.List
	faults.RequireText("call_id", r.CallID)
	faults.Text("accountcode", r.Account)
	faults.RequireText("number", r.Number)
	if err := mayControl(actor, nil); err != nil {
		return Answer{}, err
	}
	call := &rating.Call{SourceID: actor.SourceID, ID: rating.NewCallID(r.CallID), Account: telco.AccountCode(r.Account), Number: phone.Dialled(r.Number)}
	if phone.IsEmergency(call.Number) {
		if faults == nil {
			ctx, cancel := context.WithTimeout(ctx, emergencyPatience)
			defer cancel()
			_, _ = s.authorising.Do(ctx, request{Call: call})
		}
		return emergency, nil
	}
	if faults != nil {
		return Answer{}, faults
	}
	return s.authorising.Do(ctx, request{Call: call})
}

// End says that a call is over.
type End struct {
	CallID  string `json:"call_id"`
	Seconds int32  `json:"seconds" doc:"The talk time, which is 0 for a call that was not answered."`
}

type ending struct {
	sourceID int32
	rating.Ending
}

// End rates a call and frees the rest of its reservation. It reports whether that had been done already.
func (s *Switchboard) End(ctx context.Context, actor identity.Actor, e End) (repeated bool, err error) {
	var faults fault.List
	faults.RequireText("call_id", e.CallID)
	fault.Between(&faults, "seconds", e.Seconds, 0, tariff.MaxTalk)
	if err := mayControl(actor, faults); err != nil {
		return false, err
	}
	// The call is billed even if the switch stops waiting for the reply.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), endPatience)
	defer cancel()
	id := rating.NewCallID(e.CallID)
	defer time.AfterFunc(releaseAfter, func() {
		_, _ = s.authorising.Do(ctx, request{&rating.Call{SourceID: actor.SourceID, ID: id, Seconds: e.Seconds}, true}) // the rating frees it in any case
	}).Stop()
	outcome, err := s.ending.Do(ctx, ending{actor.SourceID, rating.Ending{ID: id, Seconds: e.Seconds}})
	if err != nil {
		return false, err
	}
	return outcome.Repeated, outcome.Refusal
}

func (s *Switchboard) endAll(ctx context.Context, all []ending) ([]rating.EndOutcome, error) {
	bySource, places := map[int32][]rating.Ending{}, map[int32][]int{}
	for i, e := range all {
		bySource[e.sourceID], places[e.sourceID] = append(bySource[e.sourceID], e.Ending), append(places[e.sourceID], i)
	}
	outcomes := make([]rating.EndOutcome, len(all))
	for _, sourceID := range slices.Sorted(maps.Keys(bySource)) {
		ended, err := s.forEnding.End(ctx, s.db, scope, sourceID, s.now(), bySource[sourceID])
		for i, place := range places[sourceID] {
			if outcomes[place].Refusal = err; err == nil {
				outcomes[place] = ended[i]
			}
		}
	}
	return outcomes, nil
}

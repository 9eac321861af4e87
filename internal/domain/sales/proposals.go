package sales

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/messages"
	"tronco/internal/domain/sales/store"
	"tronco/internal/domain/tenancy"
	"tronco/internal/platform/database"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
)

// Stage is where a proposal stands.
type Stage string

// The stages. One that is Signed is Won as soon as its subscription exists.
const (
	Draft    Stage = "draft"
	Sent     Stage = "sent"
	Viewed   Stage = "viewed"
	Accepted Stage = "accepted"
	Signed   Stage = "signed"
	Won      Stage = "won"
	Lost     Stage = "lost"
	Expired  Stage = "expired"
)

// IsOpen reports whether the lead is still to decide.
func (s Stage) IsOpen() bool { return s == Sent || s == Viewed || s == Accepted }

// IsSigned reports whether there is no going back.
func (s Stage) IsSigned() bool { return s == Signed || s == Won }

// LossReason is why a proposal was lost.
type LossReason string

// LossReasons lists them all.
var LossReasons = []LossReason{"price", "competitor", "coverage", "timing", "no_answer", "other"}

// Sixty random bits.
const codeLength = 12

var errSigned = fault.Conflict.New("this proposal's contract is signed already")

// Input is the part of a proposal that a seller writes.
type Input struct {
	Lead  Lead  `json:"lead,omitzero"`
	Offer Offer `json:"offer,omitzero"`
}

// Open makes a proposal, and returns its code.
func (d Desk) Open(ctx context.Context, actor identity.Actor, slug string, in Input) (code string, err error) {
	code = rand.Text()[:codeLength]
	row := store.AddProposalParams{Code: code, Wholesale: in.Offer.Wholesale != nil, OpenedOn: d.Today()}
	if !actor.IsCarrier() {
		row.SellerID = database.NullIfZero(actor.UserID)
	}
	return code, actor.Do(ctx, d.DB, needToChange(row.Wholesale), nil, func(tx *database.DB) error {
		if row.ResellerID, err = tenancy.ResellerID(ctx, tx, slug); err != nil {
			return err
		}
		return tx.AsCarrier(ctx, func(tx *database.DB) error {
			if err := store.New(tx).AddProposal(ctx, row); err != nil {
				return err
			}
			return d.lock(ctx, tx, code, func(deal *Deal) error { return deal.save(ctx, actor, in, WasOpened) })
		})
	})
}

// Edit replaces what a seller wrote. The lead sees the change once it is sent.
func (d Desk) Edit(ctx context.Context, actor identity.Actor, code string, in Input) error {
	return d.change(ctx, actor, code, func(deal *Deal) error { return deal.save(ctx, actor, in, WasEdited) })
}

func (deal *Deal) save(ctx context.Context, actor identity.Actor, in Input, event EventType) (err error) {
	if deal.Stage.IsSigned() {
		return errSigned
	}
	if deal.Wholesale {
		reseller, err := deal.store().Seller(ctx, deal.ResellerID)
		if err != nil {
			return err
		}
		in.Lead.Name, in.Lead.Document = reseller.LegalName, reseller.Document
	}
	in.Offer = in.Offer.tidy()
	if err := deal.check(ctx, actor, in); err != nil {
		return err
	}
	var q Quote
	if deal.Wholesale || in.Offer.Plan != "" {
		if q, err = deal.desk.price(ctx, deal.Tx, deal.ResellerID, in.Offer); err != nil {
			return err
		}
	}
	deal.Lead, deal.Offer = in.Lead, in.Offer
	if err := deal.pickNumbers(ctx); err != nil {
		return err
	}
	lead, leadErr := json.Marshal(deal.Lead)
	offer, offerErr := json.Marshal(deal.Offer)
	if err := cmp.Or(leadErr, offerErr, deal.store().SaveDraft(ctx, deal.ID, lead, offer, q.Regular.Total)); err != nil {
		return err
	}
	return deal.Record(ctx, event, "")
}

func (deal *Deal) check(ctx context.Context, actor identity.Actor, in Input) error {
	var faults fault.List
	was, now := deal.Offer, in.Offer
	in.Lead.check(&faults)
	now.check(&faults)
	fault.OneOf(&faults, "signing", now.Signing, deal.desk.Methods()...)
	faults.Check(deal.Wholesale == (now.Wholesale != nil), "wholesale", "a proposal is either a customer's or a reseller's, and stays so")
	granted := now.Discount == 0 || now.Plan == was.Plan && now.Discount == was.Discount && now.DiscountMonths == was.DiscountMonths
	faults.Check(granted || actor.Can(identity.ManagePlans), "discount_pct", "only those who manage plans can give a discount, or move it to another plan")
	if named := in.Lead.Document; named != deal.Lead.Document && !deal.Wholesale && !actor.Can(identity.ManageCustomers) { // or a broker could add to any customer's bills
		exists, err := deal.store().IsCustomer(ctx, deal.ResellerID, named)
		if faults.Check(!exists, "lead.document", "only those who manage customers can name this one"); err != nil {
			return err
		}
	}
	return cmp.Or(faults.Err(), Paper{Snapshot: Snapshot{Lead: in.Lead, Offer: now}}.checkTags())
}

// Dispatch is what sending gave.
type Dispatch struct {
	Revision int32        `json:"revision"`
	Link     string       `json:"link"`
	LastDay  calendar.Day `json:"last_day"`
	PIN      string       `json:"pin,omitzero" doc:"Only from the first sending. It is shown once, and is not in the message to the lead."`
}

// Send freezes the offer at today's prices as a new revision, and tells the lead. It opens again a proposal that was lost or has expired.
func (d Desk) Send(ctx context.Context, actor identity.Actor, code string) (sent Dispatch, err error) {
	err = d.change(ctx, actor, code, func(deal *Deal) error {
		if err := deal.freeze(ctx); err != nil {
			return err
		}
		if sent = (Dispatch{Revision: deal.Revision, Link: d.Link(deal.Proposal), LastDay: deal.LastDay}); deal.Revision == 1 {
			if sent.PIN, err = deal.newPIN(ctx); err != nil {
				return err
			}
		}
		if err := deal.move(ctx, Sent, WasSent, fmt.Sprint(deal.Revision)); err != nil {
			return err
		}
		if err := deal.hold(ctx, deal.Offer.Numbers, deal.LastDay); err != nil {
			return err
		}
		return deal.tell(ctx, cmp.Or(deal.Lead.Contact, deal.Lead.Name), deal.Lead.Email, messages.Proposal, fmt.Sprint(deal.Code, " ", deal.Revision), deal.LastDay)
	})
	return sent, err
}

func (deal *Deal) freeze(ctx context.Context) error {
	if deal.Stage.IsSigned() {
		return errSigned
	}
	q, err := deal.desk.price(ctx, deal.Tx, deal.ResellerID, deal.Offer)
	if err != nil {
		return err
	}
	q.Lead = deal.Lead
	lastDay := deal.desk.Today() + calendar.Day(deal.Offer.ValidDays)
	if deal.Trial != nil {
		lastDay = max(lastDay, deal.Trial.Until-1)
	}
	if deal.Stage.IsOpen() && lastDay == deal.LastDay && reflect.DeepEqual(deal.Sent, &q.Snapshot) {
		return fault.Conflict.New("nothing has changed since revision %d was sent", deal.Revision)
	}
	snapshot, err := json.Marshal(q.Snapshot)
	if err != nil {
		return err
	}
	deal.Sent, deal.LastDay = &q.Snapshot, lastDay
	if deal.Revision, err = deal.store().AddRevision(ctx, store.AddRevisionParams{
		ID: deal.ID, LastDay: lastDay, PlanVersionID: database.NullIfZero(q.planVersionID), Snapshot: snapshot, MonthlyCents: q.Regular.Total, CostCents: database.ZeroIfNull(q.Cost), SentAt: deal.desk.Now,
	}); err != nil {
		return err
	}
	return deal.voidContract(ctx)
}

// Loss is why a proposal came to nothing.
type Loss struct {
	Reason LossReason `json:"reason" enum:"price,competitor,coverage,timing,no_answer,other"`
	Note   string     `json:"note,omitzero"`
}

// Lose closes a proposal, frees its numbers and ends its trial.
func (d Desk) Lose(ctx context.Context, actor identity.Actor, code string, loss Loss) error {
	return d.change(ctx, actor, code, func(deal *Deal) error { return deal.lose(ctx, loss) })
}

func (deal *Deal) lose(ctx context.Context, loss Loss) error {
	var faults fault.List
	fault.OneOf(&faults, "reason", loss.Reason, LossReasons...)
	if faults.Text("note", loss.Note); faults != nil {
		return faults
	}
	if deal.Stage.IsSigned() {
		return errSigned
	}
	if err := cmp.Or(deal.voidContract(ctx), deal.releaseNumbers(ctx)); err != nil {
		return err
	}
	deal.LossReason = loss.Reason
	return deal.move(ctx, Lost, WasLost, strings.TrimSpace(string(loss.Reason)+" "+loss.Note))
}

// Note adds a seller's words to the timeline, which the lead never sees.
func (d Desk) Note(ctx context.Context, actor identity.Actor, code, text string) error {
	return d.change(ctx, actor, code, func(deal *Deal) error {
		var faults fault.List
		faults.Require(text != "", "text")
		if checkParagraphs(&faults, "text", text); faults != nil {
			return faults
		}
		return deal.Record(ctx, WasNoted, text)
	})
}

// Expire closes the proposals whose last day has passed. Their numbers are free by then.
func (d Desk) Expire(ctx context.Context) error {
	return d.each(ctx, func(q *store.Queries) ([]string, error) { return q.Lapsed(ctx, d.Today()) }, func(deal *Deal) error {
		if !deal.hasLapsed() {
			return nil
		}
		if c := deal.Contract; c != nil { // its signer may yet report a signature that came in time
			if err := deal.store().Hurry(ctx, c.OutsideID); err != nil {
				return err
			}
		}
		return deal.move(ctx, Expired, HasExpired, "")
	})
}

func (deal *Deal) hasLapsed() bool { return deal.Stage.IsOpen() && deal.LastDay < deal.desk.Today() }

// each works the proposals that a query names, each in a transaction of its own.
func (d Desk) each(ctx context.Context, due func(*store.Queries) ([]string, error), work func(*Deal) error) error {
	codes, err := d.due(ctx, due)
	for _, code := range codes {
		err = errors.Join(err, d.Work(ctx, code, work))
	}
	return err
}

func (d Desk) due(ctx context.Context, query func(*store.Queries) ([]string, error)) ([]string, error) {
	return identity.Read(ctx, d.DB, Clerk, identity.Anyone, func(_ context.Context, tx *database.DB) ([]string, error) { return query(store.New(tx)) })
}

package sales

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/network"
	"tronco/internal/domain/sales/store"
	"tronco/internal/domain/tenancy"
	"tronco/internal/platform/database"
	"tronco/internal/platform/listing"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
	"tronco/internal/value/money"
)

// Assignment is whose a proposal is. It starts as that of whoever made it, and of the broker whose login that is.
type Assignment struct {
	Seller string `json:"seller,omitzero" doc:"A member's e-mail address."`
	Broker string `json:"broker,omitzero" doc:"A broker's code."`
}

// Assign gives a proposal to a seller and a broker. What it changes, from and to, must be within the actor's reach.
func (d Desk) Assign(ctx context.Context, actor identity.Actor, code string, to Assignment) error {
	to = Assignment{network.Members.Tidy(to.Seller), network.Brokers.Tidy(to.Broker)}
	return d.change(ctx, actor, code, func(deal *Deal) error {
		if deal.Stage.IsSigned() || deal.Wholesale {
			return fault.Conflict.New("only a customer's proposal can be assigned, and only until it is signed")
		}
		seller, sellerErr := deal.reassign(ctx, actor, "seller", network.Members, deal.Assignment.Seller, to.Seller)
		broker, err := deal.reassign(ctx, actor, "broker", network.Brokers, deal.Assignment.Broker, to.Broker)
		if err := cmp.Or(sellerErr, err); err != nil || to == deal.Assignment {
			return err
		}
		return cmp.Or(deal.store().Assign(ctx, deal.ID, seller, broker), deal.Record(ctx, WasAssigned, strings.TrimSpace(to.Seller+" "+to.Broker)))
	})
}

func (deal *Deal) reassign(ctx context.Context, actor identity.Actor, field string, kind network.Kind, from, to string) (id *int32, err error) {
	if from == to {
		actor = Clerk
	}
	for _, code := range []string{from, to} {
		if id = nil; code == "" {
			continue
		}
		entry, err := network.Entries.One(ctx, deal.Tx, actor, "record", map[string]string{"reseller": deal.Reseller, "kind": string(kind), "code": code})
		if errors.Is(err, fault.NotFound) {
			return nil, fault.New(field, "%s is not among those whose proposals you see", code)
		}
		if id = &entry.ID; err != nil {
			return nil, err
		}
	}
	return id, nil
}

// Succeed gives the open proposals of those who have left to their successors.
func (d Desk) Succeed(ctx context.Context) error {
	return d.DB.Transact(ctx, Clerk.Scope, func(tx *database.DB) error {
		due, err := network.TakeSuccessions(ctx, tx, d.Today())
		for i := 0; i < len(due) && err == nil; i++ {
			err = store.New(tx).Succeed(ctx, d.Now, due[i].SuccessorID, due[i].ResellerID, due[i].MemberID)
		}
		return err
	})
}

// Credit is whom a sale counts for.
type Credit struct {
	Proposal string       `json:"proposal" sql:"p.code"`
	For      string       `json:"for" sql:"p.lead->>'name'"`
	WonOn    calendar.Day `json:"won_on" sql:"t.won_on"`
	Monthly  money.Cents  `json:"monthly_cents" sql:"p.monthly_cents"`
	Seller   string       `json:"seller,omitzero" sql:"coalesce((SELECT email FROM identity.users WHERE reseller_id = t.reseller_id AND id = t.seller_id), '')"`
	Broker   string       `json:"broker,omitzero" sql:"coalesce((SELECT code FROM network.brokers WHERE reseller_id = t.reseller_id AND id = t.broker_id), '')"`
	Team     string       `json:"team,omitzero" sql:"coalesce((SELECT code FROM network.teams WHERE reseller_id = t.reseller_id AND id = t.team_id), '')"`
	Managers []string     `json:"managers" nullable:"false" sql:"ARRAY(SELECT email FROM identity.users WHERE reseller_id = t.reseller_id AND id = ANY (t.manager_ids) ORDER BY array_position(t.manager_ids, id))" doc:"The nearest first."`
}

// Credits lists them.
var Credits = identity.List[Credit]{Need: identity.ReadProposals, Narrow: throughProposal, List: listing.List[Credit]{
	From: "sales.credits t" + joinProposal, Key: []string{"t.reseller_id", "t.proposal_id"}, NewestFirst: true,
	Filters: slices.Concat([]listing.Filter{identity.OfReseller, ofProposal}, listing.During("", "t.won_on")),
}}

// Grouping is by whom results are summed.
type Grouping string

// Groupings lists them.
var Groupings = []Grouping{"teams", "managers", "brokers", "sellers"}

// Result is what counts for one broker, team or member. One with no code has the sales that count for none.
type Result struct {
	Code    string       `json:"code"`
	Name    string       `json:"name"`
	Sales   int64        `json:"sales" doc:"Those signed in the months."`
	Monthly money.Cents  `json:"monthly_cents" doc:"Their quotes for a regular month."`
	Margin  *money.Cents `json:"paid_margin_cents,omitzero" doc:"Of the months' lines on invoices and statements that are paid in full, less their credit notes, whenever the sale was."`
}

// ResultsOf sums some months. A sale counts whole for each of its managers. One who does not see all also sees what once counted for them as a manager.
func ResultsOf(ctx context.Context, db *database.DB, actor identity.Actor, slug string, by Grouping, first, last calendar.Month) ([]Result, error) {
	var faults fault.List
	fault.OneOf(&faults, "by", by, Groupings...)
	faults.Check(first <= last, "to", "must not be before the first month")
	return identity.Read(ctx, db, actor, identity.ReadProposals, func(ctx context.Context, tx *database.DB) ([]Result, error) {
		resellerID, err := tenancy.ResellerID(ctx, tx, slug)
		if err := cmp.Or(err, faults.Err()); err != nil {
			return nil, err
		}
		rows, err := store.New(tx).Results(ctx, store.ResultsParams{
			ResellerID: resellerID, Kind: string(by), FirstDay: first.First(), Until: last.Period().Until, SeesAll: actor.Can(identity.ReadNetwork), Viewer: actor.UserID, Today: actor.Today,
		})
		results := make([]Result, len(rows))
		for i, row := range rows {
			if results[i] = (Result{Code: row.Code, Name: row.Name, Sales: row.Sales, Monthly: money.Cents(row.Monthly)}); actor.Can(identity.ReadCosts) {
				results[i].Margin = new(money.Cents(row.Margin))
			}
		}
		return results, err
	})
}

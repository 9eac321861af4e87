// Package demo invents a carrier and its traffic, for the demo, the benchmarks and tests.
package demo

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"hash/crc32"
	"slices"
	"time"

	"tronco/internal/domain/audit"
	"tronco/internal/domain/billing"
	"tronco/internal/domain/control"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/insight"
	"tronco/internal/domain/rating"
	"tronco/internal/domain/tenancy"
	"tronco/internal/platform/database"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
	"tronco/internal/workflow/apply"
	"tronco/internal/workflow/closing"
)

const monthsBilled = 3

var (
	size  = Size{Resellers: 4, Subscriptions: 64, Calls: 20_000}
	actor = identity.Operator("tronco demo", "demo")
)

// Result is what the demo imported and billed.
type Result struct {
	Calls  rating.Counts     `json:"calls"`
	Months []*billing.Report `json:"months"`
	// Logins has one for each portal. Each run gives them new passwords.
	Logins []Login `json:"logins"`
}

// Login is a user of the demo, who needs no second factor.
type Login struct {
	Portal string `json:"portal"`
	// Reseller is the slug of the host to log in at, and empty for the carrier's.
	Reseller string `json:"reseller,omitzero"`
	identity.Login
}

// Run fills an empty database with the last months and the present one, up to now. Run again, it
// brings its own data up to now. Once people have changed things in it, it only renews the logins. It refuses a database whose carrier is not its own.
func Run(ctx context.Context, db *database.DB, now time.Time) (*Result, error) {
	earlier, err := identity.Read(ctx, db, actor, identity.ReadSetup, earlierRun)
	if err != nil {
		return nil, err
	}
	result := &Result{}
	if !earlier.changed {
		if result, err = fill(ctx, db, now, earlier.start); err != nil {
			return nil, err
		}
		if err := dress(ctx, db, now); err != nil {
			return nil, err
		}
	}
	if result.Logins, err = giveLogins(ctx, db, now); err != nil {
		return nil, err
	}
	return result, cmp.Or(control.Review(ctx, db, now), insight.Refresh(ctx, db, now, 0))
}

func fill(ctx context.Context, db *database.DB, now time.Time, start calendar.Month) (*Result, error) {
	thisMonth := calendar.DayOf(now).Month()
	if start == 0 {
		start = thisMonth - monthsBilled
	}
	carrier := NewCarrier(1, size, start)
	if _, err := apply.Apply(ctx, db, actor, bytes.NewReader(carrier.Setup(thisMonth)), apply.Options{Now: now}); err != nil {
		return nil, err
	}
	source, err := rating.FindSource(ctx, db, actor, "pulse")
	if err != nil {
		return nil, err
	}

	result := &Result{}
	for month := start; month <= thisMonth; month++ {
		counts, err := rating.Import(ctx, db, actor, rating.Input{
			Source: source, FileName: "invented-" + month.String(), Calls: &Reader{Calls: carrier.callsUpTo(month, now)}, Now: now,
		})
		if result.Calls = result.Calls.Plus(counts); err != nil || month == thisMonth {
			return result, err
		}
		if _, err := closing.Close(ctx, db, actor, now, month); err != nil {
			return nil, err
		}
		report, err := billing.ReportOf(ctx, db, actor, month, billing.ReportOptions{Lines: true})
		if err != nil {
			return nil, err
		}
		result.Months = append(result.Months, report)
		if err := pay(ctx, db, report, now); err != nil {
			return nil, err
		}
	}
	return nil, errors.New("the demo's data starts after today; is the clock right?")
}

type earlier struct {
	// start is the first month, or zero in an empty database.
	start   calendar.Month
	changed bool
}

func earlierRun(ctx context.Context, tx *database.DB) (e earlier, err error) {
	if e.changed, err = audit.OthersHaveWritten(ctx, tx); err != nil {
		return e, err
	}
	if carrier, err := tenancy.LoadCarrier(ctx, tx); err != nil || e.changed && (carrier.LegalName != carrierName || carrier.Document != document('A', 1)) {
		return e, cmp.Or(err, fault.New("", "this database holds data that the demo did not make, so the demo will not touch it; set TRONCO_DATA_DIR to a new folder"))
	}
	terms, err := rating.LoadTerms(ctx, tx)
	if err == nil {
		e.start = terms.BillingStarts()
	}
	return e, err
}

func (c *Carrier) callsUpTo(month calendar.Month, now time.Time) (calls []rating.Call) {
	for day := month.First(); day < month.Period().Until && day <= calendar.DayOf(now); day++ {
		calls = append(calls, c.Calls(day)...)
	}
	return slices.DeleteFunc(calls, func(call rating.Call) bool {
		return call.StartedAt.Add(time.Duration(call.Seconds) * time.Second).After(now)
	})
}

// pay has most customers pay in the first half of the next month, some a month late, and a few never.
func pay(ctx context.Context, db *database.DB, report *billing.Report, now time.Time) error {
	var payments []billing.PaymentInput
	for _, document := range report.Documents {
		habit := int(crc32.ChecksumIEEE([]byte(document.Number)) % 20)
		paidAt := report.Month.End().AddDate(0, habit/18, 4+habit/2).Add(10 * time.Hour)
		if due := document.Due - document.Credit; due > 0 && habit > 0 && paidAt.Before(now) {
			payments = append(payments, billing.PaymentInput{Number: document.Number, Amount: due, PaidAt: paidAt, Reference: "pix-" + document.Number})
		}
	}
	outcomes, err := billing.RecordPayments(ctx, db, actor, now, payments)
	for _, outcome := range outcomes {
		err = errors.Join(err, outcome.Refused.Err())
	}
	return err
}

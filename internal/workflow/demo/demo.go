// Package demo invents a carrier and its traffic, for the demo, the benchmarks and tests.
package demo

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"hash/crc32"
	"slices"
	"strings"
	"time"

	"tronco/internal/domain/audit"
	"tronco/internal/domain/billing"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/rating"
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
	// Login is an administrator who needs no second factor. Each run gives it a new password.
	Login identity.Login `json:"login"`
}

// Run fills an empty database with the last months and the present one, up to now. Run again, it
// brings its own data up to now. It refuses a database in which anyone else has changed anything.
func Run(ctx context.Context, db *database.DB, now time.Time) (*Result, error) {
	thisMonth := calendar.DayOf(now).Month()
	start, err := identity.Read(ctx, db, actor, identity.ReadSetup, startedIn)
	if err != nil {
		return nil, err
	}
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

	result := &Result{Login: identity.Login{Email: "admin@demo.example", Password: strings.ToLower(rand.Text())}}
	if err := giveLogin(ctx, db, now, result.Login); err != nil {
		return nil, err
	}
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

func giveLogin(ctx context.Context, db *database.DB, now time.Time, login identity.Login) error {
	id, err := identity.UserID(ctx, db, actor, "", login.Email)
	if errors.Is(err, fault.NotFound) {
		var user identity.User
		user, err = identity.Invite(ctx, db, actor, now, identity.Invitation{Email: login.Email, Roles: []string{"vc1_admin"}})
		id = user.ID
	}
	if err != nil {
		return err
	}
	return errors.Join(identity.ExemptFromTOTP(ctx, db, actor, id), identity.GivePassword(ctx, db, actor, id, login.Password))
}

// startedIn returns the first month of an earlier run, or zero for an empty database.
func startedIn(ctx context.Context, tx *database.DB) (calendar.Month, error) {
	used, err := audit.OthersHaveWritten(ctx, tx)
	if err != nil {
		return 0, err
	}
	if used {
		return 0, fault.New("", "this database holds data that the demo did not make, so the demo will not touch it; set TRONCO_DATA_DIR to a new folder")
	}
	terms, err := rating.LoadTerms(ctx, tx)
	if err != nil {
		return 0, err
	}
	return terms.BillingStarts(), nil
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

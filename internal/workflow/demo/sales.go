package demo

import (
	"context"
	"strings"
	"time"

	"tronco/internal/domain/numbers"
	"tronco/internal/domain/sales"
	"tronco/internal/platform/database"
	"tronco/internal/tariff"
	"tronco/internal/value/calendar"
	"tronco/internal/workflow/apply"
)

// prospect gives the carrier a stock of numbers, and its first reseller a sales network and some leads.
func prospect(ctx context.Context, db *database.DB, now time.Time) error {
	if stock, err := numbers.Import(ctx, db, actor, []numbers.Block{
		{Span: numbers.Span{First: "+551140040000", Last: "+551140040199"}, City: "São Paulo"}, {Span: numbers.Span{First: "+552140040000", Last: "+552140040099"}, City: "Rio de Janeiro"},
	}); err != nil || stock.Added == 0 { // an earlier run has done this
		return err
	}
	if _, err := apply.Apply(ctx, db, actor, strings.NewReader(organisation(calendar.DayOf(now).Month().First())), apply.Options{Now: now}); err != nil {
		return err
	}
	desk := sales.Desk{DB: db, Now: now}
	for i, name := range []string{"Ótica Exemplo", "Auto Peças Exemplo", "Escola Exemplo", "Imobiliária Exemplo", "Laboratório Exemplo"} {
		size := int32(i + 1)
		code, err := desk.Open(ctx, actor, slugs[0], sales.Input{Lead: sales.Lead{Name: name}, Offer: sales.Offer{
			Plan: "inicial", Trial: true, AreaCode: "11", Use: tariff.Use{DIDs: size, Channels: 2 * size, LandlineMinutes: 150 * size, MobileMinutes: 100 * size},
		}})
		if err == nil && i >= 2 {
			_, err = desk.Send(ctx, actor, code)
		}
		if err == nil && i == 2 {
			err = desk.Lose(ctx, actor, code, sales.Loss{Reason: "timing"})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

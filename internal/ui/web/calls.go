package web

import (
	"regexp"

	"tronco/internal/domain/customers"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/insight"
	"tronco/internal/domain/rating"
	"tronco/internal/ui/kit"
	"tronco/internal/ui/locale"
	"tronco/internal/value/calendar"
)

func (c *request) callLayout(withOwner bool) layout[rating.ListedCall] {
	return layout[rating.ListedCall]{
		head:   []T{"Number called", "Reseller", "Subscription", "When", "Destination", "Length", "Billed", "Included", "Cost", "Amount"},
		export: "calls", empty: kit.Empty{Title: "No calls yet", Note: "Calls that were answered appear here once they are rated."},
		row: func(k rating.ListedCall) []any {
			return []any{
				locale.Phone(k.Number), c.resellerCell(k.Reseller), kit.If(withOwner, k.Subscription), k.StartedAt, of(destinations, k.Destination.String()),
				locale.Seconds(k.Seconds), locale.Seconds(k.Billed), locale.Seconds(k.Included), c.cost(k.Cost), k.Sell,
			}
		},
	}
}

var notDigits = regexp.MustCompile(`^\D*(?:55|0)?|\D`)

// calls lists one subscription's calls, newest first. Code points to what any further fields will have read.
func (c *request) calls(code *string, more ...*kit.Field) []any {
	var (
		month               calendar.Month
		days                calendar.Period
		number, destination string
	)
	filters := c.filters(append(more, c.monthFilter(&month), kit.Date("from", "From", &days.From), kit.LastDay("to", "To", &days.Until),
		kit.Line("number", "Number called", &number), kit.Select("destination", "Destination", &destination, destinations.orAll()...))...)
	filters.Keep = len(more) > 0
	// A stored number may or may not have the country's code or a trunk's zero.
	if digits := notDigits.ReplaceAllString(number, ""); len(digits) >= 8 {
		number = digits
	}
	where := c.where("subscription", *code, "month", month.String(), "from", days.From.String(), "until", days.Until.String(), "number", number, "destination", destination)
	return paged(c, filters, rating.CallList.Ordered(true), where, c.callLayout(false))
}

func subscriptionCalls(c *request) kit.Page {
	s := c.subscription()
	return s.page(nil, c.calls(&s.Code))
}

func customerCalls(c *request) kit.Page {
	var (
		code    string
		inForce bool
		options []kit.Option
		choice  []*kit.Field
	)
	for _, s := range all(c, customers.SubscriptionList, nil) {
		options = append(options, kit.Option{Value: s.Code, Label: s.Code})
		if !inForce {
			code, inForce = s.Code, calendar.Period{From: s.From, Until: s.Until}.Contains(c.today)
		}
	}
	if len(options) > 1 {
		choice = []*kit.Field{kit.Select("subscription", "Subscription", &code, options...).Required()}
	}
	return kit.Page{Title: T("Calls"), Body: c.calls(&code, choice...)}
}

func (c *request) trafficPage(body ...any) kit.Page {
	return kit.Page{Title: T("Traffic"), Body: body, Tabs: []kit.Link{c.tab("By day", "/traffic"), c.tab("In progress", "/traffic/live"), c.tab("Never ended", "/traffic/unended")}}
}

func traffic(c *request) kit.Page {
	month := c.today.Month()
	filters := c.filters(c.monthFilter(&month))
	if month == 0 {
		month = c.today.Month()
	}
	if c.exporting() != "" {
		return kit.Page{Body: paged(c, filters, rating.CallList, c.where("month", month.String(), "destination", c.query("destination")), c.callLayout(true))}
	}
	t := must(insight.TrafficOf(c.ctx, c.db, c.actor, c.slug, month))
	if sum(t.Calls) > 0 {
		filters.Actions = c.exportButtons()
	}
	return c.trafficPage(filters,
		kit.Stats{{Label: "Calls", Value: sum(t.Calls)}, {Label: "Calls to landlines", Value: locale.Minutes(sum(t.Landline))}, {Label: "Calls to mobiles", Value: locale.Minutes(sum(t.Mobile))}},
		trafficCard(month, t), kit.Paragraph{Text: T("Each subscription's page lists its calls. The export here has all of the month's.")})
}

func (c *request) reservations(list identity.List[rating.ListedReservation], empty kit.Empty) kit.Page {
	return c.trafficPage(paged(c, kit.Filters{}, list, c.where(), layout[rating.ListedReservation]{
		head: []T{"Subscription", "Reseller", "Number called", "When", "Time granted", "Set aside"}, empty: empty,
		row: func(r rating.ListedReservation) []any {
			return []any{c.ownerLink(r.Owner, ""), c.resellerCell(r.Reseller), locale.Phone(r.Number), r.StartedAt, locale.Seconds(r.Granted), r.Reserved}
		},
	}))
}

func liveCalls(c *request) kit.Page {
	return c.reservations(rating.OpenReservations, kit.Empty{Title: "No calls in progress", Note: "Only calls that a switch asked to authorise appear here."})
}

func unendedCalls(c *request) kit.Page {
	return c.reservations(rating.LapsedReservations, kit.Empty{Title: "Every authorised call was ended", Note: "One that the switch never reports appears here, and is not billed."})
}

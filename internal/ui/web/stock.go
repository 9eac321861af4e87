package web

import (
	"cmp"
	"strings"

	"tronco/internal/connector/numberfile"
	"tronco/internal/domain/files"
	id "tronco/internal/domain/identity"
	"tronco/internal/domain/numbers"
	"tronco/internal/domain/sales"
	"tronco/internal/platform/table"
	"tronco/internal/ui/kit"
	"tronco/internal/ui/locale"
	"tronco/internal/value/fault"
	"tronco/internal/value/phone"
)

func stockRoutes() []route {
	return append(portRoutes(),
		page(carrier, "/stock", stockList, id.ReadCustomers),
		page(carrier, "/stock/areas", areaList, id.ReadCustomers),
		edit(carrier, "/stock/add", addRange, id.ManageNumbers),
		edit(carrier, "/stock/import", importRanges, id.ManageNumbers),
		edit(carrier, "/stock/remove", removeRange, id.ManageNumbers),
		edit(carrier, "/stock/waive", waiveQuarantine, id.ManageNumbers),
		page(selling, "/stock", offerList, id.ReadCustomers),
		page(selling, "/stock/taken", stockList, id.ReadCustomers),
		edit(selling, "/stock/reserve", reserveNumbers, id.ManageCustomers),
		edit(selling, "/stock/release", releaseNumber, id.ManageCustomers),
	)
}

var stockStates = terms{{"free", "Available", ""}, {"reserved", "Reserved", ""}, {"assigned", "Assigned", ""}, {"quarantined", "In quarantine", ""}}

func (c *request) numberTabs() []kit.Link {
	ports := c.tab("Port-ins", "/ports")
	if c.acrossResellers() {
		return []kit.Link{c.tab("Stock", "/stock"), c.tab("Area codes", "/stock/areas"), ports}
	}
	if c.portal == customer {
		return []kit.Link{c.tab("Numbers", "/numbers"), ports}
	}
	return []kit.Link{c.tab("In use", "/numbers"), c.tab("Available numbers", "/stock"), c.tab("Taken from the stock", "/stock/taken"), ports}
}

// stockFilters reads the area code and the start of a number, and returns them as a list's filters.
func (c *request) stockFilters(more ...*kit.Field) (kit.Filters, []string) {
	var area, start string
	options := []kit.Option{{Label: T("All")}}
	for _, a := range all(c, numbers.AreaCodes, nil) {
		options = append(options, kit.Option{Value: a.Code, Label: a.Code})
	}
	filters := c.filters(append([]*kit.Field{
		kit.Select("area_code", "Area code", &area, options...), kit.Line("prefix", "Starts with", &start).Set("inputmode", "tel").Set("placeholder", "11 3000"),
	}, more...)...)
	typed, err := phone.Prefix(start)
	switch inArea, _ := phone.Prefix(area); {
	case start == "":
	case area != "" && !strings.HasPrefix(typed, inArea): // typed without the area code that was chosen
		typed, err = phone.Prefix(area + start)
		fallthrough
	default:
		if start = typed; err != nil {
			start = noNumber
		}
	}
	return filters, []string{"area_code", area, "prefix", start}
}

// noNumber starts no number, so a search that makes no sense finds nothing.
const noNumber = "+55000"

func offerList(c *request) kit.Page {
	filters, where := c.stockFilters()
	return kit.Page{Title: T("Numbers"), Tabs: c.numberTabs(), Body: paged(c, filters, numbers.Offers, given(where...), layout[numbers.Offered]{
		head: []T{"Number", ""}, empty: kit.Empty{Title: "No numbers are available", Note: "The carrier adds them to its stock."},
		row: func(n numbers.Offered) []any {
			return []any{kit.Noted{Value: n.Number, Note: orNull(n.City)}, kit.Buttons{asking(c.button("Reserve", "/stock/reserve"), "number", string(n.Number))}}
		},
	})}
}

func stockList(c *request) kit.Page {
	state, states, actions := "", stockStates[1:], kit.Buttons{}
	empty := kit.Empty{Title: "No numbers were taken from the stock", Action: c.button("See the available numbers", "/stock")}
	if c.acrossResellers() {
		states, empty = stockStates, kit.Empty{Title: "The stock is empty", Note: "Add the ranges that the carrier was granted, and resellers can choose from them."}
		actions = kit.Buttons{c.button("Add a range", "/stock/add").Main(), c.button("Import a file", "/stock/import"), c.button("Remove a range", "/stock/remove")}
	}
	filters, where := c.stockFilters(kit.Select("state", "Status", &state, states.orAll()...))
	return kit.Page{Title: T("Numbers"), Tabs: c.numberTabs(), Actions: actions, Body: paged(c, filters, numbers.Stock, c.where(append(where, "state", state)...), layout[numbers.Stocked]{
		head: []T{"Number", "City", "Status", "Reseller", "With", "Until", ""}, export: "stock", empty: empty, row: c.stockRow,
	})}
}

func (c *request) stockRow(n numbers.Stocked) []any {
	var with, until any
	switch code, byProposal := strings.CutPrefix(n.HeldBy, sales.HolderPrefix); {
	case byProposal:
		with, until = locale.List{T("Proposal"), code}, *n.HeldUntil
	case n.State == numbers.Reserved:
		with, until = kit.Noted{Value: n.HeldBy, Note: orNull(n.Note)}, *n.HeldUntil
	case n.Subscription != "":
		with = c.ownerLink(n.Owner, n.CustomerName)
	}
	switch {
	case n.State == numbers.Quarantined:
		until = n.FreeOn - 1
	case n.LeftOn != 0:
		until = n.LeftOn - 1
	}
	tone := map[numbers.State]kit.Tone{numbers.Available: kit.Good, numbers.Reserved: kit.Warning, numbers.Quarantined: kit.Bad}[n.State]
	return []any{
		n.Number, orNull(n.City), kit.Badge{Label: of(stockStates, n.State), Tone: tone}, kit.If(n.Reseller != "", c.resellerCell(n.Reseller)), with, until,
		kit.If(c.exporting() == "", kit.Buttons{
			onlyIf(n.MayRelease(c.actor), kit.Link{Label: T("Release"), URL: withQuery(c.urlIn(n.Reseller, "/stock/release"), "number", string(n.Number))}),
			onlyIf(n.FreeOn > n.LeftOn, asking(c.button("Waive the quarantine", "/stock/waive"), "number", string(n.Number))),
		}),
	}
}

func areaList(c *request) kit.Page {
	return kit.Page{Title: T("Numbers"), Tabs: c.numberTabs(), Body: []any{
		kit.NewTable(all(c, numbers.Areas, nil), []T{"Area code", "Total", "Available", "Reserved", "Assigned", "In quarantine"}, func(a numbers.Area) []any {
			return []any{asking(c.link(a.Code, "/stock"), "area_code", a.Code), a.Total, a.Free, a.Reserved, a.Assigned, a.Quarantined}
		}).Or(kit.Empty{Title: "The stock is empty", Action: c.button("Add a range", "/stock/add")}),
	}}
}

func spanFields(span *numbers.Span) []*kit.Field {
	return []*kit.Field{kit.DID("first", "First number", &span.First).Required(), kit.DID("last", "Last number", &span.Last).Hint("Empty for a single number.")}
}

// stocking is the form of an import, whose blocks are known once it is read.
func (c *request) stocking(title T, blocks func() []numbers.Block, fields ...*kit.Field) form {
	var result numbers.Imported
	return form{
		title: title, groups: kit.Fields(fields...), back: c.url("/stock"), done: T("The numbers are in the stock."),
		act: func() { result = must(numbers.Import(c.ctx, c.db, c.actor, blocks())) },
		confirm: func(act func()) any {
			act()
			c.promise(result)
			return kit.Stats{{Label: "New numbers", Value: result.Added}, {Label: "Already in the stock", Value: result.Known}}
		},
	}
}

func addRange(c *request) form {
	block := numbers.Block{QuarantineDays: new(int32(numbers.DefaultQuarantineDays))}
	return c.stocking("Add a range", func() []numbers.Block { return []numbers.Block{block} }, append(spanFields(&block.Span), kit.Line("city", "City", &block.City),
		kit.Quantity("quarantine_days", "Quarantine", &block.QuarantineDays).Required().Unit("days").Hint("How long a number rests between two customers."))...)
}

func importRanges(c *request) form {
	var upload files.Upload
	f := c.stocking("Import numbers", func() []numbers.Block {
		spooled := must(table.Spool("the file", upload.Reader()))
		defer func() { c.Failure = spooled.Close() }()
		return must(numberfile.Read(spooled))
	}, kit.File("file", "File", &upload, ".csv,.xlsx,.txt").Required().
		Hint("A CSV or xlsx with a column number, or the columns first and last. It may also have area_code and city. Sending it again changes nothing."))
	f.maxBytes = maxConfirmedFile
	return f
}

func removeRange(c *request) form {
	var (
		span   numbers.Span
		result numbers.Removed
	)
	return form{
		title: T("Remove a range"), note: T("For numbers that were added by mistake, given back or ported out."), groups: kit.Fields(spanFields(&span)...),
		back: c.url("/stock"), done: T("Saved."), danger: true, act: func() { result = must(numbers.Remove(c.ctx, c.db, c.actor, span)) },
		confirm: func(act func()) any {
			act()
			c.promise(result)
			return kit.Stats{{Label: "Leave the stock", Value: result.Removed}, {Label: "Stay, being reserved or assigned", Value: result.Kept}}
		},
	}
}

// askedNumber returns the number in the page's address, or none.
func (c *request) askedNumber() (number phone.DID) {
	_ = number.UnmarshalText([]byte(c.query("number"))) // a wrong one leaves the field empty
	return number
}

func waiveQuarantine(c *request) form {
	number := c.askedNumber()
	return form{
		title: T("Waive the quarantine"), note: T("Its next customer may get calls that were meant for the last one."), submit: "Waive the quarantine", danger: true,
		groups: kit.Fields(kit.DID("quarantined", "Number", &number).Required()), back: c.url("/stock"), done: T("Saved."),
		act: func() { check(numbers.WaiveQuarantine(c.ctx, c.db, c.actor, c.now, number)) },
	}
}

func numbersField(text *string) *kit.Field {
	return kit.Area("numbers", "Numbers", text).Required().Hint("One to a line, with its area code. A range is written as (11) 3000-0000 to 0099.")
}

func readNumbers(text string) []phone.DID {
	list, err := phone.ParseList(text, numbers.MaxPorted)
	if err != nil {
		stop(fault.New("numbers", "%v", err))
	}
	return list
}

func reserveNumbers(c *request) form {
	r, number := numbers.Reservation{Days: numbers.DefaultReservationDays}, c.askedNumber()
	if number == "" {
		for _, offered := range first(c, numbers.Offers, nil, 1) {
			number = offered.Number
		}
	}
	text := c.language.Say(number)
	return form{
		title: T("Reserve numbers"), note: T("Until the reservation expires, only you can give them to a subscription."), submit: "Reserve",
		groups: kit.Fields(numbersField(&text), kit.Quantity("days", "Reserve for", &r.Days).Required().Unit("days"), kit.Line("note", "Whom they are for", &r.Note)),
		back:   c.url("/stock"), next: func() string { return withQuery(c.url("/stock/taken"), "state", string(numbers.Reserved)) }, done: T("The numbers are reserved."),
		act: func() {
			r.Numbers = readNumbers(text)
			must(numbers.Reserve(c.ctx, c.db, c.actor, c.now, c.slug, r))
		},
	}
}

func releaseNumber(c *request) form {
	number := c.askedNumber()
	return form{
		title: T("Release a reservation"), note: T("Any seller can then take the number."), submit: "Release",
		groups: kit.Fields(kit.DID("reserved", "Number", &number).Required()), back: c.url("/stock/taken"), done: T("Saved."),
		act: func() { check(numbers.Release(c.ctx, c.db, c.actor, c.slug, number)) },
	}
}

// numberChoice is a subscription's new number, which is picked from the stock or typed.
type numberChoice struct{ stocked, typed phone.DID }

// fields offers the user's own reservations, and a few free numbers of each area code.
func (n *numberChoice) fields(c *request, required bool) []*kit.Field {
	typed := kit.DID("number", "Number", &n.typed)
	options := []kit.Option{{Label: T("None: I will type the number")}}
	for _, own := range first(c, numbers.Stock, given("reseller", c.slug, "reserved_by", c.actor.Name), 4*pageSize) {
		options = append(options, kit.Option{Value: string(own.Number), Label: locale.List{own.Number, T("Reserved by you"), own.Note}})
	}
	for _, free := range all(c, numbers.Sampler, nil) {
		options = append(options, kit.Option{Value: string(free.Number), Label: locale.List{free.Number, free.City}})
	}
	if required {
		typed.Required()
	}
	if len(options) == 1 {
		return []*kit.Field{typed}
	}
	return []*kit.Field{
		kit.Select("stocked", "Number from the stock", &n.stocked, options...).Hint("Your reservations, and the first available ones of each area code."), typed.When("stocked", ""),
	}
}

func (n *numberChoice) number() phone.DID { return cmp.Or(n.stocked, n.typed) }

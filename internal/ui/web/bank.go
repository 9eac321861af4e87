package web

import (
	"slices"

	"tronco/internal/connector/ofx"
	"tronco/internal/domain/collection"
	"tronco/internal/domain/files"
	"tronco/internal/ui/kit"
	"tronco/internal/ui/locale"
	"tronco/internal/value/fault"
)

var entryStatuses = terms{{"open", "To be matched", ""}, {"matched", "Matched", ""}, {"ignored", "Set aside", ""}}

func (c *request) receiptTabs() []kit.Link {
	if c.within != nil {
		return c.moneyTabs()
	}
	return []kit.Link{c.tab("Payments", "/receipts"), c.tab("Bank statement", "/bank")}
}

func bankEntries(c *request) kit.Page {
	status := "open"
	filters := c.filters(kit.Select("status", "Status", &status, entryStatuses.options()...).Required())
	filters.Keep = true
	upload := c.button("Import a statement", "/bank/import")
	return kit.Page{
		Title: T("Payments"), Tabs: c.receiptTabs(), Actions: kit.Buttons{onlyIf(status == "open", c.button("Review the sure matches", "/bank/sure").Posting()), upload.Main()},
		Body: paged(c, filters, collection.BankEntries, given("status", status), layout[collection.BankEntry]{
			head:  []T{"Description", "Date", "Amount", ""},
			empty: kit.Empty{Title: "No entries here", Note: "Import your bank's OFX statement, and each credit is offered the invoices that it may have paid."},
			row: func(e collection.BankEntry) []any {
				return []any{kit.Noted{Value: e.Memo, Note: e.Subject}, e.Day, e.Amount, kit.Buttons{c.button("Match", "/bank/entries/%s", e.ID)}}
			},
		}),
	}
}

func importStatement(c *request) form {
	var (
		upload   files.Upload
		imported collection.Imported
	)
	return form{
		title: T("Import a statement"), note: T("No money is recorded until you confirm each match."), submit: "Upload", back: c.url("/bank"), maxBytes: ofx.MaxBytes,
		groups: kit.Fields(kit.File("file", "File", &upload, ".ofx").Required().Hint("The OFX file that your bank exports. Statements may overlap.")),
		act: func() {
			statement, err := ofx.Read(upload.Reader())
			if err != nil {
				stop(fault.New("file", "%s", err))
			}
			imported = must(collection.ImportStatement(c.ctx, c.db, c.actor, statement.BankEntries()))
		},
		next: func() string {
			c.announce(T("New credits: %s. Already imported: %s.").With(imported.New, imported.Known))
			return c.url("/bank")
		},
	}
}

func suggestionNote(s collection.Suggestion) locale.List {
	return locale.List{s.Payable, kit.If(s.SameAmount, T("same amount")), kit.If(s.Named, T("named in the description")), kit.If(s.Fine+s.Interest > 0, T("with %s of fine and interest").With(s.Fine+s.Interest))}
}

func matchEntry(c *request) form {
	const other, aside = "other", "aside"
	var (
		e         = one(c, collection.BankEntries, given("id", c.param("entry")))
		suggested = must(collection.Suggest(c.ctx, c.db, c.actor, []collection.BankEntry{e}))[0]
		options   []kit.Option
		typed     collection.Match
		choice    string
	)
	for _, s := range suggested.Suggestions {
		options = append(options, kit.Option{Value: s.Subject, Label: locale.List{s.Subject, s.PayerName}, Note: suggestionNote(s)})
	}
	if suggested.Sure {
		choice = options[0].Value
	}
	options = append(options, terms{{other, "Another invoice or top-up", ""}, {aside, "Set it aside", "It is no customer's payment, or is recorded already."}}.options()...)
	match := func() collection.Match {
		if at := slices.IndexFunc(suggested.Suggestions, func(s collection.Suggestion) bool { return s.Subject == choice }); at >= 0 {
			return suggested.Suggestions[at].Match
		}
		return typed
	}
	return form{
		title: T("What did this pay?"), note: locale.List{e.Memo, e.Day, e.Amount}, back: c.url("/bank"), done: T("Saved."),
		before: kit.If(suggested.Recorded != "", kit.Notice{Tone: kit.Warning, Text: T("A payment of the same day and amount is already recorded, as %s.").With(suggested.Recorded)}),
		groups: kit.Fields(
			kit.Radios("choice", "It paid", &choice, options...).Required(), kit.Line("subject", "Number or code", &typed.Subject).Required().Wide().When("choice", other),
			kit.Money("fine_cents", "Of which, fine", &typed.Fine).When("choice", other), kit.Money("interest_cents", "Of which, interest", &typed.Interest).When("choice", other)),
		act: func() {
			if choice == aside {
				check(collection.IgnoreEntry(c.ctx, c.db, c.actor, e.ID))
			} else {
				check(collection.MatchEntry(c.ctx, c.db, c.actor, c.now, e.ID, match()))
			}
		},
		confirm: func(act func()) any {
			if act(); choice == aside {
				return kit.Paragraph{Text: T("It is set aside, and no money is recorded.")}
			}
			c.promise(match())
			return kit.Paragraph{Text: T("%s, paid on %s, goes to %s.").With(e.Amount, e.Day, match().Subject)}
		},
	}
}

type sureMatch struct {
	collection.BankEntry
	to collection.Suggestion
}

// sureMatches leaves to a person any two entries that point to the same thing.
func (c *request) sureMatches() (sure []sureMatch) {
	const atATime, mostRead = 200, 10_000
	claims := map[string]int{}
	// Those that are not sure stay open, and must not hide the older ones that are.
	for entries := range slices.Chunk(first(c, collection.BankEntries, given("status", "open"), mostRead), atATime) {
		for i, suggested := range must(collection.Suggest(c.ctx, c.db, c.actor, entries)) {
			if suggested.Sure {
				sure = append(sure, sureMatch{entries[i], suggested.Suggestions[0]})
				claims[suggested.Suggestions[0].Subject]++
			}
		}
		if sure = slices.DeleteFunc(sure, func(m sureMatch) bool { return claims[m.to.Subject] > 1 }); len(sure) >= atATime {
			break
		}
	}
	return sure
}

func confirmSureMatches(c *request) form {
	var sure []sureMatch
	return form{
		title: T("Review the sure matches"), note: T("Credits that name an open invoice or top-up, or its payer, have its amount, and fit no other as well."), back: c.url("/bank"), done: T("The payments are recorded."),
		act: func() {
			sure = c.sureMatches()
			for _, m := range sure {
				check(collection.MatchEntry(c.ctx, c.db, c.actor, c.now, m.ID, m.to.Match))
			}
		},
		confirm: func(act func()) any {
			act()
			c.promise(sure)
			table := kit.NewTable(sure, []T{"Description", "It paid", "Amount"}, func(m sureMatch) []any {
				return []any{kit.Noted{Value: m.Memo, Note: m.Day}, kit.Noted{Value: locale.List{m.to.Subject, m.to.PayerName}, Note: suggestionNote(m.to)}, m.Amount}
			})
			return table.Or(kit.Empty{Title: "No match is sure"})
		},
	}
}

package web

import (
	"tronco/internal/domain/files"
	"tronco/internal/domain/tenancy"
	"tronco/internal/ui/kit"
	"tronco/internal/ui/locale"
	"tronco/internal/workflow/apply"
)

func carrierSettings(c *request) kit.Page {
	k, closing := must(tenancy.TheCarrier(c.ctx, c.db, c.actor)), T("After approval")
	if k.AutoClose {
		closing = "Automatically"
	}
	return kit.Page{Title: T("Settings"), Body: []any{
		kit.Card{Title: T("Company"), Actions: kit.Buttons{c.button("Edit", "/carrier/edit")}, Body: kit.Facts{
			{Label: T("Legal name"), Value: k.LegalName}, {Label: T("CNPJ"), Value: k.Document}, {Label: T("Monthly close"), Value: closing},
			{Label: T("Any reseller's customers can log in at"), Value: c.addressOf(tenancy.GatewayLabel)},
		}},
		kit.Columns{
			pixCard(k.Pix, "Gives each open invoice and top-up a Pix code.", c.button("Edit", "/carrier/pix")),
			kit.Card{Title: T("Address"), Note: T("For invoices and fiscal notes."), Actions: kit.Buttons{c.button("Edit", "/carrier/address")}, Body: kit.Paragraph{Text: spellAddress(k.Address)}},
		},
		kit.Card{
			Title: T("Setup file"), Note: T("Add or change many resellers, plans and subscriptions at once, from YAML or JSON."), Actions: kit.Buttons{c.button("Apply a file", "/carrier/setup")},
		},
	}}
}

func editCarrier(c *request) form {
	k := must(tenancy.TheCarrier(c.ctx, c.db, c.actor))
	return form{
		title: T("Company"), back: c.url("/carrier"), done: T("Saved."),
		groups: kit.Fields(
			kit.Line("legal_name", "Legal name", &k.LegalName).Required(), kit.TaxID("document", "CNPJ", &k.Document).Required(),
			kit.Check("auto_close", "Close each month by itself, without waiting for approval", &k.AutoClose)),
		act: func() {
			c.putCarrier(entry{"legal_name": k.LegalName, "document": k.Document, "auto_close": k.AutoClose})
		},
	}
}

func applySetup(c *request) form {
	var (
		upload  files.Upload
		options = apply.Options{Now: c.now}
	)
	return form{
		title: T("Apply a setup file"), note: T("It adds and amends, all or nothing. Whatever it leaves out is kept."), back: c.url("/carrier"), done: T("The file is applied."),
		maxBytes: maxConfirmedFile,
		groups:   kit.Fields(kit.File("file", "File", &upload, ".yaml,.yml,.json").Required(), kit.Check("overwrite", "Replace values that were changed in a portal or through the API", &options.Overwrite)),
		act:      func() { c.applied = applied{*must(apply.Apply(c.ctx, c.db, c.actor, upload.Reader(), options)), true} },
		confirm: func(act func()) any {
			act()
			const most = 200
			changes, actions := c.applied.Changes, terms{{"add", "Add", ""}, {"change", "Change", ""}, {"remove", "Remove", ""}}
			return []any{
				kit.Paragraph{Text: locale.Count(len(changes), "%s change", "%s changes")},
				kit.NewTable(changes[:min(most, len(changes))], []T{"Record", "Action"}, func(k apply.Change) []any {
					return []any{kit.Noted{Value: kit.Code(k.String()), Note: k.Details}, of(actions, k.Action)}
				}).Or(kit.Empty{Title: "The file changes nothing"}),
			}
		},
	}
}

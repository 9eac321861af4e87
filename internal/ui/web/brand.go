package web

import (
	"cmp"
	"net/url"
	"strings"

	"tronco/internal/domain/files"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/tenancy"
	"tronco/internal/ui/kit"
	"tronco/internal/ui/locale"
	"tronco/internal/workflow/apply"
)

func (c *request) putSettings(settings entry) {
	c.put(identity.ManageSettings, settings, inReseller(c.slug), apply.Level{Key: "settings"})
}

func editDefaults(c *request) form {
	s := c.reseller().Settings
	return form{
		title: T("Billing and limits"), back: c.url("/settings"), done: T("Saved."),
		groups: kit.Fields(
			kit.Quantity("due_day", "Due day", &s.DueDay).Required().Hint("The day of the month on which invoices fall due."),
			kit.Select("default_overage", "When a package's minutes end", &s.DefaultOverage, overages.options()...).Required().Hint("For new plans."),
			kit.Quantity("alert_percent", "Alert at", &s.AlertPercent).Unit("% of a limit").Required(), kit.Quantity("block_percent", "Block at", &s.BlockPercent).Unit("% of a limit").Required()),
		act: func() {
			c.putSettings(entry{"due_day": s.DueDay, "default_overage": s.DefaultOverage, "alert_percent": s.AlertPercent, "block_percent": s.BlockPercent})
		},
	}
}

func brandPage(c *request) kit.Page {
	r, stored := c.reseller(), map[files.Purpose]string{}
	for _, file := range all(c, files.List, c.where()) {
		stored[file.Purpose] = file.ID
	}
	picture := func(purpose files.Purpose, title, none T) kit.Card {
		card := kit.Card{Title: title, Body: kit.Empty{Title: none}, Actions: kit.Buttons{
			onlyIf(stored[purpose] != "", c.button("Remove", "/files/%s/remove", purpose)), c.button("Upload", "/files/%s/edit", purpose),
		}}
		if stored[purpose] != "" {
			card.Body = kit.Image{URL: withQuery(c.url("/files/%s", purpose), "v", stored[purpose]), Alt: title}
		}
		return card
	}
	b, claim := r.Settings.Brand, c.button("Add a domain", "/domains/new")
	return kit.Page{Title: T("Settings"), Tabs: c.settingsTabs(), Body: []any{
		kit.Card{Title: T("Brand"), Note: T("What the team and the customers see in this portal."), Actions: kit.Buttons{c.button("Edit", "/settings/brand")}, Body: kit.Facts{
			{Label: T("Name"), Value: cmp.Or(b.Name, r.LegalName)}, {Label: T("Main colour"), Value: kit.Swatch(cmp.Or(b.Colour, kit.DefaultColour))},
			{Label: T("Menu colour"), Value: kit.Swatch(cmp.Or(b.MenuColour, kit.DefaultMenuColour))}, {Label: T("Support e-mail"), Value: b.SupportEmail},
			{Label: T("Support phone"), Value: locale.Phone(b.SupportPhone)}, {Label: T("Help centre"), Value: b.SupportURL},
		}},
		kit.Columns{picture(files.Logo, "Logo", "No logo"), picture(files.Favicon, "Favicon", "No favicon")},
		kit.Card{Title: T("Domains"), Note: T("The portal always answers at %s.").With(c.addressOf(r.Slug)), Actions: kit.Buttons{claim},
			Body: kit.NewTable(all(c, tenancy.Domains, c.where()), []T{"Domain", "Status", ""}, func(d tenancy.Domain) []any {
				status := kit.Badge{Label: T("Not verified yet"), Tone: kit.Warning}
				if d.Verified {
					status = kit.Badge{Label: T("Verified"), Tone: kit.Good}
				}
				return []any{d.Host, status, kit.Buttons{onlyIf(!d.Verified, c.button("Verify", "/domains/%s/verify", d.Host)), c.button("Remove", "/domains/%s/remove", d.Host)}}
			}).Or(kit.Empty{Title: "No domain of your own", Note: "Add one, such as portal.yourbrand.com.br, and the portal answers there too."})},
	}}
}

func editBrand(c *request) form {
	r := c.reseller()
	b := r.Settings.Brand
	b.Colour, b.MenuColour = cmp.Or(b.Colour, kit.DefaultColour), cmp.Or(b.MenuColour, kit.DefaultMenuColour)
	return form{
		title: T("Brand"), back: c.url("/brand"), done: T("The brand is saved."),
		groups: []kit.Group{
			{Fields: []*kit.Field{
				kit.Line("brand.name", "Name", &b.Name).Wide().Set("placeholder", r.LegalName),
				kit.Colour("brand.colour", "Main colour", &b.Colour).Hint("Text and links adjust themselves, so that they stay readable."), kit.Colour("brand.menu_colour", "Menu colour", &b.MenuColour),
			}},
			{Title: T("Support"), Note: T("Shown to customers on every page."), Fields: []*kit.Field{
				kit.Email("brand.support_email", "Support e-mail", &b.SupportEmail), kit.Line("brand.support_phone", "Support phone", &b.SupportPhone),
				kit.Line("brand.support_url", "Help centre", &b.SupportURL).Wide().Set("placeholder", "https://"),
			}},
		},
		act: func() {
			if b.SupportURL != "" && !strings.Contains(b.SupportURL, ":") {
				b.SupportURL = "https://" + b.SupportURL
			}
			c.putSettings(entry{"brand": entry{
				"name": b.Name, "colour": orNull(b.Colour), "menu_colour": orNull(b.MenuColour),
				"support_email": b.SupportEmail, "support_phone": b.SupportPhone, "support_url": b.SupportURL,
			}})
		},
	}
}

func brandImage(c *request) kit.Page {
	file, content, err := files.OpenBrand(c.ctx, c.db, c.Files, c.tenant, files.Purpose(c.param("purpose")))
	check(err)
	c.instead = func() error {
		if c.query("v") == file.ID { // a new picture has a new address
			c.Header().Set("Cache-Control", "private, max-age=31536000, immutable")
		}
		c.SendFile(file, content)
		return nil
	}
	return kit.Page{}
}

type fileKind struct {
	title, hint  T
	accept, page string
}

func (c *request) fileKind() (files.Purpose, fileKind) {
	const images = "image/png,image/jpeg,image/webp,image/x-icon"
	purpose := files.Purpose(c.param("purpose"))
	kind, known := map[files.Purpose]fileKind{
		files.Logo:    {"Logo", "A PNG, a JPEG or a WebP of up to 1 MB. A wide one fits best.", images, "/brand"},
		files.Favicon: {"Favicon", "A square PNG or ICO of up to 1 MB, for the browser's tab.", images, "/brand"},
		files.Licence: {"STFC licence", "A PDF or a picture of up to 10 MB. Only the reseller's team and the carrier can open it.", "application/pdf,image/png,image/jpeg", "/settings"},
	}[purpose]
	if !known {
		stop(errNoPage)
	}
	return purpose, kind
}

func download(c *request) kit.Page {
	purpose, _ := c.fileKind()
	return c.sending(func() (file, error) { return opened(files.Open(c.ctx, c.db, c.Files, c.actor, c.slug, purpose)) })
}

func putFile(c *request) form {
	var upload files.Upload
	purpose, kind := c.fileKind()
	return form{
		title: kind.title, groups: kit.Fields(kit.File("file", "File", &upload, kind.accept).Required().Hint(kind.hint)), maxBytes: files.MaxBytes,
		submit: "Upload", back: c.url(kind.page), done: T("Saved."),
		act: func() { check(files.Put(c.ctx, c.db, c.Files, c.actor, c.slug, purpose, upload)) },
	}
}

func removeFile(c *request) form {
	purpose, kind := c.fileKind()
	return form{
		title: T("Remove this file?"), note: kind.title, submit: "Remove", danger: true, back: c.url(kind.page), done: T("Removed."),
		act: func() { check(files.Remove(c.ctx, c.db, c.actor, c.slug, purpose)) },
	}
}

func claimDomain(c *request) form {
	var host string
	return form{
		title: T("Add a domain"), submit: "Continue", back: c.url("/brand"), next: func() string { return c.url("/domains/%s/verify", host) },
		groups: kit.Fields(kit.Line("host", "Domain", &host).Required().Wide().Hint("Such as portal.yourbrand.com.br.")),
		act: func() {
			if pasted, err := url.Parse(host); err == nil && pasted.Host != "" {
				host = pasted.Host
			}
			host = must(c.Site.ClaimDomain(c.ctx, c.db, c.actor, c.slug, host)).Host
		},
	}
}

func verifyDomain(c *request) form {
	var vouch bool
	d := one(c, tenancy.Domains, c.where("host", c.param("host")))
	f := form{
		title: T("Verify %s").With(d.Host), note: T("Point the domain at this portal, and add this TXT record to its DNS. A new record can take a while to show."),
		before: kit.Card{Body: kit.Facts{{Label: T("Name"), Value: kit.Copyable(d.TXTName)}, {Label: T("Value"), Value: kit.Copyable(d.TXTValue)}}},
		submit: "Verify", back: c.url("/brand"), done: T("The domain is verified."),
		act: func() {
			dns := c.DNS
			if vouch {
				dns = nil
			}
			must(tenancy.VerifyDomain(c.ctx, c.db, c.actor, dns, c.slug, d.Host))
		},
	}
	if c.actor.Can(identity.ManageResellers) {
		f.groups = kit.Fields(kit.Check("vouch", "I know that it is the reseller's, so skip the DNS", &vouch))
	}
	return f
}

func removeDomain(c *request) form {
	d := one(c, tenancy.Domains, c.where("host", c.param("host")))
	return form{
		title: T("Remove %s?").With(d.Host), note: T("The portal stops answering there."), submit: "Remove", danger: true, back: c.url("/brand"), done: T("Removed."),
		act: func() { check(tenancy.RemoveDomain(c.ctx, c.db, c.actor, c.slug, d.Host)) },
	}
}

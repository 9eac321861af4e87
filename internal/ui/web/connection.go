package web

import (
	"fmt"
	"strings"

	"tronco/internal/domain/provisioning"
	"tronco/internal/domain/tenancy"
	"tronco/internal/ui/kit"
	"tronco/internal/ui/locale"
)

func (c *request) connection() provisioning.Connection {
	return must(provisioning.TheConnection(c.ctx, c.db, c.actor))
}

func switchSettings(c *request) kit.Page {
	v, k := c.switchView(), c.connection()
	id := func(plan int32) any { return kit.If(plan != 0, fmt.Sprint(plan)) }
	change := func(path string) kit.Buttons { return kit.Buttons{c.button("Change", "/switch/settings/%s", path)} }
	return v.page(nil,
		kit.Columns{
			kit.Card{Title: T("Connection"), Note: T("The address and the login are in the server's environment."), Actions: kit.Buttons{onlyIf(!v.isManual(), change("mode")[0])}, Body: kit.Facts{
				{Label: T("Status"), Value: switchModes[k.Mode]}, {Label: T("Address"), Value: kit.Code(k.Address)},
			}},
			kit.Card{Title: T("Subscribers"), Actions: change("edit"), Body: kit.Facts{
				{Label: T("SIP domain"), Value: kit.Code(k.Domain)}, {Label: T("Switch profile"), Value: k.Profile}, {Label: T("Area code"), Value: k.AreaCode}, {Label: T("Rate plan"), Value: id(k.RatePlan)},
				{Label: T("Rate plan during a block"), Value: id(k.BlockedRatePlan)}, {Label: T("Confirmed by"), Value: k.ConfirmedBy},
			}},
		},
		kit.Columns{
			kit.Card{Title: T("LAB allowlist"), Actions: change("allowlist"), Body: kit.NewTable(k.Allowlist, []T{"SIP account or number"}, func(entry string) []any {
				return []any{kit.Code(entry)}
			}).Or(kit.Empty{Title: "The allowlist is empty", Note: "In LAB mode, only the SIP accounts and numbers on it are written."})},
			kit.Card{Title: T("Resellers' SIP domains"), Actions: change("domain"), Body: kit.NewTable(k.Domains, []T{"Reseller", "SIP domain"}, func(d provisioning.ResellerDomain) []any {
				return []any{d.Reseller, kit.Code(d.Domain)}
			}).Or(kit.Empty{Title: "All use the carrier's"})},
		})
}

func (c *request) switchSetting(title T, act func() error, groups ...kit.Group) form {
	return form{title: title, groups: groups, back: c.url("/switch/settings"), done: T("Saved."), act: func() { check(act()) }}
}

func editSwitchSettings(c *request) form {
	s := c.connection().Settings
	return c.switchSetting("Subscribers", func() error { return provisioning.SaveSettings(c.ctx, c.db, c.actor, s) },
		kit.Group{Fields: []*kit.Field{
			kit.Line("sip_domain", "SIP domain", &s.Domain).Required().Hint("SIP accounts on other domains are left alone."),
			kit.Line("profile", "Switch profile", &s.Profile).Hint("Its name on the switch."),
			kit.Quantity("area_code", "Area code", &s.AreaCode).Required().Hint("For a new subscriber that has no number."),
		}},
		kit.Group{Title: T("Rate plan"), Note: T("The switch does not ask tronco before a call, so its rate plan must bar what tronco cannot bill. A change goes to every subscriber."), Fields: []*kit.Field{
			kit.Quantity("rate_plan", "Rate plan", &s.RatePlan).Hint("Its id on the switch."),
			kit.Quantity("blocked_rate_plan", "Rate plan during a block", &s.BlockedRatePlan).Hint("One with only emergency numbers. Empty to use the switch's own block."),
			kit.Check("confirmed", "The rate plan bars international and other paid destinations, and emergency numbers pass, also during a block", &s.Confirmed),
		}})
}

func editAllowlist(c *request) form {
	text := strings.Join(c.connection().Allowlist, "\n")
	return c.switchSetting("LAB allowlist", func() error {
		return provisioning.SetAllowlist(c.ctx, c.db, c.actor, strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("\r\n,;", r) }))
	}, kit.Fields(kit.Area("allowlist", "SIP accounts and numbers", &text).Hint("One to a line. To add a number, both it and its SIP account must be here."))...)
}

func editSIPDomain(c *request) form {
	var (
		slug, domain string
		resellers    []kit.Option
	)
	for _, r := range all(c, tenancy.ResellerList, nil) {
		resellers = append(resellers, kit.Option{Value: r.Slug, Label: locale.List{r.LegalName, r.Slug}})
	}
	return c.switchSetting("Resellers' SIP domains", func() error { return provisioning.SetDomain(c.ctx, c.db, c.actor, slug, domain) }, kit.Fields(
		kit.Select("reseller", "Reseller", &slug, resellers...).Required(), kit.Line("sip_domain", "SIP domain", &domain).Hint("It must exist on the switch. Empty for the carrier's."))...)
}

func editSwitchMode(c *request) form {
	mode := provisioning.Lab
	if c.connection().Mode == provisioning.Live {
		mode = provisioning.Live
	}
	modes := terms{
		{"lab", "LAB mode", "Only the allowlist is written. Blocks of all other subscribers wait too."},
		{"live", "Connected", "Everything that is pending or held goes to the switch at once."},
	}
	return c.switchSetting("Connection", func() error { return provisioning.SetLive(c.ctx, c.db, c.actor, mode == provisioning.Live) },
		kit.Fields(kit.Radios("mode", "Status", &mode, modes.options()...))...)
}

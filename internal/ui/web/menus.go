package web

import (
	"net/http"
	"slices"
	"strings"

	"tronco/internal/ui/kit"
)

// item is a line of a menu. The pages under its path belong to it, and so do those under its others.
type item struct {
	label  T
	icon   kit.Icon
	path   string
	others string
}

type menu struct {
	title T
	items []item
}

const salesPaths = "/new-proposal /funnel /results /trials /agreements"

var menus = map[place][]menu{
	carrier: {
		{"", []item{{"Home", kit.HomeIcon, "/", ""}, {"Resellers", kit.StoreIcon, "/resellers", "/new-reseller"}, {"Sales", kit.FunnelIcon, "/proposals", salesPaths}}},
		{"Calls", []item{
			{"Traffic", kit.ChartIcon, "/traffic", ""}, {"Imports", kit.UploadIcon, "/imports", "/uploads"}, {"Held calls", kit.PauseIcon, "/held", ""},
			{"Sources", kit.PlugIcon, "/sources", "/new-source"}, {"Reconciliation", kit.ArrowsIcon, "/reconciliation", ""},
			{"Switch", kit.SlidersIcon, "/switch", ""}, {"Numbers", kit.HashIcon, "/stock", "/ports"},
		}},
		{"Money", []item{
			{"Monthly close", kit.CalendarIcon, "/months", "/verify"}, {"Invoices", kit.PaperIcon, "/documents", "/notes /taxes"}, {"Payments", kit.CoinIcon, "/receipts", "/bank"},
			{"Credit and blocks", kit.WalletIcon, "/credit", ""}, {"Payouts", kit.ArrowsIcon, "/payouts", ""}, {"Reports", kit.ChartIcon, "/reports", ""}, {"Messages", kit.MailIcon, "/messages", "/templates /opt-outs"},
		}},
		{"Catalogue", []item{{"Price book", kit.TagIcon, "/prices", "/rules"}, {"Suggested packages", kit.BoxIcon, "/packages", "/new-package"}}},
		{"Company", []item{
			{"Staff", kit.PeopleIcon, "/users", ""}, {"API and webhooks", kit.KeyIcon, "/tokens", "/webhooks /deliveries /events"}, {"Providers", kit.PlugIcon, "/providers", ""},
			{"Jobs", kit.ClockIcon, "/jobs", ""}, {"ERP import", kit.UploadIcon, "/legacy", ""},
			{"Audit log", kit.ListIcon, "/audit", ""}, {"Settings", kit.SlidersIcon, "/carrier", ""},
		}},
	},
	reseller: {
		{"", []item{
			{"Home", kit.HomeIcon, "/", ""}, {"Sales", kit.FunnelIcon, "/proposals", salesPaths}, {"Sales network", kit.TreeIcon, "/network", ""}, {"Customers", kit.PeopleIcon, "/customers", ""}, {"Subscriptions", kit.PhoneIcon, "/subscriptions", "/new-own-use"},
			{"Numbers", kit.HashIcon, "/numbers", "/stock /ports"}, {"Switch", kit.SlidersIcon, "/switch", ""}, {"Traffic", kit.ChartIcon, "/traffic", ""},
		}},
		{"Money", []item{
			{"Invoices", kit.PaperIcon, "/documents", "/notes /taxes"}, {"Payments", kit.CoinIcon, "/receipts", "/bank"}, {"Credit and blocks", kit.WalletIcon, "/credit", ""},
			{"Payouts", kit.ArrowsIcon, "/payouts", ""}, {"Reports", kit.ChartIcon, "/reports", ""}, {"Messages", kit.MailIcon, "/messages", "/templates /opt-outs"},
		}},
		{"Catalogue", []item{{"Plans", kit.BoxIcon, "/plans", "/new-plan"}, {"Sell prices", kit.TagIcon, "/tiers", ""}}},
		{"Company", []item{
			{"Team", kit.PeopleIcon, "/users", ""}, {"API and webhooks", kit.KeyIcon, "/tokens", "/webhooks /deliveries /events"},
			{"Audit log", kit.ListIcon, "/audit", ""}, {"Settings", kit.SlidersIcon, "/settings", "/collection /brand /files /domains"},
		}},
	},
	customer: {{"", []item{
		{"Home", kit.HomeIcon, "/", ""}, {"Calls", kit.PhoneIcon, "/calls", ""}, {"Invoices", kit.PaperIcon, "/documents", "/notes /taxes"},
		{"Subscriptions", kit.BoxIcon, "/subscriptions", ""}, {"Numbers", kit.HashIcon, "/numbers", "/ports"}, {"Contracts", kit.PaperIcon, "/agreements", ""}, {"Users", kit.PeopleIcon, "/users", ""},
	}}},
	ofReseller: {{"", []item{
		{"Overview", "", "/", ""}, {"Sales", "", "/proposals", salesPaths}, {"Sales network", "", "/network", ""}, {"Customers", "", "/customers", ""}, {"Subscriptions", "", "/subscriptions", "/new-own-use /numbers /stock /ports /switch"}, {"Traffic", "", "/traffic", ""},
		{"Invoices", "", "/documents", "/notes /receipts /credit /refund /debt"}, {"Payouts", "", "/payouts", ""}, {"Reports", "", "/reports", ""},
		{"Messages", "", "/messages", "/templates /opt-outs"}, {"Plans", "", "/plans", "/new-plan /tiers"},
		{"Users", "", "/users", ""}, {"Settings", "", "/settings", "/collection /brand /files /domains /audit"},
	}}},
}

// links returns the items that the user may open, under a reseller or at the top.
func (c *request) links(slug string, items []item) (links []kit.Link) {
	section := strings.TrimPrefix(c.Request.URL.Path, strings.TrimSuffix(c.urlIn(slug, "/"), "/"))
	section, _, _ = strings.Cut(strings.TrimPrefix(section, "/"), "/")
	for _, i := range items {
		if address := c.urlIn(slug, i.path); address != "" {
			links = append(links, kit.Link{Label: i.label, Icon: i.icon, URL: address, Current: slices.Contains(strings.Fields(i.path+" "+i.others), "/"+section)})
		}
	}
	return links
}

func (c *request) frame(page kit.Page) kit.Frame {
	f := kit.Frame{Page: page, Brand: c.tenant.Brand, Banners: c.announced(), Home: c.home(), ShowSupport: c.portal != reseller, Here: c.Request.URL.RequestURI()}
	if c.Request.Method != http.MethodGet && c.routeOf(&http.Request{Method: http.MethodGet, URL: c.Request.URL}) == nil {
		f.Here = f.Home
	}
	if c.tenant.Logo != "" {
		f.Logo = "/brand/logo?v=" + c.tenant.Logo
	}
	if c.tenant.Favicon != "" {
		f.Favicon = "/brand/favicon?v=" + c.tenant.Favicon
	}
	if c.actor.UserID != 0 {
		f.LogOut = strings.TrimSuffix(c.home(), "/") + "/logout"
	}
	if c.actor.UserID == 0 || c.actor.NeedsTOTP {
		return f
	}
	for _, m := range menus[c.portal] {
		if links := c.links("", m.items); links != nil {
			f.Menus = append(f.Menus, kit.Menu{Title: m.title, Links: links})
		}
	}
	if c.within != nil {
		f.Within = &kit.Within{Link: c.link(c.within.LegalName, "/"), Tabs: c.links(c.slug, menus[ofReseller][0].items)}
	}
	f.Search, f.Account = c.url("/search"), c.link(c.actor.Name, "/account")
	if c.Request.URL.Path == f.Search {
		f.Query = c.query("q")
	}
	if !c.actor.InPerson {
		f.Banners = append(f.Banners, kit.Notice{Tone: kit.Warning, Text: T("You are acting as this user. Each change is logged under both names.")})
	}
	if c.actor.Suspended {
		f.Banners = append(f.Banners, kit.Notice{Tone: kit.Bad, Text: T("This account is suspended. You can read and record payments, and your customers' calls go on.")})
	}
	return f
}

package legacyimport

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tronco/internal/domain/legacy"
	"tronco/internal/domain/provisioning"
	"tronco/internal/domain/tenancy"
	"tronco/internal/value/calendar"
)

// draft is one try at an import: what is to become of each row, and the setup file that brings that about.
type draft struct {
	*importer
	Report
	rows           []*row
	file, reseller *entry
	// afterwards is what a setup file cannot say.
	afterwards []func(context.Context) error

	domain string
	// The project's organisations and trunks, by their ids in the ERP.
	organisations map[string]*row
	trunks        map[string]*trunk
	// trunksOf is by the id of the organisation.
	trunksOf map[string][]*trunk
	// The file's entries, by document and by code.
	customerEntries, subscriptionEntries map[string]*entry
	// ends has the new end of each stored subscription whose end moves.
	ends map[string]calendar.Day
}

func (i *importer) newDraft() *draft {
	d := &draft{
		importer: i, Report: Report{Counts: map[Outcome]int{}, Warnings: []string{}, Tables: i.erp.readings}, file: &entry{values: values{}, lists: map[string][]*entry{}},
		organisations: map[string]*row{}, trunks: map[string]*trunk{}, trunksOf: map[string][]*trunk{},
		customerEntries: map[string]*entry{}, subscriptionEntries: map[string]*entry{}, ends: map[string]calendar.Day{},
	}
	for _, skipped := range i.erp.skipped {
		d.Warnings = append(d.Warnings, skipped.Message)
	}
	d.draftReseller()
	d.draftCustomers()
	d.draftTrunks()
	d.draftHoldings(d.loginKind())
	d.draftHoldings(didKind)
	d.draftPorts()
	return d
}

// newRow starts on a row. Whatever the first import finds is taken to be older than tronco's books, unless it has a date.
func (d *draft) newRow(key legacy.Key, c cells) *row {
	was := d.stored.mapped[key]
	r := &row{Row: Row{Key: key, Record: was.Record}, cells: c, was: was, agreed: map[string]string{}, refused: maps.Clone(d.refused[key]), overwrite: d.Overwrite}
	maps.Copy(r.agreed, was.Agreed)
	switch created := c.day("created"); {
	case c.isDeleted():
	case was.Since != 0:
		r.since = was.Since
	case created != 0 && d.lastRead <= created && created <= d.today:
		r.since = created
	case d.lastRead == 0:
		r.since = min(d.stored.booksStart, d.BillingStarts-1, d.today)
	default:
		r.since = d.today
	}
	d.rows = append(d.rows, r)
	return r
}

// rowsOf starts on a table's rows that are the project's, and on those that once were imported from it. It passes over any that another reseller has.
func (d *draft) rowsOf(table string, belongs func(cells) bool) (rows []*row) {
	listed := map[string]bool{}
	for _, c := range d.erp.rows[table] {
		if listed[c["id"]] = belongs(c); !listed[c["id"]] {
			continue
		}
		r := d.newRow(legacy.Key{Table: table, ID: c["id"]}, c)
		if other := d.stored.foreign[r.Key]; other != "" {
			r.warn("it was imported for the reseller %s", other)
			r.leaveOut()
			continue
		}
		rows = append(rows, r)
	}
	var gone []legacy.Key
	for key, m := range d.stored.mapped {
		if key.Table == table && !listed[key.ID] && m.Record != "" {
			gone = append(gone, key)
		}
	}
	slices.SortFunc(gone, func(a, b legacy.Key) int { return cmp.Or(len(a.ID)-len(b.ID), strings.Compare(a.ID, b.ID)) })
	for _, key := range gone {
		rows = append(rows, d.newRow(key, nil))
	}
	return rows
}

// warnOfOrphans tells of the live rows that no project's import would ever list.
func (d *draft) warnOfOrphans(table string, hasParent func(cells) bool) {
	const mostNamed = 20
	var ids []string
	for _, c := range d.erp.rows[table] {
		if !c.isDeleted() && !hasParent(c) {
			ids = append(ids, c["id"])
		}
	}
	if ids != nil {
		d.warn("rows of %s that belong to no customer of any project: %d, starting with the ids %s", table, len(ids), strings.Join(ids[:min(len(ids), mostNamed)], ", "))
	}
}

// tomorrow is when a change with no date of its own takes effect, since today may already have calls.
func (d *draft) tomorrow() calendar.Day { return d.today + 1 }

// endOf returns the first day on which a deleted row no longer held.
func (d *draft) endOf(c cells) calendar.Day {
	return min(cmp.Or(c.day("deleted"), d.today), d.today) + 1
}

func (d *draft) draftReseller() {
	id, ours := fmt.Sprint(d.Project), d.stored.reseller
	r := d.newRow(legacy.Key{Table: projects, ID: id}, d.erp.byID[projects][id])
	settings, set := values{}, values{"slug": ours.Slug, "billing_starts": d.BillingStarts}
	r.Name, r.Record, d.domain = r.cells["name"], ours.Slug, strings.ToLower(r.cells["domain"])
	if d.lastRead == 0 { // a default is nobody's choice
		r.agreed["due_day"] = fmt.Sprint(tenancy.NewReseller().Settings.DueDay)
	}
	if ours.BillingStarts == 0 {
		r.Changes = []Change{{Field: "billing_starts", Now: d.BillingStarts.String()}}
	}
	if r.Name != "" {
		r.merge(set, "legal_name", r.Name, ours.LegalName)
	}
	r.merge(set, "suspended", flag(r.cells.isSet("blocked")), flag(ours.Suspended))
	if day := strings.TrimLeft(r.cells["due_day"], "0"); day != "" {
		r.merge(settings, "due_day", day, fmt.Sprint(ours.Settings.DueDay))
	}
	if d.domain != "" && r.takes("sip_domain", d.domain, d.stored.sipDomain) {
		d.afterwards = append(d.afterwards, func(ctx context.Context) error {
			return provisioning.SetDomain(ctx, d.tx, d.actor, d.Reseller, d.domain)
		})
	}
	set["settings"] = settings
	d.reseller = d.file.add("resellers", r, set)
}

func (d *draft) customerEntry(document string) *entry {
	if d.customerEntries[document] == nil {
		d.customerEntries[document] = d.reseller.add("customers", nil, values{"document": document})
	}
	return d.customerEntries[document]
}

func (d *draft) subscriptionEntry(document, code string) *entry {
	if d.subscriptionEntries[code] == nil {
		d.subscriptionEntries[code] = d.customerEntry(document).add("subscriptions", nil, values{"code": code})
	}
	return d.subscriptionEntries[code]
}

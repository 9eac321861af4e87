// Package legacy remembers the ERP's projects that were imported, and what became of each of their rows.
package legacy

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/legacy/store"
	"tronco/internal/platform/database"
	"tronco/internal/platform/listing"
	"tronco/internal/value/calendar"
)

// Settings say how a project is read. One that an import leaves out is as in the import before.
type Settings struct {
	DSNEnv  string            `json:"dsn_env,omitzero" doc:"The server's environment variable that holds the ERP's DSN. At first, ERP_DSN."`
	Plan    string            `json:"plan,omitzero" doc:"The code of the reseller's plan for a trunk that plans does not cover."`
	Plans   map[string]string `json:"plans,omitzero" doc:"The code of the reseller's plan for each id of an ERP plan."`
	Columns map[string]string `json:"columns,omitzero" doc:"The ERP's column for each table.role whose name is not the usual one. An empty name reads none."`
}

// Project is one of the ERP's white-label projects, and the reseller that it became.
type Project struct {
	ResellerID    int32        `json:"-" sql:"t.reseller_id"`
	ID            int32        `json:"project" sql:"t.project_id"`
	Reseller      string       `json:"reseller" sql:"r.slug"`
	BillingStarts calendar.Day `json:"billing_starts,omitzero" sql:"r.billing_starts"`
	Settings      Settings     `json:"settings" sql:"t.settings"`
	ReadOn        calendar.Day `json:"read_on" sql:"t.read_on" doc:"The day of the last import."`
	Rows          int64        `json:"rows" sql:"(SELECT count(*) FROM integration.legacy_id_map m WHERE m.reseller_id = t.reseller_id)"`
	LeftOut       int64        `json:"left_out" sql:"(SELECT count(*) FROM integration.legacy_id_map m WHERE m.reseller_id = t.reseller_id AND status = 'left_out')"`
}

// Projects lists the imported projects.
var Projects = identity.List[Project]{Need: identity.ReadCarrier, List: listing.List[Project]{
	From: "integration.legacy_projects t LEFT JOIN tenancy.resellers r ON r.id = t.reseller_id", Key: []string{"t.project_id"},
	Filters: []listing.Filter{identity.OfReseller, listing.Equal("project", "t.project_id::bigint", "Its id in the ERP.", listing.Number)},
}}

// Status is where a row of the ERP stands.
type Status string

// The statuses. A row is Kept if tronco has a value of its own in place of one of the row's.
const (
	Imported Status = "imported"
	Kept     Status = "kept"
	LeftOut  Status = "left_out"
)

// Key names a row of the ERP.
type Key struct {
	Table string `json:"table" sql:"t.entity_type"`
	ID    string `json:"id" sql:"t.legacy_id"`
}

// Mapping is a row of legacy_id_map.
type Mapping struct {
	Key
	Record string            `json:"record"`
	Agreed map[string]string `json:"agreed"`
	Since  calendar.Day      `json:"since,omitzero"`
	Status Status            `json:"status"`
	Notes  []string          `json:"notes,omitzero"`
}

// Mappings returns a reseller's rows, and the slug of the reseller for each row that another has imported.
func Mappings(ctx context.Context, tx *database.DB, resellerID int32) (own map[Key]Mapping, others map[Key]string, err error) {
	rows, err := store.New(tx).Mappings(ctx, resellerID)
	own, others = map[Key]Mapping{}, map[Key]string{}
	for _, row := range rows {
		m := Mapping{Key: Key{row.EntityType, row.LegacyID}, Record: row.Record, Since: row.Since}
		if row.ResellerID != resellerID {
			others[m.Key] = row.Slug
			continue
		}
		err = cmp.Or(err, json.Unmarshal(row.Agreed, &m.Agreed))
		own[m.Key] = m
	}
	return own, others, err
}

// Save replaces all that is remembered of a project.
func Save(ctx context.Context, tx *database.DB, p Project, mappings []Mapping) error {
	settings, settingsErr := json.Marshal(p.Settings)
	rows, err := json.Marshal(mappings)
	if err := errors.Join(settingsErr, err); err != nil {
		return err
	}
	q := store.New(tx)
	return cmp.Or(q.SaveProject(ctx, p.ResellerID, p.ID, settings, p.ReadOn), q.ForgetMappings(ctx, p.ResellerID), q.AddMappings(ctx, p.ResellerID, rows))
}

// ListedRow is a row of the ERP as the last import left it.
type ListedRow struct {
	Reseller string `json:"reseller" sql:"r.slug"`
	Key
	Record string   `json:"record,omitzero" sql:"t.record" doc:"The slug, document, code, account code or number that it has in tronco."`
	Status Status   `json:"status" sql:"t.status" enum:"imported,kept,left_out"`
	Notes  []string `json:"notes" sql:"t.notes"`
}

// Rows lists legacy_id_map.
var Rows = identity.List[ListedRow]{Need: identity.ReadCarrier, List: listing.List[ListedRow]{
	From: "integration.legacy_id_map t LEFT JOIN tenancy.resellers r ON r.id = t.reseller_id", Key: []string{"t.reseller_id", "t.entity_type", "t.legacy_id"},
	Filters: []listing.Filter{
		identity.OfReseller, listing.Equal("table", "t.entity_type", "One of the ERP's tables.", nil), listing.Equal("legacy_id", "t.legacy_id", "A row's id in the ERP.", nil),
		listing.OneOf("status", "t.status", string(Imported), string(Kept), string(LeftOut)),
	},
}}

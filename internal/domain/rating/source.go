package rating

import (
	"context"
	"encoding/json"
	"errors"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/rating/store"
	"tronco/internal/platform/database"
	"tronco/internal/platform/mysqldb"
	"tronco/internal/tariff"
	"tronco/internal/value/fault"
)

// Format is the layout of a switch's call files.
type Format string

// The formats.
const (
	SipPulse   Format = "sippulse"
	Asterisk   Format = "asterisk"
	FreeSWITCH Format = "freeswitch"
	CSV        Format = "csv"
)

// DateOrder settles dates such as 01/02/2026 where a file does not.
type DateOrder string

// The date orders.
const (
	DayFirst   DateOrder = "day_first"
	MonthFirst DateOrder = "month_first"
)

// Source is a switch that sends calls. Its name identifies it.
type Source struct {
	ID              int32                         `json:"-"`
	Name            string                        `json:"name"`
	Format          Format                        `json:"format,omitzero"`
	TimeZone        string                        `json:"time_zone,omitzero" jsonschema:"The zone of times that carry no offset, such as America/Sao_Paulo or UTC."`
	DateOrder       DateOrder                     `json:"date_order,omitzero" jsonschema:"Only needed where a file's dates can be read both ways."`
	Account         AccountRule                   `json:"account,omitzero" jsonschema:"Where to take the account code from, instead of the format's own column."`
	Columns         Columns                       `json:"columns,omitzero" jsonschema:"For the csv format: each column's name in the header, or its position from 1."`
	StripPrefixes   []string                      `json:"strip_prefixes,omitzero" jsonschema:"Digits that the trunk puts before the called number. The longest that matches is taken off."`
	InternalNumbers []string                      `json:"internal_numbers,omitzero" jsonschema:"Called numbers that are not billable. X is any digit, [2-5] one of a range, * anything."`
	ServiceTypes    map[string]tariff.Destination `json:"service_types,omitzero" jsonschema:"The destination of calls with no number, by the switch's service type."`
	CallIDColumn    string                        `json:"call_id_column,omitzero" jsonschema:"The column with the SIP Call-ID, by name or position. It ties a row to the call that was authorised and ended through the API."`
	Watch           string                        `json:"watch,omitzero" jsonschema:"A folder whose files the server imports as they appear and grow."`
	Database        Database                      `json:"database,omitzero" jsonschema:"The switch's MySQL table of calls, which the server pulls every minute."`
}

// Database is where a switch keeps its calls.
type Database struct {
	DSNEnv string `json:"dsn_env,omitzero" jsonschema:"The name of the environment variable that holds the DSN, which is like user:password@tcp(host:3306)/database."`
	Table  string `json:"table,omitzero" jsonschema:"A table or a view, as name or database.name."`
}

// IsPulled reports whether the source has a table to pull from.
func (s Source) IsPulled() bool { return s.Database != Database{} }

// AccountRule names at most one other place to take a call's account code from.
type AccountRule struct {
	Column string `json:"column,omitzero" jsonschema:"A column, by name or position."`
	Peer   bool   `json:"peer,omitzero" jsonschema:"The peer in the channel's name: 1500 in SIP/1500-0000002a."`
	Fixed  string `json:"fixed,omitzero" jsonschema:"One account code for all of the source's calls."`
}

// Columns maps the fields of a call to the columns of a file.
type Columns struct {
	ID            string `json:"id,omitzero"`
	Account       string `json:"accountcode,omitzero"`
	StartedAt     string `json:"started_at,omitzero"`
	Seconds       string `json:"seconds,omitzero" jsonschema:"Talk time, without ringing."`
	Number        string `json:"number,omitzero" jsonschema:"The called number or SIP address."`
	Channel       string `json:"channel,omitzero" jsonschema:"Needed for account.peer."`
	ServiceType   string `json:"service_type,omitzero"`
	DurationBlock string `json:"duration_block,omitzero"`
	Rate          string `json:"rate,omitzero"`
	Price         string `json:"price,omitzero"`
	SourceIP      string `json:"src_ip,omitzero"`
	// BillableIf lists, by column, the values that a billable row may have.
	BillableIf map[string][]string `json:"billable_if,omitzero" jsonschema:"By column, the values that mark an answered outbound call."`
}

var (
	dialledDigits = regexp.MustCompile(`^[0-9+*#]+$`)
	tableName     = regexp.MustCompile(`^([\w$-]{1,64}\.)?[\w$-]{1,64}$`)
)

// Check returns the source's faults.
func (s Source) Check() (faults fault.List) {
	faults.RequireText("name", s.Name)
	fault.OneOf(&faults, "format", s.Format, SipPulse, Asterisk, FreeSWITCH, CSV)
	_, err := time.LoadLocation(s.TimeZone)
	faults.Require(s.TimeZone != "", "time_zone")
	faults.Check(err == nil && s.TimeZone != "Local", "time_zone", "%q is not a time zone such as America/Sao_Paulo or UTC", s.TimeZone)
	if s.DateOrder != "" {
		fault.OneOf(&faults, "date_order", s.DateOrder, DayFirst, MonthFirst)
	}
	faults.Text("call_id_column", s.CallIDColumn)
	faults.Text("watch", s.Watch)
	faults.Check(s.Watch == "" || path.IsAbs(s.Watch), "watch", "must be a folder's whole path, from /")
	faults.Text("account.fixed", s.Account.Fixed)
	faults.Check(slices.Contains([]AccountRule{{Column: s.Account.Column}, {Peer: true}, {Fixed: s.Account.Fixed}}, s.Account),
		"account", "takes only one of column, peer and fixed")
	faults.Check(!s.Account.Peer || s.Format == Asterisk || s.Format == FreeSWITCH || s.Columns.Channel != "",
		"account.peer", "needs a format with a channel, or columns.channel")
	for _, prefix := range s.StripPrefixes {
		faults.Check(dialledDigits.MatchString(prefix), "strip_prefixes", "%q is not digits", prefix)
	}
	for _, pattern := range s.InternalNumbers {
		_, err := path.Match(glob(pattern), "")
		faults.Check(err == nil, "internal_numbers", "%q is not a pattern such as 2XXX, [2-5]XX or 99*", pattern)
	}
	if s.IsPulled() {
		faults.Check(mysqldb.IsVariable(s.Database.DSNEnv), "database.dsn_env", "must be the name of an environment variable, such as SIPPULSE_DSN, and not the DSN itself")
		faults.Check(tableName.MatchString(s.Database.Table), "database.table", "must be the name of a table or a view, such as cdrs_report")
		faults.Check(s.Format == SipPulse || s.Format == CSV, "database.table", "needs the sippulse format, or csv with its columns")
	}
	if s.Format == CSV {
		faults.Require(s.Columns.ID != "", "columns.id")
		faults.Require(s.Columns.StartedAt != "", "columns.started_at")
		faults.Require(s.Columns.Seconds != "", "columns.seconds")
		faults.Require(s.Columns.Number != "" || s.Columns.ServiceType != "", "columns.number")
		faults.Require(s.Columns.Account != "" || s.Account != AccountRule{}, "columns.accountcode")
	} else {
		allowed := Columns{}
		if s.Format != SipPulse {
			allowed.BillableIf = s.Columns.BillableIf
		}
		faults.Check(reflect.DeepEqual(s.Columns, allowed), "columns", "is for the csv format; asterisk and freeswitch take only its billable_if")
	}
	return faults
}

func glob(pattern string) string { return strings.ReplaceAll(pattern, "X", "[0-9]") }

// Sources returns every source, by name.
func Sources(ctx context.Context, tx *database.DB) ([]Source, error) {
	rows, err := store.New(tx).AllSources(ctx)
	sources := make([]Source, len(rows))
	for i, row := range rows {
		s := Source{
			ID: row.ID, Name: row.Name, Format: Format(row.Format), TimeZone: row.TimeZone, DateOrder: DateOrder(row.DateOrder),
			StripPrefixes: row.StripPrefixes, InternalNumbers: row.InternalNumbers, CallIDColumn: row.CallIDColumn, Watch: row.WatchFolder,
			Database: Database{row.DsnEnv, row.TableName},
		}
		err = errors.Join(err,
			json.Unmarshal(row.Account, &s.Account), json.Unmarshal(row.Columns, &s.Columns), json.Unmarshal(row.ServiceTypes, &s.ServiceTypes))
		sources[i] = s
	}
	return sources, err
}

// FindSource returns the source with a name, to import calls from. A source's token finds only its own, and need not name it.
func FindSource(ctx context.Context, db *database.DB, actor identity.Actor, name string) (Source, error) {
	sources, err := identity.Read(ctx, db, actor, identity.SendCalls, Sources)
	if err != nil {
		return Source{}, err
	}
	if actor.SourceID != 0 {
		own := sources[slices.IndexFunc(sources, func(s Source) bool { return s.ID == actor.SourceID })]
		if name != "" && name != own.Name {
			return Source{}, fault.Forbidden.New("this token is for the source %s", own.Name)
		}
		return own, nil
	}
	names := make([]string, len(sources))
	for i, source := range sources {
		if source.Name == name {
			return source, nil
		}
		names[i] = source.Name
	}
	if len(names) == 0 {
		return Source{}, fault.NotFound.New("there is no source %q; add it under sources in the setup file", name)
	}
	return Source{}, fault.NotFound.New("there is no source %q; the sources are %s", name, strings.Join(names, ", "))
}

// SaveSource creates or changes a source, and sets its ID.
func SaveSource(ctx context.Context, db *database.DB, actor identity.Actor, s *Source) error {
	return actor.Do(ctx, db, identity.ManageCalls, s.Check(), func(tx *database.DB) error {
		account, accountErr := json.Marshal(s.Account)
		columns, columnsErr := json.Marshal(s.Columns)
		serviceTypes, err := json.Marshal(s.ServiceTypes)
		if err := errors.Join(accountErr, columnsErr, err); err != nil {
			return err
		}
		s.ID, err = store.New(tx).PutSource(ctx, store.PutSourceParams{
			Name: s.Name, Format: string(s.Format), TimeZone: s.TimeZone, DateOrder: string(s.DateOrder), Account: account,
			Columns: columns, StripPrefixes: s.StripPrefixes, InternalNumbers: s.InternalNumbers, ServiceTypes: serviceTypes,
			CallIDColumn: s.CallIDColumn, WatchFolder: s.Watch, DsnEnv: s.Database.DSNEnv, TableName: s.Database.Table,
		})
		if err != nil {
			return err
		}
		return store.New(tx).RetryFailedFiles(ctx, s.ID)
	})
}

// Package erp reads the old ERP's MySQL tables.
package erp

import (
	"context"
	"database/sql"
	"errors"
	"strings"

	"tronco/internal/platform/mysqldb"
	"tronco/internal/workflow/legacyimport"
)

// Read is a legacyimport.ReadERP. All that read sees is from one read-only transaction.
func Read(ctx context.Context, variable string, read func(legacyimport.ERP) error) error {
	db, err := mysqldb.Open(variable)
	if err != nil {
		return err
	}
	return errors.Join(db.Read(ctx, func(tx *sql.Tx) error { return read(snapshot{tx}) }), db.Close())
}

type snapshot struct{ tx *sql.Tx }

// Columns asks the catalogue, since a user who is kept from a table's tokens cannot select all of it.
func (s snapshot) Columns(ctx context.Context, table string) (names []string, err error) {
	rows, err := s.query(ctx, 1, "SELECT column_name FROM information_schema.columns WHERE table_schema = database() AND table_name = ? ORDER BY ordinal_position", table)
	for _, row := range rows {
		names = append(names, row[0])
	}
	return names, err
}

func (s snapshot) Rows(ctx context.Context, table string, columns []string) ([][]string, error) {
	quoted := make([]string, len(columns))
	for i, column := range columns {
		quoted[i] = mysqldb.Quote(column)
	}
	return s.query(ctx, len(columns), "SELECT "+strings.Join(quoted, ", ")+" FROM "+mysqldb.Quote(table)+" ORDER BY 1")
}

func (s snapshot) query(ctx context.Context, width int, statement string, args ...any) (all [][]string, err error) {
	rows, err := s.tx.QueryContext(ctx, statement, args...)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, rows.Err(), rows.Close()) }()
	values, into := make([]sql.RawBytes, width), make([]any, width)
	for i := range values {
		into[i] = &values[i]
	}
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return nil, err
		}
		row := make([]string, width)
		for i, value := range values {
			row[i] = string(value)
		}
		all = append(all, row)
	}
	return all, nil
}

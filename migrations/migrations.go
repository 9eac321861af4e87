// Package migrations holds the database schema, one file for each PostgreSQL schema.
package migrations

import "embed"

// Files are the goose migrations.
//
//go:embed *.sql
var Files embed.FS

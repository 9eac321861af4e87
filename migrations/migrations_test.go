package migrations_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	. "tronco/internal/app/apptest"
	"tronco/internal/platform/database"
	"tronco/internal/platform/dbtest"
)

const (
	overlap    = "23P01"
	foreignKey = "23503"
	unique     = "23505"
	check      = "23514"
	frozen     = "23001"
)

// copyRow inserts a copy of one of a table's rows with some columns changed.
func copyRow(tronco *Tronco, table, where, changes string) string {
	columns := tronco.SQL(`SELECT string_agg(quote_ident(attname), ', ') FROM pg_attribute WHERE attrelid = '%s'::regclass AND attnum > 0
		AND attidentity = '' AND attgenerated = '' AND attname NOT IN ('public_id', 'created_at')`, table)
	return fmt.Sprintf(`INSERT INTO %[1]s (%[2]s) SELECT %[2]s FROM jsonb_populate_record((SELECT t FROM %[1]s t WHERE %[3]s LIMIT 1), '{%[4]s}')`,
		table, columns, where, changes)
}

func TestTheDatabaseRefusesWrongStates(t *testing.T) {
	t.Parallel()
	tronco := NewExample(t, "../example")
	copied := func(table, where, changes string) string { return copyRow(tronco, table, where, changes) }
	const payment, reversal = "kind = 'payment'", `"reference": "x", "kind": "reversal", "reason": "x", `
	const owed = `"month": "2027-01-01", "margin_cents": 1, "shortfall_cents": 0, "net_cents": 1, "number": null, `
	tronco.SQL("%s", copied("billing.payouts", "true", owed+`"month": "2027-02-01", "status": "pending_commission_invoice"`))
	tronco.Corrupted = true
	for statement, code := range map[string]string{
		copied("telco.sip_accounts", "subscription_id = 1", `"reseller_id": 2, "subscription_id": 7, "valid_from": "2026-12-01"`): overlap,
		copied("telco.dids", "subscription_id = 1", `"subscription_id": 2`):                                                       overlap,
		copied("telco.channels", "subscription_id = 1", `"valid_from": "2027-01-01"`):                                             overlap,
		copied("customers.subscription_plans", "subscription_id = 2", `"valid_from": "2027-01-01"`):                               overlap,
		copied("pricing.reseller_contracts", "reseller_id = 1", `"valid_from": "2027-01-01"`):                                     overlap,
		"UPDATE telco.dids SET valid_until = valid_from":                                                                          check,
		"UPDATE telco.channels SET valid_from = '2026-08-31' WHERE subscription_id = 1":                                           check,
		"UPDATE customers.subscriptions SET valid_until = '2026-12-01' WHERE id = 1":                                              check,

		copied("customers.subscriptions", "id = 2", `"reseller_id": 2, "code": "x"`):                                        foreignKey,
		copied("telco.dids", "subscription_id = 1", `"reseller_id": 2, "number": "+551139999999"`):                          foreignKey,
		"UPDATE customers.subscription_plans SET plan_version_id = 1 WHERE reseller_id = 2":                                 foreignKey,
		copied("rating.rated_calls", "reseller_id = 1", `"reseller_id": 2, "id_number": 1`):                                 foreignKey,
		copied("rating.rated_calls_2026_09", "reseller_id = 1", `"reseller_id": 2, "id_number": 1`):                         foreignKey,
		copied("rating.usage_records", "reseller_id = 1", `"reseller_id": 2`):                                               foreignKey,
		copied("billing.credit_ledger", "reseller_id = 1 AND position = 1", `"reseller_id": 2`):                             foreignKey,
		copied("billing.credit_ledger", "position = 1", `"position": 9999`):                                                 foreignKey,
		copied("billing.document_lines", "subscription_id = 2", `"subscription_id": 3, "position": 99`):                     foreignKey,
		copied("billing.receipts", "subscription_id = 2", `"subscription_id": 3, "reference": "x"`):                         foreignKey,
		"UPDATE billing.documents SET status = 'cancelled'":                                                                 check,
		copied("rating.rated_calls", "true", `"line": 1`):                                                                   unique,
		copied("billing.documents", "type = 'invoice'", `"number": "INV-9"`):                                                unique,
		copied("billing.documents", "type = 'shortfall'", `"number": "INV-9"`):                                              unique,
		copied("billing.documents", "subscription_id = 1", `"reseller_id": 2, "subscription_id": 7, "month": "2027-01-01"`): unique,
		copied("billing.cycle_runs", "true", ``):                                                                            unique,
		copied("billing.documents", "type = 'invoice'", `"number": "INV-9", "payee": "reseller"`):                           check,

		"UPDATE billing.documents SET status = 'cancelled', cancel_reason = 'x'; UPDATE billing.documents SET status = 'issued', cancel_reason = ''": frozen,

		copied("billing.receipts", payment, `"reference": "x", "fine_cents": -1`):                                                    check,
		copied("billing.receipts", payment, `"reference": "x", "kind": "credit_note"`):                                               check,
		copied("billing.receipts", payment, reversal+`"amount_cents": -1`):                                                           check,
		copied("billing.receipts", payment, reversal+`"reverses": "E00000004"`):                                                      check,
		copied("billing.receipts", payment, reversal+`"amount_cents": -1, "reverses": "none"`):                                       foreignKey,
		copied("billing.payouts", "true", owed+`"status": "approved"`):                                                               check,
		"UPDATE billing.payouts SET status = 'pending_commission_invoice' WHERE net_cents < 0":                                       check,
		copied("billing.payouts", "true", owed+`"status": "transferred", "commission_file": "00000000-0000-0000-0000-000000000000"`): check,
		"UPDATE billing.documents SET tax_cents = 1":                                                                                 frozen,
		"UPDATE billing.documents SET due_date = due_date + 1":                                                                       frozen,
		"DELETE FROM billing.payout_lines":                                                                                           frozen,

		"UPDATE billing.credit_ledger SET amount_micros = 0":                                      frozen,
		"DELETE FROM billing.credit_ledger":                                                       frozen,
		"TRUNCATE billing.credit_ledger":                                                          frozen,
		"UPDATE billing.credit_wallets SET balance_micros = 1":                                    frozen,
		"UPDATE billing.documents SET charged_cents = 1":                                          frozen,
		"UPDATE billing.document_lines SET sell_cents = 1":                                        frozen,
		"DELETE FROM billing.receipts":                                                            frozen,
		"UPDATE billing.payouts SET margin_cents = 1":                                             frozen,
		"DELETE FROM audit.audit_log":                                                             frozen,
		"UPDATE pricing.price_tiers SET did_cents = 1":                                            frozen,
		"DELETE FROM pricing.price_tiers":                                                         frozen,
		copied("pricing.price_tiers", "true", `"code": "T3"`):                                     frozen,
		"UPDATE pricing.price_versions SET published = false":                                     frozen,
		"UPDATE catalog.plan_versions SET price_cents = 0":                                        frozen,
		"UPDATE rating.rated_calls SET sell_micros = 0":                                           frozen,
		"DELETE FROM rating.rated_calls":                                                          frozen,
		"DELETE FROM rating.rated_calls_2026_09":                                                  frozen,
		"DELETE FROM customers.customers":                                                         frozen,
		"UPDATE tenancy.resellers SET created_at = '2020-01-01'":                                  frozen,
		"UPDATE tenancy.resellers SET slug = 'api' WHERE id = 1":                                  check,
		"UPDATE customers.customers SET document = '11222333000180'":                              check,
		"UPDATE customers.customers SET deleted_at = now()":                                       check,
		"INSERT INTO catalog.plans (reseller_id, code, created_at) VALUES (1, 'x', '2020-01-01')": check,
		"INSERT INTO catalog.plans (reseller_id, code, created_at) VALUES (1, 'x', now())":        check,
		"INSERT INTO catalog.plans (reseller_id, code, created_at) VALUES (1, 'x', '2100-01-01')": check,
	} {
		var refusal *database.Refusal
		if _, err := tronco.Query(Operator.Scope, statement); !errors.As(err, &refusal) || refusal.Code != code {
			t.Errorf("%s\n gives %+v (%v), want code %s", statement, refusal, err, code)
		}
	}
}

func TestASoftDeletedRowFreesItsName(t *testing.T) {
	t.Parallel()
	tronco, setup := NewAcme(t)
	tronco.SQL("UPDATE catalog.plans SET deleted_at = clock_timestamp() WHERE code = 'pooled'")
	tronco.Contains(tronco.Apply(setup), "+ plan acme/pooled")
	tronco.Equal(tronco.SQL("SELECT count(DISTINCT public_id) FROM catalog.plans WHERE code = 'pooled'"), 2)
}

func TestAChildAndAShortenedParentCannotBothCommit(t *testing.T) {
	t.Parallel()
	tronco, _ := NewAcme(t, Subscription("a", "metered", "until: 2026-12-01"))
	tronco.SQL("UPDATE customers.subscription_plans SET valid_until = '2026-10-01'; UPDATE telco.sip_accounts SET valid_until = '2026-10-01'")
	shortened := make(chan error, 1)
	dbtest.Must(t, tronco.DB.Transact(t.Context(), Operator.Scope, func(tx *database.DB) error {
		_, err := tx.Exec(t.Context(), "INSERT INTO telco.channels (reseller_id, subscription_id, quantity, valid_from, valid_until) VALUES (1, 1, 1, '2026-11-01', '2026-12-01')")
		go func() {
			_, err := tronco.Query(Operator.Scope, "UPDATE customers.subscriptions SET valid_until = '2026-10-01'")
			shortened <- err
		}()
		for tronco.SQL("SELECT count(*) FROM pg_locks WHERE NOT granted AND database = (SELECT oid FROM pg_database WHERE datname = current_database())") == "0" {
			time.Sleep(time.Millisecond)
		}
		return err
	}))
	tronco.Contains(fmt.Sprint(<-shortened), "must lie inside the period")
}

const tables = `FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
	WHERE c.relkind IN ('r', 'p') AND n.nspname NOT IN ('pg_catalog', 'information_schema', 'migrations', 'river')`

func TestEveryTableHasTheSharedGuarantees(t *testing.T) {
	t.Parallel()
	tronco := NewExample(t, "../example")
	tronco.Equal(tronco.SQL("SELECT c.oid::regclass "+tables+" AND NOT c.relrowsecurity"), "")
	tronco.Equal(tronco.SQL("SELECT c.oid::regclass "+tables+` AND EXISTS (SELECT FROM pg_attribute WHERE attrelid = c.oid AND attname = 'created_at')
		AND NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid AND tgname = 'creation_time')`), "")
	// A foreign key between two tenant-owned tables includes the tenant.
	tronco.Equal(tronco.SQL(`SELECT conname FROM pg_constraint k JOIN pg_attribute a ON a.attrelid = k.confrelid AND a.attname = 'reseller_id'
		WHERE contype = 'f' AND a.attnum <> ALL (k.confkey)`), "")
}

func TestATenantsRoleSeesOneTenant(t *testing.T) {
	t.Parallel()
	tronco := NewExample(t, "../example")
	boreal := database.Scope{Role: database.Reseller, ResellerID: 2}
	hotel := database.Scope{Role: database.Customer, ResellerID: 2}
	_, err := fmt.Sscan(tronco.SQL("SELECT customer_id FROM customers.subscriptions WHERE code = 'hotel'"), &hotel.CustomerID)
	dbtest.Must(t, err)

	readable := 0
	for table := range strings.Lines(tronco.SQL("SELECT c.oid::regclass " + tables + " AND EXISTS (SELECT FROM pg_attribute WHERE attrelid = c.oid AND attname = 'reseller_id')")) {
		for _, scope := range []database.Scope{boreal, hotel} {
			seen, err := tronco.Query(scope, "SELECT DISTINCT reseller_id FROM "+table)
			if err == nil && (seen != "" && seen != "2" || strings.Contains(table, "2026")) {
				t.Errorf("the %s role reads resellers %q from %s", scope.Role, seen, table)
			}
			if seen == "2" {
				readable++
			}
		}
	}
	if readable < 30 {
		t.Errorf("the tenants read their own rows in only %d cases", readable)
	}
	for _, table := range []string{"rating.rated_calls", "rating.usage_records", "billing.documents", "billing.document_lines", "telco.dids"} {
		seen, err := tronco.Query(hotel, "SELECT DISTINCT subscription_id FROM "+table)
		tronco.Equal([]any{seen, err}, "[8 <nil>]")
	}

	tronco.Equal(tronco.SQL(`SELECT attrelid::regclass || '.' || attname FROM pg_attribute WHERE attrelid IN (SELECT c.oid `+tables+`)
		AND attnum > 0 AND attname <> 'sees_costs' AND attname ~ 'cost|margin|markup|switch_(rate|price)' AND has_column_privilege(platform.role('customer'), attrelid, attnum, 'SELECT')`), "")
	for _, statement := range []string{
		"INSERT INTO catalog.plans (reseller_id, code) VALUES (1, 'x')",
		"UPDATE pricing.reseller_contracts SET commitment_cents = 0",
		"UPDATE tenancy.reseller_domains SET verified = true",
		"UPDATE identity.users SET demo = true",
		"SELECT FROM river.river_job",
		"SELECT FROM identity.credentials",
		"SELECT secret_hash FROM identity.tokens",
		"INSERT INTO audit.audit_log (reseller_id, action, subject, row_id) VALUES (2, 'insert', 'x', 1)",
	} {
		_, err := tronco.Query(boreal, statement)
		tronco.Contains(fmt.Sprint(err), "outside what the actor may reach")
	}
	boreal.Name, boreal.Via = "boreal's owner", "portal"
	_, err = tronco.Query(boreal, "UPDATE telco.channels SET quantity = quantity + 1 WHERE valid_from = '2026-12-05'")
	dbtest.Must(t, err)
	tronco.Equal(tronco.SQL("SELECT reseller_id, actor, via, before, after FROM audit.audit_log ORDER BY id DESC LIMIT 1"),
		`2 boreal's owner portal {"quantity": 60} {"quantity": 61}`)
}

func TestMigratingAgainChangesNothing(t *testing.T) {
	t.Parallel()
	db := dbtest.Open(t)
	if applied, err := db.Migrate(context.Background()); applied != 0 || err != nil {
		t.Errorf("got %d, %v", applied, err)
	}
}

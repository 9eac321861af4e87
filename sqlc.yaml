# Each domain's queries.sql compiles to the package store beside it. Run: make generate
version: "2"
overrides:
  go:
    overrides:
      # The first match wins, so the columns that may be NULL come first.
      - {column: "pricing.tier_overrides.*_cents", go_type: {import: tronco/internal/value/money, type: Cents, pointer: true}}
      - {column: "pricing.tier_overrides.*_cents_per_min", go_type: {import: tronco/internal/value/money, type: Rate, pointer: true}}
      - {column: "customers.subscriptions.credit_limit_cents", go_type: {import: tronco/internal/value/money, type: Cents, pointer: true}}
      - {column: "tenancy.resellers.credit_cap_cents", go_type: {import: tronco/internal/value/money, type: Cents, pointer: true}}
      - {column: "*.*.switch_*_micros", go_type: github.com/jackc/pgx/v5/pgtype.Int8}
      - {column: "*.*.switch_duration_block", go_type: github.com/jackc/pgx/v5/pgtype.Int4}
      - {column: "*.*.*_cents", go_type: tronco/internal/value/money.Cents}
      - {column: "*.*.*_micros", go_type: tronco/internal/value/money.Micros}
      - {column: "*.*.*_cents_per_min", go_type: tronco/internal/value/money.Rate}
      - {column: "*.*.*_unit_price", go_type: tronco/internal/value/money.Rate}
      - {column: "*.*.pix", go_type: tronco/internal/value/pix.Receiver}
      - {column: "tenancy.*.address", go_type: tronco/internal/value/postal.Address}
      - {column: "*.*.dunning", go_type: tronco/internal/tariff.Dunning}
      - {column: "*.*.*_pct", go_type: tronco/internal/value/money.Percent}
      - {column: "*.*.brand", go_type: tronco/internal/value/brand.Brand}
      - {column: "*.*.month", go_type: tronco/internal/value/calendar.Month}
      - {column: "*.*.*_month", go_type: tronco/internal/value/calendar.Month}
      - {column: "*.*.document", go_type: tronco/internal/value/taxid.ID}
      - {column: "*.*.payer_document", go_type: tronco/internal/value/taxid.ID}
      - {column: "*.*.billing_mode", go_type: tronco/internal/tariff.Mode}
      - {column: "*.*.overage", go_type: tronco/internal/tariff.Overage}
      - {column: "*.*.default_overage", go_type: tronco/internal/tariff.Overage}
      - {column: "*.*.payee", go_type: tronco/internal/tariff.Party}
      - {column: "*.*.holder", go_type: tronco/internal/tariff.Party}
      - {column: "billing.document_lines.kind", go_type: tronco/internal/tariff.LineKind}
      - {column: "billing.payouts.status", go_type: tronco/internal/tariff.PayoutStatus}
      - {column: "catalog.plan_versions.kind", go_type: tronco/internal/tariff.PlanKind}
      - {column: "rating.reservations.destination", go_type: tronco/internal/tariff.Destination}
      - {column: "rating.rated_calls.destination", go_type: tronco/internal/tariff.Destination}
      - {db_type: uuid, go_type: string}
      - {db_type: uuid, nullable: true, go_type: {type: string, pointer: true}}
      - {db_type: date, go_type: tronco/internal/value/calendar.Day}
      - {db_type: date, nullable: true, go_type: tronco/internal/value/calendar.Day}
      - {db_type: timestamptz, go_type: time.Time}
      - {db_type: timestamptz, nullable: true, go_type: {import: time, type: Time, pointer: true}}
sql:
  - &domain
    engine: postgresql
    schema: migrations
    queries: internal/domain/audit/queries.sql
    gen:
      go: &go
        package: store
        out: internal/domain/audit/store
        sql_package: pgx/v5
        omit_unused_structs: true
        omit_sqlc_version: true
        # Exported, a query cannot be shadowed by a parameter of the same name, whose text would then run as SQL.
        emit_exported_queries: true
        emit_pointers_for_null_types: true
        query_parameter_limit: 4
  - <<: *domain
    queries: internal/domain/tenancy/queries.sql
    gen: {go: {<<: *go, out: internal/domain/tenancy/store}}
  - <<: *domain
    queries: internal/domain/pricing/queries.sql
    gen: {go: {<<: *go, out: internal/domain/pricing/store}}
  - <<: *domain
    queries: internal/domain/catalog/queries.sql
    gen: {go: {<<: *go, out: internal/domain/catalog/store}}
  - <<: *domain
    queries: internal/domain/customers/queries.sql
    gen: {go: {<<: *go, out: internal/domain/customers/store}}
  - <<: *domain
    queries: internal/domain/credit/queries.sql
    gen: {go: {<<: *go, out: internal/domain/credit/store}}
  - <<: *domain
    queries: internal/domain/rating/queries.sql
    gen: {go: {<<: *go, out: internal/domain/rating/store}}
  - <<: *domain
    queries: internal/domain/billing/queries.sql
    gen: {go: {<<: *go, out: internal/domain/billing/store}}
  - <<: *domain
    queries: internal/domain/identity/queries.sql
    gen: {go: {<<: *go, out: internal/domain/identity/store}}
  - <<: *domain
    queries: internal/domain/control/queries.sql
    gen: {go: {<<: *go, out: internal/domain/control/store}}
  - <<: *domain
    queries: internal/domain/notify/queries.sql
    gen: {go: {<<: *go, out: internal/domain/notify/store}}
  - <<: *domain
    queries: internal/domain/replies/queries.sql
    gen: {go: {<<: *go, out: internal/domain/replies/store}}
  - <<: *domain
    queries: internal/domain/files/queries.sql
    gen: {go: {<<: *go, out: internal/domain/files/store}}
  - <<: *domain
    queries: internal/domain/insight/queries.sql
    gen: {go: {<<: *go, out: internal/domain/insight/store}}
  - <<: *domain
    queries: internal/domain/collection/queries.sql
    gen: {go: {<<: *go, out: internal/domain/collection/store}}
  - <<: *domain
    queries: internal/domain/fiscal/queries.sql
    gen: {go: {<<: *go, out: internal/domain/fiscal/store}}
  - <<: *domain
    queries: internal/domain/messages/queries.sql
    gen: {go: {<<: *go, out: internal/domain/messages/store}}
  - <<: *domain
    queries: internal/domain/inbox/queries.sql
    gen: {go: {<<: *go, out: internal/domain/inbox/store}}
  - <<: *domain
    queries: internal/domain/numbers/queries.sql
    gen: {go: {<<: *go, out: internal/domain/numbers/store}}
  - <<: *domain
    queries: internal/domain/provisioning/queries.sql
    gen: {go: {<<: *go, out: internal/domain/provisioning/store}}
  - <<: *domain
    queries: internal/domain/sales/queries.sql
    gen: {go: {<<: *go, out: internal/domain/sales/store}}
  - <<: *domain
    queries: internal/domain/reconciliation/queries.sql
    gen: {go: {<<: *go, out: internal/domain/reconciliation/store}}
  - <<: *domain
    queries: internal/domain/network/queries.sql
    gen: {go: {<<: *go, out: internal/domain/network/store}}
  - <<: *domain
    queries: internal/domain/legacy/queries.sql
    gen: {go: {<<: *go, out: internal/domain/legacy/store}}

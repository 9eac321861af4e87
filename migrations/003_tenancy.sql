-- +goose Up
CREATE SCHEMA tenancy;

CREATE TABLE tenancy.carrier (
    id         integer PRIMARY KEY DEFAULT 1 CHECK (id = 1),
    legal_name text NOT NULL CHECK (legal_name <> ''),
    document   text NOT NULL CHECK (platform.valid_tax_id(document)),
    -- Whether the monthly run closes a month without waiting for approval.
    auto_close boolean NOT NULL DEFAULT false,
    pix        jsonb NOT NULL,
    address    jsonb NOT NULL,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    updated_at timestamptz NOT NULL
);

CREATE TABLE tenancy.resellers (
    id             integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    public_id      uuid NOT NULL UNIQUE DEFAULT gen_random_uuid(),
    slug           text NOT NULL CHECK (slug ~ '^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$'),
    legal_name     text NOT NULL CHECK (legal_name <> ''),
    document       text NOT NULL CHECK (platform.valid_tax_id(document)),
    -- NULL starts billing with the first contract.
    billing_starts date,
    suspended      boolean NOT NULL DEFAULT false,
    credit_cap_cents bigint CHECK (credit_cap_cents >= 0),
    created_at     timestamptz NOT NULL DEFAULT clock_timestamp(),
    updated_at     timestamptz NOT NULL,
    deleted_at     timestamptz,
    CONSTRAINT resellers_slug_not_reserved CHECK (slug NOT IN
        ('admin', 'cliente', 'api', 'sales', 'lab', 'www', 'sip', 'mail', 'status', 'docs', 'app', 'static'))
);
CREATE UNIQUE INDEX resellers_slug ON tenancy.resellers (slug) WHERE deleted_at IS NULL;

CREATE TABLE tenancy.reseller_settings (
    reseller_id     integer PRIMARY KEY REFERENCES tenancy.resellers,
    due_day         integer NOT NULL CHECK (due_day BETWEEN 1 AND 28),
    alert_percent   integer NOT NULL CHECK (alert_percent > 0),
    block_percent   integer NOT NULL CHECK (block_percent >= alert_percent),
    default_overage text NOT NULL CHECK (default_overage IN ('charge', 'block')),
    brand           jsonb NOT NULL,
    pix             jsonb NOT NULL,
    dunning         jsonb NOT NULL,
    address         jsonb NOT NULL,
    billing_email   text NOT NULL,
    state_registration text NOT NULL,
    low_balance_cents  bigint NOT NULL CHECK (low_balance_cents >= 0),
    created_at      timestamptz NOT NULL DEFAULT clock_timestamp(),
    updated_at      timestamptz NOT NULL
);

CREATE TABLE tenancy.stfc_licenses (
    reseller_id integer PRIMARY KEY REFERENCES tenancy.resellers,
    number      text NOT NULL CHECK (number <> ''),
    verified_on date,
    created_at  timestamptz NOT NULL DEFAULT clock_timestamp(),
    updated_at  timestamptz NOT NULL
);

-- Any reseller may claim a host. It is theirs once its DNS shows the challenge.
CREATE TABLE tenancy.reseller_domains (
    reseller_id integer NOT NULL REFERENCES tenancy.resellers,
    host        text NOT NULL CHECK (host = lower(host)),
    id          integer NOT NULL GENERATED ALWAYS AS IDENTITY,
    challenge   text NOT NULL,
    verified    boolean NOT NULL DEFAULT false,
    created_at  timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (reseller_id, host)
);
CREATE UNIQUE INDEX reseller_domains_host ON tenancy.reseller_domains (host) WHERE verified;

SELECT platform.protect('tenancy.carrier', 'tenancy.resellers', 'tenancy.reseller_settings', 'tenancy.stfc_licenses',
    'tenancy.reseller_domains');
SELECT audit.watch('tenancy.carrier', 'tenancy.reseller_settings', 'tenancy.stfc_licenses', 'tenancy.reseller_domains');
CREATE TRIGGER audit AFTER INSERT OR UPDATE ON tenancy.resellers FOR EACH ROW EXECUTE FUNCTION audit.record('id');

SELECT platform.allow('reseller', 'tenancy.carrier', 'SELECT', 'true');
SELECT platform.allow('reseller', 'tenancy.resellers', 'SELECT', 'id = platform.reseller_id()');
SELECT platform.allow('customer', 'tenancy.resellers', 'SELECT', 'id = platform.reseller_id()', '{billing_starts,suspended,credit_cap_cents}');
SELECT platform.allow_reseller('tenancy.reseller_settings', 'SELECT, INSERT, UPDATE');
SELECT platform.allow_reseller('tenancy.stfc_licenses');
SELECT platform.allow_reseller('tenancy.reseller_domains', 'SELECT, INSERT (reseller_id, host, challenge), DELETE');

-- +goose Up
CREATE SCHEMA catalog;

-- Calls store the id.
CREATE TABLE catalog.destinations (
    id       smallint PRIMARY KEY,
    code     text NOT NULL UNIQUE,
    billable boolean NOT NULL
);
INSERT INTO catalog.destinations VALUES
    (1, 'landline_br', true), (2, 'mobile_br', true), (3, 'other', false), (4, 'free', false);

CREATE TABLE catalog.plans (
    reseller_id     integer NOT NULL REFERENCES tenancy.resellers,
    id              integer NOT NULL GENERATED ALWAYS AS IDENTITY,
    public_id       uuid NOT NULL DEFAULT gen_random_uuid(),
    code            text NOT NULL CHECK (code <> ''),
    current_version integer NOT NULL DEFAULT 1,
    created_at      timestamptz NOT NULL DEFAULT clock_timestamp(),
    updated_at      timestamptz NOT NULL,
    deleted_at      timestamptz,
    PRIMARY KEY (reseller_id, id),
    UNIQUE (reseller_id, public_id)
);
CREATE UNIQUE INDEX plans_code ON catalog.plans (reseller_id, code) WHERE deleted_at IS NULL;

CREATE TABLE catalog.plan_versions (
    reseller_id            integer NOT NULL,
    id                     integer NOT NULL GENERATED ALWAYS AS IDENTITY,
    plan_id                integer NOT NULL,
    version                integer NOT NULL,
    name                   text NOT NULL CHECK (name <> ''),
    kind                   text NOT NULL CHECK (kind IN ('package', 'commitment')),
    tier                   text NOT NULL,
    price_cents            bigint NOT NULL CHECK (price_cents >= 0),
    commitment_cents       bigint NOT NULL CHECK (commitment_cents >= 0),
    dids                   integer NOT NULL CHECK (dids >= 0),
    channels               integer NOT NULL CHECK (channels >= 0),
    landline_minutes       integer NOT NULL CHECK (landline_minutes >= 0),
    mobile_minutes         integer NOT NULL CHECK (mobile_minutes >= 0),
    pooled_minutes         integer NOT NULL CHECK (pooled_minutes >= 0),
    overage                text NOT NULL CHECK (overage IN ('charge', 'block')),
    -- The free trial. With no days there is none.
    trial_days             integer NOT NULL DEFAULT 0 CHECK (trial_days >= 0),
    trial_minutes          integer NOT NULL DEFAULT 0 CHECK ((trial_minutes > 0) = (trial_days > 0)),
    -- The sell prices of the tier when the version was made.
    did_cents              bigint NOT NULL CHECK (did_cents >= 0),
    channel_cents          bigint NOT NULL CHECK (channel_cents >= 0),
    landline_cents_per_min numeric(12, 4) NOT NULL CHECK (landline_cents_per_min >= 0),
    mobile_cents_per_min   numeric(12, 4) NOT NULL CHECK (mobile_cents_per_min >= 0),
    created_at             timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (reseller_id, id),
    UNIQUE (reseller_id, plan_id, version),
    FOREIGN KEY (reseller_id, plan_id) REFERENCES catalog.plans,
    CONSTRAINT plan_versions_one_franchise CHECK (pooled_minutes = 0 OR landline_minutes + mobile_minutes = 0),
    CONSTRAINT plan_versions_fit_their_kind CHECK (CASE kind
        WHEN 'package' THEN commitment_cents = 0
        ELSE price_cents + dids + channels + landline_minutes + mobile_minutes + pooled_minutes = 0 AND overage = 'charge'
    END)
);

-- Plans for resellers to copy. Nothing is billed by them.
CREATE TABLE catalog.suggested_packages (
    code       text PRIMARY KEY,
    id         integer NOT NULL GENERATED ALWAYS AS IDENTITY,
    plan       jsonb NOT NULL,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    updated_at timestamptz NOT NULL
);

SELECT platform.protect('catalog.suggested_packages', 'catalog.destinations', 'catalog.plans', 'catalog.plan_versions');
SELECT platform.append_only('catalog.destinations');
SELECT platform.append_only('catalog.plan_versions');
SELECT audit.watch('catalog.suggested_packages', 'catalog.plans', 'catalog.plan_versions');

SELECT platform.allow('reseller', 'catalog.suggested_packages', 'SELECT', 'true');
SELECT platform.allow('reseller', 'catalog.destinations', 'SELECT', 'true');
SELECT platform.allow('customer', 'catalog.destinations', 'SELECT', 'true');
SELECT platform.allow_reseller('catalog.plans', 'SELECT, INSERT, UPDATE');
SELECT platform.allow_reseller('catalog.plan_versions', 'SELECT, INSERT');

-- +goose Up
CREATE SCHEMA customers;

CREATE TABLE customers.customers (
    reseller_id integer NOT NULL REFERENCES tenancy.resellers,
    id          integer NOT NULL GENERATED ALWAYS AS IDENTITY,
    public_id   uuid NOT NULL DEFAULT gen_random_uuid(),
    kind        text NOT NULL DEFAULT 'end_customer' CHECK (kind IN ('end_customer', 'reseller_self')),
    document    text NOT NULL CHECK (platform.valid_tax_id(document)),
    legal_name  text NOT NULL CHECK (legal_name <> ''),
    trade_name  text NOT NULL DEFAULT '',
    email       text NOT NULL DEFAULT '',
    state_registration text NOT NULL DEFAULT '',
    search_text text NOT NULL GENERATED ALWAYS AS (platform.folded(legal_name || ' ' || trade_name)) STORED,
    created_at  timestamptz NOT NULL DEFAULT clock_timestamp(),
    updated_at  timestamptz NOT NULL,
    deleted_at  timestamptz,
    PRIMARY KEY (reseller_id, id),
    UNIQUE (reseller_id, public_id),
    CONSTRAINT customers_own_use_stays CHECK (kind = 'end_customer' OR deleted_at IS NULL)
);
CREATE UNIQUE INDEX customers_document ON customers.customers (reseller_id, document)
    WHERE deleted_at IS NULL AND kind = 'end_customer';
CREATE INDEX customers_by_name ON customers.customers (reseller_id, search_text, id);
CREATE UNIQUE INDEX customers_own_use ON customers.customers (reseller_id) WHERE kind = 'reseller_self';

CREATE TABLE customers.addresses (
    reseller_id integer NOT NULL,
    customer_id integer NOT NULL,
    kind        text NOT NULL CHECK (kind IN ('main', 'billing')),
    id          integer NOT NULL GENERATED ALWAYS AS IDENTITY,
    street      text NOT NULL,
    number      text NOT NULL,
    complement  text NOT NULL,
    district    text NOT NULL,
    city        text NOT NULL,
    state       text NOT NULL CHECK (state ~ '^[A-Z]{2}$'),
    postal_code text NOT NULL CHECK (postal_code ~ '^[0-9]{8}$'),
    ibge_code   text NOT NULL CHECK (ibge_code ~ '^([0-9]{7})?$'),
    created_at  timestamptz NOT NULL DEFAULT clock_timestamp(),
    updated_at  timestamptz NOT NULL,
    PRIMARY KEY (reseller_id, customer_id, kind),
    FOREIGN KEY (reseller_id, customer_id) REFERENCES customers.customers
);

CREATE TABLE customers.contacts (
    reseller_id integer NOT NULL,
    customer_id integer NOT NULL,
    role        text NOT NULL CHECK (role IN ('legal', 'financial', 'technical', 'commercial')),
    id          integer NOT NULL GENERATED ALWAYS AS IDENTITY,
    name        text NOT NULL CHECK (name <> ''),
    email       text NOT NULL,
    phone       text NOT NULL,
    created_at  timestamptz NOT NULL DEFAULT clock_timestamp(),
    updated_at  timestamptz NOT NULL,
    PRIMARY KEY (reseller_id, customer_id, role),
    FOREIGN KEY (reseller_id, customer_id) REFERENCES customers.customers
);

CREATE TABLE customers.subscriptions (
    reseller_id        integer NOT NULL,
    id                 integer NOT NULL GENERATED ALWAYS AS IDENTITY,
    public_id          uuid NOT NULL DEFAULT gen_random_uuid(),
    customer_id        integer NOT NULL,
    code               text NOT NULL CHECK (code <> ''),
    payment            text NOT NULL CHECK (payment IN ('postpaid', 'prepaid')),
    credit_limit_cents bigint CHECK (credit_limit_cents >= 0),
    -- All that a trial may call, in its whole life.
    trial_minutes      integer CHECK (trial_minutes > 0),
    valid_from         date NOT NULL,
    valid_until        date,
    created_at         timestamptz NOT NULL DEFAULT clock_timestamp(),
    updated_at         timestamptz NOT NULL,
    deleted_at         timestamptz,
    PRIMARY KEY (reseller_id, id),
    UNIQUE (reseller_id, public_id),
    UNIQUE (reseller_id, customer_id, id),
    FOREIGN KEY (reseller_id, customer_id) REFERENCES customers.customers,
    CONSTRAINT subscriptions_period CHECK (valid_until IS NULL OR valid_until > valid_from),
    CONSTRAINT subscriptions_trials_end CHECK (trial_minutes IS NULL OR valid_until IS NOT NULL),
    CONSTRAINT subscriptions_end_before_deletion CHECK (deleted_at IS NULL OR valid_until IS NOT NULL)
);
CREATE UNIQUE INDEX subscriptions_code ON customers.subscriptions (reseller_id, code) WHERE deleted_at IS NULL;

CREATE TABLE customers.subscription_plans (
    reseller_id     integer NOT NULL,
    subscription_id integer NOT NULL,
    id              integer NOT NULL GENERATED ALWAYS AS IDENTITY,
    plan_version_id integer NOT NULL,
    valid_from      date NOT NULL,
    valid_until     date,
    created_at      timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (reseller_id, subscription_id, id),
    FOREIGN KEY (reseller_id, subscription_id) REFERENCES customers.subscriptions,
    FOREIGN KEY (reseller_id, plan_version_id) REFERENCES catalog.plan_versions
);
CREATE INDEX ON customers.subscription_plans (reseller_id, plan_version_id) WHERE valid_until IS NULL;
SELECT platform.dated('customers.subscription_plans', '{reseller_id,subscription_id}');
SELECT platform.inside('customers.subscription_plans', 'customers.subscriptions', 'subscription_id');

CREATE TABLE customers.charges (
    reseller_id     integer NOT NULL,
    subscription_id integer NOT NULL,
    id              integer NOT NULL GENERATED ALWAYS AS IDENTITY,
    public_id       uuid NOT NULL DEFAULT gen_random_uuid(),
    day             date NOT NULL,
    description     text NOT NULL CHECK (description <> ''),
    amount_cents    bigint NOT NULL CHECK (amount_cents > 0),
    created_at      timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (reseller_id, subscription_id, id),
    FOREIGN KEY (reseller_id, subscription_id) REFERENCES customers.subscriptions
);

-- Discounts may overlap, and may outlast their subscription. Each counts only on days that are billed.
CREATE TABLE customers.discounts (
    reseller_id     integer NOT NULL,
    subscription_id integer NOT NULL,
    id              integer NOT NULL GENERATED ALWAYS AS IDENTITY,
    public_id       uuid NOT NULL DEFAULT gen_random_uuid(),
    description     text NOT NULL CHECK (description <> ''),
    discount_pct    numeric(7, 4) NOT NULL CHECK (discount_pct BETWEEN 0 AND 100),
    monthly_cents   bigint NOT NULL CHECK (monthly_cents >= 0),
    valid_from      date NOT NULL,
    valid_until     date,
    created_at      timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (reseller_id, subscription_id, id),
    FOREIGN KEY (reseller_id, subscription_id) REFERENCES customers.subscriptions,
    CONSTRAINT discounts_of_one_kind CHECK ((discount_pct = 0) <> (monthly_cents = 0))
);
SELECT platform.dated('customers.discounts', '{id}');
SELECT platform.protect(extra), audit.watch(extra), platform.allow_reseller(extra, 'SELECT, INSERT, UPDATE, DELETE')
FROM unnest('{customers.charges,customers.discounts}'::regclass[]) extra;

-- Accounts whose calls, money or terms have changed, and whose blocks are still to be reviewed. NULL means all:
-- resellers, or a reseller's subscriptions. It has no key, so those who write it never wait for each other.
CREATE TABLE customers.changed_accounts (
    reseller_id      integer,
    subscription_ids integer[]
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000);

-- +goose StatementBegin
CREATE FUNCTION customers.keep_own_use() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO customers.customers (reseller_id, kind, document, legal_name)
    VALUES (NEW.id, 'reseller_self', NEW.document, NEW.legal_name)
    ON CONFLICT (reseller_id) WHERE kind = 'reseller_self'
    DO UPDATE SET document = excluded.document, legal_name = excluded.legal_name;
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER own_use AFTER INSERT OR UPDATE OF document, legal_name ON tenancy.resellers
    FOR EACH ROW EXECUTE FUNCTION customers.keep_own_use();
CREATE TRIGGER kind_stays BEFORE UPDATE OF kind ON customers.customers
    EXECUTE FUNCTION platform.refuse('the kind of a customer never changes');

SELECT platform.protect('customers.customers', 'customers.addresses', 'customers.contacts',
    'customers.subscriptions', 'customers.subscription_plans', 'customers.changed_accounts');
SELECT audit.watch('customers.customers', 'customers.addresses', 'customers.contacts',
    'customers.subscriptions', 'customers.subscription_plans');

SELECT platform.allow_reseller('customers.customers', 'SELECT, INSERT, UPDATE');
SELECT platform.allow_reseller('customers.addresses', 'SELECT, INSERT, UPDATE');
SELECT platform.allow_reseller('customers.contacts', 'SELECT, INSERT, UPDATE');
SELECT platform.allow_reseller('customers.subscriptions', 'SELECT, INSERT, UPDATE');
SELECT platform.allow_reseller('customers.subscription_plans', 'SELECT, INSERT, UPDATE, DELETE');

SELECT platform.allow('customer', 'customers.customers', 'SELECT',
    'reseller_id = platform.reseller_id() AND id = platform.customer_id()');
SELECT platform.allow('customer', own, 'SELECT',
    'reseller_id = platform.reseller_id() AND customer_id = platform.customer_id()')
FROM unnest('{customers.addresses,customers.contacts,customers.subscriptions}'::regclass[]) own;
SELECT platform.allow_subscriber('customers.subscription_plans');
SELECT platform.allow('customer', 'catalog.plan_versions', 'SELECT',
    'reseller_id = platform.reseller_id() AND id IN (SELECT plan_version_id FROM customers.subscription_plans)', '{tier}');
SELECT platform.allow('customer', 'catalog.plans', 'SELECT',
    'reseller_id = platform.reseller_id() AND id IN (SELECT plan_id FROM catalog.plan_versions)');

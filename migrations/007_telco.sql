-- +goose Up
CREATE SCHEMA telco;

CREATE TABLE telco.sip_accounts (
    reseller_id     integer NOT NULL,
    subscription_id integer NOT NULL,
    id              integer NOT NULL GENERATED ALWAYS AS IDENTITY,
    public_id       uuid NOT NULL DEFAULT gen_random_uuid(),
    accountcode     text COLLATE "C" NOT NULL CHECK (accountcode <> '' AND accountcode = lower(accountcode)),
    valid_from      date NOT NULL,
    valid_until     date,
    created_at      timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (reseller_id, subscription_id, id),
    UNIQUE (reseller_id, public_id),
    FOREIGN KEY (reseller_id, subscription_id) REFERENCES customers.subscriptions
);
-- A call names only its account code, so that is looked up across tenants.
CREATE INDEX ON telco.sip_accounts (accountcode);
SELECT platform.dated('telco.sip_accounts', '{accountcode}');

CREATE TABLE telco.dids (
    reseller_id     integer NOT NULL,
    subscription_id integer NOT NULL,
    id              integer NOT NULL GENERATED ALWAYS AS IDENTITY,
    public_id       uuid NOT NULL DEFAULT gen_random_uuid(),
    number          text COLLATE "C" NOT NULL CHECK (number ~ '^\+55[0-9]{8,11}$'),
    valid_from      date NOT NULL,
    valid_until     date,
    created_at      timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (reseller_id, subscription_id, id),
    UNIQUE (reseller_id, public_id),
    FOREIGN KEY (reseller_id, subscription_id) REFERENCES customers.subscriptions
);
CREATE INDEX ON telco.dids (number, valid_from);
SELECT platform.dated('telco.dids', '{number}');

CREATE TABLE telco.channels (
    reseller_id     integer NOT NULL,
    subscription_id integer NOT NULL,
    id              integer NOT NULL GENERATED ALWAYS AS IDENTITY,
    quantity        integer NOT NULL CHECK (quantity >= 0),
    valid_from      date NOT NULL,
    valid_until     date,
    created_at      timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (reseller_id, subscription_id, id),
    FOREIGN KEY (reseller_id, subscription_id) REFERENCES customers.subscriptions
);
SELECT platform.dated('telco.channels', '{reseller_id,subscription_id}');

SELECT platform.inside(held, 'customers.subscriptions', 'subscription_id'),
       platform.protect(held),
       audit.watch(held),
       platform.allow_reseller(held, 'SELECT, INSERT, UPDATE, DELETE'),
       platform.allow_subscriber(held)
FROM unnest('{telco.sip_accounts,telco.dids,telco.channels}'::regclass[]) held;

-- +goose Up
CREATE SCHEMA collection;

-- A prepaid customer's wish to pay into its wallet. Only the money, when it comes, moves anything.
CREATE TABLE collection.top_ups (
    reseller_id     integer NOT NULL,
    id              integer NOT NULL GENERATED ALWAYS AS IDENTITY,
    code            text NOT NULL UNIQUE GENERATED ALWAYS AS ('TOP-' || lpad(id::text, greatest(6, length(id::text)), '0')) STORED,
    subscription_id integer NOT NULL,
    amount_cents    bigint NOT NULL CHECK (amount_cents > 0),
    tax_cents       bigint NOT NULL CHECK (tax_cents >= 0),
    payee           text NOT NULL CHECK (payee IN ('carrier', 'reseller')),
    last_day        date NOT NULL,
    paid            boolean NOT NULL DEFAULT false,
    created_at      timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (reseller_id, id),
    FOREIGN KEY (reseller_id, subscription_id) REFERENCES customers.subscriptions
);
CREATE INDEX ON collection.top_ups (reseller_id, subscription_id, id);
CREATE INDEX ON collection.top_ups (last_day) WHERE NOT paid;

-- A charge at the payment provider. A job keeps one open for whatever is payable, and withdraws it when that changes.
CREATE TABLE collection.charges (
    reseller_id     integer NOT NULL REFERENCES tenancy.resellers,
    id              bigint NOT NULL GENERATED ALWAYS AS IDENTITY UNIQUE,
    -- What the provider is told, and is asked for before a second try.
    public_id       uuid NOT NULL UNIQUE DEFAULT gen_random_uuid(),
    subscription_id integer,
    -- A document's number, or a top-up's code.
    subject         text COLLATE "C" NOT NULL,
    payable_cents   bigint NOT NULL CHECK (payable_cents > 0),
    due_date        date NOT NULL,
    status          text NOT NULL DEFAULT 'wanted' CHECK (status IN ('wanted', 'open', 'withdrawing', 'cancelled', 'paid')),
    provider_id     text NOT NULL DEFAULT '',
    link            text NOT NULL DEFAULT '',
    pix_code        text NOT NULL DEFAULT '',
    boleto_line     text NOT NULL DEFAULT '',
    barcode         text NOT NULL DEFAULT '',
    -- What has been recorded from it, less what was taken back.
    kept_cents      bigint NOT NULL DEFAULT 0,
    tries           integer NOT NULL DEFAULT 0,
    next_try_at     timestamptz NOT NULL DEFAULT 'epoch',
    problem         text NOT NULL DEFAULT '',
    created_at      timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (reseller_id, id),
    FOREIGN KEY (reseller_id, subscription_id) REFERENCES customers.subscriptions
);
CREATE UNIQUE INDEX charges_one_at_a_time ON collection.charges (subject) WHERE status IN ('wanted', 'open', 'withdrawing');
CREATE INDEX ON collection.charges (subject, id);
CREATE INDEX ON collection.charges (next_try_at) WHERE status IN ('wanted', 'withdrawing');

CREATE TABLE collection.polls (
    id        integer PRIMARY KEY DEFAULT 1 CHECK (id = 1),
    polled_at timestamptz NOT NULL
);

-- Money that a bank's statement shows coming in. The carrier is reseller 0.
CREATE TABLE collection.bank_entries (
    reseller_id  integer NOT NULL,
    id           bigint NOT NULL GENERATED ALWAYS AS IDENTITY UNIQUE,
    tenant_id    integer GENERATED ALWAYS AS (nullif(reseller_id, 0)) STORED REFERENCES tenancy.resellers,
    fingerprint  text NOT NULL,
    day          date NOT NULL,
    amount_cents bigint NOT NULL CHECK (amount_cents > 0),
    memo         text NOT NULL,
    status       text NOT NULL DEFAULT 'open' CHECK (status IN ('open', 'matched', 'ignored')),
    -- It is matched again only once its payment has been taken back.
    matches      integer NOT NULL DEFAULT 0,
    subject      text NOT NULL DEFAULT '' CHECK ((subject <> '') = (status = 'matched')),
    created_at   timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (reseller_id, id),
    UNIQUE (reseller_id, fingerprint)
);
CREATE INDEX ON collection.bank_entries (reseller_id, status, id);

SELECT platform.protect('collection.top_ups', 'collection.charges', 'collection.polls', 'collection.bank_entries');
SELECT platform.append_only('collection.top_ups', '{paid,code}');
SELECT platform.append_only('collection.bank_entries', '{status,subject,matches,tenant_id}');
CREATE TRIGGER audit AFTER UPDATE ON collection.bank_entries FOR EACH ROW EXECUTE FUNCTION audit.record();
SELECT platform.allow_reseller('collection.top_ups');
SELECT platform.allow_subscriber('collection.top_ups');
SELECT platform.allow_reseller('collection.bank_entries', 'SELECT, INSERT (reseller_id, fingerprint, day, amount_cents, memo), UPDATE (status, subject, matches)');

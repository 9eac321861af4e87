-- +goose Up
CREATE SCHEMA messages;

-- A reseller's own wording of one kind of message.
CREATE TABLE messages.templates (
    reseller_id integer NOT NULL REFERENCES tenancy.resellers,
    kind        text NOT NULL,
    subject     text NOT NULL,
    body        text NOT NULL,
    sms         text NOT NULL,
    created_at  timestamptz NOT NULL DEFAULT clock_timestamp(),
    updated_at  timestamptz NOT NULL,
    PRIMARY KEY (reseller_id, kind)
);

CREATE TABLE messages.outbox (
    reseller_id     integer NOT NULL REFERENCES tenancy.resellers,
    id              bigint NOT NULL GENERATED ALWAYS AS IDENTITY UNIQUE,
    public_id       uuid NOT NULL UNIQUE DEFAULT gen_random_uuid(),
    subscription_id integer,
    kind            text NOT NULL CHECK (kind IN ('invoice', 'receipt', 'low_balance', 'limit', 'block', 'unblock', 'reminder', 'overdue', 'notice', 'proposal', 'welcome')),
    -- A reseller's message to someone who is no customer yet.
    to_lead         boolean NOT NULL DEFAULT false,
    -- What it is about, so that nothing is told twice.
    occasion        text COLLATE "C" NOT NULL,
    number          text COLLATE "C",
    channel         text NOT NULL CHECK (channel IN ('email', 'sms')),
    -- Empty on a notice to a payer with no address, which a person must deliver.
    recipient       text NOT NULL,
    subject         text NOT NULL,
    body            text NOT NULL,
    status          text NOT NULL DEFAULT 'waiting' CHECK (status IN ('waiting', 'sent', 'failed', 'dropped')),
    problem         text NOT NULL DEFAULT '',
    written_at      timestamptz NOT NULL,
    tried_at        timestamptz,
    next_try_at     timestamptz NOT NULL DEFAULT 'epoch',
    sent_at         timestamptz CHECK ((sent_at IS NOT NULL) = (status = 'sent')),
    sent_by         text NOT NULL DEFAULT '',
    PRIMARY KEY (reseller_id, id),
    UNIQUE (reseller_id, occasion, kind, channel),
    FOREIGN KEY (reseller_id, subscription_id) REFERENCES customers.subscriptions,
    FOREIGN KEY (reseller_id, number) REFERENCES billing.documents
);
CREATE INDEX ON messages.outbox (status, id);
CREATE INDEX ON messages.outbox (channel, next_try_at, id) WHERE status = 'waiting' AND recipient <> '';
CREATE INDEX ON messages.outbox (reseller_id, subscription_id, id);

CREATE TABLE messages.opt_outs (
    reseller_id integer NOT NULL REFERENCES tenancy.resellers,
    recipient   text NOT NULL CHECK (recipient = lower(recipient)),
    created_at  timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (reseller_id, recipient)
);

SELECT platform.protect('messages.templates', 'messages.outbox', 'messages.opt_outs');
SELECT platform.append_only('messages.outbox', '{status,problem,tried_at,next_try_at,sent_at,sent_by}');
SELECT audit.watch('messages.templates', 'messages.opt_outs');
SELECT platform.allow_reseller('messages.templates', 'SELECT, INSERT, UPDATE, DELETE');
SELECT platform.allow_reseller('messages.outbox');
SELECT platform.allow_reseller('messages.opt_outs', 'SELECT, INSERT, DELETE');

-- As in identity, the carrier is reseller 0.

-- +goose Up
CREATE SCHEMA integration;
-- River makes its own tables here.
CREATE SCHEMA river;

-- The outbox. An event is written in the transaction that causes it, and a job turns it into deliveries.
CREATE TABLE integration.events (
    id              bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    public_id       uuid NOT NULL DEFAULT gen_random_uuid(),
    reseller_id     integer NOT NULL,
    subscription_id integer,
    type            text NOT NULL,
    data            jsonb NOT NULL,
    published       boolean NOT NULL DEFAULT false,
    -- Whether any messages that it calls for have been written.
    told            boolean NOT NULL DEFAULT false,
    created_at      timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX ON integration.events (reseller_id, id);
CREATE INDEX ON integration.events (id) WHERE NOT published;
CREATE INDEX ON integration.events (id) WHERE NOT told;

CREATE TABLE integration.event_types (
    type        text PRIMARY KEY,
    description text NOT NULL,
    -- The columns of the changed row that make the event's data.
    fields      text[] NOT NULL
);

CREATE TABLE integration.webhooks (
    reseller_id   integer NOT NULL,
    id            integer NOT NULL GENERATED ALWAYS AS IDENTITY,
    public_id     uuid NOT NULL UNIQUE DEFAULT gen_random_uuid(),
    tenant_id     integer GENERATED ALWAYS AS (nullif(reseller_id, 0)) STORED REFERENCES tenancy.resellers,
    url           text NOT NULL,
    -- None means all.
    event_types   text[] NOT NULL,
    enabled       boolean NOT NULL DEFAULT true,
    sealed_secret bytea NOT NULL,
    created_at    timestamptz NOT NULL DEFAULT clock_timestamp(),
    updated_at    timestamptz NOT NULL,
    deleted_at    timestamptz,
    PRIMARY KEY (reseller_id, id)
);

-- The reseller is the webhook's. The carrier's webhooks get every reseller's events, so the event has no key here.
CREATE TABLE integration.deliveries (
    reseller_id integer NOT NULL,
    id          bigint NOT NULL GENERATED ALWAYS AS IDENTITY UNIQUE,
    webhook_id  integer NOT NULL,
    event_id    bigint NOT NULL,
    status      text NOT NULL DEFAULT 'pending' CHECK (status IN ('pending', 'delivered', 'failed')),
    -- Each try, with its time and its HTTP status or error.
    attempts    jsonb NOT NULL DEFAULT '[]',
    created_at  timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (reseller_id, id),
    FOREIGN KEY (reseller_id, webhook_id) REFERENCES integration.webhooks
);

-- The first reply to each write that had an Idempotency-Key. It is sealed, since it may hold a new secret.
CREATE TABLE integration.replies (
    key_hash     bytea PRIMARY KEY,
    request_hash bytea NOT NULL,
    sealed_reply bytea NOT NULL,
    expires_at   timestamptz NOT NULL
);
CREATE INDEX ON integration.replies (expires_at);

-- What providers and in-house systems have sent. Each is stored once, answered, and then worked by a job.
CREATE TABLE integration.inbox (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    source      text NOT NULL CHECK (source IN ('asaas', 'focusnfe', 'docuseal', 'signed')),
    key         text NOT NULL,
    -- The provider's charge or submission, our note, or the type of a signed message.
    subject     text NOT NULL,
    body        bytea NOT NULL,
    status      text NOT NULL DEFAULT 'pending' CHECK (status IN ('pending', 'done', 'refused')),
    problem     text NOT NULL DEFAULT '',
    next_try_at timestamptz NOT NULL DEFAULT 'epoch',
    created_at  timestamptz NOT NULL DEFAULT clock_timestamp(),
    UNIQUE (source, key)
);
CREATE INDEX ON integration.inbox (source, id) WHERE status = 'pending';
CREATE INDEX ON integration.inbox (created_at) WHERE status = 'refused';

CREATE TABLE integration.connector_calls (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    provider   text NOT NULL,
    method     text NOT NULL,
    path       text NOT NULL,
    status     integer NOT NULL,
    millis     bigint NOT NULL,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp()
);

-- +goose StatementBegin
-- Arguments: the type, its fields, and the column of the reseller.
CREATE FUNCTION integration.record_event() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = '' AS $$
DECLARE
    whole jsonb := to_jsonb(NEW);
BEGIN
    INSERT INTO integration.events (reseller_id, subscription_id, type, data)
    SELECT coalesce((whole ->> TG_ARGV[2])::integer, 0), (whole ->> 'subscription_id')::integer, TG_ARGV[0],
           jsonb_object_agg(field, CASE field WHEN 'month' THEN to_jsonb(left(whole ->> field, 7)) ELSE whole -> field END)
    FROM unnest(TG_ARGV[1]::text[]) field;
    RETURN NULL;
END $$;

CREATE FUNCTION integration.announce(type text, description text, target regclass, change text, fields text[],
    condition text DEFAULT 'true', reseller_column text DEFAULT 'reseller_id') RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO integration.event_types VALUES (type, description, fields);
    EXECUTE format('CREATE TRIGGER %I AFTER %s ON %s FOR EACH ROW WHEN (%s) EXECUTE FUNCTION integration.record_event(%L, %L, %L)',
        'announce_' || replace(type, '.', '_'), change, target, condition, type, fields, reseller_column);
END $$;
-- +goose StatementEnd

SELECT integration.announce('block.started', 'Calls are blocked for a reason',
    'control.blocks', 'INSERT', '{reason}');
SELECT integration.announce('block.lifted', 'A block has ended',
    'control.blocks', 'UPDATE OF lifted_at', '{reason}');
SELECT integration.announce('limit.alert', 'What is owed has come near a credit limit, or a reseller''s cap',
    'control.limit_alerts', 'INSERT', '{limit_cents,owed_cents}');
SELECT integration.announce('call.unreported', 'An authorised call was never ended, and no record of it has come',
    'rating.reservations', 'UPDATE OF state', '{accountcode,number,started_at,granted_seconds}', $$NEW.state = 'unreported'$$);
SELECT integration.announce('document.issued', 'An invoice or a statement was issued',
    'billing.documents', 'INSERT', '{number,type,month,charged_cents,due_cents,paid_cents,payable_cents,due_date}');
SELECT integration.announce('document.paid', 'A document is paid in full',
    'billing.documents', 'UPDATE OF paid_at', '{number,type,month,due_cents,paid_at}', $$OLD.paid_at IS NULL AND NEW.paid_at IS NOT NULL AND NEW.status = 'issued'$$);
SELECT integration.announce('document.cancelled', 'A document was cancelled, or replaced by a reissue',
    'billing.documents', 'UPDATE OF status', '{number,type,month,status}');
SELECT integration.announce('receipt.recorded', 'A payment, deposit, adjustment, refund, credit note or reversal was recorded',
    'billing.receipts', 'INSERT', '{reference,kind,number,amount_cents,tax_cents,fine_cents,interest_cents,paid_at}');
SELECT integration.announce('payout.settled', 'A close worked out a payout',
    'billing.payouts', 'INSERT', '{month,net_cents,status}');
SELECT integration.announce('payout.advanced', 'A payout''s commission invoice came, was approved or was sent back, or its transfer was recorded',
    'billing.payouts', 'UPDATE OF status', '{month,net_cents,status}');
SELECT integration.announce('reseller.suspension_changed', 'A reseller was suspended, or restored',
    'tenancy.resellers', 'UPDATE OF suspended', '{suspended}', 'OLD.suspended <> NEW.suspended', 'id');
SELECT integration.announce('cycle.drafted', 'The monthly run has its draft totals (carrier only)',
    'billing.cycle_runs', 'INSERT', '{month,draft}', 'NEW.draft IS NOT NULL');
SELECT integration.announce('cycle.closed', 'A month was closed (carrier only)',
    'rating.cycles', 'INSERT', '{month,held_calls,leaked_calls}');
SELECT integration.announce('file.failed', 'A file of a watched folder could not be read (carrier only)',
    'rating.watched_files', 'INSERT OR UPDATE', '{name,failure}', $$NEW.failure <> ''$$);

SELECT platform.protect('integration.events', 'integration.event_types', 'integration.webhooks', 'integration.deliveries', 'integration.replies',
    'integration.inbox', 'integration.connector_calls');
SELECT platform.append_only('integration.inbox', '{status,problem,next_try_at}');
SELECT platform.append_only('integration.connector_calls');
SELECT platform.append_only('integration.events', '{published,told}');
SELECT audit.watch('integration.webhooks');

SELECT platform.allow('reseller', 'integration.event_types', 'SELECT', 'true');
SELECT platform.allow_reseller('integration.events');
SELECT platform.allow_reseller('integration.webhooks', 'SELECT, INSERT, UPDATE');
SELECT platform.allow_reseller('integration.deliveries', 'SELECT, INSERT');

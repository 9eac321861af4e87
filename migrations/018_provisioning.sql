-- +goose Up
CREATE SCHEMA provisioning;

-- The switch. Its login is in the environment, and never here.
CREATE TABLE provisioning.connection (
    id                integer PRIMARY KEY DEFAULT 1 CHECK (id = 1),
    -- The last switch that a server started with, and whether the last server to start had it.
    address           text NOT NULL DEFAULT '',
    connected         boolean NOT NULL DEFAULT false,
    live              boolean NOT NULL DEFAULT false,
    -- Written on each subscriber that tronco makes, so that it knows its own after a lost reply.
    mark              text NOT NULL DEFAULT 'tronco-' || left(gen_random_uuid()::text, 8),
    domain            text NOT NULL DEFAULT '',
    profile           text NOT NULL DEFAULT '',
    area_code         integer NOT NULL DEFAULT 11,
    rate_plan         integer NOT NULL DEFAULT 0,
    blocked_rate_plan integer NOT NULL DEFAULT 0,
    confirmed_by      text NOT NULL DEFAULT '',
    CONSTRAINT connection_confirms_a_rate_plan CHECK (confirmed_by = '' OR rate_plan > 0 AND domain <> '' AND profile <> '')
);
INSERT INTO provisioning.connection DEFAULT VALUES;

CREATE TABLE provisioning.domains (
    reseller_id integer PRIMARY KEY REFERENCES tenancy.resellers,
    host        text NOT NULL CHECK (host <> '' AND host = lower(host))
);

-- The account codes and numbers that may be written in LAB mode.
CREATE TABLE provisioning.lab_allowlist (
    id   integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text COLLATE "C" NOT NULL UNIQUE
);

CREATE TABLE provisioning.lab_refusals (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    action      text NOT NULL,
    accountcode text NOT NULL,
    number      text NOT NULL,
    asked_by    text NOT NULL,
    created_at  timestamptz NOT NULL DEFAULT clock_timestamp()
);

-- Account codes that are never handed out again: those that tronco issued, and those that it found on the switch.
CREATE TABLE provisioning.used_codes (
    reseller_id integer NOT NULL REFERENCES tenancy.resellers,
    accountcode text COLLATE "C" PRIMARY KEY,
    issued      boolean NOT NULL
);

-- So are those that have made calls which nobody has claimed.
CREATE INDEX held_calls_of_strangers ON rating.held_calls (accountcode) WHERE cause = 'unknown_account';

CREATE SEQUENCE provisioning.revisions;

-- What each account code should be on the switch, and what it was last confirmed to be. The row follows the code from one subscription to the next.
CREATE TABLE provisioning.subscribers (
    id                integer NOT NULL GENERATED ALWAYS AS IDENTITY,
    accountcode       text COLLATE "C" PRIMARY KEY,
    reseller_id       integer NOT NULL,
    subscription_id   integer NOT NULL,
    -- Only a subscriber that tronco created, or that the carrier adopted, is ever written. A new username cannot be adopted.
    origin            text NOT NULL CHECK (origin IN ('unknown', 'new', 'created', 'adopted')),
    wanted            jsonb NOT NULL,
    confirmed         jsonb,
    -- The switch may differ from what was confirmed, as after a try that did not finish.
    in_doubt          boolean NOT NULL DEFAULT false,
    -- The numbers that tronco may take off the subscriber: those wanted on it since it was last confirmed.
    claimed           text[] NOT NULL,
    -- The numbers that it had when tronco found it on the switch.
    found_with        text[] NOT NULL DEFAULT '{}',
    ended_on          date,
    -- The account code has gone to another customer, and the one before still knows its password.
    stale_password    boolean NOT NULL DEFAULT false,
    -- It rises whenever more is asked, so that nobody confirms what they have not seen.
    revision          bigint NOT NULL DEFAULT nextval('provisioning.revisions'),
    obstacle          text NOT NULL DEFAULT '' CHECK (obstacle IN ('', 'failed', 'lab', 'found', 'taken')),
    status            text NOT NULL GENERATED ALWAYS AS (CASE WHEN wanted = confirmed AND NOT in_doubt AND NOT stale_password THEN 'done' WHEN obstacle = '' THEN 'pending' ELSE obstacle END) STORED,
    problem           text NOT NULL DEFAULT '',
    tries             integer NOT NULL DEFAULT 0,
    next_try_at       timestamptz NOT NULL DEFAULT 'epoch',
    to_check          boolean NOT NULL DEFAULT false,
    checked_at        timestamptz,
    differences       jsonb NOT NULL DEFAULT '[]',
    done_by_hand_at   timestamptz,
    password_asked_at timestamptz,
    FOREIGN KEY (reseller_id, subscription_id) REFERENCES customers.subscriptions
);
CREATE INDEX ON provisioning.subscribers (reseller_id, accountcode);
CREATE INDEX ON provisioning.subscribers (reseller_id, subscription_id, accountcode);
CREATE INDEX ON provisioning.subscribers (accountcode) WHERE status <> 'done';
CREATE INDEX ON provisioning.subscribers (accountcode) WHERE differences <> '[]';
CREATE INDEX ON provisioning.subscribers (tries, revision DESC) WHERE status IN ('pending', 'failed');
CREATE INDEX ON provisioning.subscribers (checked_at NULLS FIRST) WHERE to_check;
CREATE INDEX ON provisioning.subscribers USING gin (claimed);

-- The days for which the wanted state was last worked out, and the switch last read as a whole.
CREATE TABLE provisioning.rounds (
    name text PRIMARY KEY CHECK (name IN ('derive', 'check')),
    day  date NOT NULL
);

-- Whose wanted state may have moved. NULL means all. It has no key, so those who write it never wait for each other.
CREATE TABLE provisioning.changes (
    reseller_id     integer,
    subscription_id integer
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000);

-- +goose StatementBegin
CREATE FUNCTION provisioning.note_change() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = '' AS $$
BEGIN
    INSERT INTO provisioning.changes SELECT DISTINCT (side ->> 'reseller_id')::integer, (side ->> 'subscription_id')::integer
    FROM (VALUES (to_jsonb(OLD)), (to_jsonb(NEW))) AS sides (side) WHERE side IS NOT NULL;
    RETURN NULL;
END $$;

DO $$
DECLARE
    source text;
BEGIN
    FOREACH source IN ARRAY '{telco.sip_accounts,telco.dids,telco.channels,customers.subscription_plans,control.blocks,provisioning.domains,provisioning.connection}'::text[] LOOP
        EXECUTE format('CREATE TRIGGER switch_change AFTER INSERT OR UPDATE OR DELETE ON %s FOR EACH ROW EXECUTE FUNCTION provisioning.note_change()', source);
    END LOOP;
END $$;
-- +goose StatementEnd

SELECT platform.protect('provisioning.connection', 'provisioning.domains', 'provisioning.lab_allowlist', 'provisioning.lab_refusals',
    'provisioning.used_codes', 'provisioning.subscribers', 'provisioning.rounds', 'provisioning.changes');
SELECT platform.append_only('provisioning.lab_refusals');
SELECT platform.append_only('provisioning.used_codes');
SELECT audit.watch('provisioning.connection', 'provisioning.domains', 'provisioning.lab_allowlist');
CREATE TRIGGER audit_password AFTER UPDATE OF password_asked_at ON provisioning.subscribers FOR EACH ROW EXECUTE FUNCTION audit.record();
-- These entries are of no reseller, since they have columns that only the carrier may read.
CREATE TRIGGER audit AFTER UPDATE ON provisioning.subscribers FOR EACH ROW
    WHEN (NEW.origin = 'adopted' AND OLD.origin <> 'adopted' OR NEW.done_by_hand_at IS DISTINCT FROM OLD.done_by_hand_at) EXECUTE FUNCTION audit.record('none');

-- What was confirmed or found may be of whoever had the account code before, and the switch's words may name anyone.
SELECT platform.allow('reseller', 'provisioning.subscribers', 'SELECT', 'reseller_id = platform.reseller_id()', '{confirmed,claimed,found_with,differences,problem}');
SELECT platform.allow_subscriber('provisioning.subscribers', '{confirmed,claimed,found_with,differences,problem}');

-- +goose Up
CREATE SCHEMA rating;

CREATE TABLE rating.sources (
    id               integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    public_id        uuid NOT NULL UNIQUE DEFAULT gen_random_uuid(),
    name             text NOT NULL UNIQUE CHECK (name <> ''),
    format           text NOT NULL CHECK (format IN ('sippulse', 'asterisk', 'freeswitch', 'csv')),
    time_zone        text NOT NULL,
    date_order       text NOT NULL CHECK (date_order IN ('', 'day_first', 'month_first')),
    account          jsonb NOT NULL,
    columns          jsonb NOT NULL,
    strip_prefixes   text[],
    internal_numbers text[],
    service_types    jsonb,
    call_id_column   text NOT NULL,
    watch_folder     text NOT NULL,
    dsn_env          text NOT NULL DEFAULT '',
    table_name       text NOT NULL DEFAULT '' CHECK ((table_name = '') = (dsn_env = '')),
    created_at       timestamptz NOT NULL DEFAULT clock_timestamp(),
    updated_at       timestamptz NOT NULL
);

CREATE TABLE rating.destination_prefixes (
    id          integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    prefix      text COLLATE "C" NOT NULL CHECK (prefix ~ '^\+?[0-9]+$'),
    destination text NOT NULL REFERENCES catalog.destinations (code),
    valid_from  date NOT NULL,
    valid_until date,
    created_at  timestamptz NOT NULL DEFAULT clock_timestamp()
);
SELECT platform.dated('rating.destination_prefixes', '{prefix}');

-- A closed month, with what was still held and what had leaked when it closed.
CREATE TABLE rating.cycles (
    month          date PRIMARY KEY CHECK (extract(day FROM month) = 1),
    held_calls     bigint NOT NULL,
    leaked_calls   bigint NOT NULL,
    leaked_seconds bigint NOT NULL,
    closed_by      text NOT NULL DEFAULT platform.actor(),
    created_at     timestamptz NOT NULL DEFAULT clock_timestamp()
);

-- The counts move with each batch, in its transaction.
CREATE TABLE rating.cdr_imports (
    id           integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    public_id    uuid NOT NULL UNIQUE DEFAULT gen_random_uuid(),
    source_id    integer NOT NULL REFERENCES rating.sources,
    file_name    text NOT NULL,
    rated        bigint NOT NULL DEFAULT 0,
    not_billable bigint NOT NULL DEFAULT 0,
    duplicate    bigint NOT NULL DEFAULT 0,
    held         bigint NOT NULL DEFAULT 0,
    rejected     bigint NOT NULL DEFAULT 0,
    -- The rows that it added to rated_calls and held_calls.
    stored       bigint NOT NULL DEFAULT 0,
    -- False while it runs, and for good if it was cut short.
    finished     boolean NOT NULL DEFAULT false,
    -- Set on the import that gathers the calls which a switch ended through the API on that day.
    live_day     date,
    -- Set on the import that gathers that day's pulls.
    pull_day     date,
    created_at   timestamptz NOT NULL DEFAULT clock_timestamp(),
    updated_at   timestamptz NOT NULL
);
CREATE UNIQUE INDEX cdr_imports_live ON rating.cdr_imports (source_id, live_day) WHERE live_day IS NOT NULL;
CREATE UNIQUE INDEX cdr_imports_pulled ON rating.cdr_imports (source_id, pull_day) WHERE pull_day IS NOT NULL;

-- How far a source's table has been read, and how its last pull went. The columns are those of rating.Cursor.
CREATE TABLE rating.pulls (
    source_id      integer PRIMARY KEY REFERENCES rating.sources,
    table_name     text NOT NULL DEFAULT '',
    last_id        bigint NOT NULL DEFAULT 0,
    last_start     text NOT NULL DEFAULT '',
    skipped_before date,
    gaps           jsonb NOT NULL DEFAULT '[]',
    restarted_at   timestamptz,
    succeeded_at   timestamptz,
    failure        text NOT NULL DEFAULT ''
);

-- How far each file of a watched folder has been read.
CREATE TABLE rating.watched_files (
    source_id   integer NOT NULL REFERENCES rating.sources,
    name        text NOT NULL,
    size        bigint NOT NULL,
    modified_at timestamptz NOT NULL,
    read_bytes  bigint NOT NULL,
    read_lines  integer NOT NULL,
    -- A hash of the bytes before read_bytes, which tells a file that has grown from one that was replaced.
    fingerprint bytea NOT NULL,
    failure     text NOT NULL,
    PRIMARY KEY (source_id, name)
);

-- The import that may write a source's calls now. See rating.take_turn.
CREATE TABLE rating.import_turns (
    source_id integer PRIMARY KEY REFERENCES rating.sources,
    import_id integer NOT NULL
);

CREATE TABLE rating.rejected_rows (
    import_id integer NOT NULL REFERENCES rating.cdr_imports,
    line      integer NOT NULL,
    cause     text NOT NULL
);
CREATE INDEX ON rating.rejected_rows (import_id, line);

-- The hot table: columns in an order that pads no row, two indexes, and no row-level foreign key.
-- A switch's id is id_number where it is a number. Otherwise it is id_text, and id_number its hash, below zero.
-- Amounts are in millionths of a real, which is cents to four decimals.
CREATE TABLE rating.rated_calls (
    reseller_id           integer NOT NULL,
    subscription_id       integer NOT NULL,
    day                   date NOT NULL,
    source_id             integer NOT NULL,
    id_number             bigint NOT NULL,
    started_at            timestamptz NOT NULL,
    sell_micros           bigint NOT NULL,
    cost_micros           bigint NOT NULL,
    switch_rate_micros    bigint,
    switch_price_micros   bigint,
    import_id             integer NOT NULL,
    line                  integer NOT NULL,
    raw_seconds           integer NOT NULL,
    billed_seconds        integer NOT NULL,
    included_seconds      integer NOT NULL,
    switch_duration_block integer,
    destination           smallint NOT NULL,
    id_text               text COLLATE "C" NOT NULL,
    accountcode           text NOT NULL,
    number                text NOT NULL,
    service_type          text NOT NULL,
    src_ip                text NOT NULL,
    CONSTRAINT rated_calls_sound CHECK (
        raw_seconds > 0 AND billed_seconds >= raw_seconds AND included_seconds BETWEEN 0 AND billed_seconds
        AND sell_micros >= 0 AND cost_micros >= 0 AND destination BETWEEN 1 AND 4),
    PRIMARY KEY (id_number, source_id, started_at, id_text)
) PARTITION BY RANGE (started_at);
-- A day's calls of a subscription share one entry, and with the day before the subscription an import
-- writes to a few pages for each reseller. A subscription's month is read as one probe for each day.
CREATE INDEX ON rating.rated_calls (reseller_id, day, subscription_id);

-- Calls that are not rated. The first three causes wait for a person or for the setup. The other two
-- are set aside: the call lost a conflict, or the terms say that it is not billable after all.
CREATE TABLE rating.held_calls (
    id                    bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    cause                 text NOT NULL CHECK (cause IN
        ('unknown_account', 'unknown_destination', 'conflict', 'discarded', 'not_billable')),
    reseller_id           integer REFERENCES tenancy.resellers,
    -- The start of the call that a conflict contradicts.
    rival_started_at      timestamptz,
    outbound              boolean NOT NULL,
    source_id             integer NOT NULL,
    id_number             bigint NOT NULL,
    id_text               text COLLATE "C" NOT NULL,
    started_at            timestamptz NOT NULL,
    import_id             integer NOT NULL,
    line                  integer NOT NULL,
    accountcode           text NOT NULL,
    number                text NOT NULL,
    raw_seconds           integer NOT NULL CHECK (raw_seconds >= 0),
    switch_duration_block integer,
    switch_rate_micros    bigint,
    switch_price_micros   bigint,
    service_type          text NOT NULL,
    src_ip                text NOT NULL,
    created_at            timestamptz NOT NULL DEFAULT clock_timestamp(),
    CONSTRAINT held_calls_conflict_has_rival CHECK (cause <> 'conflict' OR rival_started_at IS NOT NULL)
);
-- Only versions in conflict, or discarded, may share a natural key: NULL is distinct from NULL.
CREATE UNIQUE INDEX held_calls_key ON rating.held_calls
    (id_number, source_id, started_at, id_text, nullif(cause IN ('conflict', 'discarded'), true));
CREATE INDEX ON rating.held_calls (source_id, started_at);

-- A comparison of some days' calls with the switch's. Its totals are a reconciliation.Totals, as are those of its days and accounts.
CREATE TABLE rating.reconciliation_runs (
    id         integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    source_id  integer NOT NULL REFERENCES rating.sources,
    first_day  date NOT NULL,
    until_day  date NOT NULL CHECK (until_day > first_day),
    nightly    boolean NOT NULL,
    from_table boolean NOT NULL,
    status     text NOT NULL DEFAULT 'running' CHECK (status IN ('running', 'done', 'failed')),
    failure    text NOT NULL DEFAULT '',
    totals     jsonb NOT NULL DEFAULT '{}',
    started_by text NOT NULL DEFAULT platform.actor(),
    created_at timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE UNIQUE INDEX ON rating.reconciliation_runs (source_id, first_day) WHERE nightly;
CREATE INDEX ON rating.reconciliation_runs (source_id, id);

CREATE TABLE rating.reconciled_days (
    run_id integer NOT NULL REFERENCES rating.reconciliation_runs ON DELETE CASCADE,
    day    date NOT NULL,
    totals jsonb NOT NULL,
    PRIMARY KEY (run_id, day)
);

CREATE TABLE rating.reconciled_accounts (
    run_id      integer NOT NULL,
    day         date NOT NULL,
    -- The place in its day, from the account that differs most.
    place       integer NOT NULL,
    accountcode text NOT NULL,
    totals      jsonb NOT NULL,
    PRIMARY KEY (run_id, day, place),
    FOREIGN KEY (run_id, day) REFERENCES rating.reconciled_days ON DELETE CASCADE
);

CREATE TABLE rating.differing_calls (
    run_id      integer NOT NULL,
    day         date NOT NULL,
    -- The place in its day, from the gravest reason.
    place       integer NOT NULL,
    accountcode text NOT NULL,
    call_id     text NOT NULL,
    started_at  timestamptz NOT NULL,
    reason      text NOT NULL,
    note        text NOT NULL,
    switch      jsonb,
    ours        jsonb,
    PRIMARY KEY (run_id, day, place),
    FOREIGN KEY (run_id, day) REFERENCES rating.reconciled_days ON DELETE CASCADE
);
CREATE INDEX ON rating.differing_calls (run_id, day, accountcode, place);

-- Every call that was authorised, by its Call-ID. While it is open it holds a channel, franchise and money.
-- Afterwards it stays, so that the switch's own record of the call is not billed a second time.
-- Like the calls, it has its subscription checked once per statement.
CREATE TABLE rating.reservations (
    id_number        bigint NOT NULL,
    started_at       timestamptz NOT NULL,
    expires_at       timestamptz NOT NULL,
    sell_micros      bigint NOT NULL,
    cost_micros      bigint NOT NULL,
    reseller_id      integer NOT NULL,
    subscription_id  integer NOT NULL,
    source_id        integer NOT NULL,
    -- Zero on an open one whose call is over, and waits to be rated.
    granted_seconds  integer NOT NULL,
    included_seconds integer NOT NULL,
    -- The talk time that ended it.
    seconds          integer NOT NULL DEFAULT 0,
    destination      smallint NOT NULL,
    takes_channel    boolean NOT NULL,
    state            text COLLATE "C" NOT NULL DEFAULT 'open',
    id_text          text COLLATE "C" NOT NULL,
    accountcode      text NOT NULL,
    number           text NOT NULL,
    CONSTRAINT reservations_sound CHECK (least(sell_micros, cost_micros, included_seconds, granted_seconds, seconds) >= 0
        AND state IN ('open', 'ended', 'recorded', 'expired', 'unreported')),
    PRIMARY KEY (id_number, source_id, id_text)
);
-- No row is in both of these, so no plan can search a subscription's past for its open calls.
CREATE INDEX reservations_past ON rating.reservations (reseller_id, subscription_id, started_at) WHERE state <> 'open';
CREATE INDEX reservations_open ON rating.reservations (reseller_id, subscription_id) WHERE state = 'open';
CREATE INDEX reservations_lapsed ON rating.reservations (reseller_id, subscription_id) WHERE state IN ('expired', 'unreported');

-- Totals of the rated calls. They are by day, so a plan change in mid-month moves none of them.
CREATE TABLE rating.usage_records (
    calls            bigint NOT NULL,
    landline_seconds bigint NOT NULL,
    mobile_seconds   bigint NOT NULL,
    leaked_calls     bigint NOT NULL,
    leaked_seconds   bigint NOT NULL,
    sell_micros      bigint NOT NULL,
    cost_micros      bigint NOT NULL,
    reseller_id      integer NOT NULL,
    subscription_id  integer NOT NULL,
    day              date NOT NULL,
    PRIMARY KEY (reseller_id, subscription_id, day)
) PARTITION BY RANGE (day);

-- The same totals by month, so that authorising a call reads one row and not thirty.
-- Subscription 0 is the reseller itself, which has only owed_micros.
CREATE TABLE rating.month_totals (
    landline_seconds bigint NOT NULL,
    mobile_seconds   bigint NOT NULL,
    sell_micros      bigint NOT NULL,
    -- What counts against a limit until the month closes: its own calls, and those that came late for closed months.
    -- A reseller's has all of its subscriptions' calls, at cost.
    owed_micros      bigint NOT NULL,
    reseller_id      integer NOT NULL,
    subscription_id  integer NOT NULL,
    month            date NOT NULL,
    PRIMARY KEY (reseller_id, subscription_id, month)
) WITH (fillfactor = 40);

-- Every change of terms. NULL means all: resellers, a reseller's subscriptions, or days.
-- The highest id is the version of the terms.
CREATE TABLE rating.term_changes (
    id              bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    reseller_id     integer,
    subscription_id integer,
    valid_from      date,
    valid_until     date,
    touches_calls   boolean NOT NULL,
    repriced        boolean NOT NULL DEFAULT false,
    created_at      timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX ON rating.term_changes (id) WHERE NOT repriced;

-- Closed months that a late call or a change of terms has touched. The next close recomputes these alone.
CREATE TABLE rating.revised_months (
    reseller_id     integer NOT NULL,
    subscription_id integer NOT NULL,
    month           date NOT NULL,
    PRIMARY KEY (reseller_id, subscription_id, month),
    FOREIGN KEY (reseller_id, subscription_id) REFERENCES customers.subscriptions
);

-- +goose StatementBegin
-- A subscription's usage of some days, from the months' totals where the days are whole months. The planner inlines it.
CREATE FUNCTION rating.usage_between(reseller integer, subscription integer, first_day date, until_day date)
RETURNS TABLE (landline_seconds bigint, mobile_seconds bigint, sell_micros bigint) LANGUAGE sql STABLE AS $$
    SELECT landline_seconds, mobile_seconds, sell_micros FROM rating.month_totals
    WHERE date_part('day', first_day) + coalesce(date_part('day', until_day), 1) = 2
      AND reseller_id = reseller AND subscription_id = subscription AND month >= first_day AND month < coalesce(until_day, 'infinity')
    UNION ALL
    SELECT landline_seconds, mobile_seconds, sell_micros FROM rating.usage_records
    WHERE date_part('day', first_day) + coalesce(date_part('day', until_day), 1) > 2
      AND reseller_id = reseller AND subscription_id = subscription AND day >= first_day AND day < coalesce(until_day, 'infinity')
$$;

-- This stands in for a foreign key, once per statement. Subscriptions are never deleted.
CREATE FUNCTION rating.check_subscriptions() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (
        SELECT FROM (SELECT DISTINCT reseller_id, subscription_id FROM written) w
        WHERE (SELECT 1 FROM customers.subscriptions s WHERE s.reseller_id = w.reseller_id AND s.id = w.subscription_id) IS NULL
    ) THEN
        RAISE foreign_key_violation USING MESSAGE = format('a row of %s must name a subscription of its own reseller', TG_TABLE_NAME);
    END IF;
    RETURN NULL;
END $$;

-- Statement triggers are not inherited, so a parent and each of its partitions get their own.
CREATE FUNCTION rating.guard(calls regclass, usage regclass) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM platform.protect(calls, usage);
    EXECUTE format($sql$
        CREATE TRIGGER keys AFTER INSERT ON %1$s REFERENCING NEW TABLE AS written EXECUTE FUNCTION rating.check_subscriptions();
        CREATE TRIGGER keys AFTER INSERT ON %2$s REFERENCING NEW TABLE AS written EXECUTE FUNCTION rating.check_subscriptions();
        CREATE TRIGGER keys_stay BEFORE UPDATE OF reseller_id, subscription_id ON %2$s
            EXECUTE FUNCTION platform.refuse('usage never moves to another subscription');
        CREATE TRIGGER repricing_only BEFORE UPDATE OR TRUNCATE ON %1$s
            EXECUTE FUNCTION platform.refuse('a stored call changes only by repricing');
        CREATE TRIGGER audited_removal BEFORE DELETE ON %1$s EXECUTE FUNCTION rating.require_repricing()$sql$,
        calls, usage);
END $$;

-- Repricing takes a call out and puts it back. It must have opened its audited entry in this transaction.
CREATE FUNCTION rating.require_repricing() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM rating.repricings WHERE transaction_id = pg_current_xact_id()) THEN
        RAISE restrict_violation USING MESSAGE = 'a stored call changes only by repricing';
    END IF;
    RETURN NULL;
END $$;

-- Returns the name of the month's partition of calls, making it and that of usage if need be.
CREATE FUNCTION rating.partition_for(month date) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    calls text := 'rated_calls_' || to_char(month, 'YYYY_MM');
    usage text := 'usage_records_' || to_char(month, 'YYYY_MM');
    next_month date := month + interval '1 month';
BEGIN
    IF to_regclass('rating.' || calls) IS NULL THEN
        -- This is the lock that ATTACH takes. It lets reads and writes of other months go on.
        LOCK TABLE ONLY rating.rated_calls IN SHARE UPDATE EXCLUSIVE MODE;
        IF NOT EXISTS (SELECT FROM pg_class WHERE relname = calls AND relnamespace = 'rating'::regnamespace) THEN
            EXECUTE format('
                CREATE TABLE rating.%1$I (LIKE rating.rated_calls INCLUDING CONSTRAINTS);
                CREATE TABLE rating.%2$I (LIKE rating.usage_records);
                ALTER TABLE rating.rated_calls ATTACH PARTITION rating.%1$I FOR VALUES FROM (%3$L) TO (%4$L);
                ALTER TABLE rating.usage_records ATTACH PARTITION rating.%2$I FOR VALUES FROM (%5$L) TO (%6$L)',
                calls, usage,
                month::timestamp AT TIME ZONE 'America/Sao_Paulo', next_month::timestamp AT TIME ZONE 'America/Sao_Paulo',
                month, next_month);
            PERFORM rating.guard(('rating.' || calls)::regclass, ('rating.' || usage)::regclass);
        END IF;
    END IF;
    RETURN calls;
END $$;

-- Imports of one source take turns, a transaction at a time, so that each sees the other's calls.
-- The transactions of one import have no call in common, so they share their turn.
CREATE FUNCTION rating.take_turn(source integer, import integer) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    BEGIN
        PERFORM pg_advisory_xact_lock_shared(7501, source);
        IF EXISTS (SELECT FROM rating.import_turns WHERE source_id = source AND import_id = import) THEN
            RETURN;
        END IF;
        RAISE no_data_found;
    EXCEPTION WHEN no_data_found THEN
        NULL; -- leaving the block this way gives the shared lock back, or two who wait for the turn would deadlock
    END;
    PERFORM pg_advisory_xact_lock(7501, source);
    INSERT INTO rating.import_turns VALUES (source, import) ON CONFLICT (source_id) DO UPDATE SET import_id = import;
END $$;

CREATE FUNCTION rating.lock_terms() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM platform.lock_books(true);
    RETURN NULL;
END $$;

-- Arguments: whether calls are touched, the column of the reseller, the column of the subscription.
CREATE FUNCTION rating.note_term_change() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = '' AS $$
DECLARE
    was jsonb := to_jsonb(OLD);
    now jsonb := to_jsonb(NEW);
    old_days datemultirange := '{}';
    new_days datemultirange := '{}';
    kept_days datemultirange := '{}';
BEGIN
    IF TG_OP <> 'INSERT' THEN
        old_days := datemultirange(daterange((was ->> 'valid_from')::date, (was ->> 'valid_until')::date));
    END IF;
    IF TG_OP <> 'DELETE' THEN
        new_days := datemultirange(daterange((now ->> 'valid_from')::date, (now ->> 'valid_until')::date));
    END IF;
    -- Where only the dates moved, the days that stay are untouched.
    IF was - '{valid_from,valid_until,updated_at}'::text[] = now - '{valid_from,valid_until,updated_at}'::text[] THEN
        kept_days := old_days * new_days;
    END IF;
    INSERT INTO rating.term_changes (reseller_id, subscription_id, valid_from, valid_until, touches_calls)
    SELECT (side ->> TG_ARGV[1])::integer, (side ->> TG_ARGV[2])::integer, lower(days), upper(days), TG_ARGV[0]::boolean
    FROM (VALUES (was, old_days - kept_days), (now, new_days - kept_days)) AS sides (side, days)
    WHERE NOT isempty(days);
    RETURN NULL;
END $$;

-- For a change that reprices nothing, but that cached terms must see: it gives them a new version, for no days.
CREATE FUNCTION rating.renew_terms() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = '' AS $$
BEGIN
    PERFORM platform.lock_books(true);
    INSERT INTO rating.term_changes (valid_from, valid_until, touches_calls, repriced) VALUES ('epoch', 'epoch', false, true);
    RETURN NULL;
END $$;

-- Marks a table as terms: writing it waits for running imports and leaves a note for repricing.
CREATE FUNCTION rating.track(target regclass, touches_calls boolean, events text DEFAULT 'INSERT OR UPDATE OR DELETE',
    condition text DEFAULT 'true', reseller_column text DEFAULT 'reseller_id', subscription_column text DEFAULT 'subscription_id')
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('
        CREATE TRIGGER lock_terms BEFORE %2$s ON %1$s EXECUTE FUNCTION rating.lock_terms();
        CREATE TRIGGER term_change AFTER %2$s ON %1$s FOR EACH ROW WHEN (%3$s)
            EXECUTE FUNCTION rating.note_term_change(%4$L, %5$L, %6$L)',
        target, events, condition, touches_calls, reseller_column, subscription_column);
END $$;
-- +goose StatementEnd

-- Each occasion on which stored calls were taken out, and how many.
CREATE TABLE rating.repricings (
    id             bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    transaction_id xid8 NOT NULL DEFAULT pg_current_xact_id(),
    reason         text NOT NULL CHECK (reason IN ('terms', 'conflict')),
    calls          bigint NOT NULL,
    created_at     timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX ON rating.repricings (transaction_id);

SELECT rating.track('tenancy.resellers', true, 'UPDATE', 'OLD.billing_starts IS DISTINCT FROM NEW.billing_starts', 'id');
SELECT rating.track('pricing.reseller_contracts', true);
SELECT rating.track('pricing.cadences', true);
SELECT rating.track('rating.destination_prefixes', true);
SELECT rating.track('rating.sources', true, 'UPDATE',
    '(OLD.account, OLD.strip_prefixes, OLD.internal_numbers, OLD.service_types) IS DISTINCT FROM
     (NEW.account, NEW.strip_prefixes, NEW.internal_numbers, NEW.service_types)');
SELECT rating.track('customers.subscriptions', true, 'UPDATE',
    '(OLD.valid_from, OLD.valid_until, OLD.payment, OLD.customer_id) IS DISTINCT FROM
     (NEW.valid_from, NEW.valid_until, NEW.payment, NEW.customer_id)', subscription_column => 'id');
SELECT rating.track('customers.subscription_plans', true);
SELECT rating.track('telco.sip_accounts', true);
SELECT rating.track('telco.dids', false);
SELECT rating.track('telco.channels', false);
CREATE TRIGGER renewal AFTER INSERT ON rating.sources FOR EACH ROW EXECUTE FUNCTION rating.renew_terms();
CREATE TRIGGER renewal AFTER UPDATE ON customers.subscriptions FOR EACH ROW
    WHEN (OLD.credit_limit_cents IS DISTINCT FROM NEW.credit_limit_cents) EXECUTE FUNCTION rating.renew_terms();
CREATE TRIGGER renewal AFTER UPDATE ON tenancy.resellers FOR EACH ROW
    WHEN (OLD.credit_cap_cents IS DISTINCT FROM NEW.credit_cap_cents) EXECUTE FUNCTION rating.renew_terms();
CREATE TRIGGER renewal AFTER UPDATE ON tenancy.reseller_settings FOR EACH ROW
    WHEN ((OLD.alert_percent, OLD.block_percent) <> (NEW.alert_percent, NEW.block_percent)) EXECUTE FUNCTION rating.renew_terms();

SELECT rating.guard('rating.rated_calls', 'rating.usage_records');
CREATE TRIGGER keys AFTER INSERT ON rating.reservations REFERENCING NEW TABLE AS written EXECUTE FUNCTION rating.check_subscriptions();
CREATE TRIGGER keys_stay BEFORE UPDATE OF reseller_id, subscription_id ON rating.reservations
    EXECUTE FUNCTION platform.refuse('a reservation never moves to another subscription');
SELECT platform.protect('rating.sources', 'rating.destination_prefixes', 'rating.cycles', 'rating.cdr_imports',
    'rating.import_turns', 'rating.rejected_rows', 'rating.held_calls', 'rating.watched_files', 'rating.reservations', 'rating.month_totals',
    'rating.term_changes', 'rating.revised_months', 'rating.repricings', 'rating.pulls',
    'rating.reconciliation_runs', 'rating.reconciled_days', 'rating.reconciled_accounts', 'rating.differing_calls');
SELECT platform.append_only('rating.cycles');
SELECT platform.append_only('rating.rejected_rows');
SELECT platform.append_only('rating.repricings');
SELECT platform.append_only('rating.term_changes', '{repriced}');
SELECT platform.append_only('rating.cdr_imports', '{rated,not_billable,duplicate,held,rejected,stored,finished,updated_at}');
SELECT audit.watch('rating.sources', 'rating.destination_prefixes', 'rating.cycles', 'rating.repricings');
CREATE TRIGGER audit AFTER INSERT ON rating.cdr_imports FOR EACH ROW EXECUTE FUNCTION audit.record();
CREATE TRIGGER audit AFTER UPDATE OF cause ON rating.held_calls
    FOR EACH ROW WHEN (OLD.cause = 'conflict') EXECUTE FUNCTION audit.record();

SELECT platform.allow('reseller', 'rating.destination_prefixes', 'SELECT', 'true');
SELECT platform.allow('reseller', 'rating.rated_calls', 'SELECT', 'reseller_id = platform.reseller_id()',
    '{switch_rate_micros,switch_price_micros}');
SELECT platform.allow('reseller', 'rating.held_calls', 'SELECT', 'reseller_id = platform.reseller_id()',
    '{switch_rate_micros,switch_price_micros}');
SELECT platform.allow('reseller', 'rating.cycles', 'SELECT', 'true', '{held_calls,leaked_calls,leaked_seconds,closed_by}');
SELECT platform.allow_reseller('rating.usage_records');
SELECT platform.allow_reseller('rating.reservations');
SELECT platform.allow_subscriber('rating.reservations', '{cost_micros}');
SELECT platform.allow_subscriber('rating.rated_calls', '{cost_micros,switch_rate_micros,switch_price_micros}');
SELECT platform.allow_subscriber('rating.usage_records', '{cost_micros}');

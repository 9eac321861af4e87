-- +goose Up
CREATE SCHEMA numbers;

-- The carrier's own numbers. Triggers keep each one's state in step with telco.dids, and a job moves it on as time passes.
CREATE TABLE numbers.stock (
    number          text COLLATE "C" PRIMARY KEY CHECK (number ~ '^\+55[0-9]{8,11}$'),
    city            text NOT NULL DEFAULT '',
    quarantine_days integer NOT NULL DEFAULT 180 CHECK (quarantine_days >= 0),
    state           text NOT NULL DEFAULT 'free' CHECK (state IN ('free', 'reserved', 'assigned', 'quarantined')),
    reseller_id     integer,
    subscription_id integer,
    held_by         text,
    held_until      timestamptz,
    note            text NOT NULL DEFAULT '',
    -- The first day without its last subscription.
    left_on         date,
    -- No quarantine follows a leaving on or before this day.
    waived_through  date,
    free_on         date GENERATED ALWAYS AS (left_on + CASE WHEN left_on <= waived_through THEN 0 ELSE quarantine_days END) STORED,
    FOREIGN KEY (reseller_id, subscription_id) REFERENCES customers.subscriptions,
    CONSTRAINT stock_fits_its_state CHECK (
        (state = 'free') = (reseller_id IS NULL)
        AND (state = 'reserved') = (held_by IS NOT NULL) AND (state = 'reserved') = (held_until IS NOT NULL)
        AND (state IN ('assigned', 'quarantined')) = (subscription_id IS NOT NULL) AND (left_on IS NULL OR subscription_id IS NOT NULL))
);
CREATE INDEX ON numbers.stock (state, number);
CREATE INDEX ON numbers.stock (reseller_id, number) WHERE reseller_id IS NOT NULL;
CREATE INDEX ON numbers.stock (reseller_id, held_by) WHERE held_by IS NOT NULL;
CREATE INDEX ON numbers.stock (held_until) WHERE held_until IS NOT NULL;
CREATE INDEX ON numbers.stock (free_on) WHERE free_on IS NOT NULL;
CREATE INDEX ON numbers.stock (left_on) WHERE state = 'assigned' AND left_on IS NOT NULL;

-- How many numbers each area code has, so that no page counts the whole stock.
CREATE TABLE numbers.areas (
    code   text COLLATE "C" PRIMARY KEY,
    prefix text COLLATE "C" NOT NULL GENERATED ALWAYS AS ('+55' || ltrim(code, '0')) STORED,
    total  integer NOT NULL CHECK (total >= 0)
);

-- +goose StatementBegin
-- 11 or, for a number with no place, 0800.
CREATE FUNCTION numbers.area_of(number text) RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE substr(number, 5, 1) WHEN '0' THEN '0' || substr(number, 4, 3) ELSE substr(number, 4, 2) END
$$;

CREATE FUNCTION numbers.count_stock() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    area record;
BEGIN
    FOR area IN SELECT numbers.area_of(number) AS code, count(*) AS size FROM changed GROUP BY 1 ORDER BY 1 LOOP
        INSERT INTO numbers.areas AS a (code, total) VALUES (area.code, area.size)
        ON CONFLICT (code) DO UPDATE SET total = a.total + CASE TG_OP WHEN 'INSERT' THEN area.size ELSE -area.size END;
    END LOOP;
    RETURN NULL;
END $$;

-- Gives a number to the last subscription that has it, or frees it if none ever had.
CREATE FUNCTION numbers.follow(did text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    latest telco.dids;
BEGIN
    SELECT * INTO latest FROM telco.dids WHERE number = did ORDER BY valid_from DESC LIMIT 1;
    UPDATE numbers.stock SET
        state = CASE WHEN latest.id IS NULL THEN 'free' WHEN state = 'quarantined' AND latest.valid_until <= left_on THEN state ELSE 'assigned' END,
        reseller_id = latest.reseller_id, subscription_id = latest.subscription_id, left_on = latest.valid_until,
        held_by = NULL, held_until = NULL, note = ''
    WHERE number = did;
END $$;

-- A number may be in use before it is in the stock. Whoever writes telco.dids has the books alone, so none is missed.
CREATE FUNCTION numbers.adopt() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM platform.lock_books(false);
    PERFORM numbers.follow(number) FROM changed WHERE number IN (SELECT number FROM telco.dids);
    RETURN NULL;
END $$;

-- Refuses days that a subscription gains on a number which is reserved for someone else, or too near another customer's.
-- Only gained days are checked, so that a history from before the number was in the stock can still be ended.
CREATE FUNCTION numbers.guard() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = '' AS $$
DECLARE
    moved boolean := (OLD.number, OLD.subscription_id) IS DISTINCT FROM (NEW.number, NEW.subscription_id);
    starts_sooner boolean := TG_OP <> 'DELETE' AND (moved OR NEW.valid_from < OLD.valid_from);
    ends_later boolean := TG_OP <> 'DELETE' AND (moved OR coalesce(NEW.valid_until, 'infinity') > coalesce(OLD.valid_until, 'infinity'));
    stocked numbers.stock;
    quarantine_ends date;
BEGIN
    -- The lock makes a reservation and an assignment take turns.
    FOR stocked IN SELECT * FROM numbers.stock WHERE number IN (OLD.number, NEW.number) ORDER BY number FOR UPDATE LOOP
        IF stocked.number = NEW.number AND (starts_sooner OR ends_later) THEN
            IF stocked.state = 'reserved' AND (stocked.reseller_id, stocked.held_by) <> (NEW.reseller_id, platform.actor()) THEN
                RAISE check_violation USING MESSAGE = format('%s is reserved for someone else', NEW.number);
            END IF;
            SELECT max(gap.since) + stocked.quarantine_days INTO quarantine_ends
            FROM telco.dids other
            JOIN customers.subscriptions theirs ON (theirs.reseller_id, theirs.id) = (other.reseller_id, other.subscription_id)
            JOIN customers.subscriptions ours ON (ours.reseller_id, ours.id) = (NEW.reseller_id, NEW.subscription_id),
            LATERAL (SELECT other.valid_until, NEW.valid_from WHERE starts_sooner
                     UNION ALL SELECT NEW.valid_until, other.valid_from WHERE ends_later) gap (since, until)
            WHERE other.number = NEW.number AND theirs.customer_id <> ours.customer_id
              AND gap.until - gap.since BETWEEN 0 AND stocked.quarantine_days - 1 AND gap.since > coalesce(stocked.waived_through, '-infinity');
            IF quarantine_ends IS NOT NULL THEN
                RAISE check_violation USING MESSAGE = format('%s is in quarantine, and no other customer can have it before %s',
                    NEW.number, to_char(quarantine_ends, 'YYYY-MM-DD'));
            END IF;
        ELSIF stocked.state IN ('free', 'reserved') THEN
            CONTINUE;
        END IF;
        PERFORM numbers.follow(stocked.number);
    END LOOP;
    RETURN NULL;
END $$;
-- +goose StatementEnd

CREATE TRIGGER adopt AFTER INSERT ON numbers.stock REFERENCING NEW TABLE AS changed EXECUTE FUNCTION numbers.adopt();
CREATE TRIGGER count_added AFTER INSERT ON numbers.stock REFERENCING NEW TABLE AS changed EXECUTE FUNCTION numbers.count_stock();
CREATE TRIGGER count_removed AFTER DELETE ON numbers.stock REFERENCING OLD TABLE AS changed EXECUTE FUNCTION numbers.count_stock();
CREATE TRIGGER number_stays BEFORE UPDATE OF number ON numbers.stock EXECUTE FUNCTION platform.refuse('a number never changes');
CREATE TRIGGER audit AFTER UPDATE ON numbers.stock FOR EACH ROW
    WHEN ((OLD.held_by, OLD.held_until, OLD.waived_through) IS DISTINCT FROM (NEW.held_by, NEW.held_until, NEW.waived_through)) EXECUTE FUNCTION audit.record();
CREATE CONSTRAINT TRIGGER stock AFTER INSERT OR UPDATE OR DELETE ON telco.dids DEFERRABLE FOR EACH ROW EXECUTE FUNCTION numbers.guard();

-- A request to bring numbers from another carrier.
CREATE TABLE numbers.ports (
    reseller_id     integer NOT NULL,
    subscription_id integer NOT NULL,
    id              integer NOT NULL GENERATED ALWAYS AS IDENTITY,
    public_id       uuid NOT NULL UNIQUE DEFAULT gen_random_uuid(),
    numbers         text[] NOT NULL CHECK (array_to_string(numbers, ',') ~ '^\+55[0-9]{8,11}(,\+55[0-9]{8,11})*$'),
    donor           text NOT NULL,
    -- Whose the numbers are in the donor's records.
    legal_name      text NOT NULL,
    document        text NOT NULL CHECK (platform.valid_tax_id(document)),
    state           text NOT NULL CHECK (state IN ('requested', 'submitted', 'scheduled', 'completed', 'rejected', 'cancelled')),
    ticket          text NOT NULL DEFAULT '',
    requested_on    date NOT NULL,
    wanted_on       date,
    scheduled_on    date CHECK (scheduled_on IS NOT NULL OR state <> 'scheduled'),
    ended_on        date CHECK ((ended_on IS NOT NULL) = (state IN ('completed', 'rejected', 'cancelled'))),
    created_at      timestamptz NOT NULL DEFAULT clock_timestamp(),
    updated_at      timestamptz NOT NULL,
    PRIMARY KEY (reseller_id, subscription_id, id),
    FOREIGN KEY (reseller_id, subscription_id) REFERENCES customers.subscriptions
);
CREATE INDEX ON numbers.ports (id);
CREATE INDEX ON numbers.ports (reseller_id, id);
CREATE TRIGGER ending_stays BEFORE UPDATE ON numbers.ports FOR EACH ROW WHEN (OLD.state IN ('completed', 'cancelled'))
    EXECUTE FUNCTION platform.refuse('a request that was completed or cancelled never changes');

CREATE TABLE numbers.port_events (
    reseller_id     integer NOT NULL,
    subscription_id integer NOT NULL,
    port_id         integer NOT NULL,
    id              integer NOT NULL GENERATED ALWAYS AS IDENTITY,
    kind            text NOT NULL CHECK (kind IN ('requested', 'submitted', 'scheduled', 'completed', 'rejected', 'cancelled', 'attached', 'detached', 'purged')),
    -- The day that was scheduled, or on which the numbers came.
    day             date,
    note            text NOT NULL,
    actor           text NOT NULL DEFAULT platform.actor(),
    created_at      timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (reseller_id, subscription_id, port_id, id),
    FOREIGN KEY (reseller_id, subscription_id, port_id) REFERENCES numbers.ports
);

-- The name and the size are repeated here, since customers cannot read files.objects.
CREATE TABLE numbers.port_files (
    reseller_id     integer NOT NULL,
    subscription_id integer NOT NULL,
    port_id         integer NOT NULL,
    file_id         uuid NOT NULL UNIQUE,
    name            text NOT NULL,
    size            bigint NOT NULL,
    added_on        date NOT NULL,
    created_at      timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (reseller_id, subscription_id, port_id, file_id),
    FOREIGN KEY (reseller_id, subscription_id, port_id) REFERENCES numbers.ports
);

SELECT platform.protect('numbers.stock', 'numbers.areas', 'numbers.ports', 'numbers.port_events', 'numbers.port_files');
SELECT platform.append_only('numbers.port_events');
SELECT audit.watch('numbers.areas', 'numbers.ports');
SELECT platform.allow('reseller', 'numbers.stock', 'SELECT', $$state = 'free' OR reseller_id = platform.reseller_id()$$);
SELECT platform.allow('reseller', 'numbers.areas', 'SELECT', 'true');
SELECT platform.allow_reseller(own) FROM unnest('{numbers.ports,numbers.port_events,numbers.port_files}'::regclass[]) own;
SELECT platform.allow_subscriber('numbers.ports'), platform.allow_subscriber('numbers.port_files'), platform.allow_subscriber('numbers.port_events', '{actor}');
SELECT integration.announce('port.changed', 'A request to port numbers in was made, or has moved a step',
    'numbers.ports', 'INSERT OR UPDATE OF state', '{public_id,numbers,state,scheduled_on,ended_on}');

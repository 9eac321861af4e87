-- The guarantees that tables share. Each later migration declares a table and then names
-- the guarantees that hold for it. Migrations run as the carrier role, which owns everything.

-- +goose Up
CREATE SCHEMA platform;
CREATE EXTENSION IF NOT EXISTS btree_gist WITH SCHEMA platform;

-- Roles ---------------------------------------------------------------------------------------

-- +goose StatementBegin
-- Every transaction calls these two. In SQL they would be planned anew each time.
CREATE FUNCTION platform.role(kind text) RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT regexp_replace(pg_get_userbyid(nspowner), 'carrier$', kind) FROM pg_namespace WHERE nspname = 'platform');
END $$;

-- Every setting ends with the transaction, so a pooled connection carries nothing over.
CREATE FUNCTION platform.act_as(kind text, reseller_id integer, customer_id integer, actor text, via text)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM set_config('tronco.reseller_id', reseller_id::text, true),
            set_config('tronco.customer_id', customer_id::text, true),
            set_config('tronco.actor', actor, true),
            set_config('tronco.via', via, true),
            set_config('role', platform.role(kind), true);
END $$;

CREATE FUNCTION platform.reseller_id() RETURNS integer LANGUAGE sql STABLE AS $$
    SELECT nullif(current_setting('tronco.reseller_id', true), '')::integer
$$;

CREATE FUNCTION platform.customer_id() RETURNS integer LANGUAGE sql STABLE AS $$
    SELECT nullif(current_setting('tronco.customer_id', true), '')::integer
$$;

-- A change made straight in SQL names no actor, and is put down to the database user.
CREATE FUNCTION platform.actor() RETURNS text LANGUAGE sql STABLE AS $$
    SELECT coalesce(nullif(current_setting('tronco.actor', true), ''), session_user)
$$;

CREATE FUNCTION platform.via() RETURNS text LANGUAGE sql STABLE AS $$
    SELECT coalesce(nullif(current_setting('tronco.via', true), ''), 'sql')
$$;

-- Row-level security ----------------------------------------------------------------------------

-- Gives a tenant role the rows that match a condition, without the hidden columns.
CREATE FUNCTION platform.allow(kind text, target regclass, privileges text, rows_that text, hidden text[] DEFAULT '{}')
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('GRANT USAGE ON SCHEMA platform, %s TO %I',
        (SELECT relnamespace::regnamespace FROM pg_class WHERE oid = target), platform.role(kind));
    IF hidden <> '{}' THEN
        SELECT format('%s (%s)', privileges, string_agg(quote_ident(attname), ', ')) INTO privileges
        FROM pg_attribute
        WHERE attrelid = target AND attnum > 0 AND NOT attisdropped AND attname <> ALL (hidden);
    END IF;
    EXECUTE format('GRANT %s ON %s TO %I', privileges, target, platform.role(kind));
    EXECUTE format('CREATE POLICY %I ON %s TO %I USING (%s)', kind, target, platform.role(kind), rows_that);
END $$;

CREATE FUNCTION platform.allow_reseller(target regclass, privileges text DEFAULT 'SELECT')
RETURNS void LANGUAGE sql AS $$
    SELECT platform.allow('reseller', target, privileges, 'reseller_id = platform.reseller_id()')
$$;

-- The subquery is itself under row-level security, so it yields the one customer's subscriptions.
CREATE FUNCTION platform.allow_subscriber(target regclass, hidden text[] DEFAULT '{}')
RETURNS void LANGUAGE sql AS $$
    SELECT platform.allow('customer', target, 'SELECT',
        'reseller_id = platform.reseller_id() AND subscription_id IN (SELECT id FROM customers.subscriptions)', hidden)
$$;

-- Times -----------------------------------------------------------------------------------------

-- Checked once per statement, which keeps COPY fast. Only the clock gives a time inside the statement.
CREATE FUNCTION platform.check_creation_times() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    checked_at timestamptz := clock_timestamp();
BEGIN
    IF EXISTS (SELECT FROM inserted WHERE created_at <= statement_timestamp() OR created_at > checked_at) THEN
        RAISE check_violation USING MESSAGE = format('%s.created_at is set by the database', TG_TABLE_NAME);
    END IF;
    RETURN NULL;
END $$;

CREATE FUNCTION platform.touch() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.updated_at := CASE TG_OP WHEN 'INSERT' THEN NEW.created_at ELSE clock_timestamp() END;
    RETURN NEW;
END $$;

CREATE FUNCTION platform.refuse() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE restrict_violation USING MESSAGE = format('%s.%s: %s', TG_TABLE_SCHEMA, TG_TABLE_NAME, TG_ARGV[0]);
END $$;

-- What every table gets: row-level security, and times that only the database can set.
CREATE FUNCTION platform.protect(VARIADIC targets regclass[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    target regclass;
    columns name[];
BEGIN
    FOREACH target IN ARRAY targets LOOP
        EXECUTE format('ALTER TABLE %s ENABLE ROW LEVEL SECURITY', target);
        SELECT array_agg(attname) INTO columns FROM pg_attribute WHERE attrelid = target;
        IF 'created_at' = ANY (columns) THEN
            EXECUTE format($sql$
                CREATE TRIGGER creation_time AFTER INSERT ON %1$s REFERENCING NEW TABLE AS inserted
                    EXECUTE FUNCTION platform.check_creation_times();
                CREATE TRIGGER creation_time_stays BEFORE UPDATE OF created_at ON %1$s
                    EXECUTE FUNCTION platform.refuse('created_at is set by the database')$sql$, target);
        END IF;
        IF 'updated_at' = ANY (columns) THEN
            EXECUTE format('CREATE TRIGGER touch BEFORE INSERT OR UPDATE ON %s FOR EACH ROW
                EXECUTE FUNCTION platform.touch()', target);
        END IF;
        IF 'deleted_at' = ANY (columns) THEN
            EXECUTE format($sql$CREATE TRIGGER soft_deletion BEFORE DELETE OR TRUNCATE ON %s
                EXECUTE FUNCTION platform.refuse('rows are not deleted; set deleted_at')$sql$, target);
        END IF;
    END LOOP;
END $$;

-- Rows are only ever added. The columns named may still change.
CREATE FUNCTION platform.append_only(target regclass, changing text[] DEFAULT '{}') RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format($sql$CREATE TRIGGER append_only BEFORE UPDATE OF %s OR DELETE OR TRUNCATE ON %s
        EXECUTE FUNCTION platform.refuse('entries never change; a mistake is fixed by a new one')$sql$,
        (SELECT string_agg(quote_ident(attname), ', ') FROM pg_attribute
         WHERE attrelid = target AND attnum > 0 AND NOT attisdropped AND attname <> ALL (changing)),
        target);
END $$;

-- Dated rows --------------------------------------------------------------------------------------

-- Rows hold for [valid_from, valid_until), and two with the same key never share a day.
-- The rule can be deferred, so that one transaction may move a boundary in two steps.
CREATE FUNCTION platform.dated(target regclass, key text[] DEFAULT '{}') RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    name text := (SELECT relname FROM pg_class WHERE oid = target);
BEGIN
    EXECUTE format('ALTER TABLE %s
        ADD CONSTRAINT %I CHECK (valid_until IS NULL OR valid_until > valid_from),
        ADD CONSTRAINT %I EXCLUDE USING gist (%s daterange(valid_from, valid_until) WITH &&) DEFERRABLE',
        target, name || '_period', name || '_no_overlap',
        (SELECT string_agg(format('%I WITH =, ', part), '') FROM unnest(key) part));
END $$;

-- A child's period lies inside that of its parent, whichever of the two is written.
CREATE FUNCTION platform.inside(child regclass, parent regclass, parent_column text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    name text := (SELECT relname || '_inside' FROM pg_class WHERE oid = child);
BEGIN
    EXECUTE format($sql$
        CREATE FUNCTION %1$s_inside() RETURNS trigger LANGUAGE plpgsql AS $check$
        DECLARE
            parent_id integer;
            outer_period daterange;
        BEGIN
            IF TG_ARGV[0] = 'parent' THEN parent_id := NEW.id; ELSE parent_id := NEW.%3$I; END IF;
            -- The lock makes a new child and a shortened parent take turns.
            SELECT daterange(valid_from, valid_until) INTO outer_period FROM %2$s
            WHERE reseller_id = NEW.reseller_id AND id = parent_id FOR SHARE;
            IF EXISTS (SELECT FROM %1$s WHERE reseller_id = NEW.reseller_id AND %3$I = parent_id
                       AND NOT daterange(valid_from, valid_until) <@ outer_period) THEN
                RAISE check_violation USING MESSAGE = 'a row of %1$s must lie inside the period of its row of %2$s';
            END IF;
            RETURN NULL;
        END $check$;
        CREATE CONSTRAINT TRIGGER %4$I AFTER INSERT OR UPDATE ON %1$s
            DEFERRABLE FOR EACH ROW EXECUTE FUNCTION %1$s_inside('child');
        CREATE CONSTRAINT TRIGGER %4$I AFTER UPDATE OF valid_from, valid_until ON %2$s
            DEFERRABLE FOR EACH ROW EXECUTE FUNCTION %1$s_inside('parent')$sql$,
        child, parent, parent_column, name);
END $$;

-- The books lock ----------------------------------------------------------------------------------

-- Whoever posts calls or money shares this lock. A change of terms and a close take it alone.
CREATE FUNCTION platform.lock_books(alone boolean) RETURNS void LANGUAGE sql AS $$
    SELECT CASE WHEN alone THEN pg_advisory_xact_lock(7500, 1) ELSE pg_advisory_xact_lock_shared(7500, 1) END
$$;

-- Text as a search takes it: in small letters, and without Portuguese's accents.
CREATE FUNCTION platform.folded(value text) RETURNS text LANGUAGE sql IMMUTABLE STRICT AS $$
    SELECT lower(translate(value, 'áàâãäéèêëíìîïóòôõöúùûüçñÁÀÂÃÄÉÈÊËÍÌÎÏÓÒÔÕÖÚÙÛÜÇÑ', 'aaaaaeeeeiiiiooooouuuucnaaaaaeeeeiiiiooooouuuucn') COLLATE "C")
$$;

-- Documents -----------------------------------------------------------------------------------

-- A CPF, or a CNPJ with or without letters, whose check digits match.
CREATE FUNCTION platform.valid_tax_id(id text) RETURNS boolean LANGUAGE plpgsql IMMUTABLE STRICT AS $$
DECLARE
    weights integer := CASE length(id) WHEN 11 THEN 10 ELSE 8 END;
    total integer;
BEGIN
    IF id !~ '^([0-9]{11}|[0-9A-Z]{12}[0-9]{2})$' OR id = repeat(left(id, 1), length(id)) THEN
        RETURN false;
    END IF;
    FOR digit IN length(id) - 1 .. length(id) LOOP
        total := 0;
        FOR back IN 1 .. digit - 1 LOOP
            total := total + (ascii(substr(id, digit - back, 1)) - 48) * (2 + (back - 1) % weights);
        END LOOP;
        IF total * 10 % 11 % 10 <> substr(id, digit, 1)::integer THEN
            RETURN false;
        END IF;
    END LOOP;
    RETURN true;
END $$;
-- +goose StatementEnd

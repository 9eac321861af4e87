-- A reseller's sales organisation, on any day. Its members are the reseller's users.

-- +goose Up
CREATE SCHEMA network;

-- Who and what there is. Each has a code, by which people name it ----------------------------------

CREATE TABLE network.teams (
    reseller_id integer NOT NULL REFERENCES tenancy.resellers,
    id          integer NOT NULL GENERATED ALWAYS AS IDENTITY,
    code        text NOT NULL CHECK (code <> '' AND code = lower(code)),
    name        text NOT NULL CHECK (name <> ''),
    created_at  timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (reseller_id, id),
    UNIQUE (reseller_id, code)
);

CREATE TABLE network.brokers (
    reseller_id integer NOT NULL REFERENCES tenancy.resellers,
    id          integer NOT NULL GENERATED ALWAYS AS IDENTITY,
    code        text NOT NULL CHECK (code <> '' AND code = lower(code)),
    name        text NOT NULL CHECK (name <> ''),
    created_at  timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (reseller_id, id),
    UNIQUE (reseller_id, code)
);

CREATE TABLE network.companies (
    reseller_id integer NOT NULL REFERENCES tenancy.resellers,
    id          integer NOT NULL GENERATED ALWAYS AS IDENTITY,
    code        text NOT NULL CHECK (platform.valid_tax_id(code) AND length(code) = 14),
    name        text NOT NULL CHECK (name <> ''),
    created_at  timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (reseller_id, id),
    UNIQUE (reseller_id, code)
);

CREATE TABLE network.persons (
    reseller_id integer NOT NULL REFERENCES tenancy.resellers,
    id          integer NOT NULL GENERATED ALWAYS AS IDENTITY,
    code        text NOT NULL CHECK (platform.valid_tax_id(code) AND length(code) = 11),
    name        text NOT NULL CHECK (name <> ''),
    created_at  timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (reseller_id, id),
    UNIQUE (reseller_id, code)
);

CREATE TABLE network.institutions (
    reseller_id integer NOT NULL REFERENCES tenancy.resellers,
    id          integer NOT NULL GENERATED ALWAYS AS IDENTITY,
    code        text NOT NULL CHECK (code <> '' AND code = lower(code)),
    name        text NOT NULL CHECK (name <> ''),
    created_at  timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (reseller_id, id),
    UNIQUE (reseller_id, code)
);

-- A company's account at an institution.
CREATE TABLE network.accounts (
    reseller_id    integer NOT NULL,
    id             integer NOT NULL GENERATED ALWAYS AS IDENTITY,
    code           text NOT NULL CHECK (code <> '' AND code = lower(code)),
    name           text NOT NULL CHECK (name <> ''),
    company_id     integer NOT NULL,
    institution_id integer NOT NULL,
    created_at     timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (reseller_id, id),
    UNIQUE (reseller_id, code),
    UNIQUE (reseller_id, company_id, institution_id),
    FOREIGN KEY (reseller_id, company_id) REFERENCES network.companies,
    FOREIGN KEY (reseller_id, institution_id) REFERENCES network.institutions
);

-- A login at an institution, which is its name. There is no place for its password.
CREATE TABLE network.bank_users (
    reseller_id    integer NOT NULL,
    id             integer NOT NULL GENERATED ALWAYS AS IDENTITY,
    code           text NOT NULL CHECK (code <> '' AND code = lower(code)),
    name           text NOT NULL CHECK (name <> ''),
    institution_id integer NOT NULL,
    created_at     timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (reseller_id, id),
    UNIQUE (reseller_id, code),
    UNIQUE (reseller_id, institution_id, name),
    FOREIGN KEY (reseller_id, institution_id) REFERENCES network.institutions
);

CREATE VIEW network.entries WITH (security_invoker) AS
          SELECT 'members'::text AS kind, reseller_id, id, email AS code, coalesce(nullif(name, ''), email) AS name, NULL::integer AS company_id, NULL::integer AS institution_id
          FROM identity.users WHERE scope = 'reseller'
UNION ALL SELECT 'teams', reseller_id, id, code, name, NULL::integer, NULL::integer FROM network.teams
UNION ALL SELECT 'brokers', reseller_id, id, code, name, NULL::integer, NULL::integer FROM network.brokers
UNION ALL SELECT 'companies', reseller_id, id, code, name, NULL::integer, NULL::integer FROM network.companies
UNION ALL SELECT 'persons', reseller_id, id, code, name, NULL::integer, NULL::integer FROM network.persons
UNION ALL SELECT 'institutions', reseller_id, id, code, name, NULL::integer, NULL::integer FROM network.institutions
UNION ALL SELECT 'accounts', reseller_id, id, code, name, company_id, institution_id FROM network.accounts
UNION ALL SELECT 'bank_users', reseller_id, id, code, name, NULL::integer, institution_id FROM network.bank_users;

-- The eleven dated tables ---------------------------------------------------------------------------

CREATE TABLE network.membership_teams (
    reseller_id integer NOT NULL,
    id          integer NOT NULL GENERATED ALWAYS AS IDENTITY,
    team_id     integer NOT NULL,
    member_id   integer NOT NULL,
    -- In the key, so that a customer's user cannot be a member.
    scope       text NOT NULL DEFAULT 'reseller' CHECK (scope = 'reseller'),
    valid_from  date NOT NULL,
    valid_until date,
    created_at  timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (reseller_id, id),
    FOREIGN KEY (reseller_id, team_id) REFERENCES network.teams,
    FOREIGN KEY (reseller_id, member_id, scope) REFERENCES identity.users (reseller_id, id, scope)
);

-- Each of the two is in a team for all of the period, which need not be the same team.
CREATE TABLE network.team_hierarchies (
    reseller_id      integer NOT NULL,
    id               integer NOT NULL GENERATED ALWAYS AS IDENTITY,
    subordinate_id   integer NOT NULL,
    team_id          integer NOT NULL,
    superior_id      integer NOT NULL,
    superior_team_id integer NOT NULL,
    valid_from       date NOT NULL,
    valid_until      date,
    created_at       timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (reseller_id, id)
);

CREATE TABLE network.membership_portfolios (
    reseller_id integer NOT NULL,
    id          integer NOT NULL GENERATED ALWAYS AS IDENTITY,
    team_id     integer NOT NULL,
    member_id   integer NOT NULL,
    broker_id   integer NOT NULL,
    valid_from  date NOT NULL,
    valid_until date,
    created_at  timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (reseller_id, id),
    UNIQUE (reseller_id, broker_id, valid_from, id),
    UNIQUE (reseller_id, broker_id, valid_until, id),
    FOREIGN KEY (reseller_id, broker_id) REFERENCES network.brokers
);

-- The one record of who holds which role is identity's, with its CHECK and its EXCLUDE. This can be written too.
CREATE VIEW network.membership_access_profiles WITH (security_invoker) AS
SELECT reseller_id, id, user_id AS member_id, role AS profile, scope, valid_from, valid_until, created_at FROM identity.user_roles WHERE scope = 'reseller'
WITH CHECK OPTION;
ALTER VIEW network.membership_access_profiles ALTER COLUMN scope SET DEFAULT 'reseller';
CREATE INDEX ON identity.user_roles (reseller_id, id);

CREATE TABLE network.membership_brokers (
    reseller_id integer NOT NULL,
    id          integer NOT NULL GENERATED ALWAYS AS IDENTITY,
    member_id   integer NOT NULL,
    scope       text NOT NULL DEFAULT 'reseller' CHECK (scope = 'reseller'),
    broker_id   integer NOT NULL,
    valid_from  date NOT NULL,
    valid_until date,
    created_at  timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (reseller_id, id),
    FOREIGN KEY (reseller_id, member_id, scope) REFERENCES identity.users (reseller_id, id, scope),
    FOREIGN KEY (reseller_id, broker_id) REFERENCES network.brokers,
    CONSTRAINT membership_brokers_one_login EXCLUDE USING gist (reseller_id WITH =, broker_id WITH =, daterange(valid_from, valid_until) WITH &&) DEFERRABLE
);

CREATE TABLE network.tenant_broker_accounts (
    reseller_id integer NOT NULL,
    id          integer NOT NULL GENERATED ALWAYS AS IDENTITY,
    broker_id   integer NOT NULL,
    valid_from  date NOT NULL,
    valid_until date,
    created_at  timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (reseller_id, id),
    FOREIGN KEY (reseller_id, broker_id) REFERENCES network.brokers
);

CREATE TABLE network.broker_affiliations (
    reseller_id integer NOT NULL,
    id          integer NOT NULL GENERATED ALWAYS AS IDENTITY,
    broker_id   integer NOT NULL,
    company_id  integer NOT NULL,
    valid_from  date NOT NULL,
    valid_until date,
    created_at  timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (reseller_id, id),
    FOREIGN KEY (reseller_id, broker_id) REFERENCES network.brokers,
    FOREIGN KEY (reseller_id, company_id) REFERENCES network.companies
);

CREATE TABLE network.company_ownerships (
    reseller_id integer NOT NULL,
    id          integer NOT NULL GENERATED ALWAYS AS IDENTITY,
    company_id  integer NOT NULL,
    person_id   integer NOT NULL,
    share_pct   numeric(7, 4) NOT NULL CHECK (share_pct > 0 AND share_pct <= 100),
    valid_from  date NOT NULL,
    valid_until date,
    created_at  timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (reseller_id, id),
    FOREIGN KEY (reseller_id, company_id) REFERENCES network.companies,
    FOREIGN KEY (reseller_id, person_id) REFERENCES network.persons
);

CREATE TABLE network.broker_store_codes (
    reseller_id    integer NOT NULL,
    id             integer NOT NULL GENERATED ALWAYS AS IDENTITY,
    broker_id      integer NOT NULL,
    institution_id integer NOT NULL,
    code           text NOT NULL CHECK (code <> ''),
    valid_from     date NOT NULL,
    valid_until    date,
    created_at     timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (reseller_id, id),
    FOREIGN KEY (reseller_id, broker_id) REFERENCES network.brokers,
    FOREIGN KEY (reseller_id, institution_id) REFERENCES network.institutions
);

CREATE TABLE network.team_financial_institution_accounts (
    reseller_id integer NOT NULL,
    id          integer NOT NULL GENERATED ALWAYS AS IDENTITY,
    team_id     integer NOT NULL,
    account_id  integer NOT NULL,
    valid_from  date NOT NULL,
    valid_until date,
    created_at  timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (reseller_id, id),
    FOREIGN KEY (reseller_id, team_id) REFERENCES network.teams,
    FOREIGN KEY (reseller_id, account_id) REFERENCES network.accounts
);

CREATE TABLE network.bank_user_assignments (
    reseller_id  integer NOT NULL,
    id           integer NOT NULL GENERATED ALWAYS AS IDENTITY,
    bank_user_id integer NOT NULL,
    broker_id    integer NOT NULL,
    valid_from   date NOT NULL,
    valid_until  date,
    created_at   timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (reseller_id, id),
    UNIQUE (reseller_id, bank_user_id, valid_from, id),
    UNIQUE (reseller_id, bank_user_id, valid_until, id),
    FOREIGN KEY (reseller_id, bank_user_id) REFERENCES network.bank_users,
    FOREIGN KEY (reseller_id, broker_id) REFERENCES network.brokers
);

SELECT platform.dated(('network.' || name)::regclass, ('{reseller_id,' || key || '}')::text[]) FROM (VALUES
    ('membership_teams', 'team_id,member_id'), ('team_hierarchies', 'subordinate_id,superior_id'), ('membership_portfolios', 'broker_id'),
    ('membership_brokers', 'member_id'), ('tenant_broker_accounts', 'broker_id'), ('broker_affiliations', 'broker_id'), ('company_ownerships', 'company_id,person_id'),
    ('broker_store_codes', 'broker_id,institution_id'), ('team_financial_institution_accounts', 'team_id,account_id'), ('bank_user_assignments', 'bank_user_id')
) dated (name, key);
ALTER TABLE network.membership_teams RENAME CONSTRAINT membership_teams_no_overlap TO membership_team_no_overlap;
ALTER TABLE network.team_hierarchies RENAME CONSTRAINT team_hierarchies_no_overlap TO team_hierarchy_edge_no_overlap;
ALTER TABLE network.team_financial_institution_accounts RENAME CONSTRAINT team_financial_institution_accounts_no_overlap TO team_fi_service_no_overlap;

-- For each column that names an entry, an index that gives its rows in the lists' order.
-- +goose StatementBegin
DO $$
DECLARE
    named record;
BEGIN
    FOR named IN SELECT a.attrelid::regclass AS target, a.attname FROM pg_attribute a JOIN pg_class c ON c.oid = a.attrelid
        WHERE c.relnamespace = 'network'::regnamespace AND c.relkind = 'r' AND a.attname LIKE '%\_id' AND a.attname <> 'reseller_id'
        AND EXISTS (SELECT FROM pg_attribute WHERE attrelid = c.oid AND attname = 'valid_from') ORDER BY c.relname, a.attnum
    LOOP
        EXECUTE format('CREATE INDEX ON %s (reseller_id, %I, id)', named.target, named.attname);
    END LOOP;
END $$;
-- +goose StatementEnd
-- An edge is found by either end, and so through a set of IDs. An index keeps its order for a set only in its first column.
CREATE INDEX ON network.team_hierarchies (id);

-- Transfers. The day is in both keys, so the source ends and the target starts on it for as long as the link exists ----------

CREATE TABLE network.portfolio_transfers (
    reseller_id    integer NOT NULL,
    broker_id      integer NOT NULL,
    transferred_on date NOT NULL,
    source_id      integer NOT NULL,
    target_id      integer NOT NULL,
    created_at     timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (reseller_id, target_id),
    UNIQUE (reseller_id, source_id),
    CONSTRAINT portfolio_transfers_close_their_source FOREIGN KEY (reseller_id, broker_id, transferred_on, source_id)
        REFERENCES network.membership_portfolios (reseller_id, broker_id, valid_until, id) DEFERRABLE,
    CONSTRAINT portfolio_transfers_open_their_target FOREIGN KEY (reseller_id, broker_id, transferred_on, target_id)
        REFERENCES network.membership_portfolios (reseller_id, broker_id, valid_from, id) DEFERRABLE
);

CREATE TABLE network.bank_user_transfers (
    reseller_id    integer NOT NULL,
    bank_user_id   integer NOT NULL,
    transferred_on date NOT NULL,
    source_id      integer NOT NULL,
    target_id      integer NOT NULL,
    created_at     timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (reseller_id, target_id),
    UNIQUE (reseller_id, source_id),
    CONSTRAINT bank_user_transfers_close_their_source FOREIGN KEY (reseller_id, bank_user_id, transferred_on, source_id)
        REFERENCES network.bank_user_assignments (reseller_id, bank_user_id, valid_until, id) DEFERRABLE,
    CONSTRAINT bank_user_transfers_open_their_target FOREIGN KEY (reseller_id, bank_user_id, transferred_on, target_id)
        REFERENCES network.bank_user_assignments (reseller_id, bank_user_id, valid_from, id) DEFERRABLE
);

-- A member who leaves, until the day has come and their open proposals have gone to their successor.
CREATE TABLE network.departures (
    reseller_id  integer NOT NULL,
    member_id    integer NOT NULL,
    successor_id integer NOT NULL,
    leaves_on    date NOT NULL,
    PRIMARY KEY (reseller_id, member_id),
    FOREIGN KEY (reseller_id, member_id) REFERENCES identity.users,
    FOREIGN KEY (reseller_id, successor_id) REFERENCES identity.users
);

-- All eleven side by side, for timelines and refusals. A column that a table lacks is NULL.
CREATE VIEW network.rows WITH (security_invoker) AS
SELECT 'membership_teams'::text AS table_name, reseller_id, id, valid_from, valid_until,
    team_id, member_id, NULL::int AS subordinate_id, NULL::int AS superior_id, NULL::int AS superior_team_id, NULL::int AS broker_id, NULL::int AS company_id,
    NULL::int AS person_id, NULL::int AS institution_id, NULL::int AS account_id, NULL::int AS bank_user_id, NULL::text AS profile, NULL::numeric(7, 4) AS share_pct, NULL::text AS code
FROM network.membership_teams
UNION ALL SELECT 'team_hierarchies', reseller_id, id, valid_from, valid_until,
    team_id, NULL::int, subordinate_id, superior_id, superior_team_id, NULL::int, NULL::int, NULL::int, NULL::int, NULL::int, NULL::int, NULL::text, NULL::numeric(7, 4), NULL::text
FROM network.team_hierarchies
UNION ALL SELECT 'membership_portfolios', reseller_id, id, valid_from, valid_until,
    team_id, member_id, NULL::int, NULL::int, NULL::int, broker_id, NULL::int, NULL::int, NULL::int, NULL::int, NULL::int, NULL::text, NULL::numeric(7, 4), NULL::text
FROM network.membership_portfolios
UNION ALL SELECT 'membership_access_profiles', reseller_id, id, valid_from, valid_until,
    NULL::int, member_id, NULL::int, NULL::int, NULL::int, NULL::int, NULL::int, NULL::int, NULL::int, NULL::int, NULL::int, profile, NULL::numeric(7, 4), NULL::text
FROM network.membership_access_profiles
UNION ALL SELECT 'membership_brokers', reseller_id, id, valid_from, valid_until,
    NULL::int, member_id, NULL::int, NULL::int, NULL::int, broker_id, NULL::int, NULL::int, NULL::int, NULL::int, NULL::int, NULL::text, NULL::numeric(7, 4), NULL::text
FROM network.membership_brokers
UNION ALL SELECT 'tenant_broker_accounts', reseller_id, id, valid_from, valid_until,
    NULL::int, NULL::int, NULL::int, NULL::int, NULL::int, broker_id, NULL::int, NULL::int, NULL::int, NULL::int, NULL::int, NULL::text, NULL::numeric(7, 4), NULL::text
FROM network.tenant_broker_accounts
UNION ALL SELECT 'broker_affiliations', reseller_id, id, valid_from, valid_until,
    NULL::int, NULL::int, NULL::int, NULL::int, NULL::int, broker_id, company_id, NULL::int, NULL::int, NULL::int, NULL::int, NULL::text, NULL::numeric(7, 4), NULL::text
FROM network.broker_affiliations
UNION ALL SELECT 'company_ownerships', reseller_id, id, valid_from, valid_until,
    NULL::int, NULL::int, NULL::int, NULL::int, NULL::int, NULL::int, company_id, person_id, NULL::int, NULL::int, NULL::int, NULL::text, share_pct, NULL::text
FROM network.company_ownerships
UNION ALL SELECT 'broker_store_codes', reseller_id, id, valid_from, valid_until,
    NULL::int, NULL::int, NULL::int, NULL::int, NULL::int, broker_id, NULL::int, NULL::int, institution_id, NULL::int, NULL::int, NULL::text, NULL::numeric(7, 4), code
FROM network.broker_store_codes
UNION ALL SELECT 'team_financial_institution_accounts', reseller_id, id, valid_from, valid_until,
    team_id, NULL::int, NULL::int, NULL::int, NULL::int, NULL::int, NULL::int, NULL::int, NULL::int, account_id, NULL::int, NULL::text, NULL::numeric(7, 4), NULL::text
FROM network.team_financial_institution_accounts
UNION ALL SELECT 'bank_user_assignments', reseller_id, id, valid_from, valid_until,
    NULL::int, NULL::int, NULL::int, NULL::int, NULL::int, broker_id, NULL::int, NULL::int, NULL::int, NULL::int, bank_user_id, NULL::text, NULL::numeric(7, 4), NULL::text
FROM network.bank_user_assignments;

CREATE VIEW network.transfers WITH (security_invoker) AS
          SELECT 'membership_portfolios'::text AS table_name, reseller_id, transferred_on, source_id, target_id FROM network.portfolio_transfers
UNION ALL SELECT 'bank_user_assignments', reseller_id, transferred_on, source_id, target_id FROM network.bank_user_transfers;

-- Rules that span rows ------------------------------------------------------------------------------

-- One row for each reseller, which every writer of those rules first updates. Under READ COMMITTED the second then waits, and sees
-- the first's rows. Above it, where a lock would leave the second with its old snapshot, the update fails to serialise.
CREATE TABLE network.turns (
    reseller_id integer PRIMARY KEY REFERENCES tenancy.resellers,
    taken_by    xid8 NOT NULL
);

-- +goose StatementBegin
CREATE FUNCTION network.take_turn(reseller integer) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO network.turns AS t VALUES (reseller, pg_current_xact_id())
    ON CONFLICT (reseller_id) DO UPDATE SET taken_by = excluded.taken_by WHERE t.taken_by <> excluded.taken_by;
END $$;

CREATE FUNCTION network.wait_for_turn() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF NEW.reseller_id <> OLD.reseller_id THEN
        RAISE check_violation USING MESSAGE = 'a row stays with its reseller';
    END IF;
    PERFORM network.take_turn(coalesce(NEW.reseller_id, OLD.reseller_id));
    RETURN coalesce(NEW, OLD);
END $$;

-- The first days of a period on which a member is not in a team, or NULL. Adjoining memberships count as one.
CREATE FUNCTION network.gap(reseller integer, team integer, member integer, days daterange) RETURNS daterange LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT outside FROM unnest(multirange(days) - (
        SELECT coalesce(range_agg(daterange(valid_from, valid_until)), '{}') FROM network.membership_teams
        WHERE reseller_id = reseller AND member_id = member AND team_id = team)) outside LIMIT 1);
END $$;

-- The edge by which a member's superior comes back to report to them, and on which days. It walks upward, keeping only the days that a whole path holds.
CREATE FUNCTION network.cycle_through(reseller integer, edge integer) RETURNS TABLE (closing_id integer, days daterange) LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN QUERY WITH RECURSIVE walk (start, reached, last_edge, held) AS (
        SELECT subordinate_id, superior_id, id, daterange(valid_from, valid_until) FROM network.team_hierarchies WHERE reseller_id = reseller AND id = edge
        UNION
        SELECT w.start, up.superior_id, up.id, w.held * up.period FROM walk w, LATERAL (
            SELECT superior_id, id, daterange(valid_from, valid_until) AS period FROM network.team_hierarchies
            WHERE reseller_id = reseller AND subordinate_id = w.reached OFFSET 0) up
        WHERE w.reached <> w.start AND w.held && up.period
    )
    SELECT last_edge, held FROM walk WHERE reached = start LIMIT 1;
END $$;

-- The first day on which a company's shares add up to more than all of it, or NULL.
CREATE FUNCTION network.oversold_on(reseller integer, company integer) RETURNS date LANGUAGE sql STABLE AS $$
    SELECT min(a.valid_from) FROM network.company_ownerships a WHERE a.reseller_id = reseller AND a.company_id = company AND 100 < (
        SELECT sum(b.share_pct) FROM network.company_ownerships b
        WHERE b.reseller_id = reseller AND b.company_id = company AND daterange(b.valid_from, b.valid_until) @> a.valid_from)
$$;
-- +goose StatementEnd

-- Each row that needs a membership, and its first days without one. Where all is well, every gap is NULL.
CREATE VIEW network.dependants WITH (security_invoker) AS
SELECT d.table_name, d.reseller_id, d.id, d.team_id, d.member_id, d.days, network.gap(d.reseller_id, d.team_id, d.member_id, d.days) AS gap FROM (
              SELECT 'membership_portfolios'::text AS table_name, reseller_id, id, team_id, member_id, daterange(valid_from, valid_until) AS days FROM network.membership_portfolios
    UNION ALL SELECT 'team_hierarchies', reseller_id, id, team_id, subordinate_id, daterange(valid_from, valid_until) FROM network.team_hierarchies
    UNION ALL SELECT 'team_hierarchies', reseller_id, id, superior_team_id, superior_id, daterange(valid_from, valid_until) FROM network.team_hierarchies
) d;

-- Each check reads the tables and not NEW, since a deferred one may run after its row has changed again.
-- +goose StatementBegin
CREATE FUNCTION network.check_coverage() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = '' AS $$
DECLARE
    bare record;
BEGIN
    IF TG_TABLE_NAME = 'membership_teams' THEN
        SELECT * INTO bare FROM network.dependants
        WHERE reseller_id = OLD.reseller_id AND member_id = OLD.member_id AND team_id = OLD.team_id AND days && daterange(OLD.valid_from, OLD.valid_until) AND gap IS NOT NULL LIMIT 1;
    ELSE
        SELECT * INTO bare FROM network.dependants WHERE reseller_id = NEW.reseller_id AND table_name = TG_TABLE_NAME::text COLLATE "default" AND id = NEW.id AND gap IS NOT NULL LIMIT 1;
    END IF;
    IF FOUND THEN
        RAISE check_violation USING MESSAGE = format('row %s of network.%s needs member %s in team %s during %s', bare.id, bare.table_name, bare.member_id, bare.team_id, bare.gap);
    END IF;
    RETURN NULL;
END $$;

CREATE FUNCTION network.check_cycles() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = '' AS $$
DECLARE
    closed record;
BEGIN
    SELECT * INTO closed FROM network.cycle_through(NEW.reseller_id, NEW.id);
    IF FOUND THEN
        RAISE check_violation USING MESSAGE = format('rows %s and %s of network.team_hierarchies are in a cycle during %s', NEW.id, closed.closing_id, closed.days);
    END IF;
    RETURN NULL;
END $$;

CREATE FUNCTION network.check_shares() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = '' AS $$
DECLARE
    day date := network.oversold_on(NEW.reseller_id, NEW.company_id);
BEGIN
    IF day IS NOT NULL THEN
        RAISE check_violation USING MESSAGE = format('the shares of company %s are over 100%% on %s', NEW.company_id, day);
    END IF;
    RETURN NULL;
END $$;

-- Without this, deleting the link would free its two rows to drift apart.
CREATE FUNCTION network.check_unlinking() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = '' AS $$
BEGIN
    IF EXISTS (SELECT FROM network.rows WHERE reseller_id = OLD.reseller_id AND table_name = TG_ARGV[0] AND id = OLD.target_id) THEN
        RAISE check_violation USING MESSAGE = format('the transfer of %s is undone only together with row %s of network.%s', OLD.transferred_on, OLD.target_id, TG_ARGV[0]);
    END IF;
    RETURN NULL;
END $$;

DO $$
DECLARE
    target text;
BEGIN
    FOREACH target IN ARRAY '{membership_teams,team_hierarchies,membership_portfolios,company_ownerships}'::text[] LOOP
        EXECUTE format('CREATE TRIGGER turn BEFORE INSERT OR UPDATE OR DELETE ON network.%I FOR EACH ROW EXECUTE FUNCTION network.wait_for_turn()', target);
    END LOOP;
    FOREACH target IN ARRAY '{membership_teams,portfolio_transfers,bank_user_transfers}'::text[] LOOP
        EXECUTE format($sql$CREATE TRIGGER whole BEFORE TRUNCATE ON network.%I EXECUTE FUNCTION platform.refuse('other rows depend on these')$sql$, target);
    END LOOP;
END $$;

-- Who is where on a day ---------------------------------------------------------------------------

-- A member and all who report to them, at any remove.
CREATE FUNCTION network.at_or_below(reseller integer, member integer, day date) RETURNS SETOF integer LANGUAGE plpgsql STABLE ROWS 20 AS $$
BEGIN
    RETURN QUERY WITH RECURSIVE walk (reached) AS (
        SELECT member
        UNION
        SELECT down.subordinate_id FROM walk w, LATERAL (
            SELECT subordinate_id FROM network.team_hierarchies
            WHERE reseller_id = reseller AND superior_id = w.reached AND valid_from <= day AND coalesce(valid_until, 'infinity') > day OFFSET 0) down
    )
    SELECT reached FROM walk;
END $$;

-- All whom a member reports to: the nearest first, and of two as near, the earlier.
CREATE FUNCTION network.above(reseller integer, member integer, day date) RETURNS integer[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (ARRAY(WITH RECURSIVE walk (reached) AS (
        SELECT member
        UNION
        SELECT up.superior_id FROM walk w, LATERAL (
            SELECT superior_id FROM network.team_hierarchies
            WHERE reseller_id = reseller AND subordinate_id = w.reached AND valid_from <= day AND coalesce(valid_until, 'infinity') > day ORDER BY valid_from, id) up
    )
    SELECT reached FROM walk))[2:];
END $$;

-- The broker whose login a member is, and those in the portfolios at or below them.
CREATE FUNCTION network.brokers_of(reseller integer, member integer, day date) RETURNS SETOF integer LANGUAGE plpgsql STABLE ROWS 20 AS $$
BEGIN
    RETURN QUERY
    SELECT broker_id FROM network.membership_brokers WHERE reseller_id = reseller AND member_id = member AND daterange(valid_from, valid_until) @> day
    UNION
    SELECT p.broker_id FROM network.at_or_below(reseller, member, day) holder
    JOIN network.membership_portfolios p ON p.reseller_id = reseller AND p.member_id = holder AND p.valid_from <= day AND coalesce(p.valid_until, 'infinity') > day;
END $$;

-- Of a member's teams on a day, the one that they joined first.
CREATE FUNCTION network.team_of(reseller integer, member integer, day date) RETURNS integer LANGUAGE sql STABLE AS $$
    SELECT team_id FROM network.membership_teams WHERE reseller_id = reseller AND member_id = member AND daterange(valid_from, valid_until) @> day ORDER BY valid_from, id LIMIT 1
$$;
-- +goose StatementEnd

CREATE CONSTRAINT TRIGGER coverage AFTER UPDATE OR DELETE ON network.membership_teams DEFERRABLE FOR EACH ROW EXECUTE FUNCTION network.check_coverage();
CREATE CONSTRAINT TRIGGER coverage AFTER INSERT OR UPDATE ON network.membership_portfolios DEFERRABLE FOR EACH ROW EXECUTE FUNCTION network.check_coverage();
CREATE CONSTRAINT TRIGGER coverage AFTER INSERT OR UPDATE ON network.team_hierarchies DEFERRABLE FOR EACH ROW EXECUTE FUNCTION network.check_coverage();
CREATE CONSTRAINT TRIGGER no_cycle AFTER INSERT OR UPDATE ON network.team_hierarchies DEFERRABLE FOR EACH ROW EXECUTE FUNCTION network.check_cycles();
CREATE CONSTRAINT TRIGGER shares AFTER INSERT OR UPDATE ON network.company_ownerships DEFERRABLE FOR EACH ROW EXECUTE FUNCTION network.check_shares();
CREATE CONSTRAINT TRIGGER linked AFTER DELETE OR UPDATE OF target_id ON network.portfolio_transfers DEFERRABLE FOR EACH ROW EXECUTE FUNCTION network.check_unlinking('membership_portfolios');
CREATE CONSTRAINT TRIGGER linked AFTER DELETE OR UPDATE OF target_id ON network.bank_user_transfers DEFERRABLE FOR EACH ROW EXECUTE FUNCTION network.check_unlinking('bank_user_assignments');

SELECT platform.protect('network.turns'), platform.allow_reseller('network.turns', 'SELECT, INSERT, UPDATE');
SELECT platform.protect(oid), audit.watch(oid), platform.allow_reseller(oid, 'SELECT, INSERT, UPDATE, DELETE')
FROM pg_class WHERE relnamespace = 'network'::regnamespace AND relkind = 'r' AND relname <> 'turns';
-- +goose StatementBegin
DO $$
BEGIN
    EXECUTE format('GRANT SELECT ON network.entries, network.rows, network.transfers, network.dependants TO %1$I;
        GRANT SELECT, INSERT, UPDATE, DELETE ON network.membership_access_profiles TO %1$I', platform.role('reseller'));
END $$;
-- +goose StatementEnd

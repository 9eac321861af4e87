-- +goose Up
CREATE SCHEMA sales;

-- An offer to a lead or, if it is wholesale, the carrier's offer of a contract to the reseller itself.
CREATE TABLE sales.proposals (
    reseller_id     integer NOT NULL REFERENCES tenancy.resellers,
    id              integer NOT NULL GENERATED ALWAYS AS IDENTITY UNIQUE,
    code            text NOT NULL UNIQUE CHECK (code ~ '^[A-Z2-7]{12}$'),
    wholesale       boolean NOT NULL,
    stage           text NOT NULL DEFAULT 'draft' CHECK (stage IN ('draft', 'sent', 'viewed', 'accepted', 'signed', 'won', 'lost', 'expired')),
    kanban          text NOT NULL GENERATED ALWAYS AS (CASE
        WHEN stage = 'draft' THEN 'lead' WHEN stage IN ('signed', 'won') THEN 'won' WHEN stage IN ('lost', 'expired') THEN 'lost' ELSE 'negotiating' END) STORED,
    -- The furthest step of the funnel that it has come to, from 0 for a lead to 4 for a signature.
    reached         integer NOT NULL DEFAULT 0 CHECK (reached BETWEEN 0 AND 4),
    -- NULL where the carrier's staff made it.
    seller_id       integer,
    broker_id       integer,
    lead            jsonb NOT NULL,
    -- What is being worked on. The lead sees only revisions.
    offer           jsonb NOT NULL,
    monthly_cents   bigint NOT NULL,
    revision        integer NOT NULL DEFAULT 0,
    opened_on       date NOT NULL,
    last_day        date,
    loss_reason     text NOT NULL DEFAULT '' CHECK ((loss_reason <> '') = (stage = 'lost')),
    -- Why a signed one is not active yet, and when that is tried again.
    problem         text NOT NULL DEFAULT '',
    next_try_at     timestamptz NOT NULL DEFAULT 'epoch',
    starts_on       date CHECK ((starts_on IS NOT NULL) = (stage = 'won')),
    subscription_id integer CHECK ((subscription_id IS NOT NULL) = (stage = 'won' AND NOT wholesale)),
    created_at      timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (reseller_id, id),
    UNIQUE (reseller_id, subscription_id),
    FOREIGN KEY (reseller_id, seller_id) REFERENCES identity.users,
    FOREIGN KEY (reseller_id, broker_id) REFERENCES network.brokers,
    FOREIGN KEY (reseller_id, subscription_id) REFERENCES customers.subscriptions
);
CREATE INDEX ON sales.proposals (reseller_id, kanban, id);
CREATE INDEX ON sales.proposals (kanban, id);
CREATE INDEX ON sales.proposals (reseller_id, seller_id);
CREATE INDEX ON sales.proposals (reseller_id, broker_id);
CREATE INDEX ON sales.proposals (last_day) WHERE kanban = 'negotiating';
CREATE INDEX ON sales.proposals (next_try_at) WHERE stage = 'signed';
CREATE TRIGGER won_stays BEFORE UPDATE ON sales.proposals FOR EACH ROW WHEN (OLD.stage = 'won' OR OLD.stage = 'signed' AND NEW.stage NOT IN ('signed', 'won'))
    EXECUTE FUNCTION platform.refuse('a signature is not taken back, and activates once');

-- No tenant's role can read these. The PIN opens the public page, and the one-time code signs.
CREATE TABLE sales.secrets (
    reseller_id     integer NOT NULL,
    proposal_id     integer NOT NULL,
    pin_hash        text NOT NULL,
    -- Counts the PINs, so that a new one shuts out whoever came in with the old.
    pin_serial      integer NOT NULL DEFAULT 1,
    pin_guesses     integer NOT NULL DEFAULT 0,
    codes_asked     integer NOT NULL DEFAULT 0,
    -- When a code that was asked for is next to be mailed. NULL if none is waiting.
    code_due_at     timestamptz,
    code_hash       text NOT NULL DEFAULT '',
    code_guesses    integer NOT NULL DEFAULT 0,
    code_expires_at timestamptz NOT NULL DEFAULT 'epoch',
    -- Who handed the code over. Empty if it was mailed.
    code_handed_by  text NOT NULL DEFAULT '',
    PRIMARY KEY (reseller_id, proposal_id),
    FOREIGN KEY (reseller_id, proposal_id) REFERENCES sales.proposals
);
CREATE INDEX ON sales.secrets (code_due_at) WHERE code_due_at IS NOT NULL;

CREATE TABLE sales.revisions (
    reseller_id     integer NOT NULL,
    proposal_id     integer NOT NULL,
    revision        integer NOT NULL,
    plan_version_id integer,
    -- All that the lead is shown. The cost is beside it, so that it cannot reach them.
    snapshot        jsonb NOT NULL,
    cost_cents      bigint NOT NULL,
    sent_at         timestamptz NOT NULL,
    PRIMARY KEY (reseller_id, proposal_id, revision),
    FOREIGN KEY (reseller_id, proposal_id) REFERENCES sales.proposals,
    FOREIGN KEY (reseller_id, plan_version_id) REFERENCES catalog.plan_versions
);

CREATE TABLE sales.proposal_events (
    reseller_id integer NOT NULL,
    proposal_id integer NOT NULL,
    id          bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    type        text NOT NULL,
    detail      text NOT NULL,
    actor       text NOT NULL DEFAULT platform.actor(),
    happened_at timestamptz NOT NULL,
    created_at  timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (reseller_id, proposal_id, id),
    FOREIGN KEY (reseller_id, proposal_id) REFERENCES sales.proposals
);

-- A trial's days, minutes and account are those of its subscription, which is the reseller's own use.
CREATE TABLE sales.trials (
    reseller_id     integer NOT NULL,
    proposal_id     integer NOT NULL,
    document        text NOT NULL CHECK (platform.valid_tax_id(document)),
    plan_id         integer NOT NULL,
    subscription_id integer NOT NULL,
    accountcode     text NOT NULL,
    status          text NOT NULL DEFAULT 'running' CHECK (status IN ('running', 'converted', 'ended')),
    PRIMARY KEY (reseller_id, proposal_id),
    CONSTRAINT trials_once_for_life UNIQUE (reseller_id, document, plan_id),
    FOREIGN KEY (reseller_id, proposal_id) REFERENCES sales.proposals,
    FOREIGN KEY (reseller_id, plan_id) REFERENCES catalog.plans,
    FOREIGN KEY (reseller_id, subscription_id) REFERENCES customers.subscriptions
);
CREATE INDEX ON sales.trials (reseller_id, proposal_id) WHERE status = 'running';

CREATE TABLE sales.contracts (
    reseller_id     integer NOT NULL,
    id              integer NOT NULL GENERATED ALWAYS AS IDENTITY UNIQUE,
    proposal_id     integer NOT NULL,
    revision        integer NOT NULL,
    number          text COLLATE "C" NOT NULL UNIQUE,
    wholesale       boolean NOT NULL,
    issuer          text NOT NULL CHECK (issuer IN ('carrier', 'reseller')),
    method          text NOT NULL CHECK (method IN ('code', 'docuseal', 'inbox')),
    registration    jsonb NOT NULL,
    file            uuid NOT NULL,
    sha256          text NOT NULL CHECK (sha256 ~ '^[0-9a-f]{64}$'),
    drawn_at        timestamptz NOT NULL,
    status          text NOT NULL DEFAULT 'pending' CHECK (status IN ('pending', 'signed', 'void')),
    signed_at       timestamptz CHECK ((signed_at IS NOT NULL) = (status = 'signed')),
    signed_from     text NOT NULL DEFAULT '',
    code_handed_by  text NOT NULL DEFAULT '',
    -- What an outside service gave back.
    signed_file     uuid,
    audit_file      uuid,
    outside_id      text NOT NULL DEFAULT '',
    problem         text NOT NULL DEFAULT '',
    -- NULL when there is nothing to ask that service.
    next_try_at     timestamptz,
    subscription_id integer,
    created_at      timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (reseller_id, id),
    FOREIGN KEY (reseller_id, proposal_id, revision) REFERENCES sales.revisions,
    FOREIGN KEY (reseller_id, subscription_id) REFERENCES customers.subscriptions
);
CREATE UNIQUE INDEX contracts_one_at_a_time ON sales.contracts (reseller_id, proposal_id) WHERE status <> 'void';
CREATE INDEX ON sales.contracts (reseller_id, proposal_id, id);
CREATE INDEX ON sales.contracts (reseller_id, subscription_id, id);
CREATE INDEX ON sales.contracts (next_try_at) WHERE next_try_at IS NOT NULL;
CREATE INDEX ON sales.contracts (outside_id) WHERE outside_id <> '';
CREATE TRIGGER settled_stays BEFORE UPDATE OF status, signed_at, signed_from, code_handed_by, signed_file, audit_file ON sales.contracts
    FOR EACH ROW WHEN (OLD.status <> 'pending') EXECUTE FUNCTION platform.refuse('a contract that is signed or void never changes');

-- Who a sale counts for, as the network stood on the day of its signature. It is a copy, so that no later change of the network moves it.
CREATE TABLE sales.credits (
    reseller_id integer NOT NULL,
    proposal_id integer NOT NULL,
    won_on      date NOT NULL,
    seller_id   integer,
    broker_id   integer,
    team_id     integer,
    manager_ids integer[] NOT NULL,
    PRIMARY KEY (reseller_id, proposal_id),
    FOREIGN KEY (reseller_id, proposal_id) REFERENCES sales.proposals,
    FOREIGN KEY (reseller_id, team_id) REFERENCES network.teams
);

-- +goose StatementBegin
-- The proposals that a member sees on a day, if they do not see all: their own, and those of everyone and every broker below them.
CREATE FUNCTION sales.in_reach(reseller integer, member integer, day date) RETURNS SETOF integer LANGUAGE plpgsql STABLE ROWS 100 AS $$
BEGIN
    RETURN QUERY
    SELECT p.id FROM network.at_or_below(reseller, member, day) seller JOIN sales.proposals p ON p.reseller_id = reseller AND p.seller_id = seller
    UNION
    SELECT p.id FROM network.brokers_of(reseller, member, day) broker JOIN sales.proposals p ON p.reseller_id = reseller AND p.broker_id = broker;
END $$;
-- +goose StatementEnd

SELECT platform.protect('sales.credits', 'sales.proposals', 'sales.secrets', 'sales.revisions', 'sales.proposal_events', 'sales.trials', 'sales.contracts');
SELECT platform.append_only('sales.proposals', '{stage,kanban,reached,seller_id,broker_id,lead,offer,monthly_cents,revision,last_day,loss_reason,problem,next_try_at,starts_on,subscription_id}');
SELECT platform.append_only('sales.credits'), platform.append_only('sales.revisions'), platform.append_only('sales.proposal_events'), platform.append_only('sales.trials', '{status}');
SELECT platform.append_only('sales.contracts', '{status,signed_at,signed_from,code_handed_by,signed_file,audit_file,outside_id,problem,next_try_at,subscription_id}');
SELECT integration.announce('proposal.moved', 'A proposal came to another stage',
    'sales.proposals', 'UPDATE OF stage', '{code,stage,revision,loss_reason}', 'OLD.stage <> NEW.stage');
SELECT integration.announce('contract.drawn', 'A contract is ready to be signed',
    'sales.contracts', 'INSERT', '{number,method,sha256}');
SELECT integration.announce('contract.settled', 'A contract was signed, or can no longer be',
    'sales.contracts', 'UPDATE OF status', '{number,method,status,signed_at}', 'OLD.status <> NEW.status');
SELECT platform.allow_reseller(readable) FROM unnest('{sales.proposals,sales.credits,sales.revisions,sales.proposal_events,sales.trials,sales.contracts}'::regclass[]) readable;
SELECT platform.allow_subscriber('sales.contracts', '{problem}');

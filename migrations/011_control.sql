-- +goose Up
CREATE SCHEMA control;

-- Each time that calls were blocked for one reason. A row with no subscription is a reseller's cap.
CREATE TABLE control.blocks (
    reseller_id     integer NOT NULL REFERENCES tenancy.resellers,
    id              bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    subscription_id integer,
    account         integer NOT NULL GENERATED ALWAYS AS (coalesce(subscription_id, 0)) STORED,
    reason          text NOT NULL CHECK (reason IN ('empty_wallet', 'credit_limit', 'reseller_cap', 'overdue', 'franchise_used_up', 'manual')),
    note            text NOT NULL DEFAULT '',
    -- Who asked for the block. A reseller cannot lift the carrier's.
    by_carrier      boolean NOT NULL DEFAULT false,
    -- Set by dunning, so only the documents in control.suspensions keep it.
    by_dunning      boolean NOT NULL DEFAULT false,
    blocked_by      text NOT NULL DEFAULT platform.actor(),
    created_at      timestamptz NOT NULL DEFAULT clock_timestamp(),
    lifted_by       text,
    lifted_at       timestamptz,
    PRIMARY KEY (reseller_id, id),
    FOREIGN KEY (reseller_id, subscription_id) REFERENCES customers.subscriptions,
    CONSTRAINT blocks_cap_is_the_resellers CHECK ((reason = 'reseller_cap') = (subscription_id IS NULL))
);
CREATE UNIQUE INDEX blocks_in_force ON control.blocks (reseller_id, account, reason, by_carrier) WHERE lifted_at IS NULL;
CREATE INDEX ON control.blocks (reseller_id, subscription_id, id);

-- Each time that what an account owes came near its limit, or a reseller's near its cap. It is raised once, until it has cleared.
CREATE TABLE control.limit_alerts (
    reseller_id     integer NOT NULL REFERENCES tenancy.resellers,
    id              bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    subscription_id integer,
    account         integer NOT NULL GENERATED ALWAYS AS (coalesce(subscription_id, 0)) STORED,
    limit_cents     bigint NOT NULL,
    owed_cents      bigint NOT NULL,
    created_at      timestamptz NOT NULL DEFAULT clock_timestamp(),
    cleared_at      timestamptz,
    PRIMARY KEY (reseller_id, id),
    FOREIGN KEY (reseller_id, subscription_id) REFERENCES customers.subscriptions
);
CREATE UNIQUE INDEX limit_alerts_raised ON control.limit_alerts (reseller_id, account) WHERE cleared_at IS NULL;

-- Each formal notice that has led to a block. It does so once, so a block that a person lifts stays lifted.
CREATE TABLE control.suspensions (
    reseller_id integer NOT NULL,
    number      text COLLATE "C" NOT NULL,
    notice_id   bigint NOT NULL,
    created_at  timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (reseller_id, number, notice_id),
    FOREIGN KEY (reseller_id, number) REFERENCES billing.documents
);

-- A document that was paid and is payable again needs a new notice before it keeps any block.
-- +goose StatementBegin
CREATE FUNCTION control.forget_suspensions() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = '' AS $$
BEGIN
    DELETE FROM control.suspensions WHERE reseller_id = NEW.reseller_id AND number = NEW.number;
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER forget_suspensions AFTER UPDATE OF paid_at ON billing.documents
    FOR EACH ROW WHEN (OLD.paid_at IS NOT NULL AND NEW.paid_at IS NULL) EXECUTE FUNCTION control.forget_suspensions();

SELECT platform.protect('control.blocks', 'control.limit_alerts', 'control.suspensions');
SELECT platform.append_only('control.blocks', '{lifted_by,lifted_at,account}');
SELECT platform.append_only('control.limit_alerts', '{cleared_at,account}');
CREATE TRIGGER audit AFTER INSERT OR UPDATE ON control.blocks
    FOR EACH ROW WHEN (NEW.reason IN ('manual', 'overdue')) EXECUTE FUNCTION audit.record();

SELECT platform.allow_reseller('control.blocks');
SELECT platform.allow_reseller('control.limit_alerts');
SELECT platform.allow_subscriber('control.blocks', '{note,by_carrier,blocked_by,lifted_by}');

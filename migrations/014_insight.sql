-- Figures that a job works out from the books, so that a page need not. Nothing is billed from them.

-- +goose Up
CREATE SCHEMA insight;

-- A closed month has what its close issued, and an open one what a close would issue now.
CREATE TABLE insight.months (
    reseller_id      integer NOT NULL REFERENCES tenancy.resellers,
    month            date NOT NULL,
    closed           boolean NOT NULL,
    documents        integer NOT NULL,
    -- Own use has no margin, so it is apart from what customers are billed and cost.
    sell_cents       bigint NOT NULL,
    cost_cents       bigint NOT NULL,
    own_cost_cents   bigint NOT NULL,
    minimum_cents    bigint NOT NULL,
    -- By day, from the first.
    calls            bigint[] NOT NULL,
    landline_seconds bigint[] NOT NULL,
    mobile_seconds   bigint[] NOT NULL,
    leaked_calls     bigint NOT NULL,
    leaked_seconds   bigint NOT NULL,
    -- The subscriptions whose bill moved most from the month before.
    large_changes    jsonb NOT NULL,
    -- Changes whenever the books behind the row do.
    stamp            text NOT NULL,
    as_of            timestamptz NOT NULL,
    PRIMARY KEY (reseller_id, month)
);
CREATE INDEX ON insight.months (month);

SELECT platform.protect('insight.months');
SELECT platform.allow_reseller('insight.months');

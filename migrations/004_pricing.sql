-- +goose Up
CREATE SCHEMA pricing;

-- A price version is named by its first day.
CREATE TABLE pricing.price_versions (
    effective_from date PRIMARY KEY,
    id             integer NOT NULL GENERATED ALWAYS AS IDENTITY UNIQUE,
    public_id      uuid NOT NULL UNIQUE DEFAULT gen_random_uuid(),
    published      boolean NOT NULL DEFAULT false,
    published_at   timestamptz,
    created_at     timestamptz NOT NULL DEFAULT clock_timestamp()
);

CREATE TABLE pricing.price_tiers (
    price_version          date NOT NULL REFERENCES pricing.price_versions ON UPDATE CASCADE,
    code                   text NOT NULL CHECK (code <> ''),
    id                     integer NOT NULL GENERATED ALWAYS AS IDENTITY,
    min_commitment_cents   bigint NOT NULL CHECK (min_commitment_cents >= 0),
    did_cents              bigint NOT NULL CHECK (did_cents >= 0),
    channel_cents          bigint NOT NULL CHECK (channel_cents >= 0),
    landline_cents_per_min numeric(12, 4) NOT NULL CHECK (landline_cents_per_min >= 0),
    mobile_cents_per_min   numeric(12, 4) NOT NULL CHECK (mobile_cents_per_min >= 0),
    created_at             timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (price_version, code)
);

CREATE TABLE pricing.cadences (
    id                integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    minimum_seconds   integer NOT NULL CHECK (minimum_seconds > 0),
    increment_seconds integer NOT NULL CHECK (increment_seconds > 0),
    valid_from        date NOT NULL,
    valid_until       date,
    created_at        timestamptz NOT NULL DEFAULT clock_timestamp()
);
SELECT platform.dated('pricing.cadences');

CREATE TABLE pricing.taxes (
    id              integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    icms_pct        numeric(7, 4) NOT NULL,
    pis_pct         numeric(7, 4) NOT NULL,
    cofins_pct      numeric(7, 4) NOT NULL,
    fust_pct        numeric(7, 4) NOT NULL,
    funttel_pct     numeric(7, 4) NOT NULL,
    ibs_state_pct   numeric(7, 4) NOT NULL,
    ibs_city_pct    numeric(7, 4) NOT NULL,
    cbs_pct         numeric(7, 4) NOT NULL,
    lines_class     text NOT NULL,
    plan_class      text NOT NULL,
    calls_class     text NOT NULL,
    charges_class   text NOT NULL,
    top_up_class    text NOT NULL,
    wholesale_class text NOT NULL,
    valid_from      date NOT NULL,
    valid_until     date,
    created_at      timestamptz NOT NULL DEFAULT clock_timestamp(),
    CHECK (least(icms_pct, pis_pct, cofins_pct, fust_pct, funttel_pct, ibs_state_pct, ibs_city_pct, cbs_pct) >= 0)
);
SELECT platform.dated('pricing.taxes');

CREATE TABLE pricing.reseller_contracts (
    reseller_id      integer NOT NULL REFERENCES tenancy.resellers,
    id               integer NOT NULL GENERATED ALWAYS AS IDENTITY,
    public_id        uuid NOT NULL DEFAULT gen_random_uuid(),
    price_version    date NOT NULL,
    tier             text NOT NULL,
    commitment_cents bigint NOT NULL CHECK (commitment_cents >= 0),
    billing_mode     text NOT NULL CHECK (billing_mode IN ('vc1_invoices', 'reseller_invoices')),
    valid_from       date NOT NULL,
    -- A contract ends with a month, so no month has two.
    valid_until      date CHECK (extract(day FROM valid_until) = 1),
    created_at       timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (reseller_id, id),
    UNIQUE (reseller_id, public_id),
    FOREIGN KEY (price_version, tier) REFERENCES pricing.price_tiers
);
SELECT platform.dated('pricing.reseller_contracts', '{reseller_id}');

CREATE TABLE pricing.tier_tables (
    reseller_id   integer PRIMARY KEY REFERENCES tenancy.resellers,
    price_version date NOT NULL REFERENCES pricing.price_versions,
    markup_pct    numeric(9, 4) NOT NULL CHECK (markup_pct >= -100),
    created_at    timestamptz NOT NULL DEFAULT clock_timestamp(),
    updated_at    timestamptz NOT NULL
);

CREATE TABLE pricing.tier_overrides (
    reseller_id            integer NOT NULL REFERENCES pricing.tier_tables,
    tier                   text NOT NULL,
    id                     integer NOT NULL GENERATED ALWAYS AS IDENTITY,
    did_cents              bigint CHECK (did_cents >= 0),
    channel_cents          bigint CHECK (channel_cents >= 0),
    landline_cents_per_min numeric(12, 4) CHECK (landline_cents_per_min >= 0),
    mobile_cents_per_min   numeric(12, 4) CHECK (mobile_cents_per_min >= 0),
    created_at             timestamptz NOT NULL DEFAULT clock_timestamp(),
    updated_at             timestamptz NOT NULL,
    PRIMARY KEY (reseller_id, tier)
);

-- +goose StatementBegin
CREATE FUNCTION pricing.freeze_version() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF OLD.published THEN
        RAISE restrict_violation USING MESSAGE = format('price version %s is published and never changes', OLD.effective_from);
    END IF;
    IF TG_OP = 'DELETE' THEN
        RETURN OLD;
    END IF;
    NEW.published_at := CASE WHEN NEW.published THEN clock_timestamp() END;
    RETURN NEW;
END $$;

CREATE FUNCTION pricing.freeze_tiers() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    -- The lock makes an edit and a publication take turns.
    IF true IN (SELECT published FROM pricing.price_versions
                WHERE effective_from IN (OLD.price_version, NEW.price_version) FOR SHARE) THEN
        RAISE restrict_violation USING MESSAGE = 'the tiers of a published price version never change';
    END IF;
    RETURN coalesce(NEW, OLD);
END $$;

CREATE FUNCTION pricing.require_published() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM pricing.price_versions WHERE effective_from = NEW.price_version AND published) THEN
        RAISE foreign_key_violation USING MESSAGE = format('price version %s is not published', NEW.price_version);
    END IF;
    RETURN NEW;
END $$;
-- +goose StatementEnd

CREATE TRIGGER frozen BEFORE INSERT OR UPDATE OR DELETE ON pricing.price_versions
    FOR EACH ROW EXECUTE FUNCTION pricing.freeze_version();
CREATE TRIGGER frozen BEFORE INSERT OR UPDATE OR DELETE ON pricing.price_tiers
    FOR EACH ROW EXECUTE FUNCTION pricing.freeze_tiers();
CREATE TRIGGER kept BEFORE TRUNCATE ON pricing.price_tiers
    EXECUTE FUNCTION platform.refuse('published prices are kept');
CREATE TRIGGER published BEFORE INSERT OR UPDATE ON pricing.reseller_contracts
    FOR EACH ROW EXECUTE FUNCTION pricing.require_published();
CREATE TRIGGER published BEFORE INSERT OR UPDATE ON pricing.tier_tables
    FOR EACH ROW EXECUTE FUNCTION pricing.require_published();

SELECT platform.protect('pricing.price_versions', 'pricing.price_tiers', 'pricing.cadences', 'pricing.taxes',
    'pricing.reseller_contracts', 'pricing.tier_tables', 'pricing.tier_overrides');
SELECT audit.watch('pricing.price_versions', 'pricing.price_tiers', 'pricing.cadences', 'pricing.taxes',
    'pricing.reseller_contracts', 'pricing.tier_tables', 'pricing.tier_overrides');

SELECT platform.allow('reseller', 'pricing.price_versions', 'SELECT', 'published');
SELECT platform.allow('reseller', 'pricing.price_tiers', 'SELECT',
    'price_version IN (SELECT effective_from FROM pricing.price_versions)');
SELECT platform.allow('reseller', 'pricing.cadences', 'SELECT', 'true');
SELECT platform.allow('reseller', 'pricing.taxes', 'SELECT', 'true');
SELECT platform.allow_reseller('pricing.reseller_contracts');
SELECT platform.allow_reseller('pricing.tier_tables', 'SELECT, INSERT, UPDATE');
SELECT platform.allow_reseller('pricing.tier_overrides', 'SELECT, INSERT, UPDATE');

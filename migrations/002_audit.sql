-- +goose Up
CREATE SCHEMA audit;

CREATE TABLE audit.audit_log (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    reseller_id integer,
    actor       text NOT NULL DEFAULT platform.actor(),
    via         text NOT NULL DEFAULT platform.via(),
    action      text NOT NULL CHECK (action IN ('insert', 'update', 'delete')),
    subject     text NOT NULL,
    row_id      bigint NOT NULL,
    -- What a person calls the row, and the subscription that it is of. An update's own columns may say neither.
    label       text,
    subscription_id integer,
    -- An update keeps only the columns that it changed.
    before      jsonb,
    after       jsonb,
    created_at  timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX ON audit.audit_log (reseller_id, id);
CREATE INDEX ON audit.audit_log (row_id, subject);
CREATE INDEX ON audit.audit_log (subject, id);
SELECT platform.protect('audit.audit_log');
SELECT platform.append_only('audit.audit_log');
SELECT platform.allow_reseller('audit.audit_log');

-- +goose StatementBegin
-- The database writes the entries, so that no operation can forget one and a change made in SQL has one too.
CREATE FUNCTION audit.record() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = '' AS $$
DECLARE
    left_out text[] := '{created_at,updated_at,last_used_at,secret_hash,sealed_secret,tenant_id,search_text,claim_by}';
    was jsonb := to_jsonb(OLD) - left_out;
    now jsonb := to_jsonb(NEW) - left_out;
    whole jsonb := coalesce(now, was);
BEGIN
    IF TG_OP = 'UPDATE' THEN
        SELECT jsonb_object_agg(key, was -> key), jsonb_object_agg(key, value) INTO was, now
        FROM jsonb_each(whole) WHERE value <> was -> key;
        IF now IS NULL THEN
            RETURN NULL;
        END IF;
    END IF;
    INSERT INTO audit.audit_log (reseller_id, action, subject, row_id, label, subscription_id, before, after)
    VALUES ((whole ->> coalesce(TG_ARGV[0], 'reseller_id'))::integer, lower(TG_OP), TG_TABLE_SCHEMA || '.' || TG_TABLE_NAME,
            coalesce(whole ->> 'id', whole ->> 'subscription_id', whole ->> 'reseller_id', '0')::bigint,
            coalesce(whole ->> 'legal_name', whole ->> 'code', whole ->> 'email', whole ->> 'name', whole ->> 'host', whole ->> 'accountcode', whole ->> 'description', whole ->> 'number'),
            (whole ->> 'subscription_id')::integer,
            was, CASE TG_OP WHEN 'INSERT' THEN jsonb_strip_nulls(now) ELSE now END);
    RETURN NULL;
END $$;

CREATE FUNCTION audit.watch(VARIADIC targets regclass[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    target regclass;
BEGIN
    FOREACH target IN ARRAY targets LOOP
        EXECUTE format('CREATE TRIGGER audit AFTER INSERT OR UPDATE OR DELETE ON %s
            FOR EACH ROW EXECUTE FUNCTION audit.record()', target);
    END LOOP;
END $$;
-- +goose StatementEnd

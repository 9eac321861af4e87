-- +goose Up
CREATE SCHEMA files;

-- What is known of each stored file. Its bytes are in the folder or the bucket, under its public_id. The carrier is reseller 0.
CREATE TABLE files.objects (
    reseller_id  integer NOT NULL,
    id           integer NOT NULL GENERATED ALWAYS AS IDENTITY,
    public_id    uuid NOT NULL UNIQUE DEFAULT gen_random_uuid(),
    tenant_id    integer GENERATED ALWAYS AS (nullif(reseller_id, 0)) STORED REFERENCES tenancy.resellers,
    purpose      text NOT NULL CHECK (purpose IN ('logo', 'favicon', 'licence', 'calls', 'commission_invoice', 'fiscal_note', 'contract', 'portability')),
    name         text NOT NULL,
    content_type text NOT NULL,
    size         bigint NOT NULL CHECK (size > 0),
    -- A job deletes the bytes, and then the row.
    removed      boolean NOT NULL DEFAULT false,
    created_at   timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (reseller_id, id),
    CONSTRAINT objects_calls_are_the_carriers CHECK ((purpose = 'calls') = (reseller_id = 0))
);
CREATE UNIQUE INDEX objects_one_of_each ON files.objects (reseller_id, purpose) WHERE NOT removed AND purpose IN ('logo', 'favicon', 'licence');

-- A file of calls that was uploaded, for a job to import.
CREATE TABLE rating.uploads (
    id          integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    source_id   integer NOT NULL REFERENCES rating.sources,
    file_id     uuid NOT NULL,
    name        text NOT NULL,
    size        bigint NOT NULL,
    read_bytes  bigint NOT NULL DEFAULT 0,
    -- NULL until the import has ended.
    outcome     jsonb,
    uploaded_by text NOT NULL DEFAULT platform.actor(),
    created_at  timestamptz NOT NULL DEFAULT clock_timestamp()
);

SELECT platform.protect('files.objects', 'rating.uploads');
CREATE TRIGGER audit AFTER INSERT OR UPDATE ON files.objects FOR EACH ROW WHEN (NEW.purpose NOT IN ('calls', 'fiscal_note', 'portability')) EXECUTE FUNCTION audit.record();
SELECT platform.allow_reseller('files.objects', 'SELECT, INSERT, UPDATE (removed)');

-- Resellers that have given a licence's number or its document, and wait for the carrier to check it.
CREATE VIEW files.unchecked_licences WITH (security_invoker) AS
    (SELECT reseller_id FROM files.objects WHERE purpose = 'licence' AND NOT removed UNION SELECT reseller_id FROM tenancy.stfc_licenses)
    EXCEPT SELECT reseller_id FROM tenancy.stfc_licenses WHERE verified_on IS NOT NULL;
-- +goose StatementBegin
DO $$ BEGIN EXECUTE format('GRANT SELECT ON files.unchecked_licences TO %I', platform.role('reseller')); END $$;
-- +goose StatementEnd

-- +goose Up
-- The ERP's projects that have been imported, each with the settings of its last import.
CREATE TABLE integration.legacy_projects (
    reseller_id integer PRIMARY KEY REFERENCES tenancy.resellers,
    project_id  integer NOT NULL UNIQUE,
    settings    jsonb NOT NULL,
    read_on     date NOT NULL
);

-- Each row of those projects, and what became of it.
CREATE TABLE integration.legacy_id_map (
    reseller_id integer NOT NULL REFERENCES integration.legacy_projects,
    entity_type text COLLATE "C" NOT NULL,
    legacy_id   text COLLATE "C" NOT NULL,
    -- What tronco calls the record that the row is: a document, a code or a number. It is empty while there is none.
    record      text NOT NULL,
    -- The values on which the two sides last agreed, which tell who has changed one since.
    agreed      jsonb NOT NULL,
    -- When the row came to be, if it is live. A row that is left out keeps this, so that it is billed from then once it is fixed.
    since       date,
    status      text NOT NULL CHECK (status IN ('imported', 'kept', 'left_out')),
    notes       text[] NOT NULL,
    PRIMARY KEY (reseller_id, entity_type, legacy_id)
);
CREATE UNIQUE INDEX legacy_id_map_imported_once ON integration.legacy_id_map (entity_type, legacy_id) WHERE record <> '';

SELECT platform.protect('integration.legacy_projects', 'integration.legacy_id_map');

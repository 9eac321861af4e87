-- +goose Up
CREATE SCHEMA fiscal;

-- An NFCom, of a document or of a deposit. It waits until it has all that it must say.
CREATE TABLE fiscal.notes (
    reseller_id     integer NOT NULL REFERENCES tenancy.resellers,
    id              bigint NOT NULL GENERATED ALWAYS AS IDENTITY UNIQUE,
    reference       text NOT NULL UNIQUE DEFAULT replace(gen_random_uuid()::text, '-', ''),
    -- The provider knows it by these two. Only a rejection changes them, so no retry can make a second note.
    rejections      integer NOT NULL DEFAULT 0,
    subscription_id integer,
    number          text COLLATE "C",
    deposit         text,
    replaces_id     bigint,
    status          text NOT NULL DEFAULT 'waiting' CHECK (status IN ('waiting', 'requested', 'issued', 'failed', 'cancelling', 'cancelled', 'replaced')),
    problem         text NOT NULL DEFAULT '',
    content         jsonb,
    value_cents     bigint NOT NULL DEFAULT 0,
    tax_cents       bigint NOT NULL DEFAULT 0,
    access_key      text NOT NULL DEFAULT '' CHECK (access_key ~ '^([0-9]{6}[A-Z0-9]{12}[0-9]{2}62[0-9]{22})?$'),
    xml_path        text NOT NULL DEFAULT '',
    pdf_path        text NOT NULL DEFAULT '',
    xml_file        uuid,
    pdf_file        uuid,
    cancel_reason   text NOT NULL DEFAULT '',
    tries           integer NOT NULL DEFAULT 0,
    -- NULL when there is nothing to do.
    next_try_at     timestamptz DEFAULT 'epoch',
    created_at      timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (reseller_id, id),
    FOREIGN KEY (reseller_id, subscription_id) REFERENCES customers.subscriptions,
    FOREIGN KEY (reseller_id, number) REFERENCES billing.documents,
    FOREIGN KEY (reseller_id, deposit) REFERENCES billing.receipts,
    FOREIGN KEY (reseller_id, replaces_id) REFERENCES fiscal.notes,
    CONSTRAINT notes_have_one_subject CHECK ((number IS NULL) <> (deposit IS NULL)),
    CONSTRAINT notes_are_issued_with_a_key CHECK (access_key <> '' OR status NOT IN ('issued', 'cancelling', 'replaced'))
);
CREATE UNIQUE INDEX notes_keys ON fiscal.notes (access_key) WHERE access_key <> '';
CREATE UNIQUE INDEX notes_one_under_way ON fiscal.notes (reseller_id, number, deposit) NULLS NOT DISTINCT WHERE status IN ('waiting', 'requested', 'failed');
CREATE INDEX ON fiscal.notes (number) WHERE number IS NOT NULL;
CREATE INDEX ON fiscal.notes (reseller_id, deposit) WHERE deposit IS NOT NULL;
CREATE INDEX ON fiscal.notes (reseller_id, subscription_id, id);
CREATE INDEX ON fiscal.notes (status, id);
CREATE INDEX ON fiscal.notes (next_try_at) WHERE next_try_at IS NOT NULL;

CREATE TABLE fiscal.attempts (
    reseller_id integer NOT NULL,
    note_id     bigint NOT NULL,
    id          bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    action      text NOT NULL CHECK (action IN ('submit', 'read', 'cancel', 'download', 'report')),
    outcome     text NOT NULL,
    created_at  timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (reseller_id, note_id, id),
    FOREIGN KEY (reseller_id, note_id) REFERENCES fiscal.notes
);

-- Accounts whose notes may no longer fit their sales, so that years of them are not searched every few seconds.
CREATE TABLE fiscal.unseen (
    id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    reseller integer NOT NULL,
    account  integer NOT NULL
);

-- +goose StatementBegin
CREATE FUNCTION fiscal.mark_unseen() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = '' AS $$
BEGIN
    IF TG_TABLE_NAME = 'notes' THEN
        INSERT INTO fiscal.unseen (reseller, account) VALUES (NEW.reseller_id, coalesce(NEW.subscription_id, 0));
    ELSIF TG_TABLE_NAME = 'taxes' THEN
        INSERT INTO fiscal.unseen (reseller, account) SELECT reseller_id, account FROM billing.checkpoints;
    ELSIF EXISTS (SELECT FROM pricing.taxes) THEN
        INSERT INTO fiscal.unseen (reseller, account) SELECT DISTINCT reseller_id, account FROM inserted;
    END IF;
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER unseen AFTER INSERT ON billing.documents REFERENCING NEW TABLE AS inserted EXECUTE FUNCTION fiscal.mark_unseen();
CREATE TRIGGER unseen AFTER INSERT ON billing.receipts REFERENCING NEW TABLE AS inserted EXECUTE FUNCTION fiscal.mark_unseen();
CREATE TRIGGER unseen AFTER INSERT OR UPDATE ON pricing.taxes EXECUTE FUNCTION fiscal.mark_unseen();
-- Nothing can be done about a note while the provider has it.
CREATE TRIGGER unseen AFTER UPDATE OF status ON fiscal.notes
    FOR EACH ROW WHEN (OLD.status <> NEW.status AND NEW.status IN ('issued', 'failed')) EXECUTE FUNCTION fiscal.mark_unseen();

SELECT platform.protect('fiscal.notes', 'fiscal.attempts', 'fiscal.unseen');
SELECT platform.append_only('fiscal.attempts');
CREATE TRIGGER audit AFTER UPDATE OF cancel_reason ON fiscal.notes FOR EACH ROW WHEN (OLD.cancel_reason <> NEW.cancel_reason) EXECUTE FUNCTION audit.record();
SELECT integration.announce('note.changed', 'A fiscal note was requested, issued, refused, cancelled or replaced',
    'fiscal.notes', 'UPDATE OF status', '{reference,number,deposit,status,access_key}', 'OLD.status <> NEW.status');
SELECT platform.allow_reseller('fiscal.notes');
SELECT platform.allow_subscriber('fiscal.notes', '{problem,cancel_reason}');

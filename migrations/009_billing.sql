-- +goose Up
CREATE SCHEMA billing;

-- Wallets ---------------------------------------------------------------------------------------

CREATE TABLE billing.credit_wallets (
    reseller_id     integer NOT NULL,
    subscription_id integer NOT NULL,
    balance_micros  bigint NOT NULL DEFAULT 0 CHECK (balance_micros >= 0),
    -- The position of the ledger's last entry.
    entries         bigint NOT NULL DEFAULT 0,
    created_at      timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (reseller_id, subscription_id),
    FOREIGN KEY (reseller_id, subscription_id) REFERENCES customers.subscriptions
) WITH (fillfactor = 50);

CREATE TABLE billing.credit_ledger (
    position             bigint NOT NULL,
    amount_micros        bigint NOT NULL,
    -- The part of a call that the balance could not cover. Its reversal has the opposite.
    unrecovered_micros   bigint NOT NULL,
    balance_after_micros bigint NOT NULL CHECK (balance_after_micros >= 0),
    call_id_number       bigint,
    call_started_at      timestamptz,
    created_at           timestamptz NOT NULL DEFAULT clock_timestamp(),
    reseller_id          integer NOT NULL,
    subscription_id      integer NOT NULL,
    call_source_id       integer,
    kind                 text COLLATE "C" NOT NULL
        CHECK (kind IN ('call', 'reversal', 'close', 'deposit', 'credit', 'adjustment', 'refund', 'taken_back')),
    -- The receipt's reference, or the month of a close.
    reference            text NOT NULL,
    PRIMARY KEY (reseller_id, subscription_id, position)
);

-- +goose StatementBegin
CREATE FUNCTION billing.open_wallet() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = '' AS $$
BEGIN
    INSERT INTO billing.credit_wallets (reseller_id, subscription_id) VALUES (NEW.reseller_id, NEW.id)
    ON CONFLICT DO NOTHING;
    RETURN NULL;
END $$;

-- Only the ledger moves a balance, so the two cannot differ. This is also its foreign key, once per statement.
CREATE FUNCTION billing.move_balances() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    posted record;
    balance bigint;
BEGIN
    FOR posted IN
        SELECT reseller_id, subscription_id, sum(amount_micros) AS amount, count(*) AS entries, max(position) AS last,
               bool_or(call_source_id IS NULL) AS by_money
        FROM inserted GROUP BY reseller_id, subscription_id
    LOOP
        UPDATE billing.credit_wallets SET balance_micros = balance_micros + posted.amount, entries = posted.last
        WHERE reseller_id = posted.reseller_id AND subscription_id = posted.subscription_id
          AND entries + posted.entries = posted.last
        RETURNING balance_micros INTO balance;
        IF NOT FOUND THEN
            RAISE foreign_key_violation USING MESSAGE = 'a ledger entry must follow the last one of a wallet of its own reseller';
        END IF;
        -- What calls take is in the ledger alone: nobody chose it.
        IF posted.by_money AND posted.amount <> 0 THEN
            INSERT INTO audit.audit_log (reseller_id, action, subject, row_id, before, after)
            VALUES (posted.reseller_id, 'update', 'billing.credit_wallets', posted.subscription_id,
                    jsonb_build_object('balance_cents', trim_scale((balance - posted.amount) / 10000.0)),
                    jsonb_build_object('balance_cents', trim_scale(balance / 10000.0)));
        END IF;
    END LOOP;
    RETURN NULL;
END $$;
-- +goose StatementEnd

CREATE TRIGGER wallet AFTER INSERT OR UPDATE OF payment ON customers.subscriptions
    FOR EACH ROW WHEN (NEW.payment = 'prepaid') EXECUTE FUNCTION billing.open_wallet();
CREATE TRIGGER balances AFTER INSERT ON billing.credit_ledger REFERENCING NEW TABLE AS inserted
    EXECUTE FUNCTION billing.move_balances();
CREATE TRIGGER ledger_only BEFORE INSERT OR UPDATE OR DELETE OR TRUNCATE ON billing.credit_wallets
    FOR EACH STATEMENT WHEN (pg_trigger_depth() = 0) EXECUTE FUNCTION platform.refuse('only a ledger entry changes a wallet');

-- Documents -------------------------------------------------------------------------------------

-- A row and not a sequence, because a number must come back when its transaction does not commit.
CREATE TABLE billing.number_series (
    prefix text PRIMARY KEY,
    last   bigint NOT NULL
);

-- What a bank's description may have of a name: its first capitals and digits, since banks cut names short. A short one could be chance.
CREATE FUNCTION billing.name_mark(name text) RETURNS text LANGUAGE sql IMMUTABLE STRICT
RETURN substring(regexp_replace(upper(normalize(name, NFD) COLLATE "C"), '[^A-Z0-9]', '', 'g') FROM '^.{6,14}');

-- Customers get invoices from the carrier and statements for their reseller to invoice. Resellers get
-- invoices only: wholesale, a payout's shortfall, or customers' money that they hold for the carrier.
CREATE TABLE billing.documents (
    reseller_id      integer NOT NULL REFERENCES tenancy.resellers,
    number           text COLLATE "C" NOT NULL UNIQUE,
    id               bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    public_id        uuid NOT NULL DEFAULT gen_random_uuid(),
    -- NULL on a reseller's own documents, whose account is 0.
    subscription_id  integer,
    account          integer NOT NULL GENERATED ALWAYS AS (coalesce(subscription_id, 0)) STORED,
    type             text NOT NULL CHECK (type IN ('invoice', 'statement', 'wholesale', 'shortfall', 'held_funds', 'opening_debt')),
    payee            text NOT NULL CHECK (payee IN ('carrier', 'reseller')),
    month            date NOT NULL CHECK (extract(day FROM month) = 1),
    dated_at         timestamptz NOT NULL,
    -- The payer as it was at issue.
    payer_name       text NOT NULL,
    payer_document   text NOT NULL,
    payer_mark       text GENERATED ALWAYS AS (billing.name_mark(payer_name)) STORED,
    -- An opening debt's name in the system that it came from.
    reference        text NOT NULL DEFAULT '',
    charged_cents    bigint NOT NULL,
    cost_cents       bigint NOT NULL,
    prepaid_cents    bigint NOT NULL CHECK (prepaid_cents BETWEEN 0 AND greatest(charged_cents, 0)),
    due_cents        bigint NOT NULL GENERATED ALWAYS AS (greatest(charged_cents - prepaid_cents, 0)) STORED,
    -- What credit had paid of it when it was issued.
    credit_cents     bigint NOT NULL CHECK (credit_cents >= 0),
    -- The first of the next month, or the day of a reissue. Its tax rates and its due date follow from that.
    issued_on        date NOT NULL,
    due_date         date NOT NULL,
    -- IBS and CBS, which go on top of what is due.
    tax_cents        bigint NOT NULL CHECK (tax_cents >= 0),
    -- What they would be on the prepaid part. It is owed only if that is.
    prepaid_tax_cents bigint NOT NULL DEFAULT 0 CHECK (prepaid_tax_cents >= 0),
    -- A reissue takes the place of a document in its account. The lines and the receipts keep the first number.
    first_number     text COLLATE "C" NOT NULL,
    first_id         bigint,
    created_at       timestamptz NOT NULL DEFAULT clock_timestamp(),

    -- Only the columns below change after issue.
    status           text NOT NULL DEFAULT 'issued' CHECK (status IN ('issued', 'cancelled', 'reissued')),
    cancel_reason    text NOT NULL DEFAULT '' CONSTRAINT documents_are_cancelled_with_a_reason CHECK ((cancel_reason = '') = (status = 'issued')),
    -- What has been paid of the tax, or waived.
    tax_settled_cents bigint NOT NULL CHECK (tax_settled_cents BETWEEN 0 AND tax_cents),
    payable_cents    bigint NOT NULL GENERATED ALWAYS AS (
        greatest(charged_cents - prepaid_cents, 0) - paid_cents + tax_cents - tax_settled_cents + unfunded_cents) STORED,
    -- What is owed again of the prepaid part and its tax, because the deposit that paid it was taken back.
    unfunded_cents   bigint NOT NULL DEFAULT 0 CHECK (unfunded_cents BETWEEN 0 AND prepaid_cents + prepaid_tax_cents),
    paid_cents       bigint NOT NULL CHECK (paid_cents BETWEEN 0 AND greatest(charged_cents - prepaid_cents, 0)),
    -- What a wallet's money paid of it, with the tax on that, which it had paid already.
    covered_cents    bigint NOT NULL CHECK (covered_cents BETWEEN 0 AND paid_cents + tax_settled_cents),
    paid_at          timestamptz,
    -- How often what is payable has gone up, as money was taken back. Dunning starts afresh each time.
    rises            integer NOT NULL DEFAULT 0,
    -- What the carrier owes the reseller because money that one holds paid the other's document.
    crossed_cents    bigint NOT NULL,
    -- The close whose payout counted this invoice.
    counted_in_month date,

    PRIMARY KEY (reseller_id, number),
    UNIQUE (reseller_id, public_id),
    UNIQUE (reseller_id, account, number),
    FOREIGN KEY (reseller_id, subscription_id) REFERENCES customers.subscriptions,
    CONSTRAINT documents_fit_their_type CHECK (CASE type
        WHEN 'invoice' THEN subscription_id IS NOT NULL AND payee = 'carrier'
        WHEN 'statement' THEN subscription_id IS NOT NULL AND payee = 'reseller'
        WHEN 'opening_debt' THEN reference <> '' AND charged_cents > 0
        ELSE subscription_id IS NULL AND payee = 'carrier'
    END)
);
-- A close gives each payer at most one document of a type.
CREATE UNIQUE INDEX documents_once_per_close ON billing.documents (reseller_id, month, account, type)
    WHERE type <> 'opening_debt' AND first_id IS NULL;
CREATE UNIQUE INDEX documents_opening_debts ON billing.documents (reseller_id, account, reference) WHERE type = 'opening_debt';
CREATE INDEX documents_of_account ON billing.documents (reseller_id, account, dated_at);
CREATE INDEX documents_by_issue ON billing.documents (id);
CREATE INDEX documents_of_reseller ON billing.documents (reseller_id, id);
CREATE INDEX documents_not_counted ON billing.documents (reseller_id) WHERE type = 'invoice' AND counted_in_month IS NULL AND status <> 'reissued';
CREATE INDEX documents_credits ON billing.documents (reseller_id, account, dated_at) WHERE charged_cents < 0;
CREATE INDEX documents_open ON billing.documents (reseller_id, account) WHERE paid_at IS NULL;
CREATE INDEX documents_payable ON billing.documents (reseller_id, payee, due_date) INCLUDE (payable_cents) WHERE payable_cents > 0;
CREATE INDEX documents_crossed ON billing.documents (reseller_id) WHERE crossed_cents <> 0;

-- Each amount is its unit price × its quantity ÷ per, rounded half-up.
CREATE TABLE billing.document_lines (
    reseller_id     integer NOT NULL,
    subscription_id integer NOT NULL,
    number          text COLLATE "C" NOT NULL,
    position        integer NOT NULL,
    kind            text NOT NULL CHECK (kind IN ('package', 'did', 'channel', 'landline', 'mobile',
        'commitment_top_up', 'adjustment', 'charge', 'discount', 'credit_note')),
    -- The month that the line is for, whichever document carries it.
    month           date NOT NULL,
    valid_from      date NOT NULL,
    valid_until     date NOT NULL,
    plan_version_id integer,
    description     text NOT NULL,
    sell_cents      bigint NOT NULL,
    cost_cents      bigint NOT NULL,
    sell_quantity   bigint NOT NULL,
    sell_unit_price numeric(18, 4) NOT NULL,
    cost_quantity   bigint NOT NULL,
    cost_unit_price numeric(18, 4) NOT NULL,
    per             bigint NOT NULL CHECK (per > 0),
    PRIMARY KEY (reseller_id, subscription_id, number, position),
    -- With the subscription in the key, a line cannot land on another customer's document.
    FOREIGN KEY (reseller_id, subscription_id, number) REFERENCES billing.documents (reseller_id, account, number),
    FOREIGN KEY (reseller_id, plan_version_id) REFERENCES catalog.plan_versions
);
CREATE INDEX ON billing.document_lines (reseller_id, subscription_id, month);

-- Money in and out --------------------------------------------------------------------------------

-- A payment names a document, a deposit goes to a wallet, and an adjustment or a refund is made by hand.
-- A transfer is the reseller's credit for customers' money that the carrier holds. A credit note pays a document with no
-- money, and its reference is its own number. A reversal takes back a payment or a deposit, as a chargeback does.
CREATE TABLE billing.receipts (
    reseller_id     integer NOT NULL REFERENCES tenancy.resellers,
    reference       text NOT NULL CHECK (reference <> ''),
    id              bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    public_id       uuid NOT NULL DEFAULT gen_random_uuid(),
    subscription_id integer,
    account         integer NOT NULL GENERATED ALWAYS AS (coalesce(subscription_id, 0)) STORED,
    kind            text NOT NULL CHECK (kind IN ('payment', 'deposit', 'adjustment', 'refund', 'transfer', 'credit_note', 'reversal')),
    number          text COLLATE "C",
    -- The tax, the fine and the interest came on top of the amount, and the fee was kept by a provider. A deposit's tax is its own.
    -- With a number, the tax is as the account stood at entry, and the account takes it together with the amount.
    amount_cents    bigint NOT NULL,
    tax_cents       bigint NOT NULL,
    fine_cents      bigint NOT NULL,
    interest_cents  bigint NOT NULL,
    fee_cents       bigint NOT NULL CHECK (fee_cents >= 0),
    -- A deposit that gets a fiscal note.
    taxed           boolean NOT NULL,
    reverses        text CHECK ((reverses IS NOT NULL) = (kind = 'reversal')),
    holder          text NOT NULL CHECK (holder IN ('carrier', 'reseller')),
    -- Credit that the reseller granted while the carrier invoiced, which comes out of its payout.
    from_payout     boolean NOT NULL,
    reason          text NOT NULL,
    paid_at         timestamptz NOT NULL,
    -- Its place in the account: paid_at, but never before the document that it names.
    dated_at        timestamptz NOT NULL,
    created_at      timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (reseller_id, reference),
    UNIQUE (reseller_id, public_id),
    FOREIGN KEY (reseller_id, subscription_id) REFERENCES customers.subscriptions,
    FOREIGN KEY (reseller_id, account, number) REFERENCES billing.documents (reseller_id, account, number),
    FOREIGN KEY (reseller_id, reverses) REFERENCES billing.receipts,
    CONSTRAINT receipts_fit_their_kind CHECK (CASE kind
        WHEN 'payment' THEN least(amount_cents, tax_cents, fine_cents, interest_cents) >= 0 AND amount_cents + tax_cents + fine_cents + interest_cents > 0 AND number IS NOT NULL
        WHEN 'credit_note' THEN amount_cents > 0 AND number IS NOT NULL AND reason <> ''
        WHEN 'reversal' THEN greatest(amount_cents, tax_cents, fine_cents, interest_cents) <= 0 AND reason <> ''
        WHEN 'deposit' THEN amount_cents > 0 AND subscription_id IS NOT NULL
        WHEN 'adjustment' THEN amount_cents <> 0 AND reason <> '' AND subscription_id IS NOT NULL
        WHEN 'refund' THEN amount_cents < 0 AND reason <> ''
        ELSE amount_cents > 0 AND subscription_id IS NULL
    END)
);
CREATE INDEX receipts_of_account ON billing.receipts (reseller_id, account, dated_at);
CREATE INDEX receipts_by_entry ON billing.receipts (id);
CREATE INDEX receipts_of_reseller ON billing.receipts (reseller_id, id);
CREATE INDEX receipts_correcting ON billing.receipts (kind, reseller_id, account) WHERE kind IN ('credit_note', 'reversal');
CREATE INDEX receipts_by_day ON billing.receipts (paid_at);
CREATE INDEX receipts_from_payout ON billing.receipts (reseller_id) WHERE from_payout;

-- The latest moment at which an account had nothing open, and the money that it then had.
-- Settling starts here, so its cost does not grow with the years.
CREATE TABLE billing.checkpoints (
    reseller_id    integer NOT NULL REFERENCES tenancy.resellers,
    account        integer NOT NULL,
    dated_at       timestamptz NOT NULL,
    carrier_cents  bigint NOT NULL CHECK (carrier_cents >= 0),
    reseller_cents bigint NOT NULL CHECK (reseller_cents >= 0),
    PRIMARY KEY (reseller_id, account)
);

-- Money that was paid out by hand and then also taken back, which an account owes on no document.
CREATE TABLE billing.overdrafts (
    reseller_id     integer NOT NULL REFERENCES tenancy.resellers,
    account         integer NOT NULL,
    subscription_id integer GENERATED ALWAYS AS (nullif(account, 0)) STORED,
    payee           text NOT NULL CHECK (payee IN ('carrier', 'reseller')),
    amount_cents    bigint NOT NULL CHECK (amount_cents > 0),
    since           date NOT NULL,
    PRIMARY KEY (reseller_id, account, payee)
);

-- Resellers -------------------------------------------------------------------------------------

-- Where a month stood between the carrier and a reseller after each close that changed it.
CREATE TABLE billing.standings (
    reseller_id   integer NOT NULL REFERENCES tenancy.resellers,
    month         date NOT NULL,
    close_month   date NOT NULL REFERENCES rating.cycles,
    billing_mode  text NOT NULL CHECK (billing_mode IN ('vc1_invoices', 'reseller_invoices')),
    margin_cents  bigint NOT NULL,
    cost_cents    bigint NOT NULL,
    minimum_cents bigint NOT NULL CHECK (minimum_cents >= 0),
    PRIMARY KEY (reseller_id, month, close_month)
);

CREATE TABLE billing.wholesale_invoices (
    reseller_id      integer NOT NULL,
    number           text COLLATE "C" NOT NULL,
    cost_cents       bigint NOT NULL,
    minimum_cents    bigint NOT NULL,
    adjustment_cents bigint NOT NULL,
    PRIMARY KEY (reseller_id, number),
    FOREIGN KEY (reseller_id, number) REFERENCES billing.documents
);

-- The payout of a month is settled by the close of the next.
CREATE TABLE billing.payouts (
    reseller_id      integer NOT NULL REFERENCES tenancy.resellers,
    month            date NOT NULL,
    id               integer NOT NULL GENERATED ALWAYS AS IDENTITY,
    public_id        uuid NOT NULL DEFAULT gen_random_uuid(),
    margin_cents     bigint NOT NULL,
    shortfall_cents  bigint NOT NULL CHECK (shortfall_cents >= 0),
    adjustment_cents bigint NOT NULL,
    granted_cents    bigint NOT NULL CHECK (granted_cents >= 0),
    net_cents        bigint NOT NULL CHECK (net_cents = margin_cents - shortfall_cents + adjustment_cents - granted_cents),
    status           text NOT NULL CHECK (status IN ('pending_commission_invoice', 'commission_invoice_received', 'approved', 'transferred',
        'settled_zero', 'netted_to_invoice')),
    -- The reseller's own invoice for its commission, and why finance sent the last one back.
    commission_number text NOT NULL DEFAULT '',
    commission_file  uuid,
    objection        text NOT NULL DEFAULT '',
    transfer_reference text NOT NULL DEFAULT '',
    transferred_on   date,
    -- The invoice to the reseller, where the net is below zero.
    number           text COLLATE "C" CHECK ((number IS NOT NULL) = (net_cents < 0)),
    created_at       timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (reseller_id, month),
    UNIQUE (reseller_id, public_id),
    FOREIGN KEY (reseller_id, number) REFERENCES billing.documents,
    CONSTRAINT payouts_fit_their_status CHECK ((status = 'settled_zero') = (net_cents = 0) AND (status = 'netted_to_invoice') = (net_cents < 0)
        AND (status IN ('commission_invoice_received', 'approved', 'transferred')) = (commission_file IS NOT NULL)
        AND (status = 'transferred') = (transferred_on IS NOT NULL))
);

CREATE INDEX ON billing.payouts (month, reseller_id);

-- Each invoice's and credit note's part in a payout, by the month that it is for. One whose payment was taken back comes again, turned round.
CREATE TABLE billing.payout_lines (
    reseller_id     integer NOT NULL,
    payout_month    date NOT NULL,
    number          text COLLATE "C" NOT NULL,
    month           date NOT NULL,
    subscription_id integer NOT NULL,
    sell_cents      bigint NOT NULL,
    cost_cents      bigint NOT NULL,
    taken_back      boolean NOT NULL,
    PRIMARY KEY (reseller_id, payout_month, number, month)
);
CREATE INDEX payout_lines_of_credit_notes ON billing.payout_lines (number) WHERE number LIKE 'CRN-%';

-- What each close billed, by the month and the plan that it is for. Own use has no plan.
CREATE TABLE billing.revenue (
    month       date NOT NULL,
    reseller_id integer NOT NULL REFERENCES tenancy.resellers,
    plan_id     integer NOT NULL,
    sell_cents  bigint NOT NULL,
    cost_cents  bigint NOT NULL,
    PRIMARY KEY (month, reseller_id, plan_id)
);

-- The phases of each month's run that are done.
CREATE TABLE billing.cycle_runs (
    month      date NOT NULL,
    phase      text NOT NULL CHECK (phase IN ('import', 'rate', 'aggregate', 'approval', 'invoice', 'payout')),
    -- What the close would issue, as the aggregate phase found it.
    draft      jsonb,
    done_by    text NOT NULL DEFAULT platform.actor(),
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (month, phase)
);

-- +goose StatementBegin
-- Who pays an account, and how to reach them. A reseller's own use, like its account 0, is the reseller's.
CREATE FUNCTION billing.payer(reseller integer, account integer) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT jsonb_build_object('reseller', r.slug, 'subscription', s.code,
            'since', coalesce(s.valid_from, (SELECT min(k.valid_from) FROM pricing.reseller_contracts k WHERE k.reseller_id = r.id)))
        || CASE WHEN c.kind = 'end_customer' THEN jsonb_build_object(
            'name', c.legal_name, 'document', c.document, 'state_registration', c.state_registration, 'email', coalesce(nullif(f.email, ''), c.email), 'phone', f.phone,
            'address', (SELECT to_jsonb(a) FROM customers.addresses a WHERE a.reseller_id = c.reseller_id AND a.customer_id = c.id ORDER BY a.kind LIMIT 1))
        ELSE jsonb_build_object(
            'name', r.legal_name, 'document', r.document, 'state_registration', g.state_registration, 'email', g.billing_email, 'address', g.address, 'is_reseller', true) END
        FROM tenancy.resellers r JOIN tenancy.reseller_settings g ON g.reseller_id = r.id
        LEFT JOIN customers.subscriptions s ON s.reseller_id = r.id AND s.id = account
        LEFT JOIN customers.customers c ON c.reseller_id = s.reseller_id AND c.id = s.customer_id
        LEFT JOIN customers.contacts f ON f.reseller_id = c.reseller_id AND f.customer_id = c.id AND f.role = 'financial'
        WHERE r.id = reseller);
END $$;

CREATE FUNCTION billing.keep_history_together() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM rating.usage_records WHERE reseller_id = OLD.reseller_id AND subscription_id = OLD.id)
       OR EXISTS (SELECT FROM rating.reservations WHERE reseller_id = OLD.reseller_id AND subscription_id = OLD.id AND state = 'open')
       OR EXISTS (SELECT FROM billing.documents WHERE reseller_id = OLD.reseller_id AND account = OLD.id)
       OR EXISTS (SELECT FROM billing.receipts WHERE reseller_id = OLD.reseller_id AND account = OLD.id) THEN
        RAISE restrict_violation USING MESSAGE = format(
            'subscription %s has calls or money, so its customer and payment cannot change; end it and start another', OLD.code);
    END IF;
    RETURN NEW;
END $$;
-- +goose StatementEnd
CREATE TRIGGER history BEFORE UPDATE ON customers.subscriptions FOR EACH ROW
    WHEN ((OLD.customer_id, OLD.payment) <> (NEW.customer_id, NEW.payment)) EXECUTE FUNCTION billing.keep_history_together();

SELECT platform.protect('billing.credit_wallets', 'billing.credit_ledger', 'billing.number_series', 'billing.documents',
    'billing.document_lines', 'billing.receipts', 'billing.checkpoints', 'billing.overdrafts', 'billing.standings',
    'billing.wholesale_invoices', 'billing.payouts', 'billing.payout_lines', 'billing.revenue', 'billing.cycle_runs');
SELECT platform.append_only(entries) FROM unnest('{billing.credit_ledger,billing.document_lines,billing.receipts,
    billing.standings,billing.wholesale_invoices,billing.payout_lines,billing.cycle_runs}'::regclass[]) entries;
SELECT platform.append_only('billing.documents', '{status,cancel_reason,tax_settled_cents,payable_cents,unfunded_cents,paid_cents,covered_cents,paid_at,rises,crossed_cents,counted_in_month,account,due_cents,payer_mark}');
SELECT platform.append_only('billing.payouts', '{status,commission_number,commission_file,objection,transfer_reference,transferred_on}');

SELECT audit.watch('billing.receipts', 'billing.payouts');
CREATE TRIGGER audit AFTER INSERT ON billing.cycle_runs
    FOR EACH ROW WHEN (NEW.phase = 'approval') EXECUTE FUNCTION audit.record();
CREATE TRIGGER audit AFTER INSERT ON billing.documents
    FOR EACH ROW WHEN (NEW.type = 'opening_debt' OR NEW.first_id IS NOT NULL) EXECUTE FUNCTION audit.record();
CREATE TRIGGER audit_cancelling AFTER UPDATE OF status ON billing.documents FOR EACH ROW EXECUTE FUNCTION audit.record();
CREATE TRIGGER stays_cancelled BEFORE UPDATE OF status, cancel_reason ON billing.documents
    FOR EACH ROW WHEN (OLD.status <> 'issued') EXECUTE FUNCTION platform.refuse('a cancelled document stays so');

SELECT platform.allow_reseller(own) FROM unnest('{billing.credit_wallets,billing.credit_ledger,billing.documents,
    billing.document_lines,billing.receipts,billing.overdrafts,billing.standings,billing.wholesale_invoices,billing.payouts,billing.payout_lines,billing.revenue}'::regclass[]) own;
SELECT platform.allow_subscriber('billing.credit_wallets');
SELECT platform.allow_subscriber('billing.credit_ledger');
SELECT platform.allow_subscriber('billing.documents', '{cost_cents,crossed_cents,counted_in_month,cancel_reason}');
SELECT platform.allow_subscriber('billing.document_lines', '{cost_cents,cost_quantity,cost_unit_price}');
SELECT platform.allow_subscriber('billing.receipts', '{holder,from_payout,reason,fee_cents}');

-- name: AddProposal :exec
INSERT INTO sales.proposals (reseller_id, code, wholesale, seller_id, lead, offer, monthly_cents, opened_on, broker_id) VALUES ($1, $2, $3, $4, '{}', '{}', 0, $5,
    (SELECT broker_id FROM network.membership_brokers b WHERE b.reseller_id = $1 AND b.member_id = $4 AND daterange(b.valid_from, b.valid_until) @> $5::date));

-- name: LockProposal :exec
SELECT FROM sales.proposals WHERE code = $1 FOR NO KEY UPDATE;

-- name: SaveDraft :exec
UPDATE sales.proposals SET lead = $2, offer = $3, monthly_cents = $4 WHERE id = $1;

-- name: Move :exec
UPDATE sales.proposals SET stage = @stage, loss_reason = @loss_reason, reached = greatest(reached, @step) WHERE id = @id;

-- name: AddEvent :exec
INSERT INTO sales.proposal_events (reseller_id, proposal_id, type, detail, happened_at) VALUES ($1, $2, $3, $4, $5);

-- name: Seller :one
SELECT r.suspended, r.legal_name, r.document FROM tenancy.resellers r WHERE r.id = $1;

-- The contract on a day or, before the first, that one.
-- name: WholesaleOn :many
SELECT c.price_version, c.tier, c.billing_mode,
       greatest(r.billing_starts, (SELECT min(valid_from) FROM pricing.reseller_contracts f WHERE f.reseller_id = r.id))::date AS billed_from
FROM pricing.reseller_contracts c JOIN tenancy.resellers r ON r.id = c.reseller_id
WHERE c.reseller_id = @reseller_id ORDER BY c.valid_from > @day::date, abs(c.valid_from - @day::date) LIMIT 1;

-- name: AddRevision :one
WITH next AS (
    UPDATE sales.proposals p SET revision = p.revision + 1, last_day = @last_day, monthly_cents = @monthly_cents WHERE p.id = @id RETURNING p.reseller_id, p.id, p.revision
)
INSERT INTO sales.revisions (reseller_id, proposal_id, revision, plan_version_id, snapshot, cost_cents, sent_at)
SELECT next.reseller_id, next.id, next.revision, sqlc.narg(plan_version_id), @snapshot, @cost_cents, @sent_at FROM next
RETURNING revision;

-- name: Extend :exec
UPDATE sales.proposals SET last_day = $2 WHERE id = $1;

-- name: Lapsed :many
SELECT code FROM sales.proposals WHERE kanban = 'negotiating' AND last_day < $1 LIMIT 200;

-- name: Unactivated :many
SELECT code FROM sales.proposals WHERE stage = 'signed' AND next_try_at <= $1 ORDER BY next_try_at LIMIT 50;

-- name: Postpone :exec
UPDATE sales.proposals SET problem = $2, next_try_at = $3 WHERE code = $1 AND stage = 'signed';

-- name: Win :exec
WITH linked AS (
    UPDATE sales.contracts c SET subscription_id = sqlc.narg(subscription_id) WHERE c.reseller_id = @reseller_id AND c.proposal_id = @id AND c.status = 'signed'
)
UPDATE sales.proposals p SET stage = 'won', problem = '', starts_on = @starts_on, subscription_id = sqlc.narg(subscription_id) WHERE p.id = @id;

-- name: IsCustomer :one
SELECT EXISTS (SELECT FROM customers.customers WHERE reseller_id = $1 AND document = $2 AND kind = 'end_customer' AND deleted_at IS NULL);

-- name: SetPIN :exec
INSERT INTO sales.secrets (reseller_id, proposal_id, pin_hash) VALUES ($1, $2, $3)
ON CONFLICT (reseller_id, proposal_id) DO UPDATE SET pin_hash = excluded.pin_hash, pin_serial = secrets.pin_serial + 1, pin_guesses = 0, codes_asked = 0;

-- name: GuessPIN :many
UPDATE sales.secrets s SET pin_guesses = least(s.pin_guesses, sqlc.arg(most)::integer) + 1
FROM sales.proposals p WHERE p.code = @code AND s.reseller_id = p.reseller_id AND s.proposal_id = p.id
RETURNING s.reseller_id, s.proposal_id, s.pin_hash, s.pin_serial, s.pin_guesses, p.wholesale;

-- name: ForgivePIN :exec
UPDATE sales.secrets SET pin_guesses = pin_guesses - 1 WHERE reseller_id = $1 AND proposal_id = $2 AND pin_serial = $3;

-- name: Secrets :one
SELECT * FROM sales.secrets WHERE reseller_id = $1 AND proposal_id = $2;

-- name: AskCode :one
UPDATE sales.secrets SET codes_asked = codes_asked + 1, code_due_at = $3 WHERE reseller_id = $1 AND proposal_id = $2 RETURNING codes_asked;

-- name: CodesDue :many
SELECT p.code FROM sales.secrets s JOIN sales.proposals p ON p.reseller_id = s.reseller_id AND p.id = s.proposal_id
WHERE s.code_due_at <= $1 ORDER BY s.code_due_at LIMIT 20;

-- name: DelayCode :exec
UPDATE sales.secrets SET code_due_at = $3 WHERE reseller_id = $1 AND proposal_id = $2 AND code_hash = $4;

-- name: SetCode :exec
UPDATE sales.secrets SET code_hash = $3, code_expires_at = $4, code_handed_by = $5, code_guesses = 0, code_due_at = NULL WHERE reseller_id = $1 AND proposal_id = $2;

-- name: MissCode :exec
UPDATE sales.secrets SET code_guesses = code_guesses + 1 WHERE reseller_id = $1 AND proposal_id = $2;

-- name: CountContracts :one
SELECT count(*) FROM sales.contracts WHERE reseller_id = $1 AND proposal_id = $2;

-- name: AddContract :exec
INSERT INTO sales.contracts (reseller_id, proposal_id, revision, number, wholesale, issuer, method, registration, file, sha256, drawn_at, next_try_at)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, CASE WHEN $7 = 'docuseal' THEN 'epoch'::timestamptz END);

-- name: VoidContract :exec
UPDATE sales.contracts SET status = 'void', next_try_at = CASE WHEN next_try_at IS NOT NULL THEN 'epoch'::timestamptz END
WHERE reseller_id = $1 AND proposal_id = $2 AND status = 'pending';

-- name: SignContract :exec
UPDATE sales.contracts SET status = 'signed', signed_at = $2, signed_from = $3, code_handed_by = $4, signed_file = $5, audit_file = $6, problem = '', next_try_at = NULL
WHERE number = $1;

-- name: ContractsDue :many
SELECT number FROM sales.contracts WHERE next_try_at <= $1 ORDER BY next_try_at LIMIT 50;

-- A contract that was voided meanwhile stays due.
-- name: NoteOutside :exec
UPDATE sales.contracts SET outside_id = @outside_id, problem = @problem, next_try_at = CASE WHEN status = @status THEN sqlc.narg(next_try_at) ELSE next_try_at END WHERE number = @number;

-- name: Hurry :exec
UPDATE sales.contracts SET next_try_at = 'epoch' WHERE outside_id = $1 AND outside_id <> '' AND next_try_at IS NOT NULL;

-- name: HasTried :one
SELECT EXISTS (SELECT FROM sales.trials t JOIN catalog.plan_versions v ON v.reseller_id = t.reseller_id AND v.plan_id = t.plan_id
               WHERE t.reseller_id = $1 AND t.document = $2 AND v.id = $3);

-- name: AddTrial :execrows
INSERT INTO sales.trials (reseller_id, proposal_id, document, plan_id, subscription_id, accountcode)
SELECT v.reseller_id, @proposal_id, @document, v.plan_id, @subscription_id, @accountcode FROM catalog.plan_versions v WHERE v.reseller_id = @reseller_id AND v.id = @plan_version_id
ON CONFLICT DO NOTHING;

-- name: SettleTrial :exec
UPDATE sales.trials SET status = $3 WHERE reseller_id = $1 AND proposal_id = $2;

-- name: TrialsToEnd :many
SELECT p.code FROM sales.trials t
JOIN sales.proposals p ON p.reseller_id = t.reseller_id AND p.id = t.proposal_id
JOIN customers.subscriptions s ON s.reseller_id = t.reseller_id AND s.id = t.subscription_id
WHERE t.status = 'running' AND (s.valid_until <= $1 OR p.stage = 'lost') LIMIT 50;

-- name: Pipeline :many
SELECT kanban, reached, (CASE stage WHEN 'expired' THEN stage ELSE loss_reason END)::text AS reason, count(*) AS proposals, sum(monthly_cents)::bigint AS monthly
FROM sales.proposals WHERE NOT wholesale AND @reseller_id::integer IN (0, reseller_id) AND opened_on >= coalesce(@since::date, '-infinity')
    AND (@sees_all::boolean OR id IN (SELECT sales.in_reach(@reseller_id, @viewer::integer, @today::date)))
GROUP BY 1, 2, 3;

-- name: Assign :exec
UPDATE sales.proposals SET seller_id = $2, broker_id = $3 WHERE id = $1;

-- name: Succeed :exec
WITH moved AS (
    UPDATE sales.proposals p SET seller_id = @successor_id::integer
    WHERE p.reseller_id = @reseller_id AND p.seller_id = @member_id::integer AND p.kanban IN ('lead', 'negotiating') RETURNING p.reseller_id, p.id
)
INSERT INTO sales.proposal_events (reseller_id, proposal_id, type, detail, happened_at)
SELECT moved.reseller_id, moved.id, 'assigned', u.email, @now FROM moved JOIN identity.users u ON u.reseller_id = moved.reseller_id AND u.id = @successor_id::integer;

-- A broker's sale counts for whoever has the broker in their portfolio, and for that member's team and superiors.
-- name: Credit :exec
INSERT INTO sales.credits (reseller_id, proposal_id, won_on, seller_id, broker_id, team_id, manager_ids)
SELECT p.reseller_id, p.id, @day::date, p.seller_id, p.broker_id, coalesce(f.team_id, network.team_of(p.reseller_id, p.seller_id, @day::date)),
       array_remove(ARRAY[f.member_id], NULL) || network.above(p.reseller_id, coalesce(f.member_id, p.seller_id), @day::date)
FROM sales.proposals p
LEFT JOIN network.membership_portfolios f ON f.reseller_id = p.reseller_id AND f.broker_id = p.broker_id AND daterange(f.valid_from, f.valid_until) @> @day::date
WHERE p.id = @id AND NOT p.wholesale;

-- name: Results :many
WITH counted AS (
    SELECT CASE @kind::text WHEN 'brokers' THEN ARRAY[c.broker_id] WHEN 'teams' THEN ARRAY[c.team_id] WHEN 'sellers' THEN ARRAY[c.seller_id]
           ELSE coalesce(nullif(c.manager_ids, '{}'), ARRAY[NULL::integer]) END AS owners,
           c.won_on >= @first_day::date AND c.won_on < @until::date AS is_new, p.monthly_cents, paid.margin
    FROM sales.credits c JOIN sales.proposals p ON p.reseller_id = c.reseller_id AND p.id = c.proposal_id, LATERAL (
        -- As in a payout, a line counts in the month that it is for, and a credit note in the last month of its document.
        SELECT sum(part.margin) AS margin FROM billing.documents d, LATERAL (
            SELECT l.month, l.sell_cents - l.cost_cents AS margin FROM billing.document_lines l
            WHERE l.reseller_id = d.reseller_id AND l.subscription_id = d.account AND l.number = d.first_number
            UNION ALL
            SELECT (SELECT max(l.month) FROM billing.document_lines l WHERE l.reseller_id = d.reseller_id AND l.subscription_id = d.account AND l.number = d.first_number), -n.amount_cents
            FROM billing.receipts n WHERE n.reseller_id = d.reseller_id AND n.account = d.account AND n.number = d.first_number AND n.kind = 'credit_note') part
        WHERE d.reseller_id = p.reseller_id AND d.account = p.subscription_id AND d.month >= @first_day::date AND part.month >= @first_day::date AND part.month < @until::date
            AND d.type IN ('invoice', 'statement') AND d.status <> 'reissued' AND d.payable_cents = 0) paid
    WHERE c.reseller_id = @reseller_id
        AND (@sees_all::boolean OR @viewer::integer = ANY (c.manager_ids) OR p.id IN (SELECT sales.in_reach(@reseller_id, @viewer::integer, @today::date)))
), summed AS (
    SELECT owner, count(*) FILTER (WHERE is_new) AS sales, coalesce(sum(monthly_cents) FILTER (WHERE is_new), 0) AS monthly, coalesce(sum(margin), 0) AS margin
    FROM counted, unnest(owners) owner WHERE is_new OR margin IS NOT NULL GROUP BY 1
)
SELECT coalesce(e.code, '')::text AS code, coalesce(e.name, '')::text AS name, s.sales, s.monthly::bigint AS monthly, s.margin::bigint AS margin
FROM summed s LEFT JOIN network.entries e ON e.reseller_id = @reseller_id AND e.id = s.owner AND e.kind = CASE WHEN @kind::text IN ('brokers', 'teams') THEN @kind::text ELSE 'members' END
WHERE @sees_all::boolean OR @kind::text <> 'managers' OR s.owner IN (SELECT network.at_or_below(@reseller_id, @viewer::integer, @today::date))
ORDER BY s.owner IS NULL, s.monthly DESC, 1;

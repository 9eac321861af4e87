-- name: Customers :many
SELECT reseller_id, id, (kind = 'reseller_self')::boolean AS own_use, document, legal_name, trade_name, email, state_registration
FROM customers.customers WHERE deleted_at IS NULL;

-- name: OwnUseCustomer :one
SELECT id FROM customers.customers WHERE reseller_id = $1 AND kind = 'reseller_self';

-- name: SaveCustomer :one
INSERT INTO customers.customers (reseller_id, document, legal_name, trade_name, email, state_registration) VALUES ($1, $2, $3, $4, $5, $6)
ON CONFLICT (reseller_id, document) WHERE deleted_at IS NULL AND kind = 'end_customer'
DO UPDATE SET legal_name = excluded.legal_name, trade_name = excluded.trade_name, email = excluded.email, state_registration = excluded.state_registration
RETURNING id;

-- name: Addresses :many
SELECT reseller_id, customer_id, kind, street, number, complement, district, city, state, postal_code, ibge_code
FROM customers.addresses;

-- name: SaveAddress :exec
INSERT INTO customers.addresses (reseller_id, customer_id, kind, street, number, complement, district, city, state, postal_code, ibge_code)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)
ON CONFLICT (reseller_id, customer_id, kind) DO UPDATE SET street = excluded.street, number = excluded.number,
    complement = excluded.complement, district = excluded.district, city = excluded.city, state = excluded.state,
    postal_code = excluded.postal_code, ibge_code = excluded.ibge_code;

-- name: Contacts :many
SELECT reseller_id, customer_id, role, name, email, phone FROM customers.contacts;

-- name: SaveContact :exec
INSERT INTO customers.contacts (reseller_id, customer_id, role, name, email, phone) VALUES ($1, $2, $3, $4, $5, $6)
ON CONFLICT (reseller_id, customer_id, role) DO UPDATE SET name = excluded.name, email = excluded.email, phone = excluded.phone;

-- name: Subscriptions :many
SELECT reseller_id, id, customer_id, code, payment, credit_limit_cents, valid_from, valid_until
FROM customers.subscriptions WHERE deleted_at IS NULL;

-- name: SaveSubscription :one
INSERT INTO customers.subscriptions (reseller_id, customer_id, code, payment, credit_limit_cents, valid_from, valid_until)
VALUES ($1, $2, $3, $4, $5, $6, $7)
ON CONFLICT (reseller_id, code) WHERE deleted_at IS NULL
DO UPDATE SET customer_id = excluded.customer_id, payment = excluded.payment, credit_limit_cents = excluded.credit_limit_cents,
    valid_from = excluded.valid_from, valid_until = excluded.valid_until
RETURNING id;

-- name: Directory :many
SELECT r.id AS reseller_id, 0 AS subscription_id, r.slug, '' AS code, r.legal_name, r.document, (r.deleted_at IS NULL)::boolean AS live
FROM tenancy.resellers r
UNION ALL
SELECT s.reseller_id, s.id, r.slug, s.code, c.legal_name, c.document, r.deleted_at IS NULL AND s.deleted_at IS NULL
FROM customers.subscriptions s
JOIN tenancy.resellers r ON r.id = s.reseller_id
JOIN customers.customers c ON c.reseller_id = s.reseller_id AND c.id = s.customer_id;

-- name: LockSubscriptions :exec
SELECT (SELECT 1 FROM customers.subscriptions s WHERE s.reseller_id = k.reseller_id AND s.id = k.id FOR NO KEY UPDATE)
FROM (SELECT unnest(@resellers::integer[]) AS reseller_id, unnest(@subscriptions::integer[]) AS id) k;

-- name: LockResellers :exec
SELECT 1 FROM tenancy.resellers WHERE id = ANY (@resellers::integer[]) ORDER BY id FOR NO KEY UPDATE;

-- name: AccountsNamed :many
SELECT r.id AS reseller_id, coalesce(s.id, 0)::integer AS subscription_id, coalesce(s.code, '')::text AS code
FROM tenancy.resellers r
LEFT JOIN customers.subscriptions s ON s.reseller_id = r.id AND lower(s.code) = lower(@code::text) AND s.deleted_at IS NULL
WHERE r.slug = lower(@slug::text) AND r.deleted_at IS NULL;

-- name: NoteChanged :exec
INSERT INTO customers.changed_accounts (reseller_id, subscription_ids)
SELECT k.reseller_id, array_agg(DISTINCT k.id)
FROM (SELECT unnest(@resellers::integer[]) AS reseller_id, unnest(@subscriptions::integer[]) AS id) k GROUP BY 1;

-- name: NoteAllChanged :exec
INSERT INTO customers.changed_accounts (reseller_id) VALUES ($1);

-- name: AnyChanged :one
SELECT EXISTS (SELECT FROM customers.changed_accounts);

-- name: TakeChanged :many
DELETE FROM customers.changed_accounts RETURNING reseller_id, subscription_ids;

-- name: OpenDays :one
SELECT (c.kind = 'reseller_self')::boolean AS own_use,
       greatest((SELECT (max(y.month) + interval '1 month')::date FROM rating.cycles y), r.billing_starts,
                (SELECT min(k.valid_from) FROM pricing.reseller_contracts k WHERE k.reseller_id = r.id))::date AS first_open
FROM customers.subscriptions s JOIN customers.customers c ON c.reseller_id = s.reseller_id AND c.id = s.customer_id
JOIN tenancy.resellers r ON r.id = s.reseller_id WHERE s.reseller_id = $1 AND s.id = $2;

-- name: AddCharge :one
INSERT INTO customers.charges (reseller_id, subscription_id, day, description, amount_cents) VALUES ($1, $2, $3, $4, $5) RETURNING public_id;

-- name: RemoveCharge :exec
DELETE FROM customers.charges WHERE reseller_id = $1 AND subscription_id = $2 AND public_id = $3;

-- name: AddDiscount :one
INSERT INTO customers.discounts (reseller_id, subscription_id, description, discount_pct, monthly_cents, valid_from, valid_until)
VALUES ($1, $2, $3, $4, $5, $6, $7) RETURNING public_id;

-- name: EndDiscount :exec
UPDATE customers.discounts SET valid_until = $4 WHERE reseller_id = $1 AND subscription_id = $2 AND public_id = $3;

-- name: RemoveDiscount :exec
DELETE FROM customers.discounts WHERE reseller_id = $1 AND subscription_id = $2 AND public_id = $3;

-- name: Ration :exec
UPDATE customers.subscriptions SET trial_minutes = $3 WHERE reseller_id = $1 AND id = $2;

-- name: CodesLike :many
SELECT code FROM customers.subscriptions WHERE reseller_id = @reseller_id AND starts_with(lower(code), @start::text);

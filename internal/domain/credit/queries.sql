-- name: Wallets :many
SELECT w.reseller_id, w.subscription_id, w.balance_micros, w.entries
FROM (SELECT unnest(@resellers::integer[]) AS reseller_id, unnest(@subscriptions::integer[]) AS subscription_id) k
JOIN billing.credit_wallets w USING (reseller_id, subscription_id);

-- name: CallDebits :many
SELECT l.subscription_id, l.call_source_id::integer AS source_id, l.call_id_number::bigint AS id_number, l.call_started_at::timestamptz AS started_at,
       sum(l.amount_micros)::bigint AS amount, sum(l.unrecovered_micros)::bigint AS unrecovered
FROM (SELECT unnest(@resellers::integer[]) AS reseller_id, unnest(@subscriptions::integer[]) AS subscription_id) k
JOIN billing.credit_ledger l USING (reseller_id, subscription_id)
WHERE l.call_started_at BETWEEN @first::timestamptz AND @last::timestamptz
GROUP BY 1, 2, 3, 4;

-- name: WalletsToCheck :many
SELECT reseller_id, subscription_id, balance_micros, entries FROM billing.credit_wallets;

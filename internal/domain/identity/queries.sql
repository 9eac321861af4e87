-- Users -----------------------------------------------------------------------------------------

-- name: FindTenant :many
SELECT r.id AS reseller_id, coalesce(c.id, 0)::integer AS customer_id
FROM tenancy.resellers r
LEFT JOIN customers.customers c ON c.reseller_id = r.id AND c.document = @document::text AND c.kind = 'end_customer' AND c.deleted_at IS NULL
WHERE r.deleted_at IS NULL AND CASE WHEN @slug::text = '' THEN r.id = @own_id::integer ELSE r.slug = lower(@slug::text) END;

-- name: AddUser :many
INSERT INTO identity.users (reseller_id, customer_id, email, name) VALUES ($1, $2, $3, $4)
ON CONFLICT DO NOTHING RETURNING id, public_id, scope;

-- name: AddCredentials :exec
INSERT INTO identity.credentials (reseller_id, user_id, link_wanted) VALUES ($1, $2, true);

-- name: LockUser :many
-- With all that they hold now or are to hold.
SELECT u.reseller_id, u.id, u.public_id, u.scope, u.email, u.name, u.disabled, u.sees_costs,
       identity.permissions_of(u.reseller_id, u.id, daterange(coalesce(@today::date, current_date), NULL))::text[] AS permissions
FROM identity.users u WHERE u.public_id = @public_id FOR NO KEY UPDATE;

-- name: PublicID :one
SELECT public_id FROM identity.users WHERE reseller_id = $1 AND id = $2;

-- name: UserByEmail :many
SELECT public_id FROM identity.users WHERE reseller_id = $1 AND email = $2;

-- name: ChangeUser :exec
UPDATE identity.users SET name = $3, disabled = $4, sees_costs = $5 WHERE reseller_id = $1 AND id = $2;

-- name: MarkDemo :exec
UPDATE identity.users SET demo = true WHERE public_id = $1;

-- name: RolesOfScope :many
SELECT r.slug, array_agg(p.permission)::text[] AS permissions
FROM identity.roles r JOIN identity.role_permissions p ON p.role = r.slug WHERE r.scope = $1 GROUP BY 1 ORDER BY 1;

-- name: EndRoles :exec
-- A role that is taken on the day it was given has no period left.
WITH never_held AS (
    DELETE FROM identity.user_roles d
    WHERE d.reseller_id = @reseller_id AND d.user_id = @user_id AND d.valid_from = @today AND d.role <> ALL (@kept::text[])
)
UPDATE identity.user_roles r SET valid_until = @today
WHERE r.reseller_id = @reseller_id AND r.user_id = @user_id AND coalesce(r.valid_until, 'infinity') > @today AND r.valid_from < @today AND r.role <> ALL (@kept::text[]);

-- name: GrantRoles :exec
-- A role that is scheduled to start is held from today until then. Someone whose roles are all to end is leaving, so a new one ends with them.
INSERT INTO identity.user_roles (reseller_id, user_id, scope, role, valid_from, valid_until)
SELECT DISTINCT @reseller_id::integer, @user_id::integer, @scope::text, wanted.role, @today::date,
    (SELECT least(min(f.valid_from) FILTER (WHERE f.role = wanted.role AND f.valid_from > @today), nullif(max(coalesce(f.valid_until, 'infinity')), 'infinity'))
     FROM identity.user_roles f WHERE f.reseller_id = @reseller_id AND f.user_id = @user_id AND coalesce(f.valid_until, 'infinity') > @today)
FROM (SELECT unnest(@roles::text[]) AS role) wanted
WHERE NOT EXISTS (SELECT FROM identity.user_roles r
    WHERE r.reseller_id = @reseller_id AND r.user_id = @user_id AND r.role = wanted.role AND daterange(r.valid_from, r.valid_until) @> @today::date);

-- Passwords and second factors --------------------------------------------------------------------

-- name: Credentials :many
SELECT u.id, u.email, u.has_totp, k.password_hash, k.sealed_totp
FROM identity.users u JOIN identity.credentials k ON k.reseller_id = u.reseller_id AND k.user_id = u.id
WHERE u.reseller_id = @reseller_id AND NOT u.disabled AND (u.email = @email OR u.id = @id);

-- name: CustomersCredentials :many
SELECT u.reseller_id, r.slug, coalesce(s.brand ->> 'name', r.legal_name)::text AS reseller_name, u.id, u.email, u.has_totp, k.password_hash, k.sealed_totp
FROM identity.users u JOIN identity.credentials k ON k.reseller_id = u.reseller_id AND k.user_id = u.id
JOIN tenancy.resellers r ON r.id = u.reseller_id AND r.deleted_at IS NULL JOIN tenancy.reseller_settings s ON s.reseller_id = r.id
WHERE u.email = $1 AND u.customer_id IS NOT NULL AND NOT u.disabled ORDER BY u.has_totp DESC, u.has_password DESC, u.id LIMIT 10;

-- name: WantLink :exec
UPDATE identity.credentials k SET link_wanted = true FROM identity.users u
WHERE u.reseller_id = $1 AND u.email = $2 AND NOT u.disabled AND k.reseller_id = u.reseller_id AND k.user_id = u.id;

-- name: WantedLinks :many
SELECT u.public_id FROM identity.credentials k JOIN identity.users u ON u.reseller_id = k.reseller_id AND u.id = k.user_id
WHERE k.link_wanted AND NOT u.disabled LIMIT 1000;

-- name: LinkRecipient :one
SELECT u.has_password, coalesce(r.slug, '')::text AS slug,
       coalesce((SELECT s.brand ->> 'name' FROM tenancy.reseller_settings s WHERE s.reseller_id = r.id), r.legal_name, (SELECT c.legal_name FROM tenancy.carrier c), 'tronco')::text AS sender
FROM identity.users u LEFT JOIN tenancy.resellers r ON r.id = u.reseller_id WHERE u.public_id = $1;

-- name: SaveLink :exec
UPDATE identity.credentials SET link_wanted = false, link_hash = $3, link_expires_at = $4 WHERE reseller_id = $1 AND user_id = $2;

-- name: LinkHolder :many
SELECT u.reseller_id, u.id, u.email FROM identity.credentials k JOIN identity.users u ON u.reseller_id = k.reseller_id AND u.id = k.user_id
WHERE k.link_hash = $1 AND k.link_expires_at > @now::timestamptz AND NOT u.disabled FOR NO KEY UPDATE OF k;

-- name: SavePassword :exec
WITH marked AS (UPDATE identity.users u SET has_password = true WHERE u.reseller_id = $1 AND u.id = $2)
UPDATE identity.credentials k SET password_hash = $3, link_wanted = false, link_hash = NULL, link_expires_at = NULL
WHERE k.reseller_id = $1 AND k.user_id = $2;

-- name: SaveTOTP :exec
WITH marked AS (UPDATE identity.users u SET has_totp = @confirmed WHERE u.reseller_id = @reseller_id AND u.id = @user_id)
UPDATE identity.credentials k SET sealed_totp = @sealed_totp WHERE k.reseller_id = @reseller_id AND k.user_id = @user_id;

-- name: UseTOTPStep :execrows
UPDATE identity.credentials SET totp_step = $3 WHERE reseller_id = $1 AND user_id = $2 AND totp_step < $3;

-- name: CountAttempt :one
INSERT INTO identity.attempts AS a (key, since, count) VALUES (@key, @now, 1)
ON CONFLICT (key) DO UPDATE SET
    count = CASE WHEN a.since > @forgotten_before THEN a.count + 1 ELSE 1 END,
    since = CASE WHEN a.since > @forgotten_before THEN a.since ELSE @now END
RETURNING count;

-- name: ForgiveAttempt :exec
UPDATE identity.attempts SET count = count - 1 WHERE key = $1 AND count > 0;

-- name: ForgetAttempts :exec
DELETE FROM identity.attempts WHERE since < $1;

-- Tokens ----------------------------------------------------------------------------------------

-- name: AddToken :one
INSERT INTO identity.tokens (reseller_id, kind, user_id, source_id, staff_token_id, name, secret_hash, hint, scope, expires_at, last_used_at)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11) RETURNING public_id;

-- name: SourceNamed :many
SELECT id FROM rating.sources WHERE name = $1;

-- name: Bearer :many
SELECT t.id, t.kind, t.name, t.scope, t.last_used_at, t.reseller_id,
       coalesce(t.user_id, 0)::integer AS user_id, coalesce(t.source_id, 0)::integer AS source_id, coalesce(u.customer_id, 0)::integer AS customer_id,
       coalesce(u.email, 'source ' || s.name)::text AS holder, coalesce(u.scope, 'carrier')::text AS role,
       coalesce(u.scope = 'carrier' AND NOT u.has_totp AND NOT u.demo, false)::boolean AS lacks_totp,
       coalesce(u.scope = 'reseller' AND r.suspended, false)::boolean AS suspended,
       coalesce(staff.email, '')::text AS staff,
       identity.permissions_of(t.reseller_id, t.user_id, daterange(@today::date, @today::date, '[]'))::text[] AS permissions,
       identity.permissions_of(0, staff.id, daterange(@today::date, @today::date, '[]'))::text[] AS staff_permissions
FROM identity.tokens t
LEFT JOIN identity.users u ON u.reseller_id = t.reseller_id AND u.id = t.user_id
LEFT JOIN tenancy.resellers r ON r.id = t.reseller_id
LEFT JOIN rating.sources s ON s.id = t.source_id
LEFT JOIN identity.tokens parent ON parent.id = t.staff_token_id AND NOT parent.revoked AND parent.expires_at > @now
LEFT JOIN identity.users staff ON staff.reseller_id = 0 AND staff.id = parent.user_id AND NOT staff.disabled
WHERE t.secret_hash = @secret_hash AND NOT t.revoked AND t.claim_by IS NULL AND t.expires_at > @now AND u.disabled IS NOT TRUE AND r.deleted_at IS NULL
  AND (t.staff_token_id IS NULL OR staff.id IS NOT NULL);

-- name: HandOver :exec
UPDATE identity.tokens SET claim_by = $2 WHERE public_id = $1;

-- name: Claim :many
UPDATE identity.tokens SET claim_by = NULL, secret_hash = @new_hash, hint = @hint
WHERE secret_hash = @code_hash AND reseller_id = @reseller_id AND claim_by > @now::timestamptz RETURNING public_id, expires_at;

-- name: NoteUse :exec
UPDATE identity.tokens SET last_used_at = $2 WHERE id = (SELECT t.id FROM identity.tokens t WHERE t.id = $1 FOR NO KEY UPDATE SKIP LOCKED);

-- name: TokenByPublicID :many
SELECT t.id, t.reseller_id, coalesce(t.user_id, 0)::integer AS user_id, coalesce(u.public_id::text, '')::text AS user_public_id
FROM identity.tokens t LEFT JOIN identity.users u ON u.reseller_id = t.reseller_id AND u.id = t.user_id WHERE t.public_id = $1;

-- name: Revoke :exec
UPDATE identity.tokens SET revoked = true WHERE id = $1;

-- name: RevokeOfUser :exec
UPDATE identity.tokens SET revoked = true
WHERE reseller_id = @reseller_id AND user_id = @user_id::integer AND NOT revoked AND id <> @except_id AND (kind = 'session' OR @tokens_too::boolean);

-- name: ForgetSessions :exec
DELETE FROM identity.tokens WHERE kind = 'session' AND expires_at < $1;

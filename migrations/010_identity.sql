-- Here the carrier is reseller 0, so that one key serves its staff and every tenant's users.

-- +goose Up
CREATE SCHEMA identity;

CREATE TABLE identity.roles (
    slug  text PRIMARY KEY,
    scope text NOT NULL CHECK (scope IN ('carrier', 'reseller', 'customer')),
    UNIQUE (slug, scope)
);

CREATE TABLE identity.permissions (
    slug        text PRIMARY KEY,
    description text NOT NULL
);

CREATE TABLE identity.role_permissions (
    role       text NOT NULL REFERENCES identity.roles,
    permission text NOT NULL REFERENCES identity.permissions,
    PRIMARY KEY (role, permission)
);

INSERT INTO identity.roles VALUES
    ('vc1_admin', 'carrier'), ('vc1_finance', 'carrier'), ('vc1_ops', 'carrier'), ('vc1_support', 'carrier'),
    ('reseller_owner', 'reseller'), ('reseller_admin', 'reseller'), ('reseller_finance', 'reseller'), ('reseller_seller', 'reseller'),
    ('customer_admin', 'customer'), ('customer_user', 'customer');

-- vc1_admin holds every permission, and reseller_owner every one that any tenant's role has.
WITH matrix (slug, description, roles) AS (VALUES
    ('customers.read', 'See customers, subscriptions and their blocks',
        'vc1_finance vc1_ops vc1_support reseller_admin reseller_finance reseller_seller customer_admin customer_user'),
    ('calls.read', 'See calls and usage',
        'vc1_finance vc1_ops vc1_support reseller_admin reseller_finance customer_admin customer_user'),
    ('billing.read', 'See documents, receipts, wallets and credit',
        'vc1_finance vc1_ops vc1_support reseller_admin reseller_finance customer_admin'),
    ('setup.read', 'See resellers, plans, cadences and prefixes',
        'vc1_finance vc1_ops vc1_support reseller_admin reseller_finance reseller_seller'),
    ('costs.read', 'See costs, margins, contracts and payouts', 'vc1_finance vc1_ops reseller_admin reseller_finance'),
    ('audit.read', 'See the audit log and events', 'vc1_finance vc1_ops reseller_admin reseller_finance'),
    ('carrier.read', 'See sources, imports, held calls, closes and jobs', 'vc1_finance vc1_ops vc1_support'),
    ('resellers.manage', 'Change the carrier, resellers and contracts', ''),
    ('prices.manage', 'Publish prices, and change cadences and prefixes', 'vc1_finance'),
    ('settings.manage', 'Change a reseller''s settings and domains', 'vc1_ops reseller_admin'),
    ('plans.manage', 'Change tier tables and plans', 'reseller_admin'),
    ('customers.manage', 'Change customers and subscriptions', 'vc1_ops reseller_admin reseller_seller'),
    ('numbers.manage', 'Change the stock of numbers, and carry out port-ins', 'vc1_ops'),
    ('ports.request', 'Ask for port-ins, and open their attachments', 'vc1_ops reseller_admin reseller_seller customer_admin'),
    ('blocks.manage', 'Block subscriptions, and lift such blocks', 'vc1_finance vc1_ops reseller_admin reseller_finance'),
    ('calls.manage', 'Change sources, make their tokens, and settle conflicts', 'vc1_ops'),
    ('calls.send', 'Import call records', 'vc1_ops'),
    ('calls.control', 'Authorise and end calls, with a source''s token', 'vc1_ops'),
    ('money.record', 'Record payments and deposits', 'vc1_finance reseller_admin reseller_finance'),
    ('money.adjust', 'Record adjustments, refunds and opening debts', 'vc1_finance reseller_finance'),
    ('months.close', 'Approve and close months, and verify the books', 'vc1_finance'),
    ('users.manage', 'See, invite and change users', 'reseller_admin customer_admin'),
    ('users.act_as', 'Act as a tenant''s user', 'vc1_support'),
    ('webhooks.manage', 'Change webhooks and replay deliveries', 'vc1_ops reseller_admin')
), named AS (
    INSERT INTO identity.permissions SELECT slug, description FROM matrix
)
INSERT INTO identity.role_permissions
SELECT r.slug, m.slug FROM matrix m JOIN identity.roles r
    ON r.slug = 'vc1_admin' OR r.slug = ANY (string_to_array(m.roles, ' ')) OR r.slug = 'reseller_owner' AND m.roles ~ 'reseller_|customer_';

CREATE TABLE identity.users (
    reseller_id  integer NOT NULL,
    id           integer NOT NULL GENERATED ALWAYS AS IDENTITY,
    public_id    uuid NOT NULL UNIQUE DEFAULT gen_random_uuid(),
    tenant_id    integer GENERATED ALWAYS AS (nullif(reseller_id, 0)) STORED REFERENCES tenancy.resellers,
    customer_id  integer,
    scope        text NOT NULL GENERATED ALWAYS AS
        (CASE WHEN reseller_id = 0 THEN 'carrier' WHEN customer_id IS NULL THEN 'reseller' ELSE 'customer' END) STORED,
    email        text NOT NULL CHECK (email = lower(email) AND email LIKE '%_@_%'),
    name         text NOT NULL,
    disabled     boolean NOT NULL DEFAULT false,
    -- Gives costs.read to someone whose roles do not, such as a seller.
    sees_costs   boolean NOT NULL DEFAULT false CHECK (NOT sees_costs OR customer_id IS NULL),
    has_password boolean NOT NULL DEFAULT false,
    has_totp     boolean NOT NULL DEFAULT false,
    -- The demo's staff need no second factor.
    demo         boolean NOT NULL DEFAULT false,
    created_at   timestamptz NOT NULL DEFAULT clock_timestamp(),
    updated_at   timestamptz NOT NULL,
    PRIMARY KEY (reseller_id, id),
    UNIQUE (reseller_id, id, scope),
    UNIQUE (reseller_id, email),
    FOREIGN KEY (reseller_id, customer_id) REFERENCES customers.customers
);
CREATE INDEX users_of_customers ON identity.users (email) WHERE customer_id IS NOT NULL;

-- The scope is in both keys, so a reseller's user cannot hold a role of the carrier.
CREATE TABLE identity.user_roles (
    reseller_id integer NOT NULL,
    user_id     integer NOT NULL,
    id          integer NOT NULL GENERATED ALWAYS AS IDENTITY,
    scope       text NOT NULL,
    role        text NOT NULL,
    valid_from  date NOT NULL,
    valid_until date,
    created_at  timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (reseller_id, user_id, id),
    FOREIGN KEY (reseller_id, user_id, scope) REFERENCES identity.users (reseller_id, id, scope),
    FOREIGN KEY (role, scope) REFERENCES identity.roles (slug, scope)
);
SELECT platform.dated('identity.user_roles', '{reseller_id,user_id,role}');

-- Apart from the users, so that no tenant's role and no audit entry can reach them.
CREATE TABLE identity.credentials (
    reseller_id     integer NOT NULL,
    user_id         integer NOT NULL,
    password_hash   text NOT NULL DEFAULT '',
    sealed_totp     bytea,
    -- The half-minute of the last one-time code, which is not taken again.
    totp_step       bigint NOT NULL DEFAULT 0,
    -- An invitation or a reset has been asked for, and its link is still to be made.
    link_wanted     boolean NOT NULL,
    link_hash       bytea UNIQUE,
    link_expires_at timestamptz,
    PRIMARY KEY (reseller_id, user_id),
    FOREIGN KEY (reseller_id, user_id) REFERENCES identity.users
);
CREATE INDEX ON identity.credentials (reseller_id) WHERE link_wanted;

-- What a request carries: a login's session, a user's API token, or a source's.
CREATE TABLE identity.tokens (
    reseller_id  integer NOT NULL,
    id           bigint NOT NULL GENERATED ALWAYS AS IDENTITY UNIQUE,
    public_id    uuid NOT NULL UNIQUE DEFAULT gen_random_uuid(),
    kind         text NOT NULL CHECK (kind IN ('session', 'user', 'source')),
    user_id      integer,
    source_id    integer REFERENCES rating.sources,
    -- The session of the carrier's staff member who is acting as the user.
    staff_token_id bigint,
    name         text NOT NULL,
    secret_hash  bytea NOT NULL UNIQUE,
    -- The start of the secret, to tell tokens apart by.
    hint         text NOT NULL,
    -- NULL on a session, which has all that its user has.
    scope        text[],
    expires_at   timestamptz NOT NULL,
    -- Set on a session that is on its way to another host. It does nothing until it is claimed there.
    claim_by     timestamptz,
    revoked      boolean NOT NULL DEFAULT false,
    last_used_at timestamptz NOT NULL,
    created_at   timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (reseller_id, id),
    FOREIGN KEY (reseller_id, user_id) REFERENCES identity.users,
    CONSTRAINT tokens_fit_their_kind CHECK (CASE kind
        WHEN 'source' THEN source_id IS NOT NULL AND user_id IS NULL AND reseller_id = 0 AND scope <@ '{calls.control,calls.send}'
        ELSE source_id IS NULL AND user_id IS NOT NULL
    END AND (kind = 'session') = (scope IS NULL) AND (staff_token_id IS NULL OR kind = 'session' AND reseller_id <> 0))
);
CREATE INDEX ON identity.tokens (reseller_id, user_id);

-- Recent attempts to guess a secret, by a hash of who is guessing at what.
CREATE TABLE identity.attempts (
    key   bytea PRIMARY KEY,
    since timestamptz NOT NULL,
    count integer NOT NULL
);

-- +goose StatementBegin
-- Every request calls this. In SQL it would be planned anew each time.
CREATE FUNCTION identity.permissions_of(reseller integer, person integer, day date) RETURNS text[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT p.permission FROM identity.user_roles r JOIN identity.role_permissions p USING (role)
        WHERE r.reseller_id = reseller AND r.user_id = person AND daterange(r.valid_from, r.valid_until) @> day
        UNION
        SELECT 'costs.read' FROM identity.users u WHERE u.reseller_id = reseller AND u.id = person AND u.sees_costs);
END $$;
-- +goose StatementEnd

SELECT platform.protect('identity.roles', 'identity.permissions', 'identity.role_permissions', 'identity.users',
    'identity.user_roles', 'identity.credentials', 'identity.tokens', 'identity.attempts');
SELECT audit.watch('identity.users', 'identity.user_roles', 'identity.role_permissions');
CREATE TRIGGER audit AFTER INSERT OR UPDATE OF revoked ON identity.tokens
    FOR EACH ROW WHEN (NEW.kind <> 'session' OR NEW.staff_token_id IS NOT NULL) EXECUTE FUNCTION audit.record();

SELECT platform.allow(kind, shared, 'SELECT', 'true')
FROM unnest('{reseller,customer}'::text[]) kind, unnest('{identity.roles,identity.permissions,identity.role_permissions}'::regclass[]) shared;
SELECT platform.allow_reseller('identity.users', 'SELECT, INSERT (reseller_id, customer_id, email, name), UPDATE (name, disabled, sees_costs)');
SELECT platform.allow_reseller('identity.user_roles', 'SELECT, INSERT, UPDATE (valid_until), DELETE');
SELECT platform.allow('reseller', 'identity.tokens', 'SELECT', 'reseller_id = platform.reseller_id()', '{secret_hash}');
SELECT platform.allow('customer', 'identity.users', 'SELECT, INSERT (reseller_id, customer_id, email, name), UPDATE (name, disabled, sees_costs)',
    'reseller_id = platform.reseller_id() AND customer_id = platform.customer_id()');
SELECT platform.allow('customer', 'identity.user_roles', 'SELECT, INSERT, UPDATE (valid_until), DELETE',
    'reseller_id = platform.reseller_id() AND user_id IN (SELECT id FROM identity.users)');
SELECT platform.allow('customer', 'identity.tokens', 'SELECT',
    'reseller_id = platform.reseller_id() AND user_id IN (SELECT id FROM identity.users)', '{secret_hash}');

package api

import (
	"context"
	"errors"
	"strconv"

	"tronco/internal/domain/identity"
	"tronco/internal/value/fault"
)

// Self is who a token stands for, and what it may do now.
type Self struct {
	identity.User
	Actor       string                `json:"actor" doc:"The name that the audit log gives its changes."`
	Permissions []identity.Permission `json:"permissions" nullable:"false"`
	NeedsTOTP   bool                  `json:"needs_totp" doc:"Nothing else is allowed until a second factor is set up."`
	Suspended   bool                  `json:"suspended"`
}

// guessed passes on the outcome of a throttled operation.
func (r *request) guessed(err error) error {
	if errors.Is(err, fault.Throttled) {
		r.Header().Set("Retry-After", strconv.Itoa(int(identity.ThrottleWindow.Seconds())))
	}
	return err
}

type (
	resetRequest struct {
		Email string `json:"email"`
	}
	linkUse struct {
		Code     string `json:"code" doc:"What follows # in the link."`
		Password string `json:"password"`
	}
	passwordChange struct {
		Password    string `json:"password"`
		NewPassword string `json:"new_password"`
	}
	totpStart struct {
		Password string `json:"password"`
	}
	totpConfirmation struct {
		Code string `json:"code"`
	}
)

const byHost = "The Host header says whose user it is: admin. for the carrier, or a reseller's host for its own users and its customers'."

func (a *api) logins() {
	add(a, route{pattern: "POST /sessions", id: "log-in", summary: "Log in", description: byHost, public: true, created: true, repeats: byNature},
		func(ctx context.Context, c *request, in *body[identity.Login]) (identity.Secret, error) {
			tenant, err := a.Site.TenantAt(ctx, c.db, c.Request.Host)
			if err != nil {
				return identity.Secret{}, err
			}
			session, err := identity.LogIn(ctx, c.db, a.Key, c.visit(), tenant.ResellerID, in.Body)
			return session, c.guessed(err)
		})
	add(a, route{pattern: "DELETE /sessions/current", id: "log-out", summary: "Revoke the session or token that the request came with", repeats: byNature},
		func(ctx context.Context, c *request, _ *none) (none, error) {
			return none{}, identity.LogOut(ctx, c.db, c.actor)
		})
	add(a, route{pattern: "POST /password-resets", id: "request-reset", summary: "Ask for a link that sets a new password", description: byHost, public: true, repeats: byNature},
		func(ctx context.Context, c *request, in *body[resetRequest]) (none, error) {
			tenant, err := a.Site.TenantAt(ctx, c.db, c.Request.Host)
			if err != nil {
				return none{}, err
			}
			return none{}, c.guessed(identity.RequestReset(ctx, c.db, c.visit(), tenant.ResellerID, in.Body.Email))
		})
	add(a, route{pattern: "POST /passwords", id: "set-password", summary: "Set a password with the code of an invitation or a reset", public: true, repeats: byNature},
		func(ctx context.Context, c *request, in *body[linkUse]) (none, error) {
			return none{}, identity.SetPassword(ctx, c.db, c.now, in.Body.Code, in.Body.Password)
		})
	add(a, route{pattern: "GET /me", id: "get-self", summary: "Show who the token stands for"},
		func(ctx context.Context, c *request, _ *none) (Self, error) {
			user, err := identity.Me(ctx, c.db, c.actor)
			return Self{user, c.actor.Name, c.actor.Usable(), c.actor.NeedsTOTP, c.actor.Suspended}, err
		})
	add(a, route{pattern: "PUT /me/password", id: "change-password", summary: "Change your password, and end your other sessions", repeats: byNature},
		func(ctx context.Context, c *request, in *body[passwordChange]) (none, error) {
			return none{}, c.guessed(identity.ChangePassword(ctx, c.db, c.actor, c.visit(), in.Body.Password, in.Body.NewPassword))
		})
	add(a, route{pattern: "POST /me/totp", id: "start-totp", summary: "Start setting up a second factor", created: true, repeats: byNature},
		func(ctx context.Context, c *request, in *body[totpStart]) (identity.Enrolment, error) {
			enrolment, err := identity.StartTOTP(ctx, c.db, a.Key, c.actor, c.visit(), in.Body.Password)
			return enrolment, c.guessed(err)
		})
	add(a, route{pattern: "POST /me/totp/confirmation", id: "confirm-totp", summary: "Switch the second factor on with one of its codes", repeats: byNature},
		func(ctx context.Context, c *request, in *body[totpConfirmation]) (none, error) {
			return none{}, c.guessed(identity.ConfirmTOTP(ctx, c.db, a.Key, c.actor, c.visit(), in.Body.Code))
		})
}

// UserPath names a user.
type UserPath struct {
	User string `path:"user" doc:"The user's id."`
}

type (
	userChange struct {
		UserPath
		Body identity.UserChange
	}
	acting struct {
		UserPath
		Body struct {
			Reason string `json:"reason" doc:"Why, for the tenant's audit log."`
		}
	}
	tokenPath struct {
		Token string `path:"token" doc:"The token's id, not its secret."`
	}
)

func (a *api) users() {
	list(a, "roles", "List the roles and their permissions", identity.Roles)
	list(a, "users", "List users", identity.Users)
	add(a, route{pattern: "POST /users", id: "invite-user", summary: "Invite a user", need: identity.ManageUsers, created: true},
		func(ctx context.Context, c *request, in *body[identity.Invitation]) (identity.User, error) {
			return identity.Invite(ctx, c.db, c.actor, c.now, in.Body)
		})
	add(a, route{pattern: "GET /users/{user}", id: "get-user", summary: "Show a user"},
		func(ctx context.Context, c *request, in *UserPath) (identity.User, error) {
			return identity.FindUser(ctx, c.db, c.actor, in.User)
		})
	add(a, route{pattern: "PATCH /users/{user}", id: "change-user", summary: "Change a user's name or roles, disable them, or reset their second factor", need: identity.ManageUsers},
		func(ctx context.Context, c *request, in *userChange) (identity.User, error) {
			return identity.ChangeUser(ctx, c.db, c.actor, c.now, in.User, in.Body)
		})
	add(a, route{pattern: "POST /users/{user}/links", id: "resend-link", summary: "Have a new invitation or reset link sent to a user", need: identity.ManageUsers},
		func(ctx context.Context, c *request, in *UserPath) (none, error) {
			return none{}, identity.ResendLink(ctx, c.db, c.actor, in.User)
		})
	add(a, route{pattern: "POST /users/{user}/sessions", id: "act-as-user", summary: "Act as a tenant's user for an hour", need: identity.ActAsUsers, created: true},
		func(ctx context.Context, c *request, in *acting) (identity.Secret, error) {
			return identity.ActAs(ctx, c.db, c.actor, c.now, in.User, in.Body.Reason)
		})
	list(a, "tokens", "List sessions and API tokens", identity.Tokens)
	add(a, route{pattern: "POST /tokens", id: "create-token", summary: "Make an API token, your own or a source's", created: true},
		func(ctx context.Context, c *request, in *body[identity.TokenRequest]) (identity.Secret, error) {
			return identity.CreateToken(ctx, c.db, c.actor, c.now, in.Body)
		})
	add(a, route{pattern: "DELETE /tokens/{token}", id: "revoke-token", summary: "Revoke a session or an API token"},
		func(ctx context.Context, c *request, in *tokenPath) (none, error) {
			return none{}, identity.Revoke(ctx, c.db, c.actor, in.Token)
		})
}

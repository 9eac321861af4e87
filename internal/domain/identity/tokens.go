package identity

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"slices"
	"time"

	"tronco/internal/domain/identity/store"
	"tronco/internal/platform/database"
	"tronco/internal/platform/listing"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
)

// The kinds of token.
const (
	sessionKind = "session"
	userKind    = "user"
	sourceKind  = "source"
)

// How many days an API token lasts.
const (
	DefaultTokenDays = 365
	maxTokenDays     = 5 * 365
)

// Secret is a new session or token. It is shown once: only its hash is kept.
type Secret struct {
	ID        string    `json:"id"`
	Token     string    `json:"token" doc:"Send it as Authorization: Bearer TOKEN."`
	ExpiresAt time.Time `json:"expires_at"`
}

// The secrets hashed here are random and long, so a fast hash is enough.
func hashOf(secret string) []byte {
	hash := sha256.Sum256([]byte(secret))
	return hash[:]
}

const (
	tokenPrefix = "tronco_"
	hintLength  = len(tokenPrefix) + 4
)

func newToken() string { return tokenPrefix + rand.Text() }

func issue(ctx context.Context, tx *database.DB, now time.Time, life time.Duration, row store.AddTokenParams) (secret Secret, err error) {
	secret = Secret{Token: newToken(), ExpiresAt: now.Add(life).UTC().Truncate(time.Second)}
	row.SecretHash, row.Hint, row.ExpiresAt, row.LastUsedAt = hashOf(secret.Token), secret.Token[:hintLength], secret.ExpiresAt, now
	err = tx.AsCarrier(ctx, func(tx *database.DB) error {
		secret.ID, err = store.New(tx).AddToken(ctx, row)
		return err
	})
	return secret, err
}

// TokenRequest describes an API token: a user's, or a source's.
type TokenRequest struct {
	Name   string   `json:"name,omitzero" doc:"What it is for."`
	Scope  []string `json:"scope,omitzero" maxItems:"50" doc:"Its permissions. It keeps only those that its user still holds."`
	Source string   `json:"source,omitzero" doc:"In place of a scope: the source whose calls it authorises, ends and sends."`
	Days   int32    `json:"days,omitzero" doc:"How long it lasts. Default 365, at most 1825."`
	// UserID is whose token it is, where the operator makes it. With no scope, it then has all that the user holds.
	UserID string `json:"-"`
}

// CreateToken makes an API token. A token cannot make another, which would outlive it.
func CreateToken(ctx context.Context, db *database.DB, actor Actor, now time.Time, r TokenRequest) (secret Secret, err error) {
	var faults fault.List
	r.Days = cmp.Or(r.Days, DefaultTokenDays)
	faults.Text("name", r.Name)
	faults.Text("source", r.Source)
	fault.Between(&faults, "days", r.Days, 1, maxTokenDays)
	faults.Check((r.Source != "") != (len(r.Scope) > 0 || r.UserID != ""), "scope", "give either a scope or a source")
	for _, name := range r.Scope {
		fault.OneOf(&faults, "scope", Permission(name), AllPermissions...)
	}
	if actor.requireOperator() != nil && (!actor.InPerson || r.UserID != "") {
		return secret, fault.Forbidden.New("only the user can make their token, from a login of their own")
	}
	err = actor.Do(ctx, db, Anyone, faults, func(tx *database.DB) error {
		row, err := r.row(ctx, tx, actor)
		if err != nil {
			return err
		}
		secret, err = issue(ctx, tx, now, time.Duration(r.Days)*24*time.Hour, row)
		return err
	})
	return secret, err
}

func (r TokenRequest) row(ctx context.Context, tx *database.DB, actor Actor) (row store.AddTokenParams, err error) {
	row = store.AddTokenParams{ResellerID: actor.ResellerID, Kind: userKind, UserID: &actor.UserID, Name: r.Name, Scope: r.Scope}
	if r.Source != "" {
		row.Kind, row.UserID, row.Scope = sourceKind, nil, []string{string(ControlCalls), string(SendCalls)}
	}
	for _, name := range row.Scope {
		if err := actor.Require(Permission(name)); err != nil {
			return row, err
		}
	}
	switch {
	case r.Source != "":
		ids, err := store.New(tx).SourceNamed(ctx, r.Source)
		if len(ids) == 0 {
			return row, cmp.Or(err, fault.NotFound.New("there is no source %q", r.Source))
		}
		row.SourceID = &ids[0]
	case r.UserID != "":
		person, err := lockUser(ctx, tx, actor.Today, r.UserID)
		if err != nil {
			return row, err
		}
		holder := Actor{Scope: database.Scope{Name: person.Email}, Permissions: common(AllPermissions, person.Permissions)}
		if row.ResellerID, row.UserID = person.ResellerID, &person.ID; len(r.Scope) == 0 {
			row.Scope = person.Permissions
		}
		return row, holder.holdsAll(r.Scope, "the scope")
	}
	return row, nil
}

// Revoke ends a session or a token: the actor's own, that of a user whom they manage, or a source's.
func Revoke(ctx context.Context, db *database.DB, actor Actor, id string) error {
	missing := fault.NotFound.New("there is no such token")
	return actor.Do(ctx, db, Anyone, nil, func(tx *database.DB) error {
		if _, err := listing.UUID(id); err != nil {
			return missing
		}
		found, err := store.New(tx).TokenByPublicID(ctx, id)
		if len(found) == 0 {
			return cmp.Or(err, missing)
		}
		switch token := found[0]; {
		case token.ID == actor.TokenID, actor.InPerson && token.ResellerID == actor.ResellerID && token.UserID == actor.UserID:
			return revoke(ctx, tx, token.ID)
		case token.UserID == 0:
			return actor.Do(ctx, tx, ManageCalls, nil, func(tx *database.DB) error { return revoke(ctx, tx, token.ID) })
		default:
			return govern(ctx, tx, actor, token.UserPublicID, nil, func(tx *database.DB, _ store.LockUserRow) error { return revoke(ctx, tx, token.ID) })
		}
	})
}

func revoke(ctx context.Context, tx *database.DB, id int64) error {
	return tx.AsCarrier(ctx, func(tx *database.DB) error { return store.New(tx).Revoke(ctx, id) })
}

// A token's last use is kept only this exactly, so that reading does not write.
const useResolution = 5 * time.Minute

// Authenticate returns whom a session or a token stands for, with what they hold now.
func Authenticate(ctx context.Context, db *database.DB, now time.Time, token, via string) (actor Actor, err error) {
	err = db.Transact(ctx, anonymous, func(tx *database.DB) error {
		found, err := store.New(tx).Bearer(ctx, calendar.DayOf(now), now, hashOf(token))
		if len(found) == 0 || found[0].Staff != "" && !slices.Contains(found[0].StaffPermissions, string(ActAsUsers)) {
			return cmp.Or(err, fault.Unauthenticated.New("the token is wrong, expired or revoked"))
		}
		actor = actorOf(found[0], via)
		if actor.Today = calendar.DayOf(now); now.Sub(found[0].LastUsedAt) < useResolution {
			return nil
		}
		return store.New(tx).NoteUse(ctx, actor.TokenID, now)
	})
	return actor, err
}

func actorOf(b store.BearerRow, via string) Actor {
	actor := Actor{
		Scope:       database.Scope{Role: database.Role(b.Role), ResellerID: b.ResellerID, CustomerID: b.CustomerID, Name: b.Holder, Via: via},
		Permissions: common(AllPermissions, b.Permissions),
		UserID:      b.UserID, SourceID: b.SourceID, TokenID: b.ID, Suspended: b.Suspended, IsSession: b.Kind == sessionKind,
	}
	switch {
	case b.Kind == sourceKind:
		actor.Permissions = common(AllPermissions, b.Scope)
	case b.Kind == userKind:
		actor.Permissions = common(actor.Permissions, b.Scope)
	case b.Staff != "":
		actor.Name, actor.Permissions = b.Staff+" as "+b.Holder, common(actor.Permissions, b.StaffPermissions)
	default:
		actor.InPerson, actor.NeedsTOTP = true, b.LacksTotp
	}
	return actor
}

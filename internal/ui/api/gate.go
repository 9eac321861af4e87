package api

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"tronco/internal/domain/identity"
	"tronco/internal/ui/exchange"
	"tronco/internal/value/fault"
)

const (
	// A source's token is looked up this often, and not for every call.
	sourceTrust   = time.Second
	lookupTimeout = 5 * time.Second
)

// gate knows who is calling.
type gate struct {
	sources sync.Map // of a token to its trusted
	lookups singleflight.Group
}

type trusted struct {
	actor identity.Actor
	since time.Time
}

// authenticate returns whom a request's token stands for, if they are within their rate. A switch has none, since a refusal would drop calls.
func (a *api) authenticate(ctx context.Context, e *exchange.Exchange) (identity.Actor, error) {
	scheme, token, _ := strings.Cut(e.Request.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return identity.Actor{}, fault.Unauthenticated.New("send a token as Authorization: Bearer TOKEN")
	}
	actor, err := a.bearer(ctx, strings.TrimSpace(token))
	switch e.Actor = actor.Name; {
	case errors.Is(err, fault.Unauthenticated):
		if throttled := a.Rates.AdmitStranger(e); throttled != nil {
			return actor, throttled
		}
	case err == nil && actor.SourceID == 0:
		err = a.Rates.AdmitUser(actor)
	}
	return actor, err
}

func (a *api) bearer(ctx context.Context, token string) (identity.Actor, error) {
	cached, isSource := a.gate.sources.Load(token)
	if !isSource {
		return a.lookUp(ctx, token)
	}
	known := cached.(trusted)
	if time.Since(known.since) < sourceTrust {
		return known.actor, nil
	}
	// A switch is not kept waiting, or turned away, by a slow or missing database: emergency calls must pass.
	select {
	case result := <-a.gate.lookups.DoChan(token, func() (any, error) { return a.lookUp(context.WithoutCancel(ctx), token) }):
		if errors.Is(result.Err, fault.Unauthenticated) {
			return identity.Actor{}, result.Err
		}
	case <-time.After(100 * time.Millisecond):
	}
	return known.actor, nil
}

func (a *api) lookUp(ctx context.Context, token string) (identity.Actor, error) {
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	actor, err := identity.Authenticate(ctx, a.TokenDB, a.Now(), token, "api")
	if actor.SourceID != 0 {
		a.gate.sources.Store(token, trusted{actor, time.Now()})
	} else if errors.Is(err, fault.Unauthenticated) {
		a.gate.sources.Delete(token)
	}
	return actor, err
}

package api

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"
	"golang.org/x/time/rate"

	"tronco/internal/domain/identity"
	"tronco/internal/ui/exchange"
	"tronco/internal/value/fault"
)

// The limits of one server process.
const (
	requestsPerSecond = 200
	requestBurst      = 2000
	// These are for each address, and count wrong tokens and the routes that need none.
	strangersPerSecond = 10
	strangerBurst      = 200

	// A source's token is looked up this often, and not for every call.
	sourceTrust   = time.Second
	lookupTimeout = 5 * time.Second
)

// gate knows who is calling, and how often they have.
type gate struct {
	sources  sync.Map // of a token to its trusted
	lookups  singleflight.Group
	mutex    sync.Mutex
	limiters map[string]*rate.Limiter
}

type trusted struct {
	actor identity.Actor
	since time.Time
}

const maxLimiters = 100_000

func (g *gate) admit(who string, perSecond rate.Limit, burst int) error {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if g.limiters[who] == nil {
		if g.limiters == nil || len(g.limiters) == maxLimiters {
			g.limiters = map[string]*rate.Limiter{}
		}
		g.limiters[who] = rate.NewLimiter(perSecond, burst)
	}
	if !g.limiters[who].Allow() {
		return fault.Throttled.New("over the limit of %v requests a second", perSecond)
	}
	return nil
}

func (a *api) admitStranger(e *exchange.Exchange) error {
	return a.gate.admit(identity.Visit{From: e.From}.Network(), strangersPerSecond, strangerBurst)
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
		if throttled := a.admitStranger(e); throttled != nil {
			return actor, throttled
		}
	case err == nil && actor.SourceID == 0:
		err = a.gate.admit(fmt.Sprint("user ", actor.UserID), requestsPerSecond, requestBurst)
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

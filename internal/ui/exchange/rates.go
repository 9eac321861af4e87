package exchange

import (
	"fmt"
	"sync"

	"golang.org/x/time/rate"

	"tronco/internal/domain/identity"
	"tronco/internal/value/fault"
)

// The limits of one server process.
const (
	requestsPerSecond = 200
	requestBurst      = 2000
	// These are for each address, and count wrong tokens and whatever needs none.
	strangersPerSecond = 10
	strangerBurst      = 200

	maxLimiters = 100_000
)

// Rates counts each caller's requests, to the API and to the pages alike.
type Rates struct {
	mutex    sync.Mutex
	limiters map[string]*rate.Limiter
}

// AdmitUser refuses a user who is over their rate.
func (r *Rates) AdmitUser(actor identity.Actor) error {
	return r.admit(fmt.Sprint("user ", actor.UserID), requestsPerSecond, requestBurst)
}

// AdmitStranger refuses an address that is over its rate.
func (r *Rates) AdmitStranger(e *Exchange) error {
	return r.admit(identity.Visit{From: e.From}.Network(), strangersPerSecond, strangerBurst)
}

func (r *Rates) admit(who string, perSecond rate.Limit, burst int) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.limiters[who] == nil {
		if r.limiters == nil || len(r.limiters) == maxLimiters {
			r.limiters = map[string]*rate.Limiter{}
		}
		r.limiters[who] = rate.NewLimiter(perSecond, burst)
	}
	if !r.limiters[who].Allow() {
		return fault.Throttled.New("over the limit of %v requests a second", perSecond)
	}
	return nil
}

// Package remotetest serves imitations of providers, and makes them misbehave when a test asks.
package remotetest

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Fault is a way for one request to go wrong.
type Fault int

// The faults.
const (
	// Throttle does nothing, and gives the provider's own 429.
	Throttle Fault = iota + 1
	// Error does nothing, and answers 500.
	Error
	// HangAfter does the work, then holds the reply until the client gives up.
	HangAfter
)

// Faults is embedded in an imitation to give it Fail. Its zero value is ready to use.
type Faults struct {
	mutex   sync.Mutex
	waiting []planned
}

type planned struct {
	prefix string
	fault  Fault
}

// Fail makes the next requests that start with a prefix, such as "POST /v2/nfcom", go wrong in these ways in turn.
func (f *Faults) Fail(methodAndPathPrefix string, faults ...Fault) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for _, fault := range faults {
		f.waiting = append(f.waiting, planned{methodAndPathPrefix, fault})
	}
}

// Serve runs a provider until the test ends, and returns its address. throttled writes the provider's 429.
func (f *Faults) Serve(tb testing.TB, provider http.Handler, throttled http.HandlerFunc) string {
	tb.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch f.take(r.Method + " " + r.URL.Path) {
		case Throttle:
			throttled(w, r)
		case Error:
			http.Error(w, "Internal Server Error", http.StatusInternalServerError)
		case HangAfter:
			provider.ServeHTTP(httptest.NewRecorder(), r)
			_, _ = io.Copy(io.Discard, r.Body) // the server sees a client leave only once the body is read
			select {
			case <-r.Context().Done():
			case <-tb.Context().Done():
			}
			panic(http.ErrAbortHandler) // returning would answer 200
		default:
			provider.ServeHTTP(w, r)
		}
	}))
	tb.Cleanup(server.Close)
	return server.URL
}

func (f *Faults) take(methodAndPath string) Fault {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	at := slices.IndexFunc(f.waiting, func(p planned) bool { return strings.HasPrefix(methodAndPath, p.prefix) })
	if at < 0 {
		return 0
	}
	fault := f.waiting[at].fault
	f.waiting = slices.Delete(f.waiting, at, at+1)
	return fault
}

// Package remote has what all calls to outside providers share: a client that notes each one, and the ways in which one can fail.
package remote

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"
)

// Refused is a provider's no. The request did nothing, and would do nothing if it were sent again as it is.
// A wrong key is none, since it is no fault of that one request. After any error but this and Busy, nobody knows whether the request took effect.
type Refused struct{ Message string }

func (r *Refused) Error() string { return r.Message }

// Busy is a provider's rate limit. The request did nothing.
type Busy struct{ Wait time.Duration }

func (b *Busy) Error() string { return fmt.Sprintf("the provider asks to wait %s", b.Wait) }

// IsRefused reports whether an error is a Refused.
func IsRefused(err error) bool {
	_, refused := errors.AsType[*Refused](err)
	return refused
}

// Pause returns how long to leave something after an error: as long as the provider asks, or one of two times.
func Pause(err error, unknown, refused time.Duration) time.Duration {
	if busy, ok := errors.AsType[*Busy](err); ok {
		return busy.Wait
	}
	if IsRefused(err) {
		return refused
	}
	return unknown
}

// Call is one request, with nothing secret or personal: no query, header or body.
type Call struct {
	Provider, Method, Path string
	// Status is zero if there was no reply.
	Status int
	Took   time.Duration
}

// Timeout bounds a whole call.
const Timeout = 30 * time.Second

// Client returns a client that gives note each call, and follows no redirect, which could take a key elsewhere.
func Client(provider string, timeout time.Duration, note func(context.Context, Call)) *http.Client {
	return &http.Client{
		Timeout: timeout, Transport: noting{provider, note},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

type routine struct{}

// Routine has calls noted only if they fail, for readings so many that they would bury the rest.
func Routine(ctx context.Context) context.Context { return context.WithValue(ctx, routine{}, true) }

type noting struct {
	provider string
	note     func(context.Context, Call)
}

func (n noting) RoundTrip(request *http.Request) (*http.Response, error) {
	start := time.Now()
	response, err := http.DefaultTransport.RoundTrip(request)
	call := Call{Provider: n.provider, Method: request.Method, Path: request.URL.Path, Took: time.Since(start)}
	if path, ok := request.Context().Value(notedPath{}).(string); ok {
		call.Path = path
	}
	if err == nil {
		call.Status = response.StatusCode
	}
	if call.Status != http.StatusOK || request.Context().Value(routine{}) == nil {
		n.note(context.WithoutCancel(request.Context()), call)
	}
	return response, err
}

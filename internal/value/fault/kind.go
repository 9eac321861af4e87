package fault

import (
	"errors"
	"fmt"
	"net/http"
)

// Kind is a reason to refuse a request whose input is well formed. errors.Is finds it in an error that it made.
type Kind string

// The kinds.
const (
	Unauthenticated Kind = "unauthenticated"
	Forbidden       Kind = "forbidden"
	NotFound        Kind = "not_found"
	Conflict        Kind = "conflict"
	Throttled       Kind = "throttled"
	TooLarge        Kind = "too_large"
	// NeedsCode is for a right password that came without its one-time code.
	NeedsCode Kind = "code_required"
)

func (k Kind) Error() string { return string(k) }

// Status returns the kind's HTTP status.
func (k Kind) Status() int {
	return map[Kind]int{
		Unauthenticated: http.StatusUnauthorized, NeedsCode: http.StatusUnauthorized, Forbidden: http.StatusForbidden, NotFound: http.StatusNotFound,
		Conflict: http.StatusConflict, TooLarge: http.StatusRequestEntityTooLarge, Throttled: http.StatusTooManyRequests,
	}[k]
}

// New returns an error of the kind, with a message that anyone may be shown.
func (k Kind) New(format string, args ...any) error { return &refusal{k, fmt.Sprintf(format, args...)} }

// KindOf returns the kind of an error, or nothing.
func KindOf(err error) Kind {
	kind, _ := errors.AsType[Kind](err)
	return kind
}

type refusal struct {
	kind    Kind
	message string
}

func (r *refusal) Error() string { return r.message }
func (r *refusal) Unwrap() error { return r.kind }

package api

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"tronco/internal/platform/database"
	"tronco/internal/ui/exchange"
	"tronco/internal/value/fault"
)

// Problem is an error as RFC 9457 describes it.
type Problem struct {
	Type      string     `json:"type"`
	Title     string     `json:"title"`
	Status    int        `json:"status"`
	Detail    string     `json:"detail"`
	Code      string     `json:"code" doc:"For programs: invalid, unauthenticated, code_required, forbidden, not_found, conflict, too_large, throttled, unavailable or internal."`
	RequestID string     `json:"request_id,omitzero"`
	Errors    fault.List `json:"errors,omitzero" doc:"Each thing that is wrong with the input."`
}

const problemType = "application/problem+json"

func (p *Problem) Error() string { return p.Detail }

// GetStatus makes it a huma.StatusError.
func (p *Problem) GetStatus() int { return p.Status }

// ContentType tells it from a result.
func (*Problem) ContentType(string) string { return problemType }

func (p *Problem) write(w http.ResponseWriter) {
	w.Header().Set("Content-Type", problemType)
	w.WriteHeader(p.Status)
	_ = json.NewEncoder(w).Encode(p) // a client that has gone cannot be told
}

var codes = map[int]fault.Kind{
	http.StatusNotFound: fault.NotFound, http.StatusConflict: fault.Conflict, http.StatusRequestEntityTooLarge: fault.TooLarge,
	http.StatusInternalServerError: "internal", http.StatusServiceUnavailable: "unavailable",
}

func newProblem(ctx context.Context, status int, detail string) *Problem {
	return &Problem{
		Type: "about:blank", Title: http.StatusText(status), Status: status, Detail: detail,
		Code: string(cmp.Or(codes[status], "invalid")), RequestID: exchange.Of(ctx).ID,
	}
}

// Huma's own errors repeat the values that they refuse, passwords among them.
func init() {
	huma.NewError = func(status int, detail string, _ ...error) huma.StatusError {
		return &Problem{Status: status, Detail: detail}
	}
	huma.NewErrorWithContext = func(ctx huma.Context, status int, detail string, causes ...error) huma.StatusError {
		p := newProblem(ctx.Context(), status, detail)
		for _, cause := range causes {
			if located, ok := errors.AsType[*huma.ErrorDetail](cause); ok {
				_, field, _ := strings.Cut(located.Location, ".")
				p.Errors.Add(field, "%s", located.Message)
			}
		}
		if p.Errors != nil {
			p.Detail = summary(p.Errors)
		}
		return p
	}
}

func summary(faults fault.List) string {
	if len(faults) == 1 {
		return faults[0].String()
	}
	return fmt.Sprintf("%s (and %d more)", faults[0], len(faults)-1)
}

const maxListedFaults = 1000

// problemOf says what the client may know of an error. Any other is only logged.
func problemOf(ctx context.Context, err error) *Problem {
	e := exchange.Of(ctx)
	if tooLong, ok := errors.AsType[*http.MaxBytesError](err); ok {
		err = tooLarge(tooLong.Limit)
	}
	if kind := fault.KindOf(err); kind != "" {
		p := newProblem(ctx, kind.Status(), err.Error())
		switch p.Code = string(kind); p.Status {
		case http.StatusUnauthorized:
			e.Header().Set("WWW-Authenticate", "Bearer")
		case http.StatusTooManyRequests:
			e.Header().Set("Retry-After", cmp.Or(e.Header().Get("Retry-After"), "1"))
		}
		return p
	}
	if faults, ok := errors.AsType[fault.List](err); ok {
		p := newProblem(ctx, http.StatusUnprocessableEntity, summary(faults))
		p.Errors = faults[:min(len(faults), maxListedFaults)]
		return p
	}
	if refusal, ok := errors.AsType[*database.Refusal](err); ok {
		return newProblem(ctx, http.StatusConflict, refusal.Message)
	}
	if ctx.Err() == nil {
		e.Failure = err
	}
	if database.IsUnavailable(err) {
		return newProblem(ctx, http.StatusServiceUnavailable, "the database did not answer; try again")
	}
	return newProblem(ctx, http.StatusInternalServerError, "something went wrong; the server's log has it under this request_id")
}

func tooLarge(limit int64) error {
	return fault.TooLarge.New("the body is over this route's limit of %d KiB", limit>>10)
}

package api

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"io"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"tronco/internal/domain/control"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/replies"
	"tronco/internal/platform/database"
	"tronco/internal/platform/table"
	"tronco/internal/ui/exchange"
	"tronco/internal/value/fault"
)

const (
	maxBodyBytes  = 1 << 20
	uploadTimeout = 30 * time.Minute

	idempotencyHeader = "Idempotency-Key"
	jsonType          = "application/json"
)

// repeats says what makes a write safe to send twice. By default it runs in the transaction that keeps its reply.
type repeats int

const (
	// inBatches is for an import, which has transactions of its own.
	inBatches repeats = iota + 1
	// byNature needs no key: a call has its id, and a login can be tried again.
	byNature
)

// route describes one operation of the API.
type route struct {
	// pattern is the method, and the path under Prefix.
	pattern, id, summary, description string
	// need is checked before the body is read. The operation checks it again.
	need    identity.Permission
	public  bool
	created bool
	repeats repeats
	// upload is for a body that the route reads itself, from request.file.
	upload *upload
	// filters and pathParams are parameters that the route reads itself, and not through its input's type.
	filters, pathParams []*huma.Param
	// lean skips checking the body against its schema, for an operation that checks every field itself and is called a great deal.
	lean bool
	// apart is for a write that can move no block, and so need not wait for a review of other tenants' accounts.
	apart bool
}

type upload struct {
	maxBytes int64
	// schemas are by content type.
	schemas map[string]*huma.Schema
}

// request is what a route's function works with.
type request struct {
	*exchange.Exchange
	// db is a transaction where the request has an idempotency key.
	db    *database.DB
	actor identity.Actor
	now   time.Time
	file  *table.File
	hash  hash.Hash
}

func (r *request) visit() identity.Visit { return identity.Visit{At: r.now, From: r.From} }

type requestKey struct{}

// none is the input of a route that takes nothing, and the result of one that answers 204.
type none struct{}

// body is the input of a route that takes only a body.
type body[T any] struct{ Body T }

// created is the reply to a write that makes a record.
type created[T any] struct {
	ID T `json:"id"`
}

// add registers a route whose result is JSON.
func add[I, O any](a *api, r route, run func(ctx context.Context, c *request, in *I) (O, error)) {
	status, result := http.StatusOK, &huma.Response{Description: "Done."}
	if r.created {
		status = http.StatusCreated
	}
	if reflect.TypeFor[O]() == reflect.TypeFor[none]() {
		status = http.StatusNoContent
	} else {
		result.Content = map[string]*huma.MediaType{jsonType: {Schema: schemaOf[O](a)}}
	}
	register(a, r, status, result, func(ctx context.Context, c *request, in *I) error {
		reply, err := a.perform(ctx, r, c, func() ([]byte, error) {
			value, err := run(ctx, c, in)
			if err != nil {
				return nil, err
			}
			return json.Marshal(value)
		})
		if err != nil {
			return err
		}
		if status == http.StatusNoContent {
			c.WriteHeader(status)
			return nil
		}
		c.Header().Set("Content-Type", jsonType)
		c.AllowWriting()
		c.WriteHeader(status)
		_, _ = c.Write(append(reply, '\n')) // a client that has gone cannot be told
		return nil
	})
}

func schemaOf[T any](a *api) *huma.Schema {
	return a.huma.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[T](), true, "")
}

// register adds a route whose function writes the reply itself, unless it returns an error.
func register[I any](a *api, r route, status int, result *huma.Response, serve func(ctx context.Context, c *request, in *I) error) {
	op := a.describe(r)
	op.DefaultStatus, op.Responses[strconv.Itoa(status)] = status, result
	op.Middlewares = huma.Middlewares{func(ctx huma.Context, next func(huma.Context)) {
		c, err := a.enter(ctx.Context(), r)
		if err != nil {
			problemOf(ctx.Context(), err).write(c)
			return
		}
		next(huma.WithValue(ctx, requestKey{}, c))
	}}
	huma.Register(a.huma, op, func(ctx context.Context, in *I) (*huma.StreamResponse, error) {
		return &huma.StreamResponse{Body: func(huma.Context) {
			c := ctx.Value(requestKey{}).(*request)
			if err := serve(ctx, c, in); err != nil {
				problemOf(ctx, err).write(c)
			}
		}}, nil
	})
	if r.upload != nil { // only now, or huma would read the body too
		method, _, _ := strings.Cut(r.pattern, " ")
		item := a.huma.OpenAPI().Paths[op.Path]
		registered := map[string]*huma.Operation{http.MethodPost: item.Post, http.MethodPut: item.Put}[method]
		registered.RequestBody = &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{}}
		for contentType, schema := range r.upload.schemas {
			registered.RequestBody.Content[contentType] = &huma.MediaType{Schema: schema}
		}
	}
}

func (r route) takesKey() bool {
	return !strings.HasPrefix(r.pattern, http.MethodGet) && r.repeats != byNature
}

func (r route) maxBytes() int64 {
	if r.upload != nil {
		return r.upload.maxBytes
	}
	return maxBodyBytes
}

func (a *api) describe(r route) huma.Operation {
	method, path, _ := strings.Cut(r.pattern, " ")
	op := huma.Operation{
		Method: method, Path: Prefix + path, OperationID: r.id, Summary: r.summary, Description: r.description, Tags: []string{a.tag},
		Parameters: slices.Concat(r.pathParams, r.filters), MaxBodyBytes: maxBodyBytes, SkipValidateBody: r.lean,
		// A mistyped dry_run must not be taken for none. Lists check their own filters.
		RejectUnknownQueryParameters: r.filters == nil && !r.lean,
		Responses: map[string]*huma.Response{"default": {
			Description: "An error.", Content: map[string]*huma.MediaType{problemType: {Schema: schemaOf[Problem](a)}},
		}},
	}
	if op.Security = []map[string][]string{}; !r.public {
		op.Security = []map[string][]string{{"token": {}}}
	}
	if r.need != identity.Anyone {
		op.Description = strings.TrimSpace(fmt.Sprintf("%s\n\nNeeds the permission `%s`.", op.Description, r.need))
	}
	if r.takesKey() {
		op.Parameters = append(op.Parameters, &huma.Param{
			Name: idempotencyHeader, In: "header", Schema: &huma.Schema{Type: huma.TypeString},
			Description: "With a key, sending the request again within a week gives the first reply and changes nothing.",
		})
	}
	return op
}

// enter decides whether a request may go on, before its body is read.
func (a *api) enter(ctx context.Context, r route) (c *request, err error) {
	c = &request{Exchange: exchange.Of(ctx), db: a.DB, now: a.Now()}
	if r.public {
		err = a.Rates.AdmitStranger(c.Exchange)
	} else if c.actor, err = a.authenticate(ctx, c.Exchange); err == nil {
		err = c.actor.Require(r.need)
	}
	if err != nil {
		return c, err
	}
	if c.Request.ContentLength > r.maxBytes() {
		return c, tooLarge(r.maxBytes())
	}
	if r.takesKey() && c.Request.Header.Get(idempotencyHeader) != "" {
		c.hash = sha256.New()
		c.hash.Write([]byte(c.Request.Method + " " + c.Request.URL.RequestURI() + "\n"))
		c.Request.Body = io.NopCloser(io.TeeReader(c.Request.Body, c.hash))
	}
	if r.upload == nil {
		c.Request.Header.Set("Content-Type", jsonType) // whatever curl -d says it is
	}
	return c, nil
}

// perform runs a route's work at most once for its idempotency key, and then reviews the blocks that it may have moved.
func (a *api) perform(ctx context.Context, r route, c *request, work func() ([]byte, error)) (reply []byte, err error) {
	if r.upload != nil {
		if err := c.receive(r.upload.maxBytes); err != nil {
			return nil, err
		}
		defer func() { c.Failure = errors.Join(c.Failure, c.file.Close()) }()
	}
	if c.hash == nil {
		reply, err = work()
	} else {
		var repeated bool
		reply, repeated, err = replies.Once(ctx, a.DB, a.Key, replies.Request{
			Actor: c.actor, At: c.now, Key: c.Request.Header.Get(idempotencyHeader), Hash: c.hash.Sum(nil), ByItself: r.repeats == inBatches,
		}, func(db *database.DB) ([]byte, error) {
			c.db = db
			return work()
		})
		if repeated && err == nil {
			c.Header().Set("Idempotent-Replayed", "true")
		}
	}
	// Batches of calls come one after another, so their review is left to the job, which does many at once.
	if err == nil && r.takesKey() && r.repeats != inBatches && !r.apart {
		c.Failure = control.Review(ctx, a.DB, a.Now()) // the write stands, and a job will review it again
	}
	return reply, err
}

// receive takes the whole body first, so that a slow client never holds a transaction open.
func (r *request) receive(maxBytes int64) (err error) {
	connection := http.NewResponseController(r)
	_ = connection.SetReadDeadline(time.Now().Add(uploadTimeout))
	content := &watchedReader{from: http.MaxBytesReader(r, r.Request.Body, maxBytes)}
	r.file, err = table.Spool("the request", content)
	_ = connection.SetReadDeadline(time.Time{})
	if _, long := errors.AsType[*http.MaxBytesError](err); content.err != nil && !long {
		return fault.New("", "the body did not arrive whole: %v", content.err)
	}
	return cmp.Or(content.err, err)
}

// watchedReader tells the client's failures from the disk's.
type watchedReader struct {
	from io.Reader
	err  error
}

func (w *watchedReader) Read(into []byte) (int, error) {
	n, err := w.from.Read(into)
	if !errors.Is(err, io.EOF) {
		w.err = err
	}
	return n, err
}

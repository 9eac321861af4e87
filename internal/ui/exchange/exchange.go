// Package exchange gives each HTTP request an id and its client's address, and logs and counts it when it ends.
package exchange

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"regexp"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"tronco/internal/platform/database"
)

// Exchange is one request and its reply.
type Exchange struct {
	http.ResponseWriter
	Request *http.Request
	ID      string
	From    netip.Addr
	// Actor and Failure are for the log. The client is never told a Failure.
	Actor   string
	Failure error

	status     int
	statements atomic.Int64
}

type contextKey struct{}

// Of returns the exchange that a request's context belongs to.
func Of(ctx context.Context) *Exchange { return ctx.Value(contextKey{}).(*Exchange) }

// WriteHeader notes the status.
func (e *Exchange) WriteHeader(status int) {
	e.status = status
	e.ResponseWriter.WriteHeader(status)
}

// Unwrap lets http.ResponseController reach the connection.
func (e *Exchange) Unwrap() http.ResponseWriter { return e.ResponseWriter }

// Handler wraps a mux.
type Handler struct {
	next    http.Handler
	log     *slog.Logger
	proxies []netip.Prefix
	seconds *prometheus.HistogramVec
}

// NewHandler returns a handler that takes the proxies' word for who the client is.
func NewHandler(mux *http.ServeMux, log *slog.Logger, metrics prometheus.Registerer, proxies []netip.Prefix) *Handler {
	return &Handler{mux, log, proxies, promauto.With(metrics).NewHistogramVec(prometheus.HistogramOpts{
		Name: "tronco_http_request_seconds", Help: "How long requests took, by route and status.", Buckets: prometheus.ExponentialBuckets(0.001, 3, 10),
	}, []string{"route", "status"})}
}

var givenID = regexp.MustCompile(`^[\w.-]{8,64}$`)

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	start := time.Now()
	e := &Exchange{ResponseWriter: w, ID: r.Header.Get("X-Request-Id"), From: h.client(r)}
	if e.ID == "" || !givenID.MatchString(e.ID) {
		e.ID = rand.Text()[:16]
	}
	e.Request = r.WithContext(database.Counting(context.WithValue(r.Context(), contextKey{}, e), &e.statements))
	w.Header().Set("X-Request-Id", e.ID)
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	defer func() {
		cause := recover()
		if cause != nil {
			e.status, e.Failure = http.StatusInternalServerError, cmp.Or(e.Failure, fmt.Errorf("panic: %v\n%s", cause, debug.Stack()))
		}
		if h.record(e, time.Since(start)); cause != nil {
			panic(http.ErrAbortHandler) // so that half a reply cannot pass for a whole one
		}
	}()
	h.next.ServeHTTP(e, e.Request)
}

// record names the route and not the address, so that nothing a client typed reaches the log.
func (h *Handler) record(e *Exchange, took time.Duration) {
	status, level := cmp.Or(e.status, http.StatusOK), slog.LevelInfo
	h.seconds.WithLabelValues(e.Request.Pattern, strconv.Itoa(status)).Observe(took.Seconds())
	fields := []slog.Attr{
		slog.String("request_id", e.ID), slog.String("route", e.Request.Pattern), slog.Int("status", status),
		slog.Int64("micros", took.Microseconds()), slog.Int64("statements", e.statements.Load()), slog.String("from", e.From.String()), slog.String("actor", e.Actor),
	}
	if e.Failure != nil {
		level, fields = slog.LevelError, append(fields, slog.String("error", e.Failure.Error()))
	}
	h.log.LogAttrs(e.Request.Context(), level, "request", fields...)
}

// client goes back through X-Forwarded-For as far as the first address that is not one of our proxies. What lies before that, anyone could have written.
func (h *Handler) client(r *http.Request) netip.Addr {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr) // the server itself wrote it
	address := peer.Addr().Unmap()
	for _, hop := range slices.Backward(strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")) {
		if hop == "" || !slices.ContainsFunc(h.proxies, func(proxy netip.Prefix) bool { return proxy.Contains(address) }) {
			break
		}
		earlier, err := netip.ParseAddr(strings.TrimSpace(hop))
		if err != nil {
			break
		}
		address = earlier.Unmap()
	}
	return address
}

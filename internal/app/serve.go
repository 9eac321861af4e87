package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"runtime"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"golang.org/x/sync/errgroup"

	"tronco/internal/platform/database"
	"tronco/internal/ui/api"
	"tronco/internal/ui/cli"
	"tronco/internal/ui/exchange"
	"tronco/internal/ui/inbox"
	"tronco/internal/ui/jobs"
	"tronco/internal/ui/web"
	"tronco/internal/workflow/switchboard"
)

// Requests in progress get this long once the server is told to stop.
const shutdownPatience = 25 * time.Second

// Serve runs the service until ctx ends, and then finishes the requests that it has taken.
func (s Settings) Serve(ctx context.Context, env cli.Environment, db *database.DB, listeners cli.Listeners) error {
	if err := db.CheckJobs(ctx); err != nil {
		return err
	}
	outside, err := s.outside(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = outside.files.Close() }() // each write has been confirmed already
	// Call control and the look-up of tokens must never queue behind imports and closes.
	callsDB, callsErr := db.Apart(ctx, 2)
	guardDB, guardErr := db.Apart(ctx, 2)
	tokenDB, err := db.Apart(ctx, 4)
	if err := cmp.Or(callsErr, guardErr, err); err != nil {
		return err
	}
	defer callsDB.Close()
	defer guardDB.Close()
	defer tokenDB.Close()

	// A server's own heap is so small that it would be collected many times a second. This is never touched, and only spaces that out.
	defer runtime.KeepAlive(make([]byte, 32<<20))

	log := slog.New(slog.NewJSONHandler(env.Stderr, nil))
	jobsLog := slog.New(slog.NewJSONHandler(env.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	providers, err := s.Providers.connect(ctx, db, guardDB, jobsLog)
	if err != nil {
		return err
	}
	metrics := prometheus.NewRegistry()
	metrics.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	longReads, rates := exchange.NewLongReads(), &exchange.Rates{}
	board, mux := switchboard.New(callsDB, env.Now), http.NewServeMux()
	hasPayments := s.Providers.AsaasKey != ""
	api.Register(mux, api.Services{
		DB: db, TokenDB: tokenDB, Key: outside.key, Site: s.Site(), Now: env.Now, DNS: outside.dns, Webhooks: outside.webhooks, Switchboard: board, Metrics: metrics,
		Files: outside.files, LongReads: longReads, Rates: rates, HasMail: outside.mail != nil, HasPayments: hasPayments, Switch: providers.Switch, Signing: s.Providers.signing(),
	})
	web.Register(mux, web.Services{
		DB: db, Key: outside.key, Site: s.Site(), Now: env.Now, DNS: outside.dns, Webhooks: outside.webhooks,
		Files: outside.files, LongReads: longReads, Rates: rates, HasMail: outside.mail != nil, HasPayments: hasPayments, Switch: providers.Switch, Signing: s.Providers.signing(),
	})
	inbox.Register(mux, tokenDB, inbox.Secrets{Asaas: s.Providers.AsaasWebhookToken, FocusNFe: s.Providers.FocusWebhookToken, Signed: s.Providers.InboxSecret})
	registerHealth(mux, tokenDB)

	// The switchboard outlasts the listeners, since their last requests need it.
	boardCtx, stopBoard := context.WithCancel(context.WithoutCancel(ctx))
	var boardRunning sync.WaitGroup
	boardRunning.Go(func() { board.Run(boardCtx) })
	defer boardRunning.Wait()
	defer stopBoard()

	running, ctx := errgroup.WithContext(ctx)
	running.Go(func() error {
		return listen(ctx, log, "listening", listeners.Main, exchange.NewHandler(mux, log, metrics, outside.proxies))
	})
	if listeners.Metrics != "" {
		own := http.NewServeMux()
		own.Handle("GET /metrics", promhttp.HandlerFor(metrics, promhttp.HandlerOpts{}))
		running.Go(func() error { return listen(ctx, log, "listening for metrics", listeners.Metrics, own) })
	}
	running.Go(func() error {
		return jobs.Services{
			DB: db, Key: outside.key, Site: s.Site(), Now: env.Now, Webhooks: outside.webhooks, Mail: outside.mail, Files: outside.files, Log: jobsLog,
			Providers: providers,
		}.Run(ctx)
	})
	if err := running.Wait(); !errors.Is(err, context.Canceled) && err != nil {
		return err
	}
	log.Info("stopped")
	return nil
}

func registerHealth(mux *http.ServeMux, db *database.DB) {
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), 2*time.Second)
		defer cancel()
		if err := db.CheckSchema(ctx); err != nil {
			exchange.Of(ctx).Failure = err
			http.Error(w, "the database is not ready", http.StatusServiceUnavailable)
			return
		}
		_, _ = fmt.Fprintln(w, "ok")
	})
}

func listen(ctx context.Context, log *slog.Logger, message, address string, handler http.Handler) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return err
	}
	server := &http.Server{
		Handler: handler, ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
		ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	log.Info(message, "address", listener.Addr().String())
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownPatience)
	defer cancel()
	if server.Shutdown(ctx) != nil {
		log.Warn("requests still running were cut off")
	}
	return server.Close()
}

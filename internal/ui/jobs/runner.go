package jobs

import (
	"context"
	"slices"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"tronco/internal/domain/notify"
	"tronco/internal/domain/rating"
)

const (
	// A stopping server gives jobs this long. One that is cut short rolls back, and runs again later.
	stopPatience   = 10 * time.Second
	jobTimeout     = 30 * time.Minute
	choresQueue    = "chores"
	providersQueue = "providers"
	// Only three chores are ever long, and each one that runs keeps a connection for its lock.
	choreWorkers = 5
	connections  = 4 * choreWorkers
)

// Run works the queues until ctx ends. Any number of processes may: one of them is elected to keep the clock.
func (s Services) Run(ctx context.Context) (err error) {
	if s.DB, err = s.DB.Apart(ctx, connections); err != nil {
		return err
	}
	defer s.DB.Close()
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(s.deliver))
	river.AddWorker(workers, river.WorkFunc(s.mailLink))
	river.AddWorker(workers, river.WorkFunc(s.importUpload))
	river.AddWorker(workers, river.WorkFunc(s.pull))
	river.AddWorker(workers, river.WorkFunc(s.reconcileCalls))
	var periodic []*river.PeriodicJob
	for queue, chores := range map[string][]chore{choresQueue: slices.Concat(s.chores(), s.numberChores()), providersQueue: s.providerChores()} {
		for _, c := range chores {
			river.AddWorkerArgs(workers, c, river.WorkFunc(func(ctx context.Context, _ *river.Job[chore]) error { return s.runAlone(ctx, c) }))
			periodic = append(periodic, river.NewPeriodicJob(river.PeriodicInterval(c.every), func() (river.JobArgs, *river.InsertOpts) {
				return c, &river.InsertOpts{Queue: queue, MaxAttempts: 1}
			}, &river.PeriodicJobOpts{RunOnStart: true}))
		}
	}
	client, err := s.DB.Jobs(river.Config{
		Workers: workers, PeriodicJobs: periodic, Logger: s.Log, ErrorHandler: s,
		Queues: map[string]river.QueueConfig{
			choresQueue: {MaxWorkers: choreWorkers}, providersQueue: {MaxWorkers: choreWorkers}, river.QueueDefault: {MaxWorkers: 2}, notify.DeliveryQueue: {MaxWorkers: 50},
			rating.TablesQueue: {MaxWorkers: 1},
		},
		JobTimeout: jobTimeout, SoftStopTimeout: stopPatience, FetchPollInterval: 500 * time.Millisecond,
		CompletedJobRetentionPeriod: 10 * time.Minute, DiscardedJobRetentionPeriod: 24 * time.Hour,
	})
	if err != nil {
		return err
	}
	if err := client.Start(ctx); err != nil {
		return err
	}
	<-client.Stopped()
	return nil
}

// runAlone skips a turn while the last is still running anywhere. A unique job would do that too,
// but one whose process was killed would then stop its chore until River rescued it.
func (s Services) runAlone(ctx context.Context, c chore) error {
	return s.DB.IfAlone(ctx, c.name, func() error { return c.run(ctx) })
}

// HandleError logs a job's failure.
func (s Services) HandleError(ctx context.Context, job *rivertype.JobRow, err error) *river.ErrorHandlerResult {
	s.Log.WarnContext(ctx, "job failed", "kind", job.Kind, "job_id", job.ID, "attempt", job.Attempt, "error", err.Error())
	return nil
}

// HandlePanic logs a job's panic.
func (s Services) HandlePanic(ctx context.Context, job *rivertype.JobRow, cause any, trace string) *river.ErrorHandlerResult {
	s.Log.ErrorContext(ctx, "job panicked", "kind", job.Kind, "job_id", job.ID, "error", cause, "trace", trace)
	return nil
}

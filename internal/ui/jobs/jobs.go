// Package jobs is the work that nobody waits for. Like a route, each job only calls operations.
package jobs

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"tronco/internal/connector/cdrfolder"
	"tronco/internal/connector/cdrtable"
	"tronco/internal/connector/cdrupload"
	"tronco/internal/connector/mail"
	"tronco/internal/domain/control"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/files"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/insight"
	"tronco/internal/domain/notify"
	"tronco/internal/domain/rating"
	"tronco/internal/domain/reconciliation"
	"tronco/internal/domain/replies"
	"tronco/internal/domain/tenancy"
	"tronco/internal/platform/database"
	"tronco/internal/platform/sealing"
	"tronco/internal/value/calendar"
	"tronco/internal/workflow/monthly"
)

var actor = identity.Operator("tronco", "job")

// Services is what the jobs call.
type Services struct {
	DB       *database.DB
	Key      *sealing.Key
	Site     tenancy.Site
	Now      func() time.Time
	Webhooks notify.Sender
	Files    files.Store
	// Mail is nil where there is no mail server, and links then wait for the operator.
	Mail *mail.Mailer
	Log  *slog.Logger
	Providers
}

// chore is a job that comes round by the clock. If it fails, its next turn is its retry.
type chore struct {
	name  string
	every time.Duration
	run   func(context.Context) error
}

func (c chore) Kind() string { return c.name }

func (s Services) chores() []chore {
	return []chore{
		{"publish_events", 2 * time.Second, s.publish},
		{"work_signed_inbox", 2 * time.Second, s.workSigned},
		{"write_messages", 5 * time.Second, s.inTransaction(s.tell)},
		{"dun", 5 * time.Minute, s.dun},
		{"import_folders", 10 * time.Second, s.importFolders},
		{"pull_sources", time.Minute, s.pullSources},
		{"reconcile_yesterday", 10 * time.Minute, s.inTransaction(reconciliation.StartNightly)},
		{"monthly_run", 10 * time.Second, s.monthlyRun()},
		{"refresh_figures", 20 * time.Second, func(ctx context.Context) error { return insight.Refresh(ctx, s.DB, s.Now(), 0) }},
		{"expire_reservations", 30 * time.Second, s.inTransaction(rating.ExpireReservations)},
		// A new day can bring a new franchise, or a due date, with nothing having been written.
		{"review_all_blocks", 5 * time.Minute, s.inTransaction(func(ctx context.Context, tx *database.DB, _ time.Time) error {
			return customers.NoteAllChanged(ctx, tx, 0)
		})},
		{"make_partitions", time.Hour, s.inTransaction(rating.MakePartitions)},
		{"sweep_files", 5 * time.Minute, s.inTransaction(func(ctx context.Context, tx *database.DB, _ time.Time) error { return files.Sweep(ctx, tx, s.Files) })},
		{"forget_expired", time.Hour, s.inTransaction(identity.Forget, replies.Forget)},
	}
}

// resting skips turns for as long as pause gives for the last failure.
func (s Services) resting(run func(context.Context) error, pause func(error) time.Duration) func(context.Context) error {
	var restsUntil atomic.Int64
	return func(ctx context.Context) error {
		if s.Now().UnixMilli() < restsUntil.Load() {
			return nil
		}
		err := run(ctx)
		if err != nil {
			restsUntil.Store(s.Now().Add(pause(err)).UnixMilli())
		}
		return err
	}
}

func fiveMinutes(error) time.Duration { return 5 * time.Minute }

// monthlyRun rests after a failure, since each try locks the books.
func (s Services) monthlyRun() func(context.Context) error {
	return s.resting(func(ctx context.Context) error { return monthly.Run(ctx, s.DB, actor, s.Now(), s.importMonth) }, fiveMinutes)
}

// importMonth also reads the month's rows again, for any that came after a cursor had stopped asking for them.
func (s Services) importMonth(ctx context.Context, month calendar.Month) error {
	if err := errors.Join(s.importFolders(ctx), s.pullSources(ctx)); err != nil {
		return err
	}
	return cdrtable.PullAll(ctx, s.DB, actor, s.Now(), month)
}

func (s Services) inTransaction(steps ...func(context.Context, *database.DB, time.Time) error) func(context.Context) error {
	return func(ctx context.Context) (err error) {
		for _, step := range steps {
			err = errors.Join(err, s.DB.Transact(ctx, actor.Scope, func(tx *database.DB) error { return step(ctx, tx, s.Now()) }))
		}
		return err
	}
}

func (s Services) importFolders(ctx context.Context) error {
	return cdrfolder.ImportAll(ctx, s.DB, actor, s.Now())
}

func (s Services) pullSources(ctx context.Context) error {
	return cdrtable.PullAll(ctx, s.DB, actor, s.Now(), 0)
}

// pull is not tried again: its failure is on the source's page, for whoever asked.
func (s Services) pull(ctx context.Context, job *river.Job[rating.PullRequest]) error {
	_, err := rating.Pull(ctx, s.DB, actor, cdrtable.Open, job.Args, s.Now(), nil)
	if days, again := job.Args.Again(); err == nil && again != "" {
		_, err = reconciliation.Start(ctx, s.DB, actor, reconciliation.Request{Source: job.Args.Source, From: days.From, Until: days.Until})
	}
	if err != nil && ctx.Err() == nil {
		return river.JobCancel(err)
	}
	return err
}

func (s Services) reconcileCalls(ctx context.Context, job *river.Job[reconciliation.Job]) error {
	return reconciliation.Perform(ctx, s.DB, actor, cdrtable.Open, job.Args.Run)
}

func (s Services) publish(ctx context.Context) error {
	return errors.Join(control.Review(ctx, s.DB, s.Now()), notify.Publish(ctx, s.DB, actor), s.queueLinks(ctx))
}

// linkJob names only the user. The link is made as it is sent, so no job holds one.
type linkJob struct {
	User string `json:"user"`
}

func (linkJob) Kind() string { return "mail_link" }

func (linkJob) InsertOpts() river.InsertOpts {
	return river.InsertOpts{UniqueOpts: river.UniqueOpts{ByArgs: true, ByState: []rivertype.JobState{
		rivertype.JobStateAvailable, rivertype.JobStatePending, rivertype.JobStateRunning, rivertype.JobStateScheduled, rivertype.JobStateRetryable,
	}}}
}

func (s Services) queueLinks(ctx context.Context) error {
	if s.Mail == nil {
		return nil
	}
	return s.DB.Transact(ctx, actor.Scope, func(tx *database.DB) error {
		users, err := identity.WantedLinks(ctx, tx)
		if err != nil {
			return err
		}
		jobs := make([]river.JobArgs, len(users))
		for i, user := range users {
			jobs[i] = linkJob{user}
		}
		return tx.Enqueue(ctx, jobs...)
	})
}

func (s Services) mailLink(ctx context.Context, job *river.Job[linkJob]) error {
	if s.Mail == nil {
		return errors.New("this server has no mail server to send the link through")
	}
	return identity.IssueWantedLink(ctx, s.DB, actor, s.Now(), job.Args.User, func(link identity.Link) error {
		return s.Mail.SendLink(ctx, link, s.Site.LinkAddress(link))
	})
}

func (s Services) deliver(ctx context.Context, job *river.Job[notify.DeliveryJob]) error {
	return notify.Deliver(ctx, s.DB, s.Key, s.Webhooks, actor, s.Now(), job.Args.Delivery, job.Attempt >= job.MaxAttempts)
}

func (s Services) importUpload(ctx context.Context, job *river.Job[rating.UploadJob]) error {
	const attempts = 3 // someone is waiting
	err := cdrupload.Import(ctx, s.DB, s.Files, actor, s.Now(), job.Args.Upload)
	if err == nil || job.Attempt < attempts {
		return err
	}
	return cmp.Or(cdrupload.GiveUp(ctx, s.DB, actor, job.Args.Upload), river.JobCancel(err))
}

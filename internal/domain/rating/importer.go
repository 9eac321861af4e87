package rating

import (
	"cmp"
	"context"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/rating/store"
	"tronco/internal/platform/database"
	"tronco/internal/value/calendar"
)

const (
	maxLanes = 4
	// A batch smaller than this is stored before a second connection would be ready.
	minSharedBatch = 5000
)

// importer deals each batch out to lanes, because one PostgreSQL connection uses only one core.
type importer struct {
	db    *database.DB
	actor identity.Actor
	Input
	id       int32
	lanes    []*lane
	laneOfID map[int64]*lane
}

// Memory is what an import has learnt of the setup. One import at a time may use it.
type Memory struct {
	terms [maxLanes]*Terms
	// laneOfAccount keeps a subscription's calls in one lane, so that lanes do not wait for each
	// other's locks and the calls keep their order. The results are right even if it is out of date.
	laneOfAccount map[string]int
}

func newImporter(db *database.DB, actor identity.Actor, in Input) *importer {
	im := &importer{db: db, actor: actor, Input: in, laneOfID: map[int64]*lane{}}
	if im.Memory = cmp.Or(in.Memory, &Memory{}); im.Memory.laneOfAccount == nil {
		im.Memory.laneOfAccount = map[string]int{}
	}
	lanes := min(cmp.Or(in.Lanes, runtime.GOMAXPROCS(0)), maxLanes)
	if db.InTransaction() {
		lanes = 1
	}
	for i := range lanes {
		im.lanes = append(im.lanes, &lane{terms: im.Memory.terms[i]})
	}
	return im
}

// remember keeps the lanes' terms, unless a failure may have left them half loaded.
func (im *importer) remember(sound bool) {
	clear(im.Memory.terms[:])
	for i, l := range im.lanes {
		if sound {
			im.Memory.terms[i] = l.terms
		}
	}
}

// laneOf returns an account code's lane, or nil if it has none yet.
func (im *importer) laneOf(account string) *lane {
	if at, placed := im.Memory.laneOfAccount[account]; placed {
		return im.lanes[at%len(im.lanes)]
	}
	return nil
}

func (im *importer) transact(ctx context.Context, work func(tx *database.DB) error) error {
	return im.db.Transact(ctx, im.actor.Scope, work)
}

// counts returns what the lanes have committed.
func (im *importer) counts() (total Counts) {
	for _, l := range im.lanes {
		total = total.Plus(l.committed)
	}
	return total
}

func (im *importer) store(ctx context.Context, b *batch) error {
	if im.id == 0 {
		if err := im.transact(ctx, func(tx *database.DB) (err error) {
			if im.id, err = im.start(ctx, tx); err != nil {
				return err
			}
			return store.New(tx).TakeTurn(ctx, im.Source.ID, im.id) // or the first lane would take it, and the others wait
		}); err != nil {
			return err
		}
	}
	if err := im.deal(ctx, b); err != nil {
		return err
	}
	var running errgroup.Group
	for _, l := range im.lanes {
		if len(l.calls)+len(l.rejected) == 0 {
			continue
		}
		running.Go(func() error {
			var counts Counts
			err := im.transact(ctx, func(tx *database.DB) (err error) {
				counts, err = l.store(ctx, tx, &im.Source, im.id)
				return err
			})
			if err == nil {
				l.committed = l.committed.Plus(counts)
			}
			return err
		})
	}
	err := running.Wait()
	if err == nil && im.table != nil {
		err = im.moveCursor(ctx, b)
	}
	if err != nil || !b.last {
		return err
	}
	return im.transact(ctx, func(tx *database.DB) error { return store.New(tx).FinishImport(ctx, im.id) })
}

// start returns the import to count into. A day's pulls share one, or there would be one for each minute.
func (im *importer) start(ctx context.Context, tx *database.DB) (int32, error) {
	if im.table == nil {
		return store.New(tx).StartImport(ctx, im.Source.ID, im.FileName)
	}
	today := calendar.DayOf(im.Now)
	return store.New(tx).JoinPullImport(ctx, im.Source.ID, today, PullImportPrefix+today.String())
}

// moveCursor follows a batch whose calls are all committed. Calls that are read again are duplicates,
// but a rejected row would be listed again, so those are stored with the cursor.
func (im *importer) moveCursor(ctx context.Context, b *batch) error {
	rejected := int64(len(b.rejected))
	err := im.transact(ctx, func(tx *database.DB) error {
		if err := reject(ctx, tx, im.id, b.rejected); err != nil {
			return err
		}
		if err := store.New(tx).AddProgress(ctx, store.AddProgressParams{ID: im.id, Rejected: rejected}); err != nil {
			return err
		}
		return b.cursor.save(ctx, tx, im.Source.ID)
	})
	if err == nil {
		im.lanes[0].committed = im.lanes[0].committed.Plus(Counts{Read: rejected, Rejected: rejected})
	}
	return err
}

// deal gives each row of the batch to one lane. All versions of a call go to the same one, which then sees them in order.
func (im *importer) deal(ctx context.Context, b *batch) error {
	for _, l := range im.lanes {
		l.calls, l.rejected = l.calls[:0], nil
	}
	if im.table == nil {
		im.lanes[0].rejected = b.rejected
	}
	for i := range b.calls {
		b.calls[i].SourceID, b.calls[i].ImportID = im.Source.ID, im.id
	}
	if len(im.lanes) == 1 || im.Source.Account.Fixed != "" || im.Lanes == 0 && len(b.calls) < minSharedBatch {
		for i := range b.calls {
			im.lanes[0].calls = append(im.lanes[0].calls, &b.calls[i])
		}
		return nil
	}
	clear(im.laneOfID)
	for i := range b.calls {
		call := &b.calls[i]
		l := cmp.Or(im.laneOfID[call.ID.Number], im.laneOf(call.Account))
		if l == nil {
			if err := im.placeAccounts(ctx, b.calls[i:]); err != nil {
				return err
			}
			l = im.laneOf(call.Account)
		}
		im.laneOfID[call.ID.Number], l.calls = l, append(l.calls, call)
	}
	return nil
}

// placeAccounts finds a lane for each account code that has none.
func (im *importer) placeAccounts(ctx context.Context, calls []Call) error {
	places := im.Memory.laneOfAccount
	if len(places) > maxCodes {
		clear(places)
	}
	var missing []string
	for i := range calls {
		if im.laneOf(calls[i].Account) == nil {
			code := strings.Clone(calls[i].Account)
			places[code], missing = len(missing), append(missing, code)
		}
	}
	return im.transact(ctx, func(tx *database.DB) error {
		holders, err := store.New(tx).AccountHolders(ctx, missing)
		for _, holder := range holders {
			// Neighbours share index pages, so they share a lane too.
			places[holder.Accountcode] = int(holder.ResellerID + holder.SubscriptionID/256)
		}
		return err
	})
}

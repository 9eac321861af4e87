package fiscal

import (
	"cmp"
	"context"
	"slices"

	"tronco/internal/domain/customers"
	"tronco/internal/domain/fiscal/store"
	"tronco/internal/platform/database"
	"tronco/internal/value/money"
)

// subject is what a note is for: a document's number, or the reference of money that reached a wallet.
type subject struct{ number, deposit string }

func subjectOf(number, deposit *string) subject {
	return subject{database.ZeroIfNull(number), database.ZeroIfNull(deposit)}
}

// sale is something that may need a note. Its amounts include the tax.
type sale struct {
	subject
	// own is what its note would say if the account had none yet. One that has gone out may stand at up to most.
	own, most money.Cents
	// noted is what its last note says, and total what it should.
	noted, total money.Cents
	// live is the notes that stand or are on their way.
	live []int64
	// lastNote is the id of the note that says noted.
	lastNote int64
	// leftToPeople tells that a person cancelled its last note, so only a person asks for another.
	leftToPeople bool
}

// loadSales works out what each of an account's notes should total. A document's own part is what no wallet paid and no
// credit note took off, a deposit's is what is kept of it, and the payments' is what the documents did not need.
func loadSales(ctx context.Context, tx *database.DB, ref customers.Ref) ([]*sale, error) {
	rows, err := store.New(tx).Sales(ctx, ref.ResellerID, ref.SubscriptionID)
	if err != nil {
		return nil, err
	}
	notes, err := store.New(tx).NotesOfAccount(ctx, ref.ResellerID, ref.SubscriptionID)
	var (
		sales, payments []*sale
		overpaid        money.Cents
	)
	for _, row := range rows {
		s := &sale{subject: subject{deposit: row.SSubject}, most: money.Cents(row.STotal)}
		switch row.SKind {
		case "document":
			s.subject, s.own = subject{number: row.SSubject}, max(0, s.most-money.Cents(row.SCovered))
			overpaid -= max(0, s.own-money.Cents(row.SOpen+row.SPaidUntaxed))
		case "deposit":
			s.own = s.most
		}
		// Rates that are moved to a later day undo no note.
		if s.read(notes); !row.STaxed && s.live == nil {
			continue
		}
		if sales = append(sales, s); row.SKind == "payment" {
			payments, overpaid = append(payments, s), overpaid+s.most
		}
	}
	for _, s := range payments { // what is over stays with the payments whose notes have it
		s.own = max(0, min(s.noted, s.most, overpaid))
		overpaid -= s.own
	}
	for _, s := range slices.Backward(payments) {
		more := max(0, min(s.most-s.own, overpaid))
		s.own, overpaid = s.own+more, overpaid-more
	}
	balance(sales)
	return sales, err
}

func (s *sale) read(notes []store.NotesOfAccountRow) {
	for _, n := range notes {
		if subjectOf(n.Number, n.Deposit) != s.subject {
			continue
		}
		status := Status(n.Status)
		if status != Cancelled && status != Replaced {
			s.live = append(s.live, n.ID)
		}
		switch {
		case n.CancelReason == withdrawnReason:
			s.noted, s.leftToPeople = 0, false
		case status != Waiting && status != Failed && n.Total > 0:
			s.noted, s.lastNote, s.leftToPeople = money.Cents(n.Total), n.ID, status == Cancelling || status == Cancelled
		}
	}
}

// balance sets totals that add up to the sales' own parts, and changes as few notes as it can. A document's note stands when
// a wallet pays it, so it is the notes of the wallet's money that leave that part out.
func balance(sales []*sale) {
	// A top-up's tax and a document's round differently, and no note is made or replaced for that.
	const rounding = 5
	var (
		missing money.Cents
		paidIn  []*sale
	)
	for _, s := range slices.Backward(sales) {
		if s.total = min(s.noted, s.most); s.number == "" {
			paidIn = append(paidIn, s)
		} else {
			s.total = max(s.total, s.own)
		}
		missing += s.own - s.total
	}
	move := func(s *sale, toward money.Cents) {
		if s.total != s.noted || max(missing, -missing) > rounding {
			step := min(max(toward-s.total, min(missing, 0)), max(missing, 0))
			s.total, missing = s.total+step, missing-step
		}
	}
	for _, s := range paidIn {
		if s.noted == 0 || s.total != s.noted {
			move(s, s.own)
		}
	}
	for _, s := range paidIn {
		move(s, s.own)
	}
	// What is still too much comes off the latest notes. A document's is spared a cancellation, which the authority may refuse.
	for _, s := range slices.SortedStableFunc(slices.Values(sales), func(a, b *sale) int { return cmp.Compare(b.lastNote, a.lastNote) }) {
		if s.number == "" {
			move(s, 0)
		} else if s.total+missing > rounding && !s.leftToPeople {
			move(s, s.own)
		}
	}
}

func totalOf(ctx context.Context, tx *database.DB, ref customers.Ref, of subject) (money.Cents, error) {
	sales, err := loadSales(ctx, tx, ref)
	if at := slices.IndexFunc(sales, func(s *sale) bool { return s.subject == of }); at >= 0 {
		return sales[at].total, err
	}
	return 0, err
}

// fitNotes asks for the notes that an account lacks, replaces those whose total is no longer right, and cancels those with none.
func fitNotes(ctx context.Context, tx *database.DB, ref customers.Ref) error {
	sales, err := loadSales(ctx, tx, ref)
	for _, s := range sales {
		switch {
		case err != nil:
			return err
		case s.total == 0 && s.live != nil:
			err = store.New(tx).WithdrawNotes(ctx, withdrawnReason, s.live)
		case s.total != s.noted && s.total > 0 && !s.leftToPeople:
			_, err = store.New(tx).AddNote(ctx, ref.ResellerID, database.NullIfZero(ref.SubscriptionID), database.NullIfZero(s.number), database.NullIfZero(s.deposit))
		}
	}
	return err
}

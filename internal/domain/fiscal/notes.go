package fiscal

import (
	"cmp"
	"context"
	"io"
	"slices"
	"time"
	"unicode/utf8"

	"tronco/internal/domain/billing"
	"tronco/internal/domain/customers"
	"tronco/internal/domain/files"
	"tronco/internal/domain/fiscal/store"
	"tronco/internal/domain/identity"
	"tronco/internal/platform/database"
	"tronco/internal/platform/listing"
	"tronco/internal/value/fault"
	"tronco/internal/value/money"
)

// Status is how far a note has come.
type Status string

// The statuses. A note waits until it has all that it must say, and stays requested while there is no provider.
const (
	Waiting    Status = "waiting"
	Requested  Status = "requested"
	Issued     Status = "issued"
	Failed     Status = "failed"
	Cancelling Status = "cancelling"
	Cancelled  Status = "cancelled"
	Replaced   Status = "replaced"
)

// Note is a note as lists show it.
type Note struct {
	ID        int64  `json:"-" sql:"t.id"`
	Reference string `json:"reference" sql:"t.reference"`
	customers.Owner
	customers.OfCustomer
	Number    string      `json:"number,omitzero" sql:"coalesce(t.number, '')" doc:"The invoice that it is for."`
	Deposit   string      `json:"deposit,omitzero" sql:"coalesce(t.deposit, '')" doc:"Or the reference of the deposit."`
	Status    Status      `json:"status" sql:"t.status" enum:"waiting,requested,issued,failed,cancelling,cancelled,replaced"`
	Problem   string      `json:"problem,omitzero" sql:"t.problem" only:"staff"`
	Value     money.Cents `json:"value_cents" sql:"t.value_cents"`
	Tax       money.Cents `json:"tax_cents" sql:"t.tax_cents" doc:"On top of the value."`
	AccessKey string      `json:"access_key,omitzero" sql:"t.access_key"`
	CreatedAt time.Time   `json:"created_at" sql:"t.created_at"`
	Content   *Content    `json:"content,omitzero" sql:"t.content" only:"detail"`
	XMLFile   string      `json:"-" sql:"coalesce(t.xml_file::text, '')"`
	PDFFile   string      `json:"-" sql:"coalesce(t.pdf_file::text, '')"`
}

// Notes lists notes, newest first.
var Notes = identity.List[Note]{Need: identity.ReadBilling, Narrow: billing.WithoutResellersOwn, List: listing.List[Note]{
	From: "fiscal.notes t" + customers.JoinOwner, Key: []string{"t.id"}, NewestFirst: true,
	Filters: slices.Concat(customers.OwnerFilters, []listing.Filter{
		listing.Equal("reference", "t.reference", "", nil), {Name: "number", Doc: "An invoice's number.", Where: "t.number = upper(?)"},
		listing.OneOf("status", "t.status", string(Waiting), string(Requested), string(Issued), string(Failed), string(Cancelling), string(Cancelled), string(Replaced)),
	}),
}}

// Attempt is one thing that was asked of the provider about a note, or that another system reported.
type Attempt struct {
	Note    string    `json:"note" sql:"n.reference"`
	At      time.Time `json:"at" sql:"t.created_at"`
	Action  string    `json:"action" sql:"t.action" enum:"submit,read,cancel,download,report"`
	Outcome string    `json:"outcome" sql:"t.outcome"`
}

// Attempts lists the attempts, a note at a time.
var Attempts = identity.List[Attempt]{Need: identity.ReadCarrier, List: listing.List[Attempt]{
	From: "fiscal.attempts t LEFT JOIN fiscal.notes n ON n.id = t.note_id", Key: []string{"t.reseller_id", "t.note_id", "t.id"}, NewestFirst: true,
	Filters: []listing.Filter{{Name: "note", Doc: "A note's reference.", Where: "(t.reseller_id, t.note_id) = (SELECT reseller_id, id FROM fiscal.notes WHERE reference = ?)"}},
}}

// Open returns a note's xml or pdf.
func Open(ctx context.Context, db *database.DB, bytes files.Store, actor identity.Actor, reference, format string) (files.File, io.ReadCloser, error) {
	note, err := Notes.One(ctx, db, actor, "note", map[string]string{"reference": reference})
	if err != nil {
		return files.File{}, nil, err
	}
	return files.OpenFound(ctx, db, bytes, map[string]string{"xml": note.XMLFile, "pdf": note.PDFFile}[format])
}

// change locks a note, and saves what work makes of it.
func change(ctx context.Context, db *database.DB, actor identity.Actor, reference string, faults fault.List, work func(*database.DB, *store.FiscalNote) error) error {
	return actor.Do(ctx, db, identity.CloseMonths, faults, func(tx *database.DB) error {
		found, err := store.New(tx).LockNote(ctx, reference)
		if len(found) == 0 {
			return cmp.Or(err, fault.NotFound.New("there is no such note"))
		}
		n := &found[0]
		if err := work(tx, n); err != nil {
			return err
		}
		return store.New(tx).SaveNote(ctx, store.SaveNoteParams{
			ID: n.ID, Status: n.Status, Problem: n.Problem, Content: n.Content, ValueCents: n.ValueCents, TaxCents: n.TaxCents, AccessKey: n.AccessKey,
			XmlPath: n.XmlPath, PdfPath: n.PdfPath, XmlFile: n.XmlFile, PdfFile: n.PdfFile, CancelReason: n.CancelReason, Tries: n.Tries, NextTryAt: n.NextTryAt, ReplacesID: n.ReplacesID,
			Rejections: n.Rejections,
		})
	})
}

var (
	errNotNow = fault.Conflict.New("the note is not at that step")
	atOnce    = time.Unix(0, 0)
)

// Retry has a note that failed, or is waiting, worked out again from what is stored now.
func Retry(ctx context.Context, db *database.DB, actor identity.Actor, reference string) error {
	return change(ctx, db, actor, reference, nil, func(_ *database.DB, n *store.FiscalNote) error {
		if Status(n.Status) != Failed && Status(n.Status) != Waiting {
			return errNotNow
		}
		n.Status, n.Problem, n.Tries, n.NextTryAt = string(Waiting), "", 0, &atOnce
		return nil
	})
}

// Cancel asks for an issued note to be cancelled. Its invoice stands.
func Cancel(ctx context.Context, db *database.DB, actor identity.Actor, reference, reason string) error {
	var faults fault.List
	faults.Text("reason", reason)
	faults.Check(utf8.RuneCountInString(reason) >= 15 && utf8.RuneCountInString(reason) <= 255, "reason", "must have 15 to 255 characters")
	return change(ctx, db, actor, reference, faults, func(_ *database.DB, n *store.FiscalNote) error {
		if Status(n.Status) != Issued {
			return errNotNow
		}
		n.Status, n.Problem, n.CancelReason, n.NextTryAt = string(Cancelling), "", reason, &atOnce
		return nil
	})
}

// Replace asks for a new note for the same sale, as it stands now, and returns its reference. The old one is issued or cancelled.
func Replace(ctx context.Context, db *database.DB, actor identity.Actor, reference string) (fresh string, err error) {
	err = change(ctx, db, actor, reference, nil, func(tx *database.DB, n *store.FiscalNote) error {
		if Status(n.Status) != Issued && Status(n.Status) != Cancelled {
			return errNotNow
		}
		added, err := store.New(tx).AddNote(ctx, n.ResellerID, n.SubscriptionID, n.Number, n.Deposit)
		if len(added) == 0 {
			return cmp.Or(err, errEarlier)
		}
		fresh = added[0]
		return nil
	})
	return fresh, err
}

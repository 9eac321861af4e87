package fiscal

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"time"

	"tronco/internal/domain/customers"
	"tronco/internal/domain/files"
	"tronco/internal/domain/fiscal/store"
	"tronco/internal/domain/identity"
	"tronco/internal/platform/database"
	"tronco/internal/platform/remote"
	"tronco/internal/value/accesskey"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
	"tronco/internal/value/money"
)

const (
	accountsAtATime = 500
	notesAtATime    = 100
	whileLacking    = 10 * time.Minute
	afterFailure    = time.Minute
	// The tax authority is told this when the sale itself was undone.
	withdrawnReason = "Cobrança cancelada ou estornada pelo emitente"
)

// Issuer takes notes through their steps. Only one may work at a time.
type Issuer struct {
	DB    *database.DB
	Files files.Store
	// Provider is nil where there is none, or where an in-house system reports through the inbox.
	Provider Provider
	// LeastBoleto is zero unless a payment provider makes boletos.
	LeastBoleto money.Cents
	Actor       identity.Actor
	Now         func() time.Time
}

// Work fits the notes to the sales that have changed, and takes some a step further. It stops at the provider's first failure.
func (i Issuer) Work(ctx context.Context) error {
	const stepsToIssue = 4
	err := i.DB.Transact(ctx, i.Actor.Scope, func(tx *database.DB) error {
		unseen, err := store.New(tx).TakeUnseen(ctx, accountsAtATime)
		for _, account := range unseen {
			if err := fitNotes(ctx, tx, customers.Ref(account)); err != nil {
				return err
			}
		}
		return err
	})
	for round := 0; round < stepsToIssue && err == nil; round++ {
		err = i.stepDue(ctx)
	}
	return err
}

func (i Issuer) stepDue(ctx context.Context) error {
	var due []string
	if err := i.DB.Snapshot(ctx, i.Actor.Scope, func(tx *database.DB) (err error) {
		due, err = store.New(tx).DueNotes(ctx, i.Now(), i.Provider != nil, notesAtATime)
		return err
	}); err != nil {
		return err
	}
	for _, reference := range due {
		if err := i.step(ctx, reference); err != nil {
			return err
		}
	}
	return nil
}

func (i Issuer) in(wait time.Duration) *time.Time { return new(i.Now().Add(wait)) }

// afterRejections is in no reference, since those are hexadecimal.
const afterRejections = "r"

// atProvider is new after each rejection, since a provider never takes again a reference that the authority has denied.
func atProvider(note store.FiscalNote) string {
	if note.Rejections == 0 {
		return note.Reference
	}
	return note.Reference + afterRejections + strconv.Itoa(int(note.Rejections))
}

// step notes its try before it calls the provider, and holds no lock while it does.
func (i Issuer) step(ctx context.Context, reference string) error {
	var due *store.FiscalNote
	if err := change(ctx, i.DB, i.Actor, reference, nil, func(tx *database.DB, n *store.FiscalNote) error {
		// One that has not been sent is worked out again, since its turn can take hours to come.
		if was := Status(n.Status); was == Waiting || was == Requested && n.Tries == 0 {
			if err := i.request(ctx, tx, n); err != nil || was == Waiting || Status(n.Status) != Requested {
				return err
			}
		}
		due = new(*n)
		n.Tries, n.NextTryAt = n.Tries+1, i.in(afterFailure)
		return nil
	}); err != nil || due == nil {
		return err
	}
	switch note := *due; Status(note.Status) {
	case Requested:
		return i.submit(ctx, note)
	case Cancelling:
		return i.after(ctx, reference, "cancel", Result{Verdict: Annulled}, nil, i.Provider.Cancel(ctx, atProvider(note), note.CancelReason))
	default:
		return i.download(ctx, note)
	}
}

func (i Issuer) request(ctx context.Context, tx *database.DB, n *store.FiscalNote) error {
	switch err := compose(ctx, tx, i.Now(), n, i.LeastBoleto); {
	case errors.Is(err, errNoBoleto) || errors.Is(err, errEarlier):
		n.Status, n.Problem, n.NextTryAt = string(Waiting), err.Error(), i.in(afterFailure)
	case errors.Is(err, fault.Conflict):
		n.Status, n.Problem, n.NextTryAt = string(Waiting), err.Error(), i.in(whileLacking)
	case err != nil:
		return err
	case n.ValueCents == 0:
		n.Status, n.Problem, n.NextTryAt = string(Cancelled), "", nil
	default:
		n.Status, n.Problem, n.NextTryAt = string(Requested), "", &atOnce
	}
	return nil
}

func (i Issuer) submit(ctx context.Context, note store.FiscalNote) error {
	if note.Tries > 0 {
		if result, err := i.Provider.Read(ctx, atProvider(note)); !errors.Is(err, fault.NotFound) {
			return i.after(ctx, note.Reference, "read", result, nil, err)
		}
	}
	var content Content
	if err := json.Unmarshal(note.Content, &content); err != nil {
		return err
	}
	content.IssuedAt = i.Now().In(calendar.SaoPaulo) // the authority refuses one that is days old
	result, err := i.Provider.Submit(ctx, atProvider(note), content)
	return i.after(ctx, note.Reference, "submit", result, nil, err)
}

func (i Issuer) download(ctx context.Context, note store.FiscalNote) error {
	var (
		fetched Files
		err     error
	)
	if note.XmlFile == nil && note.XmlPath != "" {
		fetched.XML, err = i.Provider.Download(ctx, note.XmlPath)
	}
	if note.PdfFile == nil && note.PdfPath != "" && err == nil {
		fetched.PDF, err = i.Provider.Download(ctx, note.PdfPath)
	}
	return i.after(ctx, note.Reference, "download", Result{}, &fetched, err)
}

// Files is an issued note's own two.
type Files struct{ XML, PDF []byte }

// Report records what an in-house system says of a note that it was asked for.
func (i Issuer) Report(ctx context.Context, reference string, result Result, given Files) error {
	return change(ctx, i.DB, i.Actor, reference, nil, func(tx *database.DB, n *store.FiscalNote) error {
		switch {
		case n.Content == nil:
			return errNotNow
		case n.AccessKey != "" && result.Key != "" && result.Key != n.AccessKey:
			return fault.Conflict.New("the note was issued with another access key")
		}
		if err := i.record(ctx, tx, n, result, &given); err != nil {
			return err
		}
		return store.New(tx).AddAttempt(ctx, n.ResellerID, n.ID, "report", outcomeOf(result))
	})
}

func outcomeOf(result Result) string {
	return cmp.Or(strings.TrimSpace(string(result.Verdict)+" "+result.Message), "done")
}

// Hurry has a note read at the provider's next turn. Its webhook is only ever a reason to do that.
func (i Issuer) Hurry(ctx context.Context, reference string) error {
	reference, _, _ = strings.Cut(reference, afterRejections)
	return i.DB.Transact(ctx, i.Actor.Scope, func(tx *database.DB) error { return store.New(tx).Hurry(ctx, reference) })
}

// after logs an attempt and records its result. It returns the attempt's failure, unless that was a refusal of this note alone.
func (i Issuer) after(ctx context.Context, reference, action string, result Result, fetched *Files, failure error) error {
	err := change(ctx, i.DB, i.Actor, reference, nil, func(tx *database.DB, n *store.FiscalNote) error {
		outcome := outcomeOf(result)
		if failure != nil {
			outcome = failure.Error()
			i.fail(n, action, failure)
		} else if err := i.record(ctx, tx, n, result, fetched); err != nil {
			return err
		}
		return store.New(tx).AddAttempt(ctx, n.ResellerID, n.ID, action, outcome)
	})
	if remote.IsRefused(failure) || errors.Is(failure, fault.NotFound) {
		failure = nil
	}
	return errors.Join(failure, err)
}

func (i Issuer) fail(n *store.FiscalNote, action string, failure error) {
	n.Problem, n.NextTryAt = failure.Error(), i.in(remote.Pause(failure, afterFailure, time.Hour))
	switch {
	case !remote.IsRefused(failure):
	case action == "submit":
		n.Status, n.NextTryAt = string(Failed), nil
	case action == "cancel":
		n.Status = string(Issued) // too late for that, so only a replacement can correct it
	}
}

func (i Issuer) record(ctx context.Context, tx *database.DB, n *store.FiscalNote, result Result, fetched *Files) (err error) {
	// Reports may come twice or in any order, so none takes a note back from being issued.
	unanswered := n.AccessKey == "" && n.Content != nil
	switch {
	case result.Verdict == Processing && Status(n.Status) == Requested:
		n.Problem, n.NextTryAt = "", i.in(time.Duration(min(n.Tries-1, 30))*10*time.Second)
		return nil
	case result.Verdict == Rejected && Status(n.Status) == Requested:
		n.Status, n.Problem, n.Rejections = string(Failed), result.Message, n.Rejections+1
	case result.Verdict == Annulled && Status(n.Status) != Replaced:
		n.Status, n.Problem, n.AccessKey = string(Cancelled), "", cmp.Or(n.AccessKey, validKey(n, result.Key))
	case result.Verdict == Authorised && unanswered && validKey(n, result.Key) == "":
		n.Status, n.Problem = string(Failed), errBadKey.Error()
	case result.Verdict == Authorised && unanswered:
		n.Status, n.Problem, n.CancelReason, n.AccessKey, n.XmlPath, n.PdfPath = string(Issued), "", "", result.Key, result.XMLPath, result.PDFPath
		if n.ReplacesID != nil {
			err = store.New(tx).MarkReplaced(ctx, *n.ReplacesID)
		}
	}
	if fetched != nil && n.AccessKey != "" {
		err = errors.Join(err, i.keep(ctx, tx, n, &n.XmlFile, ".xml", fetched.XML), i.keep(ctx, tx, n, &n.PdfFile, ".pdf", fetched.PDF))
	}
	scheduleFiles(n, fetched != nil)
	return err
}

// scheduleFiles leaves alone what has been asked of a note meanwhile, such as its cancellation.
func scheduleFiles(n *store.FiscalNote, fetched bool) {
	if status := Status(n.Status); status == Waiting || status == Requested || status == Cancelling {
		return
	}
	if n.NextTryAt = nil; !fetched && (n.XmlFile == nil && n.XmlPath != "" || n.PdfFile == nil && n.PdfPath != "") {
		n.NextTryAt = &atOnce
	}
}

var errBadKey = fault.Conflict.New("it came back with an access key that is not valid, or not the carrier's")

// validKey returns a key if it is sound and of the note's issuer, and else nothing.
func validKey(n *store.FiscalNote, text string) string {
	var content Content
	if key, err := accesskey.Parse(text); err == nil && json.Unmarshal(n.Content, &content) == nil && key.Issuer() == content.Issuer {
		return string(key)
	}
	return ""
}

func (i Issuer) keep(ctx context.Context, tx *database.DB, n *store.FiscalNote, into **string, ending string, content []byte) error {
	if *into != nil || len(content) == 0 {
		return nil
	}
	id, err := files.Add(ctx, tx, i.Files, n.ResellerID, files.FiscalNote, files.InMemory("NFCom"+n.AccessKey+ending, content))
	*into = &id
	return err
}

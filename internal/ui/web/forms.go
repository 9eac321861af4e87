package web

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"net/http"
	"time"

	"tronco/internal/domain/control"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/insight"
	"tronco/internal/domain/replies"
	"tronco/internal/domain/tenancy"
	"tronco/internal/platform/database"
	"tronco/internal/platform/listing"
	"tronco/internal/ui/kit"
	"tronco/internal/ui/locale"
	"tronco/internal/value/fault"
	"tronco/internal/workflow/apply"
)

// form is a page that changes something. Its fields are bound to variables, which its functions read.
type form struct {
	title, note any
	// before and after are shown around the fields.
	before, after any
	groups        []kit.Group
	submit        T
	danger        bool
	// back is where Cancel leads, and where the form goes once it has acted, unless next says otherwise.
	back string
	next func() string
	// live shows what the values come to, as they are typed.
	live func() any
	// act runs in one transaction, unless the form is alone.
	act   func()
	alone bool
	// confirm says what act will do. It calls act and reads the outcome, and all of that is then taken back.
	confirm func(act func()) any
	done    any
	// result, if set, is shown in place of going on. It is for what is shown once, or is not stored.
	result func() kit.Page
	// maxBytes is for a form with a file.
	maxBytes int64
}

const (
	maxFormBytes = 1 << 20
	// A confirmation carries its file as text, in memory.
	maxConfirmedFile = 16 << 20
	uploadTimeout    = 30 * time.Minute
)

func (c *request) serveForm(build func(*request) form) {
	var f form
	if c.Request.Method != http.MethodPost {
		c.servePage(func(*request) kit.Page {
			f = build(c)
			return f.page(f.view(true))
		})
		return
	}
	f = build(c)
	view := f.view(false)
	uploads, err := c.receive(cmp.Or(f.maxBytes, maxFormBytes))
	defer c.discard(uploads)
	values, status := c.Request.PostForm, http.StatusUnprocessableEntity
	readable := err == nil && view.Read(c.language, values, uploads)
	switch {
	case values.Has(kit.BackKey) && !view.HasFields():
		c.redirect(f.back)
		return
	case values.Has(kit.LiveKey) || values.Has(kit.BackKey):
		status = http.StatusOK
	case readable:
		if err = attempt(func() { c.submit(f, view) }); err == nil {
			return
		}
	}
	if err != nil {
		var faults fault.List
		if faults, status = refusalOf(err); faults == nil {
			stop(err)
		}
		view.Refuse(faults)
	}
	view.Live = f.preview(view.Understood())
	c.render(status, f.page(view))
}

func (f form) view(withLive bool) *kit.Form {
	view := &kit.Form{Groups: f.groups, Submit: cmp.Or(f.submit, "Save"), Cancel: f.back, Danger: f.danger}
	if f.confirm != nil {
		view.Submit = T("Review")
	}
	if withLive {
		view.Live = f.preview(true)
	}
	return view
}

// preview runs live on values that may be half typed.
func (f form) preview(understood bool) (shown any) {
	if f.live == nil {
		return nil
	}
	shown = kit.Empty{Title: "Nothing to show yet", Note: "The figures appear once the fields are filled in."}
	if understood {
		if err := attempt(func() { shown = f.live() }); err != nil {
			if faults, _ := refusalOf(err); faults == nil {
				stop(err)
			}
		}
	}
	return shown
}

func (f form) page(body any) kit.Page {
	return kit.Page{Title: f.title, Note: f.note, Body: []any{f.before, body, f.after}}
}

// receive takes the whole body first, so that a slow client never holds a transaction open.
func (c *request) receive(maxBytes int64) (map[string]kit.Upload, error) {
	if c.Request.ContentLength > 2*maxBytes {
		return nil, &http.MaxBytesError{Limit: maxBytes}
	}
	if maxBytes > maxFormBytes {
		_ = http.NewResponseController(c).SetReadDeadline(time.Now().Add(uploadTimeout)) // only a test's recorder has no deadline
	}
	c.Request.Body = http.MaxBytesReader(c, c.Request.Body, 2*maxBytes) // a file that a confirmation carries is longer than it was
	switch err := cmp.Or(c.Request.ParseForm(), c.Request.ParseMultipartForm(2*maxConfirmedFile)); {
	case errors.Is(err, http.ErrNotMultipart):
		return nil, nil
	case err != nil:
		return nil, fault.New("", "the body did not arrive whole: %v", err)
	}
	uploads := map[string]kit.Upload{}
	for name, headers := range c.Request.MultipartForm.File {
		if headers[0].Size > maxBytes {
			return uploads, &http.MaxBytesError{Limit: maxBytes}
		}
		file, err := headers[0].Open()
		if err != nil {
			return uploads, err
		}
		uploads[name] = kit.Upload{File: file, Header: headers[0]}
	}
	return uploads, nil
}

func (c *request) discard(uploads map[string]kit.Upload) {
	for _, upload := range uploads {
		c.Failure = errors.Join(c.Failure, upload.File.Close())
	}
	if c.Request.MultipartForm != nil {
		c.Failure = errors.Join(c.Failure, c.Request.MultipartForm.RemoveAll())
	}
}

func (c *request) submit(f form, view *kit.Form) {
	key, repeated := c.Request.PostForm.Get(kit.ConfirmKey), false
	switch {
	case f.confirm != nil && key == "":
		var outcome any
		check(c.db.Transact(c.ctx, c.actor.Scope, func(tx *database.DB) error {
			return tx.Rehearse(c.ctx, func() error { return c.on(func() { outcome = []any{f.confirm(f.act), c.applied.notices()} })(tx) })
		}))
		c.render(http.StatusOK, kit.Page{Title: f.title, Note: f.note, Body: []any{
			kit.Confirmation{Form: view, Body: []any{kit.Notice{Text: T("Nothing has changed yet. This is what will happen.")}, outcome}, Key: rand.Text()},
		}})
		return
	case f.confirm != nil:
		hash := sha256.Sum256([]byte(c.Request.URL.Path + "?" + c.Request.PostForm.Encode()))
		var err error
		_, repeated, err = replies.Once(c.ctx, c.db, c.Key, replies.Request{Actor: c.actor, At: c.now, Key: key, Hash: hash[:]},
			func(tx *database.DB) ([]byte, error) { return nil, c.on(f.act)(tx) })
		check(err)
	case f.alone:
		f.act()
	default:
		check(c.db.Transact(c.ctx, c.actor.Scope, c.on(f.act)))
	}
	if c.instead != nil {
		check(c.instead())
		return
	}
	if !f.alone {
		c.Failure = c.catchUp() // the change stands, and jobs do this again
	}
	if f.result != nil && !repeated {
		c.render(http.StatusOK, f.result())
		return
	}
	if f.done != nil {
		c.announce(f.done)
	}
	if f.next != nil && !repeated {
		f.back = f.next()
	}
	c.redirect(f.back)
}

// catchUp has the next page show the blocks and the figures that a change has moved.
func (c *request) catchUp() error {
	resellerID := c.actor.ResellerID
	if c.within != nil {
		resellerID = c.within.ID
	}
	if err := control.Review(c.ctx, c.db, c.now); err != nil || resellerID == 0 && !c.applied.movedAll {
		return err
	}
	return insight.Refresh(c.ctx, c.db, c.now, resellerID)
}

// entry is a part of the setup file. A key that it leaves out is kept, and nil clears one.
type entry = map[string]any

// orNull is a value that is cleared when it is empty.
func orNull[V comparable](value V) *V { return database.NullIfZero(value) }

type applied struct {
	apply.Result
	// movedAll tells that the change may have moved any reseller's figures.
	movedAll bool
}

// put changes the setup at a place, by the same rules as a file.
func (c *request) put(need identity.Permission, value any, path ...apply.Level) {
	result := must(apply.Part{Need: need, Path: path}.Put(c.ctx, c.db, c.actor, value, apply.Options{Literal: true, Overwrite: true, Now: c.now}))
	c.applied = applied{*result, true}
}

func inReseller(slug string) apply.Level {
	return apply.Level{Key: "resellers", NameKey: "slug", Name: slug}
}

func (a applied) notices() (all []any) {
	if a.Calls.Released > 0 {
		all = append(all, kit.Notice{Tone: kit.Good, Text: locale.Count(a.Calls.Released, "%s held call will be rated.", "%s held calls will be rated.")})
	}
	if a.Calls.Reassigned > 0 {
		all = append(all, kit.Notice{Tone: kit.Warning, Text: locale.Count(a.Calls.Reassigned, "%s stored call will move to another subscription, or be held.", "%s stored calls will move to another subscription, or be held.")})
	}
	if a.Calls.RevisedMonths > 0 {
		all = append(all, kit.Notice{Tone: kit.Warning, Text: T("This touches a closed month. What was issued stays, and the next close bills the difference.")})
	}
	for _, warning := range a.Warnings {
		all = append(all, kit.Notice{Tone: kit.Warning, Text: locale.Refusal(warning.Message)})
	}
	return all
}

// requireNew refuses a name that is taken. The setup would take it for a change of that record.
func requireNew[R any](c *request, list identity.List[R], field string, where map[string]string) {
	if page := must(list.Page(c.ctx, c.db, c.actor, listing.Request{Filters: where, Limit: 1})); len(page.Items) > 0 {
		stop(fault.New(field, "is already in use"))
	}
}

func (c *request) reseller() tenancy.ListedReseller {
	return must(tenancy.ResellerList.One(c.ctx, c.db, c.actor, "reseller", given("slug", c.slug)))
}

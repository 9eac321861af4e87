package web

import (
	"cmp"
	"errors"
	"net/http"
	"time"

	"tronco/internal/domain/control"
	"tronco/internal/domain/insight"
	"tronco/internal/ui/kit"
	"tronco/internal/value/fault"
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
	// confirm says what act will do. It calls act and reads the outcome: once to be taken back, and again when that is confirmed.
	confirm func(act func()) any
	done    any
	// result, if set, is shown in place of going on. It is for what is shown once, or is not stored.
	result func() kit.Page
	// maxBytes is for a form with a file.
	maxBytes int64
	wide     bool
	// apart is for a change that moves no block and no figure, and so need not wait for a review of other tenants' accounts.
	apart bool
}

const (
	maxFormBytes = 1 << 20
	// A confirmation carries its file as base64, and net/http takes 10 MB of such values.
	maxConfirmedFile = 6 << 20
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
	view.Live = f.showLive(view.Understood())
	c.render(status, f.page(view))
}

func (f form) view(withLive bool) *kit.Form {
	view := &kit.Form{Groups: f.groups, Submit: cmp.Or(f.submit, "Save"), Cancel: f.back, Danger: f.danger}
	if f.confirm != nil {
		view.Submit = T("Review")
	}
	if withLive {
		view.Live = f.showLive(true)
	}
	return view
}

// showLive runs live on values that may be half typed.
func (f form) showLive(understood bool) (shown any) {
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
	return kit.Page{Title: f.title, Note: f.note, Body: []any{f.before, body, f.after}, Wide: f.wide}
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
	switch err := cmp.Or(c.Request.ParseForm(), c.Request.ParseMultipartForm(maxFormBytes)); {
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
		c.rehearse(f, view)
		return
	case f.confirm != nil:
		var done bool
		if done, repeated = c.confirm(f, view, key); !done {
			return
		}
	case f.alone:
		f.act()
	default:
		check(c.db.Transact(c.ctx, c.actor.Scope, c.on(f.act)))
	}
	if c.instead != nil {
		check(c.instead())
		return
	}
	if !f.alone && !f.apart {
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
	resellerID := c.resellerID()
	if err := control.Review(c.ctx, c.db, c.now); err != nil || resellerID == 0 && !c.applied.changedBooks {
		return err
	}
	return insight.Refresh(c.ctx, c.db, c.now, resellerID)
}

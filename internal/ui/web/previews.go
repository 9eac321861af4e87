package web

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"tronco/internal/domain/insight"
	"tronco/internal/domain/replies"
	"tronco/internal/platform/database"
	"tronco/internal/ui/kit"
	"tronco/internal/ui/locale"
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
)

// preview is what a form does. Its digest stands for the part of that which must still hold when it is confirmed.
type preview struct {
	body   any
	digest string
}

// promise adds figures to a preview's digest, which already has the changes to the setup. What moves with every call is never promised.
func (c *request) promise(figures ...any) { c.promised = append(c.promised, figures...) }

func (c *request) actAndTell(f form, tx *database.DB) (p preview, err error) {
	err = c.on(func() { p.body = []any{f.confirm(f.act), c.applied.notices()} })(tx)
	p.digest = fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, c.applied.Changes, c.promised)))
	return p, err
}

func (c *request) askToConfirm(f form, view *kit.Form, p preview, status int, notice kit.Notice) {
	c.render(status, kit.Page{Title: f.title, Note: f.note, Body: []any{kit.Confirmation{Form: view, Body: []any{notice, p.body}, Key: rand.Text() + "." + p.digest}}})
}

func (c *request) rehearse(f form, view *kit.Form) {
	var p preview
	check(c.db.Transact(c.ctx, c.actor.Scope, func(tx *database.DB) error {
		return tx.Rehearse(c.ctx, func() (err error) {
			p, err = c.actAndTell(f, tx)
			return err
		})
	}))
	c.askToConfirm(f, view, p, http.StatusOK, kit.Notice{Text: T("Nothing has changed yet. This is what will happen.")})
}

var errOutdated = errors.New("the preview no longer holds")

// confirm acts once for a key. If the outcome is not the one that was shown, it takes it back and asks again.
func (c *request) confirm(f form, view *kit.Form, key string) (done, repeated bool) {
	var p preview
	hash := sha256.Sum256([]byte(c.Request.URL.RequestURI() + "\n" + c.Request.PostForm.Encode()))
	_, repeated, err := replies.Once(c.ctx, c.db, c.Key, replies.Request{Actor: c.actor, At: c.now, Key: key, Hash: hash[:]}, func(tx *database.DB) (_ []byte, err error) {
		if p, err = c.actAndTell(f, tx); err == nil && !strings.HasSuffix(key, "."+p.digest) {
			err = errOutdated
		}
		return nil, err
	})
	if errors.Is(err, errOutdated) {
		c.askToConfirm(f, view, p, http.StatusConflict, kit.Notice{Tone: kit.Warning, Text: T("Something changed after you reviewed this, so nothing was done. This is what will happen now.")})
		return false, false
	}
	check(err)
	return true, repeated
}

// priced is the confirmation of a change to a subscription, which starts on the earliest of some days. It has that month and the next as tariff
// prices them before and after the change itself and, for a change further back, all months up to the present. Code and days point to what the form has read.
func (c *request) priced(code *string, what func() any, days ...*calendar.Day) func(act func()) any {
	return func(act func()) any {
		var start calendar.Day
		for _, day := range days {
			if *day != 0 && (start == 0 || *day < start) {
				start = *day
			}
		}
		first := cmp.Or(start, c.today).Month()
		last, hidden := max(first+1, c.today.Month()), false
		bills := func() []insight.Bill {
			all := make([]insight.Bill, last-first+1)
			for i := range all {
				for _, o := range c.overview(first+calendar.Month(i), *code).Outlooks {
					all[i], hidden = *cmp.Or(o.Bill, &insight.Bill{}), o.Bill == nil
				}
			}
			return all
		}
		before := bills()
		act()
		after := bills()
		said := what()
		if c.promise(locale.English.Say(said)); hidden {
			return []any{kit.Paragraph{Text: said}, kit.Notice{Tone: kit.Warning, Text: T("The reseller pays for this itself. Your role does not show how much.")}}
		}
		figure := func(label T, from, until int) kit.Stat {
			var sell, was money.Cents
			for i := from; i < until; i++ {
				sell, was = sell+after[i].Sell, was+before[i].Sell
			}
			return kit.Stat{Label: label, Value: sell, Note: locale.List{kit.If(until == from+1, first+calendar.Month(from)), movement(sell - was)}}
		}
		stats := kit.Stats{figure("That month, pro rata", 0, 1), figure("The month after", 1, 2)}
		if len(after) > 2 {
			stats = append(stats, figure("From then to this month", 0, len(after)))
		}
		return []any{kit.Paragraph{Text: said}, stats, kit.Card{Title: first, Note: T("With the calls so far."), Body: billTable(after[0], first)}}
	}
}

func movement(difference money.Cents) any {
	switch {
	case difference > 0:
		return T("%s more").With(difference)
	case difference < 0:
		return T("%s less").With(-difference)
	}
	return T("no change")
}

// repriced is the confirmation of a change whose only effect on money is through stored calls.
func (c *request) repriced(what func() any) func(act func()) any {
	return func(act func()) any {
		act()
		changed := c.applied.Calls.Changed
		return []any{kit.Paragraph{Text: what()}, kit.If(changed > 0, kit.Paragraph{Text: locale.Count(changed, "%s stored call will be priced again.", "%s stored calls will be priced again.")})}
	}
}

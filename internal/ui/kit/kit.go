// Package kit is the components that every page is made of. Wherever one takes any, that is a component or a value that locale can say.
package kit

import (
	"context"
	"io"

	"github.com/a-h/templ"

	"tronco/internal/ui/locale"
	"tronco/internal/value/brand"
)

// Text is the pages' own wording.
type Text = locale.Text

// viewer is a component of this package.
type viewer interface{ view() templ.Component }

// Show renders a component, a list of them, or a value as escaped text. Nil shows nothing.
func Show(value any) templ.Component {
	return templ.ComponentFunc(func(ctx context.Context, w io.Writer) error {
		if _, present := locale.Present(value); !present {
			return nil
		}
		switch v := value.(type) {
		case viewer:
			return v.view().Render(ctx, w)
		case []any:
			for _, item := range v {
				if err := Show(item).Render(ctx, w); err != nil {
					return err
				}
			}
			return nil
		}
		_, err := io.WriteString(w, templ.EscapeString(say(ctx, value)))
		return err
	})
}

func say(ctx context.Context, value any) string { return locale.Of(ctx).Say(value) }

func word(ctx context.Context, text Text) string { return say(ctx, text) }

// If returns a value if a condition holds, and else nil.
func If(condition bool, value any) any {
	if condition {
		return value
	}
	return nil
}

// Plain returns the text of a cell, without its link or its note, for an export.
func Plain(cell any) any {
	switch v := cell.(type) {
	case Link:
		return Plain(v.Label)
	case Noted:
		return Plain(v.Value)
	case Badge:
		return v.Label
	case Code:
		return string(v)
	}
	return cell
}

// Tone is what a colour says.
type Tone string

// The tones.
const (
	Neutral Tone = ""
	Good    Tone = "good"
	Warning Tone = "warning"
	Bad     Tone = "bad"
)

// Link leads to a page. With no URL it is only its label, and as a button it is left out.
type Link struct {
	Label   any
	URL     string
	Primary bool
	Current bool
	Icon    Icon
	// Posts makes a button send an empty form, so that one with no fields goes straight to its confirmation.
	Posts bool
}

// Main returns the link as the one action that a page leads with.
func (l Link) Main() Link {
	l.Primary = true
	return l
}

// Posting returns the link as one that Posts.
func (l Link) Posting() Link {
	l.Posts = true
	return l
}

// Buttons is links drawn as buttons.
type Buttons []Link

// Badge is a state.
type Badge struct {
	Label any
	Tone  Tone
}

// Noted is a value with a quieter line under it.
type Noted struct{ Value, Note any }

// Code is an identifier, such as an account code.
type Code string

// Swatch is a colour.
type Swatch brand.Colour

// Copyable is a text with a button that copies it.
type Copyable string

// Paragraph is a sentence or two.
type Paragraph struct{ Text any }

// Notice is a message that stands out.
type Notice struct {
	Tone   Tone
	Text   any
	Action Link
}

// Card is a section of a page.
type Card struct {
	Title   any
	Note    any
	Actions Buttons
	Body    any
}

// Columns puts cards side by side where there is room.
type Columns []any

// Stat is a headline figure.
type Stat struct {
	Label       Text
	Value, Note any
	Meter       *Meter
}

// Stats is a row of figures. One with no value is left out.
type Stats []Stat

// Meter is how much of a whole has been reached.
type Meter struct {
	Label    Text
	Part, Of int64
	Tone     Tone
}

// Fact is a label and its value.
type Fact struct {
	Label any
	Value any
}

// Facts is a record's details. One with no value is left out.
type Facts []Fact

// Task is something that may need a person.
type Task struct {
	Tone        Tone
	Title, Note any
	Action      Link
	Body        any
}

// Tasks is a checklist.
type Tasks []Task

// Empty stands where a list has nothing, and says what would fill it.
type Empty struct {
	Title, Note Text
	Action      Link
}

// Image is a picture of the site's own.
type Image struct {
	URL string
	Alt Text
}

// Refreshing is a part of a page that the browser fetches again every second, until it comes back without this.
type Refreshing struct{ Body any }

package kit

import (
	"bytes"
	"encoding/base64"
	"io"
	"mime/multipart"
	"net/url"
	"slices"
	"strings"

	"tronco/internal/ui/locale"
	"tronco/internal/value/fault"
)

// Group is fields that belong together. A nil field is left out.
type Group struct {
	Title, Note any
	Fields      []*Field
	// Dense puts many small fields in a row.
	Dense bool
}

// Fields returns a form's only group.
func Fields(fields ...*Field) []Group { return []Group{{Fields: fields}} }

// Form posts to its own page, unless it has an Action.
type Form struct {
	Groups []Group
	Action string
	Submit any
	Cancel string
	Danger bool
	// Live stands beside the form. The browser has it made again as people type.
	Live any
	// Automatic has the browser send the form at once.
	Automatic bool

	problems []any
	// stored is what the variables had before Read.
	stored url.Values
}

func (f *Form) fields() (all []*Field) {
	for _, group := range f.Groups {
		all = append(all, group.Fields...)
	}
	return slices.DeleteFunc(all, func(field *Field) bool { return field == nil })
}

// HasFields reports whether there is anything to fill in.
func (f *Form) HasFields() bool { return len(f.fields()) > 0 }

// Read sets the fields' variables from what was sent, and reports whether all of it could be read.
func (f *Form) Read(l locale.Language, values url.Values, uploads map[string]Upload) bool {
	f.stored = f.original(l)
	f.keepUntouched(values)
	for _, field := range f.fields() {
		if field.file != nil {
			field.takeFile(values, uploads[field.name])
		} else {
			field.take(l, values[field.name], !slices.ContainsFunc(field.when, func(when [2]string) bool { return values.Get(when[0]) != when[1] }))
		}
	}
	return !f.failed()
}

// original returns what the fields held before anything was typed.
func (f *Form) original(l locale.Language) url.Values {
	if f.stored != nil {
		return f.stored
	}
	values := url.Values{}
	for _, field := range f.fields() {
		if !field.secret && field.file == nil && field.control != "hidden" {
			values[field.name] = field.spell(l)
		}
	}
	return values
}

const originalKey = "_original"

// keepUntouched gives each field that was left as it was shown its present value, so that an old tab does not undo what others have changed since.
func (f *Form) keepUntouched(sent url.Values) {
	shown, err := url.ParseQuery(sent.Get(originalKey))
	if err != nil || !sent.Has(originalKey) {
		return
	}
	text := func(values []string) string {
		return strings.ReplaceAll(strings.Join(slices.Sorted(slices.Values(values)), "\n"), "\r", "")
	}
	for name, present := range f.stored {
		if text(sent[name]) == text(shown[name]) {
			sent[name] = present
		}
	}
}

// Understood reports whether all that was typed could be read, even if some is still missing.
func (f *Form) Understood() bool {
	return !slices.ContainsFunc(f.fields(), func(field *Field) bool { return field.garbled })
}

// Upload is a file that came with a form.
type Upload struct {
	File   multipart.File
	Header *multipart.FileHeader
}

// takeFile reads an upload, or the copy of one that a confirmation carried.
func (f *Field) takeFile(values url.Values, upload Upload) {
	carried, _ := base64.StdEncoding.DecodeString(values.Get(f.name + carriedSuffix)) // a broken copy is no file
	switch {
	case upload.File != nil:
		f.file.Name, f.file.Content = upload.Header.Filename, io.NewSectionReader(upload.File, 0, upload.Header.Size)
	case len(carried) > 0:
		f.file.Content = io.NewSectionReader(bytes.NewReader(carried), 0, int64(len(carried)))
	case f.required:
		f.problems = append(f.problems, Text("Choose a file."))
	}
}

const carriedSuffix = ".content"

func (f *Field) carried() (string, error) {
	content, err := io.ReadAll(f.file.Reader())
	return base64.StdEncoding.EncodeToString(content), err
}

func (f *Form) failed() bool {
	return f.problems != nil || slices.ContainsFunc(f.fields(), func(field *Field) bool { return field.problems != nil })
}

// Refuse puts each fault beside the field that it names, or else above the form. The lines of a fault count only in a file.
func (f *Form) Refuse(faults fault.List) {
	fields := f.fields()
	for _, one := range faults {
		var problem any = locale.Refusal(one.Message)
		at := slices.IndexFunc(fields, func(field *Field) bool { return field.name == one.Field && field.control != "hidden" })
		if at < 0 && one.Field != "" { // an operation may know a field by a longer or a shorter path
			at = slices.IndexFunc(fields, func(field *Field) bool {
				return strings.HasSuffix(field.name, "."+one.Field) || strings.HasSuffix(one.Field, "."+field.name) || strings.HasPrefix(one.Field, field.name+".")
			})
		}
		switch {
		case one.Line > 0 && f.hasFile():
			f.problems = append(f.problems, Text("Line %s: %s").With(one.Line, locale.List{If(one.Field != "", one.Field), problem}))
		case at >= 0:
			fields[at].problems = append(fields[at].problems, problem)
		default:
			f.problems = append(f.problems, problem)
		}
	}
}

func (f *Form) hasFile() bool {
	return slices.ContainsFunc(f.fields(), func(field *Field) bool { return field.file != nil })
}

// Confirmation says what a form will do, and sends it again unchanged: to be done, under a key that lets it happen once, or to be edited.
type Confirmation struct {
	Form *Form
	Body any
	Key  string
}

// The names under which a form says what it was sent for.
const (
	ConfirmKey = "_confirm"
	BackKey    = "_back"
	LiveKey    = "_live"
)

// Filters is a form whose values are the page's address.
type Filters struct {
	Fields  []*Field
	Actions Buttons
	// Keep shows them even over an empty list, since they choose which list it is.
	Keep bool
}

// Read sets the variables of the filters that an address has.
func (f Filters) Read(l locale.Language, query url.Values) bool {
	given := Form{Groups: Fields(slices.DeleteFunc(slices.Clone(f.Fields), func(field *Field) bool { return field == nil || !query.Has(field.name) })...)}
	return given.Read(l, query, nil)
}

// Narrow reports whether the address gave any filter a value.
func (f Filters) Narrow() bool {
	return slices.ContainsFunc(f.Fields, func(field *Field) bool { return !field.required && strings.Join(field.typed, "") != "" })
}

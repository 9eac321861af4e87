package apptest

import (
	"bytes"
	"cmp"
	"io"
	"maps"
	"mime/multipart"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"tronco/internal/platform/dbtest"
)

// Page is a portal's reply, as a browser without JavaScript has it.
type Page struct {
	Reply
	// Client has the cookies that came with the page.
	Client Client
	Path   string
}

// At returns a visitor, who reads English, to a reseller's host or, with no slug, to the carrier's.
func (c Client) At(slug string) Client {
	return c.With("Host", cmp.Or(slug, "admin")+".localhost").With("Cookie", "language=en")
}

// Portal makes a user as User does, with no second factor, and logs them in to their portal.
func (s *Server) Portal(email, reseller string, flags ...string) Client {
	s.Tronco.Helper()
	s.Tronco.User(email, reseller, flags...)
	s.Tronco.SQL("UPDATE identity.users SET demo = true WHERE email = '%s'", email)
	return s.At(reseller).Open("/login").Send("email", email, "password", Password).Shows("Log out").Client
}

// Open gets a page, and follows its redirects.
func (c Client) Open(path string) Page { return c.follow(path, c.Do("GET /"+path, "")) }

// Post sends values to a page, and follows its redirects. A value whose name is file goes as one.
func (c Client) Post(path string, values url.Values) Page {
	contentType, body := "application/x-www-form-urlencoded", values.Encode()
	if values.Has("file") {
		var parts bytes.Buffer
		writer := multipart.NewWriter(&parts)
		for name, all := range values {
			for _, value := range all {
				create := writer.CreateFormField
				if name == "file" {
					create = func(name string) (io.Writer, error) { return writer.CreateFormFile(name, "upload") }
				}
				part, _ := create(name) // memory takes any write
				_, _ = io.WriteString(part, value)
			}
		}
		dbtest.Must(c.Tronco, writer.Close())
		contentType, body = writer.FormDataContentType(), parts.String()
	}
	return c.follow(path, c.With("Content-Type", contentType).Do("POST /"+path, body))
}

func (c Client) follow(path string, reply Reply) Page {
	held, _ := http.ParseCookie(c.Header.Get("Cookie")) // there may be none
	var jar []string
	set := (&http.Response{Header: reply.Header}).Cookies()
	for _, cookie := range append(held, set...) {
		jar = slices.DeleteFunc(jar, func(older string) bool { return strings.HasPrefix(older, cookie.Name+"=") })
		if cookie.MaxAge >= 0 {
			jar = append(jar, cookie.Name+"="+cookie.Value)
		}
	}
	if c = c.With("Cookie", strings.Join(jar, "; ")); reply.Status == http.StatusSeeOther {
		return c.Open(reply.Header.Get("Location"))
	}
	return Page{reply, c, path}
}

// Find returns the elements of a kind, in the page's main part.
func (p Page) Find(tags ...string) (found []*html.Node) {
	root, _ := html.Parse(strings.NewReader(p.Body)) // any text parses
	for main := range root.Descendants() {
		if main.Type == html.ElementNode && main.Data == "main" {
			for node := range main.Descendants() {
				if node.Type == html.ElementNode && slices.Contains(tags, node.Data) {
					found = append(found, node)
				}
			}
		}
	}
	return found
}

// Attribute returns an element's attribute, and whether it has it.
func Attribute(node *html.Node, name string) (string, bool) {
	for _, attribute := range node.Attr {
		if attribute.Key == name {
			return attribute.Val, true
		}
	}
	return "", false
}

func textOf(root *html.Node) string {
	var words []string
	for node := range root.Descendants() {
		if node.Type == html.TextNode {
			words = append(words, strings.Fields(node.Data)...)
		}
	}
	return strings.Join(words, " ")
}

// Text returns what the page says, with single spaces between its words.
func (p Page) Text() string {
	root, _ := html.Parse(strings.NewReader(p.Body)) // any text parses
	return textOf(root)
}

// Shows ends the test unless the page came well, and says each part.
func (p Page) Shows(parts ...string) Page {
	p.tronco.Helper()
	return p.Says(http.StatusOK, parts...)
}

// Says is Shows for any status.
func (p Page) Says(status int, parts ...string) Page {
	p.tronco.Helper()
	if p.Status != status {
		p.tronco.Fatalf("%s: want status %d, got %d: %s", p.request, status, p.Status, p.Text())
	}
	p.tronco.Contains(p.Text(), parts...)
	return p
}

// Hides ends the test if the page has any of the parts, seen or not.
func (p Page) Hides(parts ...string) Page {
	p.tronco.Helper()
	for _, part := range parts {
		if strings.Contains(p.Text()+p.Body, part) {
			p.tronco.Fatalf("%s shows %q: %s", p.request, part, p.Text())
		}
	}
	return p
}

// Follow opens the first link with a label.
func (p Page) Follow(label string) Page {
	p.tronco.Helper()
	for _, link := range p.Find("a") {
		if address, _ := Attribute(link, "href"); textOf(link) == label {
			return p.Client.Open(address)
		}
	}
	p.tronco.Fatalf("%s has no link %q: %s", p.request, label, p.Text())
	return p
}

// Values returns what the page's form would send as it stands.
func (p Page) Values() url.Values {
	values := url.Values{}
	for _, control := range p.Find("input", "textarea", "option") {
		name, _ := Attribute(control, "name")
		value, _ := Attribute(control, "value")
		kind, _ := Attribute(control, "type")
		_, checked := Attribute(control, "checked")
		switch _, selected := Attribute(control, "selected"); {
		case control.Data == "textarea":
			values.Set(name, cmp.Or(control.FirstChild, &html.Node{}).Data)
		case control.Data == "option":
			if name, _ = Attribute(control.Parent, "name"); selected || !values.Has(name) {
				values.Set(name, value)
			}
		case checked || kind != "radio" && kind != "checkbox":
			values.Add(name, value)
		}
	}
	return values
}

// Send submits the page's form, with some names given other values.
func (p Page) Send(namesAndValues ...string) Page {
	values, typed := p.Values(), url.Values{}
	for pair := range slices.Chunk(namesAndValues, 2) {
		typed.Add(pair[0], pair[1])
	}
	maps.Copy(values, typed)
	return p.Client.Post(p.Path, values)
}

// ConfirmKey returns what the Confirm button sends, or nothing if the page is no confirmation.
func (p Page) ConfirmKey() string {
	for _, button := range p.Find("button") {
		if name, _ := Attribute(button, "name"); name == "_confirm" {
			key, _ := Attribute(button, "value")
			return key
		}
	}
	return ""
}

// Confirm presses Confirm.
func (p Page) Confirm() Page {
	p.tronco.Helper()
	return p.Shows("Nothing has changed yet").Send("_confirm", p.ConfirmKey())
}

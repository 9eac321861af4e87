package web

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"tronco/internal/domain/customers"
	"tronco/internal/ui/kit"
)

const customerRoot = "/app"

func (c *request) home() string {
	switch c.portal {
	case customer:
		return customerRoot
	case gateway:
		return loginPath
	default:
		return "/"
	}
}

// urlIn returns the address of a page about a reseller, with each name escaped. It is empty unless the portal has that
// page and the user may open it, so that no link leads to a refusal.
func (c *request) urlIn(slug, format string, names ...any) string {
	escaped := make([]any, len(names))
	for i, name := range names {
		escaped[i] = url.PathEscape(fmt.Sprint(name))
	}
	path, roots := fmt.Sprintf(format, escaped...), []string{""}
	switch {
	case c.portal == customer:
		roots = []string{customerRoot}
	case c.portal == carrier && slug != "":
		roots = []string{"/resellers/" + slug, ""}
	}
	for _, root := range roots {
		address, err := url.Parse(rooted(root, path))
		if err != nil {
			return ""
		}
		if r := c.routeOf(&http.Request{Method: http.MethodGet, URL: address}); r != nil && r.allows(c.actor) == nil {
			return address.String()
		}
	}
	return ""
}

func rooted(root, path string) string {
	if path == "/" && root != "" {
		return root
	}
	return root + path
}

func (c *request) url(format string, names ...any) string { return c.urlIn(c.slug, format, names...) }

func (c *request) link(label any, format string, names ...any) kit.Link {
	return kit.Link{Label: label, URL: c.url(format, names...)}
}

func (c *request) button(label T, format string, names ...any) kit.Link {
	return c.link(label, format, names...)
}

// tab is a link that knows whether it is the page being shown.
func (c *request) tab(label T, format string, names ...any) kit.Link {
	link := c.link(label, format, names...)
	link.Current = link.URL == c.Request.URL.EscapedPath()
	return link
}

// onlyIf returns a link that is left out unless a condition holds.
func onlyIf(condition bool, link kit.Link) kit.Link {
	if !condition {
		link.URL = ""
	}
	return link
}

// asking returns a link with a query of names and values.
func asking(link kit.Link, pairs ...string) kit.Link {
	link.URL = withQuery(link.URL, pairs...)
	return link
}

func withQuery(address string, pairs ...string) string {
	query := url.Values{}
	for name, value := range given(pairs...) {
		query.Set(name, value)
	}
	if address == "" || len(query) == 0 {
		return address
	}
	return address + "?" + query.Encode()
}

// given pairs names with values, leaving out the empty ones.
func given(pairs ...string) map[string]string {
	values := map[string]string{}
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			values[pairs[i]] = pairs[i+1]
		}
	}
	return values
}

// here returns the page's own address, with one parameter changed and the cursor dropped.
func (c *request) here(name, value string) string {
	query := c.Request.URL.Query()
	if query.Del("cursor"); value != "" {
		query.Set(name, value)
	}
	return strings.TrimSuffix(c.Request.URL.EscapedPath()+"?"+query.Encode(), "?")
}

// localPath returns a path if no browser could take it for another site's address, and else nothing.
func localPath(path string) string {
	foreign := func(r rune) bool { return r == '\\' || r <= ' ' || r > '~' }
	if !strings.HasPrefix(path, "/") || strings.HasPrefix(path, "//") || strings.ContainsFunc(path, foreign) || path == "/" {
		return ""
	}
	return path
}

// ownerLink leads to the subscription that a row is of, or to the reseller if it is of none.
func (c *request) ownerLink(owner customers.Owner, name string) any {
	switch {
	case owner.Subscription == "":
		return kit.Link{Label: kit.Noted{Value: owner.Reseller, Note: T("The reseller itself")}, URL: c.urlIn(owner.Reseller, "/")}
	case name == "" || c.portal == customer:
		return kit.Link{Label: owner.Subscription, URL: c.urlIn(owner.Reseller, "/subscriptions/%s", owner.Subscription)}
	}
	return kit.Noted{Value: kit.Link{Label: name, URL: c.urlIn(owner.Reseller, "/subscriptions/%s", owner.Subscription)}, Note: owner.Subscription}
}

// resellerCell names a row's reseller, on a page that has several.
func (c *request) resellerCell(slug string) any { return kit.If(c.acrossResellers(), slug) }

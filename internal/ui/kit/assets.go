package kit

import (
	"cmp"
	"crypto/sha256"
	"embed"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"unicode"

	"tronco/internal/value/brand"
)

//go:embed static
var static embed.FS

// The colours of a portal with no brand.
const (
	DefaultColour     brand.Colour = "#0f6b63"
	DefaultMenuColour brand.Colour = "#f6f7f9"
)

var assetsVersion = func() string {
	hash := sha256.New()
	entries, _ := static.ReadDir("static") // they are embedded
	for _, entry := range entries {
		content, _ := static.ReadFile("static/" + entry.Name())
		hash.Write(content)
	}
	return fmt.Sprintf("%.6x", hash.Sum(nil))
}()

func asset(name string) string { return "/static/" + name + "?v=" + assetsVersion }

// themed puts a brand's colours in an address, so that what is served there never changes and needs no database.
func themed(path string, b brand.Brand) string {
	return path + "?" + url.Values{"colour": {string(cmp.Or(b.Colour, DefaultColour))}, "menu": {string(cmp.Or(b.MenuColour, DefaultMenuColour))}}.Encode()
}

// RegisterAssets adds the styles and the script to a mux.
func RegisterAssets(mux *http.ServeMux) {
	const forever = "public, max-age=31536000, immutable"
	mux.HandleFunc("GET /static/{file}", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", forever)
		http.FileServerFS(static).ServeHTTP(w, r)
	})
	theme := func(contentType string, write func(colour, menu brand.Colour) string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			var colour, menu brand.Colour
			if colour.UnmarshalText([]byte(r.FormValue("colour"))) != nil || menu.UnmarshalText([]byte(r.FormValue("menu"))) != nil {
				http.NotFound(w, r)
				return
			}
			w.Header().Set("Cache-Control", forever)
			w.Header().Set("Content-Type", contentType)
			_, _ = fmt.Fprint(w, write(colour, menu)) // a client that has gone cannot be told
		}
	}
	mux.Handle("GET /theme/colours.css", theme("text/css", func(colour, menu brand.Colour) string {
		return fmt.Sprintf(":root{--accent:%s;--on-accent:%s;--link:%s;--menu:%s;--on-menu:%s}", colour, colour.Ink(), colour.AsText(), menu, menu.Ink())
	}))
	mux.Handle("GET /theme/icon.svg", theme("image/svg+xml", func(colour, _ brand.Colour) string {
		return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="-3 -3 26 26"><rect x="-3" y="-3" width="26" height="26" rx="6" fill="%s"/><path d="%s" fill="%s"/></svg>`,
			colour, PhoneIcon, colour.Ink())
	}))
}

func initial(name string) string {
	for _, letter := range name {
		return string(unicode.ToUpper(letter))
	}
	return ""
}

func scheme(prefix, address string) string {
	if address == "" {
		return ""
	}
	return prefix + url.PathEscape(strings.ReplaceAll(address, " ", ""))
}

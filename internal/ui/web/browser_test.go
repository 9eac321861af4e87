package web_test

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	. "tronco/internal/app/apptest"
	"tronco/internal/platform/programtest"
)

// browser is Chromium, used as a person would: by the words on the page.
type browser struct {
	*Tronco
	ctx  context.Context
	port string
}

func newBrowser(t *testing.T, server *Server) *browser {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(programtest.Program(t, "chromium", "google-chrome")), chromedp.DisableGPU, chromedp.WindowSize(1280, 1600), chromedp.WSURLReadTimeout(time.Minute),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP *.localhost 127.0.0.1, MAP * ~NOTFOUND"))
	ctx, expire := context.WithTimeout(context.Background(), 8*time.Minute)
	ctx, quit := chromedp.NewExecAllocator(ctx, options...)
	ctx, _ = chromedp.NewContext(ctx)
	b := &browser{server.Tronco, ctx, server.URL[strings.LastIndex(server.URL, ":"):]}
	b.do()
	messages, done := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(done)
		for message, err := range messages {
			// A script's error, and whatever the content security policy stops, come here. So does a form that is refused.
			if err == nil && !strings.Contains(message.Text, "status of 4") && (message.Type == "error" || message.Type == chromedp.ConsoleException) {
				t.Errorf("the browser reports, at %s: %s", message.URL, message.Text)
			}
		}
	}()
	t.Cleanup(func() {
		quit()
		expire()
		<-done
	})
	return b
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.Fatal(err)
	}
}

// ask returns nothing while a page is being replaced.
func (b *browser) ask(script string, args ...any) string {
	answer, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string](fmt.Sprintf("String("+script+")", args...)))
	return answer
}

func (b *browser) text() string {
	return strings.Join(strings.Fields(b.ask(`document.readyState === "complete" ? document.body.innerText : ""`)), " ")
}

func (b *browser) waitFor(what string, isTrue func() bool) {
	b.Helper()
	for deadline := time.Now().Add(time.Minute); !isTrue(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.Fatalf("%s has no %s:\n%s", b.ask("location"), what, b.text())
		}
	}
}

func (b *browser) sees(parts ...string) {
	b.Helper()
	for _, part := range parts {
		b.waitFor(fmt.Sprintf("%q", part), func() bool { return strings.Contains(b.text(), part) })
	}
}

func (b *browser) open(host, path string) {
	b.Helper()
	b.do(chromedp.Navigate("http://" + host + ".localhost" + b.port + path))
}

// find returns the first element in sight whose text starts with a label. One in the main part comes before the menu's.
func (b *browser) find(selector, label string) string {
	b.Helper()
	element := fmt.Sprintf(`[...document.querySelectorAll("main :is(%[1]s)"), ...document.querySelectorAll(%[1]q)].find(e => e.checkVisibility() && e.innerText.split("\n")[0].trim() === %q)`, selector, label)
	b.waitFor(fmt.Sprintf("%s %q", selector, label), func() bool { return b.ask(`document.readyState === "complete" && !!%s`, element) == "true" })
	return element
}

// leave does something that loads another page, and waits for that.
func (b *browser) leave(step chromedp.Action[chromedp.Void]) {
	b.Helper()
	b.ask("window.left = true")
	b.do(step)
	b.waitFor("next page", func() bool { return b.ask(`!window.left && document.readyState === "complete"`) == "true" })
}

func (b *browser) click(labels ...string) {
	b.Helper()
	for _, label := range labels {
		b.leave(chromedp.Click(chromedp.JSPath(b.find("a, button", label))))
	}
}

func (b *browser) enter() {
	b.Helper()
	b.leave(chromedp.KeyEvent(kb.Enter))
}

// fill types into the fields with these labels.
func (b *browser) fill(labelsAndValues ...string) {
	b.Helper()
	for i := 0; i < len(labelsAndValues); i += 2 {
		field, value := b.find("label", labelsAndValues[i])+".control", labelsAndValues[i+1]
		switch b.ask("%s.type", field) {
		case "file":
			b.do(chromedp.SetUploadFiles(chromedp.JSPath(field), []string{value}))
		case "radio", "checkbox":
			b.do(chromedp.Click(chromedp.JSPath(field)))
		case "date", "color", "select-one": // their pickers are the browser's own
			b.Equal(b.ask(`(e => (e.value = %q, e.dispatchEvent(new Event("input", {bubbles: true})), e.value))(%s)`, value, field), value)
		default:
			b.ask("(e => (e.focus(), e.select()))(%s)", field)
			b.do(chromedp.KeyEvent(value))
		}
	}
}

func (b *browser) logIn(host, email string) {
	b.Helper()
	b.open(host, "/login")
	b.click("English")
	b.fill("E-mail", email, "Password", Password)
	b.enter()
}

// choosePassword opens the link of an invitation.
func (b *browser) choosePassword(link string) {
	b.Helper()
	address := must(url.Parse(link))
	b.open(strings.TrimSuffix(address.Hostname(), ".localhost"), address.Path+"#"+address.Fragment)
	b.do(chromedp.Focus(chromedp.CSS("[type=password]")), chromedp.KeyEvent("short"))
	b.enter()
	b.do(chromedp.Focus(chromedp.CSS("[type=password][aria-invalid]")), chromedp.KeyEvent(Password))
	b.enter()
	b.Equal(b.ask("location.pathname"), "/login")
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

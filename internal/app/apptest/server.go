package apptest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"time"

	"tronco/internal/app"
	"tronco/internal/connector/sippulse"
	"tronco/internal/connector/sippulse/sippulsetest"
	"tronco/internal/domain/provisioning"
	"tronco/internal/platform/dbtest"
	"tronco/internal/ui/api"
	"tronco/internal/ui/cli"
)

// Log is a server's standard error, which a test may read while it is written.
type Log struct {
	mutex sync.Mutex
	text  bytes.Buffer
}

func (l *Log) Write(line []byte) (int, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.text.Write(line)
}

func (l *Log) String() string {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.text.String()
}

// Address waits for the line of a server's log that has a message, and returns the address in it as a URL.
func (t *Tronco) Address(log *Log, message string) string {
	t.Helper()
	line := regexp.MustCompile(`"msg":"` + message + `","address":"([^"]+)"`)
	t.Eventually(message, func() bool {
		if strings.Contains(log.String(), "tronco: ") {
			t.Fatal(log)
		}
		return line.MatchString(log.String())
	})
	return "http://" + line.FindStringSubmatch(log.String())[1]
}

// Eventually ends the test unless something comes true, as it should once a job has run.
func (t *Tronco) Eventually(what string, isTrue func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !isTrue(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for: %s", what)
		}
	}
}

// Server is tronco serve, running in the test's process on the installation's clock.
type Server struct {
	Client
	Log *Log
	// Stop interrupts the server and waits for it. The end of the test does so too.
	Stop func()
}

type noRecords struct{}

func (noRecords) LookupTXT(context.Context, string) ([]string, error) { return nil, nil }

// Serve starts a server. Of the settings, it fills in the database, the key, the folder for files and an empty DNS.
func (t *Tronco) Serve(settings app.Settings, flags ...string) *Server {
	t.Helper()
	settings.DatabaseURL, settings.SecretKey = cmp.Or(settings.DatabaseURL, t.URL), cmp.Or(settings.SecretKey, strings.Repeat("test", 8))
	settings.Files = cmp.Or(settings.Files, t.files)
	if settings.DNS == nil {
		settings.DNS = noRecords{}
	}
	ctx, interrupt := context.WithCancel(context.Background())
	server, status := &Server{Log: &Log{}}, make(chan int, 1)
	go func() {
		args := append([]string{"serve", "--listen", "127.0.0.1:0"}, flags...)
		status <- cli.Run(ctx, settings.Environment(args, strings.NewReader(""), io.Discard, server.Log, t.Clock))
	}()
	server.Stop = sync.OnceFunc(func() {
		if interrupt(); <-status != 0 {
			t.Errorf("the server failed:\n%s", server.Log)
		}
	})
	t.Cleanup(server.Stop)
	server.Client = Client{Tronco: t, URL: t.Address(server.Log, "listening")}
	return server
}

// SIPDomain is the one that ServeWithSwitch sets.
const SIPDomain = "sip.tel.example"

// ServeWithSwitch is Serve with an imitation SipPulse, out of LAB mode and with the rate plan 7 confirmed.
func (t *Tronco) ServeWithSwitch(settings app.Settings) (*Server, *sippulsetest.Server) {
	t.Helper()
	pulse := sippulsetest.New(t.TB)
	settings.Providers.SipPulse = sippulse.Config{Address: pulse.URL, Login: pulse.Login, Password: pulse.Password}
	server := t.Serve(settings)
	dbtest.Must(t, provisioning.SaveSettings(t.Context(), t.DB, Operator, provisioning.Settings{Domain: SIPDomain, Profile: "trunk", AreaCode: 11, RatePlan: 7, Confirmed: true}))
	dbtest.Must(t, provisioning.SetLive(t.Context(), t.DB, Operator, true))
	return server, pulse
}

// Client makes requests of a server.
type Client struct {
	Tronco *Tronco
	URL    string
	Header http.Header
}

// With returns a client that also sends a header, such as Host.
func (c Client) With(name, value string) Client {
	if c.Header = c.Header.Clone(); c.Header == nil {
		c.Header = http.Header{}
	}
	c.Header.Set(name, value)
	return c
}

// As returns a client that sends a token.
func (c Client) As(token string) Client { return c.With("Authorization", "Bearer "+token) }

// Password is that of every user whom User makes.
const Password = "correct horse battery"

// User makes a user, with flags as tronco user create takes them, and returns an API token with all that they hold.
// The reseller is empty for the carrier's staff.
func (t *Tronco) User(email, reseller string, flags ...string) string {
	t.Helper()
	if output := t.Pipe(Password, append([]string{"user", "create", email, "--password-stdin", "--reseller", reseller}, flags...)...); output.Status != 0 {
		t.Fatal(output.Stderr)
	}
	return strings.TrimSpace(t.OK("token", "create", "--user", email, "--reseller", reseller))
}

// SourceToken returns a new token of a source.
func (t *Tronco) SourceToken(source string) string {
	t.Helper()
	return strings.TrimSpace(t.OK("token", "create", "--source", source))
}

// Reply is a server's answer.
type Reply struct {
	tronco  *Tronco
	request string
	Status  int
	Header  http.Header
	Body    string
}

var httpClient = &http.Client{
	Transport:     &http.Transport{MaxIdleConnsPerHost: 64},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// Do sends a request such as "GET /calls", whose path is under the API's prefix unless it starts with //.
// The body is a format for the arguments. A failure to connect is a reply with no status, so any goroutine may call this.
func (c Client) Do(request, body string, args ...any) Reply {
	method, path, _ := strings.Cut(request, " ")
	if outside, found := strings.CutPrefix(path, "//"); found {
		path = "/" + outside
	} else {
		path = api.Prefix + path
	}
	if len(args) > 0 {
		body = fmt.Sprintf(body, args...)
	}
	reply := Reply{tronco: c.Tronco, request: request}
	sending, err := http.NewRequestWithContext(context.Background(), method, c.URL+path, strings.NewReader(body))
	if err != nil {
		reply.Body = err.Error()
		return reply
	}
	if c.Header != nil {
		sending.Header, sending.Host = c.Header, c.Header.Get("Host")
	}
	response, err := httpClient.Do(sending)
	if err != nil {
		reply.Body = err.Error()
		return reply
	}
	defer func() { _ = response.Body.Close() }()
	content, err := io.ReadAll(response.Body)
	if reply.Header, reply.Body = response.Header, strings.TrimSuffix(string(content), "\n"); err == nil {
		reply.Status = response.StatusCode
	}
	return reply
}

// Get is Do for a GET that must succeed.
func (c Client) Get(path string) Reply {
	c.Tronco.Helper()
	return c.Do("GET "+path, "").Is(http.StatusOK)
}

// Is ends the test unless the reply has a status, and each part in its body.
func (r Reply) Is(status int, parts ...string) Reply {
	r.tronco.Helper()
	if r.Status != status {
		r.tronco.Fatalf("%s: want status %d, got %d: %.2000s", r.request, status, r.Status, r.Body)
	}
	r.tronco.Contains(r.Body, parts...)
	return r
}

// Field returns the value at a path of keys and positions such as items.0.id, or nothing.
// A * stands for every item, and their values are joined by spaces.
func (r Reply) Field(path string) string {
	r.tronco.Helper()
	decoder := json.NewDecoder(strings.NewReader(r.Body))
	decoder.UseNumber()
	var value any
	dbtest.Must(r.tronco, decoder.Decode(&value))
	return strings.Join(pick(value, strings.Split(path, ".")), " ")
}

func pick(value any, path []string) (found []string) {
	if len(path) == 0 {
		if value != nil {
			found = []string{fmt.Sprint(value)}
		}
		return found
	}
	switch whole := value.(type) {
	case map[string]any:
		return pick(whole[path[0]], path[1:])
	case []any:
		for i, item := range whole {
			if path[0] == "*" || path[0] == fmt.Sprint(i) {
				found = append(found, pick(item, path[1:])...)
			}
		}
	}
	return found
}

// Authorise asks leave for a call, and returns the seconds granted or the reason for refusing.
func (c Client) Authorise(id, account, number string) string {
	c.Tronco.Helper()
	reply := c.Do("POST /calls/authorize", `{"call_id": %q, "accountcode": %q, "number": %q}`, id, account, number).Is(http.StatusOK)
	if reply.Field("allowed") == "true" && reply.Field("reason") == "ok" {
		return reply.Field("max_seconds")
	}
	return reply.Field("reason")
}

// End ends a call.
func (c Client) End(id string, seconds int) Reply {
	return c.Do("POST /calls/end", `{"call_id": %q, "seconds": %d}`, id, seconds)
}

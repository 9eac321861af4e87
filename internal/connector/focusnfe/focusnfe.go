// Package focusnfe has NFComs signed and authorised through Focus NFe's API v2.
package focusnfe

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/time/rate"

	"tronco/internal/domain/fiscal"
	"tronco/internal/platform/remote"
	"tronco/internal/value/fault"
)

// Focus allows 100 requests a minute, and a minute can hold both of these.
const (
	burst     = 20
	perMinute = 79
)

const shortestReason, longestReason = 15, 255

// Client is a fiscal.Provider. Keep one for each token, since it paces its own requests.
type Client struct {
	address, token string
	client         *http.Client
	pace           *rate.Limiter
}

var _ fiscal.Provider = (*Client)(nil)

// New returns a client for an address such as https://api.focusnfe.com.br.
func New(address, token string, client *http.Client) *Client {
	return &Client{
		address: strings.TrimRight(address, "/"), token: token, client: client,
		pace: rate.NewLimiter(rate.Every(time.Minute/perMinute), burst),
	}
}

// Submit sends a note, or returns where it stands if Focus has it already.
func (c *Client) Submit(ctx context.Context, reference string, content fiscal.Content) (fiscal.Result, error) {
	answer, err := c.call(ctx, http.MethodPost, "/v2/nfcom?ref="+url.QueryEscape(reference), noteFields(content))
	if err == nil {
		return c.result(answer)
	}
	if !remote.IsRefused(err) {
		return fiscal.Result{}, err
	}
	// Focus refuses a repeat with codes that it does not document for NFCom, so only a read tells one from a bad note.
	held, readErr := c.Read(ctx, reference)
	if errors.Is(readErr, fault.NotFound) || held.Verdict == fiscal.Rejected {
		return fiscal.Result{}, err
	}
	return held, readErr
}

// Read returns where a note stands.
func (c *Client) Read(ctx context.Context, reference string) (fiscal.Result, error) {
	answer, err := c.call(ctx, http.MethodGet, notePath(reference), nil)
	if err != nil {
		return fiscal.Result{}, err
	}
	return c.result(answer)
}

// Cancel cancels a note. The reason is made to fit the length that the authority demands.
func (c *Client) Cancel(ctx context.Context, reference, reason string) error {
	reason = latin1(reason, longestReason)
	if utf8.RuneCountInString(reason) < shortestReason {
		reason = strings.TrimSpace("Nota cancelada: " + reason)
	}
	answer, err := c.call(ctx, http.MethodDelete, notePath(reference), fields{"justificativa": reason})
	switch {
	case remote.IsRefused(err):
	case err != nil:
		return err
	case answer.Status == "cancelado":
		return nil
	case answer.Status == "erro_cancelamento":
		err = &remote.Refused{Message: remote.Hide(c.token, answer.message())}
	default:
		return fmt.Errorf("the cancellation has the unknown status %q", remote.Hide(c.token, answer.Status))
	}
	// A second cancellation is refused too.
	held, readErr := c.Read(ctx, reference)
	if readErr != nil || held.Verdict == fiscal.Annulled {
		return readErr
	}
	return err
}

// Download returns a file. Focus may keep it on another host, which is not given the token.
func (c *Client) Download(ctx context.Context, path string) ([]byte, error) {
	if strings.HasPrefix(path, "/") {
		path = c.address + path
	}
	if !c.owns(path) && !strings.HasPrefix(path, "https://") {
		return nil, errors.New("the file's address is neither at Focus NFe nor https")
	}
	return c.exchange(ctx, http.MethodGet, path, nil)
}

func notePath(reference string) string { return "/v2/nfcom/" + url.PathEscape(reference) }

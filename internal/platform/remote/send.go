package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
)

const maxReplyBytes = 10 << 20

// Reply is a provider's whole answer.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
}

// OK reports whether the status is one of success.
func (r Reply) OK() bool { return r.Status/100 == 2 }

// Send makes a request, and reads its reply. No error has the address, which may be signed or hold personal data.
func Send(client *http.Client, provider string, request *http.Request) (Reply, error) {
	response, err := client.Do(request)
	if err != nil {
		return Reply{}, fmt.Errorf("calling %s: %w", provider, errors.Unwrap(err))
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes+1))
	if err != nil {
		return Reply{}, fmt.Errorf("reading the reply from %s: %w", provider, err)
	}
	if len(body) > maxReplyBytes {
		return Reply{}, fmt.Errorf("the reply from %s is over %d MiB", provider, maxReplyBytes>>20)
	}
	return Reply{Status: response.StatusCode, Header: response.Header, Body: body}, nil
}

// Hide takes a token out of a provider's words, which may quote it.
func Hide(token, words string) string {
	if token == "" {
		return words
	}
	return strings.ReplaceAll(words, token, "[token]")
}

type notedPath struct{}

// NotedAs has calls noted with another path, for an address whose own is a secret.
func NotedAs(ctx context.Context, path string) context.Context {
	return context.WithValue(ctx, notedPath{}, path)
}

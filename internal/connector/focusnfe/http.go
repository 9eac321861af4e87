package focusnfe

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"tronco/internal/platform/remote"
	"tronco/internal/value/fault"
)

func (c *Client) call(ctx context.Context, method, path string, request fields) (answer reply, err error) {
	var body []byte
	if request != nil {
		if body, err = json.Marshal(request); err != nil {
			return reply{}, err
		}
	}
	if body, err = c.exchange(ctx, method, c.address+path, body); err != nil {
		return reply{}, err
	}
	if err := json.Unmarshal(body, &answer); err != nil {
		return reply{}, fmt.Errorf("reading Focus NFe's reply: %w", err)
	}
	return answer, nil
}

// owns needs the slash, without which a longer host or port would match.
func (c *Client) owns(address string) bool { return strings.HasPrefix(address, c.address+"/") }

func (c *Client) exchange(ctx context.Context, method, address string, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, errors.New("the address is not valid")
	}
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	if c.owns(address) {
		if err := c.pace.Wait(ctx); err != nil {
			return nil, fmt.Errorf("waiting for a turn at Focus NFe: %w", err)
		}
		request.SetBasicAuth(c.token, "")
	}
	response, err := remote.Send(c.client, "Focus NFe", request)
	if err == nil && !response.OK() {
		return nil, c.failure(response)
	}
	return response.Body, err
}

func (c *Client) failure(response remote.Reply) error {
	words := remote.Hide(c.token, cmp.Or(complaint(response.Body), http.StatusText(response.Status)))
	switch response.Status {
	case http.StatusTooManyRequests:
		seconds, err := strconv.Atoi(response.Header.Get("Rate-Limit-Reset"))
		if err != nil {
			seconds = 60
		}
		return &remote.Busy{Wait: time.Duration(min(max(seconds, 1), 60)) * time.Second} // the limit is by the minute
	case http.StatusBadRequest, http.StatusUnprocessableEntity:
		return &remote.Refused{Message: words}
	case http.StatusNotFound:
		return fault.NotFound.New("%s", words)
	}
	return fmt.Errorf("the reply from Focus NFe was %d: %s", response.Status, words)
}

// complaint returns Focus's words in the body of an error, if it has any.
func complaint(body []byte) string {
	var problem struct {
		Message string `json:"mensagem"`
		Details []struct {
			Message string `json:"mensagem"`
		} `json:"erros"`
	}
	_ = json.Unmarshal(body, &problem) // a 401 or a proxy's page is not JSON
	words := problem.Message
	for _, detail := range problem.Details {
		words += " " + detail.Message
	}
	return strings.TrimSpace(words)
}

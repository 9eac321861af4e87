package twilio

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"tronco/internal/platform/remote"
	"tronco/internal/value/fault"
)

const maxReplyBytes = 10 << 20

func (c *Client) call(ctx context.Context, method, path string, form url.Values) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.address+path, strings.NewReader(form.Encode()))
	if err != nil {
		return nil, errors.New("the address is not valid")
	}
	if form != nil {
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	request.SetBasicAuth(c.accountSID, c.token)
	response, err := c.client.Do(request)
	if err != nil {
		return nil, fmt.Errorf("calling Twilio: %w", errors.Unwrap(err)) // the address may hold a customer's number, so it is left out
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	if err != nil {
		return nil, fmt.Errorf("reading Twilio's reply: %w", err)
	}
	if response.StatusCode/100 != 2 {
		return nil, c.failure(response, body)
	}
	return body, nil
}

func (c *Client) failure(response *http.Response, body []byte) error {
	var problem struct {
		Code    int    `json:"code"`
		Message string `json:"message"`
	}
	words := response.Status
	if json.Unmarshal(body, &problem) == nil && problem.Message != "" {
		words = fmt.Sprintf("%d %s", problem.Code, problem.Message)
	}
	if c.token != "" {
		words = strings.ReplaceAll(words, c.token, "[token]")
	}
	switch response.StatusCode {
	case http.StatusTooManyRequests:
		// The limit is on requests in flight, so without the header a short wait will do.
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
		return &remote.Busy{Wait: time.Duration(min(max(seconds, 1), 3600)) * time.Second}
	case http.StatusBadRequest, http.StatusUnprocessableEntity:
		return &remote.Refused{Message: words}
	case http.StatusNotFound:
		return fault.NotFound.New("%s", words)
	}
	return fmt.Errorf("the reply from Twilio was %d: %s", response.StatusCode, words)
}

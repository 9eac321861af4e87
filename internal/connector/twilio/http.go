package twilio

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"tronco/internal/platform/remote"
	"tronco/internal/value/fault"
)

func (c *Client) call(ctx context.Context, method, path string, form url.Values) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.address+path, strings.NewReader(form.Encode()))
	if err != nil {
		return nil, errors.New("the address is not valid")
	}
	if form != nil {
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	request.SetBasicAuth(c.accountSID, c.token)
	response, err := remote.Send(c.client, "Twilio", request)
	if err == nil && !response.OK() {
		return nil, c.failure(response)
	}
	return response.Body, err
}

func (c *Client) failure(response remote.Reply) error {
	var problem struct {
		Code    int    `json:"code"`
		Message string `json:"message"`
	}
	words := http.StatusText(response.Status)
	if json.Unmarshal(response.Body, &problem) == nil && problem.Message != "" {
		words = fmt.Sprintf("%d %s", problem.Code, problem.Message)
	}
	words = remote.Hide(c.token, words)
	switch response.Status {
	case http.StatusTooManyRequests:
		// The limit is on requests in flight, so without the header a short wait will do.
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
		return &remote.Busy{Wait: time.Duration(min(max(seconds, 1), 3600)) * time.Second}
	case http.StatusBadRequest, http.StatusUnprocessableEntity:
		return &remote.Refused{Message: words}
	case http.StatusNotFound:
		return fault.NotFound.New("%s", words)
	}
	return fmt.Errorf("the reply from Twilio was %d: %s", response.Status, words)
}

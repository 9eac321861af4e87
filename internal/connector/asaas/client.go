// Package asaas takes payments through version 3 of the Asaas API.
package asaas

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"tronco/internal/domain/collection"
	"tronco/internal/platform/remote"
	"tronco/internal/value/fault"
)

const (
	pageSize = 100
	// For a rate limit that does not say when it ends.
	defaultWait = time.Minute
)

// Client is one Asaas account.
type Client struct {
	address, key string
	http         *http.Client
}

var _ collection.Provider = (*Client)(nil)

// New returns a client for an address such as https://api.asaas.com.
func New(address, key string, client *http.Client) *Client {
	return &Client{address: strings.TrimRight(address, "/"), key: key, http: client}
}

// invalidRequest is a refusal of what was asked, not of the key.
type invalidRequest struct{ error }

func (i invalidRequest) Unwrap() error { return i.error }

func (c *Client) call(ctx context.Context, method, path string, input, output any) error {
	var body bytes.Buffer
	if input != nil {
		if err := json.NewEncoder(&body).Encode(input); err != nil {
			return fmt.Errorf("writing to Asaas: %w", err)
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, c.address+"/v3"+path, &body)
	if err != nil {
		return errors.New("the address is not valid")
	}
	request.Header.Set("access_token", c.key)
	request.Header.Set("User-Agent", "tronco")
	request.Header.Set("Content-Type", "application/json")
	response, err := remote.Send(c.http, "Asaas", request)
	if err != nil {
		return err
	}
	if response.Status != http.StatusOK {
		return c.failure(response)
	}
	if err := json.Unmarshal(response.Body, output); err != nil {
		return fmt.Errorf("reading the reply of Asaas: %w", err)
	}
	return nil
}

func (c *Client) failure(response remote.Reply) error {
	switch status := response.Status; status {
	case http.StatusTooManyRequests:
		seconds, err := strconv.ParseInt(response.Header.Get("RateLimit-Reset"), 10, 32)
		if err != nil || seconds < 0 {
			return &remote.Busy{Wait: defaultWait}
		}
		return &remote.Busy{Wait: time.Duration(max(seconds, 1)) * time.Second}
	case http.StatusBadRequest:
		return invalidRequest{c.refusal(response)}
	case http.StatusUnauthorized, http.StatusForbidden:
		return errors.New(c.refusal(response).Error())
	case http.StatusNotFound:
		return errNotFound
	default:
		return fmt.Errorf("the reply of Asaas has status %d", status)
	}
}

var errNotFound = fault.NotFound.New("Asaas has no such record")

func (c *Client) refusal(response remote.Reply) error {
	var body struct {
		Errors []struct{ Description string }
	}
	_ = json.Unmarshal(response.Body, &body) // it is a refusal even with no reasons
	var reasons []string
	for _, reason := range body.Errors {
		reasons = append(reasons, reason.Description)
	}
	message := cmp.Or(strings.Join(reasons, "; "), fmt.Sprintf("Asaas refused the request with status %d", response.Status))
	return &remote.Refused{Message: remote.Hide(c.key, message)}
}

// list reads every page.
func list[T any](ctx context.Context, c *Client, path string, filter url.Values) ([]T, error) {
	var all []T
	filter.Set("limit", strconv.Itoa(pageSize))
	for {
		filter.Set("offset", strconv.Itoa(len(all)))
		var page struct {
			HasMore bool
			Data    []T
		}
		if err := c.call(ctx, http.MethodGet, path+"?"+filter.Encode(), nil, &page); err != nil {
			return nil, err
		}
		// Taking this for an empty list would lead to a second charge.
		if page.Data == nil || page.HasMore && len(page.Data) == 0 {
			return nil, errors.New("a list from Asaas lacks its entries")
		}
		all = append(all, page.Data...)
		if !page.HasMore {
			return all, nil
		}
	}
}

// Package twilio sends SMS through Twilio's Messages API.
package twilio

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"tronco/internal/domain/messages"
)

// Client is a messages.Texter.
type Client struct {
	address, accountSID, token, from string
	client                           *http.Client
}

var _ messages.Texter = (*Client)(nil)

// New returns a client for an address such as https://api.twilio.com.
func New(address, accountSID, token, from string, client *http.Client) *Client {
	return &Client{address: strings.TrimRight(address, "/"), accountSID: accountSID, token: token, from: from, client: client}
}

// Send hands a text to Twilio, which delivers it later.
func (c *Client) Send(ctx context.Context, to, text string) error {
	_, err := c.call(ctx, http.MethodPost, c.messagesPath(), url.Values{"To": {to}, "From": {c.from}, "Body": {text}})
	return err
}

type page struct {
	Messages []struct {
		Body    string `json:"body"`
		Created string `json:"date_created"`
	} `json:"messages"`
	Next string `json:"next_page_uri"`
}

// Sent reports whether Twilio has taken that text since a time, whatever became of it.
func (c *Client) Sent(ctx context.Context, to, text string, since time.Time) (bool, error) {
	since = since.Truncate(time.Second) // Twilio's times have no fractions
	// Twilio filters and sorts only by the date sent, which a queued message lacks, so every page is read.
	for path := c.messagesPath() + "?" + (url.Values{"To": {to}, "PageSize": {"1000"}}).Encode(); path != ""; {
		listed, err := c.list(ctx, path)
		if err != nil {
			return false, err
		}
		for _, message := range listed.Messages {
			if message.Body != text {
				continue
			}
			created, err := time.Parse(time.RFC1123Z, message.Created)
			if err != nil {
				return false, fmt.Errorf("reading the time of a message at Twilio: %w", err)
			}
			if !created.Before(since) {
				return true, nil
			}
		}
		path = listed.Next
	}
	return false, nil
}

func (c *Client) list(ctx context.Context, path string) (listed page, err error) {
	// Anything but a path could change the host that gets the token.
	if !strings.HasPrefix(path, "/") {
		return page{}, errors.New("the next page of messages is not at Twilio")
	}
	body, err := c.call(ctx, http.MethodGet, path, nil)
	if err != nil {
		return page{}, err
	}
	if json.Unmarshal(body, &listed) != nil || listed.Messages == nil {
		return page{}, errors.New("the reply from Twilio is not a list of messages")
	}
	return listed, nil
}

func (c *Client) messagesPath() string {
	return "/2010-04-01/Accounts/" + url.PathEscape(c.accountSID) + "/Messages.json"
}

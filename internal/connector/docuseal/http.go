package docuseal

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

	"tronco/internal/platform/remote"
	"tronco/internal/value/fault"
)

func (c *Client) call(ctx context.Context, method, path string, input, output any) error {
	var body bytes.Buffer
	if input != nil {
		if err := json.NewEncoder(&body).Encode(input); err != nil {
			return err
		}
	}
	reply, err := c.send(ctx, method, c.address+path, &body, http.Header{"X-Auth-Token": {c.token}, "Content-Type": {"application/json"}, "Accept": {"application/json"}})
	if err != nil {
		return err
	}
	if err := json.Unmarshal(reply, output); err != nil {
		return fmt.Errorf("reading the reply from DocuSeal: %w", err)
	}
	return nil
}

// download sends no token: a link is its own key, and so is not logged either.
func (c *Client) download(ctx context.Context, link string) ([]byte, error) {
	if !c.owns(link) {
		return nil, &remote.Refused{Message: "a signed file's link is not at DocuSeal's own host; TRONCO_DOCUSEAL_URL must be under the app URL that is set there"}
	}
	file, err := c.send(remote.NotedAs(ctx, "/file"), http.MethodGet, link, new(bytes.Buffer), http.Header{})
	if err == nil && !bytes.HasPrefix(file, []byte("%PDF-")) {
		return nil, errors.New("a signed file from DocuSeal is not a PDF")
	}
	return file, err
}

// owns takes the API's own host or, as DocuSeal's cloud has its files, that host without "api.".
func (c *Client) owns(link string) bool {
	api, apiErr := url.Parse(c.address)
	file, err := url.Parse(link)
	return apiErr == nil && err == nil && file.Scheme == api.Scheme && (strings.EqualFold(file.Host, api.Host) || strings.EqualFold("api."+file.Host, api.Host))
}

func (c *Client) send(ctx context.Context, method, address string, body *bytes.Buffer, header http.Header) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, body)
	if err != nil {
		return nil, errors.New("the address is not valid")
	}
	request.Header = header
	reply, err := remote.Send(c.client, "DocuSeal", request)
	if err == nil && !reply.OK() {
		return nil, c.failure(reply)
	}
	return reply.Body, err
}

func (c *Client) failure(reply remote.Reply) error {
	var problem struct{ Error, Message string }
	_ = json.Unmarshal(reply.Body, &problem) // a proxy's page is not JSON
	words := fmt.Sprintf("the reply from DocuSeal was %d: %.300s", reply.Status, remote.Hide(c.token, cmp.Or(problem.Error, problem.Message, http.StatusText(reply.Status))))
	switch reply.Status {
	case http.StatusTooManyRequests:
		seconds, _ := strconv.Atoi(reply.Header.Get("Retry-After")) // DocuSeal documents none
		return &remote.Busy{Wait: time.Duration(min(max(seconds, 60), 3600)) * time.Second}
	case http.StatusBadRequest, http.StatusUnprocessableEntity:
		return &remote.Refused{Message: words}
	case http.StatusNotFound:
		return fault.NotFound.New("%s", words)
	}
	return errors.New(words)
}

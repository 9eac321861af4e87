// Package docuseal has contracts signed at DocuSeal.
package docuseal

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"tronco/internal/domain/sales"
	"tronco/internal/value/fault"
)

// Client is a sales.Signer.
type Client struct {
	address, token string
	client         *http.Client
}

var _ sales.Signer = (*Client)(nil)

// New returns a client for an address such as https://api.docuseal.com, or https://sign.example.com/api.
func New(address, token string, client *http.Client) *Client {
	return &Client{address: strings.TrimRight(address, "/"), token: token, client: client}
}

type submitter struct {
	Submission json.Number `json:"submission_id"`
	Reference  string      `json:"external_id"`
}

// Find returns the submission whose signer has the reference.
func (c *Client) Find(ctx context.Context, reference string) (id string, err error) {
	var page struct{ Data []submitter }
	if err := c.call(ctx, http.MethodGet, "/submitters?external_id="+url.QueryEscape(reference), nil, &page); err != nil {
		return "", err
	}
	if page.Data != nil && len(page.Data) == 0 {
		return "", nil
	}
	// Taking any other reply for "none" would lead to a second submission.
	if page.Data == nil || page.Data[0].Reference != reference || page.Data[0].Submission == "" {
		return "", errors.New("the reply from DocuSeal is not the list of signers that was asked for")
	}
	return page.Data[0].Submission.String(), nil
}

// Request makes a submission from the PDF, which only DocuSeal's paid edition can.
func (c *Client) Request(ctx context.Context, e sales.Envelope) (id string, err error) {
	type fields = map[string]any
	var made struct{ ID json.Number }
	if err := c.call(ctx, http.MethodPost, "/submissions/pdf", fields{
		"name": e.Title, "send_email": true, "documents": []fields{{"name": e.Title, "file": e.PDF}},
		"submitters": []fields{{"role": sales.SignerRole, "name": e.Name, "email": e.Email, "external_id": e.Reference}},
	}, &made); err != nil {
		return "", err
	}
	if made.ID == "" {
		return "", errors.New("the reply from DocuSeal names no submission")
	}
	return made.ID.String(), nil
}

type submission struct {
	Status      string
	CompletedAt time.Time `json:"completed_at"`
	ArchivedAt  time.Time `json:"archived_at"`
	AuditLog    string    `json:"audit_log_url"`
	Documents   []struct{ URL string }
	Submitters  []submitter
	Events      []struct {
		Type string `json:"event_type"`
		Data struct{ Reason string }
	} `json:"submission_events"`
}

// Read returns where a submission stands. The API does not give the signer's IP address: that is in the audit log.
func (c *Client) Read(ctx context.Context, id, reference string) (sales.Answer, error) {
	var s submission
	err := c.call(ctx, http.MethodGet, submissionPath(id), nil, &s)
	if err != nil && !errors.Is(err, fault.NotFound) {
		return sales.Answer{}, err
	}
	switch {
	case !slices.ContainsFunc(s.Submitters, func(who submitter) bool { return who.Reference == reference }):
		return c.missing(ctx, reference)
	case s.Status == "completed":
		return c.signed(ctx, s)
	case s.Status == "declined":
		return sales.Answer{Ended: sales.Declined, Reason: s.reason()}, nil
	case s.Status == "expired" || !s.ArchivedAt.IsZero(): // an archived one is still called pending
		return sales.Answer{Ended: sales.Dropped}, nil
	case s.Status == "pending":
		return sales.Answer{}, nil
	}
	return sales.Answer{}, fmt.Errorf("the submission at DocuSeal has the unknown status %.40q", s.Status)
}

// missing asks again in another way, since a wrong address answers 404 too.
func (c *Client) missing(ctx context.Context, reference string) (sales.Answer, error) {
	id, err := c.Find(ctx, reference)
	if err != nil {
		return sales.Answer{}, err
	}
	if id != "" {
		return sales.Answer{}, errors.New("the submission is listed at DocuSeal, but cannot be read")
	}
	return sales.Answer{Ended: sales.Dropped}, nil
}

func (s submission) reason() string {
	for _, event := range s.Events {
		if event.Type == "decline_form" {
			return event.Data.Reason
		}
	}
	return ""
}

func (c *Client) signed(ctx context.Context, s submission) (answer sales.Answer, err error) {
	if s.CompletedAt.IsZero() || len(s.Documents) != 1 || s.AuditLog == "" {
		return answer, errors.New("the submission is completed at DocuSeal, but lacks its time, its document or its audit log")
	}
	signature := sales.Signature{At: s.CompletedAt}
	if signature.PDF, err = c.download(ctx, s.Documents[0].URL); err != nil {
		return answer, err
	}
	if signature.Audit, err = c.download(ctx, s.AuditLog); err != nil {
		return answer, err
	}
	return sales.Answer{Signature: &signature}, nil
}

// Withdraw archives a submission, after which DocuSeal refuses its form.
func (c *Client) Withdraw(ctx context.Context, id string) error {
	if err := c.call(ctx, http.MethodDelete, submissionPath(id), nil, new(struct{})); !errors.Is(err, fault.NotFound) {
		return err
	}
	return nil
}

func submissionPath(id string) string { return "/submissions/" + url.PathEscape(id) }

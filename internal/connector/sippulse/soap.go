// Package sippulse keeps subscribers and numbers on a SipPulse switch, through its SOAP services.
package sippulse

import (
	"bytes"
	"cmp"
	"context"
	"encoding/xml"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"

	"tronco/internal/domain/provisioning"
	"tronco/internal/platform/remote"
)

const (
	envelopeSpace = "http://schemas.xmlsoap.org/soap/envelope/"
	serviceSpace  = "http://service.ws.sippulse.voffice.com.br/"
	maxReplyBytes = 8 << 20
	maxMessage    = 300

	subscribers = "SubscriberWS"
	numbers     = "DidWS"
	reloads     = "ReloadModulesWS"
)

// Config says where a switch is, and how to talk to it.
type Config struct {
	// Address is such as http://10.0.0.5:8080.
	Address, Login, Password string
	Options                  []string
}

// The options, for what the documents leave open.
const (
	// BasicAuth also sends the login as HTTP Basic.
	BasicAuth = "basic-auth"
	// NationalDIDs writes numbers without 55.
	NationalDIDs = "national-dids"
)

// Client is one switch.
type Client struct {
	config Config
	http   *http.Client
}

var _ provisioning.Driver = (*Client)(nil)

// New returns a client.
func New(config Config, client *http.Client) *Client {
	config.Address = Root(config.Address)
	return &Client{config, client}
}

// Root returns an address in one spelling, with or without the /SipPulse that the services are under.
func Root(address string) string {
	return strings.TrimSuffix(strings.TrimRight(address, "/"), "/SipPulse")
}

// element is any XML, so that a field which tronco has never heard of is written back as it was read.
type element struct {
	XMLName  xml.Name
	Nil      string    `xml:"nil,attr,omitempty"`
	Text     string    `xml:",chardata"`
	Children []element `xml:",any"`
}

func field(name string, value any) element {
	return element{XMLName: xml.Name{Local: name}, Text: fmt.Sprint(value)}
}

func group(name string, children ...element) element {
	return element{XMLName: xml.Name{Local: name}, Children: children}
}

// child returns an empty element for one that is missing.
func (e element) child(name string) element {
	for _, child := range e.Children {
		if child.XMLName.Local == name {
			return child
		}
	}
	return element{}
}

// bare returns an element that was read as it is to be sent: with no namespace, indentation or nulls.
func (e element) bare() element {
	if len(e.Children) == 0 {
		return field(e.XMLName.Local, e.Text)
	}
	bare := group(e.XMLName.Local)
	for _, child := range e.Children {
		if child.Nil != "true" && child.Nil != "1" {
			bare.Children = append(bare.Children, child.bare())
		}
	}
	return bare
}

// withoutPasswords blanks in a message each password that the element has, since a fault may quote its request.
func (e element) withoutPasswords(message string) string {
	if strings.Contains(strings.ToLower(e.XMLName.Local), "password") && e.Text != "" {
		message = strings.ReplaceAll(message, e.Text, "[password]")
	}
	for _, child := range e.Children {
		message = child.withoutPasswords(message)
	}
	return message
}

// call returns an operation's reply. The namespace has a prefix, since the operation's children are in none.
func (c *Client) call(ctx context.Context, service, operation string, parameters ...element) (element, error) {
	asked := group("ws:"+operation, slices.Concat(parameters, []element{group("principal", field("login", c.config.Login), field("password", c.config.Password))})...)
	body, err := xml.Marshal(asked)
	if err != nil {
		return element{}, fmt.Errorf("writing to SipPulse: %w", err)
	}
	body = fmt.Appendf(nil, `%s<soap:Envelope xmlns:soap="%s" xmlns:ws="%s"><soap:Body>%s</soap:Body></soap:Envelope>`, xml.Header, envelopeSpace, serviceSpace, body)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.config.Address+"/SipPulse/"+service, bytes.NewReader(body))
	if err != nil {
		return element{}, fmt.Errorf("calling SipPulse: %w", err)
	}
	request.Header.Set("Content-Type", "text/xml; charset=utf-8")
	request.Header.Set("SOAPAction", `""`)
	if slices.Contains(c.config.Options, BasicAuth) {
		request.SetBasicAuth(c.config.Login, c.config.Password)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return element{}, fmt.Errorf("calling SipPulse's %s: %w", operation, err)
	}
	defer func() { _ = response.Body.Close() }()
	return read(response, operation, asked)
}

func read(response *http.Response, operation string, asked element) (element, error) {
	var envelope element
	decoder := xml.NewDecoder(io.LimitReader(response.Body, maxReplyBytes))
	decoder.CharsetReader = charset.NewReaderLabel
	whole := decoder.Decode(&envelope) == nil // its own error could quote a password
	reply, fault := envelope.child("Body").child(operation+"Response"), envelope.child("Body").child("Fault")
	refusal := fault.child("detail").child("WSException")
	say := func(message string) string {
		runes := []rune(strings.Join(strings.Fields(asked.withoutPasswords(message)), " "))
		return string(runes[:min(len(runes), maxMessage)])
	}
	switch {
	case whole && refusal.XMLName.Local != "":
		return element{}, &remote.Refused{Message: say(cmp.Or(refusal.child("faultMessage").Text, fault.child("faultstring").Text, operation))}
	case whole && fault.XMLName.Local != "":
		return element{}, fmt.Errorf("SipPulse's %s broke off: %s", operation, say(fault.child("faultstring").Text))
	case !whole || response.StatusCode != http.StatusOK || reply.XMLName.Space != serviceSpace:
		return element{}, fmt.Errorf("SipPulse's %s gave status %d, and no reply that can be read", operation, response.StatusCode)
	}
	return reply, nil
}

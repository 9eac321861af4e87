// Package webhook posts to addresses that tenants choose, without letting them reach the carrier's own network.
package webhook

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"syscall"
	"time"
)

const timeout = 15 * time.Second

var errPrivate = errors.New("the address is private or on this machine, and the operator has not allowed it")

// These are neither private nor local by the standard library's word, and are not the public internet either.
// The IPv6 ones carry an IPv4 address inside them.
var notPublic = prefixes("0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "198.18.0.0/15", "240.0.0.0/4",
	"::/96", "64:ff9b::/96", "64:ff9b:1::/48", "2001::/32", "2002::/16", "fec0::/10")

func prefixes(texts ...string) (list []netip.Prefix) {
	for _, text := range texts {
		list = append(list, netip.MustParsePrefix(text))
	}
	return list
}

// Sender is a notify.Sender over HTTP.
type Sender struct {
	allowed []netip.Prefix
	client  *http.Client
}

// NewSender returns a sender that reaches the public internet, and these networks.
func NewSender(allowed []netip.Prefix) *Sender {
	s := &Sender{allowed: allowed}
	// The check is on the address being dialled, so a name that resolves differently later gains nothing.
	dialer := &net.Dialer{Control: func(_, address string, _ syscall.RawConn) error {
		if target, err := netip.ParseAddrPort(address); err != nil || !s.mayReach(target.Addr()) {
			return errPrivate
		}
		return nil
	}}
	s.client = &http.Client{
		Timeout:       timeout,
		Transport:     &http.Transport{DialContext: dialer.DialContext, IdleConnTimeout: time.Minute, MaxResponseHeaderBytes: 64 << 10},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return s
}

func (s *Sender) mayReach(address netip.Addr) bool {
	address = address.Unmap().WithZone("")
	holds := func(network netip.Prefix) bool { return network.Contains(address) }
	return slices.ContainsFunc(s.allowed, holds) || address.IsGlobalUnicast() && !address.IsPrivate() && !slices.ContainsFunc(notPublic, holds)
}

// Check refuses an address that could never be posted to.
func (s *Sender) Check(address string) error {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Hostname() == "" || parsed.Scheme != "https" && parsed.Scheme != "http" {
		return errors.New("must be an address that starts with https://")
	}
	host := strings.TrimSuffix(strings.ToLower(parsed.Hostname()), ".")
	if strings.HasSuffix("."+host, ".localhost") {
		host = "127.0.0.1"
	}
	switch literal, err := netip.ParseAddr(host); {
	case err == nil && !s.mayReach(literal):
		return errPrivate
	case parsed.User != nil:
		return errors.New("must not hold a user or a password; the signature says who is calling")
	case parsed.Scheme == "http" && len(s.allowed) == 0:
		return errors.New("must start with https://, since events hold customers' data")
	}
	return nil
}

// Post sends a body, and returns the reply's status. Redirects are not followed, and the reply's body is not read.
func (s *Sender) Post(ctx context.Context, address string, header http.Header, body []byte) (int, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return 0, errors.New("the address is not valid")
	}
	request.Header = header
	request.Header.Set("User-Agent", "tronco")
	response, err := s.client.Do(request)
	if err != nil {
		return 0, explain(err)
	}
	_ = response.Body.Close() // the status has already said how it went
	return response.StatusCode, nil
}

// explain leaves out the address, which may hold a secret, and the carrier's own addresses.
func explain(err error) error {
	if errors.Is(err, errPrivate) {
		return errPrivate
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return errors.New("the host's name could not be resolved")
	}
	if failed, ok := errors.AsType[*url.Error](err); ok && failed.Timeout() {
		return fmt.Errorf("there was no reply in %v", timeout)
	}
	if failed, ok := errors.AsType[*net.OpError](err); ok {
		return failed.Err
	}
	return errors.Unwrap(err)
}

package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"time"

	"tronco/internal/connector/asaas"
	"tronco/internal/connector/focusnfe"
	"tronco/internal/connector/twilio"
	"tronco/internal/domain/inbox"
	"tronco/internal/platform/database"
	"tronco/internal/platform/remote"
	"tronco/internal/ui/jobs"
)

// Providers are the settings of the outside services. One with no key is not used.
type Providers struct {
	AsaasURL, AsaasKey, AsaasWebhookToken             string
	FocusURL, FocusToken, FocusWebhookToken           string
	TwilioURL, TwilioAccount, TwilioToken, TwilioFrom string
	InboxSecret                                       string
	// Timeout is zero for the usual one.
	Timeout time.Duration
}

func providersFromEnvironment() Providers {
	return Providers{
		AsaasURL: os.Getenv("TRONCO_ASAAS_URL"), AsaasKey: os.Getenv("TRONCO_ASAAS_KEY"), AsaasWebhookToken: os.Getenv("TRONCO_ASAAS_WEBHOOK_TOKEN"),
		FocusURL: os.Getenv("TRONCO_FOCUS_URL"), FocusToken: os.Getenv("TRONCO_FOCUS_TOKEN"), FocusWebhookToken: os.Getenv("TRONCO_FOCUS_WEBHOOK_TOKEN"),
		TwilioURL: os.Getenv("TRONCO_TWILIO_URL"), TwilioAccount: os.Getenv("TRONCO_TWILIO_ACCOUNT"), TwilioToken: os.Getenv("TRONCO_TWILIO_TOKEN"),
		TwilioFrom: os.Getenv("TRONCO_TWILIO_FROM"), InboxSecret: os.Getenv("TRONCO_INBOX_SECRET"),
	}
}

// check leaves no address to a default, so that a key never reaches production or a sandbox by accident.
func (p Providers) check() error {
	const leastSecret = 32
	for _, provider := range [][3]string{{"TRONCO_ASAAS_URL", p.AsaasURL, p.AsaasKey}, {"TRONCO_FOCUS_URL", p.FocusURL, p.FocusToken}, {"TRONCO_TWILIO_URL", p.TwilioURL, p.TwilioToken}} {
		if provider[2] != "" && !isPrivate(provider[1]) {
			return fmt.Errorf("%s must be the provider's address, starting with https://", provider[0])
		}
	}
	for _, secret := range [][2]string{{"TRONCO_ASAAS_WEBHOOK_TOKEN", p.AsaasWebhookToken}, {"TRONCO_FOCUS_WEBHOOK_TOKEN", p.FocusWebhookToken}, {"TRONCO_INBOX_SECRET", p.InboxSecret}} {
		if secret[1] != "" && len(secret[1]) < leastSecret {
			return fmt.Errorf("%s must have at least %d characters", secret[0], leastSecret)
		}
	}
	if p.TwilioToken != "" && (p.TwilioAccount == "" || p.TwilioFrom == "") {
		return errors.New("TRONCO_TWILIO_TOKEN needs TRONCO_TWILIO_ACCOUNT and TRONCO_TWILIO_FROM")
	}
	return nil
}

// isPrivate reports whether nobody on the way could read a key that is sent to an address.
func isPrivate(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" {
		return false
	}
	ip, _ := netip.ParseAddr(parsed.Hostname())
	return parsed.Scheme == "https" || parsed.Scheme == "http" && ip.IsLoopback()
}

func (p Providers) connect(db *database.DB, log *slog.Logger) (connected jobs.Providers) {
	client := func(name string) *http.Client {
		return remote.Client(name, cmp.Or(p.Timeout, remote.Timeout), func(ctx context.Context, call remote.Call) {
			if err := inbox.NoteCall(ctx, db, call); err != nil {
				log.WarnContext(ctx, "a call to a provider was not logged", "provider", name, "error", err.Error())
			}
		})
	}
	if p.AsaasKey != "" {
		connected.Payments = asaas.New(p.AsaasURL, p.AsaasKey, client("asaas"))
	}
	if p.FocusToken != "" {
		connected.Notes = focusnfe.New(p.FocusURL, p.FocusToken, client("focusnfe"))
	}
	if p.TwilioToken != "" {
		connected.SMS = twilio.New(p.TwilioURL, p.TwilioAccount, p.TwilioToken, p.TwilioFrom, client("twilio"))
	}
	return connected
}

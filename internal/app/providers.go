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
	"strings"
	"time"

	"tronco/internal/connector/asaas"
	"tronco/internal/connector/focusnfe"
	"tronco/internal/connector/sippulse"
	"tronco/internal/connector/twilio"
	"tronco/internal/domain/inbox"
	"tronco/internal/domain/provisioning"
	"tronco/internal/domain/sales"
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
	SipPulse                                          sippulse.Config
	// Timeout is zero for the usual one.
	Timeout time.Duration
}

func providersFromEnvironment() Providers {
	return Providers{
		AsaasURL: os.Getenv("TRONCO_ASAAS_URL"), AsaasKey: os.Getenv("TRONCO_ASAAS_KEY"), AsaasWebhookToken: os.Getenv("TRONCO_ASAAS_WEBHOOK_TOKEN"),
		FocusURL: os.Getenv("TRONCO_FOCUS_URL"), FocusToken: os.Getenv("TRONCO_FOCUS_TOKEN"), FocusWebhookToken: os.Getenv("TRONCO_FOCUS_WEBHOOK_TOKEN"),
		TwilioURL: os.Getenv("TRONCO_TWILIO_URL"), TwilioAccount: os.Getenv("TRONCO_TWILIO_ACCOUNT"), TwilioToken: os.Getenv("TRONCO_TWILIO_TOKEN"),
		TwilioFrom: os.Getenv("TRONCO_TWILIO_FROM"), InboxSecret: os.Getenv("TRONCO_INBOX_SECRET"),
		SipPulse: sippulse.Config{
			Address: os.Getenv("TRONCO_SIPPULSE_URL"), Login: os.Getenv("TRONCO_SIPPULSE_LOGIN"), Password: os.Getenv("TRONCO_SIPPULSE_PASSWORD"),
			Options: strings.Fields(strings.ReplaceAll(os.Getenv("TRONCO_SIPPULSE_OPTIONS"), ",", " ")),
		},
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
	return checkSipPulse(p.SipPulse)
}

// checkSipPulse also takes plain HTTP within a private network, since that is how the switch comes.
func checkSipPulse(c sippulse.Config) error {
	if c.Password == "" {
		return nil
	}
	address, err := url.Parse(c.Address)
	if err != nil || address.User != nil || address.RawQuery != "" {
		return errors.New("TRONCO_SIPPULSE_URL must be only an address, such as http://10.0.0.5:8080")
	}
	if ip, _ := netip.ParseAddr(address.Hostname()); !isPrivate(c.Address) && (address.Scheme != "http" || !ip.IsPrivate()) {
		return errors.New("TRONCO_SIPPULSE_URL must start with https://, or with http:// and a private IP address, since each request has the password")
	}
	if c.Login == "" {
		return errors.New("TRONCO_SIPPULSE_PASSWORD needs TRONCO_SIPPULSE_LOGIN")
	}
	for _, option := range c.Options {
		if option != sippulse.BasicAuth && option != sippulse.NationalDIDs {
			return fmt.Errorf("TRONCO_SIPPULSE_OPTIONS has %q, which is neither %s nor %s", option, sippulse.BasicAuth, sippulse.NationalDIDs)
		}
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

// connect gives the switch's guard a pool of its own, since it keeps a connection while the call is logged through another.
func (p Providers) connect(ctx context.Context, db, guardDB *database.DB, log *slog.Logger) (connected jobs.Providers, err error) {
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
	var driver provisioning.Driver
	if p.SipPulse.Password != "" {
		driver = sippulse.New(p.SipPulse, client("sippulse"))
	}
	connected.Switch, err = provisioning.Connect(ctx, guardDB, driver, sippulse.Root(p.SipPulse.Address))
	return connected, err
}

func (p Providers) signing() (methods []sales.Method) {
	if p.InboxSecret != "" {
		methods = append(methods, sales.ByInbox)
	}
	return methods
}

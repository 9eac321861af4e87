package app

import (
	"fmt"
	"strings"
	"testing"

	"tronco/internal/connector/sippulse"
)

func TestProvidersAreChecked(t *testing.T) {
	for want, providers := range map[string]Providers{
		"<nil>":                      {AsaasURL: "https://asaas.example", AsaasKey: "key", FocusURL: "http://127.0.0.1:9", FocusToken: "token", InboxSecret: strings.Repeat("s", 32)},
		"TRONCO_ASAAS_URL":           {AsaasKey: "key"},
		"TRONCO_FOCUS_URL":           {FocusURL: "http://focus.example", FocusToken: "token"},
		"TRONCO_TWILIO_URL":          {TwilioURL: "twilio.example", TwilioToken: "token"},
		"TRONCO_TWILIO_FROM":         {TwilioURL: "https://twilio.example", TwilioToken: "token", TwilioAccount: "AC1"},
		"TRONCO_ASAAS_WEBHOOK_TOKEN": {AsaasWebhookToken: "short"},
		"TRONCO_FOCUS_WEBHOOK_TOKEN": {FocusWebhookToken: "short"},
		"TRONCO_INBOX_SECRET":        {InboxSecret: strings.Repeat("s", 31)},
		"private IP address":         {SipPulse: sippulse.Config{Address: "http://pulse.example:8080", Login: "admin", Password: "secret"}},
		"only an address":            {SipPulse: sippulse.Config{Address: "https://admin:secret@pulse.example", Login: "admin", Password: "secret"}},
		"TRONCO_SIPPULSE_LOGIN":      {SipPulse: sippulse.Config{Address: "http://10.0.0.5:8080", Password: "secret"}},
		"TRONCO_SIPPULSE_OPTIONS":    {SipPulse: sippulse.Config{Address: "https://pulse.example", Login: "admin", Password: "secret", Options: []string{"basic"}}},
	} {
		if got := fmt.Sprint(providers.check()); !strings.Contains(got, want) {
			t.Errorf("want %s, got %s", want, got)
		}
	}
}

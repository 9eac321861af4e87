package app

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"path/filepath"
	"strings"

	"tronco/internal/connector/mail"
	"tronco/internal/connector/storage"
	"tronco/internal/connector/webhook"
	"tronco/internal/domain/tenancy"
	"tronco/internal/platform/sealing"
)

// outside is what a server has besides its database.
type outside struct {
	key      *sealing.Key
	proxies  []netip.Prefix
	webhooks *webhook.Sender
	mail     *mail.Mailer
	dns      tenancy.Resolver
	files    *storage.Bucket
}

func (s Settings) outside(ctx context.Context) (o outside, err error) {
	if err := s.Providers.check(); err != nil {
		return o, err
	}
	if o.key, err = s.key(); err != nil {
		return o, err
	}
	if o.proxies, err = networks("TRONCO_TRUSTED_PROXIES", s.TrustedProxies); err != nil {
		return o, err
	}
	reachable, err := networks("TRONCO_WEBHOOK_NETWORKS", s.WebhookNetworks)
	if err != nil {
		return o, err
	}
	if o.webhooks, o.dns = webhook.NewSender(reachable), s.DNS; o.dns == nil {
		o.dns = net.DefaultResolver
	}
	if s.SMTPURL != "" {
		if o.mail, err = mail.New(s.SMTPURL, s.MailFrom); err != nil {
			return o, fmt.Errorf("TRONCO_SMTP_URL and TRONCO_MAIL_FROM: %w", err)
		}
	}
	o.files, err = s.openFiles(ctx)
	return o, err
}

func (s Settings) openFiles(ctx context.Context) (files *storage.Bucket, err error) {
	if s.Files == "" {
		if s.DataDir == "" {
			return nil, errors.New("there is no folder to keep files in; set TRONCO_DATA_DIR or TRONCO_FILES")
		}
		if s.Files, err = filepath.Abs(filepath.Join(s.DataDir, "files")); err != nil {
			return nil, err
		}
	}
	if files, err = storage.Open(ctx, s.Files); err != nil {
		return nil, fmt.Errorf("TRONCO_FILES: %w", err)
	}
	return files, nil
}

func (s Settings) key() (*sealing.Key, error) {
	switch {
	case s.SecretKey != "":
		return sealing.NewKey(s.SecretKey)
	case s.DataDir == "":
		return nil, errors.New("there is no folder to keep the secret key in; set TRONCO_DATA_DIR or TRONCO_SECRET_KEY")
	}
	return sealing.KeyFile(filepath.Join(s.DataDir, "secret.key"))
}

// networks reads a list of addresses and networks.
func networks(setting, list string) (all []netip.Prefix, err error) {
	for _, text := range strings.Fields(strings.ReplaceAll(list, ",", " ")) {
		network, err := netip.ParsePrefix(text)
		if address, lone := netip.ParseAddr(text); lone == nil {
			network, err = address.Prefix(address.BitLen())
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %q is not an address or a network such as 10.0.0.0/8", setting, text)
		}
		all = append(all, network)
	}
	return all, nil
}

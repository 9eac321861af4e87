// Package mail sends messages through the operator's SMTP server.
package mail

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strconv"

	gomail "github.com/wneessen/go-mail"

	"tronco/internal/domain/identity"
	"tronco/internal/value/calendar"
)

// Mailer is one server and the address that its mail is from.
type Mailer struct {
	client *gomail.Client
	from   string
}

// New reads an address such as smtp://user:password@host:587, which must offer STARTTLS unless it is
// on this machine, or smtps://host for TLS from the start.
func New(address, from string) (*Mailer, error) {
	server, err := url.Parse(address)
	if err != nil || server.Hostname() == "" || server.Scheme != "smtp" && server.Scheme != "smtps" {
		return nil, errors.New("the mail server must be written as smtp://user:password@host:587 or smtps://user:password@host")
	}
	if err := gomail.NewMsg().From(from); err != nil {
		return nil, fmt.Errorf("mail needs an address to be from, and %q is not one", from)
	}
	options := []gomail.Option{gomail.WithPort(gomail.DefaultPortTLS)}
	if server.Scheme == "smtps" {
		options = []gomail.Option{gomail.WithSSL(), gomail.WithPort(gomail.DefaultPortSSL)}
	} else if ip, err := netip.ParseAddr(server.Hostname()); server.Hostname() == "localhost" || err == nil && ip.IsLoopback() {
		options = append(options, gomail.WithTLSPolicy(gomail.NoTLS))
	}
	if port, err := strconv.Atoi(server.Port()); err == nil {
		options = append(options, gomail.WithPort(port))
	}
	if password, ok := server.User.Password(); ok {
		options = append(options, gomail.WithSMTPAuth(gomail.SMTPAuthAutoDiscover), gomail.WithUsername(server.User.Username()), gomail.WithPassword(password))
	}
	client, err := gomail.NewClient(server.Hostname(), options...)
	return &Mailer{client, from}, err
}

const linkText = `Olá,

%s

%s

O endereço vale uma única vez, até %s (horário de Brasília). Se você não esperava esta mensagem, pode ignorá-la.

%s
`

// SendLink mails a user the address at which to set their password.
func (m *Mailer) SendLink(ctx context.Context, link identity.Link, address string) error {
	subject, opening := "Redefina sua senha", "Recebemos um pedido para redefinir a sua senha. Escolha a nova neste endereço:"
	if link.Invitation {
		subject, opening = "Seu acesso está pronto", "Foi criado um acesso para você. Para começar, escolha a sua senha neste endereço:"
	}
	message := gomail.NewMsg()
	if err := errors.Join(message.FromFormat(link.Tenant, m.from), message.To(link.Email)); err != nil {
		return err
	}
	message.Subject(subject + " - " + link.Tenant)
	message.SetBodyString(gomail.TypeTextPlain,
		fmt.Sprintf(linkText, opening, address, link.ExpiresAt.In(calendar.SaoPaulo).Format("02/01/2006 15:04"), link.Tenant))
	return m.client.DialAndSendWithContext(ctx, message)
}

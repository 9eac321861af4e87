package mail

import (
	"bytes"
	"context"
	"errors"
	"html/template"
	"strings"

	gomail "github.com/wneessen/go-mail"

	"tronco/internal/domain/messages"
	"tronco/internal/platform/remote"
)

const (
	pixLabel    = "Pix copia e cola:"
	optOutLabel = "Deixar de receber estas mensagens"
)

var letterPage = template.Must(template.New("letter").Parse(`<!doctype html>
<html lang="pt-BR"><body style="font:16px/1.5 Arial,sans-serif;color:#1f2933;max-width:36em;margin:auto;padding:1em">
<p style="font-size:20px;font-weight:bold;padding-bottom:.5em;border-bottom:3px solid {{or .Brand.Colour "#1f2933"}}">{{.Brand.Name}}</p>
<p style="white-space:pre-line">{{.Body}}</p>
{{with .PixCode}}<p>` + pixLabel + `<br><code style="word-break:break-all">{{.}}</code></p>{{end}}
<p style="font-size:13px;color:#52606d">{{.Brand.Name}} {{.Brand.SupportEmail}} {{.Brand.SupportPhone}}
{{with .OptOut}}<br><a href="{{.}}">` + optOutLabel + `</a>{{end}}</p>
</body></html>
`))

func plainText(letter messages.Letter) string {
	parts := []string{letter.Body}
	if letter.PixCode != "" {
		parts = append(parts, pixLabel+"\n"+letter.PixCode)
	}
	parts = append(parts, strings.TrimSpace(letter.Brand.Name+" "+letter.Brand.SupportEmail+" "+letter.Brand.SupportPhone))
	if letter.OptOut != "" {
		parts = append(parts, optOutLabel+": "+letter.OptOut)
	}
	return strings.Join(parts, "\n\n") + "\n"
}

// SendLetter mails a customer in their reseller's name.
func (m *Mailer) SendLetter(ctx context.Context, letter messages.Letter) error {
	message := gomail.NewMsg()
	err := errors.Join(message.FromFormat(letter.Brand.Name, m.from), message.To(letter.To))
	if letter.Brand.SupportEmail != "" {
		err = errors.Join(err, message.ReplyTo(letter.Brand.SupportEmail))
	}
	if letter.OptOut != "" {
		message.SetGenHeader(gomail.HeaderListUnsubscribe, "<"+letter.OptOut+">")
	}
	_, domain, _ := strings.Cut(m.from, "@")
	message.SetMessageIDWithValue(letter.ID + "@" + domain)
	message.Subject(letter.Subject)
	message.SetBodyString(gomail.TypeTextPlain, plainText(letter))
	if err = errors.Join(err, message.AddAlternativeHTMLTemplate(letterPage, letter)); letter.PDF != nil {
		err = errors.Join(err, message.AttachReader(letter.Number+".pdf", bytes.NewReader(letter.PDF)))
	}
	if err != nil {
		return &remote.Refused{Message: err.Error()}
	}
	err = m.client.DialAndSendWithContext(ctx, message)
	switch failure, ok := errors.AsType[*gomail.SendError](err); {
	case message.IsDelivered():
		return nil // whatever became of the goodbye
	case ok && failure.ErrorCode() >= 500 && failure.Reason != gomail.ErrSMTPMailFrom:
		return &remote.Refused{Message: err.Error()}
	}
	return err
}

package focusnfe

import (
	"encoding/json"
	"fmt"
	"strings"

	"tronco/internal/domain/fiscal"
	"tronco/internal/platform/remote"
	"tronco/internal/value/fault"
)

type reply struct {
	Status         string `json:"status"`
	AuthorityCode  string `json:"status_sefaz"`
	AuthorityWords string `json:"mensagem_sefaz"`
	Key            string `json:"chave"`
	Series         string `json:"serie"`
	Number         string `json:"numero"`
	XMLPath        string `json:"caminho_xml"`
	PDFPath        string `json:"caminho_danfecom"`
}

var verdicts = map[string]fiscal.Verdict{
	"processando_autorizacao": fiscal.Processing,
	"autorizado":              fiscal.Authorised,
	"erro_autorizacao":        fiscal.Rejected,
	"denegado":                fiscal.Rejected,
	"cancelado":               fiscal.Annulled,
}

func (r reply) message() string { return strings.TrimSpace(r.AuthorityCode + " " + r.AuthorityWords) }

func (c *Client) result(r reply) (fiscal.Result, error) {
	verdict, known := verdicts[r.Status]
	if !known {
		return fiscal.Result{}, fmt.Errorf("the note has the unknown status %q", remote.Hide(c.token, r.Status))
	}
	return fiscal.Result{
		Verdict: verdict, Message: remote.Hide(c.token, r.message()), Key: strings.TrimPrefix(r.Key, "NFCom"),
		Series: r.Series, Number: r.Number, XMLPath: r.XMLPath, PDFPath: r.PDFPath,
	}, nil
}

// ParseEvent returns the reference of the note that a webhook is about. The body is not signed, so the rest is left to Read.
func ParseEvent(body []byte) (reference string, err error) {
	var event struct {
		Reference string `json:"ref"`
	}
	if json.Unmarshal(body, &event) != nil || event.Reference == "" {
		return "", fault.New("ref", "is required")
	}
	return event.Reference, nil
}

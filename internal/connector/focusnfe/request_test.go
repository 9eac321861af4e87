package focusnfe

import (
	"testing"
	"time"

	"tronco/internal/domain/fiscal"
	"tronco/internal/value/calendar"
)

func TestSpelling(t *testing.T) {
	content := sample()
	content.IssuedAt, content.Month = time.Date(2027, 2, 1, 1, 30, 0, 5, time.UTC), calendar.Date(2027, 1, 1).Month()
	note := noteFields(content)
	for _, pair := range [][2]any{
		{note["data_emissao"], "2027-01-31T22:30:00-03:00"},
		{note["data_faturamento"], "202701"},
		{reais(5), "0.05"},
		{reais(99_999_999_999), "999999999.99"},
		{percent(0), "0.00"},
		{percent(100_0000), "100.00"},
		{percent(8_1250), "8.1250"},
		{latin1(" Sa\u0303o\tJoão\n– “Dvořák” 🙂 東 ", 60), `São João - "Dvorák" ?`},
		{latin1("ação é já", 7), "ação é"},
	} {
		if pair[0] != pair[1] {
			t.Errorf("got %q, want %q", pair[0], pair[1])
		}
	}
}

func TestKindsOfRecipient(t *testing.T) {
	for _, c := range []struct {
		to                   fiscal.Recipient
		subscriber, taxpayer string
		registration         any
	}{
		{fiscal.Recipient{Document: "52998224725"}, "3", "9", nil},
		{fiscal.Recipient{Document: "11222333000181", StateRegistration: "Isento"}, "1", "9", nil},
		{fiscal.Recipient{Document: "11222333000181", StateRegistration: "110.042.490.114", IsCarrier: true}, "6", "1", "110042490114"},
	} {
		f := fields{}
		f.addRecipient(c.to)
		if f["tipo_assinante"] != c.subscriber || f["indicador_ie_destinatario"] != c.taxpayer || f["inscricao_estadual_destinatario"] != c.registration {
			t.Errorf("%+v: got %v", c.to, f)
		}
	}
}

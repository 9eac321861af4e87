package asaas

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"tronco/internal/value/money"
)

func answering(t *testing.T, status int, body string) *Client {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}))
	t.Cleanup(server.Close)
	return New(server.URL, "s3cret", server.Client())
}

// A field that is given again replaces the usual one.
func paymentWith(fields string) string {
	return `{"id":"pay_1","status":"RECEIVED","value":19.9,"netValue":18.91,"clientPaymentDate":"2026-10-02","paymentDate":"2026-10-05",` + fields + `}`
}

func TestWhatEachStateOfAChargeMeans(t *testing.T) {
	type standing struct {
		paid, late, returned money.Cents
		cancelled            bool
	}
	for fields, want := range map[string]standing{
		`"status":"OVERDUE"`:                      {},
		`"status":"AWAITING_RISK_ANALYSIS"`:       {},
		`"status":"DUNNING_REQUESTED"`:            {},
		`"status":"RECEIVED_IN_CASH"`:             {cancelled: true},
		`"status":"CONFIRMED","paymentDate":null`: {paid: 1990},
		`"status":"DUNNING_RECEIVED"`:             {paid: 1990},
		`"status":"REFUND_REQUESTED"`:             {paid: 1990},
		`"status":"REFUND_IN_PROGRESS"`:           {paid: 1990},
		`"status":"REFUNDED"`:                     {paid: 1990, returned: 1990},
		`"status":"CHARGEBACK_DISPUTE"`:           {paid: 1990, returned: 1990},
		`"status":"AWAITING_CHARGEBACK_REVERSAL"`: {paid: 1990, returned: 1990},
		`"originalValue":19.61`:                   {paid: 1990, late: 29},
		`"originalValue":25`:                      {paid: 1990},
		`"value":1.0E7`:                           {paid: 10_000_000_00},

		`"status":"REFUNDED","refunds":[{"status":"PENDING","value":19.9}]`:                                          {paid: 1990},
		`"status":"REFUNDED","chargeback":{"status":"DONE","value":10},"refunds":[{"status":"DONE","value":1}]`:      {paid: 1990, returned: 1100},
		`"status":"CHARGEBACK_REQUESTED","chargeback":{"value":19.9},"refunds":[{"status":"DONE","value":1}]`:        {paid: 1990, returned: 1990},
		`"refunds":[{"status":"DONE","value":1.15},{"status":"PENDING","value":2},{"status":"CANCELLED","value":3}]`: {paid: 1990, returned: 115},
	} {
		got, err := answering(t, http.StatusOK, paymentWith(fields)).Read(t.Context(), "pay_1")
		if err != nil || (standing{got.Paid, got.Late, got.Returned, got.Cancelled}) != want || got.Paid > 0 && got.PaidOn.String() != "2026-10-02" {
			t.Errorf("%s: got %+v, want %+v (%v)", fields, got, want, err)
		}
	}
}

func TestAChargeThatMakesNoSenseIsAnError(t *testing.T) {
	for fields, want := range map[string]string{
		`"status":"FROZEN"`: `"FROZEN" is unknown`,
		`"id":""`:           "no id",
		`"value":19.901`:    "whole cents",
		`"value":-19.9`:     "whole cents",
		`"value":1e30`:      "whole cents",
		`"netValue":20`:     "after the fee",

		`"refunds":[{"status":"DONE"}]`:           "whole cents",
		`"clientPaymentDate":"","paymentDate":""`: "day of payment",
	} {
		if _, err := answering(t, http.StatusOK, paymentWith(fields)).Read(t.Context(), "pay_1"); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v", fields, err)
		}
	}
}

func TestOneOddChargeDoesNotHideTheOthers(t *testing.T) {
	client := answering(t, http.StatusOK, `{"data":[`+paymentWith(`"status":"FROZEN"`)+","+paymentWith(`"id":"pay_2"`)+`]}`)
	if moved, err := client.Moved(t.Context(), today); len(moved) != 1 || moved[0].ID != "pay_2" || !strings.Contains(fmt.Sprint(err), "pay_1") {
		t.Errorf("got %+v, %v", moved, err)
	}
}

func TestErrorsGiveReasonsAndNeverTheKey(t *testing.T) {
	for _, c := range []struct {
		status     int
		body, want string
		refused    bool
	}{
		{401, `{"errors":[{"description":"s3cret expirou"},{"description":"gere outra"}]}`, "[token] expirou; gere outra", false},
		{403, "<html>s3cret", "Asaas refused the request with status 403", false},
		{429, "", "the provider asks to wait 1m0s", false},
		{502, "s3cret", "the reply of Asaas has status 502", false},
		{200, "{}", "a list from Asaas lacks its entries", false},
		{200, `{"hasMore":true,"data":[]}`, "a list from Asaas lacks its entries", false},
	} {
		if _, err := answering(t, c.status, c.body).Find(t.Context(), "a"); fmt.Sprint(err) != c.want || refused(err) != c.refused {
			t.Errorf("%d %s: got %v", c.status, c.body, err)
		}
	}
}

func TestAnEventNeedsAnIDButNoPayment(t *testing.T) {
	if event, charge, err := ParseEvent([]byte(`{"id":"evt_1&2","event":"TRANSFER_DONE","transfer":{"id":"t"}}`)); event != "evt_1&2" || charge != "" || err != nil {
		t.Errorf("got %q, %q, %v", event, charge, err)
	}
	for _, body := range []string{"", "[]", `{"payment":{"id":"pay_1"}}`} {
		if _, _, err := ParseEvent([]byte(body)); err == nil {
			t.Errorf("%q was read", body)
		}
	}
}

package asaas

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"tronco/internal/connector/asaas/asaastest"
	"tronco/internal/domain/collection"
	"tronco/internal/platform/remote"
	"tronco/internal/platform/remote/remotetest"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
	"tronco/internal/value/money"
	"tronco/internal/value/taxid"
)

var today = calendar.DayOf(time.Now())

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func imitation(t *testing.T) (*asaastest.Server, *Client) {
	t.Helper()
	server := asaastest.New(t)
	server.SetToday(today)
	return server, New(server.URL, server.Key, http.DefaultClient)
}

func order(reference string, amount money.Cents) collection.Order {
	return collection.Order{
		Reference: reference, Description: "Telefonia de março", PayerName: "Padaria São João", PayerDocument: taxid.Complete("112223330001"),
		Amount: amount, Due: today + 10, Fine: 2 * money.Scale, Interest: money.Scale / 2,
	}
}

func create(t *testing.T, client *Client, reference string) string {
	t.Helper()
	charge, err := client.Create(t.Context(), order(reference, 100_10))
	must(t, err)
	return charge.ID
}

func ids(charges []collection.ProviderCharge) (ids []string) {
	for _, charge := range charges {
		ids = append(ids, charge.ID)
	}
	return ids
}

func refused(err error) bool { return errors.As(err, new(*remote.Refused)) }

func TestAChargeFromCreationToCancellation(t *testing.T) {
	_, client := imitation(t)
	if key := os.Getenv("TRONCO_TEST_ASAAS_KEY"); key != "" {
		client = New("https://api-sandbox.asaas.com", key, remote.Client("asaas", remote.Timeout, func(context.Context, remote.Call) {}))
	}
	ctx, reference := t.Context(), "test-"+rand.Text()
	first, second := create(t, client, reference), create(t, client, reference)
	create(t, client, reference+"-other")
	if found, err := client.Find(ctx, reference); err != nil || !slices.Equal(ids(found), []string{first, second}) {
		t.Errorf("found %+v, %v", found, err)
	}
	if got, err := client.Read(ctx, first); err != nil || got.Link == "" || got != (collection.ProviderCharge{ID: first, Reference: reference, Link: got.Link}) {
		t.Errorf("read %+v, %v", got, err)
	}
	ways, err := client.Ways(ctx, first)
	if err != nil || !strings.HasPrefix(ways.PixCode, "000201") || len(ways.BoletoLine) != 47 || len(ways.Barcode) != 44 || ways.Barcode[9:19] != "0000010010" {
		t.Errorf("the ways are %+v, %v", ways, err)
	}
	must(t, client.Cancel(ctx, first))
	must(t, client.Cancel(ctx, first))
	if got, err := client.Read(ctx, first); err != nil || !got.Cancelled {
		t.Errorf("read %+v, %v", got, err)
	}
	if found, err := client.Find(ctx, reference); err != nil || !slices.Equal(ids(found), []string{second}) {
		t.Errorf("found %+v, %v", found, err)
	}
	if moved, err := client.Moved(ctx, today-1); err != nil || slices.Contains(ids(moved), second) {
		t.Errorf("moved %+v, %v", moved, err)
	}
	for _, unknown := range []string{"pay_0", ""} {
		if _, err := client.Read(ctx, unknown); !errors.Is(err, fault.NotFound) {
			t.Errorf("reading %q: %v", unknown, err)
		}
	}
	small, late := order(reference, client.Least()-1), order(reference, client.Least())
	late.Due = today - 1
	for _, bad := range []collection.Order{small, late} {
		if _, err := client.Create(ctx, bad); !refused(err) {
			t.Errorf("creating %+v: %v", bad, err)
		}
	}
}

func TestAnOrderReachesAsaasWithItsTermsAndOneSilentPayer(t *testing.T) {
	server, client := imitation(t)
	create(t, client, "a")
	long := order("b", 1_234_567_89)
	long.Description = strings.Repeat("ç", 501)
	made, err := client.Create(t.Context(), long)
	must(t, err)
	if got := server.Charges()[1]; got != (asaastest.Charge{ID: made.ID, Reference: "b", Description: strings.Repeat("ç", 500), Amount: long.Amount}) {
		t.Errorf("got %+v", got)
	}
	var terms struct{ BillingType, DueDate, Fine, Interest any }
	must(t, client.callPayment(t.Context(), http.MethodGet, made.ID, "", &terms))
	if got, want := fmt.Sprint(terms), "{UNDEFINED "+long.Due.String()+" map[type:PERCENTAGE value:2] map[value:0.5]}"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	var payers struct {
		Data []struct{ NotificationDisabled bool }
	}
	must(t, client.call(t.Context(), http.MethodGet, "/customers", nil, &payers))
	if len(payers.Data) != 1 || !payers.Data[0].NotificationDisabled {
		t.Errorf("the payers are %+v", payers)
	}
}

func TestMoneyComesAndGoesBack(t *testing.T) {
	server, client := imitation(t)
	id, events := create(t, client, "a"), map[string]bool{}
	check := func(body string, returned money.Cents) {
		t.Helper()
		event, about, err := ParseEvent([]byte(body))
		if err != nil || about != id || events[event] {
			t.Errorf("the event is %q about %q, %v", event, about, err)
		}
		events[event] = true
		got, err := client.Read(t.Context(), id)
		want := collection.ProviderCharge{ID: id, Reference: "a", Link: got.Link, Paid: 102_43, Late: 2_33, Fee: 99, PaidOn: today, Returned: returned}
		if err != nil || got != want {
			t.Errorf("got %+v, want %+v (%v)", got, want, err)
		}
	}
	check(server.Pay(id, 102_43, today), 0)
	if err := client.Cancel(t.Context(), id); !refused(err) {
		t.Errorf("cancelling: %v", err)
	}
	if ways, err := client.Ways(t.Context(), id); err != nil || ways != (collection.Ways{}) {
		t.Errorf("the ways are %+v, %v", ways, err)
	}
	check(server.Refund(id, 29), 29)
	check(server.Chargeback(id), 102_43)
	check(server.Overturn(id), 29)
	check(server.Refund(id, 102_14), 102_43)
}

func TestMovedFindsNewPaymentsAndOldOnesThatChanged(t *testing.T) {
	server, client := imitation(t)
	paid := func(on calendar.Day) string {
		id := create(t, client, "a")
		server.Pay(id, 100_10, on)
		return id
	}
	create(t, client, "unpaid")
	paid(today - 1)
	server.SetToday(today - 30)
	refunded, chargedBack, overturned, partly := paid(today-40), paid(today-40), paid(today-40), paid(today-40)
	server.Refund(refunded, 100_10)
	server.Chargeback(chargedBack)
	server.Chargeback(overturned)
	server.SetToday(today)
	server.Overturn(overturned)
	server.Refund(partly, 1)
	want := []string{refunded, chargedBack, overturned, partly}
	for range pageSize + 1 {
		want = append(want, paid(today))
	}
	if moved, err := client.Moved(t.Context(), today); err != nil || !slices.Equal(ids(moved), want) {
		t.Errorf("got %v, want %v (%v)", ids(moved), want, err)
	}
	server.Fail("GET /v3/financialTransactions", remotetest.Error)
	if moved, err := client.Moved(t.Context(), today); err == nil || len(moved) != len(want)-2 {
		t.Errorf("with no statement, got %d charges and %v", len(moved), err)
	}
}

func TestAFailureSaysWhetherTheChargeMayExist(t *testing.T) {
	server, client := imitation(t)
	server.Fail("POST /v3/payments", remotetest.Throttle, remotetest.Error, remotetest.HangAfter)
	_, err := client.Create(t.Context(), order("a", 500))
	if busy, ok := errors.AsType[*remote.Busy](err); !ok || busy.Wait != time.Second {
		t.Errorf("throttled: %v", err)
	}
	if _, err = client.Create(t.Context(), order("a", 500)); err == nil || refused(err) || len(server.Charges()) != 0 {
		t.Errorf("after an error: %v, %v", err, server.Charges())
	}
	ctx, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	go func() {
		for len(server.Charges()) == 0 && ctx.Err() == nil {
			time.Sleep(time.Millisecond)
		}
		giveUp()
	}()
	if _, err = client.Create(ctx, order("a", 500)); !errors.Is(err, context.Canceled) {
		t.Errorf("hanging: %v", err)
	}
	if found, err := client.Find(t.Context(), "a"); err != nil || len(found) != 1 {
		t.Errorf("found %v, %v", found, err)
	}
	if _, err = New(server.URL, "wrong", http.DefaultClient).Ways(t.Context(), server.Charges()[0].ID); refused(err) || fmt.Sprint(err) != "Chave de API inválida." {
		t.Errorf("with a wrong key: %v", err)
	}
}

package phone

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nyaruka/phonenumbers"
)

func TestDialForms(t *testing.T) {
	for kind, forms := range map[Kind]string{
		Landline: "+551130001000 551130001000 1130001000 01130001000 0211130001000 30001000 40041234 5540041234" +
			" 5532201234 555532201234 553211130001000 1111321551130001000 sip:1130001000@host;user=phone <sip:+551130001000@10.0.0.1> (11)3000-1000 1130001000f",
		Mobile:        "+5511999991000 5511999991000 11999991000 011999991000 02111999991000 999991000 55991234567 5555991234567 5532111999991000 1170001000",
		Emergency:     "190 192 193 112 911 100 180",
		TollFree:      "08007771234 0800777123 +558007771234 5508007771234",
		Collect:       "909030001000 9090999991000 90211130001000 902111999991000",
		Service:       "03001234567 03031234567 05001234567 09001234567 102 1052 10315",
		International: "+14155550123 002114155550123 0021351210000000",
		Unknown:       "2030001000 1160001000 11899991000 99991000 1500 99 s 77551130001000 +5520999991000 553001130001000 0 00 +",
	} {
		for form := range strings.FieldsSeq(forms) {
			if got := Parse(Dialled(form)); got.Kind != kind {
				t.Errorf("%s is kind %d, want %d", form, got.Kind, kind)
			}
		}
	}
}

func TestAnAddressWithNoUserHasNoNumber(t *testing.T) {
	for _, address := range []string{"sip:proxy.example", "proxy.example.com.br", "sip:192.0.2.10:5060", "sip:proxy.example;transport=udp", ""} {
		if got := Dialled(address); got != "" {
			t.Errorf("%s gives %q", address, got)
		}
	}
}

func TestAreaCodesAndShapesAgreeWithLibphonenumber(t *testing.T) {
	kinds := map[phonenumbers.PhoneNumberType]Kind{phonenumbers.FIXED_LINE: Landline, phonenumbers.MOBILE: Mobile}
	areaCodes := 0
	for code := 10; code <= 99; code++ {
		for _, local := range []string{"21234567", "31234567", "41234567", "51234567", "61234567", "71234567", "81234567", "981234567", "881234567"} {
			number := fmt.Sprintf("+55%d%s", code, local)
			parsed, err := phonenumbers.Parse(number, "BR")
			if err != nil {
				t.Fatal(err)
			}
			if got, want := Parse(number).Kind, kinds[phonenumbers.GetNumberType(parsed)]; got != want && got != Service {
				t.Errorf("%s is kind %d, and %d in libphonenumber", number, got, want)
			}
		}
		if Parse(fmt.Sprintf("%d31234567", code)).Kind == Landline {
			areaCodes++
		}
	}
	if areaCodes != 67 {
		t.Errorf("%d area codes, want 67", areaCodes)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"sip:+5511999991000@host", "0211130001000", "9090999991000", "1111321551130001000", "<tel:190>"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		number := Parse(Dialled(text))
		if number.Country == "+55" && Parse(number.String()) != number {
			t.Errorf("%q is %+v, which does not read back", text, number)
		}
	})
}

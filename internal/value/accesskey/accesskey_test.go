package accesskey_test

import (
	"strings"
	"testing"

	"tronco/internal/value/accesskey"
)

const (
	model55 = "52060433009911002506550120000007800267301615"
	model62 = "35270112ABC34501DE35620010000000011012345676"
)

func TestCheckDigit(t *testing.T) {
	zeros := strings.Repeat("0", 42)
	// The last three leave remainders of 0, 1 and 10.
	for _, key := range []string{model55, model62, zeros + "00", zeros + "60", zeros + "51"} {
		if got := accesskey.CheckDigit(key[:43]); got != key[43] {
			t.Errorf("%s: got %c", key, got)
		}
	}
}

func TestAKeyNamesItsIssuer(t *testing.T) {
	key, err := accesskey.Parse(model62)
	if err != nil || key.Issuer() != "12ABC34501DE35" {
		t.Fatalf("got %q, %v", key, err)
	}
}

func TestParseRefuses(t *testing.T) {
	complete := func(first43 string) string { return first43 + string(accesskey.CheckDigit(first43)) }
	for name, text := range map[string]string{
		"nothing":                "",
		"another model":          model55,
		"a wrong digit":          model62[:43] + "7",
		"too few":                model62[:43],
		"too many":               model62 + "0",
		"a prefix":               "NFCom" + model62,
		"small letters":          complete(strings.ToLower(model62[:43])),
		"a letter in the number": complete(model62[:30] + "A" + model62[31:43]),
	} {
		if _, err := accesskey.Parse(text); err == nil || err.Error() != "is not a valid NFCom access key" {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

package taxid

import "testing"

func TestParse(t *testing.T) {
	for text, want := range map[string]ID{
		"529.982.247-25":     "52998224725",
		"123.456.789-09":     "12345678909",
		"00.000.000/0001-91": "00000000000191",
		"11.222.333/0001-81": "11222333000181",
		"12.ABC.345/01DE-35": "12ABC34501DE35",
		"12abc34501de35":     "12ABC34501DE35",
	} {
		if got, err := Parse(text); err != nil || got != want {
			t.Errorf("%q gives %q, %v", text, got, err)
		}
	}
	for _, bad := range []string{"529.982.247-26", "11.222.333/0001-80", "12.ABC.345/01DE-53", "12.ABC.345/01DE-00", "111.111.111-11", "00000000000000", "5299822472A", "123", ""} {
		if got, err := Parse(bad); err == nil {
			t.Errorf("%q was accepted as %s", bad, got)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("12.ABC.345/01DE-35")
	f.Fuzz(func(t *testing.T, text string) {
		if id, err := Parse(text); err == nil && (!id.Valid() || len(id) != 11 && len(id) != 14) {
			t.Errorf("%q gives %q", text, id)
		}
	})
}

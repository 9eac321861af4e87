package pix

import (
	"strings"
	"testing"

	"tronco/internal/value/fault"
)

func TestCodes(t *testing.T) {
	fulano := Receiver{"123e4567-e12b-12d1-a456-426655440000", "Fulano de Tal", "BRASILIA"}
	for got, want := range map[string]string{
		fulano.Code(0, ""):                       "00020126580014br.gov.bcb.pix0136123e4567-e12b-12d1-a456-4266554400005204000053039865802BR5913Fulano de Tal6008BRASILIA62070503***63041D3D",
		fulano.Code(123450, "FAT-202701-000123"): "00020126580014br.gov.bcb.pix0136123e4567-e12b-12d1-a456-42665544000052040000530398654071234.505802BR5913Fulano de Tal6008BRASILIA62190515FAT202701000123630453B7",
	} {
		if got != want {
			t.Errorf("\n got %s\nwant %s", got, want)
		}
	}
	if sum := checksum("123456789"); sum != 0x29B1 {
		t.Errorf("the checksum is %04X", sum)
	}
	long := Receiver{"12.abc.345/01de-35", "Comunicação São João do Brasil Ltda.", "São José dos Campos"}.Code(5, "INV-000001")
	if want := "011412ABC34501DE3552040000530398654040.055802BR5925Comunicacao Sao Joao do B6015Sao Jose dos Ca62130509INV000001"; !strings.Contains(long, want) {
		t.Errorf("got %s", long)
	}
}

func TestKeysAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]string{
		"529.982.247-25": "52998224725", "+55 (11) 99999-0000": "+5511999990000", "Pix@Example.com": "pix@example.com",
		"123E4567-E12B-12D1-A456-426655440000": "123e4567-e12b-12d1-a456-426655440000", "11999990000": "", "pix": "", "529.982.247-26": "",
	} {
		var faults fault.List
		receiver := Receiver{typed, "A", "B"}
		if receiver.Check(&faults, ""); receiver.key() != want || (faults == nil) != (want != "") {
			t.Errorf("%q is read as %q, with the faults %v", typed, receiver.key(), faults)
		}
	}
}

package ofx

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"
)

// The first entry is on line 6.
func file(entries ...string) string {
	return "OFXHEADER:100\nCHARSET:1252\n<OFX><BANKMSGSRSV1><STMTTRNRS><STMTRS><CURDEF>BRL\n" +
		"<BANKACCTFROM><BANKID>0237<BRANCHID>1234<ACCTID>56789-0</BANKACCTFROM>\n<BANKTRANLIST>\n" + strings.Join(entries, "") +
		"</BANKTRANLIST><LEDGERBAL><BALAMT>.<DTASOF>00000000</LEDGERBAL></STMTRS></STMTTRNRS></BANKMSGSRSV1></OFX>\n"
}

func entry(day, amount, memo string) string {
	return "<STMTTRN><TRNTYPE>OTHER<DTPOSTED>" + day + "<TRNAMT>" + amount + "<FITID>0<MEMO>" + memo + "</STMTTRN>\n"
}

func read(t *testing.T, content string) Statement {
	t.Helper()
	statement, err := Read(strings.NewReader(content))
	if err != nil {
		t.Fatalf("%v in %s", err, content)
	}
	return statement
}

var plain = file(entry("20261005", "1234.50", "PIX JOÃO & CIA"))

const xml = `<?xml version="1.0" encoding="UTF-8"?><?OFX OFXHEADER="200"?>
<OFX><BANKMSGSRSV1><STMTTRNRS><STMTRS>
<BANKACCTFROM><BANKID>237</BANKID><BRANCHID>1234</BRANCHID><ACCTID>56789-0</ACCTID></BANKACCTFROM>
<BANKTRANLIST><!-- <STMTTRN> --><STMTTRN>
  <DTPOSTED>20261005</DTPOSTED><TRNAMT>1234.5</TRNAMT><NAME/><MEMO><![CDATA[PIX JOÃO & CIA]]></MEMO>
  <BANKACCTTO><BANKID>1</BANKID><ACCTID>2</ACCTID></BANKACCTTO>
</STMTTRN></BANKTRANLIST></STMTRS></STMTTRNRS></BANKMSGSRSV1></OFX>`

func TestEverySpellingGivesTheSameStatement(t *testing.T) {
	want := read(t, plain)
	// Fingerprints are stored, so a change in them would bring old entries in again.
	if got := fmt.Sprint(want); got != "{237/1234/56789-0 [{738899d8eac8b1088816 2026-10-05 123450 PIX JOÃO & CIA}]}" {
		t.Fatalf("got %s", got)
	}
	for _, change := range [][2]string{
		{plain, xml}, {"OFXHEADER", "\ufeffOFXHEADER"}, {"\n", "\r\n"}, {"\n", ""}, {"</STMTTRN>", ""}, {"STMTTRN>", "stmttrn>"}, {"TRNAMT", "TrnAmt"},
		{"Ã", "\xc3"}, {"Ã", "A\u0303"}, {"Ã", "&#195;"}, {"&", "&amp;"}, {"PIX ", "  PIX \t "}, {"<MEMO>PIX ", "<NAME>PIX<MEMO>"}, {"<MEMO>", "<NAME>PIX JO<MEMO>"},
		{"1234.50", "   1234,50 "}, {"1234.50", "+1.234,50"}, {"1234.50", "0001234.5000"}, {"FITID>0", "FITID>77"},
		{"20261005", "20261005120000"}, {"20261005", "20261005000000[0:GMT]"}, {"20261005", "20261005235959.000[-3:BRT]"},
	} {
		if got := read(t, strings.ReplaceAll(plain, change[0], change[1])); !reflect.DeepEqual(got, want) {
			t.Errorf("with %q: got %v", change[1], got)
		}
	}
}

func TestOnlyMoneyThatCameInIsKept(t *testing.T) {
	statement := read(t, file(
		entry("00000000", "900,00", "Saldo Anterior"), entry("20261005", "900,00", "S A L D O"), entry("20261005", "900,00", "SALDO TOTAL DISPONÍVEL DIA"),
		entry("20261005", "-530,86", "TARIFA"), entry("20261005", ".", "AVISO"), entry("20261005", "0.00", "AVISO"),
		entry("20261005", "0,01", "Saldo da fatura 12"), entry("20261005", "7", "A&REGINA < 5"),
	))
	if got := statement.Entries; len(got) != 2 || got[0].Amount != 1 || got[1].Amount != 700 || got[1].Memo != "A&REGINA < 5" {
		t.Errorf("got %v", got)
	}
}

func TestFingerprintsHoldAcrossExportsAndTellTwinsApart(t *testing.T) {
	before, twin, other := entry("20261004", "10.00", "PIX"), entry("20261005", "10.00", "PIX"), entry("20261005", "10.00", "TED")
	first, second := read(t, file(before, twin)).Entries, read(t, file(other, twin, twin)).Entries
	elsewhere := read(t, strings.Replace(file(twin), "56789-0", "11111-1", 1)).Entries
	distinct := map[string]bool{}
	for _, e := range append(append(elsewhere, first...), second...) {
		distinct[e.Fingerprint] = true
	}
	if first[1] != second[1] || len(distinct) != 5 {
		t.Errorf("got %v, %v and %v", first, second, elsewhere)
	}
}

func TestAnUnreadableFileIsRefusedWithItsLine(t *testing.T) {
	for _, c := range [][3]string{
		{plain, "data;valor\n05/10/2026;10,00", "line 1: the file is not OFX"},
		{plain, "<OFX>\n</OFX>", "line 2: the file ends with no bank statement"},
		{plain, plain + plain, "line 10: only one statement"},
		{"<STMTRS>", "<CCSTMTRS>", "line 3: only one statement, of a bank account"},
		{"</OFX>", "", "line 7: the file ends before </OFX>"},
		{"BRL", "USD", `line 3: the statement is in "USD"`},
		{"56789-0", "", "line 3: the statement names no account"},
		{"1234.50", "1.234", `line 6: TRNAMT "1.234"`},
		{"1234.50", "1,234", `line 6: TRNAMT "1,234"`},
		{"1234.50", "12.50 D", `line 6: TRNAMT "12.50 D"`},
		{"1234.50", "", `line 6: TRNAMT ""`},
		{"1234.50", "1000000000.01", "line 6: TRNAMT"},
		{"1234.50", "1\n<TRNAMT>2", "line 7: TRNAMT is given twice"},
		{"<TRNAMT>1234.50", "", "line 6: the entry has no amount"},
		{"<DTPOSTED>20261005", "", "line 6: the entry has no date"},
		{"20261005", "00000000", `line 6: DTPOSTED "00000000"`},
		{"20261005", "20260231", `line 6: DTPOSTED "20260231"`},
		{"OTHER", "DEBIT", "line 6: the DEBIT of 1234.50 has no minus sign"},
		{"<STMTTRN>", "", "line 6: TRNAMT is outside any entry"},
		{"PIX", strings.Repeat(" ", MaxBytes), "over the limit of 32 MiB"},
	} {
		if _, err := Read(strings.NewReader(strings.Replace(plain, c[0], c[1], 1))); !strings.Contains(fmt.Sprint(err), c[2]) {
			t.Errorf("got %v, want %s", err, c[2])
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(xml)
	f.Add(file(entry("20261005", "1,00", "\xe7&#0;"), entry("20261005", "1,00", "\xe7&#0;")))
	f.Fuzz(func(t *testing.T, content string) {
		statement, err := Read(strings.NewReader(content))
		if err != nil && !strings.HasPrefix(err.Error(), "line ") {
			t.Errorf("%v names no line", err)
		}
		seen := map[string]bool{}
		for _, e := range statement.Entries {
			if e.Amount <= 0 || e.Day == 0 || seen[e.Fingerprint] || !utf8.ValidString(e.Memo) || strings.ContainsRune(e.Memo, 0) {
				t.Errorf("got %+v", e)
			}
			seen[e.Fingerprint] = true
		}
	})
}

package cdrfile_test

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"tronco/internal/connector/cdrfile"
	"tronco/internal/domain/rating"
	"tronco/internal/platform/dbtest"
	"tronco/internal/platform/table"
)

// read returns a line for each row: a call, or why it was rejected. A fault of the file is the last line.
func read(tb testing.TB, source rating.Source, content string) (lines []string, calls []rating.Call) {
	tb.Helper()
	file, err := table.Open("-", strings.NewReader(content))
	dbtest.Must(tb, err)
	defer func() { dbtest.Must(tb, file.Close()) }()
	source.TimeZone = cmp.Or(source.TimeZone, "UTC")
	reader, err := cdrfile.Open(file, source)
	if err != nil {
		return []string{"file: " + err.Error()}, nil
	}
	defer func() { dbtest.Must(tb, reader.Close()) }()
	for {
		var (
			call      rating.Call
			rejection *rating.Rejection
		)
		switch err := reader.Read(&call); {
		case errors.Is(err, io.EOF):
			return lines, calls
		case errors.As(err, &rejection):
			lines = append(lines, err.Error())
		case err != nil:
			return append(lines, "file: "+err.Error()), calls
		default:
			calls = append(calls, call)
			lines = append(lines, fmt.Sprintf("%s %s %s %ds to %s outbound=%t",
				call.ID, call.Account, call.StartedAt.UTC().Format(time.DateTime), call.Seconds, call.Number, call.Outbound))
		}
	}
}

// expect checks that each row read contains the text wanted for it.
func expect(t *testing.T, source rating.Source, content string, want ...string) {
	t.Helper()
	got, _ := read(t, source, content)
	matches := len(got) == len(want)
	for i := 0; matches && i < len(got); i++ {
		matches = strings.Contains(got[i], want[i])
	}
	if !matches {
		t.Errorf("%.300q\n gives %q\n want  %q", content, got, want)
	}
}

var (
	sippulse   = rating.Source{Format: rating.SipPulse}
	asterisk   = rating.Source{Format: rating.Asterisk}
	freeswitch = rating.Source{Format: rating.FreeSWITCH}
)

const (
	pulseHeader = "id,accountcode,call_start_time,duration,duration_block,service,service_type,dst_uri,rate,price,src_ip\n"
	pulseRows   = "8800005,joão@x,2026-09-05 08:43:27,29,60,pstn,LDN,sip:5511970324091@h,0.197,2.36,192.0.2.1\n" +
		"8800006,ana@x,2026-09-06 10:00:00,1234,1260,did,LDN,sip:551130001000@h,0.1,0.20,192.0.2.1\n"
)

func TestFilesAsPeopleSaveThemGiveTheSameCalls(t *testing.T) {
	const clean = pulseHeader + pulseRows
	_, want := read(t, sippulse, clean)
	if len(want) != 2 || want[0].Rate.Int64 != 197_000 || want[0].Price.Int64 != 2_360_000 || want[0].DurationBlock.Int32 != 60 ||
		want[0].SourceIP != "192.0.2.1" || want[0].ServiceType != "LDN" || want[0].Line != 2 || !want[0].Outbound || want[1].Outbound {
		t.Fatalf("the clean file gives %+v", want)
	}
	replaced := func(oldAndNew ...string) string { return strings.NewReplacer(oldAndNew...).Replace(clean) }
	for name, content := range map[string]string{
		"semicolons and decimal commas": replaced(",0.197,2.36,", ";0,197;2,36;", ",0.1,0.20,", ";0,1;0,20;", ",", ";"),
		"a title":                       "Relatório de chamadas\nGerado em:,01/10/2026 08:00:00\n\n" + clean,
		"empty rows":                    replaced("\n", "\n\n,,,,,,,,,,\n"),
		"a byte-order mark and CRLF":    "\ufeff" + replaced("\n", "\r\n"),
		"Latin-1":                       replaced("ã", "\xe3"),
		"capitals":                      strings.ToUpper(clean),
		"column names as words":         replaced("call_start_time", "Call Start Time", "pstn", " PSTN "),
		"day-first dates":               replaced("2026-09-05", "05/09/2026", "2026-09-06", "06/09/2026"),
		"numbers with a point":          replaced("8800005", "8800005.0", ",29,", ",29.0,", "8800006", `"8,800,006"`),
		"two files joined":              strings.Replace(clean, "8800006", pulseHeader+"8800006", 1),
		"xlsx":                          workbook(t, 1234),
	} {
		rows, got := read(t, sippulse, content)
		for i := range min(len(got), len(want)) {
			got[i].Line = want[i].Line
		}
		if len(rows) != len(want) || fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("with %s\n got  %+v\n want %+v", name, got, want)
		}
	}
}

func workbook(t *testing.T, seconds any) string {
	t.Helper()
	book := excelize.NewFile()
	for i, row := range [][]any{
		{"Chamadas de setembro"},
		{"id", "accountcode", "call_start_time", "duration", "duration_block", "service", "service_type", "callee", "rate", "price", "src_ip", "note"},
		{8800005, "joão@x", time.Date(2026, 9, 5, 8, 43, 27, 0, time.UTC), 29, 60, "pstn", "LDN", 5511970324091, 0.197, 2.36, "192.0.2.1"},
		{8800006, "ana@x", "2026-09-06 10:00:00", seconds, 1260, "did", "LDN", "551130001000", 0.1, 0.2, "192.0.2.1"},
	} {
		dbtest.Must(t, book.SetSheetRow("Sheet1", fmt.Sprintf("A%d", 2*i+1), &row))
	}
	_, err := book.NewSheet("Notas")
	dbtest.Must(t, errors.Join(err, book.SetCellStr("Notas", "A1", "Conferido")))
	content, err := book.WriteToBuffer()
	dbtest.Must(t, err)
	return content.String()
}

const short = "id,accountcode,call_start_time,duration,callee\n"

func TestWhatIsAmbiguousIsNamed(t *testing.T) {
	expect(t, sippulse, short+"1,a,09/05/2026 10:00:00,5,190\n2,a,09/13/2026 10:00:00,5,190", `file: line 3: "09/13/2026 10:00:00" has its month first`)
	expect(t, sippulse, short+"1,a,9/5/2026 10:00:00,5,190", "may have its day or its month first; set the source's date_order")
	expect(t, sippulse, short+"1,a,09/05/2026 10:00:00,5,190\n2,a,09/06/2026 10:00:00,5,190\n3,a,09/07/2026 10:00:00,5,190", "may have its day or")
	expect(t, sippulse, short+"1,a,5/9/2026 10:00:00,5,190\n2,a,13/9/2026 10:00:00,5,190", "2026-09-05", "2026-09-13")
	expect(t, rating.Source{Format: rating.SipPulse, DateOrder: rating.MonthFirst}, short+"1,a,9/5/2026 10:00:00,5,190", "2026-09-05")

	expect(t, sippulse, short+"1,a,2026-09-05 10:00:00,1.234,190\n2,a,2026-09-05 10:00:00,59,190", `line 2: the talk time "1.234" may be 1 or 1234 seconds`, "59s")
	expect(t, sippulse, short+"1,a,2026-09-05 10:00:00,1.234,190\n2,a,2026-09-05 10:00:00,30.400,190", " 1s", " 30s")
	expect(t, sippulse, workbook(t, "1,234"), "29s", `may be 1 or 1234 seconds; save the file with no thousands separator (in the sheet "Sheet1")`)
	expect(t, sippulse, short+"1,192.168.100.200,2026-09-05 10:00:00,5,551.130.001.000", "1 192.168.100.200 2026-09-05 10:00:00 5s to 551130001000")
	expect(t, sippulse, short+"1,a,05/09/2026 10:00,5,190", "has no seconds")
	expect(t, sippulse, short+"1,a,2026-09-05 10:00:00,5,5.51197E+12", "has lost digits")
}

func TestUnreadableRowsAreRejectedAndTheOthersGoOn(t *testing.T) {
	expect(t, sippulse, short+strings.Join([]string{
		",a,2026-09-05 10:00:00,5,190",
		"2,a,2026-02-30 10:00:00,5,190",
		"3,a,2026-09-05 10:00:00,abc,190",
		"4,a,2026-09-05 10:00:00,-5,190",
		"5,a,2026-09-05 10:00:00,5",
		"6,a,2026-09-05 10:00:00,5,9,190",
		"7,a,2026-09-05 10:00:00,00:01:05,190",
	}, "\n"), "line 2: the call has no id", "does not exist", "not a number of seconds", "not a number of seconds", "has 4 columns", "has 6 columns", "65s")
}

func TestSipPulseNumberAndDirection(t *testing.T) {
	expect(t, sippulse, "id,accountcode,call_start_time,duration,service,dst_uri,callee\n"+
		"1,a,2026-09-05 10:00:00,5,timeout,sip:111@h,222\n2,a,2026-09-05 10:00:00,5,,sip:111@h,222\n3,a,2026-09-05 10:00:00,5,net,sip:111@h,222",
		"to 222 outbound=true", "outbound=true", "outbound=false")
	expect(t, sippulse, "id,accountcode,call_start_time,duration,dst_uri\n1,a,2026-09-05 10:00:00,5,sip:proxy.example", "to  outbound")
}

func asteriskRow(channel, dstChannel, outcome, tail string) string {
	return fmt.Sprintf(`"","1500","1130001000","out","""Jos%s"" <1500>","%s","%s","Dial","SIP/x,60","2026-09-05 10:00:00","2026-09-05 10:00:08","2026-09-05 10:00:40",40,32,"%s","DOCUMENTATION"%s`+"\n",
		"\xe9", channel, dstChannel, outcome, tail)
}

func TestAsterisk(t *testing.T) {
	const caller, trunk, uniqueID = "SIP/loja-1-0000002a", "SIP/trunk-0000002b", `,"1788602400.7"`
	for tail, account := range map[string]string{
		"": "", uniqueID: "", `,"u"`: "u", uniqueID + `,"u"`: "u", `,"p","1788602400.7",3`: "",
		uniqueID + `,"p","l",3`: "", `,"u","p","l",3`: "u", uniqueID + `,"u","p","l",3`: "u",
	} {
		source := rating.Source{Format: rating.Asterisk, Account: rating.AccountRule{Column: "userfield"}}
		expect(t, source, asteriskRow(caller, trunk, "ANSWERED", tail), "2b "+account+" 2026-09-05 10:00:00 32s to 1130001000 outbound=true")
	}
	expect(t, rating.Source{Format: rating.Asterisk, Account: rating.AccountRule{Peer: true}}, asteriskRow(caller, trunk, "Answered", ""), " loja-1 ")
	expect(t, asterisk, asteriskRow(caller, trunk, "NO ANSWER", uniqueID), " 0s")

	_, calls := read(t, asterisk, asteriskRow(caller, trunk, "ANSWERED", uniqueID)+asteriskRow(caller, "SIP/trunk-0000002c", "ANSWERED", uniqueID)+
		asteriskRow(caller, trunk, "ANSWERED", `,"1.788.602.400,70"`))
	if calls[0].ID == calls[1].ID || calls[0].ID != calls[2].ID {
		t.Errorf("a row is its uniqueid and its channels, however a spreadsheet spells the first: %+v", calls)
	}

	// The caller dials into a Local channel, whose far half dials the trunk. Only that row is the call.
	expect(t, asterisk, asteriskRow(caller, "Local/9@out-01;1", "ANSWERED", "")+asteriskRow("Local/9@out-01;1", "", "ANSWERED", "")+
		asteriskRow("Local/9@out-01;2", trunk, "ANSWERED", ""), "outbound=false", "outbound=false", "outbound=true")
}

const (
	freeswitchHead = `"1001","1130001000","default","2026-09-05 10:00:00","2026-09-05 10:00:08","2026-09-05 10:00:40","40","32","RECOVERY_ON_TIMER_EXPIRE","AB-1",""`
	freeswitchCall = "ab-1 loja 2026-09-05 10:00:00 32s to 1130001000 outbound=true"
)

func TestFreeSWITCH(t *testing.T) {
	expect(t, freeswitch, `"Ana",`+freeswitchHead+`,"loja","opus","opus"`, freeswitchCall)
	expect(t, freeswitch, `"Ana",`+freeswitchHead+`, "loja"`, freeswitchCall)
	expect(t, freeswitch, `"Zé "Bigode", o "Rei","Jr",`+freeswitchHead+`,"loja","opus","opus"`, freeswitchCall)
	expect(t, freeswitch, `"Ana",`+strings.Replace(freeswitchHead, `"2026-09-05 10:00:08"`, `""`, 1)+`,"loja","",""`, " 0s")
	expect(t, rating.Source{Format: rating.FreeSWITCH, Account: rating.AccountRule{Peer: true}},
		asteriskRow("sofia/internal/loja@pbx", "", "NORMAL_CLEARING", `,"ab-1",""`), freeswitchCall)
}

func TestColumnMaps(t *testing.T) {
	opensips := rating.Source{Format: rating.CSV, TimeZone: "America/Manaus", Columns: rating.Columns{
		ID: "callid", Account: "src_user", StartedAt: "time", Seconds: "duration", Number: "dst_user",
		BillableIf: map[string][]string{"method": {"INVITE"}, "sip_code": {"200"}},
	}}
	expect(t, opensips, "method,callid,sip_code,time,duration,src_user,dst_user\n"+
		"INVITE,x@h,200,2026-09-05 10:00:00,30.400,a,190\nBYE,x@h,200,2026-09-05 10:00:31,,a,190",
		"x@h a 2026-09-05 14:00:00 30s to 190 outbound=true", "outbound=false")

	magnus := rating.Source{Format: rating.CSV, Columns: rating.Columns{ID: "id", Account: "Usuário SIP", StartedAt: "Data", Seconds: "4", Number: "Número"}}
	expect(t, magnus, "'id','Usu\xe1rio SIP','Data','Tempo','N\xfamero'\n7;a;2026-09-05 10:00:00;31;190", "7 a 2026-09-05 10:00:00 31s to 190")

	positions := rating.Source{Format: rating.CSV, Columns: rating.Columns{ID: "1", Account: "2", StartedAt: "3", Seconds: "4", Number: "5"}}
	expect(t, positions, "7,a,2026-09-05 10:00:00,31,190", "7 a")
	expect(t, positions, short+"7,a,2026-09-05 10:00:00,31,190", "7 a")
}

func TestAFileOfAnotherFormatIsRefusedWhole(t *testing.T) {
	files := map[rating.Format]string{
		rating.SipPulse:   pulseHeader + pulseRows,
		rating.Asterisk:   asteriskRow("SIP/a-1", "SIP/b-2", "ANSWERED", `,"1788602400.7",""`),
		rating.FreeSWITCH: `"Ana",` + freeswitchHead + `,"loja","opus","opus"`,
	}
	for format := range files {
		for other, content := range files {
			if other != format {
				expect(t, rating.Source{Format: format}, content, fmt.Sprintf("file: this is not in the %s format", format))
			}
		}
		expect(t, rating.Source{Format: format}, "", "file: the file is empty")
	}
	expect(t, sippulse, "id,accountcode,call_start_time,callee\n", "has no column duration")
	expect(t, sippulse, "id,accountcode,call_start_time,duration,duration,callee\n", "more than one column duration")
	expect(t, sippulse, pulseHeader)
}

func FuzzRead(f *testing.F) {
	f.Add(pulseHeader + pulseRows)
	f.Add(asteriskRow("Local/9@out-01;2", "SIP/b-2", "ANSWERED", `,"1788602400.7",""`))
	f.Add(`"Ana",` + freeswitchHead + `, "loja"`)
	f.Fuzz(func(t *testing.T, content string) {
		for _, source := range []rating.Source{
			sippulse, freeswitch,
			{Format: rating.Asterisk, Account: rating.AccountRule{Column: "peeraccount"}},
			{Format: rating.CSV, Account: rating.AccountRule{Peer: true}, Columns: rating.Columns{ID: "1", StartedAt: "3", Seconds: "4", Number: "5", Channel: "2"}},
		} {
			_, calls := read(t, source, content)
			for _, call := range calls {
				// PostgreSQL would refuse the whole batch for either of these.
				if text := call.ID.Text + call.Account + call.Number + call.ServiceType + call.SourceIP; strings.ToValidUTF8(text, "\x00") != strings.ReplaceAll(text, "\x00", "") {
					t.Errorf("a call has the text %q", text)
				}
			}
		}
	})
}

func TestValuesAsExportsWriteThem(t *testing.T) {
	expect(t, sippulse, "id\taccountcode\tcall_start_time\tduration\tservice\tcallee\n"+
		"1\ta\t2026-09-05 10:00:00\t5\tNULL\t190\n2\t\\N\t2026-09-05 10:00:00\t0.000752314814814815\t\\N\t190\n3\ta\t2026-09-05 10:00:00\t0.400\t\t190",
		"outbound=true", "2  2026-09-05 10:00:00 65s to 190 outbound=true", " 0s")
}

func TestALineThatIsCutShortIsRejectedWhereverItIs(t *testing.T) {
	row := asteriskRow("SIP/a-1", "SIP/b-2", "ANSWERED", `,"1788602400.7",""`)
	head, _, _ := strings.Cut(row, `,"Dial"`)
	expect(t, asterisk, head+"\n"+row, "line 1: the row has 7 columns", "32s")
	expect(t, asterisk, row+strings.TrimSpace(asteriskRow("SIP/a-1", "SIP/b-2", "ANSWERED", "")), "32s", "line 2: the last line is cut short")
	expect(t, asterisk, row+strings.TrimSpace(row), "32s", "32s")
}

func TestAContextCanTellInboundCalls(t *testing.T) {
	row := asteriskRow("SIP/a-1", "SIP/b-2", "ANSWERED", "")
	source := rating.Source{Format: rating.Asterisk, Columns: rating.Columns{BillableIf: map[string][]string{"dcontext": {"out"}}}}
	expect(t, source, row+strings.Replace(row, `"out"`, `"from-trunk"`, 1), "outbound=true", "outbound=false")
	source.Columns.BillableIf = map[string][]string{"context": {"out"}}
	expect(t, source, row, `file: the source names a column "context"`)
}

func FuzzJSON(f *testing.F) {
	f.Add(`[{"id": 1, "call_id": "a@b", "accountcode": "a", "started_at": "2026-09-30T23:59:59-03:00", "seconds": 61, "number": "190"}]`)
	f.Add("{\"id\": \"x\"}\n{\"seconds\": null}")
	f.Fuzz(func(t *testing.T, content string) {
		reader, err := cdrfile.OpenJSON(strings.NewReader(content), rating.Source{TimeZone: "UTC"})
		for reads := 0; err == nil; reads++ {
			var call rating.Call
			if err = reader.Read(&call); errors.As(err, new(*rating.Rejection)) {
				err = nil
			}
			if reads > len(content) {
				t.Fatal("the reader makes no progress")
			}
		}
	})
}

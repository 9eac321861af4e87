package table

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"tronco/internal/value/calendar"
)

func read(content io.Reader) (string, error) {
	file, err := Open("-", content)
	if err != nil {
		return "", err
	}
	defer file.Close() //nolint:errcheck // only read
	rows, err := file.Rows()
	if err != nil {
		return "", err
	}
	var (
		text strings.Builder
		row  Row
	)
	for err = rows.Next(&row); err == nil; err = rows.Next(&row) {
		fmt.Fprintf(&text, "%d:%s%s ", row.Line, strings.Join(row.Cells, "|"), row.Fault)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return strings.TrimSpace(text.String()), errors.Join(err, rows.Close())
}

func zipped(content string) string {
	var out bytes.Buffer
	writer := gzip.NewWriter(&out)
	_, _ = writer.Write([]byte(content)) // a buffer takes everything
	_ = writer.Close()
	return out.String()
}

func TestRows(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("a\tJoão\r\n")
	for content, want := range map[string]string{
		"a,b\nc,d":                            "1:a|b 2:c|d",
		"a,b\r\n\r\n , \r\nc,d\re,f\n":        "1:a|b 4:c|d 5:e|f",
		"\ufeffa;1,5;c\nd;2,5;f":              "1:a|1,5|c 2:d|2,5|f",
		utf16:                                 "1:a|João",
		zipped("a,b\n"):                       "1:a|b",
		"Jo\xe3o,João,Joa\u0303o\x00":         "1:João|João|João",
		`"a, b", "say ""hi""" ,""`:            `1:a, b|say "hi"|`,
		`"""Ana"" <1>",""""" <>",x`:           `1:"Ana" <1>|"" <>|x`,
		`"Zé "Bigode" Lima","Zé "B"",x`:       `1:Zé "Bigode" Lima|Zé "B"|x`,
		"a,\"two\nlines\",c\nd,e,f":           "1:a|two lines|c 3:d|e|f",
		"\"a\",\"cut\n\"\",\"b\",\"c\"":       "1:a quote is never closed, so the line may have been cut short 2:|b|c",
		"'id','to','at'\n1;2;3":               "1:'id','to','at' 2:1|2|3",
		strings.Repeat("x", 70_000) + "\na,b": "1:the line is over the limit of 64 KiB 2:a|b",
	} {
		if got, err := read(strings.NewReader(content)); err != nil || got != want {
			t.Errorf("%.80q\n gives %q, %v\n want  %q", content, got, err, want)
		}
	}
}

type endless struct{ read int }

func (e *endless) Read(into []byte) (int, error) {
	e.read += len(into)
	return copy(into, bytes.Repeat([]byte("x"), len(into))), nil
}

func TestAnEndlessLineIsRefusedWithoutReadingOn(t *testing.T) {
	input := &endless{}
	if _, err := read(input); !errors.Is(err, errEndlessLine) || input.read > 2*maxLineBytes {
		t.Errorf("got %v after %d bytes", err, input.read)
	}
	if _, err := read(strings.NewReader(zipped(strings.Repeat("x", 2*maxLineBytes)))); !errors.Is(err, errEndlessLine) {
		t.Errorf("zipped, got %v", err)
	}
}

func TestACutGzipFileYieldsNoHalfLine(t *testing.T) {
	var content strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&content, "%d,%d,end\n", i, i*i)
	}
	whole := zipped(content.String())
	got, err := read(strings.NewReader(whole[:len(whole)/2]))
	if err == nil || got != "" && !strings.HasSuffix(got, "|end") {
		t.Errorf("got %v after %.40q", err, got[max(0, len(got)-40):])
	}
}

func TestParseStamp(t *testing.T) {
	want := time.Date(2026, 9, 30, 23, 59, 58, 0, calendar.SaoPaulo)
	for _, text := range []string{
		"2026-09-30 23:59:58", "2026-09-30T23:59:58.999", "2026/09/30 23:59:58", "30/09/2026 23:59:58", "30.9.2026, 23:59:58", "30/09/26 11:59:58 PM",
		"2026-10-01T02:59:58Z", "2026-10-01 08:29:58+05:30", "2026-09-30 23:59:58 -0300", "2026-09-30 23:59:58-03", "1790823598", "46295.999976851854",
	} {
		stamp, ok := ParseStamp(text, true)
		if got, exists := stamp.In(calendar.SaoPaulo, false); !ok || !exists || !got.Equal(want) {
			t.Errorf("%q gives %s", text, got)
		}
	}
	for _, text := range []string{"", "2026-02-30 10:00:00", "2026-09-30 24:00:00", "2026-13-01", "30 Sep 2026", "46295.99", "0000-00-00 00:00:00", "2026-09-30 10:00:00 BRT"} {
		stamp, ok := ParseStamp(text, false)
		if got, exists := stamp.In(time.UTC, false); ok && exists {
			t.Errorf("%q was read as %s", text, got)
		}
	}
}

// Whatever the standard writer writes must read back, and nothing may panic.
func FuzzSplit(f *testing.F) {
	f.Add("a", `say "hi"`, "b,c")
	f.Add(`"`, `","`, ` x`)
	f.Fuzz(func(t *testing.T, a, b, c string) {
		// Three first bytes can start gzip, zip and xls files.
		if _, err := read(strings.NewReader(a + "\n" + b + "," + c)); err != nil && a != "" && a[0] != 0x1f && a[0] != 'P' && a[0] != 0xd0 {
			t.Errorf("plain text was refused: %v", err)
		}
		var line strings.Builder
		writer, want := csv.NewWriter(&line), []string{a, b, c}
		if err := writer.WriteAll([][]string{want}); err != nil || strings.ContainsAny(a+b+c, "\r\n") {
			t.Skip()
		}
		if got, closed := split(nil, strings.TrimSuffix(line.String(), "\n"), ','); !closed || !slices.Equal(got, want) {
			t.Errorf("%q reads back as %q", want, got)
		}
	})
}

func FuzzParseStamp(f *testing.F) {
	f.Add("2026-09-30 23:59:58")
	f.Add("30/09/26 11:59 PM")
	f.Add("46295.5")
	f.Fuzz(func(t *testing.T, text string) {
		stamp, ok := ParseStamp(text, true)
		got, exists := stamp.In(time.UTC, false)
		want, err := time.Parse(time.DateTime, text)
		if err == nil && ok && (!exists || !got.Equal(want.Truncate(time.Second))) {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	})
}

func TestAFileOverItsLimitIsRefusedUnread(t *testing.T) {
	for head, size := range map[string]int64{"a,b\n": MaxFileBytes + 1, "PK\x03\x04": MaxWorkbookBytes + 1} {
		path := filepath.Join(t.TempDir(), "sparse")
		if err := errors.Join(os.WriteFile(path, []byte(head), 0o600), os.Truncate(path, size)); err != nil {
			t.Fatal(err)
		}
		file, err := Open(path, nil)
		if err == nil {
			_, err = file.Rows()
			err = errors.Join(err, file.Close())
		}
		if !strings.Contains(fmt.Sprint(err), "is over the limit") {
			t.Errorf("%d bytes give %v", size, err)
		}
	}
}

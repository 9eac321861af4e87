package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// A longer line is not a row gone wrong but some other kind of file.
	maxLineBytes = 8 << 20
	// A quoted cell may run over this many line ends.
	maxJoinedLines = 20
	// The separator is chosen from this many lines at the top.
	sampledLines = 50
)

var errEndlessLine = fmt.Errorf("a line is over the limit of %d MiB, so this is not a table", maxLineBytes>>20)

// splitter cuts delimited text into rows. It is not encoding/csv, because switches write quotes
// without escaping them and lines cut short by a crash, and one such line must not swallow the next.
type splitter struct {
	scanner   *bufio.Scanner
	ahead     []string // lines read but not yet used
	line      int
	separator byte
	unended   bool // the last line has been scanned, and has no line end
}

func newSplitter(content io.Reader) *splitter {
	s := &splitter{scanner: bufio.NewScanner(transform.NewReader(content, unicode.BOMOverride(transform.Nop)))}
	s.scanner.Buffer(make([]byte, 256<<10), maxLineBytes)
	s.scanner.Split(s.scanLine)
	s.peek(sampledLines - 1)
	s.separator = commonestSeparator(s.ahead)
	return s
}

// scanLine ends a line at LF, CRLF or CR. What a failed read cut short is not a line.
func (s *splitter) scanLine(data []byte, atEOF bool) (advance int, line []byte, err error) {
	for start := 0; start < len(data); start += 4096 { // in steps, or a file with no LF would be searched to the end for each line
		window := data[start:min(start+4096, len(data))]
		end := bytes.IndexByte(window, '\n')
		if end >= 0 {
			window = window[:end]
		}
		if cr := bytes.IndexByte(window, '\r'); cr >= 0 {
			end = cr
		}
		if end < 0 {
			continue
		}
		end += start
		if data[end] == '\r' && end+1 == len(data) && !atEOF {
			return 0, nil, nil
		}
		if bytes.HasPrefix(data[end:], []byte("\r\n")) {
			return end + 2, data[:end], nil
		}
		return end + 1, data[:end], nil
	}
	if atEOF && len(data) > 0 && s.scanner.Err() == nil {
		s.unended = true
		return len(data), data, nil
	}
	return 0, nil, nil
}

// peek returns the line that is so many after the next one.
func (s *splitter) peek(after int) (string, bool) {
	for len(s.ahead) <= after {
		if s.scanner.Err() != nil || !s.scanner.Scan() {
			return "", false
		}
		s.ahead = append(s.ahead, s.text())
	}
	return s.ahead[after], true
}

// text keeps just enough of an overlong line to tell that it is one.
func (s *splitter) text() string {
	line := s.scanner.Bytes()
	return string(line[:min(len(line), MaxRowBytes+1)])
}

func (s *splitter) next(row *Row) error {
	var text string
	switch {
	case len(s.ahead) > 0:
		text, s.ahead = s.ahead[0], s.ahead[1:]
	case s.scanner.Err() == nil && s.scanner.Scan():
		text = s.text()
	case errors.Is(s.scanner.Err(), bufio.ErrTooLong):
		return fmt.Errorf("line %d: %w", s.line+1, errEndlessLine)
	case errors.Is(s.scanner.Err(), io.ErrUnexpectedEOF):
		return fmt.Errorf("the compressed file is cut short after line %d", s.line)
	case s.scanner.Err() != nil:
		return fmt.Errorf("reading past line %d: %w", s.line, s.scanner.Err())
	default:
		return io.EOF
	}
	s.line++
	row.Line, row.Fault, row.Unended = s.line, "", s.unended && len(s.ahead) == 0
	if len(text) > MaxRowBytes {
		row.Cells, row.Fault = row.Cells[:0], fmt.Sprintf("the line is over the limit of %d KiB", MaxRowBytes>>10)
		return nil
	}
	var closed bool
	if row.Cells, closed = split(row.Cells[:0], text, s.separator); !closed {
		if text, closed = s.join(text); closed {
			row.Cells, closed = split(row.Cells[:0], text, s.separator)
		}
	}
	if !closed {
		row.Cells, row.Fault = row.Cells[:0], "a quote is never closed, so the line may have been cut short"
	}
	clean(row.Cells, text)
	return nil
}

// join continues a line that ends inside quotes. It takes the lines below only
// if the next quote in them properly ends the cell and leaves the row whole.
func (s *splitter) join(text string) (string, bool) {
	for extra := range maxJoinedLines {
		line, found := s.peek(extra)
		if !found || len(text)+len(line) > MaxRowBytes {
			break
		}
		text += "\n" + line
		unescaped := strings.ReplaceAll(line, `""`, "")
		quote := strings.IndexByte(unescaped, '"')
		if quote < 0 {
			continue
		}
		if _, ends := endsCell(unescaped[quote+1:], s.separator); !ends {
			break
		}
		if _, closed := split(nil, text, s.separator); closed {
			s.ahead, s.line = s.ahead[extra+1:], s.line+extra+1
			return text, true
		}
	}
	return "", false
}

// split appends a line's cells. It reports false if the line ends inside quotes.
func split(cells []string, line string, separator byte) ([]string, bool) {
	for {
		for line != "" && line[0] == ' ' {
			line = line[1:]
		}
		var (
			cell string
			end  int
		)
		if line != "" && line[0] == '"' {
			if cell, end = quoted(line, separator); end < 0 {
				return cells, false
			}
		} else {
			if end = strings.IndexByte(line, separator); end < 0 {
				end = len(line)
			}
			cell = line[:end]
		}
		cells = append(cells, cell)
		if end == len(line) {
			return cells, true
		}
		line = line[end+1:]
	}
}

// quoted returns the quoted cell at the start of line and where it ends, or -1 if it does not.
// Doubled quotes are read as such where the cell allows it, and otherwise every inner quote is text.
func quoted(line string, separator byte) (cell string, end int) {
	escaped := true
	for at := 1; ; at++ {
		next := strings.IndexByte(line[at:], '"')
		if next < 0 {
			return "", -1
		}
		at += next
		if escaped && at+1 < len(line) && line[at+1] == '"' {
			at++
			continue
		}
		spaces, ends := endsCell(line[at+1:], separator)
		if ends {
			return strings.ReplaceAll(line[1:at], `""`, `"`), at + 1 + spaces
		}
		if escaped {
			escaped, at = false, 0
		}
	}
}

func endsCell(rest string, separator byte) (spaces int, ends bool) {
	for spaces < len(rest) && rest[spaces] == ' ' {
		spaces++
	}
	return spaces, spaces == len(rest) || rest[spaces] == separator
}

func commonestSeparator(lines []string) byte {
	best, most := byte(','), 0
	for _, separator := range []byte{';', '\t', '|', ','} {
		count := 0
		for _, line := range lines {
			if cells, _ := split(nil, line, separator); !isLabelList(line) {
				count += max(0, len(cells)-1)
			}
		}
		if count > most {
			best, most = separator, count
		}
	}
	return best
}

// MagnusBilling writes its header as 'a','b','c', whatever separates the rows.
func isLabelList(line string) bool {
	return strings.HasPrefix(strings.TrimPrefix(line, `"`), "'") && strings.Contains(line, "','")
}

// Package table reads tables as people save them: delimited text, gzipped or not, and xlsx.
package table

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync/atomic"
)

// The limits of a file. A row past its limit is a fault of that row, and the others refuse the file.
const (
	MaxRowBytes      = 64 << 10
	MaxFileBytes     = 16 << 30 // of text, after decompression
	MaxWorkbookBytes = 256 << 20
)

// File is an open table, which can be read any number of times.
type File struct {
	Name string
	Size int64
	file *os.File
}

// Open opens the file at path, or stdin if path is "-". A pipe is first copied to a
// temporary file, since the meaning of a value can depend on rows far below it.
func Open(path string, stdin io.Reader) (*File, error) {
	if path == "-" {
		return Spool("standard input", &bounded{from: stdin, name: "standard input"})
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	switch {
	case err != nil:
	case info.IsDir():
		err = fmt.Errorf("%s is a folder; name the files in it", path)
	case info.Size() > MaxFileBytes:
		err = tooLarge(path)
	case info.Mode().IsRegular():
		return &File{Name: path, Size: info.Size(), file: file}, nil
	default:
		spooled, err := Spool(path, &bounded{from: file, name: path})
		return spooled, errors.Join(err, file.Close())
	}
	return nil, errors.Join(err, file.Close())
}

func tooLarge(name string) error {
	return fmt.Errorf("%s is over the limit of %d GiB; split it", name, MaxFileBytes>>30)
}

// Spool copies a stream, which the caller has bounded, to a temporary file, and opens that.
func Spool(name string, from io.Reader) (*File, error) {
	file, err := os.CreateTemp("", "tronco-input-")
	if err != nil {
		return nil, err
	}
	f := &File{Name: name, file: file}
	if err = os.Remove(file.Name()); err == nil { // it lasts while it is open, so a crash leaves nothing behind
		f.Size, err = io.Copy(file, from)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return f, nil
}

// Bytes returns the file as it is stored.
func (f *File) Bytes() *io.SectionReader { return io.NewSectionReader(f.file, 0, f.Size) }

// IsPlain reports whether the file is text in which a line can be found by its place: not a workbook, gzip or UTF-16.
func (f *File) IsPlain() bool {
	magic := make([]byte, 2)
	_, _ = f.file.ReadAt(magic, 0) // a shorter file is plain
	return !slices.Contains([]string{"PK", "\xd0\xcf", "\x1f\x8b", "\xff\xfe", "\xfe\xff"}, string(magic))
}

// Close closes the file.
func (f *File) Close() error { return f.file.Close() }

// Row is one row of a table that has any value in it.
type Row struct {
	// Sheet is the name of the row's sheet, in a workbook that has several.
	Sheet string
	Line  int
	// Cells are trimmed and in NFC. The slice is reused by the next row; the strings are not.
	Cells []string
	// Fault says why the row could not be split into cells.
	Fault string
	// Unended marks a last line with no line end.
	Unended bool
}

// Cause adds the row's sheet, where its line is not enough to find it, to what is wrong with the row.
func (r *Row) Cause(cause any) string {
	if r.Sheet == "" {
		return fmt.Sprint(cause)
	}
	return fmt.Sprintf("%v (in the sheet %q)", cause, r.Sheet)
}

// Rows reads a file from its start.
type Rows struct {
	// Workbook tells that dates may be day numbers, and that empty cells at the end of a row are left out.
	Workbook bool
	next     func(*Row) error
	close    func() error
	consumed atomic.Int64
	file     *File
	// text is nil for a workbook.
	text *splitter
}

// Rows starts a reading of the file. Its kind is told by its first bytes, whatever its name.
func (f *File) Rows() (*Rows, error) {
	rows := &Rows{file: f, close: func() error { return nil }}
	var content io.Reader = &counted{from: f.Bytes(), count: &rows.consumed}
	magic := make([]byte, 4)
	if _, err := f.file.ReadAt(magic, 0); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	switch {
	case bytes.Equal(magic, []byte("PK\x03\x04")):
		if f.Size > MaxWorkbookBytes {
			return nil, fmt.Errorf("the workbook is over the limit of %d MiB; save it as CSV", MaxWorkbookBytes>>20)
		}
		return rows, rows.readWorkbook(content)
	case bytes.Equal(magic, []byte("\xd0\xcf\x11\xe0")):
		return nil, errors.New("this is an old .xls or a password-protected workbook; save it as .xlsx or CSV")
	case bytes.HasPrefix(magic, []byte("\x1f\x8b")):
		unzipped, err := gzip.NewReader(content)
		if err != nil {
			return nil, fmt.Errorf("the gzip file is damaged: %w", err)
		}
		content = &bounded{from: unzipped, name: "the unzipped text"}
	}
	rows.text = newSplitter(content)
	rows.next = rows.text.next
	return rows, nil
}

// SkipTo goes on from a line end of a plain file, after so many lines.
func (r *Rows) SkipTo(offset int64, lines int) {
	separator := r.text.separator
	r.text = newSplitter(io.NewSectionReader(r.file.file, offset, r.file.Size-offset))
	r.text.separator, r.text.line, r.next = separator, lines, r.text.next
}

// Lines returns how many lines of a text file have been read.
func (r *Rows) Lines() int {
	if r.text == nil {
		return 0
	}
	return r.text.line
}

// Next reads the next row that has any value. It returns io.EOF after the last.
func (r *Rows) Next(row *Row) error {
	for {
		if err := r.next(row); err != nil || row.Fault != "" || Width(row.Cells) > 0 {
			return err
		}
	}
}

// Consumed returns how many bytes of the file have been read. Any goroutine may ask.
func (r *Rows) Consumed() int64 { return r.consumed.Load() }

// Close ends the reading.
func (r *Rows) Close() error { return r.close() }

// Width returns the number of cells up to the last one with a value.
func Width(cells []string) int {
	width := len(cells)
	for width > 0 && cells[width-1] == "" {
		width--
	}
	return width
}

// Cell returns the cell at a position, or nothing if the row has none there.
func Cell(cells []string, at int) string {
	if at < 0 || at >= len(cells) {
		return ""
	}
	return cells[at]
}

// Column reads the file again, and gives visit each value of one column until it returns false.
func (f *File) Column(at int, visit func(line int, value string) bool) (err error) {
	rows, err := f.Rows()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	var row Row
	for {
		if err := rows.Next(&row); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil || !visit(row.Line, Cell(row.Cells, at)) {
			return err
		}
	}
}

type counted struct {
	from  io.Reader
	count *atomic.Int64
}

func (c *counted) Read(into []byte) (int, error) {
	n, err := c.from.Read(into)
	c.count.Add(int64(n))
	return n, err
}

// bounded refuses a stream of unknown size that goes past the limit, or on and on with no line end.
type bounded struct {
	from        io.Reader
	name        string
	total, line int64
}

func (b *bounded) Read(into []byte) (int, error) {
	n, err := b.from.Read(into)
	b.total += int64(n)
	if b.line += int64(n); bytes.IndexByte(into[:n], '\n') >= 0 || bytes.IndexByte(into[:n], '\r') >= 0 {
		b.line = 0
	}
	switch {
	case b.total > MaxFileBytes:
		return n, tooLarge(b.name)
	case b.line > maxLineBytes:
		return n, errEndlessLine
	}
	return n, err
}

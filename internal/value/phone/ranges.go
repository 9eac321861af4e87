package phone

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Range is the numbers from First to Last.
type Range struct{ First, Last DID }

// NewRange checks a range. With no last, it is one number.
func NewRange(first, last DID) (Range, error) {
	if last == "" {
		last = first
	}
	switch {
	case len(first) != len(last) || first.AreaCode() != last.AreaCode() || Parse(string(first)).Kind != Parse(string(last)).Kind:
		return Range{}, fmt.Errorf("%s and %s are not of one area code and one kind", first, last)
	case last < first:
		return Range{}, fmt.Errorf("the range ends at %s, before its start at %s", last, first)
	}
	return Range{first, last}, nil
}

var rangeWord = regexp.MustCompile(`(?i)\s+(a|à|até|ate|to)\s+|\.\.`)

// ParseRange reads one number, or two with "a", "to" or ".." between them.
func ParseRange(text string) (Range, error) {
	if ends := rangeWord.Split(text, -1); len(ends) == 2 {
		return ParseEnds(ends[0], ends[1])
	}
	return ParseEnds(text, "")
}

// ParseEnds reads a range's first and last numbers. The last may be empty, or only its final four digits.
func ParseEnds(first, last string) (Range, error) {
	const suffix = 4
	var r Range
	if strings.ContainsAny(first+last, ";:@<>") { // what follows one of these would be dropped, as in a SIP address
		return r, fmt.Errorf("%q is not a Brazilian number with its area code, such as +551130000001", strings.TrimSpace(first+" "+last))
	}
	if err := r.First.UnmarshalText([]byte(strings.TrimSpace(first))); err != nil {
		return r, err
	}
	if last = strings.TrimSpace(last); len(last) == suffix && allDigits(last) {
		r.Last = r.First[:len(r.First)-suffix] + DID(last)
	} else if last != "" {
		if err := r.Last.UnmarshalText([]byte(last)); err != nil {
			return r, err
		}
	}
	return NewRange(r.First, r.Last)
}

// ParseList reads numbers and ranges, one to a line or with commas between them, that come to at most so many numbers.
func ParseList(text string, most int) (all []DID, err error) {
	for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(",;\r\n", r) }) {
		if strings.TrimSpace(item) == "" {
			continue
		}
		r, err := ParseRange(item)
		if err != nil {
			return nil, err
		}
		if r.Size() > int64(most-len(all)) {
			return nil, fmt.Errorf("one request takes at most %d numbers", most)
		}
		all = append(all, r.Numbers()...)
	}
	return all, nil
}

// Size returns how many numbers the range has.
func (r Range) Size() int64 { return r.Last.Integer() - r.First.Integer() + 1 }

// Numbers returns each of them.
func (r Range) Numbers() (all []DID) {
	for i := range r.Size() {
		all = append(all, DID(fmt.Sprint("+", r.First.Integer()+i)))
	}
	return all
}

// Ranges joins the neighbours among numbers that are in order.
func Ranges(numbers []DID) (ranges []Range) {
	for i, number := range numbers {
		if i > 0 && number.Integer() == numbers[i-1].Integer()+1 {
			ranges[len(ranges)-1].Last = number
		} else {
			ranges = append(ranges, Range{number, number})
		}
	}
	return ranges
}

// Integer returns the digits, with the country's code, as a number.
func (d DID) Integer() int64 {
	value, _ := strconv.ParseInt(string(d), 10, 64) // a DID is a plus and digits
	return value
}

// AreaCode returns 11 or, for a number with no place, 0800. It is numbers.area_of in SQL.
func (d DID) AreaCode() string {
	switch {
	case len(d) < len("+55800"):
		return ""
	case d[4] == '0':
		return "0" + string(d[3:6])
	}
	return string(d[3:5])
}

// Prefix reads the start of a number, from its area code on, such as 11, (11) 3000 or 0800. It returns how such DIDs start.
func Prefix(text string) (string, error) {
	digits := strings.TrimPrefix(strings.TrimPrefix(punctuation.Replace(text), "+55"), "0")
	if len(digits) < 2 || !allDigits(digits) {
		return "", fmt.Errorf("%q is not an area code or the start of a number, such as 11 or 11 3000", text)
	}
	return "+55" + digits, nil
}

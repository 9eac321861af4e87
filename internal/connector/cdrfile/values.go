package cdrfile

import (
	"errors"
	"fmt"
	"math"
	"net"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"tronco/internal/domain/rating"
	"tronco/internal/platform/table"
	"tronco/internal/value/phone"
)

// values reads the cells of one file. Where a cell can be read two ways, it lets the rest of its column decide.
type values struct {
	file      *table.File
	workbook  bool
	zone      *time.Location
	dateOrder rating.DateOrder
	// threeDecimals is whether 1.234 in the column of seconds has a fraction. It is nil until a row has raised the question.
	threeDecimals *bool
}

// positions says where a row has the fields that every format gives.
type positions struct{ start, seconds, number int }

// decode reads the start, the talk time and the called number.
func (v *values) decode(cells []string, at positions, call *rating.Call) (err error) {
	if call.StartedAt, err = v.instant(cells, at.start); err != nil {
		return err
	}
	if call.Seconds, err = v.seconds(cells, at.seconds); err != nil {
		return err
	}
	number, err := identifier("called number", table.Cell(cells, at.number))
	call.Number = phone.Dialled(number)
	return err
}

func (v *values) instant(cells []string, at int) (time.Time, error) {
	text := table.Cell(cells, at)
	stamp, ok := table.ParseStamp(text, v.workbook)
	if !ok {
		return time.Time{}, fmt.Errorf("the start %.60q is not a date and time such as 2026-09-30 23:59:59", text)
	}
	if !stamp.HasSeconds {
		// The start is part of a call's identity: rounded, it would be billed again beside the original.
		return time.Time{}, fmt.Errorf("the start %q has no seconds, as when a spreadsheet saves it; use the switch's own file", text)
	}
	if stamp.YearLast && v.dateOrder == "" {
		if err := v.file.ConfirmDayFirst(at, true); err != nil {
			return time.Time{}, fileError{fmt.Errorf("%w; set the source's date_order to day_first or month_first", err)}
		}
		v.dateOrder = rating.DayFirst
	}
	instant, exists := stamp.In(v.zone, v.dateOrder == rating.MonthFirst)
	if !exists {
		return time.Time{}, fmt.Errorf("the start %q is on a day that does not exist", text)
	}
	return instant, nil
}

var clockTime = regexp.MustCompile(`^(\d{1,3}):([0-5]\d):([0-5]\d)$`)

// seconds reads a talk time and drops its fraction.
func (v *values) seconds(cells []string, at int) (int32, error) {
	text := table.Cell(cells, at)
	whole, fraction := cutFraction(text)
	if couldBeThousands(whole, fraction) {
		if v.threeDecimals == nil {
			decimals, err := v.hasFractions(at)
			if err != nil {
				return 0, fileError{err}
			}
			v.threeDecimals = &decimals
		}
		if !*v.threeDecimals {
			return 0, fmt.Errorf("the talk time %q may be %s or %s%s seconds; save the file with no thousands separator", text, whole, whole, fraction)
		}
	}
	if days, ok := v.partOfADay(whole, fraction); ok {
		return int32(math.Round(days*86_400_000) / 1000), nil
	}
	if seconds, err := strconv.ParseUint(whole, 10, 31); err == nil && isDigits(fraction) {
		return int32(seconds), nil
	}
	if parts := clockTime.FindStringSubmatch(text); parts != nil {
		length, err := time.ParseDuration(parts[1] + "h" + parts[2] + "m" + parts[3] + "s")
		return int32(length / time.Second), err
	}
	if seconds, ok := decimal(text); ok && 0 <= seconds && seconds <= math.MaxInt32 {
		return int32(seconds), nil
	}
	return 0, fmt.Errorf("the talk time %.60q is not a number of seconds", text)
}

// partOfADay recognises 00:01:05 as a spreadsheet keeps it, 0.000752314. No switch writes so many decimals of a second.
func (v *values) partOfADay(whole, fraction string) (float64, bool) {
	if whole != "0" || len(fraction) <= 3 || len(fraction) <= 6 && !v.workbook {
		return 0, false
	}
	return decimal("0." + fraction)
}

func cutFraction(text string) (whole, fraction string) {
	for i := range len(text) {
		if text[i] == '.' || text[i] == ',' {
			return text[:i], text[i+1:]
		}
	}
	return text, ""
}

func couldBeThousands(whole, fraction string) bool {
	return len(fraction) == 3 && 1 <= len(whole) && len(whole) <= 3 && whole[0] != '0' && isDigits(whole) && isDigits(fraction)
}

// hasFractions decides a column with values such as 1.234. A column with thousands separators has
// plain numbers below 1000, has calls of 1.000 to 9.999 seconds, and has no value that must be a fraction.
func (v *values) hasFractions(at int) (bool, error) {
	var mustBeFraction, plain, plausibleThousands bool
	err := v.file.Column(at, func(_ int, value string) bool {
		switch whole, fraction := cutFraction(value); {
		case whole == "" || !isDigits(whole) || !isDigits(fraction):
		case fraction == "":
			plain = plain || whole != "0"
		case couldBeThousands(whole, fraction):
			plausibleThousands = plausibleThousands || len(whole) == 1
		default:
			mustBeFraction = true
		}
		return !mustBeFraction
	})
	return mustBeFraction || !plain || !plausibleThousands, err
}

func isDigits(text string) bool {
	for i := range len(text) {
		if text[i] < '0' || text[i] > '9' {
			return false
		}
	}
	return true
}

// decimal reads a number with a point or a comma. It is a float because a switch's rates are.
func decimal(text string) (float64, bool) {
	if text == "" {
		return 0, false
	}
	number, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	return number, err == nil && math.Abs(number) < 1e12
}

// millionths keeps a switch's rate or price. It is never billed, so one that cannot be read is left out.
func millionths(text string) pgtype.Int8 {
	number, ok := decimal(strings.Trim(text, "R$ "))
	if !ok {
		return pgtype.Int8{}
	}
	return pgtype.Int8{Int64: int64(math.Round(number * 1e6)), Valid: true}
}

func optionalSeconds(text string) pgtype.Int4 {
	number, ok := decimal(text)
	if !ok || math.Abs(number) > math.MaxInt32 {
		return pgtype.Int4{}
	}
	return pgtype.Int4{Int32: int32(number), Valid: true}
}

var (
	grouped    = regexp.MustCompile(`^\d{1,3}((,\d{3})+|(\.\d{3})+|( \d{3})+)$`)
	separators = strings.NewReplacer(",", "", ".", "", " ", "")
)

func lostDigits(what, text string) error {
	return fmt.Errorf("the %s %q has lost digits to a spreadsheet; use the switch's own file", what, text)
}

// identifier undoes what a spreadsheet does to a number that is really a name: 8,800,005 or 8800005.0.
func identifier(what, text string) (string, error) {
	if len(text) > 24 || isDigits(text) || text[0] > '9' || !strings.ContainsAny(text, "., +") || !isDigits(text[len(text)-1:]) {
		return text, nil
	}
	switch whole, fraction := cutFraction(text); {
	case table.LostDigits(text):
		return "", lostDigits(what, text)
	case grouped.MatchString(text) && net.ParseIP(text) == nil:
		return separators.Replace(text), nil
	case fraction == "0" && isDigits(whole):
		return whole, nil
	}
	return text, nil
}

func setID(call *rating.Call, text string) error {
	id, err := identifier("id", text)
	if err == nil && id == "" {
		return errors.New("the call has no id")
	}
	call.ID = rating.NewCallID(id)
	return err
}

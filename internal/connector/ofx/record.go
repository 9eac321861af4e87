package ofx

import (
	"regexp"
	"strings"

	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
)

// record is the fields of an account or an entry, by name.
type record map[string]tag

// start is where a record keeps the tag that opened it.
const start = "start"

func (r record) add(field tag) error {
	if _, repeated := r[field.name]; repeated {
		return field.fault("%s is given twice", field.name)
	}
	r[field.name] = field
	return nil
}

var (
	notLetters = regexp.MustCompile(`\PL+`)
	// It must be the whole memo, so that a payer's "saldo da fatura" is kept.
	balanceLine = regexp.MustCompile(`(?i)^(saldo|sdo)(anterior|ant|inicial|final|atual|total|parcial|dispon[ií]vel|bloqueado|bloq|do|dia|em|conta|corrente|cc|ctaapl|autom[aá]ticas?)*$`)
	date        = regexp.MustCompile(`^(\d{4})(\d\d)(\d\d)(?:\d{4}|\d{6}(?:[.:]\d+)?)? ?(?:\[[^\]]*\])?$`)
)

func (r record) credit() (_ Entry, isCredit bool, _ error) {
	memo := r.memo()
	if balanceLine.MatchString(notLetters.ReplaceAllString(memo, "")) {
		return Entry{}, false, nil
	}
	amount, err := r.amount()
	if err != nil || amount <= 0 {
		return Entry{}, false, err
	}
	if strings.EqualFold(r["TRNTYPE"].value, "DEBIT") {
		return Entry{}, false, r["TRNAMT"].fault("the DEBIT of %s has no minus sign, so it may be money in or out", r["TRNAMT"].value)
	}
	day, err := r.day()
	return Entry{Day: day, Amount: amount, Memo: memo}, err == nil, err
}

func (r record) memo() string {
	name, memo := r["NAME"].value, r["MEMO"].value
	if strings.Contains(memo, name) {
		return memo
	}
	return strings.TrimSpace(name + " " + memo)
}

func (r record) amount() (money.Cents, error) {
	field, found := r["TRNAMT"]
	if !found {
		return 0, r[start].fault("the entry has no amount (TRNAMT)")
	}
	if field.value == "." { // how some banks write zero
		return 0, nil
	}
	// The file does not say which mark is decimal, so the amount must be the same with either.
	text := strings.TrimPrefix(field.value, "+")
	withComma, commaErr := money.ParseTyped(text, 2, true)
	withDot, dotErr := money.ParseTyped(text, 2, false)
	if commaErr != nil || dotErr != nil || withComma != withDot || money.Cents(withDot) > money.MaxCents {
		return 0, field.fault("TRNAMT %q is not an amount such as 1234.56 or 1234,56", field.value)
	}
	return money.Cents(withDot), nil
}

// day is the one written. The time and the zone are often filler, and would move it.
func (r record) day() (calendar.Day, error) {
	field, found := r["DTPOSTED"]
	if !found {
		return 0, r[start].fault("the entry has no date (DTPOSTED)")
	}
	if parts := date.FindStringSubmatch(field.value); parts != nil {
		if day, err := calendar.ParseDay(strings.Join(parts[1:], "-")); err == nil {
			return day, nil
		}
	}
	return 0, field.fault("DTPOSTED %q is not a date such as 20260901", field.value)
}

// Package ofx reads the money that came in from a bank statement in OFX 1 (SGML) or 2 (XML).
package ofx

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
)

// Statement is the credits of one account, in the file's order.
type Statement struct {
	// Account is the bank, the branch if the file has it, and the number: 237/1234/56789-0.
	Account string
	Entries []Entry
}

// Entry is money that came in.
type Entry struct {
	// Fingerprint is the same in every export that has the entry.
	Fingerprint string
	Day         calendar.Day
	Amount      money.Cents
	Memo        string
}

// Read reads a whole file, or nothing if any part of it is unreadable.
func Read(r io.Reader) (Statement, error) {
	text, err := readText(r)
	if err != nil {
		return Statement{}, err
	}
	account, records, err := gather(text)
	if err != nil {
		return Statement{}, err
	}
	var statement Statement
	if statement.Account, err = account.accountName(); err != nil {
		return Statement{}, err
	}
	occurrences := map[Entry]int{}
	for _, record := range records {
		entry, isCredit, err := record.credit()
		if err != nil {
			return Statement{}, err
		}
		if isCredit {
			occurrences[entry]++
			entry.Fingerprint = fingerprint(statement.Account, entry, occurrences[entry])
			statement.Entries = append(statement.Entries, entry)
		}
	}
	return statement, nil
}

// FITID is left out, because some banks number the entries anew in each export.
func fingerprint(account string, entry Entry, occurrence int) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s\n%s\n%d\n%s\n%d", account, entry.Day, entry.Amount, entry.Memo, occurrence))
	return hex.EncodeToString(sum[:10])
}

var (
	accountFields = []string{"BANKID", "BRANCHID", "ACCTID", "CURDEF"}
	entryFields   = []string{"TRNTYPE", "DTPOSTED", "TRNAMT", "NAME", "MEMO"}
)

// gather sorts the fields of a file into those of its account and those of each entry.
func gather(text string) (account record, entries []record, err error) {
	var opened, closed, inEntry bool
	lastLine := 1
	for tag := range tags(text) {
		lastLine = tag.line
		switch {
		case tag.name == "OFX":
			opened, closed = true, false
		case tag.name == "/OFX":
			closed = true
		case tag.name == "STMTRS" && account != nil, tag.name == "CCSTMTRS":
			err = tag.fault("only one statement, of a bank account, can be read; export that account alone")
		case tag.name == "STMTRS":
			account = record{start: tag}
		case tag.name == "STMTTRN":
			entries, inEntry = append(entries, record{start: tag}), true
		case tag.name == "/STMTTRN", tag.name == "/BANKTRANLIST":
			inEntry = false
		case inEntry && slices.Contains(entryFields, tag.name):
			err = entries[len(entries)-1].add(tag)
		case !inEntry && tag.name == "TRNAMT":
			err = tag.fault("TRNAMT is outside any entry (STMTTRN)")
		case !inEntry && account != nil && slices.Contains(accountFields, tag.name):
			err = account.add(tag)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	switch {
	case !opened:
		err = errors.New("line 1: the file is not OFX: it has no <OFX> tag")
	case !closed:
		err = fmt.Errorf("line %d: the file ends before </OFX>; download it again", lastLine)
	case account == nil:
		err = fmt.Errorf("line %d: the file ends with no bank statement (STMTRS)", lastLine)
	}
	return account, entries, err
}

func (r record) accountName() (string, error) {
	if currency := r["CURDEF"]; !strings.EqualFold(cmp.Or(currency.value, "BRL"), "BRL") {
		return "", currency.fault("the statement is in %q, not in reais", currency.value)
	}
	if r["ACCTID"].value == "" {
		return "", r[start].fault("the statement names no account (ACCTID)")
	}
	// One bank writes both 237 and 0237.
	parts := []string{strings.TrimLeft(r["BANKID"].value, "0"), r["BRANCHID"].value, r["ACCTID"].value}
	if parts[0] != "" {
		parts[0] = fmt.Sprintf("%03s", parts[0])
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "/"), nil
}

package cdrfile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"tronco/internal/domain/rating"
	"tronco/internal/domain/telco"
	"tronco/internal/platform/table"
)

// rules is what a source says about its rows: whose they are, and which are billable.
type rules struct {
	account     rating.AccountRule
	sipIDColumn string
	conditions  []condition
}

// fixedRow is a row of a layout with no header.
type fixedRow struct {
	cells []string
	// names are the layout's columns, and aligned the cells in those places, for a row that leaves some out.
	names, aligned []string
}

// cell returns a column given by its name, or by its number from 1.
func (r fixedRow) cell(column string) (string, error) {
	if column == "" {
		return "", nil
	}
	if at := slices.Index(r.names, strings.ToLower(column)); at >= 0 {
		return table.Cell(r.aligned, at), nil
	}
	number, err := strconv.Atoi(column)
	if err != nil {
		return "", fileError{fmt.Errorf("the source names a column %q, which is not one of %s", column, strings.Join(r.names, ", "))}
	}
	return table.Cell(r.cells, number-1), nil
}

func (r *rules) apply(call *rating.Call, row fixedRow, ownAccount, channel string) error {
	for _, wanted := range r.conditions {
		cell, err := row.cell(wanted.column)
		if err != nil {
			return err
		}
		call.Outbound = call.Outbound && wanted.allows(cell)
	}
	sipID, err := row.cell(r.sipIDColumn)
	if err != nil {
		return err
	}
	setSIPID(call, sipID)
	column, err := row.cell(r.account.Column)
	return cmp.Or(err, setAccount(call, r.account, ownAccount, column, channel))
}

// condition is the values that one column of a billable row may have.
type condition struct {
	column   string
	keywords []string
}

func conditionsOf(billableIf map[string][]string) (conditions []condition) {
	for _, column := range slices.Sorted(maps.Keys(billableIf)) {
		wanted := condition{column: column}
		for _, value := range billableIf[column] {
			wanted.keywords = append(wanted.keywords, table.Keyword(value))
		}
		conditions = append(conditions, wanted)
	}
	return conditions
}

func (c *condition) allows(cell string) bool {
	return slices.Contains(c.keywords, cell) || slices.Contains(c.keywords, table.Keyword(strings.TrimSuffix(cell, ".0")))
}

func setSIPID(call *rating.Call, text string) {
	if text != "" {
		call.SIPID = rating.NewCallID(text)
	}
}

// setAccount takes the account code from where the source says, and from the format's own column if that is empty.
func setAccount(call *rating.Call, rule rating.AccountRule, own, column, channel string) error {
	if rule.Peer {
		column = peer(channel)
	}
	code, err := identifier("account code", cmp.Or(column, own))
	call.Account = telco.AccountCode(code)
	return err
}

// peer returns who is on a channel: 1500 in SIP/1500-0000002a, and in sofia/internal/1500@pbx.
// A Local channel has nobody on it.
func peer(channel string) string {
	technology, name, _ := strings.Cut(channel, "/")
	switch strings.ToLower(technology) {
	case "local":
		return ""
	case "sofia":
		user, _, _ := strings.Cut(name[strings.LastIndexByte(name, '/')+1:], "@")
		return strings.TrimPrefix(user, "sip:")
	}
	if counter := strings.LastIndexByte(name, '-'); counter >= 0 {
		return name[:counter]
	}
	return name
}

package cdrfile

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"tronco/internal/domain/rating"
	"tronco/internal/platform/table"
)

// The columns of the template named example. The built-in template has the first 13.
var freeswitchColumns = []string{
	"caller_id_name", "caller_id_number", "destination_number", "context", "start_stamp", "answer_stamp", "end_stamp",
	"duration", "billsec", "hangup_cause", "uuid", "bleg_uuid", "accountcode", "read_codec", "write_codec",
}

const (
	freeswitchAnswer  = 5
	freeswitchUUID    = 10
	freeswitchAccount = 12
	// FreeSWITCH escapes nothing, so a caller's name can fall into several cells.
	maxStrayCells = 3
)

var freeswitchPositions = positions{start: 4, seconds: 8, number: 2}

type freeswitch struct {
	*values
	rules
}

func (f *freeswitch) decode(cells []string, call *rating.Call) error {
	for stray := range maxStrayCells + 1 {
		if f.hasStamp(cells, freeswitchPositions.start+stray) && f.hasStamp(cells, freeswitchPositions.start+stray+2) {
			return f.decodeOwn(cells[stray:], call)
		}
	}
	if f.hasStamp(cells, asteriskPositions.start) {
		return f.decodeAsteriskTemplate(cells, call)
	}
	return f.decodeOwn(cells, call)
}

// hasStamp leaves out counts of seconds, which FreeSWITCH does not write and which look like phone numbers.
func (f *freeswitch) hasStamp(cells []string, at int) bool {
	cell := table.Cell(cells, at)
	_, ok := table.ParseStamp(cell, f.workbook)
	return ok && (len(cell) < 9 || !isDigits(cell))
}

func (f *freeswitch) decodeOwn(cells []string, call *rating.Call) error {
	if len(cells) <= freeswitchAccount && !f.workbook || table.Width(cells) > len(freeswitchColumns) {
		return fmt.Errorf("the row has %d columns, and FreeSWITCH's templates write 13, 15 or 18", len(cells))
	}
	if err := f.decodeCall(cells, freeswitchPositions, freeswitchAnswer, freeswitchUUID, call); err != nil {
		return err
	}
	if f.account.Peer {
		return fileError{errors.New("this FreeSWITCH template has no channel for account.peer; use account.column: caller_id_number")}
	}
	return f.apply(call, fixedRow{cells, freeswitchColumns, cells}, table.Cell(cells, freeswitchAccount), "")
}

func (f *freeswitch) decodeAsteriskTemplate(cells []string, call *rating.Call) error {
	// This template has a hangup cause where Asterisk has a disposition. NO_ANSWER is both.
	if outcome := table.Cell(cells, asteriskDisposition); slices.Contains(dispositions, table.Keyword(outcome)) && !strings.Contains(outcome, "_") {
		return fmt.Errorf("column 15 has Asterisk's %q, where FreeSWITCH writes a hangup cause", outcome)
	}
	if err := f.decodeCall(cells, asteriskPositions, asteriskAnswer, asteriskUniqueID, call); err != nil {
		return err
	}
	return f.apply(call, fixedRow{cells, asteriskColumns, cells}, cells[asteriskAccount], cells[asteriskChannel])
}

// decodeCall goes by the answer time, since the hangup cause does not tell whether a call was answered.
func (f *freeswitch) decodeCall(cells []string, at positions, answer, uuid int, call *rating.Call) error {
	if err := f.values.decode(cells, at, call); err != nil {
		return err
	}
	if call.Outbound = true; table.Cell(cells, answer) == "" {
		call.Seconds = 0
	}
	return setID(call, table.Cell(cells, uuid))
}

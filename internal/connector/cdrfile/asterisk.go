package cdrfile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"tronco/internal/domain/rating"
	"tronco/internal/platform/table"
)

// The columns of Master.csv. The last five are there only if switched on.
var asteriskColumns = []string{
	"accountcode", "src", "dst", "dcontext", "clid", "channel", "dstchannel", "lastapp", "lastdata",
	"start", "answer", "end", "duration", "billsec", "disposition", "amaflags",
	"uniqueid", "userfield", "peeraccount", "linkedid", "sequence",
}

const (
	asteriskAccount     = 0
	asteriskChannel     = 5
	asteriskDstChannel  = 6
	asteriskAnswer      = 10
	asteriskDisposition = 14
	asteriskUniqueID    = 16
	asteriskFixedWidth  = 16
)

var (
	asteriskPositions = positions{start: 9, seconds: 13, number: 2}
	dispositions      = []string{"answered", "noanswer", "busy", "failed", "congestion", "unknown", "cancel"}
)

type asterisk struct {
	*values
	rules
}

func (a *asterisk) decode(cells []string, call *rating.Call) error {
	if len(cells) < asteriskFixedWidth || table.Width(cells) > len(asteriskColumns) {
		return fmt.Errorf("the row has %d columns, and Asterisk writes 16 to 21", len(cells))
	}
	disposition := table.Keyword(cells[asteriskDisposition])
	if !slices.Contains(dispositions, disposition) {
		return fmt.Errorf("column 15 has %.60q, which is not a disposition such as ANSWERED", cells[asteriskDisposition])
	}
	if err := a.values.decode(cells, asteriskPositions, call); err != nil {
		return err
	}
	if disposition != "answered" {
		call.Seconds = 0 // the caller may have heard a greeting, which billsec counts
	}
	channel, dstChannel := cells[asteriskChannel], cells[asteriskDstChannel]
	// A call through a Local channel has a row for each half. The one that reaches a trunk is the call.
	call.Outbound = !isNearHalf(dstChannel) && (dstChannel != "" || !isNearHalf(channel))

	// A uniqueid names a channel, which has a row for each party that it dials.
	uniqueID, hasUniqueID := "", len(cells) == 18 || len(cells) >= 21 || uniqueIDShape.MatchString(table.Cell(cells, asteriskUniqueID))
	if hasUniqueID {
		var err error
		if uniqueID, err = significant(cells[asteriskUniqueID]); err != nil {
			return err
		}
	}
	call.ID = rating.NewCallID(uniqueID + "|" + channel + "|" + dstChannel)

	row := fixedRow{cells, asteriskColumns, cells}
	if a.account.Column != "" || a.sipIDColumn != "" || a.conditions != nil { // only these look a column up by name
		row.aligned = withAllColumns(slices.Clip(cells), hasUniqueID)
	}
	return a.apply(call, row, cells[asteriskAccount], channel)
}

// withAllColumns moves the optional columns to their places in a row of 21.
func withAllColumns(cells []string, hasUniqueID bool) []string {
	if !hasUniqueID {
		cells = slices.Insert(cells, asteriskUniqueID, "")
	}
	if len(cells) == len(asteriskColumns)-1 { // the three new columns, with no userfield before them
		cells = slices.Insert(cells, asteriskUniqueID+1, "")
	}
	return cells
}

func isNearHalf(channel string) bool {
	return strings.HasSuffix(channel, ";1") && len(channel) > 6 && strings.EqualFold(channel[:6], "Local/")
}

// A uniqueid is the time in seconds and a counter, perhaps after the system's name: pbx-1706368044.12.
var uniqueIDShape = regexp.MustCompile(`^(.*-)?[12]([., ]?\d{3}){3}([.,]\d+)?$`)

// significant reduces a uniqueid to what survives a spreadsheet, which takes 1706368044.10 for a number and
// may save it as 1.706.368.044,1. Both must be one call. The channel tells .1 from .10.
func significant(uniqueID string) (string, error) {
	if strings.Trim(uniqueID, "0123456789., Ee+") != "" {
		return uniqueID, nil
	}
	mantissa, _, isExponent := strings.Cut(strings.ToUpper(uniqueID), "E+")
	digits := separators.Replace(mantissa)
	if isExponent && len(digits) < 8 {
		return "", lostDigits("uniqueid", uniqueID)
	}
	return strings.TrimRight(digits, "0"), nil
}

package cdrfile

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"tronco/internal/domain/rating"
	"tronco/internal/platform/table"
)

// mapped reads a file whose columns are found by name or by position.
type mapped struct {
	*values
	columns rating.Columns
	rules
	// optional lists the columns that a header may lack, and numbers those that can hold the called number, best first.
	optional, numbers []string
	// sharedIDs tells that the rows which are not billable may be other events of a call that is.
	sharedIDs bool

	ready       bool
	header      table.Header
	headerFault error
	fewest      int // missing columns in any row so far
	at          layout
}

type layout struct {
	positions
	id, sipID, account, otherAccount, channel         int
	serviceType, durationBlock, rate, price, sourceIP int
	conditions, used                                  []int
	width                                             int
}

func newMapped(values *values, columns rating.Columns, rules rules) *mapped {
	m := &mapped{values: values, columns: columns, rules: rules, numbers: []string{columns.Number}, sharedIDs: true}
	m.readHeader(table.Header{}) // a map of positions alone needs no header
	return m
}

func newSipPulse(values *values, rules rules) *mapped {
	rules.conditions = conditionsOf(map[string][]string{"service": {"pstn", "local", "timeout", ""}})
	m := &mapped{
		rules: rules, values: values, numbers: []string{"callee", "dst_uri"},
		columns: rating.Columns{
			ID: "id", Account: "accountcode", StartedAt: "call_start_time", Seconds: "duration",
			ServiceType: "service_type", DurationBlock: "duration_block", Rate: "rate", Price: "price", SourceIP: "src_ip",
		},
		optional: []string{"callee", "dst_uri", "service", "service_type", "duration_block", "rate", "price", "src_ip"},
	}
	if rules.account != (rating.AccountRule{}) {
		m.optional = append(m.optional, "accountcode")
	}
	m.readHeader(table.Header{})
	return m
}

// readHeader takes a row for the header if it has every column that is needed.
func (m *mapped) readHeader(header table.Header) bool {
	var (
		at                layout
		missing, repeated []string
	)
	find := func(column string) int {
		position := header.Find(column)
		switch {
		case position == table.Repeated:
			repeated = append(repeated, column)
		case position == table.Missing && column != "" && !slices.Contains(m.optional, column):
			missing = append(missing, column)
		case position >= 0:
			at.used = append(at.used, position)
		}
		at.width = max(at.width, position+1)
		return position
	}
	c := m.columns
	at.id, at.account, at.start, at.seconds = find(c.ID), find(c.Account), find(c.StartedAt), find(c.Seconds)
	at.sipID = find(m.sipIDColumn)
	at.otherAccount, at.channel, at.serviceType = find(m.account.Column), find(c.Channel), find(c.ServiceType)
	at.durationBlock, at.rate, at.price, at.sourceIP = find(c.DurationBlock), find(c.Rate), find(c.Price), find(c.SourceIP)
	for _, column := range m.numbers {
		if at.number = find(column); at.number != table.Missing {
			break
		}
	}
	if at.number == table.Missing && at.serviceType == table.Missing && len(m.numbers) > 1 {
		missing = append(missing, strings.Join(m.numbers, "/"))
	}
	for _, wanted := range m.conditions {
		at.conditions = append(at.conditions, find(wanted.column))
	}

	switch faults := len(missing) + len(repeated); {
	case faults == 0:
		m.ready, m.header, m.at = true, header, at
		return true
	case m.headerFault != nil && faults >= m.fewest:
	case len(missing) > 0:
		m.fewest, m.headerFault = faults, fmt.Errorf("its header has no column %s", strings.Join(missing, ", "))
	default:
		m.fewest, m.headerFault = faults, fmt.Errorf("its header has more than one column %s", strings.Join(repeated, ", "))
	}
	return false
}

func (m *mapped) decode(cells []string, call *rating.Call) error {
	err := errAboveHeader
	if m.ready {
		if err = m.decodeCall(cells, call); err == nil {
			return nil
		}
	}
	// Files that were joined end to end have a header again further down.
	if (!m.ready || m.header.Width > 0) && m.readHeader(table.NewHeader(cells)) {
		return errHeader
	}
	return err
}

var errAboveHeader = errors.New("the row is above the header")

func tooNarrow(has, needs int) error {
	return fmt.Errorf("the row has %d columns, and the source's map needs %d", has, needs)
}

func (m *mapped) decodeCall(cells []string, call *rating.Call) error {
	at := &m.at
	if m.header.Width > 0 {
		if misfit := m.header.Misfit(cells, m.workbook); misfit != "" {
			return errors.New(misfit)
		}
	} else if len(cells) < at.width && !m.workbook {
		return tooNarrow(len(cells), at.width)
	}
	for i, cell := range cells {
		if cell == "NULL" || cell == `\N` { // how MySQL exports no value
			cells[i] = ""
		}
	}
	if err := setID(call, table.Cell(cells, at.id)); err != nil {
		return err
	}
	call.Outbound = true
	for i, position := range at.conditions {
		if !m.conditions[i].allows(table.Cell(cells, position)) {
			call.Outbound, call.NoCall = false, m.sharedIDs
		}
	}
	if !call.Outbound && at.seconds < len(cells) && cells[at.seconds] == "" {
		cells[at.seconds] = "0" // a row that is no call, such as a BYE, has no talk time to give
	}
	if err := m.values.decode(cells, at.positions, call); err != nil {
		return err
	}
	setSIPID(call, table.Cell(cells, at.sipID))
	call.ServiceType, call.SourceIP = table.Cell(cells, at.serviceType), table.Cell(cells, at.sourceIP)
	call.DurationBlock = optionalSeconds(table.Cell(cells, at.durationBlock))
	call.Rate, call.Price = millionths(table.Cell(cells, at.rate)), millionths(table.Cell(cells, at.price))
	return setAccount(call, m.account, table.Cell(cells, at.account), table.Cell(cells, at.otherAccount), table.Cell(cells, at.channel))
}

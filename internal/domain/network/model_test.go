package network_test

import (
	"cmp"
	"maps"
	"slices"

	"tronco/internal/domain/network"
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
)

// Rows start and end within so many days, so the last stands for all that follow.
const modelDays = 12

type saying struct {
	table network.Table
	network.Link
}

// handover is a transfer of a broker or of a bank user.
type handover struct {
	table network.Table
	held  string
	day   calendar.Day
}

func handoverOf(row network.Row, day calendar.Day) handover {
	return handover{row.Table, cmp.Or(row.BankUser, row.Broker), day}
}

// model knows no periods: only what is said on each day, and how many times.
type model struct {
	days      [modelDays]map[saying]int
	transfers map[handover]bool
}

func (m model) clone() model {
	next := model{transfers: map[handover]bool{}}
	maps.Copy(next.transfers, m.transfers)
	for i := range m.days {
		next.days[i] = map[saying]int{}
		maps.Copy(next.days[i], m.days[i])
	}
	return next
}

func (m model) on(day calendar.Day) map[saying]int { return m.days[day-firstDay] }

func daysOf(fact network.Fact, since calendar.Day) (days []calendar.Day) {
	for day := max(since, fact.From); day < cmp.Or(fact.Until, firstDay+modelDays); day++ {
		days = append(days, day)
	}
	return days
}

func (m model) say(table network.Table, link network.Link, days []calendar.Day, times int) {
	for _, day := range days {
		said := saying{table, link}
		if m.on(day)[said] += times; m.on(day)[said] == 0 {
			delete(m.on(day), said)
		}
	}
}

func (m model) end(row network.Row, day calendar.Day) {
	m.say(row.Table, row.Link, daysOf(row.Fact, day), -1)
}

func (m model) handOver(row network.Row, day calendar.Day, link network.Link) {
	m.end(row, day)
	m.say(row.Table, link, daysOf(row.Fact, day), 1)
	if row.From < day && (row.Table == network.Portfolios || row.Table == network.Loans) {
		m.transfers[handoverOf(row, day)] = true
	}
}

func (m model) superiors(member string, day calendar.Day) (found []string) {
	for said := range m.on(day) {
		if said.Subordinate == member {
			found = append(found, said.Superior)
		}
	}
	return found
}

// above is sorted, and has the member only if they are in a cycle.
func (m model) above(member string, day calendar.Day) []string {
	found := m.superiors(member, day)
	for i := 0; i < len(found); i++ {
		for _, next := range m.superiors(found[i], day) {
			if !slices.Contains(found, next) {
				found = append(found, next)
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// keysOf returns what no other row of the table may share on a day.
func keysOf(s saying) []string {
	switch s.table {
	case network.Memberships:
		return []string{s.Team + s.Member}
	case network.Hierarchies:
		return []string{s.Subordinate + s.Superior}
	case network.Profiles:
		return []string{s.Member + s.Profile}
	case network.BrokerLogins:
		return []string{s.Member, s.Broker}
	case network.Ownerships:
		return []string{s.Company + s.Person}
	case network.StoreCodes:
		return []string{s.Broker + s.Institution}
	case network.Services:
		return []string{s.Team + s.Account}
	case network.Loans:
		return []string{s.BankUser}
	default:
		return []string{s.Broker}
	}
}

// broken names a rule that some day breaks, if there is one.
func (m model) broken() string {
	for day := firstDay; day < firstDay+modelDays; day++ {
		taken, owned := map[string]int{}, map[string]money.Percent{}
		isIn := func(member, team string) bool {
			return m.on(day)[saying{network.Memberships, network.Link{Member: member, Team: team}}] > 0
		}
		for s, times := range m.on(day) {
			for _, key := range keysOf(s) {
				if taken[string(s.table)+key] += times; taken[string(s.table)+key] > 1 {
					return "overlap"
				}
			}
			switch owned[s.Company] += s.Share; {
			case owned[s.Company] > money.HundredPercent:
				return "shares"
			case s.table == network.Portfolios && !isIn(s.Member, s.Team), s.table == network.Hierarchies && (!isIn(s.Subordinate, s.Team) || !isIn(s.Superior, s.SuperiorTeam)):
				return "coverage"
			case s.table == network.Hierarchies && slices.Contains(m.above(s.Subordinate, day), s.Subordinate):
				return "cycle"
			}
		}
	}
	return ""
}

package web

import (
	"fmt"

	"tronco/internal/domain/insight"
	"tronco/internal/ui/kit"
	"tronco/internal/ui/locale"
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
)

func sum(values ...[]int64) (total int64) {
	for _, list := range values {
		for _, value := range list {
			total += value
		}
	}
	return total
}

func trafficCard(month calendar.Month, traffic insight.Traffic, actions ...kit.Link) kit.Card {
	chart := kit.Chart{
		Title: "Minutes a day", Stacked: true, Unit: 60, Series: []kit.Series{{Name: "Landline", Values: traffic.Landline}, {Name: "Mobile", Values: traffic.Mobile}},
		Tick: func(seconds int64) any { return seconds / 60 }, Value: func(seconds int64) any { return locale.Minutes(seconds) },
		Empty: kit.Empty{Title: "No calls in this month"},
	}
	for day := range traffic.Calls {
		chart.Labels, chart.Names = append(chart.Labels, fmt.Sprint(day+1)), append(chart.Names, month.First()+calendar.Day(day))
	}
	return kit.Card{Title: chart.Title, Note: month, Actions: actions, Body: chart}
}

func moneyChart(title, first, second T) kit.Chart {
	return kit.Chart{
		Title: title, Unit: 100, Series: []kit.Series{{Name: first}, {Name: second}}, Empty: kit.Empty{Title: "Nothing has been billed yet"},
		Tick: func(cents int64) any { return locale.Short(cents) }, Value: func(cents int64) any { return money.Cents(cents) },
	}
}

// yearCard charts two figures of each month.
func yearCard(title T, year []insight.Total, names [2]T, figures func(insight.Total) [2]money.Cents) kit.Card {
	chart := moneyChart(title, names[0], names[1])
	for _, total := range year {
		chart.Labels, chart.Names = append(chart.Labels, locale.ShortMonth(total.Month)), append(chart.Names, total.Month)
		for i, figure := range figures(total) {
			chart.Series[i].Values = append(chart.Series[i].Values, int64(figure))
		}
	}
	return kit.Card{Title: title, Note: T("Months that are not closed are estimates."), Body: chart}
}

func callStats(traffic insight.Traffic) kit.Stat {
	return kit.Stat{Label: "Calls", Value: sum(traffic.Calls), Note: locale.Minutes(sum(traffic.Landline, traffic.Mobile))}
}

// share returns a part as a percentage with one decimal.
func share(part, whole money.Cents) money.Percent {
	if whole <= 0 {
		return 0
	}
	return money.Percent(money.MulDiv(int64(part), 1000, int64(whole)) * money.Scale / 10)
}

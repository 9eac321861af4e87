package tariff

import (
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
)

// DueDate returns the first banking day from a day of the month that is not before the document's issue.
func DueDate(issued calendar.Day, dueDay int32) calendar.Day {
	due := issued.Month().First() + calendar.Day(dueDay) - 1
	if due < issued {
		due = (issued.Month() + 1).First() + calendar.Day(dueDay) - 1
	}
	return due.BankingDay()
}

// LateFees is what paying late adds: a fine once, and interest by the day.
type LateFees struct{ Fine, Interest money.Cents }

// LateFeesOf returns them for an amount that was due on a banking day. The interest is for a month of thirty days.
func LateFeesOf(amount money.Cents, due, paid calendar.Day, fine, interest money.Percent) LateFees {
	if paid <= due {
		return LateFees{}
	}
	return LateFees{share(amount, fine), amount.Times(int64(interest)*int64(paid-due), 30*int64(money.HundredPercent))}
}

func share(amount money.Cents, rate money.Percent) money.Cents {
	return amount.Times(int64(rate), int64(money.HundredPercent))
}

// Dunning is what happens to a document that is not paid. A step with zero days is not taken.
type Dunning struct {
	Fine         money.Percent `json:"fine_pct,omitzero" jsonschema:"Added once to a late payment. Default 2."`
	Interest     money.Percent `json:"interest_pct,omitzero" jsonschema:"For each month late, by the day. Default 1."`
	RemindBefore int32         `json:"remind_before_days,omitzero" jsonschema:"Days before the due date for a reminder. Default 3."`
	RemindAfter  int32         `json:"remind_after_days,omitzero" jsonschema:"Days after the due date for a second. Default 3."`
	NoticeAfter  int32         `json:"notice_after_days,omitzero" jsonschema:"Days after the due date for the formal notice. Default 7."`
	SuspendAfter int32         `json:"suspend_after_days,omitzero" jsonschema:"Days after that notice was sent for blocking calls: 15 or more. By default they are never blocked."`
}

// LeastDaysToSuspend is what Anatel's Resolução 765/2023 gives a customer after the notice.
const LeastDaysToSuspend = 15

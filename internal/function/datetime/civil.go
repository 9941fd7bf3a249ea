package datetime

import "github.com/mergetree/mergetree/internal/base/calendar"

// The functions of this file take and give days since 1970-01-01.

func yearOf(days int64) int64 {
	year, _, _ := calendar.Civil(days)
	return int64(year)
}

// monthsOf counts months from January of year 0.
func monthsOf(days int64) int64 {
	year, month, _ := calendar.Civil(days)
	return int64(year*12 + month - 1)
}

func monthOf(days int64) int64   { return calendar.FloorMod(monthsOf(days), 12) + 1 }
func quarterOf(days int64) int64 { return (monthOf(days) + 2) / 3 }

func dayOfMonth(days int64) int64 {
	_, _, day := calendar.Civil(days)
	return int64(day)
}

func dayOfYear(days int64) int64 { return days - newYear(yearOf(days)) + 1 }

func yyyymmdd(days int64) int64 {
	year, month, day := calendar.Civil(days)
	return int64(year*10000 + month*100 + day)
}

func newYear(year int64) int64 { return calendar.Days(int(year), 1, 1) }

// firstOfMonth is the inverse of monthsOf.
func firstOfMonth(months int64) int64 { return calendar.Days(0, int(months)+1, 1) }

// addMonths keeps the day of the month, or takes the last one if the month is too short. Years stop at 0 and 9999.
func addMonths(days, count int64) int64 {
	year, month, day := calendar.Civil(days)
	months := int64(year*12+month-1) + count
	months = min(max(calendar.FloorDiv(months, 12), 0), 9999)*12 + calendar.FloorMod(months, 12)
	return min(firstOfMonth(months)+int64(day), firstOfMonth(months+1)) - 1
}

// sinceMonday is 0 on Mondays and 6 on Sundays.
func sinceMonday(days int64) int64 { return calendar.FloorMod(days+3, 7) }

// A weekRule is a way to number weeks.
type weekRule struct {
	sundayFirst bool
	// anchor is the day of a week, from 0, whose year is the week's.
	anchor int64
	// fromZero numbers weeks within the calendar year, so that the days before the first one are in week 0.
	fromZero bool
}

// weekModes holds MySQL's eight modes, and two whose first week is the one with 1 January.
var weekModes = [...]weekRule{
	{true, 0, true}, {false, 3, true}, {true, 0, false}, {false, 3, false},
	{true, 3, true}, {false, 0, true}, {true, 3, false}, {false, 0, false},
	{true, 6, false}, {false, 6, false},
}

var isoWeeks = weekRule{anchor: 3}

func (w weekRule) start(days int64) int64 {
	if w.sundayFirst {
		return days - sinceMonday(days+1)
	}
	return days - sinceMonday(days)
}

func (w weekRule) year(days int64) int64 {
	if w.fromZero {
		return yearOf(days)
	}
	return yearOf(w.start(days) + w.anchor)
}

func (w weekRule) number(days int64) int64 {
	return calendar.FloorDiv(w.start(days)+w.anchor-newYear(w.year(days)), 7) + 1
}

package datetime

import (
	"bytes"
	"slices"
	"time"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
)

// A scanner gathers the fields of a moment from text.
type scanner struct {
	rest   []byte
	zone   *calendar.Zone
	values [fieldCount]int64
	met    [fieldCount]bool
}

// fieldLimits holds the least and the most value of each number, and its most digits.
var fieldLimits = [fieldEra]struct{ least, most, digits int64 }{
	fieldCentury: {19, 22, 2}, fieldYear: {1900, 2299, 4}, fieldShortYear: {0, 99, 2},
	fieldISOYear: {1900, 2299, 4}, fieldShortISOYear: {0, 99, 2}, fieldQuarter: {1, 4, 1},
	fieldMonth: {1, 12, 2}, fieldISOWeek: {1, 53, 2}, fieldDayOfYear: {1, 366, 3}, fieldDay: {1, 31, 2},
	fieldWeekday: {1, 7, 1}, fieldWeekdayZero: {0, 6, 1},
	fieldHour: {0, 23, 2}, fieldHourOne: {1, 24, 2}, fieldHalfHour: {0, 11, 2}, fieldHalfHourOne: {1, 12, 2},
	fieldMinute: {0, 59, 2}, fieldSecond: {0, 59, 2}, fieldFraction: {0, 1e9, 9},
}

// scan reads all of s by a pattern, as the stored value of a DateTime or a DateTime64.
func scan(s []byte, pieces []piece, t *types.Type, zone *calendar.Zone) (ticks int64, ok bool) {
	in := scanner{rest: s, zone: zone}
	for _, p := range pieces {
		if !in.piece(p) {
			return 0, false
		}
	}
	days, ok := in.day()
	local := days*day + in.hour()*hour + in.values[fieldMinute]*minute + in.values[fieldSecond]
	m := text.Moment{Seconds: in.zone.Instant(local), Nanoseconds: in.values[fieldFraction]}
	if in.met[fieldOffset] {
		m.Seconds = local - in.values[fieldOffset]
	}
	ticks, err := m.Ticks(t.Scale)
	return ticks, ok && err == nil && len(in.rest) == 0 && (t.Kind == types.KindDateTime64 || m.DateTime() == m.Seconds)
}

func (s *scanner) set(f field, value int64) { s.values[f], s.met[f] = value, true }

func (s *scanner) piece(p piece) (ok bool) {
	switch p.field {
	case fieldLiteral:
		s.rest, ok = bytes.CutPrefix(s.rest, []byte(p.text))
		return ok
	case fieldEra:
		return s.word("Anno Domini") || s.word("AD")
	case fieldMonthName:
		month := text.MonthNumber(s.rest)
		s.set(fieldMonth, month)
		return month != 0 && s.word(string(appendName(nil, time.Month(month).String(), &p)))
	case fieldWeekdayName:
		weekday := text.WeekdayNumber(s.rest)
		s.set(fieldWeekday, weekday)
		return weekday != 0 && s.word(string(appendName(nil, time.Weekday(weekday%7).String(), &p)))
	case fieldHalf:
		if s.word("PM") {
			s.set(fieldHalf, 12)
			return true
		}
		return s.word("AM")
	case fieldOffset:
		return s.offset()
	case fieldZone:
		zone, err := calendar.LoadZone(string(s.rest))
		s.zone, s.rest = zone, nil
		return err == nil
	}
	return s.number(p)
}

// word reads a word in any case.
func (s *scanner) word(word string) bool {
	if len(s.rest) < len(word) || !bytes.EqualFold(s.rest[:len(word)], []byte(word)) {
		return false
	}
	s.rest = s.rest[len(word):]
	return true
}

func (s *scanner) digits(most int) (value int64, count int) {
	for ; count < min(most, len(s.rest)) && s.rest[count]-'0' < 10; count++ {
		value = value*10 + int64(s.rest[count]-'0')
	}
	s.rest = s.rest[count:]
	return value, count
}

func (s *scanner) number(p piece) bool {
	limits := fieldLimits[p.field]
	most := max(min(p.width, 18), int(limits.digits))
	if p.field == fieldFraction {
		most = min(p.width, 9)
	} else if p.loose && p.field == fieldDay {
		s.word(" ")
	}
	value, count := s.digits(most)
	if p.field == fieldFraction {
		value *= calendar.TicksPerSecond(9 - count)
	}
	s.set(p.field, value)
	return (count == most || p.loose && count > 0) && limits.least <= value && value <= limits.most
}

func (s *scanner) offset() bool {
	sign := int64(1)
	if s.word("-") {
		sign = -1
	} else if !s.word("+") {
		return false
	}
	hours, first := s.digits(2)
	s.word(":")
	minutes, second := s.digits(2)
	s.set(fieldOffset, sign*(hours*hour+minutes*minute))
	return first == 2 && second == 2 && hours < 24 && minutes < 60
}

// valueOr returns a field's value if it was met.
func (s *scanner) valueOr(f field, usual int64) int64 {
	if s.met[f] {
		return s.values[f]
	}
	return usual
}

func (s *scanner) year(full, short field, usual int64) int64 {
	if s.met[short] {
		usual = text.FullYear(s.values[short])
	}
	return s.valueOr(full, usual)
}

func (s *scanner) day() (days int64, ok bool) {
	year := s.year(fieldYear, fieldShortYear, 100*s.valueOr(fieldCentury, 20))
	switch {
	case !slices.Contains(s.met[fieldCentury:fieldHour], true):
		return 0, true
	case s.met[fieldDayOfYear]:
		days = newYear(year) + s.values[fieldDayOfYear] - 1
		return days, days < newYear(year+1)
	case !s.met[fieldMonth] && !s.met[fieldDay] && s.byWeek():
		weekday := s.valueOr(fieldWeekday, (s.valueOr(fieldWeekdayZero, 1)+6)%7+1)
		first := isoWeeks.start(newYear(s.year(fieldISOYear, fieldShortISOYear, year)) + 3)
		return first + 7*(s.valueOr(fieldISOWeek, 1)-1) + weekday - 1, true
	}
	months := year*12 + s.valueOr(fieldMonth, 1) - 1
	days = firstOfMonth(months) + s.valueOr(fieldDay, 1) - 1
	return days, days < firstOfMonth(months+1)
}

func (s *scanner) byWeek() bool {
	return s.met[fieldISOYear] || s.met[fieldShortISOYear] || s.met[fieldISOWeek] || s.met[fieldWeekday] || s.met[fieldWeekdayZero]
}

func (s *scanner) hour() int64 {
	if s.met[fieldHour] || s.met[fieldHourOne] {
		return s.valueOr(fieldHour, s.values[fieldHourOne]%24)
	}
	return s.valueOr(fieldHalfHour, s.values[fieldHalfHourOne]%12) + s.values[fieldHalf]
}

package text

import (
	"math"

	"github.com/mergetree/mergetree/internal/base/calendar"
)

// A Moment is an instant, before it is fitted to a type.
type Moment struct{ Seconds, Nanoseconds int64 }

// Ticks returns the moment as a DateTime64 of a scale.
func (m Moment) Ticks(scale int) (int64, error) {
	perSecond := calendar.TicksPerSecond(scale)
	fraction := m.Nanoseconds / calendar.TicksPerSecond(9-scale)
	if m.Seconds > (math.MaxInt64-max(fraction, 0))/perSecond || m.Seconds < (math.MinInt64-min(fraction, 0))/perSecond {
		return 0, ErrRange
	}
	return m.Seconds*perSecond + fraction, nil
}

// DateTime returns the nearest value that a DateTime has.
func (m Moment) DateTime() int64 { return min(max(m.Seconds, 0), calendar.MaxDateTime) }

type civilDate struct{ year, month, day int64 }

// plausible lets a day run past the end of a short month, as ClickHouse's strict parsers do.
func (d civilDate) plausible() bool {
	return 1 <= d.month && d.month <= 12 && 1 <= d.day && d.day <= 31
}

func (d civilDate) valid() bool {
	return d.plausible() && (d.day <= 28 || int(d.day) <= calendar.DaysInMonth(int(d.year), int(d.month)))
}

func (d civilDate) days() int64 { return calendar.Days(int(d.year), int(d.month), int(d.day)) }

// plainDate reads the YYYY-MM-DD that s starts with, which is how nearly all dates are spelled.
func plainDate(s []byte) (date civilDate, ok bool) {
	if len(s) < len("YYYY-MM-DD") || s[4] != '-' || s[7] != '-' {
		return date, false
	}
	century, year, month, day := digitPair(s[0], s[1]), digitPair(s[2], s[3]), digitPair(s[5], s[6]), digitPair(s[8], s[9])
	return civilDate{century*100 + year, month, day}, century|year|month|day >= 0
}

// plainClock reads hh:mm:ss as seconds.
func plainClock(s []byte) (seconds int64, ok bool) {
	hour, minute, second := digitPair(s[0], s[1]), digitPair(s[3], s[4]), digitPair(s[6], s[7])
	return hour*3600 + minute*60 + second, s[2] == ':' && s[5] == ':' && hour|minute|second >= 0 && hour < 24 && max(minute, second) < 60
}

// digitPair returns the value of two digits, or else -1.
func digitPair(tens, ones byte) int64 {
	if tens, ones = tens-'0', ones-'0'; max(tens, ones) > 9 {
		return -1
	}
	return int64(10*tens + ones)
}

// separator reads any one byte but a digit.
func (c *cursor) separator() bool { return !c.done() && !isDigit(c.peek()) && c.accept(c.peek()) }

// date reads YYYYMMDD, or YYYY-M-D with any separators.
func (c *cursor) date() (date civilDate, ok bool) {
	if date, ok = plainDate(c.rest); ok {
		c.take(len("YYYY-MM-DD"))
		return date, true
	}
	var digits [3]int
	date.year, digits[0] = c.number(4)
	separated := c.separator()
	date.month, digits[1] = c.number(2)
	if separated != c.separator() {
		return date, false
	}
	date.day, digits[2] = c.number(2)
	return date, digits == [3]int{4, 2, 2} || separated && digits[0] == 4 && digits[1] > 0 && digits[2] > 0
}

// clock reads, if it comes next, a space or T and hh:mm:ss with any separators.
func (c *cursor) clock() (seconds int64, ok bool) {
	if !c.accept(' ') && !c.accept('T') {
		return 0, true
	}
	for field := range 3 {
		if field > 0 && !c.separator() {
			return 0, false
		}
		value, digits := c.number(2)
		if digits != 2 {
			return 0, false
		}
		seconds = seconds*60 + value
	}
	return seconds, true
}

// parseDate reads a day and ignores a time after it. One outside the range gives its nearest end.
func parseDate(s []byte, first, last int64) (int64, error) {
	in := cursor{s}
	date, ok := in.date()
	if _, clockOK := in.clock(); !ok || !clockOK {
		return 0, ErrSyntax
	}
	if len(s)-len(in.rest) > len("YYYY-MM-DD") && in.accept('.') {
		in.while(isDigit)
	}
	if !date.plausible() {
		return first, in.end()
	}
	return min(max(date.days(), first), last), in.end()
}

// parseBasicMoment reads a date with or without a time, or else a Unix timestamp.
func parseBasicMoment(s []byte, zone *calendar.Zone, fractional bool) (moment Moment, err error) {
	in := cursor{s}
	if in.done() && fractional {
		return moment, nil
	}
	if len(s) < len("YYYY-MM-DD") || isDigit(s[4]) || !isDigit(s[0]) || s[4] == '.' && s[7] != '.' {
		return parseTimestamp(in, fractional)
	}
	date, ok := in.date()
	seconds, clockOK := in.clock()
	if !ok || !clockOK {
		return moment, ErrSyntax
	}
	if date.plausible() && (date.year > 0 || fractional) {
		moment.Seconds = zone.Instant(date.days()*calendar.SecondsPerDay + seconds)
	} else if fractional && date.year > 0 {
		moment.Seconds = zone.StartOfDay(calendar.MinDate32)
	}
	if fractional && in.accept('.') {
		moment.Nanoseconds = in.nanoseconds()
	}
	return moment, in.end()
}

func parseTimestamp(in cursor, fractional bool) (moment Moment, err error) {
	negative := fractional && in.accept('-')
	seconds, digits := in.number(18)
	switch moment.Seconds = seconds; {
	case fractional && digits > 0 && in.accept('.'):
		moment.Nanoseconds = in.nanoseconds()
	case digits == 0 || digits < 5 && !negative: // it could be a year
		return moment, ErrSyntax
	case fractional && seconds > (calendar.MaxDate32+1)*calendar.SecondsPerDay:
		moment = Moment{seconds / 1e3, seconds % 1e3 * 1e6}
	}
	if negative {
		moment = Moment{-moment.Seconds, -moment.Nanoseconds}
	}
	return moment, in.end()
}

// parseTime reads [-]hhh:mm:ss, mm:ss or ss, as ticks of a scale.
func parseTime(s []byte, scale int, fractional bool) (int64, error) {
	in := cursor{s}
	negative := in.accept('-')
	seconds, leading := in.number(3)
	fields := 1
	for ; fields < 3 && in.accept(':'); fields++ {
		value, digits := in.number(2)
		if digits != 2 {
			return 0, ErrSyntax
		}
		seconds = seconds*60 + value
	}
	if leading == 0 || leading == 3 && fields < 3 {
		return 0, ErrSyntax
	}
	ticks := seconds * calendar.TicksPerSecond(scale)
	if fractional && in.accept('.') {
		ticks += in.nanoseconds() / calendar.TicksPerSecond(9-scale)
	}
	if negative {
		ticks = -ticks
	}
	return ticks, in.end()
}

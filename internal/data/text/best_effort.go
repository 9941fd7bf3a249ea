package text

import (
	"bytes"
	"time"

	"github.com/mergetree/mergetree/internal/base/calendar"
)

// A DateSyntax says which spellings of a moment are understood.
type DateSyntax uint8

// The syntaxes.
const (
	BestEffort   DateSyntax = iota // ISO 8601, RFC 2822, timestamps and more; 01/02/2020 is in February
	BestEffortUS                   // the same, but 01/02/2020 is in January
	Basic                          // YYYY-MM-DD hh:mm:ss or a timestamp
)

// A guess gathers the parts of a moment from pieces of text in any order. A part of the date is 0 until it is met.
type guess struct {
	cursor
	civilDate
	syntax DateSyntax

	hour, minute, second, fraction int64
	offset                         int64
	hasClock, hasOffset, am, pm    bool
}

func parseBestEffort(s []byte, zone *calendar.Zone, syntax DateSyntax) (Moment, error) {
	if date, ok := plainDate(s); ok && len(s) == len("YYYY-MM-DD hh:mm:ss") && (s[10] == ' ' || s[10] == 'T') && date.year > 0 && date.valid() {
		if seconds, ok := plainClock(s[11:]); ok {
			return Moment{Seconds: zone.Instant(date.days()*calendar.SecondsPerDay + seconds)}, nil
		}
	}
	if moment, ok := parseLongTimestamp(cursor{s}); ok {
		return moment, nil
	}
	g := guess{cursor: cursor{s}, syntax: syntax}
	if !g.read() {
		return Moment{}, ErrSyntax
	}
	return g.moment(zone)
}

// parseLongTimestamp reads Unix time, whose count of digits tells its unit.
func parseLongTimestamp(in cursor) (moment Moment, ok bool) {
	var digits int
	if moment.Seconds, digits = in.number(10); digits < 9 {
		return moment, false
	}
	if in.accept('.') || len(in.rest)%3 == 0 && len(in.rest) <= 9 {
		moment.Nanoseconds = in.nanoseconds()
	}
	return moment, in.done()
}

func (g *guess) read() (ok bool) {
	for ok = true; ok && !g.done(); {
		switch c := g.peek(); {
		case isDigit(c):
			ok = g.digits()
		case c == ' ' || c == ',' || c == 'T' && (len(g.rest) == 1 || !isLetter(g.rest[1])):
			g.take(1)
		case isLetter(c):
			ok = g.word(g.while(isLetter))
		case c == '+' || c == '-':
			ok = g.signed()
		default:
			ok = g.accept('.') && g.hasClock
			g.fraction = g.nanoseconds()
		}
	}
	return ok
}

// set fills a part of the date, unless it was met before.
func set(part *int64, value int64) bool {
	if *part != 0 {
		return false
	}
	*part = value
	return true
}

func (g *guess) setDate(yyyymmdd int64) bool {
	return set(&g.year, yyyymmdd/10000) && set(&g.month, yyyymmdd/100%100) && set(&g.day, yyyymmdd%100)
}

func (g *guess) setClock(hhmmss int64) bool {
	first := !g.hasClock
	g.hour, g.minute, g.second, g.hasClock = hhmmss/10000, hhmmss/100%100, hhmmss%100, true
	return first
}

// short reads one or two digits.
func (g *guess) short(part *int64) bool {
	value, digits := g.number(3)
	return (digits == 1 || digits == 2) && set(part, value)
}

func (g *guess) dateSeparator() bool { return g.accept('-') || g.accept('/') || g.accept('.') }

// digits reads what starts with a number, whose length says much about its meaning.
func (g *guess) digits() bool {
	switch value, digits := g.number(15); {
	case digits == 14:
		return g.setDate(value/1e6) && g.setClock(value%1e6)
	case digits == 8:
		return g.setDate(value)
	case digits == 6 && g.year == 0 && g.month == 0:
		return g.setDate(value * 100)
	case digits == 6:
		return g.setClock(value)
	case digits == 4 && g.year == 0:
		g.year = value
		return g.month != 0 || !g.dateSeparator() || g.afterYear()
	case digits == 4:
		return g.setClock(value * 100)
	case digits <= 2:
		return g.afterShort(value)
	}
	return false
}

func (g *guess) afterYear() bool {
	value, digits := g.number(5)
	if digits == 4 {
		return set(&g.month, value/100) && set(&g.day, value%100)
	}
	g.month = value
	return (digits == 1 || digits == 2) && (g.day != 0 || !g.dateSeparator() || g.short(&g.day))
}

// afterShort reads what follows a number that is an hour, a day or, in the US, a month.
func (g *guess) afterShort(value int64) bool {
	switch {
	case g.accept(':'):
		return g.setClock(value*10000) && g.short(&g.minute) && (!g.accept(':') || g.short(&g.second))
	case g.day != 0 && g.month != 0:
		return g.setClock(value * 10000)
	case g.dateSeparator():
		return set(&g.day, value) && g.afterDay()
	}
	if next := (cursor{bytes.TrimLeft(g.rest, " ")}); next.acceptWord("am") || next.acceptWord("pm") {
		return g.setClock(value * 10000)
	}
	return set(&g.day, value) || g.setClock(value*10000)
}

func (g *guess) afterDay() bool {
	if isLetter(g.peek()) {
		if month := MonthNumber(g.while(isLetter)); month == 0 || g.syntax == BestEffortUS || !set(&g.month, month) {
			return false
		}
	} else if !g.short(&g.month) {
		return false
	} else if g.syntax == BestEffortUS {
		g.day, g.month = g.month, g.day
	}
	if g.month > 12 {
		g.day, g.month = g.month, g.day
	}
	if !g.dateSeparator() {
		return true
	}
	year, digits := g.number(5)
	if digits == 2 {
		year = FullYear(year)
	}
	return (digits == 2 || digits == 4) && set(&g.year, year)
}

// FullYear returns the year from 1970 to 2069 that ends in two digits.
func FullYear(year int64) int64 { return 1970 + (year+30)%100 }

// MonthNumber returns the month, from 1, whose English name starts with the same three letters, or 0.
func MonthNumber(word []byte) int64 {
	return findAbbreviation("janfebmaraprmayjunjulaugsepoctnovdec", word)
}

// WeekdayNumber is like MonthNumber. Monday is 1.
func WeekdayNumber(word []byte) int64 { return findAbbreviation("montuewedthufrisatsun", word) }

func findAbbreviation(all string, word []byte) int64 {
	for at := 0; at < len(all) && len(word) >= 3; at += 3 {
		if bytes.EqualFold(word[:3], []byte(all[at:at+3])) {
			return int64(at/3 + 1)
		}
	}
	return 0
}

func (g *guess) word(word []byte) bool {
	if month := MonthNumber(word); month != 0 {
		return set(&g.month, month)
	}
	is := func(known string) bool { return bytes.EqualFold(word, []byte(known)) }
	switch {
	case is("Z") || is("UTC") || is("GMT"):
		g.hasOffset = true
	case is("MSK"):
		g.hasOffset, g.offset = true, 3*3600
	case is("MSD"):
		g.hasOffset, g.offset = true, 4*3600
	case is("AM"):
		g.am = true
	case is("PM"):
		g.pm = true
	default:
		return WeekdayNumber(word) != 0
	}
	return true
}

// signed reads an offset from UTC, or a time that a dash joins to its date.
func (g *guess) signed() bool {
	negative := g.sign()
	value, digits := g.number(7)
	if digits == 6 && g.day != 0 {
		return g.setClock(value)
	}
	var hours, minutes int64
	switch {
	case digits == 0 || digits > 4:
		return false
	case digits > 2:
		hours, minutes = value/100, value%100
	default:
		if hours = value; g.accept(':') && !g.short(&minutes) {
			return false
		}
	}
	if g.hasOffset, g.offset = true, hours*3600+minutes*60; negative {
		g.offset = -g.offset
	}
	return true
}

func (g *guess) moment(zone *calendar.Zone) (Moment, error) {
	if g.civilDate == (civilDate{}) && !g.hasClock {
		return Moment{}, ErrSyntax
	}
	g.month, g.day = max(g.month, 1), max(g.day, 1)
	if g.year == 0 { // the last time that this day came round
		today := zone.Day(time.Now().Unix())
		year, _, _ := calendar.Civil(today)
		if g.year = int64(year); g.days() > today {
			g.year--
		}
	}
	if !g.valid() {
		return Moment{}, ErrRange
	}
	if g.pm && g.hour < 12 {
		g.hour += 12
	} else if g.am && g.hour == 12 {
		g.hour = 0
	}
	local := g.days()*calendar.SecondsPerDay + g.hour*3600 + g.minute*60 + g.second
	if g.hasOffset {
		return Moment{local - g.offset, g.fraction}, nil
	}
	return Moment{zone.Instant(local), g.fraction}, nil
}

package datetime

import (
	"errors"
	"fmt"
	"strings"
)

// A field is a part of a moment that a pattern can show or read.
type field uint8

// The fields from fieldEra on are not plain numbers.
const (
	fieldLiteral field = iota
	fieldCentury
	fieldYear
	fieldShortYear
	fieldISOYear
	fieldShortISOYear
	fieldQuarter
	fieldMonth
	fieldISOWeek
	fieldDayOfYear
	fieldDay
	fieldWeekday     // Monday is 1
	fieldWeekdayZero // Sunday is 0
	fieldHour        // 0 to 23
	fieldHourOne     // 1 to 24
	fieldHalfHour    // of half a day: 0 to 11
	fieldHalfHourOne // 1 to 12
	fieldMinute
	fieldSecond
	fieldFraction
	fieldEra
	fieldMonthName
	fieldWeekdayName
	fieldHalf
	fieldOffset
	fieldZone
	fieldCount
)

// A piece is one step of a pattern.
type piece struct {
	field field
	width int  // of a number, its least digits; a name is cut to three letters if it is below 4
	loose bool // a number may be read with fewer digits
	text  string
}

func (p piece) isNumber() bool { return fieldLiteral < p.field && p.field < fieldEra }

func literal(text string) piece { return piece{text: text} }

var percentPieces = [...]piece{
	'a': {field: fieldWeekdayName, width: 3},
	'b': {field: fieldMonthName, width: 3},
	'c': {field: fieldMonth, width: 2, loose: true},
	'C': {field: fieldCentury, width: 2},
	'd': {field: fieldDay, width: 2},
	'e': {field: fieldDay, width: 1, loose: true},
	'f': {field: fieldFraction, width: 6, loose: true},
	'g': {field: fieldShortISOYear, width: 2},
	'G': {field: fieldISOYear, width: 4},
	'h': {field: fieldHalfHourOne, width: 2},
	'H': {field: fieldHour, width: 2},
	'i': {field: fieldMinute, width: 2},
	'I': {field: fieldHalfHourOne, width: 2},
	'j': {field: fieldDayOfYear, width: 3},
	'k': {field: fieldHour, width: 2, loose: true},
	'l': {field: fieldHalfHourOne, width: 2, loose: true},
	'm': {field: fieldMonth, width: 2},
	'M': {field: fieldMonthName, width: 4},
	'n': {text: "\n"},
	'p': {field: fieldHalf},
	'Q': {field: fieldQuarter, width: 1},
	's': {field: fieldSecond, width: 2},
	'S': {field: fieldSecond, width: 2},
	't': {text: "\t"},
	'u': {field: fieldWeekday, width: 1},
	'V': {field: fieldISOWeek, width: 2},
	'w': {field: fieldWeekdayZero, width: 1},
	'W': {field: fieldWeekdayName, width: 4},
	'y': {field: fieldShortYear, width: 2},
	'Y': {field: fieldYear, width: 4},
	'z': {field: fieldOffset},
	'%': {text: "%"},
}

var percentShorthands = [len(percentPieces)]string{'D': "%m/%d/%y", 'F': "%Y-%m-%d", 'r': "%I:%i %p", 'R': "%H:%i", 'T': "%H:%i:%S"}

// A syntax reads a pattern.
type syntax func(pattern string) ([]piece, error)

// percentSyntax reads a pattern in the manner of MySQL.
func percentSyntax(pattern string) (pieces []piece, err error) {
	for {
		before, after, found := strings.Cut(pattern, "%")
		if before != "" {
			pieces = append(pieces, literal(before))
		}
		switch {
		case !found:
			return pieces, nil
		case after == "":
			return nil, errors.New("the pattern ends with %")
		case int(after[0]) < len(percentPieces) && percentPieces[after[0]] != piece{}:
			pieces, pattern = append(pieces, percentPieces[after[0]]), after[1:]
		case int(after[0]) < len(percentPieces) && percentShorthands[after[0]] != "":
			pattern = percentShorthands[after[0]] + after[1:]
		default:
			return nil, fmt.Errorf("the pattern has an unknown %%%c", after[0])
		}
	}
}

var jodaFields = [...]field{
	'G': fieldEra, 'C': fieldCentury, 'Y': fieldYear, 'y': fieldYear, 'x': fieldISOYear, 'w': fieldISOWeek,
	'e': fieldWeekday, 'E': fieldWeekdayName, 'D': fieldDayOfYear, 'M': fieldMonth, 'd': fieldDay, 'a': fieldHalf,
	'K': fieldHalfHour, 'h': fieldHalfHourOne, 'H': fieldHour, 'k': fieldHourOne, 'm': fieldMinute, 's': fieldSecond,
	'S': fieldFraction, 'z': fieldZone, 'Z': fieldOffset,
}

func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }

// jodaSyntax reads a pattern of repeated letters, with other text in single quotes.
func jodaSyntax(pattern string) (pieces []piece, err error) {
	for quoted := false; ; {
		if pattern == "" && quoted {
			return nil, errors.New("the pattern has a quote that is not closed")
		}
		next, used := piece{}, 1
		switch {
		case pattern == "":
			return pieces, nil
		case strings.HasPrefix(pattern, "''"):
			next, used = literal("'"), 2
		case pattern[0] == '\'':
			quoted = !quoted
		case quoted || !isLetter(pattern[0]):
			next = literal(pattern[:1])
		case jodaFields[pattern[0]] == fieldLiteral:
			return nil, fmt.Errorf("the pattern has an unknown %c", pattern[0])
		default:
			used = len(pattern) - len(strings.TrimLeft(pattern, pattern[:1]))
			next = jodaPiece(jodaFields[pattern[0]], used)
		}
		if pattern = pattern[used:]; next != (piece{}) {
			pieces = append(pieces, next)
		}
	}
}

func jodaPiece(f field, width int) piece {
	switch {
	case f == fieldYear && width == 2:
		f = fieldShortYear
	case f == fieldMonth && width > 2:
		f = fieldMonthName
	}
	return piece{field: f, width: width, loose: true}
}

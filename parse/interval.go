package parse

import (
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/lex"
)

// timeUnits has each unit as it is spelled in toIntervalDay, and its abbreviations.
var timeUnits = [...][3]string{
	{"Year", "yyyy", "yy"}, {"Quarter", "qq", "q"}, {"Month", "mm", "m"}, {"Week", "wk", "ww"},
	{"Day", "dd", "d"}, {"Hour", "hh", "h"}, {"Minute", "mi", "n"}, {"Second", "ss", "s"},
	{"Millisecond", "ms", "ms"}, {"Microsecond", "mcs", "mcs"}, {"Nanosecond", "ns", "ns"},
}

// timeUnit returns the unit that the token names, or "".
func timeUnit(token *lex.Token) string {
	if token.Kind != lex.Word {
		return ""
	}
	word := strings.ToLower(token.Text)
	full := strings.TrimSuffix(strings.TrimPrefix(word, "sql_tsi_"), "s")
	for _, unit := range timeUnits {
		if strings.EqualFold(full, unit[0]) || word == unit[1] || word == unit[2] {
			return unit[0]
		}
	}
	return ""
}

func (p *parser) expectTimeUnit() string {
	unit := timeUnit(&p.token)
	if unit == "" {
		p.expected("a unit of time")
	}
	p.next()
	return unit
}

// interval parses INTERVAL and what belongs to it, or returns nil if the word is a name.
func (p *parser) interval() Expr {
	pos, next := p.token.Pos, p.peek(1).Kind
	if next == lex.String && timeUnit(p.peek(2)) == "" && signOperators[p.peek(2).Kind].level != concatLevel {
		if e := intervalsOf(p.peek(1).Text); e != nil {
			p.next()
			p.next()
			return e
		}
	}
	var result Expr
	rule := func() {
		p.next()
		amount := p.aliased()
		unit := p.expectTimeUnit()
		result = call("toInterval"+unit, amount)
		if text, ok := amount.(*Literal); ok && text.Kind == String && p.token.Is("TO") && timeUnit(p.peek(1)) != "" {
			p.next()
			result = p.intervalRange(text.Text, unit, p.expectTimeUnit(), pos)
		}
	}
	if next == lex.Number || next == lex.String {
		rule()
	} else if p.precedesOperand() {
		p.attempt(rule)
	}
	return result
}

// intervalsOf reads text such as "1 day 2 hours", or returns nil.
func intervalsOf(text string) Expr {
	var intervals []Expr
	lexer := lex.New(text)
	for amount := lexer.Next(); amount.Kind != lex.EOF; amount = lexer.Next() {
		sign := ""
		if amount.Kind == lex.Minus {
			sign = "-"
		}
		if amount.Kind == lex.Minus || amount.Kind == lex.Plus {
			amount = lexer.Next()
		}
		unit := timeUnit(new(lexer.Next()))
		if amount.Kind != lex.Number || unit == "" {
			return nil
		}
		intervals = append(intervals, call("toInterval"+unit, numberLiteral(sign+amount.Text)))
	}
	return tupleUnlessSingle(intervals)
}

func tupleUnlessSingle(list []Expr) Expr {
	switch len(list) {
	case 0:
		return nil
	case 1:
		return list[0]
	}
	return operation("tuple", list...)
}

// intervalRange reads the fields of INTERVAL '1 2:30' DAY TO MINUTE.
func (p *parser) intervalRange(text, first, last string, pos int) Expr {
	units := []string{"Day", "Hour", "Minute", "Second"}
	if first == "Year" {
		units = []string{"Year", "Month"}
	}
	from, to := slices.Index(units, first), slices.Index(units, last)
	digits := strings.TrimLeft(text, "+-")
	fields := strings.FieldsFunc(digits, func(r rune) bool { return r == ' ' || r == ':' || r == '-' })
	if from < 0 || to <= from || len(fields) != to-from+1 || !isDecimal(strings.Join(fields, "")) {
		p.failAt(pos, "%q is not an interval of %s to %s", text, strings.ToLower(first), strings.ToLower(last))
	}
	intervals := make([]Expr, len(fields))
	for i, field := range fields {
		if text[0] == '-' {
			field = "-" + field
		}
		intervals[i] = call("toInterval"+units[from+i], numberLiteral(field))
	}
	return operation("tuple", intervals...)
}

// leadingTimeUnit passes "(" and, if a bare unit and a comma follow, passes and returns it.
func (p *parser) leadingTimeUnit() string {
	p.open()
	unit := timeUnit(&p.token)
	if unit == "" || p.peek(1).Kind != lex.Comma {
		return ""
	}
	p.next()
	p.next()
	return unit
}

// dateShift parses dateAdd(unit, amount, date) or dateAdd(date, interval).
func (p *parser) dateShift(function string) Expr {
	first := p.peek(1).Text
	unit := p.leadingTimeUnit()
	args := commaList(p, p.looselyAliased)
	p.close()
	switch {
	case unit != "" && len(args) == 2:
		args = []Expr{args[1], call("toInterval"+unit, args[0])}
	case unit != "": // a column such as d or day
		args = slices.Insert(args, 0, Expr(ident(first)))
	}
	return call(function, args...)
}

func (p *parser) dateDiff() Expr {
	var args []Expr
	if unit := p.leadingTimeUnit(); unit != "" {
		args = []Expr{stringLiteral(strings.ToLower(unit))}
	}
	args = append(args, commaList(p, p.looselyAliased)...)
	return p.rest("dateDiff", args...)
}

// extract parses EXTRACT(field FROM date), or a call of the string function extract.
func (p *parser) extract() Expr {
	if !p.peek(2).Is("FROM") {
		return p.keywordArguments("extract")
	}
	p.open()
	field := p.token
	p.next()
	p.next()
	e := dateField(&field, p.looselyAliased())
	if e == nil {
		p.failAt(field.Pos, "expected a unit of time, found %q", field.Text)
	}
	p.close()
	return e
}

func dateField(field *lex.Token, date Expr) Expr {
	switch unit := timeUnit(field); unit {
	case "":
	case "Day":
		return call("toDayOfMonth", date)
	case "Week":
		return call("toISOWeek", date)
	default:
		return call("to"+unit, date)
	}
	one := numberLiteral("1")
	ordinal := func(years string) Expr {
		return call("plus", call("intDiv", call("minus", call("toYear", date), one), numberLiteral(years)), one)
	}
	switch strings.ToUpper(field.Text) {
	case "EPOCH":
		return call("toUnixTimestamp", date)
	case "DOW":
		return call("toDayOfWeek", date, numberLiteral("2"))
	case "ISODOW":
		return call("toDayOfWeek", date)
	case "DOY":
		return call("toDayOfYear", date)
	case "ISOYEAR":
		return call("toISOYear", date)
	case "DECADE":
		return call("intDiv", call("toYear", date), numberLiteral("10"))
	case "CENTURY":
		return ordinal("100")
	case "MILLENNIUM":
		return ordinal("1000")
	}
	return nil
}

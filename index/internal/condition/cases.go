package condition

import (
	"math/bits"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/expr"
)

// cases says for which values of a subject a condition may be true, false and NULL.
type cases struct {
	subject expr.Expr
	spans   [outcomeBits][]Span
}

const (
	whenTrue = iota
	whenFalse
	whenNull
)

// within returns the cases of a condition that is true for just the values in a range.
func within(subject expr.Expr, s Span) cases {
	c, all := cases{subject: subject}, Everything(subject.Type())
	c.spans[whenTrue] = []Span{s}
	outside := make([]Span, 0, 2)
	if s.low.limits() {
		outside = append(outside, Span{high: s.low.flipped(), ranged: true})
	}
	if s.high.limits() {
		outside = append(outside, Span{low: s.high.flipped(), ranged: true})
	}
	if all.nan {
		outside = append(outside, Span{nan: true})
	}
	if c.spans[whenFalse] = outside; all.null {
		c.spans[whenNull] = []Span{{null: true}}
	}
	return c
}

// loosened lets the condition be false for any value.
func (c cases) loosened() cases {
	c.spans[whenFalse] = []Span{{ranged: true, nan: c.subject.Type().Bare().IsFloat()}}
	return c
}

func (c cases) notIf(negated bool) cases {
	if negated {
		c.spans[whenTrue], c.spans[whenFalse] = c.spans[whenFalse], c.spans[whenTrue]
	}
	return c
}

// mapped returns the cases of another subject, which follows from this one as change says.
func (c cases) mapped(subject expr.Expr, change func(Span) Span) cases {
	mapped := cases{subject: subject}
	for outcome, spans := range c.spans {
		for _, s := range spans {
			mapped.spans[outcome] = append(mapped.spans[outcome], change(s))
		}
	}
	return mapped
}

func (c *cases) judge(s *Span) Verdict {
	var possible, unavoidable Outcomes
	for outcome := range c.spans {
		if c.some(outcome, s, (*Span).overlaps) {
			possible |= 1 << outcome
		}
	}
	if bits.OnesCount8(uint8(possible)) <= 1 {
		return exactly(possible)
	}
	for outcome := range c.spans {
		if c.some(outcome, s, (*Span).covers) {
			unavoidable |= 1 << outcome
		}
	}
	return verdictOf(possible, unavoidable)
}

func (c *cases) some(outcome int, s *Span, relation func(own, other *Span) bool) bool {
	for i := range c.spans[outcome] {
		if relation(&c.spans[outcome][i], s) {
			return true
		}
	}
	return false
}

// test applies the cases to a key, which is the subject after going through some links.
func (c cases) test(key int, links chain) Test[Box] {
	var excludes Outcomes
	all := Everything(c.subject.Type())
	for _, outcome := range [...]int{whenTrue, whenFalse} {
		if !c.some(outcome, &all, (*Span).covers) {
			excludes |= 1 << outcome
		}
	}
	switch {
	case excludes == 0:
		return Test[Box]{}
	case len(links) == 0:
		return Test[Box]{func(box Box) Verdict { return c.judge(&box[key]) }, excludes}
	}
	// Later keys are often unlimited, and functions are slow to ask.
	ofUnlimited := links.image(Everything(links[0].inner.Type()))
	return Test[Box]{func(box Box) Verdict {
		if box[key].unlimited() {
			return verdictOf(Outcomes(c.judge(&ofUnlimited))&Anything, 0)
		}
		image := links.image(box[key])
		return c.judge(&image)
	}, excludes}
}

// casesOf reads a call that holds for a range of one of its arguments.
func casesOf(call *expr.Call) (cases, bool) {
	name := call.Func.Name
	switch name {
	case "isNull", "isNotNull":
		c := cases{subject: call.Args[0]}
		c.spans[whenTrue] = []Span{{null: true}}
		return c.loosened().notIf(name == "isNotNull"), ordered(c.subject.Type())
	case "empty", "notEmpty":
		if subject := call.Args[0]; isString(subject) {
			return within(subject, only(zeroOf(subject.Type()))).notIf(name == "notEmpty"), true
		}
	case "like", "notLike", "startsWith", "match":
		return prefixCases(call)
	}
	c, ok := comparisonOf(call)
	if !ok {
		return cases{}, false
	}
	return c.cases(), true
}

func (c comparison) cases() cases {
	s := only(c.constant)
	switch c.operator {
	case "less", "lessOrEquals":
		s.low, s.high.open = bound{}, c.operator == "less"
	case "greater", "greaterOrEquals":
		s.high, s.low.open = bound{}, c.operator == "greater"
	}
	return within(c.subject, s).notIf(c.operator == "notEquals")
}

// truthCases returns the cases of a number that is itself the condition.
func truthCases(e expr.Expr) cases {
	c := within(e, only(zeroOf(e.Type())))
	if e.Type().Bare().IsFloat() {
		c.spans[whenTrue] = append(c.spans[whenTrue], Span{nan: true})
	}
	return c.notIf(true)
}

func prefixCases(call *expr.Call) (cases, bool) {
	subject, pattern, ok := patternOf(call)
	if !ok {
		return cases{}, false
	}
	prefix, sufficient := pattern, true
	switch call.Func.Name {
	case "like", "notLike":
		if prefix, sufficient = likePrefix(pattern); len(likeFragments(pattern)) == 1 && isString(subject) {
			return within(subject, only(value{of: vector.OfStrings(prefix)})).notIf(call.Func.Name == "notLike"), true
		}
	case "match":
		prefix, sufficient = regexpPrefix(pattern), false
	}
	if prefix == "" {
		return cases{}, false
	}
	s := Span{low: bound{value: value{of: vector.OfStrings(prefix)}}, ranged: true}
	if next := afterPrefix(prefix); next != "" {
		s.high = bound{value{of: vector.OfStrings(next)}, true}
	}
	if length := subject.Type().Bare().Length; length > 0 { // bounds may go through functions of a FixedString
		if len(prefix) > length {
			return cases{}, false
		}
		s.low.value = padded(s.low.value, length)
		if s.high.limits() {
			s.high.value = padded(s.high.value, length)
		}
	}
	c := within(subject, s)
	if !sufficient {
		c = c.loosened()
	}
	return c.notIf(call.Func.Name == "notLike"), true
}

func padded(text value, length int) value {
	data := make([]byte, length)
	copy(data, vector.StringAt(text.of, text.row))
	return value{of: vector.OfStrings(string(data))}
}

// afterPrefix returns the least string above all that have the prefix, or "" if there is none.
func afterPrefix(prefix string) string {
	for i := len(prefix) - 1; i >= 0; i-- {
		if prefix[i] < 0xff {
			return string(append([]byte(prefix[:i]), prefix[i]+1))
		}
	}
	return ""
}

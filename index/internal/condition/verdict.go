// Package condition works out what a WHERE condition can come to for rows of which an index knows
// only a summary: ranges of keys, distinct values, or terms that are absent.
//
// A condition is compiled into a [Test], which gives the set of SQL truth values that the rows may
// have. Whatever is not understood may have any, so a Test errs only on the side of reading.
package condition

import (
	"slices"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/expr"
)

// Outcomes is a set of SQL's truth values.
type Outcomes uint8

// The truth values.
const (
	True Outcomes = 1 << iota
	False
	Null

	outcomeBits = iota
	Anything    = True | False | Null
)

// A Verdict holds the outcomes that some rows may have. Above those it holds the ones that no
// closer look at the same index would rule out, which tells a search where to stop.
type Verdict uint8

const unknown = Verdict(Anything | Anything<<outcomeBits)

func verdictOf(possible, unavoidable Outcomes) Verdict {
	return Verdict(possible | unavoidable<<outcomeBits)
}

func exactly(possible Outcomes) Verdict { return verdictOf(possible, possible) }

// May reports whether some row may have one of the outcomes.
func (v Verdict) May(wanted Outcomes) bool { return Outcomes(v)&wanted != 0 }

// Unavoidable reports whether May holds for every subset of the rows too.
func (v Verdict) Unavoidable(wanted Outcomes) bool { return Outcomes(v>>outcomeBits)&wanted != 0 }

// union returns the verdict on the rows of both.
func (v Verdict) union(other Verdict) Verdict { return (v|other)&Verdict(Anything) | v&other }

// split moves each truth value to the place of True, in both halves of the verdict.
func (v Verdict) split() (isTrue, isFalse, isNull Verdict) {
	place := exactly(True)
	return v & place, v >> 1 & place, v >> 2 & place
}

func (v Verdict) not() Verdict {
	isTrue, isFalse, isNull := v.split()
	return isFalse | isTrue<<1 | isNull<<2
}

func (v Verdict) and(other Verdict) Verdict {
	aTrue, aFalse, aNull := v.split()
	bTrue, bFalse, bNull := other.split()
	return aTrue&bTrue | (aFalse|bFalse)<<1 | (aNull&(bTrue|bNull)|bNull&aTrue)<<2
}

// A Test judges summaries of type S. It is safe for concurrent use. Its zero value knows nothing.
type Test[S any] struct {
	judge    func(S) Verdict
	excludes Outcomes // of True and False, those that it can ever rule out
}

// Judge returns the verdict on the rows that a summary describes.
func (t Test[S]) Judge(summary S) Verdict {
	if t.judge == nil {
		return unknown
	}
	return t.judge(summary)
}

// Helps reports whether the test can ever rule out the outcomes.
func (t Test[S]) Helps(wanted Outcomes) bool { return t.excludes&wanted != 0 }

func (t Test[S]) not() Test[S] {
	if t.judge == nil {
		return t
	}
	return Test[S]{func(s S) Verdict { return t.judge(s).not() }, Outcomes(Verdict(t.excludes).not())}
}

func (t Test[S]) notIf(negated bool) Test[S] {
	if negated {
		return t.not()
	}
	return t
}

func always[S any](outcome Outcomes) Test[S] {
	return Test[S]{func(S) Verdict { return exactly(outcome) }, (True | False) &^ outcome}
}

// allOf returns the test of an AND. It consumes its argument.
func allOf[S any](tests []Test[S]) Test[S] {
	start, excludes := exactly(True), False
	for _, test := range tests {
		if excludes = excludes&test.excludes | (excludes|test.excludes)&True; test.judge == nil {
			start = unknown
		}
	}
	tests = slices.DeleteFunc(tests, func(t Test[S]) bool { return t.judge == nil })
	switch {
	case excludes == 0:
		return Test[S]{}
	case len(tests) == 1 && start != unknown:
		return tests[0]
	}
	return Test[S]{func(s S) Verdict {
		verdict := start
		for _, test := range tests {
			if verdict = verdict.and(test.judge(s)); verdict == exactly(False) {
				break
			}
		}
		return verdict
	}, excludes}
}

// intersect combines two tests of one condition.
func intersect[S any](a, b Test[S]) Test[S] {
	switch {
	case a.judge == nil:
		return b
	case b.judge == nil:
		return a
	}
	return Test[S]{func(s S) Verdict { return a.judge(s) & b.judge(s) }, a.excludes | b.excludes}
}

// compile follows the logical operators of a conjunction, and has atom compile what lies below them.
func compile[S any](conditions []expr.Expr, atom func(expr.Expr) Test[S]) Test[S] {
	tests := make([]Test[S], len(conditions))
	for i, e := range conditions {
		tests[i] = compileOne(e, atom)
	}
	return allOf(tests)
}

func compileOne[S any](e expr.Expr, atom func(expr.Expr) Test[S]) Test[S] {
	if constant, ok := e.(*expr.Const); ok {
		return always[S](outcomeOf(constant))
	}
	call, ok := e.(*expr.Call)
	if !ok {
		return atom(e)
	}
	switch call.Func.Name {
	case "and":
		return compile(call.Args, atom)
	case "not":
		return compileOne(call.Args[0], atom).not()
	case "or":
		tests := make([]Test[S], len(call.Args))
		for i, arg := range call.Args {
			tests[i] = compileOne(arg, atom).not()
		}
		return allOf(tests).not()
	case "indexHint": // it rules granules out as its arguments do, but says nothing of their rows
		return allOf([]Test[S]{compile(call.Args, atom), {}})
	}
	return atom(e)
}

func outcomeOf(constant *expr.Const) Outcomes {
	switch {
	case vector.IsNull(constant.Value, 0):
		return Null
	case !constant.Type().Bare().IsNative():
		return Anything
	case constant.IsTrue():
		return True
	}
	return False
}

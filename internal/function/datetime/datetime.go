// Package datetime holds the functions of dates and times.
//
// Most are a rule: a function of one integer, which is the argument seen as a day, a wall
// clock, an instant or its stored ticks. The rule's kernel and monotonicity both follow from it.
package datetime

import (
	"slices"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/function"
)

// Family returns the functions of this package.
func Family() function.Family {
	return function.Family{
		Name: "Dates and times",
		Defs: slices.Concat(
			parts(), weeks(), counts(), starts(), intervals(), shifts(), differences(),
			clocks(), zones(), timestamps(), makers(), changes(), julianDays(), formatters(), parsers(),
			windows(), grids(), identifiers(), intervalTuples(), []function.Def{sqlTimestamp()},
		),
	}
}

// Lengths in seconds.
const (
	minute = 60
	hour   = 60 * minute
	day    = calendar.SecondsPerDay
)

type binder = func(b *function.Binding) (*function.Impl, error)

func floorTo(x, step int64) int64 { return calendar.FloorDiv(x, step) * step }

// anyCase makes a function's names match in any case.
func anyCase(def function.Def) function.Def {
	def.Flags |= function.AnyCase
	return def
}

package function

import (
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
)

import _ "embed"

// clickHouseFunctions has a line for each name in ClickHouse's system.functions: the name, its
// category and 1 if it matches in any case, with tabs between them. A test in integration/ remakes it.
//
//go:embed clickhouse_functions.tsv
var clickHouseFunctions string

// A Known is a name of a function that ClickHouse has, whether or not we do.
type Known struct {
	Name, Category string
	AnyCase        bool
}

// AggregateCategory is the Category of aggregate and window functions.
const AggregateCategory = "Aggregate Functions"

// AllKnown yields ClickHouse's names in alphabetical order.
func AllKnown(yield func(Known) bool) {
	for line := range strings.Lines(clickHouseFunctions) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		if !yield(Known{Name: fields[0], Category: fields[1], AnyCase: fields[2] == "1"}) {
			return
		}
	}
}

var combinators = [...]string{
	"If", "Array", "Map", "SimpleState", "State", "Merge", "ForEach", "Distinct", "OrDefault", "OrNull", "Resample", "ArgMin", "ArgMax", "Tuple",
}

// matches reports whether ClickHouse takes a name for k, which for an aggregate may have combinators after it.
func (k Known) matches(name string) bool {
	if name == k.Name || k.AnyCase && strings.EqualFold(name, k.Name) {
		return true
	}
	if k.Category != AggregateCategory {
		return false
	}
	for _, combinator := range combinators {
		if inner, ok := strings.CutSuffix(name, combinator); ok {
			return k.matches(inner)
		}
	}
	return false
}

// NotFound reports a name that is not among ours: as a function that we lack if ClickHouse has it,
// and otherwise as unknown, with the nearest of our names and ClickHouse's.
func NotFound(what, name string, ours []string) error {
	for known := range AllKnown {
		if known.matches(name) {
			return errs.Unsupported("ClickHouse's function %q; docs/functions.md lists what is missing", name)
		}
		ours = append(ours, known.Name)
	}
	return errs.Unsupported("%w", errs.Unknown(what, name, ours))
}

// Package function defines what a scalar function is, and gives every function
// ClickHouse's common treatment of constants, NULL and LowCardinality.
//
// The functions themselves are in the packages below this one, a family each, beside the
// aggregates and the window functions. They may use storage and what that may use, and know
// nothing of plans.
package function

import (
	"cmp"
	"time"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/base/settings"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/storage/dictionary"
)

// A Def is one function, for all types of arguments.
type Def struct {
	// Names holds the function's name and then its aliases, with spaces between them.
	Names string
	// Doc is one sentence for the list of functions.
	Doc   string
	Arity Arity
	Flags Flags
	// Bind checks the arguments and chooses the kernel. It runs once for a query.
	Bind func(b *Binding) (*Impl, error)
	// LambdaParams is set if the first argument may be a lambda. It gives the types of
	// the lambda's parameters from those of the other arguments.
	LambdaParams func(args []*types.Type) ([]*types.Type, error)
}

// An Arity is the least and the most arguments that a function takes.
type Arity [2]int

// Many is the upper Arity of a function that takes any number of arguments.
const Many = 1 << 30

// Flags change the common treatment of a function.
type Flags uint16

const (
	// AnyCase makes the function's names match in any case. Exact names match first.
	AnyCase Flags = 1 << iota
	// Total promises that the kernel fails for no value, so it may be given dead rows
	// and be reordered. Impl.Total promises that for some types only.
	Total
	// OwnNulls hands the function Nullable arguments as they are. Otherwise it sees plain
	// types and values, and its result is NULL wherever an argument is.
	OwnNulls
	// OwnLowCardinality hands Bind the types as they are, and leaves its result type alone.
	// Otherwise it sees Plain types, and the result is LowCardinality if the one argument
	// that is not constant is.
	OwnLowCardinality
	// OwnVariants hands the function Variant and Dynamic arguments as they are, which
	// OwnNulls does too. Otherwise it is applied to each member in turn.
	OwnVariants
	// Volatile marks a result that does not follow from the arguments' values alone, as
	// with rand and materialize. Such a call is never folded or moved.
	Volatile
	// Secret marks a function that takes a key, so that plans and messages hide its arguments.
	Secret
	// OnDictionary marks a function whose first argument names a dictionary or a Join table, whose
	// rows may change between queries. Bind gets it as the constant "database.name".
	OnDictionary
	// Costly marks a function that takes so long for a row that it pays to look for repeats among
	// them. One that makes strings of other values is taken to be.
	Costly
	// VeryCostly is Costly for a function that takes several times as long as hashing its string.
	VeryCostly
)

// An Impl is a function for particular argument types. It is shared by all workers.
type Impl struct {
	Type   *types.Type
	Kernel Kernel
	// Total promises that the kernel fails for no value.
	Total bool
	// Constant marks a result that follows from the arguments' types, as with toTypeName.
	// The kernel is called once, for one row, with only the constant arguments.
	Constant bool
	// AnyZone promises the same result in every zone, although Bind has asked for one.
	AnyZone bool
	// Monotonic is set only where a single argument is not constant. It is asked about
	// the range between two values of that argument, each of the type that the kernel sees
	// and not NULL; nil stands for no bound. It need not be strict: toDate is Increasing.
	Monotonic func(low, high vector.Vector) Direction
}

// A Kernel computes one batch. It returns in.Rows rows in any encoding, which may share
// the arguments' memory or live in in.Arena. It changes no argument and keeps no state.
type Kernel func(in *Input) (vector.Vector, error)

// A Direction says how a function's result follows its argument over a range.
type Direction int8

// The directions.
const (
	Decreasing   Direction = -1
	NotMonotonic Direction = 0
	Increasing   Direction = 1
)

// Always returns the Monotonic of a function that has one direction everywhere.
func Always(direction Direction) func(low, high vector.Vector) Direction {
	return func(_, _ vector.Vector) Direction { return direction }
}

// Env is what functions may know of the query that calls them.
type Env struct {
	Settings *settings.Settings
	Database string
	Now      time.Time
	Macros   map[string]string // that the server has recorded
	// Functions lets one function be built from others.
	Functions *Registry
	// Budget, which may be nil, pays for constants.
	Budget *memory.Budget
	// AssumedZone is UTC, watched, if the server's zone is unknown, and otherwise nil.
	AssumedZone *calendar.Zone
	// Dictionary, which may be nil, finds a dictionary or a Join table.
	Dictionary func(database, name string) (*dictionary.Dictionary, error)
}

// FindDictionary returns a dictionary or a Join table, which is the same all through a statement.
func (e *Env) FindDictionary(database, name string) (*dictionary.Dictionary, error) {
	if e.Dictionary == nil {
		return nil, errs.Unsupported("dictionaries and Join tables in this place")
	}
	return e.Dictionary(database, name)
}

// WriterZone returns the zone of the server that wrote the data, in which a table's own expressions are computed.
func (e *Env) WriterZone() *calendar.Zone {
	return cmp.Or(e.Settings.WriterZone, e.AssumedZone, calendar.UTC)
}

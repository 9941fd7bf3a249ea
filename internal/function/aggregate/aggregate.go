// Package aggregate says what an aggregate function is, and holds the states that the families in
// its subpackages build on, with counts and sums. Package registry gathers them.
//
// States are columnar: one States value holds a function's state for every group of one
// hash table, indexed by the group's number, so that a batch is added in one tight loop.
package aggregate

import (
	"slices"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/hashtable"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// A Func is an aggregate function bound to its parameters and the types of its
// arguments. It is safe for concurrent use.
type Func struct {
	Name   string // with its combinators, in ClickHouse's own spelling: "sumIf"
	Params []function.Arg
	Args   []*types.Type
	Type   *types.Type
	// New returns states for no groups. They grow within the account's budget, panic with ErrLimit rather
	// than exceed it, and last until it is closed. Some also hold small objects, which only Bytes tells of.
	New func(account *memory.Account) States
	// Cumulative says that states are small, that the order of rows does not matter, and that Merge
	// takes its groups in turn and leaves its source alone, which may be the same States.
	Cumulative bool

	// Skip passes over one stored state. It is nil unless the states are storable.
	Skip func(r *wire.Reader)
	// Flagged says that a stored state starts with the byte that Nullable arguments add.
	Flagged bool
	// Version is that of the stored state's layout.
	Version int
}

// States is the state of one function in each of several groups. One goroutine uses it at a time.
type States interface {
	// Resize sets the number of groups. New ones have seen no row. Resize(0) keeps the memory.
	Resize(groups int)
	// Add takes in a batch, and copies what it keeps.
	Add(in *Input) error
	// Merge takes group from[i] of other, which the same Func made, into group into[i].
	// Those groups of other may be left in any state, and its account may change.
	Merge(into []uint32, other States, from []uint32) error
	// Results returns the results of the given groups, valid until the states or the arena
	// next change. More rows may be added afterwards.
	Results(a *vector.Arena, groups []uint32) (vector.Vector, error)
	// Bytes estimates the memory held, in constant time.
	Bytes() int
}

// Input is one batch of an aggregate's arguments.
type Input struct {
	Arena *vector.Arena
	Rows  int
	// Args have the Func's argument types, in any encoding.
	Args []vector.Vector
	// Groups holds the group of each row, or is nil if all rows belong to group 0.
	Groups []uint32
	// Runs, unless nil, holds the first rows of long runs that each have one group.
	Runs []uint32
}

// Run returns the rows of one of the Runs.
func (in *Input) Run(run int) (from, to int) {
	if run+1 < len(in.Runs) {
		return int(in.Runs[run]), int(in.Runs[run+1])
	}
	return int(in.Runs[run]), in.Rows
}

// Storable is States that have ClickHouse's serialized form.
type Storable interface {
	States
	AppendState(dst []byte, group uint32) []byte
	// MergeState reads one state and merges it into a group. Damage is left in the reader.
	MergeState(r *wire.Reader, group uint32)
}

// Group returns the group of a row.
func (in *Input) Group(row int) uint32 {
	if in.Groups == nil {
		return 0
	}
	return in.Groups[row]
}

// EachGroup returns the group of each row.
func (in *Input) EachGroup() []uint32 {
	if in.Groups == nil {
		return vector.Zeros[uint32](in.Arena, in.Rows)
	}
	return in.Groups
}

// With returns the same rows with other arguments.
func (in *Input) With(args ...vector.Vector) *Input {
	return &Input{Arena: in.Arena, Rows: in.Rows, Args: args, Groups: in.Groups, Runs: in.Runs}
}

// Take returns the given rows. Only numbers are copied.
func (in *Input) Take(rows []uint32) *Input {
	taken := &Input{Arena: in.Arena, Rows: len(rows), Args: make([]vector.Vector, len(in.Args))}
	for i, arg := range in.Args {
		taken.Args[i] = vector.Refer(in.Arena, arg, rows)
	}
	if in.Groups != nil {
		taken.Groups = vector.Gather(in.Arena, in.Groups, rows)
	}
	return taken
}

// Where returns the rows that are true in a mask.
func (in *Input) Where(mask []uint8) *Input {
	if simd.Count(mask) == in.Rows {
		return in
	}
	return in.Take(vector.Select(in.Arena, mask))
}

// WhereGroup returns the rows whose groups are accepted.
func (in *Input) WhereGroup(accept func(group uint32) bool) *Input {
	mask := vector.Zeros[uint8](in.Arena, in.Rows)
	for i := range mask {
		if accept(in.Group(i)) {
			mask[i] = 1
		}
	}
	return in.Where(mask)
}

// WithoutRuns leaves out rows that repeat the one before, if there are many.
func (in *Input) WithoutRuns() *Input {
	if firsts := in.Unrepeated(); firsts != nil {
		return in.Take(firsts)
	}
	return in
}

// Unrepeated returns the rows that withoutRuns keeps, or nil for all.
func (in *Input) Unrepeated() []uint32 {
	columns := in.Args
	if in.Groups != nil {
		columns = append(slices.Clip(columns), vector.Of(in.Groups...))
	}
	return hashtable.Runs(in.Arena, columns, in.Rows)
}

// Joined returns a batch's only argument, or the tuple of several.
func (in *Input) Joined() vector.Vector {
	if len(in.Args) == 1 {
		return in.Args[0]
	}
	return &vector.Tuple{Fields: in.Args, Rows: in.Rows}
}

// AddAny adds a batch to states, unless it is empty.
func AddAny(states States, in *Input) error {
	if in.Rows == 0 {
		return nil
	}
	return states.Add(in)
}

// NewScratch returns an arena for what Merge copies on the way, which may be all that its source holds.
func NewScratch(account *memory.Account) *vector.Arena {
	if account == nil {
		return nil
	}
	return vector.NewArena(account.Budget)
}

// ResultsOf returns the vector of one number for each group.
func ResultsOf[T vector.Scalar](a *vector.Arena, groups []uint32, result func(group uint32) T) vector.Vector {
	results := vector.Alloc[T](a, len(groups))
	for i, group := range groups {
		results[i] = result(group)
	}
	return vector.Of(results...)
}

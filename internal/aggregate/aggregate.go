// Package aggregate holds the aggregate functions and their combinators.
//
// States are columnar: one States value holds a function's state for every group of one
// hash table, indexed by the group's number, so that a batch is added in one tight loop.
package aggregate

import (
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/types"
	"github.com/mergetree/mergetree/internal/vector"
)

// A Func is an aggregate function bound to its parameters and the types of its
// arguments. It is safe for concurrent use.
type Func struct {
	Name   string // with its combinators, in ClickHouse's own spelling: "sumIf"
	Params []function.Arg
	Args   []*types.Type
	Type   *types.Type
	// New returns states for no groups.
	New func() States
}

// States is the state of one function in each of several groups. One goroutine uses it at a time.
type States interface {
	// Resize sets the number of groups. New ones have seen no row. Resize(0) keeps the memory.
	Resize(groups int)
	// Add takes in a batch, and copies what it keeps.
	Add(in *Input) error
	// Merge takes group from[i] of other, which the same Func made, into group into[i].
	// Those groups of other may be left in any state.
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
}

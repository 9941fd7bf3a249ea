// Package window holds the window functions, and applies aggregates over frames.
//
// Functions work on a Block of whole partitions, so that many small ones cost no more than one large one.
package window

import (
	"fmt"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/parse"
)

// A Call is a window function as a query states it.
type Call struct {
	Name    string
	Params  []function.Arg
	Args    []function.Arg
	Nulls   parse.Nulls
	Frame   *Frame        // nil if the query states none
	OrderBy []*types.Type // of the window's sort keys
}

// A Frame is the rows that a function sees.
type Frame struct {
	Unit       parse.FrameUnit
	Start, End Bound
}

// A Bound is one end of a Frame.
type Bound struct {
	Kind   parse.BoundKind
	Offset function.Arg // a constant, for Preceding and Following
}

// A Func is a window function or an aggregate, bound to its arguments and frame.
// It is safe for concurrent use.
type Func struct {
	Name string
	Type *types.Type

	frame frame
	// start returns what computes the function over one block after another.
	start func() evaluator
}

// Exists reports whether name is a window function that is not an aggregate.
func Exists(name string) bool { return find(name) != nil }

// Resolve binds a call.
func Resolve(env *function.Env, call Call) (*Func, error) {
	def := find(call.Name)
	if def == nil {
		return resolveAggregate(env, call)
	}
	f, err := def.resolve(env, call)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", call.Name, err)
	}
	return f, nil
}

// An evaluator computes a function for consecutive runs of rows.
type evaluator interface {
	// results is given the frames of the rows, and the function's arguments for the whole block.
	results(a *vector.Arena, rows *cursor, args []vector.Vector) (vector.Vector, error)
}

// A Runner computes one function. One goroutine uses it at a time.
type Runner struct {
	evaluator evaluator
	cursor    cursor
	args      []vector.Vector
}

// NewRunner returns a runner that has no block yet. It lasts until its account is closed.
// During long work it often calls stopped, and ends on an error.
func (f *Func) NewRunner(account *memory.Account, stopped func() error) *Runner {
	return &Runner{evaluator: f.start(), cursor: cursor{frame: f.frame, account: account, stopped: stopped}}
}

// Start moves to the first row of a block, for which args holds the function's arguments.
func (r *Runner) Start(block *Block, args []vector.Vector) {
	r.cursor, r.args = cursor{frame: r.cursor.frame, account: r.cursor.account, stopped: r.cursor.stopped, block: block}, args
}

// Next returns the results of the next rows. They are valid until the next call.
func (r *Runner) Next(a *vector.Arena, rows int) (vector.Vector, error) {
	r.cursor.from, r.cursor.to = r.cursor.to, r.cursor.to+rows
	return r.evaluator.results(a, &r.cursor, r.args)
}

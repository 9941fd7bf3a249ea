// Package window holds the window functions, and applies aggregates over frames.
package window

import (
	"github.com/mergetree/mergetree/internal/errs"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/types"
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
type Func struct {
	Name string
	Type *types.Type
}

// Resolve binds a call.
func Resolve(env *function.Env, call Call) (*Func, error) {
	return nil, errs.Unsupported("window function %s", call.Name)
}

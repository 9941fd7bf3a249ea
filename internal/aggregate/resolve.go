package aggregate

import (
	"github.com/mergetree/mergetree/internal/errs"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/types"
)

// Exists reports whether name is an aggregate function, with any combinators.
func Exists(name string) bool { return false }

// Names returns the names and aliases of the functions, without combinators.
func Names() []string { return nil }

// Resolve binds the named function to its constant parameters and its arguments.
func Resolve(env *function.Env, name string, params []function.Arg, args []*types.Type) (*Func, error) {
	return nil, errs.Unsupported("%w", errs.Unknown("aggregate function", name, Names()))
}

// Package registry turns the name of an aggregate function, with its combinators, into an [aggregate.Func].
package registry

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/aggregate"
)

// mostCombinators bounds the nesting that a name can ask for.
const mostCombinators = 16

// Exists reports whether name is an aggregate function, with any combinators.
func Exists(name string) bool { return parseName(name).def != nil }

// Names returns the names and aliases of the functions, without combinators.
func Names() []string { return slices.Sorted(maps.Keys(functions().exact)) }

// Resolve binds the named function to its constant parameters and its arguments.
func Resolve(env *function.Env, name string, params []function.Arg, args []*types.Type) (*aggregate.Func, error) {
	return resolve(name, aggregate.Binding{Env: env, Params: params, Args: args})
}

func resolve(name string, b aggregate.Binding) (*aggregate.Func, error) {
	s := parseName(name)
	if s.def == nil {
		return nil, function.NotFound("aggregate function", name, Names())
	}
	args := b.Args
	b.Args = aggregate.MapTypes(args, (*types.Type).WithoutLowCardinality)
	f, err := s.bind(b)
	if err != nil {
		names := make([]string, len(args))
		for i, arg := range args {
			names[i] = arg.String()
		}
		return nil, fmt.Errorf("%s(%s): %w", name, strings.Join(names, ", "), err)
	}
	f.Args = args
	return f, nil
}

// A stack is a function under its combinators.
type stack struct {
	def         *aggregate.Def
	combinators []*combinator // innermost first
}

// parseName takes combinators off the end of a name until a function is left. Its def is nil if none is.
func parseName(name string) (s stack) {
	for range mostCombinators {
		if strings.EqualFold(name, "array_concat_agg") {
			name = "groupArrayArray"
		}
		if s.def = functions().find(name); s.def != nil {
			break
		}
		outer := combinatorEnding(name)
		if outer == nil {
			break
		}
		name, s.combinators = strings.TrimSuffix(name, outer.suffix), slices.Insert(s.combinators, 0, outer)
	}
	return s
}

func (s stack) name() string {
	parts := []string{s.def.Name()}
	for _, c := range s.combinators {
		parts = append(parts, c.suffix)
	}
	return strings.Join(parts, "")
}

// outer returns the outermost combinator, or nil, and what it is applied to.
func (s stack) outer() (*combinator, stack) {
	last := len(s.combinators) - 1
	if last < 0 {
		return nil, s
	}
	return s.combinators[last], stack{s.def, s.combinators[:last]}
}

func (s stack) bind(b aggregate.Binding) (*aggregate.Func, error) {
	b.Name, b.Conversions = s.name(), nil
	outer, inner := s.outer()
	var f *aggregate.Func
	switch {
	case s.skipsNulls(outer) && slices.ContainsFunc(b.Args, (*types.Type).IsNullable):
		f = skipNulls(&b, s)
	case outer != nil:
		f = outer.bind(&b, inner)
	case !within(len(b.Args), s.def.Args):
		b.Fail(fmt.Errorf("%d is the wrong number of arguments", len(b.Args)))
	case !within(len(b.Params), s.def.Params):
		b.Fail(fmt.Errorf("%d is the wrong number of parameters", len(b.Params)))
	default:
		f = s.def.Bind(&b)
	}
	f, err := b.Finish(f)
	if err == nil {
		f.Name, f.Params, f.Args = b.Name, b.Params, b.Args
	}
	return f, err
}

func (s stack) skipsNulls(outer *combinator) bool {
	if outer != nil && outer.passesNulls {
		return false
	}
	return s.def.Nulls != aggregate.OwnNulls
}

func within(n int, bounds aggregate.Arity) bool { return bounds[0] <= n && n <= bounds[1] }

// bindNested binds the function inside a combinator to other arguments. It returns nil on failure.
func bindNested(b *aggregate.Binding, s stack, args ...*types.Type) *aggregate.Func {
	if b.Err != nil {
		return nil
	}
	inner := *b
	inner.Args = args
	f, err := s.bind(inner)
	b.Fail(err)
	return f
}

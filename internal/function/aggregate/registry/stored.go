package registry

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/aggregate"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
)

// bindState binds the combinator whose results are the states themselves, in their stored form.
func bindState(b *aggregate.Binding, inner stack) *aggregate.Func {
	b.Stored = true
	f := bindNested(b, inner, b.Args...)
	if f == nil || slices.ContainsFunc(b.Args, (*types.Type).IsNull) && inner.def.Nulls != aggregate.OwnNulls {
		return f
	}
	t := types.AggregateFunction(types.Aggregate{Name: f.Name, Params: paramLiterals(b), Version: f.Version}, b.Args...)
	if outer, _ := inner.outer(); outer != nil && outer.suffix == "Merge" {
		t = b.Args[0]
	}
	b.Fail(requireStorable(f))
	return statesOf(f, t)
}

func requireStorable(f *aggregate.Func) error {
	if f.Skip == nil {
		return errs.Unsupported("the states of the aggregate function %s", f.Name)
	}
	return nil
}

// paramLiterals returns the parameters as a type's name spells them.
func paramLiterals(b *aggregate.Binding) []string {
	var literals []string
	for _, param := range b.Params {
		if t := param.Type; t.IsDate() || t.Kind == types.KindDateTime {
			param.Type = t.Storage()
		}
		write, err := text.NewWriter(param.Type, text.Quoted, b.Zone())
		if b.Fail(err); err != nil || param.Const == nil {
			return nil
		}
		literal := string(write(nil, param.Const, 0))
		if param.Type.IsFloat() && !strings.ContainsAny(literal, ".en") {
			literal += "."
		}
		literals = append(literals, literal)
	}
	return literals
}

func statesOf(f *aggregate.Func, t *types.Type) *aggregate.Func {
	f = f.Around(func(_ *memory.Account, inner aggregate.States) aggregate.States {
		return &exported{Wrapper: aggregate.Wrapper{States: inner}}
	})
	f.Type = t
	return f
}

// exported gives states as its results.
type exported struct {
	aggregate.Wrapper
	groups int
}

func (s *exported) Resize(groups int) {
	s.Wrapper.Resize(groups)
	s.groups = groups
}

func (s *exported) Results(a *vector.Arena, groups []uint32) (vector.Vector, error) {
	// A state is copied out on the heap, and then appended there.
	a.Afford(3 * (s.Bytes() / max(s.groups, 1)))
	states := vector.NewStrings(a, len(groups), 16*len(groups))
	for _, group := range groups {
		states.Data = s.AppendState(states.Data, group)
		states.EndRow()
	}
	return states, nil
}

// bindMerge binds the combinator whose argument is stored states.
func bindMerge(b *aggregate.Binding, inner stack) *aggregate.Func {
	if !b.Require(len(b.Args) == 1 && b.Args[0].Kind == types.KindAggregateFunction) {
		return nil
	}
	t := b.Args[0]
	if written := parseName(t.Aggregate.Name); !b.Require(written.def != nil && written.stateName() == inner.stateName()) {
		return nil
	}
	if !isQuantile(inner.def) { // whose levels are no part of the state
		b.RequireParam(slices.Equal(paramLiterals(b), t.Aggregate.Params), "the parameters differ from those of the states")
	}
	f, err := inner.bindStored(aggregate.Binding{Env: b.Env, Params: b.Params}, t)
	if b.Fail(err); err != nil {
		return nil
	}
	return importing(f)
}

func isQuantile(def *aggregate.Def) bool { return strings.HasPrefix(def.Names, "quantile") }

// stateName is the same for functions that can read each other's states.
func (s stack) stateName() string {
	return strings.NewReplacer("quantiles", "quantile", "sequenceCount", "sequenceMatch").Replace(s.name())
}

func (s stack) bindStored(b aggregate.Binding, t *types.Type) (*aggregate.Func, error) {
	b.Args, b.Stored, b.Unversioned = aggregate.MapTypes(t.Elems, (*types.Type).WithoutLowCardinality), true, t.Aggregate.Version == 0
	f, err := s.bind(b)
	if err != nil {
		return nil, err
	}
	if t.Aggregate.Version > f.Version {
		return nil, errs.Unsupported("version %d of the states of %s", t.Aggregate.Version, f.Name)
	}
	return f, requireStorable(f)
}

func importing(f *aggregate.Func) *aggregate.Func {
	return f.Around(func(_ *memory.Account, inner aggregate.States) aggregate.States {
		return &imported{aggregate.Wrapper{States: inner}}
	})
}

// imported takes states as its rows.
type imported struct{ aggregate.Wrapper }

func (s *imported) Add(in *aggregate.Input) error {
	var r wire.Reader
	states := s.States.(aggregate.Storable)
	for i := range in.Rows {
		if r.Reset(vector.StringAt(in.Args[0], i)); len(r.Rest()) == 0 {
			continue // the type's default, as on the missing side of a join, stands for no rows
		}
		if states.MergeState(&r, in.Group(i)); !r.Require(len(r.Rest()) == 0, "bytes are left over") {
			return r.Err()
		}
	}
	return s.Flush(in.Arena)
}

// simpleFunctions is those whose results can be merged by applying them again.
const simpleFunctions = "any any_respect_nulls anyLast anyLast_respect_nulls min max sum sumWithOverflow " +
	"groupBitAnd groupBitOr groupBitXor sumMap minMap maxMap groupArrayArray groupArrayLastArray " +
	"groupUniqArrayArray groupUniqArrayArrayMap"

func bindSimpleState(b *aggregate.Binding, inner stack) *aggregate.Func {
	f := bindNested(b, inner, b.Args...)
	if f == nil || !b.RequireParam(slices.Contains(strings.Fields(simpleFunctions), f.Name), "it has no simple state") {
		return nil
	}
	f.Type = types.SimpleAggregateFunction(types.Aggregate{Name: f.Name, Params: paramLiterals(b)}, f.Type.Plain())
	return f
}

// paramsOf returns the parameters of the function that a type names.
func paramsOf(t *types.Type) ([]function.Arg, error) {
	params := make([]function.Arg, len(t.Aggregate.Params))
	for i, literal := range t.Aggregate.Params {
		param, err := parseLiteral(literal)
		if err != nil {
			return nil, fmt.Errorf("the parameter %s of %s: %w", literal, t.Aggregate.Name, err)
		}
		params[i] = param
	}
	return params, nil
}

// parseLiteral reads a number, a string or an array of these.
func parseLiteral(literal string) (function.Arg, error) {
	var t *types.Type
	switch scalar := strings.TrimLeft(literal, "[ "); {
	case strings.HasPrefix(scalar, "'"):
		t = types.String
	case strings.ContainsAny(scalar, ".en"):
		t = types.Float64
	case strings.Contains(scalar, "-"):
		t = types.Int64
	default:
		t = types.UInt64
	}
	if strings.HasPrefix(literal, "[") {
		t = types.Array(t)
	}
	// Only inside an array does a cast expect quotes around strings.
	parse, err := cast.New(types.String, types.Array(t), cast.Plain, calendar.UTC)
	if err != nil {
		return function.Arg{}, err
	}
	list, err := parse(nil, vector.OfStrings("["+literal+"]"))
	if err != nil {
		return function.Arg{}, err
	}
	return function.Arg{Type: t, Const: vector.Flatten(nil, list).(*vector.Array).Elems}, nil
}

// ResolveText is Resolve for a name that may have its parameters after it: "quantile(0.9)".
func ResolveText(env *function.Env, call string, args []*types.Type) (*aggregate.Func, error) {
	t, err := types.Parse("AggregateFunction(" + call + ")")
	if err != nil || t.Kind != types.KindAggregateFunction || len(t.Elems) > 0 {
		return nil, fmt.Errorf("%q is not the name of an aggregate function", call)
	}
	params, err := paramsOf(t)
	if err != nil {
		return nil, err
	}
	return Resolve(env, t.Aggregate.Name, params, args)
}

func bindType(b aggregate.Binding, t *types.Type) (f *aggregate.Func, err error) {
	s := parseName(t.Aggregate.Name)
	if s.def == nil {
		return nil, errs.Unsupported("the states of the aggregate function %s", t.Aggregate.Name)
	}
	if b.Params, err = paramsOf(t); err != nil {
		return nil, err
	}
	return s.bindStored(b, t)
}

// StateLength returns the function that measures the state at the front of data, for an
// AggregateFunction type. One goroutine uses that function at a time.
func StateLength(t *types.Type) (func(data []byte) (int, error), error) {
	f, err := bindType(aggregate.Binding{}, t)
	if err != nil {
		return nil, err
	}
	var r wire.Reader
	return func(data []byte) (int, error) {
		r.Reset(data)
		f.Skip(&r)
		return len(data) - len(r.Rest()), r.Err()
	}, nil
}

// Finalizer returns the function that gives the result of a state of an AggregateFunction type.
func Finalizer(env *function.Env, t *types.Type) (*aggregate.Func, error) {
	return mergerOf(aggregate.Binding{Env: env, Finalizing: true}, t)
}

func mergerOf(b aggregate.Binding, t *types.Type) (*aggregate.Func, error) {
	f, err := bindType(b, t)
	if err != nil {
		return nil, err
	}
	f = importing(f)
	f.Name, f.Args = f.Name+"Merge", []*types.Type{t}
	return f, nil
}

// Merging returns the function that merges the rows of an AggregateFunction or
// SimpleAggregateFunction column into one of the same type. env may be nil.
func Merging(env *function.Env, t *types.Type) (*aggregate.Func, error) {
	if t.Label == "" {
		f, err := mergerOf(aggregate.Binding{Env: env}, t)
		if err != nil {
			return nil, err
		}
		return statesOf(f, t), nil
	}
	params, err := paramsOf(t)
	if err != nil {
		return nil, err
	}
	f, err := Resolve(env, t.Aggregate.Name, params, []*types.Type{t})
	if err != nil {
		return nil, err
	}
	if !f.Type.Plain().Equal(t.Plain()) {
		return nil, fmt.Errorf("%s gives %s, which a column of %s cannot hold", f.Name, f.Type, t)
	}
	f.Type = t
	return f, nil
}

package registry

import (
	"errors"
	"slices"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
)

// bindTuple binds the combinator that applies a function to each field of tuples.
func bindTuple(b *aggregate.Binding, inner stack) *aggregate.Func {
	if !b.Require(len(b.Args) > 0 && len(b.Args[0].Elems) > 0 && !slices.ContainsFunc(b.Args, func(t *types.Type) bool {
		return t.Kind != types.KindTuple || len(t.Elems) != len(b.Args[0].Elems)
	})) {
		return nil
	}
	var each []*aggregate.Func
	var results []*types.Type
	all := &aggregate.Func{Skip: func(*wire.Reader) {}}
	for i := range b.Args[0].Elems {
		f := bindNested(b, inner, aggregate.MapTypes(b.Args, func(t *types.Type) *types.Type { return t.Elems[i] })...)
		if f == nil {
			return nil
		}
		each, results, all.Skip, all.Version = append(each, f), append(results, f.Type), aggregate.SkipBoth(all.Skip, f.Skip), f.Version
	}
	all.Type = types.NamedTuple(b.Args[0].Names, results)
	all.New = func(account *memory.Account) aggregate.States {
		states := make(byField, len(each))
		for i, f := range each {
			states[i] = f.New(account)
		}
		return states
	}
	return all
}

// byField has states for each field, and is stored as these in turn.
type byField []aggregate.States

func (s byField) each(do func(i int, states aggregate.States) error) (err error) {
	for i, states := range s {
		err = errors.Join(err, do(i, states))
	}
	return err
}

func (s byField) Bytes() (total int) {
	for _, states := range s {
		total += states.Bytes()
	}
	return total
}

func (s byField) Resize(groups int) {
	for _, states := range s {
		states.Resize(groups)
	}
}

func (s byField) Add(in *aggregate.Input) error {
	return s.each(func(i int, states aggregate.States) error {
		fields := make([]vector.Vector, len(in.Args))
		for k, arg := range in.Args {
			fields[k] = vector.Field(in.Arena, arg, i)
		}
		return states.Add(in.With(fields...))
	})
}

func (s byField) Merge(into []uint32, other aggregate.States, from []uint32) error {
	return s.each(func(i int, states aggregate.States) error { return states.Merge(into, other.(byField)[i], from) })
}

func (s byField) Results(a *vector.Arena, groups []uint32) (vector.Vector, error) {
	results := &vector.Tuple{Fields: make([]vector.Vector, len(s)), Rows: len(groups)}
	return results, s.each(func(i int, states aggregate.States) (err error) {
		results.Fields[i], err = states.Results(a, groups)
		return err
	})
}

func (s byField) AppendState(dst []byte, group uint32) []byte {
	for _, states := range s {
		dst = states.(aggregate.Storable).AppendState(dst, group)
	}
	return dst
}

func (s byField) MergeState(r *wire.Reader, group uint32) {
	for _, states := range s {
		states.(aggregate.Storable).MergeState(r, group)
	}
}

func (s byField) Flush(a *vector.Arena) error {
	return s.each(func(_ int, states aggregate.States) error { return aggregate.Flush(a, states) })
}

package aggregate

import (
	"errors"
	"slices"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
)

// bindTuple binds the combinator that applies a function to each field of tuples.
func bindTuple(b *binding, inner stack) *Func {
	if !b.require(len(b.args) > 0 && len(b.args[0].Elems) > 0 && !slices.ContainsFunc(b.args, func(t *types.Type) bool {
		return t.Kind != types.KindTuple || len(t.Elems) != len(b.args[0].Elems)
	})) {
		return nil
	}
	var each []*Func
	var results []*types.Type
	all := &Func{skip: func(*wire.Reader) {}}
	for i := range b.args[0].Elems {
		f := b.nested(inner, mapTypes(b.args, func(t *types.Type) *types.Type { return t.Elems[i] })...)
		if f == nil {
			return nil
		}
		each, results, all.skip, all.version = append(each, f), append(results, f.Type), skipBoth(all.skip, f.skip), f.version
	}
	all.Type = types.NamedTuple(b.args[0].Names, results)
	all.New = func(account *memory.Account) States {
		states := make(byField, len(each))
		for i, f := range each {
			states[i] = f.New(account)
		}
		return states
	}
	return all
}

// byField has states for each field, and is stored as these in turn.
type byField []States

func (s byField) each(do func(i int, states States) error) (err error) {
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

func (s byField) Add(in *Input) error {
	return s.each(func(i int, states States) error {
		fields := make([]vector.Vector, len(in.Args))
		for k, arg := range in.Args {
			fields[k] = vector.Field(in.Arena, arg, i)
		}
		return states.Add(in.with(fields...))
	})
}

func (s byField) Merge(into []uint32, other States, from []uint32) error {
	return s.each(func(i int, states States) error { return states.Merge(into, other.(byField)[i], from) })
}

func (s byField) Results(a *vector.Arena, groups []uint32) (vector.Vector, error) {
	results := &vector.Tuple{Fields: make([]vector.Vector, len(s)), Rows: len(groups)}
	return results, s.each(func(i int, states States) (err error) {
		results.Fields[i], err = states.Results(a, groups)
		return err
	})
}

func (s byField) appendState(dst []byte, group uint32) []byte {
	for _, states := range s {
		dst = states.(storable).appendState(dst, group)
	}
	return dst
}

func (s byField) mergeState(r *wire.Reader, group uint32) {
	for _, states := range s {
		states.(storable).mergeState(r, group)
	}
}

func (s byField) flush(a *vector.Arena) error {
	return s.each(func(_ int, states States) error { return flush(a, states) })
}

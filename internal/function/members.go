package function

import (
	"slices"
	"sync"

	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

func isVariant(arg Arg) bool {
	return !arg.Lambda && arg.Type.IsVariant()
}

// overMembers applies a function to a Variant or Dynamic argument, one member type at a time.
type overMembers struct {
	def      *Def
	env      *Env
	args     []Arg
	position int
	result   *types.Type
	bound    sync.Map // the member's type name -> *Func
}

func (d *Def) resolveOverMembers(env *Env, args []Arg, position int) (*Func, error) {
	over := &overMembers{def: d, env: env, args: args, position: position}
	candidates := args[position].Type.Elems
	dynamic := args[position].Type.Plain().Kind == types.KindDynamic
	if dynamic { // a function that gives these the same type gives every member that type
		candidates = []*types.Type{types.Int64, types.Float64, types.String, types.DateTime, types.Array(types.Int8)}
	}
	var results []*types.Type
	for _, member := range candidates {
		if f, err := over.bind(member); err == nil {
			results = append(results, f.Type.Bare())
		}
	}
	switch results = types.Variant(results...).Elems; {
	case len(results) == 1 && results[0].CanBeNullable():
		over.result = types.Nullable(results[0])
	case dynamic:
		over.result = types.Dynamic
	case len(results) == 0:
		return nil, ErrTypes
	default:
		over.result = types.Variant(results...)
	}
	return &Func{Name: d.Name(), Type: over.result, Args: args, impl: &Impl{Type: over.result, Kernel: over.kernel}}, nil
}

func (o *overMembers) bind(member *types.Type) (*Func, error) {
	if f, ok := o.bound.Load(member.String()); ok {
		return f.(*Func), nil
	}
	args := slices.Clone(o.args)
	args[o.position] = Arg{Type: member}
	f, err := o.def.Resolve(o.env, args)
	if err == nil {
		o.bound.Store(member.String(), f)
	}
	return f, err
}

func (o *overMembers) kernel(in *Input) (vector.Vector, error) {
	a := in.Arena
	variant := vector.Unwrap(a, in.Args[o.position]).(*vector.Variant)
	rowsOf := make([][]uint32, len(variant.Types))
	for row, tag := range variant.Tags {
		if tag != vector.NullTag {
			rowsOf[tag] = append(rowsOf[tag], uint32(row))
		}
	}
	results := a.New(o.result)
	results.AppendZeros(1) // for the rows that are NULL
	source := vector.Zeros[uint32](a, in.Rows)
	for tag, rows := range rowsOf {
		if len(rows) == 0 {
			continue
		}
		args := vector.Batch{Columns: in.Args}.Take(a, rows).Columns
		args[o.position] = variant.Members[tag].Take(a, vector.Gather(a, variant.Index, rows))
		values, err := o.evaluate(a, variant.Types[tag], args)
		if err != nil {
			return nil, err
		}
		for i, row := range rows {
			source[row] = uint32(results.Len() + i)
		}
		results.Append(values)
	}
	return results.Take(a, source), nil
}

func (o *overMembers) evaluate(a *vector.Arena, member *types.Type, args []vector.Vector) (vector.Vector, error) {
	f, err := o.bind(member)
	if err != nil {
		return nil, err
	}
	convert, err := cast.New(f.Type, o.result, cast.Plain, o.env.Settings.SessionZone)
	if err != nil {
		return nil, err
	}
	values, err := f.Eval(a, args[0].Len(), args...)
	if err != nil {
		return nil, err
	}
	return convert(a, values)
}

package convert

import (
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
)

// noType names what a NULL holds.
const noType = "None"

func bindDynamicType(b *function.Binding) (*function.Impl, error) {
	b.Require(b.Type(0).Kind == types.KindDynamic)
	return &function.Impl{Type: types.LowCardinality(types.String), Kernel: func(in *function.Input) (vector.Vector, error) {
		variant := vector.Unwrap(in.Arena, in.Args[0]).(*vector.Variant)
		names, codes := vector.OfStrings(noType), function.Results[uint32](in)
		for _, member := range variant.Types {
			names.AddString(member.String())
		}
		for i, tag := range variant.Tags {
			codes[i] = uint32(tag + 1) // NullTag wraps to 0
		}
		return &vector.Dict{Values: names, Codes: codes}, nil
	}}, nil
}

func bindVariantType(b *function.Binding) (*function.Impl, error) {
	if b.Type(0).Kind != types.KindVariant {
		return nil, function.ErrTypes
	}
	members := []types.Member{{Name: noType, Value: -1}}
	for tag, member := range b.Type(0).Elems {
		members = append(members, types.Member{Name: member.String(), Value: int16(int8(tag))})
	}
	enum, err := types.NewEnum(types.KindEnum8, members)
	return &function.Impl{Type: enum, Kernel: func(in *function.Input) (vector.Vector, error) {
		results := function.Results[int8](in)
		for i, tag := range vector.Unwrap(in.Arena, in.Args[0]).(*vector.Variant).Tags {
			results[i] = int8(tag) // NullTag wraps to -1
		}
		return vector.Of(results...), nil
	}}, err
}

func bindElement(kind types.Kind) func(*function.Binding) (*function.Impl, error) {
	return func(b *function.Binding) (*function.Impl, error) {
		holder, depth := b.Type(0), 0
		for ; holder.Kind == types.KindArray; depth++ {
			holder = holder.Elem()
		}
		member, err := namedType(b, 1)
		switch {
		case !b.Require(holder.Kind == kind) || err != nil:
			return nil, err
		case kind == types.KindDynamic || slices.ContainsFunc(holder.Elems, member.Equal):
		case len(b.Args) == 3:
			return &function.Impl{Type: b.Type(2), Kernel: func(in *function.Input) (vector.Vector, error) { return in.Args[2], nil }}, nil
		default:
			return nil, fmt.Errorf("%s has no member %s", holder, member)
		}
		result := member.ScalarOrNull()
		for range depth {
			result = types.Array(result)
		}
		return &function.Impl{Type: result, Kernel: func(in *function.Input) (vector.Vector, error) {
			return element(in.Arena, in.Args[0], member), nil
		}}, nil
	}
}

// element picks one member out of variants, which may be inside arrays.
func element(a *vector.Arena, v vector.Vector, member *types.Type) vector.Vector {
	v = vector.Unwrap(a, v)
	if array, ok := v.(*vector.Array); ok {
		return &vector.Array{Offsets: array.Offsets, Elems: element(a, array.Elems, member)}
	}
	variant := v.(*vector.Variant)
	wanted := slices.IndexFunc(variant.Types, member.Equal)
	nulls, sources, taken := vector.Fill[uint8](a, 1, v.Len()), vector.Zeros[uint32](a, v.Len()), vector.Alloc[uint32](a, v.Len())[:0]
	for i, tag := range variant.Tags {
		if int(tag) == wanted {
			taken = append(taken, variant.Index[i])
			nulls[i], sources[i] = 0, uint32(len(taken))
		}
	}
	values := a.Clone(member, vector.Default(member))
	if len(taken) > 0 {
		values.AppendRows(variant.Members[wanted], taken)
	}
	if !member.ScalarOrNull().IsNullable() {
		return values.Take(a, sources)
	}
	return &vector.Nullable{Nulls: nulls, Values: values.Take(a, sources)}
}

func bindPaths(withTypes bool) func(*function.Binding) (*function.Impl, error) {
	return func(b *function.Binding) (*function.Impl, error) {
		t, result := b.Type(0), types.Array(types.String)
		if b.Require(t.Kind == types.KindJSON); withTypes {
			result = types.Map(types.String, types.String)
		}
		return &function.Impl{Type: result, Kernel: func(in *function.Input) (vector.Vector, error) {
			offsets, paths, names := listPaths(t, in.Flat(0).(*vector.Tuple))
			if !withTypes {
				return &vector.Array{Offsets: offsets, Elems: paths}, nil
			}
			return &vector.Array{Offsets: offsets, Elems: &vector.Tuple{Fields: []vector.Vector{paths, names}, Rows: paths.Len()}}, nil
		}}, nil
	}
}

// listPaths merges, for each row of a flat JSON vector, the typed paths with the others.
func listPaths(t *types.Type, objects *vector.Tuple) (offsets []int, paths, typeNames *vector.Strings) {
	others := objects.Fields[len(t.Elems)].(*vector.Array)
	entries := others.Elems.(*vector.Tuple)
	keys, values := entries.Fields[0].(*vector.Strings), entries.Fields[1].(*vector.Variant)
	offsets, paths, typeNames = []int{0}, vector.OfStrings(), vector.OfStrings()
	for row := range objects.Rows {
		for typed, at, end := 0, others.Offsets[row], others.Offsets[row+1]; typed < len(t.Names) || at < end; {
			if at == end || typed < len(t.Names) && t.Names[typed] < string(keys.At(at)) {
				paths.AddString(t.Names[typed])
				typeNames.AddString(t.Elems[typed].String())
				typed++
			} else {
				paths.Add(keys.At(at))
				typeNames.AddString(values.Types[values.Tags[at]].String())
				at++
			}
		}
		offsets = append(offsets, paths.Len())
	}
	return offsets, paths, typeNames
}

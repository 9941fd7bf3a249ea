package dictget

import (
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/storage/dictionary"
)

// A keyReader returns the values by which a batch's rows are looked up.
type keyReader func(in *function.Input) ([]vector.Vector, error)

// bindKey reads the key from argument at and, for a range, the point from the next. They are all
// but the last few arguments. A Nullable key must come without its NULLs.
func bindKey(b *function.Binding, d *dictionary.Dictionary, at, following int) (keyReader, error) {
	given, wanted := []*types.Type{b.Type(at).Bare()}, d.LookupTypes()
	isTuple := given[0].Kind == types.KindTuple && (len(d.Key) > 1 || wanted[0].Kind != types.KindTuple)
	if isTuple {
		given = slices.Clone(given[0].Elems)
	}
	if len(given) != len(d.Key) {
		return nil, fmt.Errorf("the key of %s is (%s), not %s", d.Name, types.List(d.KeyTypes()), b.Type(at))
	}
	points := b.Types()[at+1 : len(b.Args)-following]
	if given = append(given, points...); len(given) != len(wanted) {
		return nil, fmt.Errorf("%s is looked up by (%s), not by (%s)", d.Name, types.List(wanted), types.List(given))
	}
	conversions := make([]cast.Func, len(given))
	for i, from := range given {
		var err error
		switch {
		case d.Layout == dictionary.IPTrie:
			conversions[i], err = toAddress(b, from)
		case from.Kind == types.KindNothing: // no row has such a key
		default:
			conversions[i], err = exactly(b, from, wanted[i])
		}
		if err != nil {
			return nil, err
		}
	}
	return func(in *function.Input) (keys []vector.Vector, err error) {
		if keys = []vector.Vector{in.Args[at]}; isTuple {
			keys = slices.Clone(in.Tuple(at).Fields)
		}
		return convertAll(in.Arena, conversions, append(keys, in.Args[at+1:][:len(points)]...))
	}, nil
}

func convertAll(a *vector.Arena, conversions []cast.Func, values []vector.Vector) (_ []vector.Vector, err error) {
	for i, convert := range conversions {
		if values[i], err = convert(a, values[i]); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// toAddress returns the conversion of an address, in any of its forms, to IPv6.
func toAddress(b *function.Binding, from *types.Type) (cast.Func, error) {
	switch {
	case from.Kind == types.KindUInt32: // whose vector is that of an IPv4
		from = types.IPv4
	case from.Kind == types.KindIPv4, from.Kind == types.KindIPv6, from.Kind == types.KindFixedString && from.Length == 16:
	default:
		return nil, fmt.Errorf("an ip_trie is looked up by IPv4, UInt32, IPv6 or FixedString(16), not by %s", from)
	}
	return cast.New(from, types.IPv6, cast.Plain, b.Settings.SessionZone)
}

// aroundNulls makes a function NULL wherever argument at is, and hides those rows from its kernel.
func aroundNulls(impl *function.Impl, at int) *function.Impl {
	t := impl.Type.OrNull()
	return &function.Impl{Type: t, Kernel: func(in *function.Input) (vector.Vector, error) {
		a, total := in.Arena, in.Rows
		keys, nulls := vector.SplitNulls(a, in.Args[at])
		present := vector.Alloc[uint32](a, total)[:0]
		for i := range total {
			if nulls == nil || nulls[i] == 0 {
				present = append(present, uint32(i))
			}
		}
		if len(present) == 0 {
			return vector.Repeat(vector.Default(t), total), nil
		}
		if in.Args[at] = keys; len(present) < total {
			in.Args, in.Rows = vector.Batch{Columns: in.Args}.Take(a, present).Columns, len(present)
		}
		result, err := impl.Kernel(in)
		if err != nil {
			return nil, err
		}
		return withNulls(a, vector.Scatter(a, result, present, total), nulls), nil
	}}
}

// withNulls returns a Nullable vector that is NULL where v is, or where nulls says so.
func withNulls(a *vector.Arena, v vector.Vector, nulls []uint8) vector.Vector {
	values, own := vector.SplitNulls(a, v)
	if nulls = vector.UnionMask(a, nulls, own); nulls == nil {
		nulls = vector.Zeros[uint8](a, v.Len())
	}
	return &vector.Nullable{Nulls: nulls, Values: vector.Unwrap(a, values)}
}

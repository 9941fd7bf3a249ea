package hash

import (
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/kernel/siphash"
)

func keyedDefs() []function.Def {
	return []function.Def{
		keyed("sipHash64Keyed", "sipHash64", types.UInt64, func(key siphash.Key, s []byte) sum {
			first, second := key.Sum128(s)
			return sum{first ^ second}
		}),
		keyed("sipHash128Keyed", "sipHash128", types.FixedString(16), func(key siphash.Key, s []byte) sum { return both(key.Sum128)(s) }),
		keyed("sipHash128ReferenceKeyed", "sipHash128Reference", types.FixedString(16), func(key siphash.Key, s []byte) sum { return both(key.Reference128)(s) }),
	}
}

func keyed(name, plain string, result *types.Type, hash func(siphash.Key, []byte) sum) function.Def {
	bind := func(b *function.Binding) (*function.Impl, error) {
		b.Require(slices.EqualFunc(b.Type(0).Elems, []*types.Type{types.UInt64, types.UInt64}, (*types.Type).Equal) && b.Type(0).Kind == types.KindTuple)
		all := types.Tuple(b.Types()[1:]...)
		if all.Contains(isOpaque) {
			return nil, errs.Unsupported("hashing %s", types.List(all.Elems))
		}
		return &function.Impl{Type: result, Kernel: func(in *function.Input) (vector.Vector, error) {
			a, values := in.Arena, &vector.Tuple{Fields: in.Args[1:], Rows: in.Rows}
			firsts, seconds := vector.Values[uint64](a, vector.Field(a, in.Args[0], 0)), vector.Values[uint64](a, vector.Field(a, in.Args[0], 1))
			var key siphash.Key
			run := hasher{algorithm: algorithm{bytes: func(s []byte) sum { return hash(key, s) }, width: max(result.Length, 8)}, arena: a}
			sums := function.Results[sum](in)
			for from, to := 0, 0; from < in.Rows; from = to { // a run of rows with one key at a time
				key = siphash.Key{firsts[from], seconds[from]}
				for to < in.Rows && key == (siphash.Key{firsts[to], seconds[to]}) {
					to++
				}
				copy(sums[from:], run.fold(nil, all, values.Slice(a, from, to)))
			}
			return run.result(a, sums), nil
		}}, nil
	}
	return function.Def{Names: name, Doc: plain + " with a key, which is a pair of UInt64.", Arity: function.Arity{1, function.Many}, Flags: function.Total, Bind: bind}
}

package aggregate

import (
	"hash/crc32"
	"strings"

	"github.com/mergetree/mergetree/internal/data/hashtable"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate/sketch"
	"github.com/mergetree/mergetree/internal/function/aggregate/topk"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
)

const mostTop = 1<<24 - 1

func topDefs() []Def {
	def := func(names, anyCase string, args arity, doc string) Def {
		return Def{Names: names, anyCase: anyCase, args: args, params: arity{0, 3}, bind: bindTop, Doc: doc}
	}
	const counting, summing = "approx_top_k approx_top_count", "approx_top_sum"
	return []Def{
		def("topK", "", one, "Estimates the N most frequent values."),
		def("topKWeighted", "", two, "Estimates the N values with the greatest sums of weights."),
		def(counting, counting, one, "Estimates the N most frequent values, with their counts and errors."),
		def(summing, summing, two, "Estimates the N values with the greatest sums of weights, with these and their errors."),
	}
}

// bindTop reads the second parameter as the counters to keep for approx_top, and else as their multiple of N.
func bindTop(b *binding) *Func {
	t, limit := b.args[0], b.countParam(0, 10, 1, mostTop)
	withCounts := strings.HasPrefix(b.name, "approx")
	shape := &topk.Shape{Capacity: limit * b.countParam(1, 3, 1, mostTop), Hash: stringHash}
	if withCounts {
		shape.Capacity = b.countParam(1, 3*limit, 1, mostTop)
	}
	b.requireParam(shape.Capacity <= mostTop, "the parameters ask for too many counters")
	if len(b.params) == 3 {
		withCounts = b.requireParam(b.stringParam(2) == "counts", "the third parameter can only be 'counts'")
	}
	if wire.IsPlainNumber(t) {
		shape.Width, shape.Hash = t.Width(), numberHash
	}
	item := t
	if withCounts {
		item = types.NamedTuple([]string{"item", "count", "error"}, []*types.Type{t, types.UInt64, types.UInt64})
	}
	b.weightType()
	f := summarize(b, summarizer[topk.Summary]{
		blank: topk.Summary{Shape: shape}, result: types.Array(item),
		rows: func(in *Input) (rows sketch.Rows, err error) {
			values := in.Args[0]
			dict, _ := values.(*vector.Dict)
			if dict == nil {
				dict = hashtable.CodeRepeats(in.Arena, values)
			}
			if dict != nil && dict.Values.Len() <= in.Rows {
				values, rows.Codes = dict.Values, dict.Codes
			} else {
				rows.Codes = vector.Sequence(in.Arena, in.Rows)
			}
			rows.Keys, rows.Extra = setKeys(in.Arena, t, values), vector.Alloc[uint64](in.Arena, values.Len())
			for i := range rows.Extra {
				rows.Extra[i] = shape.Hash(rows.Keys.At(i))
			}
			if len(in.Args) > 1 {
				rows.Words = vector.Values[uint64](in.Arena, in.Args[1])
			}
			return rows, nil
		},
		results: func(a *vector.Arena, summaries []*topk.Summary) (vector.Vector, error) {
			return topLists(a, t, summaries, limit, withCounts)
		},
	})
	if !wire.IsPackable(t) {
		f.skip = nil
	}
	return f
}

func topLists(a *vector.Arena, t *types.Type, summaries []*topk.Summary, limit int, withCounts bool) (vector.Vector, error) {
	offsets, items, form := vector.Zeros[int](a, len(summaries)+1), a.New(t), wire.Item(t, true)
	var counts, errors []uint64
	var r wire.Reader
	for i, summary := range summaries {
		for _, c := range summary.Top(limit) {
			if r.Reset(summary.AppendKey(nil, c)); !wire.IsPackable(t) {
				vector.ReadKey(items, summary.Key(c))
			} else if form.Read(&r, items); r.Err() != nil {
				return nil, r.Err()
			}
			counts, errors = append(counts, c.Count), append(errors, c.Error)
		}
		offsets[i+1] = items.Len()
	}
	if withCounts {
		fields := []vector.Vector{items, vector.Of(counts...), vector.Of(errors...)}
		return &vector.Array{Offsets: offsets, Elems: &vector.Tuple{Fields: fields, Rows: len(counts)}}, nil
	}
	return &vector.Array{Offsets: offsets, Elems: items}, nil
}

// setKeys returns the bytes by which ClickHouse's sets tell values of a type apart, or others if it has no packed form.
func setKeys(a *vector.Arena, t *types.Type, v vector.Vector) *vector.Strings {
	v = vector.Unwrap(a, v)
	if _, isStrings := v.(*vector.Strings); isStrings || !wire.IsPackable(t) {
		return asStrings(a, v)
	}
	if wire.IsPlainNumber(t) {
		keys := &vector.Strings{Data: v.(vector.Raw).Data(), Offsets: vector.Alloc[int](a, v.Len()+1)}
		for i, width := 0, t.Width(); i < len(keys.Offsets); i++ {
			keys.Offsets[i] = i * width
		}
		return keys
	}
	appendKey := wire.AppendPacked
	if wire.IsContiguous(t) {
		appendKey = wire.AppendContiguous
	}
	keys := vector.NewStrings(a, v.Len(), 16*v.Len())
	for i := range v.Len() {
		keys.Data = appendKey(keys.Data, t, v, i)
		keys.EndRow()
	}
	return keys
}

// numberHash is the CRC-32C of a number, padded to at least 8 bytes, without the final inversion.
func numberHash(number []byte) uint64 {
	table := crc32.MakeTable(crc32.Castagnoli)
	if len(number) >= 8 {
		return uint64(^crc32.Checksum(number, table))
	}
	crc := ^uint32(0)
	for _, b := range number {
		crc = table[byte(crc)^b] ^ crc>>8
	}
	for range 8 - len(number) {
		crc = table[byte(crc)] ^ crc>>8
	}
	return uint64(crc)
}

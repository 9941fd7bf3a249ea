package topk

import (
	"strings"

	"github.com/mergetree/mergetree/internal/data/hashtable"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate"
	"github.com/mergetree/mergetree/internal/function/aggregate/sketch"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
)

const mostTop = 1<<24 - 1

// Defs returns the package's functions.
func Defs() []aggregate.Def {
	def := func(names, anyCase string, args aggregate.Arity, doc string) aggregate.Def {
		return aggregate.Def{Names: names, AnyCaseNames: anyCase, Args: args, Params: aggregate.Arity{0, 3}, Bind: bindTop, Doc: doc}
	}
	const counting, summing = "approx_top_k approx_top_count", "approx_top_sum"
	return []aggregate.Def{
		def("topK", "", aggregate.One, "Estimates the N most frequent values."),
		def("topKWeighted", "", aggregate.Two, "Estimates the N values with the greatest sums of weights."),
		def(counting, counting, aggregate.One, "Estimates the N most frequent values, with their counts and errors."),
		def(summing, summing, aggregate.Two, "Estimates the N values with the greatest sums of weights, with these and their errors."),
	}
}

// bindTop reads the second parameter as the counters to keep for approx_top, and else as their multiple of N.
func bindTop(b *aggregate.Binding) *aggregate.Func {
	t, limit := b.Args[0], b.CountParam(0, 10, 1, mostTop)
	withCounts := strings.HasPrefix(b.Name, "approx")
	shape := &Shape{Capacity: limit * b.CountParam(1, 3, 1, mostTop), Hash: aggregate.StringHash}
	if withCounts {
		shape.Capacity = b.CountParam(1, 3*limit, 1, mostTop)
	}
	b.RequireParam(shape.Capacity <= mostTop, "the parameters ask for too many counters")
	if len(b.Params) == 3 {
		withCounts = b.RequireParam(b.StringParam(2) == "counts", "the third parameter can only be 'counts'")
	}
	if wire.IsPlainNumber(t) {
		shape.Width, shape.Hash = t.Width(), aggregate.NumberHash
	}
	item := t
	if withCounts {
		item = types.NamedTuple([]string{"item", "count", "error"}, []*types.Type{t, types.UInt64, types.UInt64})
	}
	b.WeightType()
	f := aggregate.Summarize(b, aggregate.Summarizer[Summary]{
		Blank: Summary{Shape: shape}, Result: types.Array(item),
		Rows: func(in *aggregate.Input) (rows sketch.Rows, err error) {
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
			rows.Keys, rows.Extra = aggregate.SetKeys(in.Arena, t, values), vector.Alloc[uint64](in.Arena, values.Len())
			for i := range rows.Extra {
				rows.Extra[i] = shape.Hash(rows.Keys.At(i))
			}
			if len(in.Args) > 1 {
				rows.Words = vector.Values[uint64](in.Arena, in.Args[1])
			}
			return rows, nil
		},
		Conclude: func(a *vector.Arena, summaries []*Summary) (vector.Vector, error) {
			return topLists(a, t, summaries, limit, withCounts)
		},
	})
	if !wire.IsPackable(t) {
		f.Skip = nil
	}
	return f
}

func topLists(a *vector.Arena, t *types.Type, summaries []*Summary, limit int, withCounts bool) (vector.Vector, error) {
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

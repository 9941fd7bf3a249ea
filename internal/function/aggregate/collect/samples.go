package collect

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate"
	"github.com/mergetree/mergetree/internal/function/aggregate/items"
	"github.com/mergetree/mergetree/internal/function/aggregate/sketch"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
)

// encoded returns each row of v in a stored form.
func encoded(a *vector.Arena, form wire.Form, v vector.Vector) *vector.Strings {
	values := vector.NewStrings(a, v.Len(), 16*v.Len())
	for i := range v.Len() {
		values.Data = form.Append(values.Data, v, i)
		values.EndRow()
	}
	return values
}

// decodedLists returns results that are arrays of values in a stored form.
func decodedLists[S any](t *types.Type, form wire.Form, list func(*S) [][]byte) func(*vector.Arena, []*S) (vector.Vector, error) {
	return func(a *vector.Arena, summaries []*S) (vector.Vector, error) {
		offsets, values := vector.Zeros[int](a, len(summaries)+1), a.New(t)
		var r wire.Reader
		for i, summary := range summaries {
			for _, value := range list(summary) {
				r.Reset(value)
				if form.Read(&r, values); r.Err() != nil {
					return nil, r.Err()
				}
			}
			offsets[i+1] = values.Len()
		}
		return &vector.Array{Offsets: offsets, Elems: values}, nil
	}
}

func bindSample(b *aggregate.Binding) *aggregate.Func {
	t, seed := b.Args[0], rand.Uint64()
	if len(b.Params) == 2 {
		seed = vector.At[uint64](b.Param(1, b.Params[1].Type.IsInteger(), types.UInt64), 0)
	}
	if !wire.IsPackable(t) {
		b.Fail(errs.Unsupported("a sample of %s", t))
	}
	form := wire.Item(t, false)
	return aggregate.Summarize(b, aggregate.Summarizer[items.Sample]{
		Blank:  items.Sample{Size: b.CountParam(0, 0, 1, aggregate.Unlimited), Random: sketch.NewRandom(seed), Skip: form.Skip},
		Result: types.Array(t),
		Rows: func(in *aggregate.Input) (sketch.Rows, error) {
			return sketch.Rows{Keys: encoded(in.Arena, form, in.Args[0])}, nil
		},
		Conclude: decodedLists(t, form, func(s *items.Sample) [][]byte { return s.Values }),
	})
}

const mostPlaces = 1<<24 - 1

// bindInsertAt reads the parameters as what vacant positions get, and the size of the result.
func bindInsertAt(b *aggregate.Binding) *aggregate.Func {
	t, form, size := b.Args[0], wire.Binary(b.Args[0]), b.CountParam(1, 0, 0, mostPlaces)
	b.Require(b.Args[1].IsUnsigned() && b.Args[1].IsNative())
	b.Convert(1, types.UInt64)
	filler := vector.Default(t)
	if len(b.Params) > 0 && !b.Params[0].Type.IsNull() {
		filler = b.Param(0, true, t)
	}
	vacant := form.Append(nil, filler, 0)
	return aggregate.Summarize(b, aggregate.Summarizer[items.Places]{
		Blank: items.Places{Size: uint64(cmp.Or(size, mostPlaces)), Skip: form.Skip}, Result: types.Array(t),
		Rows: func(in *aggregate.Input) (sketch.Rows, error) {
			positions := vector.Values[uint64](in.Arena, in.Args[1])
			if size == 0 && in.Rows > 0 && slices.Max(positions) >= mostPlaces {
				return sketch.Rows{}, errs.Limit("groupArrayInsertAt was given a position of %d or more", mostPlaces)
			}
			return sketch.Rows{Keys: encoded(in.Arena, form, in.Args[0]), Words: positions}, nil
		},
		Conclude: decodedLists(t, form, func(p *items.Places) [][]byte {
			values := slices.Repeat([][]byte{vacant}, max(size, len(p.Values)))
			for at, value := range p.Values {
				if value != nil {
					values[at] = value
				}
			}
			return values
		}),
	})
}

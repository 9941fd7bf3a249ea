package distinct

import (
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate"
	"github.com/mergetree/mergetree/internal/function/aggregate/sketch"
	"github.com/mergetree/mergetree/internal/function/aggregate/theta"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
	"github.com/mergetree/mergetree/internal/kernel/view"
)

// bindTheta hashes the bytes of numbers and strings, and uniq's digest of the rest.
func bindTheta(b *aggregate.Binding) *aggregate.Func {
	t := b.JoinedType()
	digest, asItIs := aggregate.DigestOf(t), aggregate.IsNumberKey(t) || t.IsString() || t.Kind == types.KindIPv6
	hashes := func(a *vector.Arena, v vector.Vector) []uint64 {
		keyType := t
		if !asItIs {
			keyType, v = types.UInt64, aggregate.FromData(types.UInt64, view.Bytes(digest(a, v)))
		}
		keys, words := aggregate.SetKeys(a, keyType, v), vector.Alloc[uint64](a, v.Len())
		for i := range words {
			words[i] = theta.Hash(keys.At(i))
		}
		return words
	}
	f := aggregate.Summarize(b, aggregate.Summarizer[theta.Sketch]{
		Blank: theta.New(), Result: types.UInt64, Conclude: aggregate.InBits(types.UInt64, (*theta.Sketch).Estimate),
		Rows: func(in *aggregate.Input) (sketch.Rows, error) {
			return sketch.Rows{Words: aggregate.PerRow(in.Arena, in.Joined(), func(v vector.Vector) []uint64 { return hashes(in.Arena, v) })}, nil
		},
	})
	if f.Skip = wire.Binary(types.String).Skip; !wire.IsPackable(t) {
		f.Skip = nil
	}
	return f
}

package aggregate

import (
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate/sketch"
	"github.com/mergetree/mergetree/internal/function/aggregate/theta"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
	"github.com/mergetree/mergetree/internal/kernel/view"
)

// bindTheta hashes the bytes of numbers and strings, and uniq's digest of the rest.
func bindTheta(b *binding) *Func {
	t := b.joinedType()
	digest, asItIs := digestOf(t), isNumberKey(t) || t.IsString() || t.Kind == types.KindIPv6
	hashes := func(a *vector.Arena, v vector.Vector) []uint64 {
		keyType := t
		if !asItIs {
			keyType, v = types.UInt64, fromData(types.UInt64, view.Bytes(digest(a, v)))
		}
		keys, words := setKeys(a, keyType, v), vector.Alloc[uint64](a, v.Len())
		for i := range words {
			words[i] = theta.Hash(keys.At(i))
		}
		return words
	}
	f := summarize(b, summarizer[theta.Sketch]{
		blank: theta.New(), result: types.UInt64, results: inBits(types.UInt64, (*theta.Sketch).Estimate),
		rows: func(in *Input) (sketch.Rows, error) {
			return sketch.Rows{Words: perRow(in.Arena, in.joined(), func(v vector.Vector) []uint64 { return hashes(in.Arena, v) })}, nil
		},
	})
	if f.skip = wire.Binary(types.String).Skip; !wire.IsPackable(t) {
		f.skip = nil
	}
	return f
}

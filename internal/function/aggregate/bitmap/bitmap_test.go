package bitmap

import (
	"slices"
	"testing"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
)

func FuzzRead(f *testing.F) {
	var long Set
	for i := range uint64(40) {
		long = append(long, i*i<<25)
	}
	f.Add(long.Append(nil, types.UInt64))
	f.Add(Set{3, 1}.Append(nil, types.Int16))
	f.Add([]byte("\x01\x0f\x3b\x30\x00\x00\x01\x00\x00\x27\x00\x01\x00\x00\x00\x27\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, value := range []*types.Type{types.Int16, types.UInt32, types.UInt64} {
			var r wire.Reader
			r.Reset(data)
			set := Read(&r, value)
			if r.Err() != nil {
				continue
			}
			r.Reset(set.Append(nil, value))
			if again := Read(&r, value); r.Err() != nil || !slices.Equal(again, set) {
				t.Errorf("%s: %v came back as %v (%v)", value, set, again, r.Err())
			}
		}
	})
}

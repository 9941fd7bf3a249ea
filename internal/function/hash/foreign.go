package hash

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/cespare/xxhash/v2"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/textual"
)

// foreignDefs returns the hashes of strings as other systems compute them.
func foreignDefs() []function.Def {
	return []function.Def{
		{Names: "xxHash64Spark", Doc: "Spark's XXH64 of a string, whose seed is also the hash of NULL.", Arity: function.Arity{1, 1}, Flags: function.Total | function.OwnNulls, Bind: bindSpark},
		textual.Fallible("javaHashUTF16LE", "Java's hashCode of a string in UTF-16LE.", 1, types.Int32, javaOfUTF16),
	}
}

func bindSpark(b *function.Binding) (*function.Impl, error) {
	const seed = 42
	if b.Type(0).IsNull() {
		return &function.Impl{Type: types.Int64, Kernel: function.Fixed(vector.Of[int64](seed))}, nil
	}
	b.Require(b.Type(0).Bare().Kind == types.KindString)
	return &function.Impl{Type: types.Int64, Kernel: func(in *function.Input) (vector.Vector, error) {
		values, nulls := vector.SplitNulls(in.Arena, in.Args[0])
		hashes, digest := vector.Fill[int64](in.Arena, seed, in.Rows), xxhash.New()
		for row := range hashes {
			if nulls == nil || nulls[row] == 0 {
				digest.ResetWithSeed(seed)
				_, _ = digest.Write(vector.StringAt(values, row)) // a hash takes any bytes
				hashes[row] = int64(digest.Sum64())
			}
		}
		return vector.Of(hashes...), nil
	}}, nil
}

func javaOfUTF16(in *function.Input) (vector.Vector, error) {
	column, hashes := in.Strings(0), vector.Zeros[int32](in.Arena, in.Rows)
	for row := range hashes {
		s := bytes.TrimPrefix(column.At(row), []byte("\xff\xfe"))
		if len(s)%2 != 0 {
			return nil, errors.New("javaHashUTF16LE: a string in UTF-16 has an even number of bytes")
		}
		for unit := range slices.Chunk(s, 2) {
			hashes[row] = 31*hashes[row] + int32(binary.LittleEndian.Uint16(unit))
		}
	}
	return vector.Of(hashes...), nil
}

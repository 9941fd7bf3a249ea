package hash

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
)

// bucketDefs returns the hashes that choose a bucket, and move few keys when a bucket is added.
func bucketDefs() []function.Def {
	return []function.Def{
		consistent("jumpConsistentHash", "A key's bucket by Lamping and Veach's jump hash.", types.Int32, math.MaxInt32, jump),
		consistent("kostikConsistentHash yandexConsistentHash", "A key's bucket by Oblakov's hash, which takes constant time.", types.UInt16, 1<<15, oblakov),
	}
}

func consistent(names, doc string, result *types.Type, most int64, choose func(key, buckets uint64) uint64) function.Def {
	return function.Def{Names: names, Doc: doc, Arity: function.Arity{2, 2}, Flags: function.Total, Bind: func(b *function.Binding) (*function.Impl, error) {
		b.Require(b.Type(0).IsInteger() && b.Type(0).IsNative())
		buckets := b.ConstInt(1)
		if buckets < 1 || buckets > most {
			return nil, fmt.Errorf("the number of buckets must be from 1 to %d", most)
		}
		return &function.Impl{Type: result, Kernel: func(in *function.Input) (vector.Vector, error) {
			values := cast.Int64s(in.Arena, in.Args[0])
			for i, key := range values {
				values[i] = int64(choose(uint64(key), uint64(buckets)))
			}
			return cast.FromInt64s(in.Arena, values, result), nil
		}}, nil
	}}
}

func jump(key, buckets uint64) (bucket uint64) {
	for next := uint64(0); next < buckets; {
		bucket, key = next, key*2862933555777941757+1
		next = uint64(float64(bucket+1) * (1 << 31 / float64(key>>33+1)))
	}
	return bucket
}

// oblakov chooses among the next power of two of buckets. If that one does not exist, the key's
// unused bits try again in the upper half, and failing that it chooses among the lower half.
func oblakov(key, buckets uint64) uint64 {
	quarter := func(i int) uint64 { return key >> (16 * i) & 0xffff }
	among := func(width int) uint64 { // the third quarter gives the top bit, and its parity the quarter for the rest
		selector := quarter(2) & (1<<width - 1)
		top := uint64(1) << bits.Len64(selector) >> 1
		return top | quarter(bits.OnesCount64(selector)%2)&(max(top, 1)-1)
	}
	width := bits.Len64(buckets - 1)
	first := among(width)
	if first < buckets {
		return first
	}
	unused := key >> (32 + width)
	for i := 1; i >= 0; i-- {
		unused = unused<<(17-width) | quarter(i)>>(width-1)
	}
	if second := unused%(first*(first+1))>>width + 1<<(width-1); second < buckets {
		return second
	}
	return among(width - 1)
}

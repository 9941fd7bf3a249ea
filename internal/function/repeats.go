package function

import (
	"github.com/mergetree/mergetree/internal/data/hashtable"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// fewestCodedRows is the size of a batch from which its repeats are looked for.
const fewestCodedRows = 512

// codeRepeats returns a column as a Dict of far fewer entries, where that is cheap to see: integers
// that lie close together, or runs of equal values. Otherwise it returns nil.
func codeRepeats(a *vector.Arena, v vector.Vector) *vector.Dict {
	if v.Len() < fewestCodedRows {
		return nil
	}
	if dict := codeIntegers(a, v); dict != nil {
		return dict
	}
	firsts := hashtable.Runs(a, []vector.Vector{v}, v.Len())
	if firsts == nil {
		return nil
	}
	codes, run := vector.Zeros[uint32](a, v.Len()), uint32(0)
	for _, row := range firsts[1:] {
		codes[row] = 1
	}
	for i, starts := range codes {
		run += starts
		codes[i] = run
	}
	return &vector.Dict{Values: v.Take(a, firsts), Codes: codes}
}

func codeIntegers(a *vector.Arena, v vector.Vector) *vector.Dict {
	switch v := v.(type) {
	case *vector.Fixed[uint8]:
		return codeRange(a, v.Values)
	case *vector.Fixed[uint16]:
		return codeRange(a, v.Values)
	case *vector.Fixed[uint32]:
		return codeRange(a, v.Values)
	case *vector.Fixed[uint64]:
		return codeRange(a, v.Values)
	case *vector.Fixed[int8]:
		return codeRange(a, v.Values)
	case *vector.Fixed[int16]:
		return codeRange(a, v.Values)
	case *vector.Fixed[int32]:
		return codeRange(a, v.Values)
	case *vector.Fixed[int64]:
		return codeRange(a, v.Values)
	}
	return nil
}

// codeRange makes an entry of each number from the least value to the greatest.
func codeRange[T vector.Integer](a *vector.Arena, values []T) *vector.Dict {
	least, greatest := simd.MinMax(values)
	span := uint64(greatest) - uint64(least)
	if span >= uint64(len(values)/4) {
		return nil
	}
	entries, codes := vector.Alloc[T](a, int(span)+1), vector.Convert[uint32](a, values)
	for i := range entries {
		entries[i] = least + T(i)
	}
	for i := range codes {
		codes[i] -= uint32(least)
	}
	return &vector.Dict{Values: vector.Of(entries...), Codes: codes}
}

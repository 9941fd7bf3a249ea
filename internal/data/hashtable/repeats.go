package hashtable

import (
	"math/bits"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// fewestCodedBatch is the size of a batch from which its repeats are looked for.
const fewestCodedBatch = 1024

// CodeRepeats returns a column as a Dict of far fewer entries, where that is cheap to see: integers
// that lie close together, or runs of equal values. Otherwise it returns nil.
func CodeRepeats(a *vector.Arena, v vector.Vector) *vector.Dict {
	if v.Len() < fewestCodedBatch {
		return nil
	}
	if dict := codeIntegers(a, v); dict != nil {
		return dict
	}
	return CodeRuns(a, v)
}

// CodeRuns is CodeRepeats for runs alone.
func CodeRuns(a *vector.Arena, v vector.Vector) *vector.Dict {
	firsts := Runs(a, []vector.Vector{v}, v.Len())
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

// CodeStrings is CodeRepeats that also finds equal strings apart from each other, at the cost of hashing them.
func CodeStrings(a *vector.Arena, v vector.Vector) *vector.Dict {
	const sampled = fewestCodedBatch / 2
	values, ok := v.(*vector.Strings)
	if !ok || v.Len() < fewestCodedBatch {
		return CodeRepeats(a, v)
	}
	// A sample has fewer repeats than the whole.
	middle := (v.Len() - sampled) / 2
	if firsts, _ := findRepeats(a, values.Offsets[middle:][:sampled+1], values.Data); 4*len(firsts) > 3*sampled {
		return nil
	}
	firsts, codes := findRepeats(a, values.Offsets, values.Data)
	return &vector.Dict{Values: v.Take(a, firsts), Codes: codes}
}

// findRepeats numbers strings, and returns the first row of each number. It forgets a string whose slot another takes, so equal ones may have several.
func findRepeats(a *vector.Arena, offsets []int, data []byte) (firsts, codes []uint32) {
	rows := len(offsets) - 1
	hashes, earlier, isFirst := vector.Alloc[uint64](a, rows), vector.Alloc[uint32](a, rows), vector.Alloc[uint8](a, rows)
	simd.HashStrings(hashes, offsets, data)
	slots := vector.Zeros[uint32](a, 1<<bits.Len(uint(rows))) // the latest row with such a hash
	for row, hash := range hashes {
		slot := &slots[mix(hash)&uint64(len(slots)-1)]
		earlier[row], isFirst[row], *slot = *slot, uint8(nonZero(hashes[*slot]^hash)), uint32(row)
	}
	isFirst[0] = 1
	repeats := vector.Alloc[uint8](a, rows)
	simd.Not(repeats, isFirst)
	for _, row := range vector.Select(a, repeats) {
		if other := earlier[row]; string(data[offsets[row]:offsets[row+1]]) != string(data[offsets[other]:offsets[other+1]]) {
			isFirst[row] = 1
		}
	}
	codes, firsts = vector.Alloc[uint32](a, rows), vector.Select(a, isFirst)
	for code, row := range firsts {
		codes[row], earlier[row] = uint32(code), row
	}
	for row, other := range earlier {
		codes[row] = codes[other]
	}
	return firsts, codes
}

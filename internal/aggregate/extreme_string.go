package aggregate

import (
	"bytes"
	"math"

	"github.com/mergetree/mergetree/internal/simd"
	"github.com/mergetree/mergetree/internal/vector"
)

// stringExtremes ranks strings by their first eight bytes, as one number, and compares
// whole strings only where those are alike.
type stringExtremes struct {
	anyExtremes
	ranks   []uint64 // of each group's value; the higher the better
	touched byte     // keeps the loads in contenders from being optimized away
}

func (s *stringExtremes) Bytes() int { return s.cells.Bytes() + 8*cap(s.ranks) }

func (s *stringExtremes) Resize(groups int) {
	s.cells.Resize(groups)
	s.ranks = resized(s.ranks, groups)
}

func (s *stringExtremes) Add(in *Input) error {
	if dict, ok := in.Args[0].(*vector.Dict); ok && in.Groups == nil && dict.Values.Len() <= in.Rows {
		used := dict.Values
		if !dict.UsesAll() {
			used = &vector.Dict{Values: used, Codes: usedEntries(in.Arena, dict)}
		}
		in = &Input{Arena: in.Arena, Rows: used.Len(), Args: []vector.Vector{used}}
	}
	s.improve(in)
	return nil
}

func (s *stringExtremes) Merge(into []uint32, other States, from []uint32) error {
	return s.Add(other.(*stringExtremes).filled(into, from))
}

func (s *stringExtremes) improve(in *Input) []uint32 {
	won := vector.Alloc[uint32](in.Arena, in.Rows)[:0]
	if in.Rows == 0 {
		return won
	}
	var v *vector.Strings
	var codes []uint32
	switch arg := in.Args[0].(type) {
	case *vector.Const:
		v, codes = arg.Value.(*vector.Strings), vector.Zeros[uint32](in.Arena, in.Rows)
	case *vector.Dict:
		v, codes = arg.Values.(*vector.Strings), arg.Codes
	case *vector.Strings:
		v = arg
	}
	ranks := s.rank(in.Arena, v, codes)
	if in.Groups == nil {
		if row := s.bestRow(in.Arena, v, codes, ranks); s.offer(0, v, entryOf(codes, row), ranks[row]) {
			won = append(won, uint32(row))
		}
		return won
	}
	var buffer [contenderRows]uint32
	for from := 0; from < in.Rows; from += contenderRows {
		for _, row := range s.contenders(buffer[:0], in.Groups, ranks, from, min(from+contenderRows, in.Rows)) {
			if s.offer(in.Groups[row], v, entryOf(codes, int(row)), ranks[row]) {
				won = append(won, row)
			}
		}
	}
	return won
}

// contenderRows is as many rows as the first-level cache can hold the groups' strings of.
const contenderRows = 128

// contenders appends those of some rows whose rank may beat their group's. It also touches the
// groups' strings, so that the cache misses overlap instead of stalling each comparison.
func (s *stringExtremes) contenders(rows, groups []uint32, ranks []uint64, from, to int) []uint32 {
	for row := from; row < to; row++ {
		if ranks[row] >= s.ranks[groups[row]] {
			rows = append(rows, uint32(row))
		}
	}
	if held := s.values.(*vector.Strings); len(held.Data) > 0 {
		last, touched := len(held.Data)-1, byte(0)
		for _, row := range rows {
			start := held.Offsets[s.rows[groups[row]]]
			touched += held.Data[min(start+8, last)] + held.Data[min(start+64, last)]
		}
		s.touched = touched
	}
	return rows
}

func entryOf(codes []uint32, row int) int {
	if codes == nil {
		return row
	}
	return int(codes[row])
}

// rank returns the rank of each row, which is the given entry of v, or for nil its own.
func (s *stringExtremes) rank(a *vector.Arena, v *vector.Strings, codes []uint32) []uint64 {
	var flip uint64
	if s.side == least {
		flip = math.MaxUint64
	}
	offsets, data := v.Offsets, v.Data
	if codes != nil {
		ranks := vector.Alloc[uint64](a, len(codes))
		for i, code := range codes {
			ranks[i] = simd.Prefix(data, offsets[code], offsets[code+1]) ^ flip
		}
		return ranks
	}
	ranks := vector.Alloc[uint64](a, v.Len())
	simd.Prefixes(ranks, offsets, data, flip)
	return ranks
}

// bestRow returns the first row with the best value.
func (s *stringExtremes) bestRow(a *vector.Arena, v *vector.Strings, codes []uint32, ranks []uint64) int {
	_, top := simd.MinMax(ranks)
	mask := vector.Alloc[uint8](a, len(ranks))
	simd.Compare(mask, ranks, simd.Equal, top)
	rows := vector.Select(a, mask)
	best := int(rows[0])
	value := v.At(entryOf(codes, best))
	for _, row := range rows[1:] {
		if len(value) == 0 && s.side == least {
			break
		}
		if other := v.At(entryOf(codes, int(row))); s.beatsAlike(other, value) {
			best, value = int(row), other
		}
	}
	return best
}

// beatsAlike reports whether x is better than y, which has the same rank.
func (s *stringExtremes) beatsAlike(x, y []byte) bool {
	if len(x) <= 8 || len(y) <= 8 {
		return (len(x)-len(y))*int(s.side) > 0
	}
	return bytes.Compare(x[8:], y[8:]) == int(s.side)
}

// offer reports whether an entry of v became a group's best.
func (s *stringExtremes) offer(group uint32, v *vector.Strings, entry int, rank uint64) bool {
	if at := s.rows[group]; at != 0 {
		if best := s.ranks[group]; rank < best || rank == best && !s.beatsAlike(v.At(entry), s.values.(*vector.Strings).At(int(at))) {
			return false
		}
	}
	s.ranks[group] = rank
	s.setOne(group, v, entry)
	return true
}

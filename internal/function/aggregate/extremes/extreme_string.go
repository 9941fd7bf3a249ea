package extremes

import (
	"bytes"
	"math"
	"slices"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// stringExtremes ranks strings by their first eight bytes, as one number, and compares
// whole strings only where those are alike.
type stringExtremes struct {
	anyExtremes
	ranks []uint64 // of each group's value; the higher the better
	// heads takes over from ranks where those tell few strings apart, as with URLs. Either spares
	// most rows the several cache misses of reaching their group's whole string.
	heads      []simd.Head
	prefetched byte // keeps the loads in prefetch from being optimized away
}

func (s *stringExtremes) Bytes() int { return s.Cells.Bytes() + 8*cap(s.ranks) + 64*cap(s.heads) }

func (s *stringExtremes) Resize(groups int) {
	s.Cells.Resize(groups)
	if s.ranks = memory.Resized(s.Account, s.ranks, groups); s.heads != nil {
		s.heads = memory.Resized(s.Account, s.heads, groups)
	}
}

// flip turns the order of bytes into one in which higher is better.
func (s *stringExtremes) flip() uint64 {
	if s.side == Least {
		return math.MaxUint64
	}
	return 0
}

func (s *stringExtremes) Add(in *aggregate.Input) error {
	if dict, ok := in.Args[0].(*vector.Dict); ok && in.Groups == nil && dict.Values.Len() <= in.Rows {
		used := dict.Values
		if !dict.UsesAll() {
			used = &vector.Dict{Values: used, Codes: aggregate.UsedEntries(in.Arena, dict)}
		}
		in = &aggregate.Input{Arena: in.Arena, Rows: used.Len(), Args: []vector.Vector{used}}
	}
	s.Improve(in)
	return nil
}

func (s *stringExtremes) Merge(into []uint32, other aggregate.States, from []uint32) error {
	return s.Add(other.(*stringExtremes).Filled(into, from))
}

func (s *stringExtremes) Improve(in *aggregate.Input) []uint32 {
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
	if in.Groups == nil {
		if row := s.bestRow(in.Arena, v, codes); s.offer(0, v, entryOf(codes, row)) {
			won = append(won, uint32(row))
		}
		return won
	}
	candidates := s.candidates(in, v, codes)
	for rows := range slices.Chunk(candidates, prefetchRows) {
		s.prefetch(in.Groups, rows)
		for _, row := range rows {
			if s.offer(in.Groups[row], v, entryOf(codes, int(row))) {
				won = append(won, row)
			}
		}
	}
	if lost := len(candidates) - len(won); s.heads == nil && codes == nil && lost > max(in.Rows/2, 1000) {
		s.makeHeads()
	}
	return won
}

// candidates returns the rows that may beat their group's value.
func (s *stringExtremes) candidates(in *aggregate.Input, v *vector.Strings, codes []uint32) []uint32 {
	mask := vector.Zeros[uint8](in.Arena, in.Rows)
	if s.heads != nil && codes == nil {
		simd.ReachHeads(mask, v.Offsets, v.Data, uint8(s.flip()), s.heads, in.Groups)
	} else {
		for row, rank := range s.rank(in.Arena, v, codes) {
			if rank >= s.ranks[in.Groups[row]] {
				mask[row] = 1
			}
		}
	}
	return vector.Select(in.Arena, mask)
}

// prefetchRows is as many rows as the first-level cache can hold the groups' strings of.
const prefetchRows = 64

// prefetch loads what offer will need for some rows, so that the cache misses overlap instead of stalling each comparison.
func (s *stringExtremes) prefetch(groups, rows []uint32) {
	if held := s.Values.(*vector.Strings); len(held.Data) > 0 {
		last, touched := len(held.Data)-1, byte(0)
		for _, row := range rows {
			start := held.Offsets[s.Rows[groups[row]]]
			touched += held.Data[min(start+8, last)] + held.Data[min(start+64, last)] + byte(s.ranks[groups[row]])
		}
		s.prefetched = touched
	}
}

func (s *stringExtremes) makeHeads() {
	s.heads = memory.Make[simd.Head](s.Account, len(s.Rows))
	for group, at := range s.Rows {
		if at != 0 {
			s.heads[group] = simd.HeadOf(vector.StringAt(s.Values, int(at)), uint8(s.flip()))
		}
	}
}

func entryOf(codes []uint32, row int) int {
	if codes == nil {
		return row
	}
	return int(codes[row])
}

// rank returns the rank of each row, which is the given entry of v, or for nil its own.
func (s *stringExtremes) rank(a *vector.Arena, v *vector.Strings, codes []uint32) []uint64 {
	offsets, data, flip := v.Offsets, v.Data, s.flip()
	if codes != nil {
		ranks := vector.Alloc[uint64](a, len(codes))
		const run = 256
		var starts [run]int
		for from := 0; from < len(codes); from += run {
			// Each loop's loads overlap, where one loop would wait for an offset and then for its bytes.
			some := codes[from:min(from+run, len(codes))]
			for i, code := range some {
				starts[uint8(i)] = offsets[code]
			}
			for _, start := range starts[:len(some)] {
				if start < len(data) {
					s.prefetched += data[start]
				}
			}
			for i, code := range some {
				ranks[from+i] = simd.Prefix(data, starts[uint8(i)], offsets[code+1]) ^ flip
			}
		}
		return ranks
	}
	ranks := vector.Alloc[uint64](a, v.Len())
	simd.Prefixes(ranks, offsets, data, flip)
	return ranks
}

// bestRow returns the first row with the best value.
func (s *stringExtremes) bestRow(a *vector.Arena, v *vector.Strings, codes []uint32) int {
	ranks := s.rank(a, v, codes)
	_, top := simd.MinMax(ranks)
	mask := vector.Alloc[uint8](a, len(ranks))
	simd.Compare(mask, ranks, simd.Equal, top)
	rows := vector.Select(a, mask)
	best := int(rows[0])
	value := v.At(entryOf(codes, best))
	for _, row := range rows[1:] {
		if len(value) == 0 && s.side == Least {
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
func (s *stringExtremes) offer(group uint32, v *vector.Strings, entry int) bool {
	rank := simd.Prefix(v.Data, v.Offsets[entry], v.Offsets[entry+1]) ^ s.flip()
	if at := s.Rows[group]; at != 0 {
		if best := s.ranks[group]; rank < best || rank == best && !s.beatsAlike(v.At(entry), s.Values.(*vector.Strings).At(int(at))) {
			return false
		}
	}
	if s.ranks[group] = rank; s.heads != nil {
		s.heads[group] = simd.HeadOf(v.At(entry), uint8(s.flip()))
	}
	s.SetOne(group, v, entry)
	return true
}

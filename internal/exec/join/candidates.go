package join

import (
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// candidates lists, for each probe row, the build rows that it may match.
//
// If no probe row can have two, counts is nil and starts holds the row itself, or the missing row.
// Otherwise probe row i has members[starts[i]:][:counts[i]], and the last of members is the missing row.
type candidates struct{ starts, counts, members []uint32 }

func (c candidates) of(row int, missing uint32) []uint32 {
	switch {
	case c.counts != nil:
		return c.members[c.starts[row]:][:c.counts[row]]
	case c.starts[row] == missing:
		return nil
	}
	return c.starts[row : row+1]
}

// firsts returns each probe row's first candidate, or the missing row.
func (c candidates) firsts(a *vector.Arena) []uint32 {
	if c.counts == nil {
		return c.starts
	}
	return vector.Gather(a, c.members, c.startsOrMissing(a))
}

func (c candidates) startsOrMissing(a *vector.Arena) []uint32 {
	starts, last := vector.Alloc[uint32](a, len(c.starts)), uint32(len(c.members)-1)
	for i, start := range c.starts {
		if c.counts[i] == 0 {
			start = last
		}
		starts[i] = start
	}
	return starts
}

// drop takes all candidates from a probe row.
func (c candidates) drop(row, missing uint32) {
	if c.counts == nil {
		c.starts[row] = missing
	} else {
		c.counts[row] = 0
	}
}

// list fills a buffer with pairs. Of the first row's candidates, some are done already.
// It returns how many pairs there are, and where to go on.
func (c candidates) list(buffer pairs, rows []uint32, done, most uint32) (n uint32, rest []uint32, restDone uint32) {
	const short = 4
	for i, row := range rows {
		members, count := c.members[c.starts[row]+done:], min(c.counts[row], most)-done
		if count <= short && len(members) >= short && n+short <= vector.BatchRows {
			// Writing too many is quicker than a loop whose end cannot be predicted.
			*(*[short]uint32)(buffer.left[n:]) = [short]uint32{row, row, row, row}
			*(*[short]uint32)(buffer.right[n:]) = [short]uint32(members)
			n, done = n+count, 0
			continue
		}
		fitting := uint32(copy(buffer.right[n:], members[:count]))
		for k := range buffer.left[n:][:fitting] {
			buffer.left[n+uint32(k)] = row
		}
		if n += fitting; fitting < count {
			return n, rows[i:], done + fitting
		}
		done = 0
	}
	return n, nil, 0
}

// nonEmpty returns the probe rows that have a candidate.
func (c candidates) nonEmpty(a *vector.Arena) []uint32 {
	mask := vector.Alloc[uint8](a, len(c.counts))
	simd.Compare(mask, c.counts, simd.NotEqual, 0)
	return vector.Select(a, mask)
}

// pairs is rows of a probe batch, each beside a build row.
type pairs struct{ left, right []uint32 }

// pairsOf takes a build row for each probe row, and leaves out those for which it is the missing one.
func pairsOf(a *vector.Arena, rights []uint32, missing uint32) pairs {
	present := vector.Alloc[uint8](a, len(rights))
	simd.Compare(present, rights, simd.NotEqual, missing)
	left := vector.Select(a, present)
	if len(left) == len(rights) {
		return pairs{left, rights}
	}
	return pairs{left, vector.Gather(a, rights, left)}
}

func (p pairs) take(a *vector.Arena, at []uint32) pairs {
	if len(at) == len(p.left) {
		return p
	}
	return pairs{vector.Gather(a, p.left, at), vector.Gather(a, p.right, at)}
}

// keep drops pairs in place.
func (p pairs) keep(wanted func(right uint32) bool) pairs {
	n := 0
	for i, right := range p.right {
		p.left[n], p.right[n] = p.left[i], right
		n += int(flag(wanted(right)))
	}
	return pairs{p.left[:n], p.right[:n]}
}

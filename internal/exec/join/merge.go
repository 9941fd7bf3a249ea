package join

import (
	"slices"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// A merger is a directory for build rows that came sorted by code. It is just those codes. A look-up
// goes on from where the last one ended, so probe rows that are sorted too are merged with them.
type merger struct {
	codes   []uint64
	none    uint64
	members []uint32 // every row in turn; nil if no code repeats
}

func (b *builder) newMerger(codes []uint64, none uint64) *merger {
	memory.Move(b.kept, b.scratch, codes)
	m := &merger{codes: codes, none: none}
	repeats := false
	for i := 1; i < len(codes) && !repeats && !b.firstOnly; i++ {
		repeats = codes[i] == codes[i-1]
	}
	if repeats {
		m.members = b.newMembers(len(codes))
		for i := range m.members {
			m.members[i] = uint32(i)
		}
	}
	return m
}

// advance returns the first row, from the given one on, whose code is not less. Its steps double.
func (m *merger) advance(from int, code uint64) int {
	to := from
	for step := 1; to < len(m.codes) && m.codes[to] < code; step *= 2 {
		from, to = to+1, to+step
	}
	if to == from {
		return from
	}
	at, _ := slices.BinarySearch(m.codes[from:min(to, len(m.codes))], code)
	return from + at
}

func (m *merger) find(a *vector.Arena, codes []uint64) candidates {
	found := candidates{vector.Alloc[uint32](a, len(codes)), vector.Alloc[uint32](a, len(codes)), m.members}
	start, end, last := 0, 0, m.none
	for i, code := range codes {
		if code != last && code != m.none {
			if code < last {
				end = 0
			}
			start = m.advance(end, code)
			end, last = m.advance(start, code+1), code
		}
		if found.starts[i], found.counts[i] = uint32(start), uint32(end-start); code == m.none || start == end {
			found.starts[i], found.counts[i] = uint32(len(m.codes)), 0
		}
	}
	if m.members == nil {
		found.counts = nil
	}
	return found
}

func (m *merger) lists(scratch *memory.Account) (bounds, members []uint32) {
	bounds = memory.Alloc[uint32](scratch, len(m.codes)+1)[:0]
	for i, code := range m.codes {
		if i == 0 || code != m.codes[i-1] {
			bounds = append(bounds, uint32(i))
		}
	}
	return append(bounds, uint32(len(m.codes))), m.members
}

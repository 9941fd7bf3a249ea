package index

import (
	"context"
	"slices"

	"github.com/mergetree/mergetree/index/internal/condition"
	"github.com/mergetree/mergetree/internal/planner/expr"
)

// filters holds the Bloom filters of several entries: for each, one for each key.
// Bit p of a filter is bit p mod 8 of its byte p / 8.
type filters struct{ bits [][]byte }

// A probe is the positions that must all be set in a filter, before they are reduced to its size.
type probe []uint64

func (p probe) hits(filter []byte) bool {
	size := 8 * uint64(len(filter))
	if size == 0 {
		return true
	}
	for _, position := range p {
		if bit := position % size; filter[bit/8]>>(bit%8)&1 == 0 {
			return false
		}
	}
	return true
}

// decodeFilters reads entries that begin with whatever size reads to tell the bytes of each filter.
func decodeFilters(data []byte, entries, keys int, size func(*cursor) uint64) (*filters, int64) {
	const sliceBytes = 24
	block, c := &filters{}, cursor{rest: data}
	for range entries {
		n := size(&c)
		for range keys {
			block.bits = append(block.bits, c.take(n))
		}
	}
	if !c.done() {
		return nil, 0
	}
	return block, int64(len(data) + sliceBytes*cap(block.bits))
}

// bloomFilters serves an index of Bloom filters. One of the probes for a requirement must hit;
// if there are none, the index cannot tell.
func (s *skipIndex) bloomFilters(ctx context.Context, size func(*cursor) uint64, probes func(condition.Requirement) []probe) boundIndex {
	keys := len(s.keys)
	format := entryFormat[filters]{suffix: ".idx", borrows: true, decode: func(data []byte, entries int) (*filters, int64) {
		return decodeFilters(data, entries, keys, size)
	}}
	compile := func(conditions []expr.Expr, wanted condition.Outcomes) pruner {
		test := condition.Absence(s.keys, conditions, func(requirement condition.Requirement) func([][]byte) bool {
			choices := probes(requirement)
			if len(choices) == 0 {
				return nil
			}
			return func(entry [][]byte) bool {
				return slices.ContainsFunc(choices, func(p probe) bool { return p.hits(entry[requirement.Key]) })
			}
		})
		if !test.Helps(wanted) {
			return nil
		}
		return entryPruner(ctx, s, format, func(block *filters) func(int) bool {
			return func(entry int) bool { return test.Judge(block.bits[entry*keys:][:keys]).May(wanted) }
		})
	}
	return boundIndex{name: s.Name, compile: compile}
}

// pair hashes two words to one, as CityHash does.
func pair(u, v uint64) uint64 {
	const multiplier = 0x9ddfea08eb382d69
	a := (u ^ v) * multiplier
	b := (v ^ a ^ a>>47) * multiplier
	return (b ^ b>>47) * multiplier
}

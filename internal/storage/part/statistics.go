package part

import (
	"context"
	"math/bits"
	"slices"
)

const (
	statisticsFile = "statistics.packed"
	// sketchRegisters is the size of the HyperLogLog of the statistic uniq_v2, whose registers have 6 bits.
	sketchRegisters = 1 << 12
)

// Statistics is what a part records of a column's values. Merges write it, and not inserts.
//
// The packed file has a compressed member for each column: u16 version 4, a u64 with a bit for each kind of
// statistic, the type's name, u64 rows, and then each statistic after its u64 size. Two kinds are read.
type Statistics struct {
	// Low and High bound an integer or a date, if Ranged.
	Low, High float64
	Ranged    bool
	// The distinct values are known by their Hashes if they are few, and otherwise by Registers.
	Hashes    []uint64
	Registers []uint8
}

// The kinds of statistic, by their bit.
const (
	basicStatistic = 4
	uniqStatistic  = 5
)

// Statistics returns nil unless the part records the distinct values of a column in a form that we know.
func (p *Part) Statistics(ctx context.Context, column string) (*Statistics, error) {
	return Cached(ctx, p, Key{Kind: "statistics", Name: column}, func() (*Statistics, int64, error) {
		archive, ok, err := p.readOptional(ctx, statisticsFile)
		if !ok {
			return nil, 0, err
		}
		members, err := parsePacked(archive)
		member := members["statistics_"+Escape(column)+".stats"]
		if member == nil {
			return nil, 0, p.Blame(statisticsFile, err)
		}
		data, err := p.decode(statisticsFile, member)
		return parseStatistics(data), sketchRegisters, err
	})
}

func parseStatistics(data []byte) *Statistics {
	c, s := cursor{rest: data}, &Statistics{}
	if string(c.take(2)) != "\x04\x00" {
		return nil
	}
	kinds := c.uint64()
	c.string()
	c.uint64()
	for ; kinds != 0 && !c.failed; kinds &= kinds - 1 {
		own := cursor{rest: c.take(c.uint64())}
		switch bits.TrailingZeros64(kinds) {
		case basicStatistic:
			s.readBasic(&own)
		case uniqStatistic:
			if s.readUniq(&own); !own.failed {
				return s
			}
		}
	}
	return nil
}

// readBasic reads u64 rows, a byte whose lowest bit says that there are extremes, and those, each after a byte for its kind.
func (s *Statistics) readBasic(c *cursor) {
	const unsigned, signed = 1, 2
	if c.uint64(); c.uint8()&1 == 0 {
		return
	}
	for _, end := range []*float64{&s.Low, &s.High} {
		switch kind, n := c.uint8(), c.varint(); kind {
		case unsigned:
			*end = float64(n)
		case signed:
			*end = float64(int64(n>>1) ^ -int64(n&1))
		default:
			return
		}
	}
	s.Ranged = !c.failed
}

// readUniq reads a byte for Nullable, and if so one for having any value. Then come a byte for the form,
// and a counted list of hashes or the registers.
func (s *Statistics) readUniq(c *cursor) {
	const sketch = 3
	if nullable := c.uint8() != 0; nullable && c.uint8() == 0 {
		return
	}
	if c.uint8() != sketch {
		for n := c.varint(); n > 0 && !c.failed; n-- {
			s.Hashes = append(s.Hashes, c.uint64())
		}
		return
	}
	for packed := range slices.Chunk(c.take(sketchRegisters/4*3), 3) {
		four := uint32(packed[0]) | uint32(packed[1])<<8 | uint32(packed[2])<<16
		s.Registers = append(s.Registers, uint8(four&63), uint8(four>>6&63), uint8(four>>12&63), uint8(four>>18))
	}
}

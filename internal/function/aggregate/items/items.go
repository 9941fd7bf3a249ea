// Package items holds the small collections of one group that keep values in their stored form, from Rows.Keys.
package items

import (
	"bytes"
	"slices"

	"github.com/mergetree/mergetree/internal/function/aggregate/sketch"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
)

// sliceBytes is what a value costs beside its own bytes.
const sliceBytes = 32

// take returns a copy of the bytes that skip passes over.
func take(r *wire.Reader, skip func(*wire.Reader)) []byte {
	before := r.Rest()
	skip(r)
	return bytes.Clone(before[:len(before)-len(r.Rest())])
}

// A list knows its size in memory.
type list struct {
	// Values holds nil where there is none.
	Values [][]byte
	bytes  int
}

// Bytes returns the memory that the values take.
func (l *list) Bytes() int { return l.bytes + sliceBytes*len(l.Values) }

func (l *list) set(at int, value []byte) {
	l.Values = append(l.Values, make([][]byte, max(at+1-len(l.Values), 0))...)
	l.bytes += len(value) - len(l.Values[at])
	l.Values[at] = append([]byte{}, value...)
}

// A Sample is a uniform choice of values. It is stored as their list, a UInt64 of the values seen, and the generator.
type Sample struct {
	list
	Size   int
	Random sketch.Random
	Skip   func(*wire.Reader) // passes over one value
	seen   uint64
}

// Add takes in rows.
func (s *Sample) Add(rows *sketch.Rows, from, to int) {
	for i := from; i < to; i++ {
		s.add(rows.Keys.At(i))
	}
}

func (s *Sample) add(value []byte) {
	if s.seen++; len(s.Values) < s.Size {
		s.set(len(s.Values), value)
	} else if at := s.Random.Below(s.seen); at < uint64(s.Size) {
		s.set(int(at), value)
	}
}

// Merge takes in another sample.
func (s *Sample) Merge(other *Sample) {
	full := func(s *Sample) bool { return s.seen > uint64(s.Size) }
	if full(other) && !full(s) {
		s.list, s.seen, other.list, other.seen = other.list, other.seen, s.list, s.seen
	}
	if !full(other) {
		for _, value := range other.Values {
			s.add(value)
		}
		return
	}
	s.seen += other.seen
	for at, value := range other.Values {
		if s.Random.Below(s.seen) < other.seen {
			s.set(at, value)
		}
	}
}

// Append appends the stored form.
func (s *Sample) Append(dst []byte) []byte {
	dst = append(wire.AppendCount(dst, len(s.Values)), slices.Concat(s.Values...)...)
	return s.Random.Append(wire.Append(dst, s.seen))
}

// Read reads the stored form.
func (s *Sample) Read(r *wire.Reader) {
	for at := range r.Count(1) {
		s.set(at, take(r, s.Skip))
	}
	s.seen = r.Word(8)
	r.Require(s.seen < 1<<48 && uint64(len(s.Values)) == min(s.seen, uint64(s.Size)), "a sample has the wrong size")
	s.Random.Read(r)
}

// Places holds the first value for each position in Words. It is stored as a count and, for each
// position, whether it is vacant and else its value.
type Places struct {
	list
	Size uint64 // from which positions are ignored
	Skip func(*wire.Reader)
}

func (p *Places) fill(at uint64, value []byte) {
	if at < p.Size && (at >= uint64(len(p.Values)) || p.Values[at] == nil) {
		p.set(int(at), value)
	}
}

// Add takes in rows.
func (p *Places) Add(rows *sketch.Rows, from, to int) {
	for i := from; i < to; i++ {
		p.fill(rows.Words[i], rows.Keys.At(i))
	}
}

// Merge fills vacant positions from others.
func (p *Places) Merge(other *Places) {
	for at, value := range other.Values {
		if value != nil {
			p.fill(uint64(at), value)
		}
	}
}

// Append appends the stored form.
func (p *Places) Append(dst []byte) []byte {
	dst = wire.AppendCount(dst, len(p.Values))
	for _, value := range p.Values {
		dst = append(wire.AppendFlag(dst, value == nil), value...)
	}
	return dst
}

// Read reads the stored form.
func (p *Places) Read(r *wire.Reader) {
	for at := range r.Count(1) {
		if vacant := r.Flag(); !vacant && r.Err() == nil {
			p.fill(uint64(at), take(r, p.Skip))
		}
	}
}

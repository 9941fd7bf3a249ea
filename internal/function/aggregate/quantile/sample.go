// Package quantile holds the quantile functions, exact and estimated. Each summary computes
// what ClickHouse's does, and has its stored form.
package quantile

import (
	"math"
	"slices"

	"github.com/mergetree/mergetree/internal/function/aggregate/sketch"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
	"github.com/mergetree/mergetree/internal/kernel/view"
)

// sampleSize is the most values that a sample keeps.
const sampleSize = 8192

// interpolate returns the value at a fractional position among sorted values, or NaN if there are none.
func interpolate(sorted []float64, position float64) float64 {
	if len(sorted) == 0 {
		return math.NaN()
	}
	left := int(position)
	if left+1 >= len(sorted) {
		return sorted[len(sorted)-1]
	}
	return float64(sorted[left]*(float64(left+1)-position)) + float64(sorted[left+1]*(position-float64(left)))
}

func interpolateAll(results, sorted, levels []float64) {
	for i, level := range levels {
		results[i] = interpolate(sorted, level*float64(len(sorted)-1))
	}
}

// selectAround puts in place the two values that sorting would put around each level.
func selectAround(values, levels []float64) {
	var positions []int
	for _, level := range levels {
		left := int(level * float64(len(values)-1))
		positions = append(positions, left, min(left+1, len(values)-1))
	}
	slices.Sort(positions)
	const sign = 1 << 63
	keys := view.Values[uint64](view.Bytes(values))
	for i, word := range keys {
		keys[i] = word ^ (uint64(int64(word)>>63) | sign)
	}
	sketch.Select(keys, positions)
	for i, key := range keys {
		keys[i] = key ^ (uint64(int64(^key)>>63) | sign)
	}
}

// A Reservoir is a uniform sample of values. It draws the same random numbers as ClickHouse's.
//
// It is stored as two UInt64, the capacity and the values seen; the generator; and the sample.
type Reservoir struct {
	Form   *wire.Numbers
	Random sketch.Random
	values []float64
	seen   uint64
	// asked says that quantiles were taken. ClickHouse sorts the values for that, so we must before their order matters.
	asked bool
}

func (r *Reservoir) sortIfAsked() {
	if r.asked {
		slices.Sort(r.values)
		r.asked = false
	}
}

// Bytes returns the memory that the values take.
func (r *Reservoir) Bytes() int { return 8 * cap(r.values) }

// Add takes in X, which has no NaN.
func (r *Reservoir) Add(rows *sketch.Rows, from, to int) { r.add(rows.X[from:to]) }

func (r *Reservoir) add(values []float64) {
	r.sortIfAsked()
	room := min(len(values), sampleSize-len(r.values))
	r.values = append(r.values, values[:room]...)
	random, seen := r.Random, r.seen+uint64(room)
	// The values that are drawn are listed first, since a branch on each draw would be a guess.
	var places [64]uint64
	var drawn [len(places)]float64
	for some := range slices.Chunk(values[room:], len(places)) {
		n := uint64(0)
		for _, value := range some {
			seen++
			place := random.Below(seen)
			places[n%64], drawn[n%64] = place, value
			n += (place - sampleSize) >> 63
		}
		for i, place := range places[:n] {
			r.values[place] = drawn[i]
		}
	}
	r.Random, r.seen = random, seen
}

// Merge takes in another sample, and may take its memory.
func (r *Reservoir) Merge(other *Reservoir) {
	r.sortIfAsked()
	other.sortIfAsked()
	if other.seen > sampleSize && r.seen < other.seen {
		*r, *other = *other, *r
	}
	if other.seen <= sampleSize {
		r.add(other.values)
		return
	}
	r.seen += other.seen
	stride := float64(r.seen) / float64(other.seen)
	for at := stride * float64(r.Random.Next()) / (1 << 32); at < sampleSize; at += stride {
		r.values[int(at)] = other.values[int(at)]
	}
}

// Quantiles sets a result for each level.
func (r *Reservoir) Quantiles(results, levels []float64) {
	const worthSelecting = 256
	if r.asked = true; len(r.values) < worthSelecting {
		r.sortIfAsked()
	} else {
		selectAround(r.values, levels)
	}
	interpolateAll(results, r.values, levels)
}

// Append appends the stored form.
func (r *Reservoir) Append(dst []byte) []byte {
	r.sortIfAsked()
	return append(r.Random.Append(wire.Append(dst, sampleSize, r.seen)), r.Form.Encode(r.values)...)
}

// Read reads the stored form.
func (r *Reservoir) Read(from *wire.Reader) { r.values = r.Form.Decode(r.readHead(from)) }

// Skip passes over the stored form.
func (r Reservoir) Skip(from *wire.Reader) { r.readHead(from) }

func (r *Reservoir) readHead(from *wire.Reader) (values []byte) {
	from.Require(wire.Read[uint64](from) == sampleSize, "a sample has an unknown size")
	r.seen = wire.Read[uint64](from)
	from.Require(r.seen < 1<<48, "a sample has seen too many values")
	r.Random.Read(from)
	return from.Bytes(int(min(r.seen, sampleSize)) * r.Form.Width)
}

// A HashSample keeps the values whose hashes end in enough zero bits, whatever their order.
//
// It is stored as two UInt64, the values kept and seen, and then each value and its UInt32 hash, both aligned.
type HashSample struct {
	Form   *wire.Numbers
	points []hashed
	seen   uint64
	mask   uint32
}

type hashed struct {
	value float64
	hash  uint32
}

// Bytes returns the memory that the values take.
func (s *HashSample) Bytes() int { return 16 * cap(s.points) }

// Add takes in X, with Words for its hashes.
func (s *HashSample) Add(rows *sketch.Rows, from, to int) {
	for i := from; i < to; i++ {
		s.add(hashed{rows.X[i], uint32(rows.Words[i])})
	}
	s.seen += uint64(to - from)
}

func (s *HashSample) add(point hashed) {
	if point.hash&s.mask != 0 {
		return
	}
	s.points = append(s.points, point)
	for len(s.points) > sampleSize && s.mask != math.MaxUint32 {
		s.narrow(s.mask<<1 | 1)
	}
	s.points = s.points[:min(len(s.points), sampleSize)] // very many values may share the hash 0
}

func (s *HashSample) narrow(mask uint32) {
	if mask > s.mask {
		s.mask = mask
		s.points = slices.DeleteFunc(s.points, func(p hashed) bool { return p.hash&mask != 0 })
	}
}

// Merge takes in another sample.
func (s *HashSample) Merge(other *HashSample) {
	s.narrow(other.mask)
	s.seen += other.seen
	for _, point := range other.points {
		s.add(point)
	}
}

// Quantiles sets a result for each level.
func (s *HashSample) Quantiles(results, levels []float64) {
	values := s.values()
	slices.Sort(values)
	interpolateAll(results, values, levels)
}

func (s *HashSample) values() []float64 {
	values := make([]float64, len(s.points))
	for i, point := range s.points {
		values[i] = point.value
	}
	return values
}

// layout returns the padding after a value, and the bytes of a hash with its padding.
func (s *HashSample) layout() (padding, hashWidth int) {
	if s.Form.Width >= 8 {
		return 0, 8
	}
	return 4 - s.Form.Width, 4
}

// Append appends the stored form.
func (s *HashSample) Append(dst []byte) []byte {
	padding, hashWidth := s.layout()
	dst, values := wire.Append(dst, uint64(len(s.points)), s.seen), s.Form.Encode(s.values())
	for i, point := range s.points {
		dst = wire.AppendWord(append(dst, values[i*s.Form.Width:][:s.Form.Width]...), 0, padding)
		dst = wire.AppendWord(dst, uint64(point.hash), hashWidth)
	}
	return dst
}

// Read reads the stored form. Old versions gave the capacity for the values kept.
func (s *HashSample) Read(r *wire.Reader) {
	padding, hashWidth := s.layout()
	kept := wire.Read[uint64](r)
	s.seen = wire.Read[uint64](r)
	s.points = make([]hashed, r.Fit(min(kept, s.seen), s.Form.Width+padding+hashWidth))
	var values []byte
	for i := range s.points {
		values = append(values, r.Bytes(s.Form.Width + padding)[:s.Form.Width]...)
		s.points[i].hash = uint32(r.Word(hashWidth))
	}
	for i, value := range s.Form.Decode(values) {
		s.points[i].value = value
	}
}

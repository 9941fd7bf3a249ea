package sketch

import (
	"cmp"
	"math"
	"slices"
)

// SampleSize is the most values that a sample keeps.
const SampleSize = 8192

// Interpolate returns the value at a fractional position among sorted values, or NaN if there are none.
func Interpolate(sorted []float64, position float64) float64 {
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
		results[i] = Interpolate(sorted, level*float64(len(sorted)-1))
	}
}

// A Reservoir is a uniform sample of values. It draws the same random numbers as ClickHouse's.
type Reservoir struct {
	Values []float64
	Seen   uint64
	Random uint64 // the state of a PCG generator; 0 before it has started
}

// The generator's constants.
const (
	RandomSeed       = 123459
	RandomMultiplier = 6364136223846793005
)

func (r *Reservoir) draw() uint32 {
	x := cmp.Or(r.Random, RandomSeed)
	r.Random = x * RandomMultiplier
	return uint32((x ^ x>>22) >> (22 + x>>61))
}

// Bytes returns the memory that the values take.
func (r *Reservoir) Bytes() int { return 8 * cap(r.Values) }

// Add takes in values, none of which is NaN.
func (r *Reservoir) Add(values []float64, _ []uint64) {
	room := min(len(values), SampleSize-len(r.Values))
	r.Values, r.Seen = append(r.Values, values[:room]...), r.Seen+uint64(room)
	for _, value := range values[room:] {
		var at uint64
		if r.Seen++; r.Seen <= math.MaxUint32 {
			at = uint64(r.draw() % uint32(r.Seen))
		} else {
			at = (uint64(r.draw())<<32 | uint64(r.draw())) % r.Seen
		}
		if at < SampleSize {
			r.Values[at] = value
		}
	}
}

// Merge takes in another sample, and may take its memory.
func (r *Reservoir) Merge(other *Reservoir) {
	if other.Seen > SampleSize && r.Seen < other.Seen {
		*r, *other = *other, *r
	}
	if other.Seen <= SampleSize {
		r.Add(other.Values, nil)
		return
	}
	r.Seen += other.Seen
	stride := float64(r.Seen) / float64(other.Seen)
	for at := stride * float64(r.draw()) / (1 << 32); at < SampleSize; at += stride {
		r.Values[int(at)] = other.Values[int(at)]
	}
}

// Quantiles sets a result for each level.
func (r *Reservoir) Quantiles(results, levels []float64) {
	slices.Sort(r.Values)
	interpolateAll(results, r.Values, levels)
}

// A HashSample keeps the values whose hashes end in enough zero bits, whatever their order.
type HashSample struct {
	points []hashed
	mask   uint32
}

type hashed struct {
	value float64
	hash  uint32
}

// Bytes returns the memory that the values take.
func (s *HashSample) Bytes() int { return 16 * cap(s.points) }

// Add takes in values with their hashes.
func (s *HashSample) Add(values []float64, hashes []uint64) {
	for i, value := range values {
		s.add(hashed{value, uint32(hashes[i])})
	}
}

func (s *HashSample) add(point hashed) {
	if point.hash&s.mask != 0 {
		return
	}
	s.points = append(s.points, point)
	for len(s.points) > SampleSize && s.mask != math.MaxUint32 {
		s.narrow(s.mask<<1 | 1)
	}
	s.points = s.points[:min(len(s.points), SampleSize)] // very many values may share the hash 0
}

func (s *HashSample) narrow(mask uint32) {
	s.mask |= mask
	s.points = slices.DeleteFunc(s.points, func(p hashed) bool { return p.hash&s.mask != 0 })
}

// Merge takes in another sample.
func (s *HashSample) Merge(other *HashSample) {
	s.narrow(other.mask)
	for _, point := range other.points {
		s.add(point)
	}
}

// Quantiles sets a result for each level.
func (s *HashSample) Quantiles(results, levels []float64) {
	values := make([]float64, len(s.points))
	for i, point := range s.points {
		values[i] = point.value
	}
	slices.Sort(values)
	interpolateAll(results, values, levels)
}

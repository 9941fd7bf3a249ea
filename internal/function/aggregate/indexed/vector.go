// Package indexed reads, combines and writes the states of groupNumericIndexedVector, which map
// integers to numbers in fixed point.
//
// A state is a bit-sliced index: two UInt32, the bits before and after the point; the set of the indexes whose
// value is 0; and for each bit, from the lowest, the set of the indexes whose value has it. A set is a byte that says
// whether it is empty, and else a state of package bitmap.
package indexed

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/function/aggregate/bitmap"
	"github.com/mergetree/mergetree/internal/function/aggregate/sketch"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
)

// Name is that of the aggregate function.
const Name = "groupNumericIndexedVector"

// A Precision is the bits before and after the point.
type Precision struct{ Whole, Fraction int }

// Bits returns them all.
func (p Precision) Bits() int { return p.Whole + p.Fraction }

// Check refuses more bits than a value can have.
func (p Precision) Check() error {
	if p.Fraction > 24 || p.Bits() > 64 {
		return errors.New("an indexed vector's values can have 64 bits, of which 24 after the point")
	}
	return nil
}

// A Kind is the types of a vector's indexes and values.
type Kind struct{ Index, Value *types.Type }

// KindOf returns the kind of a state's type, or nil if that is no indexed vector.
func KindOf(state *types.Type) *Kind {
	if state.Kind != types.KindAggregateFunction || state.Aggregate.Name != Name || len(state.Elems) != 2 {
		return nil
	}
	return NewKind(state.Elems[0], state.Elems[1])
}

// NewKind returns nil unless there are vectors of the two types.
func NewKind(index, value *types.Type) *Kind {
	if !index.IsInteger() || index.Width() > 4 || !value.IsNative() {
		return nil
	}
	return &Kind{index, value}
}

// Default returns the precision of a vector that was given none, or no rows.
func (k *Kind) Default() Precision {
	if k.Value.IsFloat() {
		return Precision{40, 24}
	}
	return Precision{8 * k.Value.Width(), 0}
}

// A Vector holds values in units of its last bit, by the bits of their indexes.
type Vector struct {
	*Kind
	Precision
	// Asked is the precision that rows are added in.
	Asked  Precision
	Values map[uint32]int64
}

// New returns an empty vector.
func (k *Kind) New(p Precision) *Vector {
	return &Vector{Kind: k, Precision: p, Values: map[uint32]int64{}}
}

// Bytes returns the memory that the values take.
func (v *Vector) Bytes() int { return 32 * len(v.Values) }

// Set sets a value, which wraps around if it does not fit.
func (v *Vector) Set(index uint32, units int64) {
	if v.Values == nil {
		v.Values = map[uint32]int64{}
	}
	if spare := 64 - v.Bits(); v.Value.IsUnsigned() {
		v.Values[index] = int64(uint64(units) << spare >> spare)
	} else {
		v.Values[index] = units << spare >> spare
	}
}

// Units returns a float in fixed point.
func (p Precision) Units(x float64) (int64, error) {
	if x = math.Ldexp(x, p.Fraction); !(x >= math.MinInt64 && x < math.MaxInt64) {
		return 0, errors.New("a value is out of the range of an indexed vector")
	}
	return int64(x), nil
}

// Float returns the value that some units stand for.
func (v *Vector) Float(units int64) float64 {
	if v.Value.IsUnsigned() {
		return math.Ldexp(float64(uint64(units)), -v.Fraction)
	}
	return math.Ldexp(float64(units), -v.Fraction)
}

// Add takes in Extra, in units of the precision that was asked for, at the indexes in Words.
func (v *Vector) Add(rows *sketch.Rows, from, to int) {
	if len(v.Values) == 0 {
		v.Precision = v.Asked
	}
	for i := from; i < to; i++ {
		index := uint32(rows.Words[i])
		v.Set(index, v.Values[index]+int64(rows.Extra[i]))
	}
}

// Merge adds another vector.
func (v *Vector) Merge(other *Vector) {
	if len(v.Values) == 0 {
		v.Precision = other.Precision
	}
	if len(other.Values) == 0 {
		return
	}
	if p := Wider(v.Precision, other.Precision); p != v.Precision {
		v.Precision, v.Values = p, v.In(p).Values
	}
	for index, units := range other.Values {
		v.Set(index, v.Values[index]+units<<(v.Fraction-other.Fraction))
	}
}

// Wider returns the precision that holds the values of both, which may not pass Check.
func Wider(p, q Precision) Precision {
	return Precision{max(p.Whole, q.Whole), max(p.Fraction, q.Fraction)}
}

// In returns the vector in a precision that is at least its own.
func (v *Vector) In(p Precision) *Vector {
	wider := v.New(p)
	for index, units := range v.Values {
		wider.Values[index] = units << (p.Fraction - v.Fraction)
	}
	return wider
}

// Indexes returns the indexes in order.
func (v *Vector) Indexes() []uint32 {
	var sign uint32
	if v.Index.IsSigned() {
		sign = 1 << (8*v.Index.Width() - 1)
	}
	return slices.SortedFunc(maps.Keys(v.Values), func(x, y uint32) int { return cmp.Compare(x^sign, y^sign) })
}

// Sum adds up the values.
func (v *Vector) Sum() (sum float64) {
	for _, index := range v.Indexes() {
		sum += v.Float(v.Values[index])
	}
	return sum
}

// Slices returns the indexes whose value is 0, and then those that have each bit.
func (v *Vector) Slices() [][]uint64 {
	sets := make([][]uint64, 1+v.Bits())
	for _, index := range v.Indexes() {
		units := v.Values[index]
		if units == 0 {
			sets[0] = append(sets[0], uint64(index))
		}
		for bit := range v.Bits() {
			if units>>bit&1 != 0 {
				sets[1+bit] = append(sets[1+bit], uint64(index))
			}
		}
	}
	return sets
}

// Append appends the stored form.
func (v *Vector) Append(dst []byte) []byte {
	dst = wire.Append(dst, uint32(v.Whole), uint32(v.Fraction))
	for _, set := range v.Slices() {
		if dst = wire.AppendFlag(dst, len(set) == 0); len(set) > 0 {
			dst = bitmap.Of(set).Append(dst, v.Index)
		}
	}
	return dst
}

// Read reads the stored form.
func (v *Vector) Read(r *wire.Reader) {
	v.Precision, v.Values = Precision{int(r.Word(4)), int(r.Word(4))}, map[uint32]int64{}
	if !r.Require(v.Check() == nil, "an indexed vector has too many bits") {
		return
	}
	for set := range 1 + v.Bits() {
		if isEmpty := r.Flag(); isEmpty {
			continue
		}
		for _, index := range bitmap.Read(r, v.Index) {
			units := v.Values[uint32(index)]
			if set > 0 {
				units |= 1 << (set - 1)
			}
			v.Set(uint32(index), units)
		}
	}
}

package condition

import (
	"math"
	"slices"

	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// A value is one row of a flat vector that is not Nullable.
type value struct {
	of  vector.Vector
	row int
}

func (v value) compare(other value) int {
	return vector.Compare(v.of, v.row, other.of, other.row, vector.NullsHigh)
}

// single returns the value as a vector of one row, or nil for the zero value.
func (v value) single() vector.Vector {
	if v.of == nil || v.of.Len() == 1 {
		return v.of
	}
	return v.of.Slice(nil, v.row, v.row+1)
}

func (v value) float() (x float64, ok bool) {
	switch of := v.of.(type) {
	case *vector.Fixed[float32]:
		return float64(of.Values[v.row]), true
	case *vector.Fixed[float64]:
		return of.Values[v.row], true
	}
	return 0, false
}

const signBit = 1 << 63

// word numbers the integers of up to 64 bits in their order.
func (v value) word() (word uint64, ok bool) {
	switch of := v.of.(type) {
	case *vector.Fixed[uint8]:
		return uint64(of.Values[v.row]), true
	case *vector.Fixed[uint16]:
		return uint64(of.Values[v.row]), true
	case *vector.Fixed[uint32]:
		return uint64(of.Values[v.row]), true
	case *vector.Fixed[uint64]:
		return of.Values[v.row], true
	case *vector.Fixed[int8]:
		return uint64(of.Values[v.row]) ^ signBit, true
	case *vector.Fixed[int16]:
		return uint64(of.Values[v.row]) ^ signBit, true
	case *vector.Fixed[int32]:
		return uint64(of.Values[v.row]) ^ signBit, true
	case *vector.Fixed[int64]:
		return uint64(of.Values[v.row]) ^ signBit, true
	}
	return 0, false
}

// words returns the first and the last word of a type, if it is stored as an integer of up to 64 bits.
func words(t *types.Type) (first, last uint64, ok bool) {
	storage := t.Bare().Storage()
	if storage == nil || !storage.IsInteger() || storage.Width() > 8 {
		return 0, 0, false
	}
	last = math.MaxUint64 >> (64 - 8*storage.Width())
	if storage.IsSigned() {
		first = signBit - last/2 - 1
	}
	return first, first + last, true
}

// valueOfWord is the inverse of word.
func valueOfWord(t *types.Type, word uint64) value {
	if t.Bare().Storage().IsSigned() {
		word ^= signBit
	}
	raw := vector.New(t.Bare()).(vector.Raw)
	return value{of: raw.FromData(vector.Of(word).Data()[:raw.Width()])}
}

func zeroOf(t *types.Type) value {
	zero := vector.New(t.Bare())
	zero.AppendZeros(1)
	return value{of: zero}
}

// ordered reports whether comparisons order a type's values as keys are sorted, but for
// a NULL or NaN at the top level.
func ordered(t *types.Type) bool {
	if t = t.Bare(); t.Kind != types.KindArray && t.Kind != types.KindTuple {
		return t.Kind != types.KindNothing && t.CanBeNullable()
	}
	return !slices.ContainsFunc(t.Elems, func(elem *types.Type) bool {
		return elem.IsNullable() || elem.Bare().IsFloat() || !ordered(elem)
	})
}

func sameValues(a, b *types.Type) bool { return a.Bare().Plain().Equal(b.Bare().Plain()) }

// conform converts constants that hold no NULL to the type of what they are looked up in. It fails
// unless every way of comparing the two types agrees with comparing the converted values.
func conform(constants vector.Vector, from, to *types.Type) (converted vector.Vector, ok bool) {
	constants, nulls := vector.SplitNulls(nil, constants)
	from, to = from.Bare(), to.Bare()
	switch {
	case slices.Contains(nulls, 1):
		return nil, false
	case sameValues(from, to):
		return constants, true
	case from.IsInteger() && to.IsInteger() && to.Kind != types.KindBool:
	case from.Kind == types.KindString && to.Kind == types.KindFixedString:
	default:
		return nil, false
	}
	convert, err := cast.New(from, to, cast.Accurate, nil)
	if err == nil {
		converted, err = convert(nil, constants)
	}
	if err != nil {
		return nil, false
	}
	return vector.Flatten(nil, converted), true
}

// A rank is a stretch of the order of keys.
type rank uint8

const (
	ordinary rank = iota
	notANumber
	null
	beyond
)

// A Column holds stored values of one key.
type Column struct {
	values          vector.Vector
	nulls           []uint8
	float, nullable bool
	hidesNulls      bool // a minimum and a maximum may take no notice of them
	ordered         bool
}

// NewColumn describes a vector of type t.
func NewColumn(t *types.Type, v vector.Vector) *Column {
	c := &Column{float: t.Bare().IsFloat(), nullable: t.IsNullable(), ordered: ordered(t)}
	c.values, c.nulls = vector.SplitNulls(nil, vector.Flatten(nil, v))
	return c
}

// NewExtremes describes a vector of minimums, each followed by its maximum. Old releases leave the
// NULLs of a LowCardinality column out of them, unless there is nothing else.
func NewExtremes(t *types.Type, v vector.Vector) *Column {
	c := NewColumn(t, v)
	c.hidesNulls = c.nullable && t.Kind == types.KindLowCardinality
	for row := 0; c.hidesNulls && row < c.Len(); row += 2 {
		c.hidesNulls = c.rank(row) == null || c.rank(row+1) != null
	}
	return c
}

// Len returns the number of values.
func (c *Column) Len() int { return c.values.Len() }

// Ordinary returns the values, or nil if that of the given row is NULL or NaN.
func (c *Column) Ordinary(row int) vector.Vector {
	if c.rank(row) != ordinary {
		return nil
	}
	return c.values
}

func (c *Column) at(row int) value { return value{c.values, row} }

func (c *Column) rank(row int) rank {
	if c.nulls != nil && c.nulls[row] != 0 {
		return null
	}
	if c.float {
		if x, _ := c.at(row).float(); math.IsNaN(x) {
			return notANumber
		}
	}
	return ordinary
}

func (c *Column) compare(i, j int) int {
	if left, right := c.rank(i), c.rank(j); left != ordinary || right != ordinary {
		return int(left) - int(right)
	}
	return c.at(i).compare(c.at(j))
}

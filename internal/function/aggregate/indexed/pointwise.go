package indexed

import (
	"cmp"
	"maps"
	"math"
)

// An Operation combines the values at each index of two vectors. One that a vector lacks mostly counts as 0.
type Operation func(x, y *Vector) (*Vector, error)

// Filled returns the vector that has some units at each of v's indexes.
func (v *Vector) Filled(units int64) *Vector {
	filled := v.New(v.Precision)
	for index := range v.Values {
		filled.Set(index, units)
	}
	return filled
}

// A pair is the units at one index of two vectors.
type pair struct {
	x, y       int64
	hasX, hasY bool
}

// zip returns the precision for both vectors, and their values in it.
func zip(x, y *Vector) (Precision, map[uint32]pair, error) {
	p, pairs := Wider(x.Precision, y.Precision), map[uint32]pair{}
	for index, units := range x.In(p).Values {
		pairs[index] = pair{x: units, hasX: true}
	}
	for index, units := range y.In(p).Values {
		both := pairs[index]
		both.y, both.hasY = units, true
		pairs[index] = both
	}
	return p, pairs, p.Check()
}

func combine(x, y *Vector, set func(result *Vector, index uint32, x, y int64)) (*Vector, error) {
	p, pairs, err := zip(x, y)
	if err != nil {
		return nil, err
	}
	result := x.New(p)
	for index, both := range pairs {
		set(result, index, both.x, both.y)
	}
	return result, nil
}

// Add adds. An empty vector has no say in the precision.
func Add(x, y *Vector) (*Vector, error) {
	switch {
	case len(x.Values) == 0:
		return y, nil
	case len(y.Values) == 0:
		return x, nil
	}
	return combine(x, y, func(v *Vector, index uint32, x, y int64) { v.Set(index, x+y) })
}

// Subtract subtracts.
func Subtract(x, y *Vector) (*Vector, error) {
	return combine(x, y, func(v *Vector, index uint32, x, y int64) { v.Set(index, x-y) })
}

// isAllOnes reports whether the vector has values, all 1. Such a one only selects, and has no say in the precision.
func (v *Vector) isAllOnes() bool {
	for units := range maps.Values(v.Values) {
		if units != 1<<v.Fraction {
			return false
		}
	}
	return len(v.Values) > 0
}

func (v *Vector) selectedBy(ones *Vector) *Vector {
	result := v.Filled(0)
	for index := range ones.Values {
		result.Values[index] = v.Values[index]
	}
	return result
}

// cut returns a float in units, or as near as 64 bits come.
func (v *Vector) cut(x float64) int64 {
	switch x = math.Ldexp(x, v.Fraction); {
	case x >= math.MaxUint64:
		return -1
	case x >= 0:
		return int64(uint64(x))
	case x > math.MinInt64:
		return int64(x)
	}
	return 0
}

// Product is the arithmetic of Multiply, which like that of Divide is done in floats.
func Product(x, y float64) float64 { return x * y }

// Quotient is 0 for a divisor of 0.
func Quotient(x, y float64) float64 {
	if y == 0 {
		return 0
	}
	return x / y
}

// Scaled applies Product or Quotient to each value and a number.
func (v *Vector) Scaled(by float64, operation func(x, y float64) float64) *Vector {
	result := v.New(v.Precision)
	for index, units := range v.Values {
		result.setComputed(index, v.Float(units), by, operation)
	}
	return result
}

// setComputed leaves the index out, as ClickHouse does, if two numbers other than 0 give 0.
func (v *Vector) setComputed(index uint32, x, y float64, operation func(x, y float64) float64) {
	if v.Set(index, v.cut(operation(x, y))); v.Values[index] == 0 && x != 0 && y != 0 {
		delete(v.Values, index)
	}
}

func inFloats(x, y *Vector, operation func(x, y float64) float64) (*Vector, error) {
	if y.isAllOnes() {
		return x.selectedBy(y), nil
	}
	return combine(x, y, func(v *Vector, index uint32, x, y int64) { v.setComputed(index, v.Float(x), v.Float(y), operation) })
}

// Multiply multiplies.
func Multiply(x, y *Vector) (*Vector, error) {
	if x.isAllOnes() {
		x, y = y, x
	}
	return inFloats(x, y, Product)
}

// Divide divides.
func Divide(x, y *Vector) (*Vector, error) { return inFloats(x, y, Quotient) }

// Comparison returns the operation that gives 1 where the first value is less, equal or greater, as accepted, and else leaves the index out.
// As in ClickHouse, a missing value is ordered against one that is not negative; from a negative one it only differs.
func Comparison(less, equal, greater bool) Operation {
	return func(x, y *Vector) (*Vector, error) {
		_, pairs, err := zip(x, y)
		result := x.New(Precision{Whole: 2})
		for index, both := range pairs {
			order, unordered := cmp.Compare(both.x, both.y), (!both.hasX || !both.hasY) && min(both.x, both.y) < 0
			if x.Value.IsUnsigned() {
				order, unordered = cmp.Compare(uint64(both.x), uint64(both.y)), false
			}
			if [...]bool{less, equal, greater}[order+1] && (!unordered || less && greater) {
				result.Values[index] = 1
			}
		}
		return result, err
	}
}

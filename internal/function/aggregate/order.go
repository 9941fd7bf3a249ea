package aggregate

import (
	"slices"

	"github.com/mergetree/mergetree/internal/data/vector"
)

// sortRows puts the numbers of some rows of v in the order of their values. As in
// ClickHouse's aggregates, and unlike in ORDER BY, NULL comes first.
func sortRows(v vector.Vector, rows []uint32) { slices.SortFunc(rows, itemOrder(v)) }

func itemOrder(v vector.Vector) func(i, j uint32) int {
	odd := vector.NullsHigh
	if !holdsFloats(v) {
		odd = vector.NullsLow
	}
	return func(i, j uint32) int {
		if odd == vector.NullsHigh && (vector.IsNull(v, int(i)) || vector.IsNull(v, int(j))) {
			return vector.Compare(v, int(i), v, int(j), vector.NullsLow)
		}
		return vector.Compare(v, int(i), v, int(j), odd)
	}
}

// holdsFloats reports whether a flat vector may have a NaN, which comes last.
func holdsFloats(v vector.Vector) bool {
	switch v := v.(type) {
	case *vector.Fixed[float32], *vector.Fixed[float64]:
		return true
	case *vector.Nullable:
		return holdsFloats(v.Values)
	case *vector.Array:
		return holdsFloats(v.Elems)
	case *vector.Tuple:
		return slices.ContainsFunc(v.Fields, holdsFloats)
	}
	return false
}

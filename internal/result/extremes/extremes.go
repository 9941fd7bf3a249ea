// Package extremes finds the least and the greatest value of each column of a result, for the setting extremes.
package extremes

import (
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// Widen returns two rows, the minimums and the maximums, over a batch and the two rows so far,
// of which there are none at first.
func Widen(columnTypes []*types.Type, sofar, batch vector.Batch) vector.Batch {
	if batch.Rows == 0 {
		return sofar
	}
	widened := vector.Batch{Rows: 2}
	for i, t := range columnTypes {
		pair := of(t, batch.Columns[i])
		if sofar.Rows > 0 {
			pair.Append(sofar.Columns[i])
			pair = of(t, pair)
		}
		widened.Columns = append(widened.Columns, pair)
	}
	return widened
}

// of returns the minimum and the maximum. They are NULL or NaN only if all values are.
func of(t *types.Type, v vector.Vector) vector.Builder {
	pair := vector.New(t)
	switch t.Kind {
	case types.KindVariant, types.KindDynamic, types.KindAggregateFunction:
		pair.AppendZeros(2)
	case types.KindTuple: // each field has its own
		fields := &vector.Tuple{Rows: 2}
		for i, field := range t.Elems {
			fields.Fields = append(fields.Fields, of(field, vector.Field(nil, v, i)))
		}
		pair.Append(fields)
	default:
		least, greatest := 0, 0
		for row := range v.Len() {
			if vector.Compare(v, row, v, least, vector.NullsHigh) < 0 {
				least = row
			}
			if vector.Compare(v, row, v, greatest, vector.NullsLow) > 0 {
				greatest = row
			}
		}
		pair.AppendRow(v, least)
		pair.AppendRow(v, greatest)
	}
	return pair
}

package hashtable

import (
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// sampleRows is how many rows of a batch show whether it is worth looking for runs in.
const sampleRows = 128

// Runs cuts rows into runs of equal keys, which sorted tables are full of, and returns the first
// row of each. Neighbouring runs may be equal too. It returns nil if the runs are too short
// to be worth handling as one.
func Runs(a *vector.Arena, keys []vector.Vector, rows int) []uint32 {
	return RunsOver(a, keys, rows, 1.5)
}

// RunsOver is Runs for a caller that spends on each run as much as on so many rows.
func RunsOver(a *vector.Arena, keys []vector.Vector, rows int, leastMean float64) []uint32 {
	if rows < 2*sampleRows {
		return nil
	}
	if !markRuns(vector.Zeros[uint8](a, sampleRows), keys, rows/2, leastMean) {
		return nil
	}
	starts := vector.Zeros[uint8](a, rows)
	if starts[0] = 1; !markRuns(starts[1:], keys, 1, leastMean) {
		return nil
	}
	return vector.Select(a, starts)
}

// markRuns marks the rows, from the given one on, that differ from the row before.
// It gives up once the runs are shorter than the given mean.
func markRuns(starts []uint8, keys []vector.Vector, from int, leastMean float64) bool {
	for _, key := range keys {
		if !markKey(starts, key, from) || leastMean*float64(simd.Count(starts)) > float64(len(starts)) {
			return false
		}
	}
	return true
}

// markKey goes by how a key is stored, as the table does, and reports false if it cannot.
func markKey(starts []uint8, key vector.Vector, from int) bool {
	switch v := key.(type) {
	case *vector.Const:
	case *vector.Dict:
		vector.MarkChanges(starts, vector.Of(v.Codes...), from)
	case *vector.Nullable:
		simd.MarkUnequal(starts, v.Nulls[from-1:], 1)
		return markKey(starts, v.Values, from)
	case *vector.Strings:
		vector.MarkChanges(starts, v, from)
	case vector.Raw:
		simd.MarkUnequal(starts, v.Data()[(from-1)*v.Width():], v.Width())
	default:
		return false
	}
	return true
}

// byRuns looks up only the first key of each run. It reports false if that is not worth while,
// as it never is for words in a table that the cache holds.
func (t *Table) byRuns(a *vector.Arena, keys []vector.Vector, out []uint32, lookUp func(*Table, Packed, []uint32)) bool {
	if !t.layout.Variable() && len(t.slots) <= sparseSlots {
		return false
	}
	firsts := Runs(a, keys, len(out))
	if firsts == nil {
		return false
	}
	numbers := vector.Alloc[uint32](a, len(firsts))
	lookUp(t, t.layout.PackKeys(a, vector.Batch{Columns: keys}.Take(a, firsts).Columns, len(firsts)), numbers)
	// Differences and then their running sum, since a loop over each run would mispredict its end.
	clear(out)
	var number uint32
	for i, row := range firsts {
		out[row], number = numbers[i]-number, numbers[i]
	}
	number = 0
	for i, step := range out {
		number += step
		out[i] = number
	}
	return true
}

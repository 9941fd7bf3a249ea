package hashtable

import (
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/kernel/view"
)

// sampleRows is how many rows of a batch show whether it is worth looking for runs in.
const sampleRows = 128

// Runs cuts rows into runs of equal keys, which sorted tables are full of, and returns the first
// row of each. Neighbouring runs may be equal too. It returns nil if the runs are too short
// to be worth handling as one.
func Runs(a *vector.Arena, keys []vector.Vector, rows int) []uint32 {
	if rows < 4*sampleRows {
		return nil
	}
	starts := vector.Zeros[uint8](a, rows)
	if !markRuns(starts[rows/2:][:sampleRows], keys, rows/2) {
		return nil
	}
	if starts[0] = 1; !markRuns(starts[1:], keys, 1) {
		return nil
	}
	return vector.Select(a, starts)
}

// markRuns marks the rows, from the given one on, that differ from the row before.
// It gives up once more than two in three do.
func markRuns(starts []uint8, keys []vector.Vector, from int) bool {
	for _, key := range keys {
		if !markChanges(starts, key, from) || 3*simd.Count(starts) > 2*len(starts) {
			return false
		}
	}
	return true
}

func markChanges(starts []uint8, key vector.Vector, from int) bool {
	switch v := key.(type) {
	case *vector.Const:
	case *vector.Dict:
		markUnequal(starts, v.Codes[from-1:], 1)
	case *vector.Nullable:
		markUnequal(starts, v.Nulls[from-1:], 1)
		return markChanges(starts, v.Values, from)
	case *vector.Strings:
		simd.MarkChanges(starts, v.Offsets[from-1:], v.Data)
	case vector.Raw:
		switch data := v.Data()[(from-1)*v.Width():]; v.Width() {
		case 1:
			markUnequal(starts, data, 1)
		case 2:
			markUnequal(starts, view.Values[uint16](data), 1)
		case 4:
			markUnequal(starts, view.Values[uint32](data), 1)
		default:
			markUnequal(starts, view.Values[uint64](data), v.Width()/8)
		}
	default:
		return false
	}
	return true
}

// markUnequal marks row i if value i+1 differs from value i. A value is stride elements.
func markUnequal[T vector.Unsigned](starts []uint8, values []T, stride int) {
	if stride == 1 {
		previous := values[0]
		for i, value := range values[1:][:len(starts)] {
			starts[i] |= uint8(nonZero(uint64(value ^ previous)))
			previous = value
		}
		return
	}
	for k := range stride {
		for i := range starts {
			starts[i] |= uint8(nonZero(uint64(values[i*stride+k] ^ values[(i+1)*stride+k])))
		}
	}
}

// byRuns looks up only the first key of each run. It reports false if that is not worth while,
// as it never is for words, which are looked up as fast as they are compared.
func (t *Table) byRuns(a *vector.Arena, keys []vector.Vector, out []uint32, lookUp func(*Table, Packed, []uint32)) bool {
	if !t.layout.Variable() {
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

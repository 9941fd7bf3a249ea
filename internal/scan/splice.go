package scan

import (
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// A splice replaces some values of a vector. It keeps its memory from one use to the next.
type splice struct{ both vector.Builder }

func newSplice(t *types.Type) splice { return splice{vector.New(t)} }

// replace returns values with row otherRows[i] of others in the place of row rows[i].
// The result is valid until the next call.
func (s splice) replace(a *vector.Arena, values vector.Vector, rows []uint32, others vector.Vector, otherRows []uint32) vector.Vector {
	s.both.Reset()
	s.both.Append(values)
	s.both.AppendRows(others, otherRows)
	picks := vector.Alloc[uint32](a, values.Len())
	for i := range picks {
		picks[i] = uint32(i)
	}
	for i, row := range rows {
		picks[row] = uint32(len(picks) + i)
	}
	return s.both.Take(a, picks)
}

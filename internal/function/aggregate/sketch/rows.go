package sketch

import "github.com/mergetree/mergetree/internal/data/vector"

// Rows is a batch's arguments, in the forms that one kind of summary reads. They are read-only.
type Rows struct {
	X, Y  []float64
	Words []uint64 // weights, hashes or times
	Extra []uint64
	Keys  *vector.Strings // values as bytes
	Codes []uint32        // if set, the place of each row's value in Keys and Extra
	// Columns is for functions of any number of arguments.
	Columns [][]float64
}

// Weight returns a row's word, or 1 if there are none.
func (r *Rows) Weight(row int) uint64 {
	if r.Words == nil {
		return 1
	}
	return r.Words[row]
}

package column

import (
	"bytes"
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// A joiner copies granules into one vector, which stays encoded if the first of them is.
// It keeps its memory from one read to the next.
type joiner struct {
	values  vector.Builder
	codes   []uint32
	rows    int
	encoded bool // values are the entries of a dictionary
}

func (j *joiner) reset(t *types.Type) {
	if j.values == nil {
		j.values = vector.New(t)
	}
	j.values.Reset()
	*j = joiner{values: j.values, codes: j.codes[:0]}
}

func (j *joiner) add(v vector.Vector) {
	if j.rows == 0 {
		entries, _ := vector.Locate(v, 0)
		j.encoded = entries != v
	}
	if j.rows += v.Len(); !j.encoded {
		j.values.Append(v)
		return
	}
	base, start := uint32(j.values.Len()), len(j.codes)
	j.codes = slices.Grow(j.codes, v.Len())[:j.rows]
	codes := j.codes[start:]
	switch v := v.(type) {
	case *vector.Const:
		if base > 0 && bytes.Equal(vector.AppendKey(nil, j.values, 0), vector.AppendKey(nil, v, 0)) {
			clear(codes)
			return
		}
		j.values.Append(v.Value)
		for i := range codes {
			codes[i] = base
		}
	case *vector.Dict:
		j.values.Append(v.Values)
		for i, code := range v.Codes {
			codes[i] = base + code
		}
	default:
		j.values.Append(v)
		for i := range codes {
			codes[i] = base + uint32(i)
		}
	}
}

func (j *joiner) result() vector.Vector {
	switch {
	case !j.encoded:
		return j.values
	case j.values.Len() == 1:
		return vector.Repeat(j.values, j.rows)
	}
	return &vector.Dict{Values: j.values, Codes: j.codes}
}

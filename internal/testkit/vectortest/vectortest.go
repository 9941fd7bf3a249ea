// Package vectortest makes random vectors for property tests.
package vectortest

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// Types parses the names of types.
func Types(tb testing.TB, names ...string) []*types.Type {
	tb.Helper()
	list := make([]*types.Type, len(names))
	for i, name := range names {
		var err error
		if list[i], err = types.Parse(name); err != nil {
			tb.Fatal(err)
		}
	}
	return list
}

// Random returns rows of type t, in any encoding, drawn from about the given count of values.
func Random(r *rand.Rand, t *types.Type, rows, distinct int) vector.Vector {
	switch r.IntN(12) {
	case 0:
		return vector.Repeat(Flat(r, t, 1, distinct), rows)
	case 1, 2, 3:
		dict := &vector.Dict{Values: Flat(r, t, 1+r.IntN(rows+1), distinct), Codes: make([]uint32, rows)}
		for i := range dict.Codes {
			dict.Codes[i] = uint32(r.IntN(dict.Values.Len()))
		}
		if r.IntN(2) == 0 {
			dict.ID = vector.NewDictID()
		}
		return dict
	}
	return Flat(r, t, rows, distinct)
}

// Flat is Random without a Const or Dict at the top.
func Flat(r *rand.Rand, t *types.Type, rows, distinct int) vector.Vector {
	switch v := vector.New(t).(type) {
	case *vector.Nullable:
		v.Values = Flat(r, t.Bare(), rows, distinct)
		for range rows {
			v.Nulls = append(v.Nulls, uint8(r.IntN(5)/4))
		}
		return v
	case *vector.Array:
		for i := range rows {
			v.Offsets = append(v.Offsets, v.Offsets[i]+r.IntN(3))
		}
		v.Elems = Random(r, t.Elem(), v.Offsets[rows], distinct)
		return v
	case *vector.Tuple:
		for i, field := range t.Elems {
			v.Fields[i] = Random(r, field, rows, distinct)
		}
		v.Rows = rows
		return v
	case *vector.Variant:
		members := t.Elems
		if t.Kind == types.KindDynamic {
			members = []*types.Type{types.Int64, types.String}
		}
		for range rows {
			if tag := r.IntN(len(members) + 1); tag < len(members) {
				v.Add(members[tag], Flat(r, members[tag], 1, distinct), 0)
			} else {
				v.AppendZeros(1)
			}
		}
		return v
	case *vector.Strings:
		for range rows {
			v.AddString(text(r.IntN(distinct), t.Bare().Length))
		}
		return v
	case vector.Raw:
		var data []byte
		for range rows {
			data = appendNumber(data, r.IntN(distinct), t.Bare().Storage())
		}
		return v.FromData(data)
	}
	panic("vectortest: no values of " + t.String())
}

// text gives strings that share long prefixes, hold zero bytes, and may be empty.
func text(n, fixedLength int) string {
	s := strings.Repeat("prefix/", n%4) + strconv.Itoa(n / 12)[min(1, n%7):] + strings.Repeat("\x00", n%3)
	if fixedLength > 0 {
		return (s + strings.Repeat("\x00", fixedLength))[:fixedLength]
	}
	return s
}

// appendNumber gives numbers on both sides of zero, and among floats the odd ones.
func appendNumber(data []byte, n int, t *types.Type) []byte {
	le := binary.LittleEndian
	if t.IsFloat() {
		value := float64(n/2) * (0.5 - float64(n%2))
		if n < 5 {
			value = []float64{0, math.Copysign(0, -1), math.NaN(), math.Inf(1), math.Inf(-1)}[n]
		}
		if t.Width() == 4 {
			return le.AppendUint32(data, math.Float32bits(float32(value)))
		}
		return le.AppendUint64(data, math.Float64bits(value))
	}
	value, end := int64(n), len(data)+t.Width()
	if t.IsSigned() && n%2 == 1 {
		value = -value
	}
	for data = le.AppendUint64(data, uint64(value)); len(data) < end; {
		data = le.AppendUint64(data, uint64(value>>2))
	}
	return data[:end]
}

// Batch returns a Random vector of each type.
func Batch(r *rand.Rand, list []*types.Type, rows, distinct int) vector.Batch {
	batch := vector.Batch{Rows: rows}
	for _, t := range list {
		batch.Columns = append(batch.Columns, Random(r, t, rows, distinct))
	}
	return batch
}

// Row returns a string that is the same for two rows exactly if their values are.
func Row(columns []vector.Vector, i int) string {
	var key []byte
	for _, column := range columns {
		key = vector.AppendKey(key, column, i)
	}
	return string(key)
}

// InRuns repeats each row of a batch a few times.
func InRuns(r *rand.Rand, batch vector.Batch) vector.Batch {
	var rows []uint32
	for row := range uint32(batch.Rows) {
		for range 1 + r.IntN(5) {
			rows = append(rows, row)
		}
	}
	return batch.Take(nil, rows)
}

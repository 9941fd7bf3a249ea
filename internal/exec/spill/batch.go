package spill

import (
	"encoding/binary"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/view"
)

// AppendBatch appends a batch to data: the count of its rows, then each column's slices as they
// are in memory. A Variant, whose members may hold more than its rows use, goes row by row.
func AppendBatch(a *vector.Arena, data []byte, batch vector.Batch) []byte {
	data = binary.LittleEndian.AppendUint64(data, uint64(batch.Rows))
	for _, column := range batch.Columns {
		data = appendVector(a, data, column)
	}
	return data
}

func appendVector(a *vector.Arena, data []byte, v vector.Vector) []byte {
	switch v := vector.Unwrap(a, v).(type) {
	case vector.Raw:
		return append(data, v.Data()...)
	case *vector.Strings:
		return append(append(data, view.Bytes(v.Offsets)...), v.Data...)
	case *vector.Nullable:
		return appendVector(a, append(data, v.Nulls...), v.Values)
	case *vector.Array:
		return appendVector(a, appendOffsets(data, v.Offsets), v.Elems)
	case *vector.Tuple:
		for _, field := range v.Fields {
			data = appendVector(a, data, field)
		}
	default:
		for i := range v.Len() {
			data = vector.AppendKey(data, v, i)
		}
	}
	return data
}

func appendOffsets(data []byte, offsets []int) []byte {
	return append(data, view.Bytes(offsets[1:])...)
}

// ReadBatch undoes AppendBatch. It appends the rows to a tuple of builders of the columns' types.
func ReadBatch(into *vector.Tuple, data []byte) {
	readVector(into, data[8:], int(binary.LittleEndian.Uint64(data)))
}

func readVector(into vector.Vector, data []byte, rows int) []byte {
	var length int
	switch v := into.(type) {
	case vector.Raw:
		v.Append(v.FromData(data[:rows*v.Width()]))
		return data[rows*v.Width():]
	case *vector.Strings:
		size := (rows + 1) * view.Size[int]()
		offsets, data := view.Values[int](data[:size]), data[size:]
		v.Append(&vector.Strings{Offsets: offsets, Data: data[:offsets[rows]]})
		return data[offsets[rows]:]
	case *vector.Nullable:
		v.Nulls = append(v.Nulls, data[:rows]...)
		return readVector(v.Values, data[rows:], rows)
	case *vector.Array:
		v.Offsets, length, data = readOffsets(v.Offsets, data, rows)
		return readVector(v.Elems, data, length)
	case *vector.Tuple:
		for _, field := range v.Fields {
			data = readVector(field, data, rows)
		}
		v.Rows += rows
	default:
		for range rows {
			data = vector.ReadKey(v.(vector.Builder), data)
		}
	}
	return data
}

func readOffsets(offsets []int, data []byte, rows int) (continued []int, spanned int, rest []byte) {
	base, size := offsets[len(offsets)-1], rows*view.Size[int]()
	for _, spanned = range view.Values[int](data[:size]) {
		offsets = append(offsets, base+spanned)
	}
	return offsets, spanned, data[size:]
}

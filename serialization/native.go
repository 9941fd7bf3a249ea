package serialization

import (
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// A NativeColumn is one column of a block.
type NativeColumn struct {
	Name   string
	Type   *types.Type
	Values vector.Vector
}

// DecodeNative decodes the block of the Native format at the front of data, and returns the number
// of bytes that it took. The values share memory with data and the arena.
//
//	varint columns, varint rows
//	for each column: str name, str type and, unless there is no row, the form of DecodeBulk
func DecodeNative(a *vector.Arena, data []byte, stateLength StateLength) (columns []NativeColumn, size int, err error) {
	return decodeNative(a, data, stateLength, false)
}

// DecodeSent is DecodeNative for a block of the native protocol, where a byte after each type says
// whether the column is sparse. No client sends one that is.
func DecodeSent(a *vector.Arena, data []byte, stateLength StateLength) (columns []NativeColumn, size int, err error) {
	return decodeNative(a, data, stateLength, true)
}

func decodeNative(a *vector.Arena, data []byte, stateLength StateLength, sent bool) (columns []NativeColumn, size int, err error) {
	defer catch(&err)
	c := &cursor{data: data}
	count := c.count()
	rows := c.upTo(c.varint(), maxRows, "the number of rows")
	for range count {
		column := NativeColumn{Name: string(c.str())}
		if column.Type = parseType(c, string(c.str())); sent {
			c.upTo(c.varint(), 0, "the flag of a sparse column")
		}
		if rows == 0 {
			column.Values = vector.New(column.Type)
		} else {
			d := &Decoder{cumulative: true, noStatistics: true, sent: sent}
			d.init(Column{Type: column.Type, Layout: Joined, StateLength: stateLength}, block(c.rest()))
			column.Values = d.decode(a, rows)
			c.at += d.stream("").data().at
		}
		columns = append(columns, column)
	}
	return columns, c.at, nil
}

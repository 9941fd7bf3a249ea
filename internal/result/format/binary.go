package format

import (
	"encoding/binary"
	"fmt"
	"io"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/storage/encode"
	"github.com/mergetree/mergetree/serialization"
)

func appendString(dst []byte, s string) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(s))), s...)
}

func rowBinary(head columns, headerLines int) layout {
	l := layout{gaps: make([]string, len(head.names)+1)}
	for _, t := range head.types {
		l.writers = append(l.writers, func(dst []byte, v vector.Vector, i int) []byte { return serialization.AppendValue(dst, t, v, i) })
	}
	if headerLines >= 1 {
		l.header = binary.AppendUvarint(nil, uint64(len(head.names)))
		for _, name := range head.names {
			l.header = appendString(l.header, name)
		}
	}
	if headerLines == 2 {
		for _, t := range head.types {
			l.header = appendString(l.header, t.String())
		}
	}
	return l
}

// A native writes each batch as a block of the format Native, which has no place for anything but rows.
type native struct {
	out   io.Writer
	head  columns
	block []byte
}

func (w *native) Write(batch vector.Batch) (err error) {
	if batch.Rows == 0 {
		return nil
	}
	output := w.head.options
	options := encode.NativeOptions{Flattened: output.NativeFlattened, JSONAsText: output.NativeJSONAsText, Zone: output.Zone}
	w.block = binary.AppendUvarint(binary.AppendUvarint(w.block[:0], uint64(len(batch.Columns))), uint64(batch.Rows))
	for i, t := range w.head.types {
		name := t.String()
		if t.Kind == types.KindDateTime && t.Label == "" { // ClickHouse writes files as for a client that knows no zones
			name = types.DateTime.String()
		}
		w.block = appendString(appendString(w.block, w.head.names[i]), name)
		if w.block, err = encode.AppendNative(w.block, t, batch.Columns[i], options); err != nil {
			return fmt.Errorf("column %s: %w", w.head.names[i], err)
		}
	}
	_, err = w.out.Write(w.block)
	return err
}

func (*native) Totals(vector.Batch) error { return nil }
func (*native) Summarize(Summary) error   { return nil }
func (*native) Close() error              { return nil }

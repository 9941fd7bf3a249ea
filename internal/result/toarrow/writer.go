package toarrow

import (
	"io"
	"runtime"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// A Writer writes a result in one of Arrow's two IPC formats.
type Writer struct {
	converter *Converter
	records   interface {
		Write(arrow.RecordBatch) error
		Close() error
	}
}

// NewFileWriter returns a writer of the format with a footer, which ClickHouse calls Arrow.
func (c *Converter) NewFileWriter(out io.Writer, options text.Options) (*Writer, error) {
	records, err := ipc.NewFileWriter(out, c.ipcOptions(options)...)
	return &Writer{c, records}, err
}

// NewStreamWriter returns a writer of the format that ClickHouse calls ArrowStream.
func (c *Converter) NewStreamWriter(out io.Writer, options text.Options) *Writer {
	return &Writer{c, ipc.NewWriter(out, c.ipcOptions(options)...)}
}

func (c *Converter) ipcOptions(options text.Options) []ipc.Option {
	list := []ipc.Option{ipc.WithSchema(c.Schema), ipc.WithCompressConcurrency(runtime.GOMAXPROCS(0))}
	switch options.ArrowCompression {
	case "lz4_frame":
		return append(list, ipc.WithLZ4())
	case "zstd":
		return append(list, ipc.WithZstd())
	}
	return list
}

// Write writes rows as one record batch.
func (w *Writer) Write(batch vector.Batch) error {
	record, err := w.converter.Convert(batch)
	if err != nil {
		return err
	}
	return w.records.Write(record)
}

// Totals drops the row of WITH TOTALS, which the format has no place for.
func (*Writer) Totals(vector.Batch) error { return nil }

// Close ends the result, and leaves the output open.
func (w *Writer) Close() error { return w.records.Close() }

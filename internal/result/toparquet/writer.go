// Package toparquet writes a result as a Parquet file.
//
// Rows are gathered into row groups of a bounded size. The columns of a few groups are encoded side
// by side, and the groups are written in order. docs/command.md has the table of types.
package toparquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"runtime"
	"sync"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

const (
	magic = "PAR1"
	// A row group ends at about columnBytes for each column. Smaller ones compress worse, and larger ones take more memory.
	columnBytes                     = 1 << 20
	leastGroupBytes, mostGroupBytes = 16 << 20, 64 << 20
	// threadsPerGroup is how many threads the columns of one row group are expected to keep busy.
	threadsPerGroup = 4
	// dictionaryBytes is the size at which a column gives its dictionary up. What was hashed until then is lost time.
	dictionaryBytes = 256 << 10
	// dictionaryRetry is after how many row groups such a column tries again.
	dictionaryRetry = 16
	// zstdLevel is the fastest, since compressing is the largest part of the work.
	zstdLevel = 1
)

var codecs = map[string]compress.Compression{
	"zstd": compress.Codecs.Zstd, "snappy": compress.Codecs.Snappy, "lz4": compress.Codecs.Lz4Raw,
	"gzip": compress.Codecs.Gzip, "brotli": compress.Codecs.Brotli, "none": compress.Codecs.Uncompressed,
}

// A Writer writes one file. It keeps the batches that it is given until their row group is written.
type Writer struct {
	out                   *countingWriter
	properties            *parquet.WriterProperties
	footer                *metadata.FileMetaDataBuilder
	columns               []*node
	groupRows, groupBytes int

	gathered      []vector.Batch
	rows, bytes   int           // of gathered
	encoding      []*rowGroup   // oldest first
	threads       chan struct{} // holds a token for each column that is being encoded
	groupsWritten int
	plain         map[int]bool // the leaves that have given their dictionary up
}

// A rowGroup is being encoded into memory.
type rowGroup struct {
	rows     int
	metadata *metadata.RowGroupMetaDataBuilder
	chunks   []file.ColumnChunkWriter // one for each leaf
	work     sync.WaitGroup
	failures []error // one for each column
}

// NewWriter returns the writer of a result with the given columns. It writes nothing yet.
func NewWriter(out io.Writer, names []string, columnTypes []*types.Type, options text.Options) (*Writer, error) {
	columns, root, err := mapColumns(names, columnTypes, options)
	if err != nil {
		return nil, err
	}
	codec, level := codecs[options.ParquetCompression], compress.DefaultCompressionLevel
	if codec == compress.Codecs.Zstd {
		level = zstdLevel
	}
	properties := parquet.NewWriterProperties(parquet.WithCompression(codec), parquet.WithCompressionLevel(level),
		parquet.WithDictionaryPageSizeLimit(dictionaryBytes))
	return &Writer{
		out: &countingWriter{to: out}, properties: properties, columns: columns, groupRows: max(1, int(options.ParquetGroupRows)),
		footer:     metadata.NewFileMetadataBuilder(schema.NewSchema(root), properties, nil),
		groupBytes: min(max(len(columns)*columnBytes, leastGroupBytes), mostGroupBytes), plain: map[int]bool{},
		threads: make(chan struct{}, runtime.GOMAXPROCS(0)),
	}, nil
}

// Write adds rows.
func (w *Writer) Write(batch vector.Batch) error {
	for from := 0; from < batch.Rows; {
		to := min(batch.Rows, from+w.groupRows-w.rows)
		rows := batch
		if to-from < batch.Rows {
			rows = batch.Slice(nil, from, to)
		}
		w.gathered, w.rows, w.bytes, from = append(w.gathered, rows), w.rows+rows.Rows, w.bytes+rows.Size(), to
		if w.rows == w.groupRows || w.bytes >= w.groupBytes {
			if err := w.endGroup(1 + cap(w.threads)/threadsPerGroup); err != nil {
				return err
			}
		}
	}
	return nil
}

// Totals drops the row of WITH TOTALS, which the format has no place for.
func (*Writer) Totals(vector.Batch) error { return nil }

// Close writes the last rows and the footer, and leaves the output open.
func (w *Writer) Close() error {
	if err := errors.Join(w.endGroup(0), w.writeMagic()); err != nil {
		return err
	}
	footer, err := w.footer.Finish()
	if err != nil {
		return err
	}
	w.unmarkInvalidText(footer)
	size, err := footer.WriteTo(w.out, nil)
	if err == nil {
		_, err = w.out.Write(append(binary.LittleEndian.AppendUint32(nil, uint32(size)), magic...))
	}
	return err
}

// unmarkInvalidText declares a column binary if it held a string that is not UTF-8, since readers
// would otherwise refuse it.
func (w *Writer) unmarkInvalidText(footer *metadata.FileMetaData) {
	var leaves []*node
	for _, column := range w.columns {
		leaves = column.appendLeaves(leaves)
	}
	for _, element := range footer.FileMetaData.Schema {
		if element.Type == nil { // a group
			continue
		}
		if leaves[0].notText.Load() {
			element.LogicalType, element.ConvertedType = nil, nil
		}
		leaves = leaves[1:]
	}
}

func (w *Writer) writeMagic() (err error) {
	if w.out.written == 0 {
		_, err = io.WriteString(w.out, magic)
	}
	return err
}

// endGroup starts to encode the gathered rows, and writes the oldest groups until few enough are left.
func (w *Writer) endGroup(leave int) error {
	if w.rows > 0 {
		if err := w.startGroup(w.gathered, w.rows); err != nil {
			return err
		}
		w.gathered, w.rows, w.bytes = nil, 0, 0
	}
	for len(w.encoding) > leave {
		oldest := w.encoding[0]
		w.encoding[0], w.encoding = nil, w.encoding[1:]
		if err := w.writeGroup(oldest); err != nil {
			return err
		}
	}
	return nil
}

func (w *Writer) startGroup(batches []vector.Batch, rows int) error {
	group := &rowGroup{rows: rows, metadata: w.footer.AppendRowGroup(), failures: make([]error, len(w.columns))}
	for leaf := range group.metadata.NumColumns() {
		chunk := group.metadata.NextColumnChunk()
		path := chunk.Descr().Path()
		const buffered = true // so that only Close touches the output
		pages, err := file.NewPageWriter(w.out, w.properties.CompressionFor(path), w.properties.CompressionLevelFor(path),
			chunk, -1, -1, w.properties.Allocator(), buffered, nil, nil)
		if err != nil {
			return err
		}
		group.chunks = append(group.chunks, file.NewColumnChunkWriter(chunk, pages, w.properties))
		if w.plain[leaf] {
			group.chunks[leaf].FallbackToPlain()
		}
	}
	for i, column := range w.columns {
		var vectors []vector.Vector // so that each column is freed as it is encoded
		for _, batch := range batches {
			vectors = append(vectors, batch.Columns[i])
		}
		group.work.Go(func() {
			w.threads <- struct{}{}
			defer func() { <-w.threads }()
			if err := errs.Guard(func() error { return column.encode(group.chunks, vectors) }); err != nil {
				group.failures[i] = fmt.Errorf("column %s: %w", column.schema.Name(), err)
			}
		})
	}
	w.encoding = append(w.encoding, group)
	return nil
}

func (w *Writer) writeGroup(group *rowGroup) error {
	group.work.Wait()
	if err := errors.Join(append(group.failures, w.writeMagic())...); err != nil {
		return err
	}
	var size int64
	for leaf, chunk := range group.chunks {
		w.plain[leaf] = isPlain(chunk) && w.groupsWritten%dictionaryRetry != dictionaryRetry-1
		if err := chunk.Close(); err != nil {
			return err
		}
		size += chunk.TotalBytesWritten()
	}
	group.metadata.SetNumRows(group.rows)
	w.groupsWritten++
	return group.metadata.Finish(size, int16(w.groupsWritten-1))
}

// A countingWriter knows the offsets that the footer records.
type countingWriter struct {
	to      io.Writer
	written int64
}

func (w *countingWriter) Tell() int64 { return w.written }

func (w *countingWriter) Write(data []byte) (int, error) {
	n, err := w.to.Write(data)
	w.written += int64(n)
	return n, err
}

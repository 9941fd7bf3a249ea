// Package format writes query results in ClickHouse's output formats, byte for byte.
package format

import (
	"io"

	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// A layout is what a format puts around the values.
type layout struct {
	style  text.Style
	header []byte
	// gaps holds the text before each value of a row, and after the last one.
	gaps []string
	// lead, if set, appends what comes before a row, which is counted from 1.
	lead func(dst []byte, row int64) []byte
	// polish, if set, may change the text of a value, which is dst[start:].
	polish func(dst []byte, start, column int) []byte
	// writers, where set, stand in for those of the style.
	writers []text.Writer
	// totals comes before the row of totals, and extremes before the rows of minimums and maximums.
	// A format without totals leaves all three rows out.
	totals     string
	extremes   [2]string
	afterRows  string // comes before the first of those three
	footer     string
	multiline  bool // a value of JSON may have several lines
	silent     bool
	emptyNulls bool // whatever the settings say
}

// columns is the head of a result.
type columns struct {
	names   []string
	types   []*types.Type
	options text.Options
}

func layouts() map[string]func(columns) layout {
	all := map[string]func(columns) layout{
		"JSONEachRow": jsonObjects, "JSONLines": jsonObjects, "NDJSON": jsonObjects, "JSONL": jsonObjects,
		"Values": values, "Vertical": vertical, "SpreadsheetCSV": spreadsheet, "SQLInsert": sqlInsert, "Markdown": markdown, "MD": markdown,
		"Null": func(columns) layout { return layout{silent: true} },
	}
	for name, withHeader := range map[string]func(head columns, headerLines int) layout{
		"TSV": tsv.layout, "TabSeparated": tsv.layout, "TSVRaw": rawTSV.layout, "TabSeparatedRaw": rawTSV.layout, "Raw": rawTSV.layout,
		"CSV": csv.layout, "JSONCompactEachRow": jsonArrays.layout, "RowBinary": rowBinary,
	} {
		for lines, suffix := range []string{"", "WithNames", "WithNamesAndTypes"} {
			all[name+suffix] = func(head columns) layout { return withHeader(head, lines) }
		}
	}
	return all
}

// A streaming writes a layout. What it is given has reached the output when the call returns.
type streaming struct {
	out     io.Writer
	layout  layout
	writers []text.Writer
	pending []byte
	rows    int64
}

func newStreaming(l layout, out io.Writer, head columns) (*streaming, error) {
	w := &streaming{out: out, layout: l, pending: l.header}
	if l.emptyNulls {
		output := *head.options.Output
		output.CSVNull, head.options.Output = "", &output
	}
	for i := range head.types {
		write, err := l.writer(head, i)
		if err != nil {
			return nil, err
		}
		w.writers = append(w.writers, write)
	}
	return w, nil
}

func (l layout) writer(head columns, i int) (text.Writer, error) {
	switch {
	case l.writers != nil && l.writers[i] != nil:
		return l.writers[i], nil
	case l.multiline:
		return head.options.NewMultilineWriter(head.types[i])
	}
	return head.options.NewWriter(head.types[i], l.style)
}

// flushBytes keeps the text of a batch in cache.
const flushBytes = 64 << 10

// Write writes rows.
func (w *streaming) Write(batch vector.Batch) error {
	if w.layout.silent {
		return nil
	}
	for i := range batch.Rows {
		if w.rows++; w.layout.lead != nil {
			w.pending = w.layout.lead(w.pending, w.rows)
		}
		if w.appendRow(batch, i); len(w.pending) >= flushBytes {
			if err := w.flush(); err != nil {
				return err
			}
		}
	}
	return w.flush()
}

// Totals writes the row of WITH TOTALS, after all others, if the format has a place for it.
func (w *streaming) Totals(batch vector.Batch) error {
	if w.layout.totals != "" && batch.Rows > 0 {
		w.appendAfterRows(w.layout.totals, batch, 0)
	}
	return w.flush()
}

// Summarize writes the extremes, if the format has a place for them.
func (w *streaming) Summarize(s Summary) error {
	if w.layout.totals == "" {
		return nil
	}
	for i := range s.Extremes.Rows {
		w.appendAfterRows(w.layout.extremes[i], s.Extremes, i)
	}
	return nil
}

// Close ends the result, and leaves the output open.
func (w *streaming) Close() error {
	w.pending = append(w.pending, w.layout.footer...)
	return w.flush()
}

func (w *streaming) appendAfterRows(title string, batch vector.Batch, i int) {
	w.pending = append(append(w.pending, w.layout.afterRows...), title...)
	w.layout.afterRows = ""
	w.appendRow(batch, i)
}

func (w *streaming) appendRow(batch vector.Batch, i int) {
	dst := w.pending
	for column, write := range w.writers {
		dst = append(dst, w.layout.gaps[column]...)
		start := len(dst)
		if dst = write(dst, batch.Columns[column], i); w.layout.polish != nil {
			dst = w.layout.polish(dst, start, column)
		}
	}
	w.pending = append(dst, w.layout.gaps[len(w.writers)]...)
}

func (w *streaming) flush() error {
	if len(w.pending) == 0 {
		return nil
	}
	_, err := w.out.Write(w.pending)
	w.pending = w.pending[:0]
	return err
}

package format

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// A document writes JSON and JSONCompact: one object, with the columns, the rows and a summary.
type document struct {
	*streaming
	head    columns
	compact bool
	ended   bool // the array of rows is closed
}

func newDocument(out io.Writer, head columns, compact bool) (*document, error) {
	d := &document{head: head, compact: compact}
	l := d.rowLayout("\t\t", !compact && head.options.IndentJSON)
	l.gaps[0] = "\t\t" + l.gaps[0]
	l.lead = separatedBy(",\n")
	var meta []string
	for i, name := range head.names {
		meta = append(meta, fmt.Sprintf("\t\t{\n\t\t\t\"name\": %s,\n\t\t\t\"type\": %s\n\t\t}", head.spell(name, text.JSON), head.spell(head.types[i].String(), text.JSON)))
	}
	l.header = fmt.Appendf(nil, "{\n\t\"meta\":\n\t[\n%s\n\t],\n\n\t\"data\":\n\t[\n", strings.Join(meta, ",\n"))
	var err error
	d.streaming, err = newStreaming(l, validUTF8{out}, head)
	return d, err
}

// rowLayout is that of a row whose brackets stand behind a margin.
func (d *document) rowLayout(margin string, indent bool) layout {
	if d.compact {
		return layout{style: text.JSON, gaps: delimited{text.JSON, "[", ", ", "]"}.gaps(len(d.head.names))}
	}
	l := layout{style: text.JSON, gaps: delimited{text.JSON, "{", ",", "\n" + margin + "}"}.gaps(len(d.head.names))}
	for i, name := range d.head.names {
		l.gaps[i] += "\n\t" + margin + d.head.spell(name, text.JSON) + ": "
	}
	if indent {
		l.multiline = true
		l.polish = func(dst []byte, start, _ int) []byte { return indentLines(dst, start, len(margin)+1) }
	}
	return l
}

// indentLines indents the lines of dst[start:] after the first, which is at a depth, by their brackets.
func indentLines(dst []byte, start, depth int) []byte {
	if bytes.IndexByte(dst[start:], '\n') < 0 {
		return dst
	}
	value, quoted := bytes.Clone(dst[start:]), false
	dst = dst[:start]
	for i := 0; i < len(value); i++ {
		c := value[i]
		switch dst = append(dst, c); {
		case c == '"':
			quoted = !quoted
		case c == '\\':
			i++
			dst = append(dst, value[i])
		case quoted:
		case c == '[' || c == '{':
			depth++
		case c == ']' || c == '}':
			depth--
		case c == '\n' && (value[i+1] == ']' || value[i+1] == '}'):
			dst = append(dst, strings.Repeat("\t", depth-1)...)
		case c == '\n' && value[i+1] != '\n':
			dst = append(dst, strings.Repeat("\t", depth)...)
		}
	}
	return dst
}

// member starts one of the document's members after the rows.
func (d *document) member(name string) {
	if !d.ended {
		d.pending, d.ended = append(d.pending, "\n\t]"...), true
	}
	d.pending = fmt.Appendf(d.pending, ",\n\n\t%q:", name)
}

// appendValue appends a row as the value of a member that stands behind a margin.
func (d *document) appendValue(margin string, batch vector.Batch, i int) error {
	before := "\n" + margin
	if d.compact {
		before = " "
	}
	row, err := newStreaming(d.rowLayout(margin, false), nil, d.head)
	if err == nil {
		row.appendRow(batch, i)
		d.pending = append(append(d.pending, before...), row.pending...)
	}
	return err
}

func (d *document) Totals(batch vector.Batch) error {
	if batch.Rows == 0 {
		return nil
	}
	d.member("totals")
	return d.appendValue("\t", batch, 0)
}

func (d *document) Summarize(s Summary) error {
	if s.Extremes.Rows > 0 {
		d.member("extremes")
		for i, name := range []string{"\n\t{\n\t\t\"min\":", ",\n\t\t\"max\":"} {
			d.pending = append(d.pending, name...)
			if err := d.appendValue("\t\t", s.Extremes, i); err != nil {
				return err
			}
		}
		d.pending = append(d.pending, "\n\t}"...)
	}
	d.member("rows")
	d.pending = fmt.Appendf(d.pending, " %d", d.rows)
	if s.RowsBeforeLimit != nil {
		before, err := s.RowsBeforeLimit(d.rows)
		if err != nil {
			return err
		}
		d.member("rows_before_limit_at_least")
		d.pending = fmt.Appendf(d.pending, " %d", before)
	}
	if d.head.options.WriteStatistics {
		d.member("statistics")
		d.pending = fmt.Appendf(d.pending, "\n\t{\n\t\t\"elapsed\": %s,\n\t\t\"rows_read\": %d,\n\t\t\"bytes_read\": %d\n\t}",
			text.AppendFloat(nil, s.Elapsed.Seconds(), 64), s.RowsRead, s.BytesRead)
	}
	return nil
}

func (d *document) Close() error {
	d.pending = append(d.pending, "\n}\n"...)
	return d.flush()
}

// validUTF8 replaces each run of bytes that are not UTF-8. It is given whole values.
type validUTF8 struct{ out io.Writer }

func (w validUTF8) Write(data []byte) (int, error) {
	if utf8.Valid(data) {
		return w.out.Write(data)
	}
	_, err := w.out.Write(bytes.ToValidUTF8(data, []byte("\uFFFD")))
	return len(data), err
}

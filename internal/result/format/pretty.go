package format

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// A table is held until its widths are known, so a long result becomes several.
const (
	tableRows  = 100_000
	tableBytes = 64 << 20
	screenRows = 1000 // on a terminal, where the first rows should come soon
)

// ClickHouse's defaults.
const (
	countedRows     = 1000 // a result this long ends with its count
	verticalRows    = 10   // a result this short may be written a value to a line,
	verticalColumns = 5    // if it has this many columns
)

// A Screen is a terminal that tables are fitted to.
type Screen struct {
	Width int
	// Printable replaces the characters of a name or a value that the terminal would obey.
	Printable func(string) string
}

// A pretty writes Pretty and PrettyCompact.
type pretty struct {
	out     io.Writer
	head    columns
	writers []text.Writer
	compact bool
	screen  *Screen // nil for ClickHouse's bytes

	held      [][]string
	heldBytes int
	written   int  // rows before the held ones
	vertical  bool // the rows were written a value to a line
}

func newPretty(out io.Writer, head columns, compact bool, screen *Screen) (*pretty, error) {
	p := &pretty{out: out, head: columns{slices.Clone(head.names), head.types, head.options}, compact: compact, screen: screen}
	for i, t := range head.types {
		write, err := cellWriter(t, head.options)
		if err != nil {
			return nil, err
		}
		p.writers, p.head.names[i] = append(p.writers, write), p.printable(head.names[i])
	}
	return p, nil
}

func (p *pretty) printable(s string) string {
	if p.screen == nil {
		return s
	}
	return p.screen.Printable(s)
}

func (p *pretty) cells(batch vector.Batch, i int) []string {
	var scratch []byte
	row := make([]string, len(p.writers))
	for column, write := range p.writers {
		scratch = write(scratch[:0], batch.Columns[column], i)
		row[column] = p.printable(string(scratch))
		p.heldBytes += len(scratch) + 16 // with the string's header
	}
	return row
}

func (p *pretty) Write(batch vector.Batch) error {
	for i := range batch.Rows {
		if len(p.held) == tableRows || p.heldBytes > tableBytes || p.screen != nil && len(p.held) == screenRows {
			if err := p.flush(); err != nil {
				return err
			}
		}
		p.held = append(p.held, p.cells(batch, i))
	}
	return nil
}

func (p *pretty) Totals(batch vector.Batch) error { return p.writeAfterRows("\nTotals:\n", batch) }
func (p *pretty) Summarize(s Summary) error       { return p.writeAfterRows("\nExtremes:\n", s.Extremes) }

func (p *pretty) writeAfterRows(title string, batch vector.Batch) error {
	if err := p.flush(); err != nil || batch.Rows == 0 {
		return err
	}
	rows, dst := make([][]string, batch.Rows), []byte(title)
	for i := range rows {
		rows[i] = p.cells(batch, i)
	}
	if p.vertical {
		dst = p.appendVertical(dst, rows)
	} else {
		dst = newGrid(p.head, rows, 0, p.compact, p.screen != nil).append(dst)
	}
	_, err := p.out.Write(dst)
	return err
}

func (p *pretty) Close() error {
	err := p.flush()
	if err == nil && p.screen == nil && p.written >= countedRows {
		_, err = fmt.Fprintf(p.out, "Showed %d out of %d rows.\n", countedRows, p.written)
	}
	return err
}

func (p *pretty) flush() error {
	if len(p.held) == 0 {
		return nil
	}
	var dst []byte
	if g := newGrid(p.head, p.held, p.written, p.compact, p.screen != nil); p.written == 0 && p.prefersVertical(g) {
		dst, p.vertical = p.appendVertical(nil, p.held), true
	} else {
		dst = g.append(nil)
	}
	p.written, p.held, p.heldBytes = p.written+len(p.held), p.held[:0], 0
	_, err := p.out.Write(dst)
	return err
}

func (p *pretty) prefersVertical(g *grid) bool {
	switch {
	case len(g.rows) > verticalRows:
		return false
	case p.screen != nil:
		return len(g.widths) > 1 && g.margin+g.valuesWidth()+3*len(g.widths)+1 > p.screen.Width
	}
	return len(g.widths) >= verticalColumns && (g.valuesWidth() >= widestColumn || g.multiline)
}

func (p *pretty) appendVertical(dst []byte, rows [][]string) []byte {
	gaps := vertical(p.head).gaps
	for i, row := range rows {
		title := rowTitle(nil, int64(p.written+i+1))
		if i == 0 {
			title = bytes.TrimPrefix(title, []byte("\n"))
		}
		dst = append(dst, title...)
		for column, cell := range row {
			if dst = append(dst, gaps[column]+cell...); p.head.types[column].Bare().IsNumber() {
				dst = AppendMagnitude(dst, []byte(cell))
			}
		}
		dst = append(dst, '\n')
	}
	return dst
}

// cellWriter spells named tuples as JSON, and everything else plainly.
func cellWriter(t *types.Type, options text.Options) (text.Writer, error) {
	inner := t.Bare()
	for inner.Kind == types.KindArray {
		inner = inner.Elem().Bare()
	}
	if inner.Kind != types.KindTuple || inner.Names == nil {
		return options.NewWriter(t, text.Plain)
	}
	write, err := options.NewWriter(t, text.JSON)
	return func(dst []byte, v vector.Vector, i int) []byte { return appendIndented(dst, write(nil, v, i)) }, err
}

// appendIndented gives each member of a JSON object a line, and keeps arrays on theirs.
func appendIndented(dst, json []byte) []byte {
	var open []byte // the brackets that are not closed yet
	newline := func() {
		if dst = append(dst, '\n'); bytes.Contains(open, []byte("{")) {
			dst = append(dst, strings.Repeat(" ", 1+bytes.Count(open, []byte("{")))...)
		}
	}
	for i, quoted := 0, false; i < len(json); i++ {
		c := json[i]
		if !quoted && (c == '}' || c == ']') {
			if open = open[:len(open)-1]; c == '}' {
				newline()
			}
		}
		switch dst = append(dst, c); {
		case c == '"':
			quoted = !quoted
		case c == '\\':
			i++
			dst = append(dst, json[i])
		case quoted:
		case c == ':':
			dst = append(dst, ' ')
		case c == '[':
			open = append(open, c)
		case c == '{':
			open = append(open, c)
			newline()
		case c == ',' && open[len(open)-1] == '{':
			newline()
		}
	}
	return dst
}

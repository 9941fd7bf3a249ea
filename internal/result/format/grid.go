package format

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"

	"github.com/mergetree/mergetree/internal/data/types"
)

// ClickHouse's defaults.
const (
	widestColumn = 250    // a wider value sticks out
	widestValue  = 10_000 // a wider one is cut, unless it is the whole result
	footerRows   = 50     // a table this long repeats its names at the end
)

// A grid draws rows of text as one table.
type grid struct {
	columns
	rows     [][]string
	before   int // the number of rows in earlier tables
	compact  bool
	onScreen bool

	margin    int // for the numbers of the rows
	widths    []int
	multiline bool
}

func newGrid(head columns, rows [][]string, before int, compact, onScreen bool) *grid {
	g := &grid{columns: head, rows: rows, before: before, compact: compact, onScreen: onScreen, margin: len(strconv.Itoa(before+len(rows))) + 2}
	at := g.margin + 2
	for column, name := range head.names {
		widest, _ := g.measure(name, at, widestValue)
		for _, row := range rows {
			g.multiline = g.multiline || strings.Contains(row[column], "\n")
			for _, line := range lines(row[column]) {
				width, _ := g.measure(line, at, widestColumn)
				widest = max(widest, width)
			}
		}
		g.widths, at = append(g.widths, widest), at+widest+3
	}
	return g
}

func lines(cell string) []string { return strings.Split(strings.TrimSuffix(cell, "\n"), "\n") }

// measure returns the width and the length of as much of s as fits in limit. Tabs stop at
// multiples of 8, counted from at columns before s. Control sequences take no room.
func (g *grid) measure(s string, at, limit int) (width, length int) {
	locale := runewidth.Condition{StrictEmojiNeutral: true} // not the user's, which must not change the bytes
	for length < len(s) {
		r, size := utf8.DecodeRuneInString(s[length:])
		step := 0
		switch {
		case r == '\t':
			step = 8 - (at+width)%8
		case strings.HasPrefix(s[length:], "\x1b["):
			size = 2 + strings.IndexFunc(s[length+2:], func(r rune) bool { return r >= '@' && r <= '~' }) + 1
		case r >= ' ' && r <= '~':
			step = 1
		case size > 1:
			if step = locale.RuneWidth(r); !g.onScreen && isEarlyEmoji(r) {
				step = min(step, 1)
			}
		}
		if width+step > limit {
			break
		}
		width, length = width+step, length+size
	}
	return width, length
}

// isEarlyEmoji covers the emoji that Unicode 9 made wide, and that ClickHouse still takes for narrow.
func isEarlyEmoji(r rune) bool {
	for _, span := range [...][2]rune{{0x231A, 0x231B}, {0x23E9, 0x2B55}, {0x1F004, 0x1F19A}, {0x1F300, 0x1F6D0}, {0x1F910, 0x1F918}, {0x1F980, 0x1F984}} {
		if span[0] <= r && r <= span[1] {
			return true
		}
	}
	return false
}

func (g *grid) valuesWidth() (total int) {
	for _, width := range g.widths {
		total += width
	}
	return total
}

// A border is a line across the table: its left end, filling, joint and right end.
type border [4]string

func (g *grid) append(dst []byte) []byte {
	if g.compact {
		dst = g.appendBorder(dst, border{"┌", "─", "┬", "┐"}, true)
	} else {
		dst = g.appendHeavyNames(dst, border{"┏", "━", "┳", "┓"}, border{"┡", "━", "╇", "┩"})
	}
	for i := range g.rows {
		if i > 0 && !g.compact {
			dst = g.appendBorder(dst, border{"├", "─", "┼", "┤"}, false)
		}
		dst = g.appendRow(dst, i)
	}
	footer := len(g.rows) >= footerRows
	if footer && !g.compact {
		return g.appendHeavyNames(dst, border{"┢", "━", "╈", "┪"}, border{"┗", "━", "┻", "┛"})
	}
	return g.appendBorder(dst, border{"└", "─", "┴", "┘"}, footer)
}

func (g *grid) appendHeavyNames(dst []byte, above, below border) []byte {
	dst = g.appendBorder(dst, above, false)
	dst = g.appendBorder(dst, border{"┃", " ", "┃", "┃"}, true)
	return g.appendBorder(dst, below, false)
}

func (g *grid) appendBorder(dst []byte, b border, named bool) []byte {
	dst = append(dst, strings.Repeat(" ", g.margin)+b[0]...)
	for column, name := range g.names {
		if column > 0 {
			dst = append(dst, b[2]...)
		}
		if !named {
			name = ""
		}
		dst = append(dst, b[1]+g.pad(column, name, b[1])+b[1]...)
	}
	return append(dst, b[3]+"\n"...)
}

func (g *grid) appendRow(dst []byte, i int) []byte {
	cells, height := make([][]string, len(g.widths)), 1
	for column, cell := range g.rows[i] {
		cells[column] = lines(cell)
		height = max(height, len(cells[column]))
	}
	label := strconv.Itoa(g.before+i+1) + ". "
	for n := range height {
		dst, label = fmt.Appendf(dst, "%*s│", g.margin, label), ""
		for column, cell := range cells {
			dst = g.appendLine(dst, column, cell, n, strings.HasSuffix(g.rows[i][column], "\n"))
		}
		if last := len(cells) - 1; n == 0 && g.types[last].Bare().IsNumber() {
			dst = AppendMagnitude(dst, []byte(g.rows[i][last]))
		}
		dst = append(dst, '\n')
	}
	return dst
}

// appendLine appends line n of a cell, with arrows where the value goes on, and the bar after it.
func (g *grid) appendLine(dst []byte, column int, cell []string, n int, endsInNewline bool) []byte {
	left, line, right := " ", "", " "
	if n < len(cell) {
		if line = cell[n]; n > 0 {
			left = "↳"
		}
		if n < len(cell)-1 || endsInNewline {
			right = "↴"
		}
	}
	if len(line) > widestValue && len(g.rows)*len(g.widths) > 1 {
		if _, fits := g.measure(line, 0, widestValue); fits < len(line) {
			line, right = line[:fits], "⋯"
		}
	}
	return append(dst, left+g.pad(column, line, " ")+right+"│"...)
}

// pad aligns text in its column. Like ClickHouse, it places tabs as if every column were the first.
func (g *grid) pad(column int, s, filling string) string {
	width, fits := g.measure(s, g.margin+2, g.widths[column])
	if fits < len(s) {
		return s
	}
	padding := strings.Repeat(filling, g.widths[column]-width)
	if alignsRight(g.types[column].Bare()) {
		return padding + s
	}
	return s + padding
}

func alignsRight(t *types.Type) bool {
	return t.IsNumber() && t.Kind != types.KindBool || t.IsDate() || t.IsDateTime() || t.IsTime() || t.Kind == types.KindInterval
}

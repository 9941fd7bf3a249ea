package format

import (
	"strconv"
	"strings"

	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// A delimited format has a line for each row, and may start with lines of names and types.
type delimited struct {
	style                  text.Style
	open, between, closing string
}

var (
	tsv        = delimited{style: text.Escaped}
	rawTSV     = delimited{style: text.Raw}
	csv        = delimited{style: text.CSV}
	jsonArrays = delimited{text.JSON, "[", ", ", "]\n"}
)

func (d delimited) gaps(columns int) []string {
	gaps := make([]string, columns+1)
	for i := 1; i < columns; i++ {
		gaps[i] = d.between
	}
	gaps[0] = d.open
	gaps[columns] += d.closing
	return gaps
}

func (d delimited) layout(head columns, headerLines int) layout {
	result := layout{style: d.style}
	if d.style != text.JSON {
		d.between, d.closing = head.options.Delimiters(d.style)
		result.totals, result.extremes[0] = "\n", "\n"
	}
	result.gaps = d.gaps(len(head.names))
	if d.style == text.CSV {
		head = head.withoutTuples()
	}
	var lines [2][]string
	for i, name := range head.names {
		lines[0] = append(lines[0], head.spell(name, d.style))
		lines[1] = append(lines[1], head.spell(head.types[i].String(), d.style))
	}
	for _, line := range lines[:headerLines] {
		result.header = append(result.header, d.open+strings.Join(line, d.between)+d.closing...)
	}
	return result
}

func (c columns) spell(s string, style text.Style) string {
	write, _ := c.options.NewWriter(types.String, style) // only a zone can be unknown
	return string(write(nil, vector.OfStrings(s), 0))
}

// withoutTuples gives each field of a tuple a column of its own.
func (c columns) withoutTuples() (flat columns) {
	flat.options = c.options
	for i, t := range c.types {
		fields := columns{names: c.names[i : i+1], types: c.types[i : i+1]}
		if t.Kind == types.KindTuple && len(t.Elems) > 0 {
			fields = columns{types: t.Elems}
			for position := range t.Elems {
				name := strconv.Itoa(position + 1)
				if t.Names != nil {
					name = t.Names[position]
				}
				fields.names = append(fields.names, c.names[i]+"."+name)
			}
			fields = fields.withoutTuples()
		}
		flat.names, flat.types = append(flat.names, fields.names...), append(flat.types, fields.types...)
	}
	return flat
}

func jsonObjects(head columns) layout {
	gaps := delimited{text.JSON, "{", ",", "}\n"}.gaps(len(head.names))
	for i, name := range head.names {
		gaps[i] += head.spell(name, text.JSON) + ":"
	}
	return layout{style: text.JSON, gaps: gaps}
}

func values(head columns) layout {
	return layout{
		style: text.Quoted,
		gaps:  delimited{text.Quoted, "(", ",", ")"}.gaps(len(head.names)),
		lead:  separatedBy(","),
	}
}

// separatedBy returns the lead that puts some text between rows.
func separatedBy(separator string) func([]byte, int64) []byte {
	return func(dst []byte, row int64) []byte {
		if row > 1 {
			dst = append(dst, separator...)
		}
		return dst
	}
}

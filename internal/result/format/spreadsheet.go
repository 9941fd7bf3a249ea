package format

import (
	"bytes"
	"slices"
	"strings"
)

// spreadsheet is CSVWithNames for a program that would run text as a formula. It starts with a
// byte order mark, without which Excel does not read UTF-8, and leaves the cell of a NULL empty.
func spreadsheet(head columns) layout {
	result := csv.layout(head, 1)
	result.emptyNulls = true
	result.header = defuse(append([]byte("\ufeff"), result.header...), 0)
	result.polish = func(dst []byte, start, _ int) []byte { return defuse(dst, start) }
	return result
}

// defuse rewrites the CSV fields in dst[start:]. Only quoted fields are text.
func defuse(dst []byte, start int) []byte {
	quoted := false
	for i := start; i < len(dst); i++ {
		if dst[i] != '"' {
			continue
		}
		opens := !quoted && (i == start || dst[i-1] != '"')
		if quoted = !quoted; opens && startsFormula(dst[i+1:]) {
			dst = slices.Insert(dst, i+1, '\'')
		}
	}
	return dst
}

func startsFormula(field []byte) bool {
	field = bytes.TrimLeft(field, " ")
	return len(field) > 0 && strings.IndexByte("=+-@\t\r\n", field[0]) >= 0
}

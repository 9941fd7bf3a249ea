package format

import (
	"bytes"
	"strings"

	"github.com/mergetree/mergetree/internal/data/text"
)

var markdownRows = delimited{text.Escaped, "| ", " | ", " |\n"}

// markdown differs from ClickHouse's, where a value can end its cell or become HTML, a link or emphasis.
func markdown(head columns) layout {
	l := layout{style: text.Escaped, gaps: markdownRows.gaps(len(head.names))}
	rule, escapes := "|", make([]func([]byte, int) bool, len(head.names))
	for i, t := range head.types {
		l.header = append(l.header, l.gaps[i]...)
		l.header = escapeCell(append(l.header, head.spell(head.names[i], text.Escaped)...), len(l.header), isMarkup)
		if alignsRight(t.Bare()) {
			rule += "-:|"
		} else {
			rule += ":-|"
		}
		if escapes[i] = isMarkup; head.options.EscapeMarkdown && (t.IsString() || t.IsEnum()) {
			escapes[i] = isPunctuation
		}
	}
	l.header = append(l.header, markdownRows.closing+rule+"\n"...)
	l.polish = func(dst []byte, start, column int) []byte { return escapeCell(dst, start, escapes[column]) }
	return l
}

// escapeCell puts a backslash before some bytes of dst[start:], a field of TSV, whose own escapes stay.
func escapeCell(dst []byte, start int, escapes func(cell []byte, at int) bool) []byte {
	cell, dst := bytes.Clone(dst[start:]), dst[:start]
	for i := 0; i < len(cell); i++ {
		if cell[i] == '\\' && i+1 < len(cell) {
			dst, i = append(dst, '\\'), i+1
		} else if escapes(cell, i) {
			dst = append(dst, '\\')
		}
		dst = append(dst, cell[i])
	}
	return dst
}

// isMarkup spares what cannot be markup, so that arrays and names such as user_id stay easy to read.
func isMarkup(cell []byte, at int) bool {
	switch cell[at] {
	case '|', '<', '&', '*', '`', '~', '$':
		return true
	case '(':
		return at > 0 && cell[at-1] == ']'
	case '_':
		return at == 0 || at == len(cell)-1 || !isAlphanumeric(cell[at-1]) || !isAlphanumeric(cell[at+1])
	}
	return false
}

func isPunctuation(cell []byte, at int) bool {
	return strings.IndexByte("!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~", cell[at]) >= 0
}

func isAlphanumeric(c byte) bool { return '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z' }

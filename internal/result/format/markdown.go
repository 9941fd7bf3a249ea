package format

import (
	"strings"

	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

var markdownRows = delimited{text.Escaped, "| ", " | ", " |\n"}

func markdown(head columns) layout {
	l := layout{style: text.Escaped, gaps: markdownRows.gaps(len(head.names)), writers: make([]text.Writer, len(head.names))}
	rule := "|"
	for i, t := range head.types {
		l.header = append(l.header, l.gaps[i]+head.spell(head.names[i], text.Escaped)...)
		if alignsRight(t.Bare()) {
			rule += "-:|"
		} else {
			rule += ":-|"
		}
		if head.options.EscapeMarkdown {
			l.writers[i] = markdownEscaper(t, head.options)
		}
	}
	l.header = append(l.header, markdownRows.closing+rule+"\n"...)
	return l
}

// markdownEscaper returns a writer that puts a backslash before punctuation, or nil for a type in which ClickHouse does not.
func markdownEscaper(t *types.Type, options text.Options) text.Writer {
	if !t.IsString() && !t.IsEnum() {
		return nil
	}
	write, _ := options.NewWriter(t, text.Plain) // only a zone can be unknown
	return func(dst []byte, v vector.Vector, i int) []byte {
		for _, c := range write(nil, v, i) {
			if strings.IndexByte("!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~", c) >= 0 {
				dst = append(dst, '\\')
			}
			dst = append(dst, c)
		}
		return dst
	}
}

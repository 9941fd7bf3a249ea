package format

import (
	"strings"

	"github.com/mergetree/mergetree/internal/data/text"
)

// nameEscaper keeps a name inside its backquotes, which ClickHouse fails to do.
var nameEscaper = strings.NewReplacer("`", "``", `\`, `\\`)

func sqlInsert(head columns) layout {
	options, opening := head.options, "INSERT INTO "
	if options.InsertReplaces {
		opening = "REPLACE INTO "
	}
	if opening += string(options.InsertTable); options.InsertNames {
		var names []string
		for _, name := range head.names {
			if options.InsertQuotes {
				name = "`" + nameEscaper.Replace(name) + "`"
			}
			names = append(names, name)
		}
		opening += " (" + strings.Join(names, ", ") + ")"
	}
	opening += " VALUES "
	return layout{
		style: text.Quoted, gaps: delimited{text.Quoted, "(", ", ", ")"}.gaps(len(head.names)), footer: ";\n",
		lead: func(dst []byte, row int64) []byte {
			switch {
			case row == 1:
				return append(dst, opening...)
			case (row-1)%max(1, options.InsertRows) == 0:
				return append(append(dst, ";\n"...), opening...)
			}
			return append(dst, ", "...)
		},
	}
}

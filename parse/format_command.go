package parse

import (
	"strings"

	"github.com/mergetree/mergetree/internal/base/lex"
)

// FormatMutation returns a command that rewrites parts as a mutation's file has it. For spell, see FormatWith.
func FormatMutation(c *Command, spell func(Expr) (string, bool)) string {
	w := printer{rename: spell}
	w.write(string(c.Kind()))
	w.writeIf(c.Name != "", " ", lex.BackQuote(c.Name))
	w.writeIf(c.NewName != "", " TO ", lex.BackQuote(c.NewName))
	w.writeIf(c.Column.Type != "", " ", c.Column.Type)
	w.writeIf(c.Assignments != nil, " ")
	w.assignments(c.Assignments)
	if c.Partition != nil && c.Partition.Kind != AllPartitions {
		w.write(" IN PARTITION ")
		w.writeIf(c.Partition.Kind == PartitionID, "ID ")
		w.expr(c.Partition.Value)
	}
	if c.Where != nil {
		w.write(" WHERE ")
		w.unaliased(c.Where)
	}
	return w.String()
}

// FormatTTLAction returns the Action of a rule that does not move parts.
func FormatTTLAction(action *TTLAction) string {
	var w printer
	w.writeIf(action.Codecs != nil, "RECOMPRESS CODEC(", FormatEngines(action.Codecs...), ")")
	w.writeIf(action.GroupBy != nil, "GROUP BY ", FormatList(action.GroupBy))
	w.writeIf(action.Set != nil, " SET ")
	w.assignments(action.Set)
	w.writeIf(action.Where != nil, " WHERE ", Format(action.Where))
	return strings.TrimSpace(w.String())
}

func (w *printer) assignments(list []Assignment) {
	w.commas(len(list), func(i int) {
		w.name(list[i].Column)
		w.write(" = ")
		w.unaliased(list[i].Expr)
	})
}

package parse

import (
	"cmp"

	"github.com/mergetree/mergetree/internal/base/lex"
)

func (w *printer) subquery(query Query) { w.block(1, func(int) { w.query(query) }) }

func (w *printer) query(query Query) {
	switch query := query.(type) {
	case *Select:
		w.selectQuery(query)
	case *SetOperation:
		for i, operand := range query.Queries {
			if i > 0 {
				w.line([...]string{"UNION", "INTERSECT", "EXCEPT"}[query.Operator], [...]string{"", " ALL", " DISTINCT"}[query.Quantifier])
				w.line()
			}
			if _, nested := operand.(*SetOperation); nested {
				w.subquery(operand)
			} else {
				w.query(operand)
			}
		}
	}
}

// list writes the elements of a clause: one on the keyword's line, several on their own.
func (w *printer) list(n int, element func(int)) {
	if n > 1 {
		w.stack(" ", n, element)
		return
	}
	w.write(" ")
	w.indent++
	w.commas(n, element)
	w.indent--
}

func (w *printer) exprList(list []Expr) { w.list(len(list), func(i int) { w.expr(list[i]) }) }

// clause writes the keyword and e on a new line, unless e is nil.
func (w *printer) clause(keyword string, e Expr) {
	if e != nil {
		w.line(keyword, " ")
		w.expr(e)
	}
}

// phrase is clause on the current line.
func (w *printer) phrase(keyword string, e Expr) {
	if e != nil {
		w.write(" ", keyword, " ")
		w.expr(e)
	}
}

func (w *printer) selectQuery(s *Select) {
	if s.With != nil {
		w.write("WITH")
		w.writeIf(s.Recursive, " RECURSIVE")
		w.stack(" ", len(s.With), func(i int) { w.with(s.With[i]) })
		w.line()
	}
	w.write("SELECT")
	w.writeIf(s.Distinct, " DISTINCT")
	w.exprList(s.Columns)
	if s.From != nil {
		w.line("FROM")
		w.source(s.From)
	}
	w.clause("PREWHERE", s.Prewhere)
	w.clause("WHERE", s.Where)
	w.grouping(s)
	w.clause("HAVING", s.Having)
	if s.Windows != nil {
		w.line("WINDOW")
		w.list(len(s.Windows), func(i int) {
			w.name(s.Windows[i].Name)
			w.write(" AS ")
			w.window(s.Windows[i].Window)
		})
	}
	w.clause("QUALIFY", s.Qualify)
	w.ordering(s)
	w.limits(s)
	w.settingsClause(s.Settings)
	if s.Lock != "" {
		w.line("FOR ", s.Lock)
	}
}

func (w *printer) with(with With) {
	switch {
	case with.Query != nil:
		w.name(with.Name)
		w.columnAliases(with.Columns)
		w.write(" AS")
		w.line()
		w.subquery(with.Query)
	case with.Name == "":
		w.expr(with.Expr)
	default:
		w.expr(&Aliased{Expr: with.Expr, Name: with.Name})
	}
}

func (w *printer) columnAliases(columns []string) {
	if len(columns) > 0 {
		w.write(" (")
		w.names(columns)
		w.write(")")
	}
}

func (w *printer) grouping(s *Select) {
	var modifiers []string
	if group := s.GroupBy; group != nil {
		w.line("GROUP BY")
		switch {
		case group.All:
			w.write(" ALL")
		case group.Kind == GroupSets:
			w.stack(" ", 1, func(int) {
				w.write("GROUPING SETS (")
				w.stack("", len(group.Sets), func(i int) { w.bracketed("(", group.Sets[i], ")") })
				w.write(")")
			})
		default:
			w.exprList(group.Keys)
		}
		if word := [...]string{GroupRollup: "ROLLUP", GroupCube: "CUBE", GroupSets: ""}[group.Kind]; word != "" {
			modifiers = append(modifiers, word)
		}
	}
	if s.WithTotals {
		modifiers = append(modifiers, "TOTALS")
	}
	for _, word := range modifiers {
		w.stack(" ", 1, func(int) { w.write("WITH ", word) })
	}
}

func (w *printer) ordering(s *Select) {
	if s.OrderBy != nil {
		w.line("ORDER BY")
		w.list(len(s.OrderBy), func(i int) { w.orderItem(s.OrderBy[i]) })
	}
	if s.Interpolate != nil {
		w.line("INTERPOLATE")
	}
	if len(s.Interpolate) > 0 {
		w.write(" (")
		w.commas(len(s.Interpolate), func(i int) {
			column := s.Interpolate[i].Column
			w.write(lex.BackQuote(column))
			w.phrase("AS", cmp.Or(s.Interpolate[i].Expr, Expr(ident(column))))
		})
		w.write(")")
	}
}

func (w *printer) orderItem(item OrderItem) {
	if item.Expr == nil {
		w.write("ALL")
	} else {
		w.expr(item.Expr)
	}
	w.writeIf(item.Descending, " DESC")
	w.writeIf(!item.Descending, " ASC")
	w.writeIf(item.NullsFirst, " NULLS FIRST")
	w.writeIf(item.Collation != "", " COLLATE ", lex.QuoteString(item.Collation))
	if fill := item.Fill; fill != nil {
		w.write(" WITH FILL")
		w.phrase("FROM", fill.From)
		w.phrase("TO", fill.To)
		w.phrase("STEP", fill.Step)
		w.phrase("STALENESS", fill.Staleness)
	}
}

func (w *printer) limits(s *Select) {
	if by := s.LimitBy; by != nil {
		w.line("LIMIT ")
		w.exprs(appendPresent(nil, by.Offset, by.Limit))
		if w.write(" BY"); by.All {
			w.write(" ALL")
		} else {
			w.exprList(by.Keys)
		}
	}
	if s.Limit == nil {
		w.clause("OFFSET", s.Offset)
		return
	}
	w.line("LIMIT ")
	w.exprs(appendPresent(nil, s.Offset, s.Limit))
	w.writeIf(s.WithTies, " WITH TIES")
}

func (w *printer) settingsClause(settings []Setting) {
	if settings != nil {
		w.line("SETTINGS ")
		w.settings(settings)
	}
}

func (w *printer) settings(settings []Setting) {
	w.commas(len(settings), func(i int) {
		w.name(settings[i].Name)
		if w.write(" = "); settings[i].Value == nil {
			w.write("DEFAULT")
		} else {
			w.operand(settings[i].Value)
		}
	})
}

// source writes a blank or a break, and then the source.
func (w *printer) source(source Source) {
	switch source := source.(type) {
	case *Table:
		w.table(source)
	case *ArrayJoin:
		w.source(source.Source)
		w.line()
		w.writeIf(source.Left, "LEFT ")
		w.write("ARRAY JOIN")
		w.exprList(source.Arrays)
	case *Join:
		w.source(source.Left)
		w.join(source)
	}
}

func (w *printer) join(join *Join) {
	if join.Kind == CommaJoin {
		w.write(",")
	} else {
		w.line()
		w.writeIf(join.Global, "GLOBAL ")
		w.writeIf(join.Strictness != DefaultStrictness, strictnesses[join.Strictness], " ")
		w.writeIf(join.Natural, "NATURAL ")
		w.write(joinKinds[join.Kind])
		w.writeIf(join.Kind == FullJoin, " OUTER")
		w.write(" JOIN")
	}
	w.table(join.Right)
	w.phrase("ON", join.On)
	if join.Using != nil {
		w.bracketed(" USING (", join.Using, ")")
	}
}

func (w *printer) table(table *Table) {
	switch {
	case table.Query != nil:
		w.line()
		w.subquery(table.Query)
	case table.Function != nil:
		if w.write(" "); table.Name.Database != "" { // a view with parameters
			w.name(table.Name.Database)
			w.write(".")
		}
		w.tableFunction(table.Function)
	default:
		w.write(" ")
		w.tableName(table.Name)
	}
	if table.Alias != "" {
		w.write(" AS ")
		w.name(table.Alias)
	}
	w.columnAliases(table.Columns)
	if table.Final {
		w.line("FINAL")
	}
	if table.Sample != nil {
		w.clause("SAMPLE", table.Sample.Size)
		w.phrase("OFFSET", table.Sample.Offset)
	}
}

func (w *printer) tableFunction(function *Call) {
	if function.Name == "view" && len(function.Args) == 1 {
		if subquery, ok := function.Args[0].(*Subquery); ok {
			w.write("view")
			w.subquery(subquery.Query)
			return
		}
	}
	w.function(function)
}

func (w *printer) tableName(name TableName) {
	if name.Database != "" {
		w.name(name.Database)
		w.writeIf(name.Table != "", ".")
	}
	if name.Table != "" {
		w.name(name.Table)
	}
}

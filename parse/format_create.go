package parse

import (
	"strconv"
	"strings"

	"github.com/mergetree/mergetree/internal/base/lex"
)

// FormatCreate returns a CREATE statement as SQL, secrets and all, and "" for any other statement.
// To print a metadata file as SHOW CREATE does, pass a copy that has the real Name, and neither
// UUID nor Attach.
func FormatCreate(statement Statement, layout Layout) string {
	return formatCreate(statement, printer{layout: layout})
}

// FormatCreateWith is to FormatCreate as FormatWith is to Format.
func FormatCreateWith(statement Statement, spell func(Expr) (string, bool)) string {
	return formatCreate(statement, printer{layout: Indented, rename: spell})
}

func formatCreate(statement Statement, w printer) string {
	switch s := statement.(type) {
	case *CreateDatabase:
		w.definition("DATABASE", &s.Definition)
		w.storage(&Storage{Engine: s.Engine, Settings: s.Settings})
		w.comment(s.Comment)
	case *CreateTable:
		w.createTable(s)
	case *CreateView:
		w.createView(s)
	case *CreateDictionary:
		w.definition("DICTIONARY", &s.Definition)
		w.line()
		w.sourceText(s.Body)
	}
	return w.String()
}

// FormatStorage returns an engine and its clauses on one line, as in system.tables' engine_full.
func FormatStorage(storage *Storage) string {
	var w printer
	w.storage(storage)
	return strings.TrimPrefix(w.String(), " ENGINE = ")
}

// FormatEngines returns codecs, or an index's type, with commas between them.
func FormatEngines(engines ...Engine) string {
	var w printer
	w.engines(engines)
	return w.String()
}

func (w *printer) definition(kind string, d *Definition) {
	w.writeIf(d.Attach, "ATTACH ")
	w.writeIf(!d.Attach, "CREATE ")
	w.writeIf(d.OrReplace, "OR REPLACE ")
	w.writeIf(d.Temporary, "TEMPORARY ")
	w.write(kind, " ")
	w.writeIf(d.IfNotExists, "IF NOT EXISTS ")
	w.tableName(d.Name)
	w.writeIf(d.UUID != "", " UUID ", lex.QuoteString(d.UUID))
	w.writeIf(d.Cluster != "", " ON CLUSTER ", lex.QuoteName(d.Cluster))
}

// sourceText writes SQL that was kept as text, on one line if the layout says so.
func (w *printer) sourceText(sql string) {
	if w.layout != OneLine {
		w.write(sql)
		return
	}
	lexer := lex.New(sql)
	for previous, token := (lex.Token{}), lexer.Next(); token.Kind != lex.EOF; previous, token = token, lexer.Next() {
		w.writeIf(token.Pos > previous.End && previous.Kind != lex.LeftParen && token.Kind != lex.RightParen, " ")
		w.write(sql[token.Pos:token.End])
	}
}

func (w *printer) comment(comment string) {
	if comment != "" {
		w.line("COMMENT ", lex.QuoteString(comment))
	}
}

func (w *printer) createTable(table *CreateTable) {
	w.definition("TABLE", &table.Definition)
	w.schema(&table.Schema)
	if table.AsFunction != nil {
		w.write(" AS ")
		w.tableFunction(table.AsFunction)
	} else if table.AsTable.Table != "" {
		w.write(" AS ")
		w.tableName(table.AsTable)
	}
	w.storage(&table.Storage)
	w.comment(table.Comment)
	w.writeIf(table.Empty, " EMPTY")
	if table.AsSelect != nil {
		w.line("AS ")
		w.query(table.AsSelect)
	}
}

func (w *printer) createView(view *CreateView) {
	if view.Materialized {
		w.definition("MATERIALIZED VIEW", &view.Definition)
	} else {
		w.definition("VIEW", &view.Definition)
	}
	if view.Refresh != "" {
		w.line("REFRESH ", view.Refresh)
	}
	w.writeIf(view.InnerUUID != "", " TO INNER UUID ", lex.QuoteString(view.InnerUUID))
	if view.To.Table != "" {
		w.write(" TO ")
		w.tableName(view.To)
	}
	w.schema(&view.Schema)
	w.storage(&view.Storage)
	w.writeIf(view.Populate, " POPULATE")
	w.writeIf(view.Empty, " EMPTY")
	if view.Security != "" {
		w.line(view.Security)
	}
	w.comment(view.Comment)
	w.line("AS ")
	w.query(view.Query)
}

func (w *printer) schema(schema *Schema) {
	var elements []func()
	for _, column := range schema.Columns {
		elements = append(elements, func() { w.columnDef(&column) })
	}
	for _, index := range schema.Indexes {
		elements = append(elements, func() {
			w.write("INDEX ", lex.QuoteName(index.Name), " ")
			w.unaliased(index.Expr)
			w.write(" TYPE ", FormatEngines(index.Type), " GRANULARITY ", strconv.FormatUint(index.Granularity, 10))
		})
	}
	for _, constraint := range schema.Constraints {
		elements = append(elements, func() { w.write("CONSTRAINT ", lex.QuoteName(constraint.Name), " ", constraint.Text) })
	}
	for _, projection := range schema.Projections {
		elements = append(elements, func() { w.projection(projection) })
	}
	if elements != nil {
		w.line()
		w.block(len(elements), func(i int) { elements[i]() })
	}
}

// unaliased writes e where a bare AS would mean something else.
func (w *printer) unaliased(e Expr) { w.enclosed(isAliased(e), e) }

func (w *printer) projection(projection NamedText) {
	w.write("PROJECTION ", lex.QuoteName(projection.Name))
	e, err := Expression(projection.Text)
	subquery, ok := e.(*Subquery)
	if err != nil || !ok {
		if strings.HasPrefix(projection.Text, "(") { // a query, and WITH SETTINGS
			w.line()
		} else {
			w.write(" ")
		}
		w.sourceText(projection.Text)
		return
	}
	// A projection's order has no directions, so it is printed like a GROUP BY.
	query, ok := subquery.Query.(*Select)
	if !ok {
		w.write(" ", projection.Text)
		return
	}
	unordered := *query
	unordered.OrderBy = nil
	w.line()
	w.block(1, func(int) {
		if w.query(&unordered); query.OrderBy != nil {
			w.line("ORDER BY")
			w.list(len(query.OrderBy), func(i int) { w.expr(query.OrderBy[i].Expr) })
		}
	})
}

func (w *printer) columnDef(column *ColumnDef) {
	w.write(lex.BackQuote(column.Name))
	if column.Type != "" {
		w.write(" ")
		w.columnType(column.Type)
	}
	w.writeIf(column.DefaultKind != "", " ", string(column.DefaultKind))
	if column.Default != nil {
		w.write(" ")
		w.unaliased(column.Default)
	}
	w.writeIf(column.Comment != "", " COMMENT ", lex.QuoteString(column.Comment))
	w.writeIf(column.Codecs != nil, " CODEC(", FormatEngines(column.Codecs...), ")")
	w.writeIf(column.Statistics != nil, " STATISTICS(", FormatEngines(column.Statistics...), ")")
	if column.TTL != nil {
		w.write(" TTL ")
		w.unaliased(column.TTL)
	}
	if column.Settings != nil {
		w.write(" SETTINGS (")
		w.settings(column.Settings)
		w.write(")")
	}
}

// columnType gives each element of a Tuple a line, if it has more than one.
func (w *printer) columnType(text string) {
	if w.layout == OneLine || !strings.Contains(text, "Tuple(") {
		w.write(text)
		return
	}
	head, args, tail := splitType(text)
	w.write(head)
	if element := func(i int) { w.columnType(args[i]) }; strings.HasSuffix(head, "Tuple(") && len(args) > 1 {
		w.stack("", len(args), element)
	} else {
		w.commas(len(args), element)
	}
	w.write(tail)
}

// splitType cuts normalised text after its first "(", at the commas inside, and before the matching ")".
func splitType(text string) (head string, args []string, tail string) {
	lexer := lex.New(text)
	depth, start := 0, 0
	for token := lexer.Next(); token.Kind != lex.EOF; token = lexer.Next() {
		switch {
		case token.Kind == lex.LeftParen:
			if depth++; depth == 1 {
				head, start = text[:token.End], token.End
			}
		case token.Kind == lex.Comma && depth == 1:
			args, start = append(args, strings.TrimSpace(text[start:token.Pos])), token.End
		case token.Kind == lex.RightParen:
			if depth--; depth == 0 {
				return head, append(args, strings.TrimSpace(text[start:token.Pos])), text[token.Pos:]
			}
		}
	}
	return text, nil, ""
}

func (w *printer) engines(engines []Engine) {
	w.commas(len(engines), func(i int) {
		if w.name(engines[i].Name); engines[i].Args != nil {
			w.bracketed("(", engines[i].Args, ")")
		}
	})
}

func (w *printer) storage(storage *Storage) {
	key := func(keyword string, e Expr) {
		if e != nil {
			w.line(keyword)
			w.unaliased(e)
		}
	}
	if storage.Engine != nil {
		w.line("ENGINE = ", FormatEngines(*storage.Engine))
	}
	key("PARTITION BY ", storage.PartitionBy)
	key("PRIMARY KEY ", storage.PrimaryKey)
	if storage.Descending == nil {
		key("ORDER BY ", storage.OrderBy)
	} else {
		w.line("ORDER BY ")
		w.directedKey(KeyElements(storage.OrderBy), storage.Descending)
	}
	key("SAMPLE BY ", storage.SampleBy)
	if storage.TTL != nil {
		w.line("TTL ")
		w.commas(len(storage.TTL), func(i int) {
			w.unaliased(storage.TTL[i].Expr)
			w.writeIf(storage.TTL[i].Action != "", " ", storage.TTL[i].Action)
		})
	}
	w.settingsClause(storage.Settings)
}

func (w *printer) directedKey(elements []Expr, descending []bool) {
	w.writeIf(len(elements) > 1, "tuple(")
	w.commas(len(elements), func(i int) {
		w.unaliased(elements[i])
		w.writeIf(descending[i], " DESC")
	})
	w.writeIf(len(elements) > 1, ")")
}

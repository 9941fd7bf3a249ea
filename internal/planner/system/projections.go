package system

import (
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/lex"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/function/aggregate/registry"
	"github.com/mergetree/mergetree/internal/planner/bind"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/parse"
)

type projection struct {
	table      *table
	name       string
	query      string
	key        []parse.Expr
	aggregates bool
	settings   []parse.Setting
}

func projectionsOf(t *table) (projections []projection) {
	for _, defined := range schemaOf(own(t.definition())).Projections {
		p := projection{table: t, name: defined.Name}
		body, settings := lex.CutAtWord(defined.Text, "WITH")
		if parsed, err := parse.Parse("SET " + insideParentheses(settings)); err == nil {
			p.settings = parsed.Statement.(*parse.Set).Settings
		}
		if index, ok := strings.CutPrefix(body, "INDEX "); ok {
			p.query, _ = lex.CutAtWord(index, "TYPE")
			key, _ := parse.Expression("tuple(" + p.query + ")")
			p.key = parse.KeyElements(key)
		} else if query := catalog.ProjectionQuery(body); query != nil {
			p.setQuery(query)
		} else {
			p.query = insideParentheses(body)
		}
		projections = append(projections, p)
	}
	return projections
}

func (p *projection) setQuery(query *parse.Select) {
	unordered := *query
	unordered.OrderBy = nil
	p.query, p.key = parse.FormatQuery(&unordered, parse.OneLine), catalog.ProjectionKey(query)
	p.aggregates = query.GroupBy != nil || slices.ContainsFunc(query.Columns, hasAggregate)
	var order []parse.Expr // which has no directions in a projection
	for _, item := range query.OrderBy {
		order = append(order, parse.KeyElements(item.Expr)...)
	}
	if order != nil {
		p.query += " ORDER BY " + parse.FormatList(order)
	}
}

func insideParentheses(sql string) string {
	_, inside, _ := strings.Cut(sql, "(")
	return strings.TrimSuffix(inside, ")")
}

func hasAggregate(e parse.Expr) (found bool) {
	parse.Walk(e, func(e parse.Expr) bool {
		call, ok := e.(*parse.Call)
		found = found || ok && registry.Exists(call.Name)
		return true
	})
	return found
}

func (p projection) kind() string {
	if p.aggregates {
		return "Aggregate"
	}
	return "Normal"
}

func settingText(s parse.Setting) string {
	if literal, ok := s.Value.(*parse.Literal); ok {
		return literal.Text
	}
	return parse.Format(s.Value)
}

func (t Tables) projections() *bind.Generated {
	settings := array(func(p projection) []parse.Setting { return p.settings },
		tuple("settings", str("keys", func(s parse.Setting) string { return s.Name }), sql("values", settingText)))
	settings.typ = types.Map(types.String, types.String) // which is held as an array of pairs
	return generate(across(t, projectionsOf),
		str("database", func(p projection) string { return p.table.database }),
		str("table", func(p projection) string { return p.table.name }),
		str("name", func(p projection) string { return p.name }),
		enum("type", []string{"Normal", "Aggregate"}, projection.kind),
		array(func(p projection) []parse.Expr { return p.key }, sql("sorting_key", parse.ColumnName)),
		sql("query", func(p projection) string { return p.query }),
		settings,
	)
}

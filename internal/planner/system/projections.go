package system

import (
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/lex"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/function/aggregate/registry"
	"github.com/mergetree/mergetree/internal/planner/bind"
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
		} else {
			p.setQuery(insideParentheses(body))
		}
		projections = append(projections, p)
	}
	return projections
}

func insideParentheses(sql string) string {
	_, inside, _ := strings.Cut(sql, "(")
	return strings.TrimSuffix(inside, ")")
}

// setQuery keeps the text as it is if it cannot be parsed.
func (p *projection) setQuery(sql string) {
	p.query = sql
	parsed, err := parse.Parse(sql)
	if err != nil {
		return
	}
	query, ok := parsed.Statement.(*parse.Select)
	if !ok {
		return
	}
	unordered := *query
	unordered.OrderBy = nil
	p.query, p.aggregates = parse.FormatQuery(&unordered, parse.OneLine), slices.ContainsFunc(query.Columns, hasAggregate)
	for _, item := range query.OrderBy {
		p.key = append(p.key, parse.KeyElements(item.Expr)...)
	}
	if p.key != nil { // a projection's order has no directions
		p.query += " ORDER BY " + parse.FormatList(p.key)
	}
	if query.GroupBy != nil {
		for _, key := range query.GroupBy.Keys {
			p.key, p.aggregates = append(p.key, aliasedIn(query, key)), true
		}
	}
}

func hasAggregate(e parse.Expr) (found bool) {
	parse.Walk(e, func(e parse.Expr) bool {
		call, ok := e.(*parse.Call)
		found = found || ok && registry.Exists(call.Name)
		return true
	})
	return found
}

// aliasedIn returns the column of a query that key names, or else key.
func aliasedIn(query *parse.Select, key parse.Expr) parse.Expr {
	for _, column := range query.Columns {
		name, isName := key.(*parse.Ident)
		if aliased, ok := column.(*parse.Aliased); ok && isName && slices.Equal(name.Parts, []string{aliased.Name}) {
			return aliased.Expr
		}
	}
	return key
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

package session

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/base/lex"
	"github.com/mergetree/mergetree/internal/base/secret"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/bind"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/planner/system"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/parse"
)

// result returns a query that gives the vectors.
func (r *run) result(names []string, columnTypes []*types.Type, columns ...vector.Vector) *bind.Query {
	node := &plan.Values{Batches: []vector.Batch{{Columns: columns, Rows: columns[0].Len()}}}
	for i, name := range names {
		node.Output = append(node.Output, expr.NewColumn(name, columnTypes[i]))
	}
	return &bind.Query{Node: node, Names: names, Env: r.env}
}

// textRows returns a query that gives rows of strings.
func (r *run) textRows(names []string, rows ...[]string) *bind.Query {
	columns := make([]vector.Vector, len(names))
	for i := range columns {
		column := vector.OfStrings()
		for _, row := range rows {
			column.AddString(row[i])
		}
		columns[i] = column
	}
	return r.result(names, slices.Repeat([]*types.Type{types.String}, len(names)), columns...)
}

// show answers SHOW with a query on the system tables.
func (r *run) show(statement *parse.Show) (*bind.Query, error) {
	database := cmp.Or(statement.From.Database, r.env.Database)
	if statement.Kind != parse.ShowDatabases {
		if err := r.session.source.checkDatabase(database); err != nil {
			return nil, err
		}
	}
	if statement.Where == nil { // which could ask about other databases
		r.binder.Generated = system.Tables{Binder: r.binder, Only: database}.Find
	}
	sql := "SELECT name FROM system.databases WHERE 1 ORDER BY name"
	switch {
	case statement.Kind == parse.ShowColumns:
		if _, err := r.describe(&parse.Table{Name: statement.From}); err != nil {
			return nil, err
		}
		sql = fmt.Sprintf(`SELECT name AS field, type, if(type LIKE '%%Nullable%%', 'YES', 'NO') AS "null",
			trim(concat(if(is_in_primary_key, 'PRI ', ''), if(is_in_sorting_key, 'SOR', ''))) AS key,
			nullIf(default_expression, '') AS default, '' AS extra
			FROM system.columns WHERE database = %s AND table = %s ORDER BY field`, lex.QuoteString(database), lex.QuoteString(statement.From.Table))
	case statement.Kind == parse.ShowTables && statement.Full:
		sql = "SELECT name, engine FROM system.tables WHERE database = " + lex.QuoteString(database) + " ORDER BY name"
	case statement.Kind == parse.ShowTables:
		sql = "SELECT name FROM system.tables WHERE database = " + lex.QuoteString(database) + " ORDER BY name"
	}
	parsed, err := parse.Parse(sql)
	if err != nil {
		return nil, err
	}
	query := parsed.Statement.(*parse.Select)
	for _, condition := range []parse.Expr{statement.Like, statement.Where} {
		if condition != nil {
			query.Where = &parse.Call{Name: "and", Args: []parse.Expr{query.Where, condition}}
		}
	}
	query.Limit = statement.Limit
	return r.binder.Query(query)
}

func (r *run) table(name parse.TableName) (*catalog.Table, error) {
	return r.binder.Catalog.Table(cmp.Or(name.Database, r.env.Database), name.Table)
}

func (r *run) showCreate(statement *parse.ShowCreate) (*bind.Query, error) {
	header := []string{"statement"}
	if statement.Kind == parse.DatabaseObject {
		name := statement.Name.Database
		return r.textRows(header, []string{system.DatabaseQuery(r.binder.Catalog, name, parse.Indented)}), r.session.source.findDatabase(name)
	}
	table, err := r.table(statement.Name)
	if err != nil {
		return nil, err
	}
	return r.textRows(header, []string{system.CreateQuery(table, parse.Indented)}), nil
}

func (r *run) describe(source *parse.Table) (*bind.Query, error) {
	header := []string{"name", "type", "default_type", "default_expression", "comment", "codec_expression", "ttl_expression"}
	var rows [][]string
	if source.Name.Table == "" || system.IsDatabase(cmp.Or(source.Name.Database, r.env.Database)) {
		query, err := r.binder.Query(&parse.Select{Columns: []parse.Expr{&parse.Star{}}, From: source})
		if err != nil {
			return nil, err
		}
		for i, column := range query.Node.Columns() {
			rows = append(rows, []string{query.Names[i], column.Type().String(), "", "", "", "", ""})
		}
		return r.textRows(header, rows...), nil
	}
	table, err := r.table(source.Name)
	if err != nil {
		return nil, err
	}
	for _, c := range table.Columns {
		rows = append(rows, []string{
			c.Name, system.TypeName(c), string(c.DefaultKind), secret.Hide(parse.Format(c.Default)), c.Comment,
			parse.FormatEngines(c.Codecs...), secret.Hide(parse.Format(c.TTL)),
		})
	}
	return r.textRows(header, rows...), nil
}

func (r *run) exists(statement *parse.Exists) (*bind.Query, error) {
	found, err := r.isThere(statement)
	if errors.Is(err, catalog.ErrNotFound) {
		found, err = false, nil
	}
	return r.result([]string{"result"}, []*types.Type{types.UInt8}, expr.Bool(found).Value), err
}

func (r *run) isThere(statement *parse.Exists) (bool, error) {
	name := statement.Name
	if statement.Kind == parse.DatabaseObject {
		return true, r.session.source.findDatabase(name.Database)
	}
	if name.Database = cmp.Or(name.Database, r.env.Database); system.IsDatabase(name.Database) {
		generated, _ := r.binder.Generated(name)
		return generated != nil, nil
	}
	table, err := r.table(name)
	switch {
	case err != nil:
		return false, err
	case statement.Kind == parse.ViewObject:
		return table.EngineName == "View" || table.EngineName == "MaterializedView", nil
	case statement.Kind == parse.DictionaryObject:
		return table.EngineName == "Dictionary", nil
	}
	return true, nil
}

// findDatabase is checkDatabase for statements that need none of the database's tables.
func (s *Source) findDatabase(name string) error {
	if s.catalog.DatabaseDefinition(name) != nil {
		return nil
	}
	return s.checkDatabase(name)
}

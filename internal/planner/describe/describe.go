// Package describe answers SHOW, DESCRIBE and EXISTS.
package describe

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
	"github.com/mergetree/mergetree/internal/planner/system"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/parse"
)

// A Describer turns such statements into queries.
type Describer struct{ *bind.Binder }

// textRows returns a query that gives rows of strings.
func (d Describer) textRows(names []string, rows ...[]string) *bind.Query {
	columns := make([]vector.Vector, len(names))
	for i := range columns {
		column := vector.OfStrings()
		for _, row := range rows {
			column.AddString(row[i])
		}
		columns[i] = column
	}
	return d.Result(names, slices.Repeat([]*types.Type{types.String}, len(names)), columns...)
}

// Show answers SHOW with a query on the system tables.
func (d Describer) Show(statement *parse.Show) (*bind.Query, error) {
	database := cmp.Or(statement.From.Database, d.Env.Database)
	if statement.Kind != parse.ShowDatabases {
		if err := system.CheckDatabase(d.Catalog, database); err != nil {
			return nil, err
		}
	}
	if statement.Where == nil { // which could ask about other databases
		d.Generated = system.Tables{Binder: d.Binder, Only: database}.Find
	}
	sql := "SELECT name FROM system.databases WHERE 1 ORDER BY name"
	switch {
	case statement.Kind == parse.ShowColumns:
		if _, err := d.Describe(&parse.Table{Name: statement.From}); err != nil {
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
	return d.Query(query)
}

func (d Describer) table(name parse.TableName) (*catalog.Table, error) {
	return d.Catalog.Table(cmp.Or(name.Database, d.Env.Database), name.Table)
}

// ShowCreate gives a definition, without its secrets.
func (d Describer) ShowCreate(statement *parse.ShowCreate) (*bind.Query, error) {
	header := []string{"statement"}
	if statement.Kind == parse.DatabaseObject {
		name := statement.Name.Database
		return d.textRows(header, []string{system.DatabaseQuery(d.Catalog, name, parse.Indented)}), d.findDatabase(name)
	}
	table, err := d.table(statement.Name)
	if err != nil {
		return nil, err
	}
	return d.textRows(header, []string{system.CreateQuery(table, parse.Indented)}), nil
}

// Describe lists the columns of a table or a subquery.
func (d Describer) Describe(source *parse.Table) (*bind.Query, error) {
	header := []string{"name", "type", "default_type", "default_expression", "comment", "codec_expression", "ttl_expression"}
	var rows [][]string
	if source.Name.Table == "" || system.IsDatabase(cmp.Or(source.Name.Database, d.Env.Database)) {
		query, err := d.Query(&parse.Select{Columns: []parse.Expr{&parse.Star{}}, From: source})
		if err != nil {
			return nil, err
		}
		for i, column := range query.Node.Columns() {
			rows = append(rows, []string{query.Names[i], column.Type().String(), "", "", "", "", ""})
		}
		return d.textRows(header, rows...), nil
	}
	table, err := d.table(source.Name)
	if err != nil {
		return nil, err
	}
	for _, c := range table.Columns {
		rows = append(rows, []string{
			c.Name, system.TypeName(c), string(c.DefaultKind), secret.Hide(parse.Format(c.Default)), c.Comment,
			parse.FormatEngines(c.Codecs...), secret.Hide(parse.Format(c.TTL)),
		})
	}
	return d.textRows(header, rows...), nil
}

// Exists says whether there is such a database, table, view or dictionary.
func (d Describer) Exists(statement *parse.Exists) (*bind.Query, error) {
	found, err := d.isThere(statement)
	if errors.Is(err, catalog.ErrNotFound) {
		found, err = false, nil
	}
	return d.Result([]string{"result"}, []*types.Type{types.UInt8}, expr.Bool(found).Value), err
}

func (d Describer) isThere(statement *parse.Exists) (bool, error) {
	name := statement.Name
	if statement.Kind == parse.DatabaseObject {
		return true, d.findDatabase(name.Database)
	}
	if name.Database = cmp.Or(name.Database, d.Env.Database); system.IsDatabase(name.Database) {
		generated, _ := d.Generated(name)
		return generated != nil, nil
	}
	table, err := d.table(name)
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

// findDatabase is system.CheckDatabase for statements that need none of the database's tables.
func (d Describer) findDatabase(name string) error {
	if d.Catalog.DatabaseDefinition(name) != nil {
		return nil
	}
	return system.CheckDatabase(d.Catalog, name)
}

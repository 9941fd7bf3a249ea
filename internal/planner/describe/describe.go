// Package describe answers SHOW, DESCRIBE and EXISTS.
package describe

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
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

func (d Describer) table(name parse.TableName) (*catalog.Table, error) {
	return d.Catalog.Table(d.Context, cmp.Or(name.Database, d.Env.Database), name.Table)
}

// ShowCreate gives a definition, without its secrets.
func (d Describer) ShowCreate(statement *parse.ShowCreate) (*bind.Query, error) {
	header := []string{"statement"}
	if statement.Kind == parse.DatabaseObject {
		name := statement.Name.Database
		return d.textRows(header, []string{system.DatabaseQuery(d.Context, d.Catalog, name, parse.Indented)}), d.findDatabase(name)
	}
	table, err := d.table(statement.Name)
	if err != nil {
		return nil, err
	}
	if !isOfKind(table, statement.Kind) {
		return nil, fmt.Errorf("%s is not a %s", table, strings.ToLower(string(statement.Kind)))
	}
	text := system.CreateQuery(table, parse.Indented)
	if text == "" {
		return nil, errs.Unsupported("table %s has the engine %s, whose definition cannot be parsed", table, table.EngineName)
	}
	return d.textRows(header, []string{text}), nil
}

// isOfKind counts views and dictionaries as tables too.
func isOfKind(table *catalog.Table, kind parse.ObjectKind) bool {
	switch kind {
	case parse.ViewObject:
		return strings.HasSuffix(table.EngineName, "View")
	case parse.DictionaryObject:
		return table.EngineName == "Dictionary"
	}
	return true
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
	return err == nil && isOfKind(table, statement.Kind), err
}

// findDatabase is system.CheckDatabase for statements that need none of the database's tables.
func (d Describer) findDatabase(name string) error {
	if d.Catalog.DatabaseDefinition(d.Context, name) != nil {
		return nil
	}
	return system.CheckDatabase(d.Context, d.Catalog, name)
}

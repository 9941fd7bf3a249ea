package system

import (
	"github.com/mergetree/mergetree/internal/base/secret"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/parse"
)

// sql makes a field of a piece of a definition, with its secrets hidden.
func sql[R any](name string, value func(R) string) field[R] {
	return str(name, func(row R) string { return secret.Hide(value(row)) })
}

// DatabaseQuery returns the statement that would make a database, with its secrets hidden.
func DatabaseQuery(c *catalog.Catalog, name string, layout parse.Layout) string {
	var create parse.CreateDatabase
	if stored := c.DatabaseDefinition(name); stored != nil {
		create = *stored
	}
	create.Definition = parse.Definition{Name: parse.TableName{Database: name}, Comment: create.Comment}
	return secret.Hide(parse.FormatCreate(&create, layout))
}

func engineFull(t *catalog.Table) string {
	if create, ok := t.Definition.(*parse.CreateTable); ok {
		return parse.FormatStorage(&create.Storage)
	}
	return ""
}

func asSelect(t *catalog.Table) string {
	if create, ok := t.Definition.(*parse.CreateView); ok {
		return parse.FormatQuery(create.Query, parse.OneLine)
	}
	return ""
}

// partitionKey keeps a tuple's parentheses, unlike the other keys.
func partitionKey(t *catalog.Table) string {
	if len(t.PartitionKey.Exprs) > 1 {
		return "(" + parse.FormatList(t.PartitionKey.Exprs) + ")"
	}
	return parse.FormatList(t.PartitionKey.Exprs)
}

// CreateQuery returns the statement that would make a table, with its secrets hidden.
func CreateQuery(t *catalog.Table, layout parse.Layout) string {
	return secret.Hide(parse.FormatCreate(statementOf(t), layout))
}

// statementOf gives a table without a definition its parts' columns and no key. It returns nil for
// one whose definition cannot be read.
func statementOf(t *catalog.Table) parse.Statement {
	own := parse.Definition{Name: parse.TableName{Database: t.Database, Table: t.Name}, Comment: t.Comment}
	switch definition := t.Definition.(type) {
	case *parse.CreateTable:
		create := *definition
		create.Definition = own
		return &create
	case *parse.CreateView:
		create := *definition
		create.Definition, create.InnerUUID = own, ""
		return &create
	case *parse.CreateDictionary:
		return &parse.CreateDictionary{Definition: own, Body: definition.Body}
	}
	if t.Kind != catalog.MergeTree {
		return nil
	}
	create := &parse.CreateTable{Definition: own, Storage: parse.Storage{Engine: &parse.Engine{Name: "MergeTree"}, OrderBy: &parse.Call{Name: "tuple"}}}
	for _, column := range t.Columns {
		create.Columns = append(create.Columns, parse.ColumnDef{Name: column.Name, Type: TypeName(column)})
	}
	return create
}

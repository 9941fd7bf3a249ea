package system

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/lex"
	"github.com/mergetree/mergetree/internal/base/secret"
	"github.com/mergetree/mergetree/internal/planner/viewsource"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/disks"
	"github.com/mergetree/mergetree/parse"
)

// sql makes a field of a piece of a definition, with its secrets hidden.
func sql[R any](name string, value func(R) string) field[R] {
	return str(name, func(row R) string { return secret.Hide(value(row)) })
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

// schemaOf returns the list in parentheses after a table's name.
func schemaOf(t *catalog.Table) parse.Schema {
	switch create := t.Definition.(type) {
	case *parse.CreateTable:
		return create.Schema
	case *parse.CreateView:
		return create.Schema
	}
	return parse.Schema{}
}

// viewParameters returns the placeholders of a view, each once.
func viewParameters(t *catalog.Table) (parameters []*parse.Placeholder) {
	parsed, err := parse.Parse(asSelect(t))
	if err != nil {
		return nil
	}
	for _, p := range parsed.Placeholders {
		if !slices.ContainsFunc(parameters, func(other *parse.Placeholder) bool { return other.Name == p.Name }) {
			parameters = append(parameters, p)
		}
	}
	return parameters
}

// definer returns the user in a view's DEFINER = user.
func definer(t *catalog.Table) string {
	create, ok := t.Definition.(*parse.CreateView)
	if !ok {
		return ""
	}
	lexer := lex.New(create.Security)
	if first := lexer.Next(); first.Is("DEFINER") && lexer.Next().Kind == lex.Equal {
		return lexer.Next().Text
	}
	return ""
}

// feeder returns the table whose inserts fill a materialized view: the first that its query reads.
func feeder(t *catalog.Table) parse.TableName {
	create, ok := t.Definition.(*parse.CreateView)
	if !ok || !create.Materialized || create.Refresh != "" {
		return parse.TableName{}
	}
	name := viewsource.Of(create.Query).Name
	name.Database = cmp.Or(name.Database, t.Database)
	return name
}

// storagePolicy is empty for a table on an inline disk(...), whose policy a server names by a hash.
func storagePolicy(t *catalog.Table) string {
	switch disk := t.Settings["disk"]; {
	case t.Kind != catalog.MergeTree || t.Target.Table != "" || strings.HasSuffix(disk, ")"):
		return ""
	case disk != "":
		return "__" + disk
	}
	return cmp.Or(t.Settings["storage_policy"], disks.Default)
}

package extract

import (
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/parse"
)

func selectFrom(table *catalog.Table, columns []parse.Expr) *parse.Select {
	return &parse.Select{Columns: columns, From: &parse.Table{Name: parse.TableName{Database: table.Database, Table: table.Name}}}
}

func storedNames(table *catalog.Table) (names []string) {
	for _, column := range table.Columns {
		if column.IsStored() {
			names = append(names, column.Name)
		}
	}
	return names
}

func call(name string, args ...parse.Expr) parse.Expr { return &parse.Call{Name: name, Args: args} }
func identifier(name string) parse.Expr               { return &parse.Ident{Parts: []string{name}} }

func identifiers(names []string) (list []parse.Expr) {
	for _, name := range names {
		list = append(list, identifier(name))
	}
	return list
}

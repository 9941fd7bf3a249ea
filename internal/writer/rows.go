package writer

import (
	"context"
	"fmt"
	"reflect"

	"github.com/mergetree/mergetree/internal/writer/values"
	"github.com/mergetree/mergetree/parse"
)

// Insert is one INSERT of a slice of Go structs, slices or maps. The table is named as in SQL.
func (d *Directory) Insert(table string, rows reflect.Value) error {
	if err := d.change(context.Background(), d.scripts.State(), func(r *run) error { return r.insertGo(table, rows) }); err != nil {
		return fmt.Errorf("rows for %s: %w", table, err)
	}
	return nil
}

func (r *run) insertGo(name string, rows reflect.Value) error {
	table, err := r.destination(tableName(name))
	if err != nil {
		return err
	}
	names, listed := insertable(table)
	_, given, err := r.inputs(table, names, true)
	if err != nil {
		return err
	}
	record := values.Record{Names: names, Listed: listed}
	mentioned := make([]bool, len(names))
	for i := range rows.Len() {
		items, err := record.Split(rows.Index(i))
		if err != nil {
			return fmt.Errorf("row %d: %w", i+1, err)
		}
		for j, item := range items {
			if column := given[names[j]]; item.IsValid() {
				mentioned[j], err = true, column.AddGo(item)
			} else {
				err = column.Add(nil)
			}
			if err != nil {
				return fmt.Errorf("row %d, column %s: %w", i+1, names[j], err)
			}
		}
	}
	for j, name := range names {
		if !mentioned[j] { // as if an INSERT did not list it
			delete(given, name)
		}
	}
	return r.insertGiven(table, rows.Len(), given)
}

// tableName reads table or database.table, and takes anything else as a table's name.
func tableName(text string) parse.TableName {
	e, _ := parse.Expression(text)
	switch ident, ok := e.(*parse.Ident); {
	case ok && len(ident.Parts) == 1:
		return parse.TableName{Table: ident.Parts[0]}
	case ok && len(ident.Parts) == 2:
		return parse.TableName{Database: ident.Parts[0], Table: ident.Parts[1]}
	}
	return parse.TableName{Table: text}
}

package writer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/planner/system"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/writer/datadir"
	"github.com/mergetree/mergetree/internal/writer/logfile"
	"github.com/mergetree/mergetree/parse"
)

// drop carries out DROP, DETACH or TRUNCATE.
func (r *run) drop(drop *parse.Drop) (err error) {
	for _, name := range drop.Names {
		switch drop.Kind {
		case parse.DatabaseObject:
			err = r.dropDatabase(drop, name.Database)
		case parse.FunctionObject:
			err = r.dropFunction(drop, name.Table)
		default:
			err = r.dropTable(drop, r.qualified(name))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *run) dropFunction(drop *parse.Drop, name string) error {
	if err := r.checkUserFunction(name); err != nil {
		return err
	}
	if !r.files.HasFunction(name) && !drop.IfExists {
		return errs.Unknown("function", name, nil)
	}
	r.files.RemoveFunction(name)
	return nil
}

func (r *run) dropDatabase(drop *parse.Drop, name string) error {
	if drop.IfExists && !r.files.HasDatabase(name) && !system.IsDatabase(name) {
		return nil
	}
	if err := r.checkDatabase(name); err != nil {
		return err
	}
	if drop.Verb == "DETACH" {
		return errs.Unsupported("DETACH DATABASE")
	}
	tables := r.files.Tables(name)
	if drop.AllTables {
		return r.truncateAll(tables)
	}
	for _, t := range tables {
		r.files.Remove(t)
	}
	if drop.Verb == "DROP" {
		r.files.RemoveDatabase(name)
	}
	return r.checkUnneeded(tables...)
}

func (r *run) truncateAll(tables []*datadir.Table) error {
	for _, t := range tables {
		if t.Detached {
			continue
		}
		table, err := r.table(t.Name)
		if err != nil {
			return err
		}
		_ = r.truncate(table) // it passes over the engines that have no rows
	}
	return nil
}

// checkKind refuses a statement that calls a table by the wrong word.
func checkKind(table *catalog.Table, kind parse.ObjectKind) error {
	_, isView := table.Definition.(*parse.CreateView)
	_, isDictionary := table.Definition.(*parse.CreateDictionary)
	if kind == parse.ViewObject && !isView || kind == parse.DictionaryObject && !isDictionary {
		return fmt.Errorf("%s is not a %s", table, strings.ToLower(string(kind)))
	}
	return nil
}

func (r *run) dropTable(drop *parse.Drop, name parse.TableName) error {
	if drop.IfExists && !r.exists(name) {
		return nil
	}
	table, err := r.table(name)
	if err != nil {
		return err
	}
	if err := checkKind(table, drop.Kind); err != nil {
		return err
	}
	if _, isDictionary := table.Definition.(*parse.CreateDictionary); isDictionary && drop.Kind != parse.DictionaryObject {
		return fmt.Errorf("%s is a dictionary, not a table", table)
	}
	if drop.IfEmpty {
		if err := r.checkEmpty(name); err != nil {
			return err
		}
	}
	switch stored := r.files.Table(name); drop.Verb {
	case "TRUNCATE":
		return r.truncate(table)
	case "DETACH":
		if r.files.SetDetached(stored, true); table.EngineName == "Memory" {
			return r.truncate(table)
		}
		return nil
	default:
		if r.files.Remove(stored); r.innerOf(stored) != nil {
			r.files.Remove(r.innerOf(stored))
		}
		return r.checkUnneeded(stored)
	}
}

func (r *run) checkEmpty(name parse.TableName) error {
	one := &parse.Literal{Kind: parse.Number, Text: "1"}
	first, err := r.runner.AsServer().Run(&parse.Select{Columns: []parse.Expr{one}, From: &parse.Table{Name: name}, Limit: one})
	if err == nil && first.Rows > 0 {
		err = fmt.Errorf("table %s is not empty", name.Table)
	}
	return err
}

// checkUnneeded refuses to take away tables without which a server could not load one that stays.
func (r *run) checkUnneeded(gone ...*datadir.Table) error {
	if !r.isOn("check_table_dependencies") {
		return nil
	}
	for _, other := range r.files.Tables("") {
		if other.Detached {
			continue
		}
		for _, needed := range r.schema.Dependencies(other.Name, other.Definition) {
			if slices.ContainsFunc(gone, func(t *datadir.Table) bool { return t.Name == needed }) && !r.exists(needed) {
				return fmt.Errorf("%s.%s depends on %s.%s", other.Name.Database, other.Name.Table, needed.Database, needed.Table)
			}
		}
	}
	return nil
}

func (r *run) truncate(table *catalog.Table) error {
	switch {
	case hasInner(table):
		inner, err := r.table(table.Target)
		if err != nil {
			return err
		}
		return r.truncate(inner)
	case table.Kind == catalog.MergeTree:
		r.removeParts(table, r.folder(table).Parts())
	case table.Kind == catalog.Log || table.Kind == catalog.Set || table.Kind == catalog.Join:
		logfile.Truncate(r.folder(table))
	case table.Kind != catalog.Distributed && table.Target.Table == "": // those two hold no rows
		return fmt.Errorf("table %s has the engine %s, which takes no TRUNCATE", table, table.EngineName)
	}
	return nil
}

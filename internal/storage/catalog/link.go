package catalog

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/place"
	"github.com/mergetree/mergetree/internal/storage/vfs"
	"github.com/mergetree/mergetree/parse"
)

// A Link names the tables that hold the rows of a Distributed, Buffer or Merge table.
type Link struct {
	Cluster         string // of a Distributed table; it may hold macros
	Database, Table string // Table is a regular expression in a Merge table
	DatabasePattern bool   // Database is one too
}

// defineOtherEngine defines a table that is not of the MergeTree family.
func (c *Catalog) defineOtherEngine(t *Table, spec place.TableSpec, clauses parse.Storage, attach bool) error {
	engine := clauses.Engine
	args := make([]string, len(engine.Args))
	for i, arg := range engine.Args {
		args[i] = t.argumentText(arg)
	}
	switch {
	case engine.Name == "Null":
		t.Kind = Null
	case engine.Name == "Distributed" && len(args) >= 3:
		t.Kind, t.Link = Distributed, Link{Cluster: args[0], Database: args[1], Table: args[2]}
	case engine.Name == "Buffer" && len(args) >= 2 && args[1] != "":
		t.Kind, t.Link = Buffer, Link{Database: cmp.Or(args[0], t.Database), Table: args[1]}
	case engine.Name == "Merge" && len(args) == 2:
		call, _ := engine.Args[0].(*parse.Call)
		t.Kind, t.Link = Merge, Link{Database: args[0], Table: args[1], DatabasePattern: call != nil && call.Name == "REGEXP"}
	case engine.Name == "Dictionary" && len(args) == 1:
		t.Kind = View
		t.Query = &parse.Select{Columns: []parse.Expr{&parse.Star{}}, From: &parse.Table{Function: &parse.Call{Name: "dictionary", Args: engine.Args}}}
	case engine.Name == "Buffer" || engine.Name == "Memory" && !spec.InBackup && !spec.Server.IsFixture:
		t.unreadable = onlyInMemory(t, engine.Name)
	default:
		return c.defineFiles(t, spec, clauses, attach)
	}
	return nil
}

func onlyInMemory(t *Table, engine string) error {
	return errs.Unsupported("table %s has the engine %s, and its rows are only in the server's memory", t, engine)
}

// argumentText returns a name that an engine is given, in any of the ways that servers have stored it.
func (t *Table) argumentText(arg parse.Expr) string {
	switch arg := arg.(type) {
	case *parse.Literal:
		return arg.Text
	case *parse.Call:
		if arg.Name == "currentDatabase" {
			return t.Database
		} else if arg.Name == "REGEXP" && len(arg.Args) == 1 {
			return t.argumentText(arg.Args[0])
		}
		return parse.Format(arg)
	}
	return columnName(arg)
}

// Matching returns the tables that a Merge table's link selects, by database and then by name.
func (c *Catalog) Matching(ctx context.Context, link Link) (tables []*Table, err error) {
	pattern, err := regexp.Compile(link.Table)
	if err != nil {
		return nil, err
	}
	databases := []string{link.Database}
	if link.DatabasePattern {
		if databases, err = c.databasesMatching(ctx, link.Database); err != nil {
			return nil, err
		}
	}
	for _, database := range databases {
		names, err := c.Tables(ctx, database)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			if !pattern.MatchString(name) {
				continue
			}
			table, err := c.Table(ctx, database, name)
			if errors.Is(err, ErrNotFound) { // it was there a moment ago
				err = vfs.ErrChanged
			}
			if err != nil {
				return nil, err
			}
			tables = append(tables, table)
		}
	}
	return tables, nil
}

func (c *Catalog) databasesMatching(ctx context.Context, text string) ([]string, error) {
	pattern, err := regexp.Compile(text)
	if err != nil {
		return nil, err
	}
	names, err := c.Databases(ctx)
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !pattern.MatchString(name) }), err
}

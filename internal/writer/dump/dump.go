// Package dump gathers the definitions of a place in an order in which they can be made again,
// without their secrets. It serves the commands schema and extract.
package dump

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/planner/system"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/place"
	"github.com/mergetree/mergetree/parse"
)

// A Schema is definitions, each after those that it needs.
type Schema struct {
	Databases []*parse.CreateDatabase
	Functions []Function
	Objects   []*Object
	// Unreadable are the tables and databases whose definitions cannot be read.
	Unreadable []Fault
	// Notes tell the user what differs from the source.
	Notes []string
}

// A Function is one that was made in SQL.
type Function struct{ Name, Statement string }

// A Fault is why something is missing.
type Fault struct {
	Name string
	Err  error
}

// An Object is a table, a view or a dictionary.
type Object struct {
	*catalog.Table
	// Statement makes it, and is the Object's own. A materialized view's includes its inner table.
	Statement parse.Statement
	// Holder has its rows: itself, or a materialized view's inner table. It is nil for other views and dictionaries.
	Holder *catalog.Table
	// Chosen is not set for one that is only needed by another.
	Chosen bool
	Needs  []parse.TableName
	// NeedsNewFiles says that under Statement the source's files would not give the source's rows.
	NeedsNewFiles bool
}

func nameOf(t *catalog.Table) parse.TableName {
	return parse.TableName{Database: t.Database, Table: t.Name}
}

// Note adds a note, unless it is there.
func (s *Schema) Note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(s.Notes, text) {
		s.Notes = append(s.Notes, text)
	}
}

type reader struct {
	Schema
	ctx       context.Context
	catalog   *catalog.Catalog
	databases []string
	tables    map[string][]string // by database
	visited   map[parse.TableName]*Object
}

// Read returns the named tables and databases with all that they need, or without names everything
// but ClickHouse's own logs. A table's name without a database is of the current one.
func Read(ctx context.Context, c *catalog.Catalog, current string, names []string) (*Schema, error) {
	databases, err := c.Databases(ctx)
	if err != nil {
		return nil, err
	}
	r := &reader{ctx: ctx, catalog: c, databases: databases, tables: map[string][]string{}, visited: map[parse.TableName]*Object{}}
	var wholeDatabases []string
	var chosen []parse.TableName
	if len(names) == 0 {
		wholeDatabases = slices.DeleteFunc(slices.Clone(databases), system.IsDatabase)
	}
	for _, name := range names {
		if table, found := r.find(name, current); found {
			chosen = append(chosen, table)
		} else if slices.Contains(databases, name) {
			wholeDatabases = append(wholeDatabases, name)
		} else {
			return nil, errs.Unknown("table or database", name, r.allNames())
		}
	}
	for _, database := range wholeDatabases {
		chosen = append(chosen, r.tablesOf(database)...)
	}
	for _, name := range chosen {
		r.choose(name)
	}
	r.dropInnerTables()
	r.addDatabases(wholeDatabases)
	return &r.Schema, r.addFunctions(len(names) == 0)
}

func (r *reader) list(database string) []string {
	names, listed := r.tables[database]
	if !listed {
		names, _ = r.catalog.Tables(r.ctx, database) // tablesOf reports the failure for a database that matters
		r.tables[database] = names
	}
	return names
}

func (r *reader) exists(name parse.TableName) bool {
	return slices.Contains(r.databases, name.Database) && slices.Contains(r.list(name.Database), name.Table)
}

// find tries each dot, since both names may have more.
func (r *reader) find(text, current string) (parse.TableName, bool) {
	name := parse.TableName{Database: current, Table: text}
	for i := 0; !r.exists(name) && i < len(text); i++ {
		if text[i] == '.' {
			name = parse.TableName{Database: text[:i], Table: text[i+1:]}
		}
	}
	return name, r.exists(name)
}

func (r *reader) allNames() []string {
	all := slices.Clone(r.databases)
	for _, database := range r.databases {
		for _, table := range r.list(database) {
			all = append(all, database+"."+table)
		}
	}
	return all
}

func (r *reader) tablesOf(database string) (tables []parse.TableName) {
	names, err := r.catalog.Tables(r.ctx, database)
	if err != nil && !errors.Is(err, place.ErrForeignDatabase) {
		r.Unreadable = append(r.Unreadable, Fault{database, err})
	}
	for _, name := range names {
		if !strings.HasPrefix(name, ".tmp.inner") { // which a refresh is filling
			tables = append(tables, parse.TableName{Database: database, Table: name})
		}
	}
	return tables
}

// choose takes along the table that holds the rows of a materialized view, a Distributed or a Buffer table.
func (r *reader) choose(name parse.TableName) {
	o := r.visit(name)
	if o == nil || o.Chosen {
		return
	}
	o.Chosen = true
	if behind := o.behind(); r.exists(behind) {
		r.choose(behind)
	}
}

// visit adds an object after those that it needs. It returns nil if there is no definition to give.
func (r *reader) visit(name parse.TableName) *Object {
	if o, met := r.visited[name]; met {
		return o
	}
	o, err := r.load(name)
	if r.visited[name] = o; err != nil {
		r.Unreadable = append(r.Unreadable, Fault{name.Database + "." + name.Table, err})
	}
	if o == nil {
		return nil
	}
	o.Needs = r.needsOf(o)
	for _, needed := range o.Needs {
		r.visit(needed)
	}
	r.Objects = append(r.Objects, o)
	return o
}

func (r *reader) load(name parse.TableName) (*Object, error) {
	table, err := r.catalog.Table(r.ctx, name.Database, name.Table)
	if err != nil {
		return nil, err
	}
	o := &Object{Table: table}
	if o.Statement, err = statementOf(table); o.Statement == nil {
		if err == nil {
			r.Note("%s is left out: the definition of a %s cannot be read", table, table.EngineName)
		}
		return nil, err
	}
	switch create := o.Statement.(type) {
	case *parse.CreateTable:
		o.Holder = table
		modernize(&create.Storage, table)
	case *parse.CreateView:
		if create.Materialized && create.To.Table == "" {
			err = r.addInnerTable(o, create)
		}
	}
	if err != nil {
		return nil, err
	}
	return o, nil
}

// statementOf returns a tree that has no secrets and may be changed, or nil.
func statementOf(table *catalog.Table) (parse.Statement, error) {
	text := system.CreateQuery(table, parse.Indented)
	if text == "" {
		return nil, nil
	}
	parsed, err := parse.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("table %s: %w", table, err)
	}
	return parsed.Statement, nil
}

// addInnerTable prefers the table's own definition, which an ALTER may have changed.
func (r *reader) addInnerTable(o *Object, view *parse.CreateView) (err error) {
	if o.Holder = o.Table; o.Target.Table != "" { // else it is in a backup
		if o.Holder, err = r.catalog.Table(r.ctx, o.Target.Database, o.Target.Table); err != nil {
			return err
		}
	}
	statement, err := statementOf(o.Holder)
	if inner, ok := statement.(*parse.CreateTable); ok {
		view.Schema, view.Storage = inner.Schema, inner.Storage
	}
	view.Populate = false
	modernize(&view.Storage, o.Holder)
	return err
}

func (r *reader) dropInnerTables() {
	inner := map[parse.TableName]bool{}
	for _, o := range r.Objects {
		if o.Holder != nil && o.Holder != o.Table {
			inner[nameOf(o.Holder)] = true
		}
	}
	r.Objects = slices.DeleteFunc(r.Objects, func(o *Object) bool { return inner[nameOf(o.Table)] })
}

func (r *reader) addDatabases(names []string) {
	for _, o := range r.Objects {
		names = append(names, o.Database)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		create := new(parse.CreateDatabase)
		if stored := r.catalog.DatabaseDefinition(r.ctx, name); stored != nil {
			*create = *stored
		}
		create.Definition = parse.Definition{Name: parse.TableName{Database: name}, Comment: create.Comment, IfNotExists: true}
		if create.Engine != nil && (create.Engine.Name == "Atomic" || create.Engine.Name == "Ordinary") {
			create.Engine, create.Settings = nil, nil // the second can no longer be made
		}
		r.Databases = append(r.Databases, create)
	}
}

func (o *Object) text() string { return parse.FormatCreate(o.Statement, parse.Indented) }

// Package writer makes a data directory from CREATE and INSERT statements, for tests. The driver
// does not link it.
//
// The directory is that of a server in UTC with Atomic databases. Statements reach one another
// only through its files, which are read as any others are. An INSERT goes through three steps:
// package values gives what is inserted the columns' types; a block computes the other columns and
// the keys; and package pack makes a part of each partition's sorted rows.
//
// It may use the root package and everything beneath that.
package writer

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/mergetree/mergetree/engine"
	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/lex"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/spill"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/builtin"
	"github.com/mergetree/mergetree/internal/planner/bind"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/planner/system"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/optimize"
	"github.com/mergetree/mergetree/parse"
	"github.com/mergetree/mergetree/parse/script"
)

const defaultDatabase = "default"

// A Directory is a data directory that is being made. One goroutine uses it at a time.
type Directory struct {
	files   files
	catalog *catalog.Catalog
	engine  *engine.Engine

	used    string // the database of the last USE
	options options
	caller  caller
	blocks  map[string]int // the last block number of each table, by its UUID
	views   []*view        // the materialized ones
}

// Create starts a data directory in the empty directory at path.
func Create(path string) (_ *Directory, err error) {
	d := &Directory{files: files{root: path}, engine: engine.New(), options: defaultOptions(), blocks: map[string]int{}}
	if err := d.files.addDatabase(defaultDatabase, ""); err != nil {
		return nil, err
	}
	if d.catalog, err = catalog.Open(context.Background(), catalog.Config{Path: path}); err != nil {
		return nil, err
	}
	return d, nil
}

// Close lets go of the files, which stay.
func (d *Directory) Close() {
	d.engine.Close()
	d.catalog.Close()
}

// Used returns the database that the last USE named, or "".
func (d *Directory) Used() string { return d.used }

// Run carries out a script, up to the first statement that fails. The error gives its line.
func (d *Directory) Run(file string) error {
	text, err := script.Decode(file)
	if err != nil {
		return err
	}
	statements, _ := script.Split(text)
	for _, statement := range statements {
		parsed, err := statement.Parse(parse.Parse)
		if _, placed := errors.AsType[*lex.SyntaxError](err); placed {
			return err
		}
		if err == nil {
			err = errs.Guard(func() error { return d.execute(parsed) })
		}
		if err != nil {
			return fmt.Errorf("line %d: %s: %w", statement.Line(), excerpt(statement.Text()), err)
		}
	}
	return nil
}

func excerpt(statement string) string {
	const most = 60
	line, _, cut := strings.Cut(strings.TrimSpace(statement), "\n")
	if short := fmt.Sprintf("%.*s", most, line); cut || short != line {
		return short + " ..."
	}
	return line
}

func (d *Directory) execute(parsed *parse.Parsed) error {
	r := d.newRun()
	if err := r.set(parsed.Settings); err != nil {
		return err
	}
	switch statement := parsed.Statement.(type) {
	case *parse.CreateDatabase:
		return d.createDatabase(statement)
	case *parse.CreateTable:
		return r.createTable(statement)
	case *parse.CreateView:
		return r.createView(statement)
	case *parse.Insert:
		return r.insert(statement)
	case *parse.Use:
		d.used = statement.Database
		return d.checkDatabase(d.used)
	case *parse.Set:
		err := r.set(statement.Settings)
		d.options = r.options
		return err
	}
	return errs.Unsupported("a script can have CREATE DATABASE, CREATE TABLE, CREATE VIEW, USE, SET, and INSERT with VALUES or SELECT")
}

func (d *Directory) checkDatabase(name string) error {
	_, err := d.catalog.Tables(context.Background(), name)
	return err
}

func (d *Directory) createDatabase(create *parse.CreateDatabase) error {
	name := create.Name.Database
	if system.IsDatabase(name) {
		return fmt.Errorf("database %s is ClickHouse's own", name)
	}
	if _, err := os.Stat(d.files.databaseFile(name)); err != nil {
		return d.files.addDatabase(name, create.Comment)
	}
	if create.IfNotExists {
		return nil
	}
	return fmt.Errorf("database %s exists already", name)
}

// A run is one statement.
type run struct {
	*Directory
	options options
	env     *function.Env
}

func (d *Directory) newRun() *run {
	r := &run{Directory: d, options: d.options}
	r.env = &function.Env{Settings: &r.options.query, Database: defaultDatabase, Now: time.Now(), Functions: builtin.Registry()}
	if d.used != "" {
		r.env.Database = d.used
	}
	return r
}

func (r *run) binder() *bind.Binder {
	b := &bind.Binder{Context: r.caller.context(), Env: r.env, Catalog: r.catalog, Run: r.collect, Argument: r.caller.argument}
	b.Generated = system.Tables{Binder: b}.Find
	return b
}

// definitionBinder binds what a table's definition says, on which SET has no effect.
func (r *run) definitionBinder() *bind.Binder {
	b, env, defaults := r.binder(), *r.env, defaultOptions()
	b.Env, env.Settings = &env, &defaults.query
	return b
}

func (r *run) collect(node plan.Node) ([]vector.Batch, error) {
	query := r.engine.NewQuery(r.caller.context(), r.env, nil, spill.Dir{})
	node, err := optimize.Plan(r.caller.context(), r.env, query.Statistics(), node)
	if err != nil {
		return nil, err
	}
	return query.Collect(node)
}

// qualified gives a name the present database, if it has none.
func (r *run) qualified(name parse.TableName) parse.TableName {
	if name.Database == "" {
		name.Database = r.env.Database
	}
	return name
}

func (r *run) table(name parse.TableName) (*catalog.Table, error) {
	name = r.qualified(name)
	return r.catalog.Table(context.Background(), name.Database, name.Table)
}

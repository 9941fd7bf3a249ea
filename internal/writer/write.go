// Package writer carries out the statements that change a data directory, for tests. The driver
// does not link it.
//
// The directory is that of a server in UTC with Atomic databases, which is the whole of every cluster.
// A statement is done by the time it returns. One that fails changes nothing, unless a materialized view
// has already read its rows from a table. Beneath this package:
//
//	schema   checks definitions, and alters them
//	values   gives what is inserted the columns' types
//	query    runs the SELECTs within a statement
//	block    computes a table's other columns, and sorts and merges rows
//	mutate   updates, deletes, converts and expires the rows of a part
//	pack     makes the files of a part, and logfile those of the other engines
//	datadir  puts files in their places
//
// It may use the root package and everything beneath that.
package writer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/mergetree/mergetree/internal/base/lex"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/bind"
	"github.com/mergetree/mergetree/internal/session"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/writer/datadir"
	"github.com/mergetree/mergetree/internal/writer/query"
	"github.com/mergetree/mergetree/parse"
	"github.com/mergetree/mergetree/parse/script"
)

// A Directory is a data directory that is open for writing. As a session.Editor it is safe for
// concurrent use. Its other methods are for one goroutine.
type Directory struct {
	instance *session.Instance
	scripts  *session.Session // has the state that the scripts' USE and SET leave
	used     string           // the database of their last USE

	mu     sync.RWMutex
	files  *datadir.Dir // nil once it is closed
	merges mergeSwitch
}

// Create starts a data directory in the empty directory at path.
func Create(path string) (*Directory, error) {
	files, err := datadir.Create(path)
	if err != nil {
		return nil, err
	}
	return open(path, files)
}

// Open opens a directory that Create has made, or a copy of one, which may share its files by hard links.
func Open(path string) (*Directory, error) { return open(path, datadir.Open(path)) }

func open(path string, files *datadir.Dir) (*Directory, error) {
	ctx := context.Background()
	instance, err := session.Open(ctx, session.Options{Catalog: catalog.Config{Path: path}, Settings: query.ServerSettings()})
	if err != nil {
		return nil, err
	}
	d := &Directory{instance: instance, scripts: instance.NewSession(ctx), files: files, merges: mergeSwitch{}}
	d.scripts.AllowEdits(d)
	d.scripts.Use(datadir.DefaultDatabase)
	return d, nil
}

// Close waits for the running statement, and lets go of the files, which stay.
func (d *Directory) Close() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.files != nil {
		d.instance.Close()
		d.files.Close()
		d.files = nil
	}
}

// Used returns the database that the last USE of a script named, or "".
func (d *Directory) Used() string { return d.used }

// Database returns the one in which sessions begin: that of the last USE, or else the catalog's default.
func (d *Directory) Database() (name string, err error) {
	edit := d.scripts.State()
	edit.Database = d.used
	err = d.instance.Bind(context.Background(), edit, func(binder *bind.Binder) error {
		name = binder.Env.Database
		return nil
	})
	return name, err
}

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
			err = d.runStatement(parsed)
		}
		if err != nil {
			return fmt.Errorf("line %d: %s: %w", statement.Line(), excerpt(statement.Text()), err)
		}
	}
	return nil
}

// runStatement drops the rows of a query.
func (d *Directory) runStatement(parsed *parse.Parsed) error {
	discard := func(session.Header) (session.Prepare[struct{}], error) {
		return func(*vector.Arena, vector.Batch) (struct{}, error) { return struct{}{}, nil }, nil
	}
	rows, err := session.Query(context.Background(), d.scripts, session.Statement{Parsed: parsed}, discard)
	if err != nil {
		return err
	}
	defer rows.Close()
	if use, ok := parsed.Statement.(*parse.Use); ok {
		d.used = use.Database
	}
	for err == nil {
		_, err = rows.Next()
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// excerpt stops at the first string, which may be a secret.
func excerpt(statement string) string {
	const most = 60
	statement = strings.TrimSpace(statement)
	line, _, _ := strings.Cut(statement, "\n")
	line, _, _ = strings.Cut(line, "'")
	if short := strings.TrimSpace(fmt.Sprintf("%.*s", most, line)); short != statement {
		return short + " ..."
	}
	return statement
}

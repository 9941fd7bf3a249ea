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
//	datadir  puts files in their places, in a tree of package memfs
//
// It may use the root package and everything beneath that.
package writer

import (
	"cmp"
	"context"
	"io/fs"
	"sync"

	"github.com/mergetree/mergetree/internal/planner/bind"
	"github.com/mergetree/mergetree/internal/session"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/writer/datadir"
	"github.com/mergetree/mergetree/internal/writer/query"
)

// A Directory is a data directory in memory. As a session.Editor it is safe for
// concurrent use. Its other methods are for one goroutine.
type Directory struct {
	instance *session.Instance
	scripts  *session.Session // has the state that the scripts' USE and SET leave
	used     string           // the database of their last USE

	mu     sync.RWMutex
	files  *datadir.Dir
	closed bool
	merges mergeSwitch
}

// New returns a directory without tables.
func New() (*Directory, error) { return open(datadir.New(), "") }

// Copy returns a directory with the same tables and the same last USE. Goroutines may call it at
// the same time, and after Close.
func (d *Directory) Copy() (*Directory, error) { return open(d.files.Copy(), d.used) }

func open(files *datadir.Dir, used string) (*Directory, error) {
	ctx := context.Background()
	instance, err := session.Open(ctx, session.Options{Catalog: catalog.Config{FS: files, Path: "."}, Settings: query.ServerSettings()})
	if err != nil {
		return nil, err
	}
	d := &Directory{instance: instance, scripts: instance.NewSession(ctx), used: used, files: files, merges: mergeSwitch{}}
	d.scripts.AllowEdits(d)
	d.scripts.Use(cmp.Or(used, datadir.DefaultDatabase))
	return d, nil
}

// Files returns the directory for readers, who see each statement once it is done.
func (d *Directory) Files() fs.FS { return d.files }

// Save writes the files into the empty directory at path.
func (d *Directory) Save(path string) error { return d.files.Save(path) }

// Close waits for the running statement, and refuses any more. The files stay.
func (d *Directory) Close() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.closed {
		d.instance.Close()
		d.closed = true
	}
}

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

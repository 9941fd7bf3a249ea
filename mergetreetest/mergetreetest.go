// Package mergetreetest gives tests a ClickHouse database without a server.
//
// A script or a folder of migrations becomes real MergeTree parts, in memory or in a temporary directory,
// which the mergetree driver reads like any others:
//
//	db := mergetreetest.Open(t, `
//		CREATE TABLE orders (id UInt64, total Decimal(9, 2)) ENGINE = MergeTree ORDER BY id;
//		INSERT INTO orders VALUES (1, 9.99), (2, 25)`)
//
// The database takes writes, from code under test and from migration tools. Each INSERT makes a part
// for each partition, and parts merge only when OPTIMIZE asks. The file docs/fixtures.md lists the
// statements, and what differs from a server.
//
// Every function fails the test if it cannot do its work, and cleans up when the test ends.
// Parallel tests may call them.
package mergetreetest

import (
	"database/sql"
	"database/sql/driver"
	"fmt"
	"io/fs"
	"reflect"
	"testing"

	"github.com/mergetree/mergetree"
	"github.com/mergetree/mergetree/internal/writer"
	"github.com/mergetree/mergetree/internal/writer/migrations"
)

// Open runs a script, then the options in order, and opens the result. The database is the one of
// the script's last USE; without that, the only one that has tables, or else "default".
//
// Exec runs any one statement that a script can have, with arguments. An INSERT that is prepared in a
// transaction is a batch, as with clickhouse-go: each Exec adds a row, and Commit inserts them together.
func Open(t testing.TB, script string, options ...Option) *sql.DB {
	t.Helper()
	return connect(t, writer.New, afterScript(script, options))
}

// Dir is Open, but writes a data directory and returns its path. It serves as a DSN, and ClickHouse can open it too.
func Dir(t testing.TB, script string, options ...Option) string {
	t.Helper()
	return save(t, writer.New, afterScript(script, options))
}

// OpenFS opens data that ClickHouse wrote, in an embed.FS, an os.DirFS or any other fs.FS. The
// path names a data directory, a backup, an archive, or the directory of a table or a part.
// It is read-only.
//
// To embed a backup, write //go:embed all:testdata, because its file .backup is left out otherwise.
func OpenFS(t testing.TB, fsys fs.FS, path string) *sql.DB {
	t.Helper()
	reader, err := mergetree.NewConnector(mergetree.Config{FS: fsys, Path: path})
	check(t, err)
	return openDB(t, reader)
}

// An Option adds to what a script makes. The zero Option adds nothing.
type Option struct {
	apply func(*writer.Directory) error
}

// Rows inserts Go values into a table, as one INSERT. The table may be named as database.table.
//
// A row is one of these, or a pointer to one:
//   - A struct. An exported field goes to the column that its ch or db tag names, or else to the one
//     of its own name, ignoring case, underscores and dots. The tag "-" leaves it out. The fields
//     of an embedded struct count as its own.
//   - A map from the names of columns to values.
//   - A slice with a value for each column that SELECT * gives.
//
// A column without a value gets its default, and so does one that is given nil and is not Nullable.
// Values convert as the arguments of a query do. Besides, a struct or a map can be a Tuple or JSON,
// and a number that does not fit its column is an error.
func Rows[Row any](table string, rows []Row) Option {
	return Option{func(d *writer.Directory) error { return d.Insert(table, reflect.ValueOf(rows)) }}
}

// Migrations runs the migrations at the root of a file system upwards, in the order of their numbers:
//
//	mergetreetest.Migrations(os.DirFS("../migrations"))
//
// They are golang-migrate's, such as 1_users.up.sql, or goose's, such as 1_users.sql with "-- +goose Up".
// No table of versions is made.
func Migrations(fsys fs.FS) Option {
	return Option{func(d *writer.Directory) error {
		list, err := migrations.Read(fsys)
		for _, migration := range list {
			if err := d.Run(migration.Script); err != nil {
				return fmt.Errorf("%s: %w", migration.File, err)
			}
		}
		return err
	}}
}

// Script runs statements, for where they must follow another option or go into the copy of a Template.
func Script(script string) Option {
	return Option{func(d *writer.Directory) error { return d.Run(script) }}
}

// build applies options to the directory that start gives. It closes one that it does not return.
func build(start func() (*writer.Directory, error), options []Option) (*writer.Directory, error) {
	d, err := start()
	if err != nil {
		return nil, err
	}
	for _, option := range options {
		if option.apply == nil {
			continue
		}
		if err := option.apply(d); err != nil {
			d.Close()
			return nil, err
		}
	}
	return d, nil
}

func afterScript(script string, options []Option) []Option {
	return append([]Option{Script(script)}, options...)
}

func save(t testing.TB, start func() (*writer.Directory, error), options []Option) string {
	t.Helper()
	d, err := build(start, options)
	check(t, err)
	defer d.Close()
	path := t.TempDir()
	check(t, d.Save(path))
	return path
}

func connect(t testing.TB, start func() (*writer.Directory, error), options []Option) *sql.DB {
	t.Helper()
	d, err := build(start, options)
	check(t, err)
	t.Cleanup(d.Close)
	database, err := d.Database() // now, so that it stays when other databases get tables
	check(t, err)
	reader, err := mergetree.NewConnector(mergetree.Config{FS: d.Files(), Database: database, Timezone: "UTC"})
	check(t, err)
	return openDB(t, connector{reader, d})
}

func openDB(t testing.TB, connector driver.Connector) *sql.DB {
	t.Helper()
	db := sql.OpenDB(connector)
	t.Cleanup(func() {
		if err := db.Close(); err != nil {
			t.Errorf("mergetreetest: %v", err)
		}
	})
	check(t, db.Ping())
	return db
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("mergetreetest: %v", err)
	}
}

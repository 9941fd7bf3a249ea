// Package mergetreetest gives tests a ClickHouse database without a server.
//
// A script of CREATE and INSERT statements becomes real MergeTree parts in a temporary directory,
// which the mergetree driver reads like any others:
//
//	db := mergetreetest.Open(t, `
//		CREATE TABLE orders (id UInt64, total Decimal(9, 2)) ENGINE = MergeTree ORDER BY id;
//		INSERT INTO orders VALUES (1, 9.99), (2, 25)`)
//
// A script can have CREATE DATABASE, CREATE TABLE, CREATE [MATERIALIZED] VIEW, USE, SET,
// INSERT ... VALUES and INSERT ... SELECT. Each INSERT makes a part for each partition, and parts
// are never merged. The file docs/fixtures.md lists what differs from a server.
//
// Every function fails the test if it cannot do its work, and cleans up when the test ends.
// Parallel tests may call them.
package mergetreetest

import (
	"database/sql"
	"io/fs"
	"reflect"
	"testing"

	"github.com/mergetree/mergetree"
	"github.com/mergetree/mergetree/internal/writer"
)

// Open runs a script, then the options in order, and opens the result. The database is the one of
// the script's last USE; without that, the only one that has tables, or else "default".
func Open(t testing.TB, script string, options ...Option) *sql.DB {
	t.Helper()
	return connect(t, build(t, script, options))
}

// Dir is Open, but returns the data directory. It serves as a DSN, and ClickHouse can open it too.
func Dir(t testing.TB, script string, options ...Option) string {
	t.Helper()
	return build(t, script, options).Path
}

// OpenFS opens data that ClickHouse wrote, in an embed.FS, an os.DirFS or any other fs.FS. The
// path names a data directory, a backup, an archive, or the directory of a table or a part.
//
// To embed a backup, write //go:embed all:testdata, because its file .backup is left out otherwise.
func OpenFS(t testing.TB, fsys fs.FS, path string) *sql.DB {
	t.Helper()
	return connect(t, mergetree.Config{FS: fsys, Path: path})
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

func build(t testing.TB, script string, options []Option) mergetree.Config {
	t.Helper()
	path := t.TempDir()
	d, err := writer.Create(path)
	check(t, err)
	defer d.Close()
	check(t, d.Run(script))
	for _, option := range options {
		if option.apply != nil {
			check(t, option.apply(d))
		}
	}
	return mergetree.Config{Path: path, Database: d.Used(), Timezone: "UTC"}
}

func connect(t testing.TB, config mergetree.Config) *sql.DB {
	t.Helper()
	connector, err := mergetree.NewConnector(config)
	check(t, err)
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

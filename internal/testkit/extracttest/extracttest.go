// Package extracttest makes extracts and schemas for the tests of both modules.
package extracttest

import (
	"context"
	"database/sql"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	_ "github.com/mergetree/mergetree" // the driver
	"github.com/mergetree/mergetree/internal/session"
	"github.com/mergetree/mergetree/internal/writer/dump"
	"github.com/mergetree/mergetree/internal/writer/extract"
)

// Open returns a session on a DSN, which ends with the test.
func Open(t testing.TB, dsn string) (opened *session.Session) {
	t.Helper()
	db, err := sql.Open("mergetree", dsn)
	if err != nil {
		t.Fatal(err)
	}
	conn, err := db.Conn(context.Background())
	if err == nil {
		t.Cleanup(func() { _ = errors.Join(conn.Close(), db.Close()) })
		err = conn.Raw(func(conn any) error {
			opened = conn.(interface{ Session() *session.Session }).Session()
			return nil
		})
	}
	if err != nil {
		t.Fatal(err)
	}
	return opened
}

// Make writes an extract into a temporary directory.
func Make(t testing.TB, dsn string, request extract.Request) (dir string, report *extract.Report) {
	t.Helper()
	request.Target = filepath.Join(t.TempDir(), "extract")
	report, err := extract.Run(t.Context(), Open(t, dsn), request)
	if err != nil {
		t.Fatal(err)
	}
	return request.Target, report
}

// Schema returns the definitions that the command schema prints.
func Schema(t testing.TB, dsn string, standalone bool, names ...string) *dump.Schema {
	t.Helper()
	schema, err := dump.Of(t.Context(), Open(t, dsn), names, standalone)
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

// Requests take every row: by copying the files where that can be done, and by writing all anew.
var Requests = map[string]extract.Request{"copied": {}, "anew": {Where: []string{"1"}}}

// Tables returns the quoted names of the tables whose engine matches a regular expression.
// ask gives a query's result as raw TSV without the last line end.
func Tables(ask func(sql string) string, engines string) []string {
	names := ask("SELECT concat('`', database, '`.`', name, '`') FROM system.tables WHERE lower(database) NOT IN ('system', 'information_schema') " +
		"AND name NOT LIKE '.inner%' AND match(engine, '" + engines + "')")
	return strings.FieldsFunc(names, func(r rune) bool { return r == '\n' })
}

// Contents returns the sorted rows of each of those tables.
func Contents(ask func(sql string) string, engines string) map[string][]string {
	all := map[string][]string{}
	for _, table := range Tables(ask, engines) {
		rows := ask("SELECT * FROM " + table + " SETTINGS asterisk_include_materialized_columns = 1")
		all[table] = slices.Sorted(strings.SplitSeq(rows, "\n"))
	}
	return all
}

// Compare fails the test unless two results of Contents are the same, and not empty.
func Compare(t testing.TB, got, want map[string][]string) {
	t.Helper()
	if len(got) != len(want) || len(want) == 0 {
		t.Errorf("got %d tables, want %d", len(got), len(want))
	}
	for table, rows := range want {
		if !slices.Equal(got[table], rows) {
			t.Errorf("%s:\n got %.1000s\nwant %.1000s", table, strings.Join(got[table], "\n"), strings.Join(rows, "\n"))
		}
	}
}

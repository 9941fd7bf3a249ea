package orm

import (
	"database/sql"
	"fmt"
	"strings"
	"testing"
	"time"

	_ "github.com/mergetree/mergetree"
	"github.com/mergetree/mergetree/internal/testkit/fixture"
)

var (
	annSeen = time.Date(2024, 1, 2, 3, 4, 5, 678e6, time.UTC)
	annBorn = time.Date(1994, 5, 1, 0, 0, 0, 0, time.UTC)
)

const awkwardName = `o'x\y`

// open opens testdata/app.sql's tables with the given DSN keys.
func open(t *testing.T, keys string) *sql.DB {
	t.Helper()
	db, err := sql.Open("mergetree", fixture.Dir(t, "testdata/app.zip")+"?"+keys)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return db
}

// underEach runs a test once for each set of DSN keys.
func underEach(t *testing.T, test func(t *testing.T, db *sql.DB), keys ...string) {
	for _, keys := range keys {
		t.Run(keys, func(t *testing.T) { test(t, open(t, keys)) })
	}
}

// expect returns a check that a call succeeded and that its result prints as want.
func expect(t *testing.T, want string) func(got any, err error) {
	return func(got any, err error) {
		t.Helper()
		if err != nil || fmt.Sprint(got) != want {
			t.Errorf("got %v, %v; want %s", got, err, want)
		}
	}
}

func expectError(t *testing.T, err error, fragment string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), fragment) {
		t.Errorf("got %v, want an error with %q", err, fragment)
	}
}

// firstColumn reads the rows of a query with one column.
func firstColumn(rows *sql.Rows, err error) (values []string, _ error) {
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var value string
		if err := rows.Scan(&value); err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, rows.Err()
}

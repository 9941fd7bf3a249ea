package reliability

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
	"testing"

	"github.com/mergetree/mergetree"
	"github.com/mergetree/mergetree/internal/testkit/fixture"
)

const partsFixture = "testdata/parts.zip"

func open(t testing.TB, config mergetree.Config) *sql.DB {
	t.Helper()
	connector, err := mergetree.NewConnector(config)
	if err != nil {
		t.Fatal(err)
	}
	db := sql.OpenDB(connector)
	t.Cleanup(func() { db.Close() })
	return db
}

func openParts(t testing.TB) *sql.DB {
	return open(t, mergetree.Config{FS: fixture.FS(t, partsFixture)})
}

// ask returns a query's rows, one a line.
func ask(ctx context.Context, db *sql.DB, query string, args ...any) (string, error) {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return "", err
	}
	return read(rows)
}

func read(rows *sql.Rows) (string, error) {
	defer rows.Close()
	names, err := rows.Columns()
	if err != nil {
		return "", err
	}
	values, targets := make([]any, len(names)), make([]any, len(names))
	for i := range values {
		targets[i] = &values[i]
	}
	var text strings.Builder
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return "", err
		}
		fmt.Fprintln(&text, values...)
	}
	return strings.TrimSpace(text.String()), rows.Err()
}

func expect(t testing.TB, db *sql.DB, query, want string) {
	t.Helper()
	if got, err := ask(t.Context(), db, query); err != nil || got != want {
		t.Errorf("%.200s: got %.200q, %.500v; want %.200q", query, got, err, want)
	}
}

// joined formats the numbers below n and joins them.
func joined(n int, format, separator string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = fmt.Sprintf(format, i, i+1)
	}
	return strings.Join(items, separator)
}

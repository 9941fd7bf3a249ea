package mergetree_test

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/mergetree/mergetree"
	"github.com/mergetree/mergetree/internal/testkit/fixture"
	"github.com/mergetree/mergetree/internal/testkit/sqltest"
)

const shop = "testdata/shop"

func open(t testing.TB, dsn string) *sql.DB {
	t.Helper()
	db, err := sql.Open("mergetree", dsn)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return db
}

type querier interface {
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

func one[T any](t testing.TB, db querier, query string, args ...any) (value T) {
	t.Helper()
	if err := db.QueryRowContext(t.Context(), query, args...).Scan(&value); err != nil {
		t.Fatalf("%s: %v", query, err)
	}
	return value
}

func wantError(t *testing.T, err error, fragments ...string) {
	t.Helper()
	for _, fragment := range fragments {
		if err == nil || !strings.Contains(err.Error(), fragment) {
			t.Errorf("got %v, want an error with %q", err, fragment)
		}
	}
}

func TestSampleAnswers(t *testing.T) { sqltest.Answers(t, "testdata/shop.answers") }

func TestBadPlaces(t *testing.T) {
	empty := t.TempDir()
	for dsn, want := range map[string]string{
		"":                           "the path is empty",
		filepath.Join(empty, "gone"): "gone",
		empty:                        empty,
		shop + "?max_thread=2":       `unknown key "max_thread"; did you mean "max_threads"?`,
		shop + "?max_threads=many":   `"many" is not a count`,
		shop + "?timezone=Mars/Base": `unknown time zone "Mars/Base"`,
		shop + "?database=dfault":    `did you mean "default"?`,
	} {
		db, err := sql.Open("mergetree", dsn)
		if err == nil {
			err = errors.Join(db.Ping(), db.Close())
		}
		wantError(t, err, want)
	}
}

func TestBadQueries(t *testing.T) {
	db := open(t, shop)
	for query, want := range map[string]string{
		"SELECT * FROM order":           `did you mean "orders"?`,
		"SELECT emial FROM users":       `unknown column "emial"; did you mean "email"?`,
		"SELECT lengh('a')":             `unknown function "lengh"; did you mean "length"?`,
		"SELECT 1 +\nFROM users, WHERE": "line 2",
		"SELECT email + 1 FROM users":   "plus(String, UInt8)",
	} {
		_, err := db.Exec(query)
		wantError(t, err, want)
	}
}

func TestWritesAreRefused(t *testing.T) {
	db := open(t, shop)
	for _, query := range []string{
		"INSERT INTO users (id) VALUES (1)", "DROP TABLE users", "ALTER TABLE users DELETE WHERE 1", "OPTIMIZE TABLE orders",
		"CREATE TABLE t (a UInt8) ENGINE = MergeTree ORDER BY a",
	} {
		if _, err := db.Exec(query); !errors.Is(err, mergetree.ErrReadOnly) {
			t.Errorf("%s: got %v, want ErrReadOnly", query, err)
		}
	}
}

func TestBadChecksumIsNamed(t *testing.T) {
	dir := fixture.Dir(t, shop)
	files, _ := filepath.Glob(filepath.Join(dir, "store/*/*/202501_1_1_0/total.bin"))
	data, err := os.ReadFile(files[0])
	if err != nil {
		t.Fatal(err)
	}
	data[len(data)/2] ^= 1
	if err := os.WriteFile(files[0], data, 0o600); err != nil {
		t.Fatal(err)
	}
	db := open(t, dir)
	_, err = db.Exec("SELECT sum(total) FROM orders")
	if wantError(t, err, "orders", "202501_1_1_0", "total.bin", "checksum", "offset"); !errors.Is(err, mergetree.ErrCorrupt) {
		t.Errorf("got %v, want ErrCorrupt", err)
	}
	if got := one[int](t, db, "SELECT uniqExact(id) FROM orders"); got != 2000 {
		t.Errorf("another column gave %d", got)
	}
}

func stamps(t *testing.T, dir string) map[string]time.Time {
	found := make(map[string]time.Time)
	err := filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			found[path] = info.ModTime()
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func TestNothingChangesAndNothingIsLeft(t *testing.T) {
	dir := fixture.Dir(t, shop)
	before, goroutines := stamps(t, dir), runtime.NumGoroutine()
	db := open(t, dir+"?max_threads=4&merge_tree_min_rows_for_concurrent_read=1")
	rows, err := db.Query("SELECT * FROM orders, numbers(1000)")
	if err != nil || !rows.Next() {
		t.Fatal(err)
	}
	if err := errors.Join(rows.Close(), db.Close()); err != nil {
		t.Fatal(err)
	}
	if !maps.Equal(before, stamps(t, dir)) {
		t.Error("the directory changed")
	}
	for deadline := time.Now().Add(10 * time.Second); runtime.NumGoroutine() > goroutines; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%d goroutines are left of %d", runtime.NumGoroutine(), goroutines)
		}
	}
}

func TestCancellationStopsAnEndlessQuery(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if _, err := open(t, shop).ExecContext(ctx, "SELECT count() FROM system.numbers"); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v, want DeadlineExceeded", err)
	}
}

func TestPreparedStatementInATransaction(t *testing.T) {
	tx, err := open(t, shop).BeginTx(t.Context(), &sql.TxOptions{Isolation: sql.LevelReadCommitted})
	if err != nil {
		t.Fatal(err)
	}
	statement, err := tx.Prepare("SELECT email FROM users WHERE id = ?")
	if err != nil {
		t.Fatal(err)
	}
	for id, want := range map[int]string{7: "user_7@example.com", 150: "user_150@example.com"} {
		var got string
		if err := statement.QueryRow(id).Scan(&got); err != nil || got != want {
			t.Errorf("got %q, %v, want %q", got, err, want)
		}
	}
	_, err = tx.Exec("SAVEPOINT inner")
	if err := errors.Join(err, statement.Close(), tx.Commit()); err != nil {
		t.Error(err)
	}
}

func TestIsolationLevels(t *testing.T) {
	db := open(t, shop)
	for level := sql.LevelDefault; level <= sql.LevelLinearizable+1; level++ {
		tx, err := db.BeginTx(t.Context(), &sql.TxOptions{Isolation: level, ReadOnly: true})
		if level <= sql.LevelReadCommitted {
			if err != nil || tx.Commit() != nil {
				t.Errorf("%v: %v", level, err)
			}
		} else if wantError(t, err, level.String()); !errors.Is(err, mergetree.ErrUnsupported) {
			t.Errorf("%v: got %v, want ErrUnsupported", level, err)
		}
	}
}

func TestUseAndSetLastForOneConn(t *testing.T) {
	db := open(t, shop+"?timezone=Asia/Tokyo")
	db.SetMaxOpenConns(1)
	conn, err := db.Conn(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for _, statement := range []string{"USE system", "SET session_timezone = 'UTC'"} {
		if _, err := conn.ExecContext(t.Context(), statement); err != nil {
			t.Fatal(err)
		}
	}
	const query = "SELECT concat(currentDatabase(), ' ', toString(toDateTime(0)))"
	if got := one[string](t, conn, query); got != "system 1970-01-01 00:00:00" {
		t.Errorf("on the connection: got %s", got)
	}
	conn.Close()
	if got := one[string](t, db, query); got != "default 1970-01-01 09:00:00" {
		t.Errorf("after it: got %s", got)
	}
}

func TestTotalsAreASecondResultSet(t *testing.T) {
	rows, err := open(t, shop).Query("SELECT count() FROM users GROUP BY id % 2 WITH TOTALS")
	if err != nil {
		t.Fatal(err)
	}
	defer rows.Close()
	var got []string
	for more := true; more; more = rows.NextResultSet() {
		for rows.Next() {
			got = append(got, "")
			if err := rows.Scan(&got[len(got)-1]); err != nil {
				t.Fatal(err)
			}
		}
		got = append(got, "|")
	}
	if all := strings.Join(got, " "); all != "100 100 | 200 |" || rows.Err() != nil {
		t.Errorf("got %s, %v", all, rows.Err())
	}
}

func TestQueryInsideAnothersLoop(t *testing.T) {
	db := open(t, shop+"?merge_tree_min_rows_for_concurrent_read=1")
	rows, err := db.Query("SELECT id FROM orders, numbers(500)")
	if err != nil {
		t.Fatal(err)
	}
	defer rows.Close()
	for i := 0; i < 20 && rows.Next(); i++ {
		if got := one[int](t, db, "SELECT uniqExact(id) FROM orders"); got != 2000 {
			t.Fatalf("got %d", got)
		}
	}
}

func BenchmarkPreparedLookUp(b *testing.B) {
	statement, err := open(b, shop).Prepare("SELECT email FROM users WHERE id = ?")
	if err != nil {
		b.Fatal(err)
	}
	defer statement.Close()
	b.ReportAllocs()
	for id, email := 0, ""; b.Loop(); id++ {
		if err := statement.QueryRow(1 + id%200).Scan(&email); err != nil {
			b.Fatal(err)
		}
	}
}

func TestAnswersWithoutEachPass(t *testing.T) {
	sqltest.AnswersWithoutEachPass(t, "testdata/shop.answers")
}

package integration

import (
	"context"
	"database/sql"
	"flag"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	_ "github.com/mergetree/mergetree"
	"github.com/mergetree/mergetree/integration/clickhouse"
)

var liveTime = flag.Duration("live", 8*time.Second, "how long to query beside a writing ClickHouse")

const (
	batchRows        = 2000
	partitionBatches = 20
)

// Every batch has each n once, and every row has a + b = w = n, whatever the server does to it.
const createLive = `CREATE TABLE default.live (batch UInt32, n UInt32, a Int64, b Int64, w UInt32,
	tag LowCardinality(String), INDEX by_w n TYPE minmax GRANULARITY 1)
	ENGINE = MergeTree PARTITION BY intDiv(batch, 20) ORDER BY (batch, n)
	SETTINGS index_granularity = 1024, min_rows_for_wide_part = 5000, old_parts_lifetime = 0,
	merge_tree_clear_old_parts_interval_seconds = 0, cleanup_delay_period = 1, max_cleanup_delay_period = 1,
	cleanup_delay_period_random_add = 0`

// A writer changes the table, and publishes which batches a reader must and may see.
type writer struct {
	server            *clickhouse.Session
	changed           int
	begun, written    atomic.Int64 // the number of batches
	dropping, dropped atomic.Int64 // the first batch that is kept
}

func (w *writer) exec(format string, args ...any) error {
	_, err := w.server.Query(fmt.Sprintf(format, args...), "TSV")
	return err
}

var changes = []string{
	"ALTER TABLE default.live UPDATE a = a + 1, b = b - 1 WHERE n % 2 = 0",
	"ALTER TABLE default.live ADD COLUMN extra UInt32 DEFAULT n",
	"OPTIMIZE TABLE default.live",
	"ALTER TABLE default.live MODIFY COLUMN w UInt64",
	"ALTER TABLE default.live RENAME COLUMN extra TO renamed",
	"DELETE FROM default.live WHERE n = 1000000",
	"OPTIMIZE TABLE default.live FINAL",
	"ALTER TABLE default.live DROP COLUMN renamed",
	"ALTER TABLE default.live MODIFY COLUMN w UInt32",
}

func (w *writer) step() error {
	batch := w.begun.Add(1) - 1
	err := w.exec(`INSERT INTO default.live (batch, n, a, b, w, tag)
		SELECT %d, number, number, 0, number, toString(number %% 7) FROM numbers(%d)`, batch, batchRows)
	if err != nil {
		return err
	}
	w.written.Add(1)
	if old := batch/partitionBatches - 3; old >= 0 && batch%partitionBatches == 0 {
		w.dropping.Add(partitionBatches)
		defer w.dropped.Add(partitionBatches)
		return w.exec("ALTER TABLE default.live DROP PARTITION %d", old)
	}
	if batch%3 == 0 {
		w.changed++
		return w.exec("%s SETTINGS mutations_sync = 1", changes[(w.changed-1)%len(changes)])
	}
	return nil
}

// A reading is a query that gives a batch, some of its rows' count and sum of n, and whether they are sound.
type reading struct {
	query string
	pause time.Duration // after the first row, so that parts vanish under the query
}

const sound = "a + b = n AND w = n AND tag = toString(n % 7)"

var readings = []reading{
	{query: "SELECT batch, count(), sum(n), min(" + sound + ") FROM live GROUP BY batch"},
	{query: "SELECT batch, count(), sum(n), 1 FROM (SELECT * FROM live WHERE n < 5000 ORDER BY a) GROUP BY batch LIMIT 1000"},
	{query: "SELECT batch, 1, n, " + sound + " FROM live", pause: 3 * time.Second},
	{pause: 2 * time.Second, query: "SELECT batch, 1, n, " + sound + " FROM live WHERE n < 1500 UNION ALL " +
		"SELECT batch, count(), sum(n), min(" + sound + ") FROM live WHERE n >= 1500 GROUP BY batch"},
}

func (r reading) check(db *sql.DB, w *writer) error {
	written, dropped := w.written.Load(), w.dropped.Load()
	rows, err := db.Query(r.query)
	if err != nil {
		return err
	}
	defer rows.Close()
	begun, dropping := w.begun.Load(), w.dropping.Load()
	time.Sleep(r.pause)
	seen := map[int64][2]int64{}
	for rows.Next() {
		var batch, count, sum, ok int64
		if err := rows.Scan(&batch, &count, &sum, &ok); err != nil || ok != 1 {
			return fmt.Errorf("batch %d has a wrong row: %w", batch, err)
		}
		seen[batch] = [2]int64{seen[batch][0] + count, seen[batch][1] + sum}
	}
	if err := rows.Err(); err != nil {
		return err
	}
	for batch, got := range seen {
		if batch < dropped || batch >= begun || got != [2]int64{batchRows, batchRows * (batchRows - 1) / 2} {
			return fmt.Errorf("batch %d has the count and sum %v, and those from %d to %d may exist", batch, got, dropped, begun)
		}
	}
	for batch := dropping; batch < written; batch++ {
		if _, ok := seen[batch]; !ok {
			return fmt.Errorf("batch %d is lost", batch)
		}
	}
	return nil
}

func startServer(t *testing.T) (*writer, *sql.DB, string) {
	dir := t.TempDir()
	server, err := clickhouse.Open(dir, "--max_threads=1")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	w := &writer{server: server}
	if err := w.exec("%s", createLive); err != nil {
		t.Fatal(err)
	}
	db, err := sql.Open("mergetree", dir+"?database=default")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return w, db, dir
}

func TestQueriesBesideAWritingServer(t *testing.T) {
	w, db, _ := startServer(t)
	ctx, stop := context.WithTimeout(t.Context(), *liveTime)
	defer stop()
	var group sync.WaitGroup
	repeat := func(name string, work func() error) {
		group.Go(func() {
			runs, failures := 0, 0
			for ; ctx.Err() == nil && failures < 5; runs++ {
				if err := work(); err != nil {
					failures++
					t.Errorf("%s: %v", name, err)
				}
				time.Sleep(100 * time.Millisecond)
			}
			t.Logf("%d times: %s", runs, name)
		})
	}
	repeat("writing", w.step)
	for _, r := range readings {
		repeat(r.query, func() error { return r.check(db, w) })
	}
	group.Wait()
}

func TestAnOpenDatabaseFollowsTheServer(t *testing.T) {
	w, db, dir := startServer(t)
	for _, step := range []struct{ change, query, want string }{
		{"SELECT 1", "SELECT count() FROM live", "0"},
		{"CREATE TABLE default.later ENGINE = MergeTree ORDER BY () AS SELECT cityHash64(number) AS x FROM numbers(100000)", "SELECT uniqExact(x) FROM later", "100000"},
		{"ALTER TABLE default.later ADD COLUMN y UInt8 DEFAULT 2", "SELECT sum(y) FROM later", "200000"},
		{"INSERT INTO default.later VALUES (1, 5)", "SELECT sum(y) FROM later", "200005"},
		{"RENAME TABLE default.later TO default.moved", "SELECT uniqExact(x) FROM moved", "100001"},
		{"TRUNCATE TABLE default.moved", "SELECT uniqExact(x) FROM moved", "0"},
	} {
		if err := w.exec("%s", step.change); err != nil {
			t.Fatal(err)
		}
		var got string
		if err := db.QueryRow(step.query).Scan(&got); err != nil || got != step.want {
			t.Fatalf("after %s: got %s, %v; want %s", step.change, got, err, step.want)
		}
	}
	if _, err := db.Exec("SELECT count() FROM later"); err == nil { // which also lets go of what was opened under that name
		t.Error("the table still has its old name")
	}
	maps, _ := os.ReadFile("/proc/self/maps") // empty but on Linux
	if strings.Contains(string(maps), dir) {
		t.Error("files of removed parts are still mapped")
	}
}

package native_test

import (
	"context"
	"database/sql"
	sqldriver "database/sql/driver"
	"errors"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/ext"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"github.com/mergetree/mergetree"
	"github.com/mergetree/mergetree/mergetreetest"
	"github.com/mergetree/mergetree/native"
)

const script = `
	CREATE TABLE events (id UInt32, kind LowCardinality(String), tags Array(String), at DateTime) ORDER BY id;
	INSERT INTO events VALUES (1, 'open', ['a', 'b'], '2024-01-02 03:04:05'), (2, 'shut', [], '2024-01-03 00:00:00'), (3, 'open', ['c'], 0);
	CREATE DATABASE "other db";
	USE default`

func open(t testing.TB, options *clickhouse.Options) (driver.Conn, *sql.DB) {
	t.Helper()
	db := mergetreetest.Open(t, script)
	conn, err := native.OpenDB(db, options)
	check(t, err)
	t.Cleanup(func() {
		check(t, conn.Close())
		// The client gives a connection back just after the last row.
		for deadline := time.Now().Add(time.Minute); db.Stats().InUse > 0; time.Sleep(time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("%d connections are still held", db.Stats().InUse)
			}
		}
	})
	return conn, db
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect[T any](ctx context.Context, t *testing.T, conn driver.Conn, want T, query string, args ...any) {
	t.Helper()
	var got T
	if err := conn.QueryRow(ctx, query, args...).Scan(&got); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %#v, %v, want %#v", query, got, err, want)
	}
}

type (
	tag   string
	event struct {
		ID   uint32    `ch:"id"`
		Kind string    `ch:"kind"`
		Tags []tag     `ch:"tags"`
		At   time.Time `ch:"at"`
	}
)

func TestStructs(t *testing.T) {
	conn, _ := open(t, nil)
	want := []event{
		{1, "open", []tag{"a", "b"}, time.Date(2024, 1, 2, 3, 4, 5, 0, time.UTC)},
		{2, "shut", []tag{}, time.Date(2024, 1, 3, 0, 0, 0, 0, time.UTC)},
	}
	var all []event
	check(t, conn.Select(t.Context(), &all, "SELECT * FROM events WHERE at >= ? ORDER BY id", want[0].At))
	var one event
	check(t, conn.QueryRow(t.Context(), "SELECT * FROM events WHERE kind = {kind:String}", clickhouse.Named("kind", "shut")).ScanStruct(&one))
	if !reflect.DeepEqual(all, want) || !reflect.DeepEqual(one, want[1]) {
		t.Errorf("got %v and %v, want %v", all, one, want)
	}
	if err := conn.QueryRow(t.Context(), "SELECT * FROM events WHERE 0").ScanStruct(&one); !errors.Is(err, sql.ErrNoRows) {
		t.Errorf("no row gave %v", err)
	}
}

func TestTotals(t *testing.T) {
	conn, _ := open(t, nil)
	rows, err := conn.Query(t.Context(), "SELECT count() FROM events GROUP BY kind WITH TOTALS ORDER BY kind")
	check(t, err)
	var counts []uint64
	var count uint64
	for rows.Next() {
		check(t, rows.Scan(&count))
		counts = append(counts, count)
	}
	check(t, errors.Join(rows.Err(), rows.Totals(&count)))
	if !reflect.DeepEqual(counts, []uint64{2, 1}) || count != 3 {
		t.Errorf("got %v and the total %d", counts, count)
	}
}

func TestSettings(t *testing.T) {
	conn, _ := open(t, &clickhouse.Options{MaxOpenConns: 1, Settings: clickhouse.Settings{"session_timezone": "Asia/Tokyo"}})
	const query = "SELECT timezone()"
	paris := clickhouse.Context(t.Context(), clickhouse.WithSettings(clickhouse.Settings{"session_timezone": "Europe/Paris"}))
	expect(paris, t, conn, "Europe/Paris", query)
	expect(paris, t, conn, "Asia/Dubai", query+" SETTINGS session_timezone = 'Asia/Dubai'")
	expect(t.Context(), t, conn, "Asia/Tokyo", query)

	small := clickhouse.Context(t.Context(), clickhouse.WithSettings(clickhouse.Settings{"max_memory_usage": 1000}))
	const large = "SELECT uniqExact(number) FROM numbers(100000)"
	expect(small, t, conn, uint64(100000), large+" SETTINGS max_memory_usage = 0")
	if err := conn.Exec(small, large); !errors.Is(err, mergetree.ErrLimit) {
		t.Errorf("got %v, want ErrLimit", err)
	}
}

func TestContextOptions(t *testing.T) {
	conn, _ := open(t, nil)
	ctx, cancel := context.WithTimeout(t.Context(), time.Hour) // the client makes a setting of it
	defer cancel()
	var read uint64
	zone := time.FixedZone("Custom", 3600)
	ctx = clickhouse.Context(ctx,
		clickhouse.WithParameters(clickhouse.Parameters{"table": "events", "id": "1", "unused": "x"}),
		clickhouse.WithProgress(func(p *clickhouse.Progress) { read += p.Rows }),
		clickhouse.WithUserLocation(zone), clickhouse.WithQueryID("q"), clickhouse.WithoutProfileEvents())
	expect(ctx, t, conn, time.Date(2024, 1, 2, 4, 4, 5, 0, zone), "SELECT at FROM {table:Identifier} WHERE id = {id:UInt8} AND id = {id:Int8}")
	if read != 3 {
		t.Errorf("the progress was %d rows", read)
	}
}

func TestConnectionKnowsItsPlace(t *testing.T) {
	conn, _ := open(t, &clickhouse.Options{Auth: clickhouse.Auth{Database: "other db"}})
	check(t, conn.Ping(t.Context()))
	expect(t.Context(), t, conn, "other db", "SELECT currentDatabase()")

	tokyo, err := native.Open(mergetreetest.Dir(t, script) + "?timezone=Asia/Tokyo")
	check(t, err)
	version, err := tokyo.ServerVersion()
	check(t, err)
	expect(t.Context(), t, tokyo, true, "SELECT toBool(startsWith(version(), ?) AND timezone() = ?)", version.Version.String(), version.Timezone.String())
	check(t, tokyo.Close())
	if version.Timezone.String() != "Asia/Tokyo" {
		t.Errorf("got %v", version)
	}
}

func TestErrorsKeepTheirKind(t *testing.T) {
	conn, _ := open(t, nil)
	ctx := t.Context()
	table, err := ext.NewTable("ids", ext.Column("id", "UInt8"))
	check(t, err)
	readOnly, err := native.Open(mergetreetest.Dir(t, script))
	check(t, err)
	defer readOnly.Close()
	_, batchErr := readOnly.PrepareBatch(ctx, "INSERT INTO events")
	var late []struct{ N uint8 }
	for _, c := range []struct {
		err, kind error
		words     string
	}{
		{readOnly.Exec(ctx, "DROP TABLE events"), mergetree.ErrReadOnly, "DROP"},
		{batchErr, mergetree.ErrReadOnly, "INSERT"},
		{conn.Exec(clickhouse.Context(ctx, clickhouse.WithExternalTable(table)), "SELECT 1"), mergetree.ErrUnsupported, "external table ids"},
		{conn.Exec(clickhouse.Context(ctx, clickhouse.WithSettings(clickhouse.Settings{"max_thread": 1})), "SELECT 1"), nil, "max_threads"},
		{conn.QueryRow(ctx, "SELECT nothing FROM events").Err(), nil, `unknown column "nothing"`},
		{conn.Exec(ctx, "SELECT CAST([1, 2], 'QBit(Float32, 2)') AS q"), mergetree.ErrUnsupported, "column q"},
		{conn.Exec(ctx, "SELECT {n:UInt8}"), nil, "no argument is named n"},
		{conn.Select(ctx, &late, "SELECT throwIf(number = 300000, 'too far') AS N FROM numbers(400000)"), nil, "too far"},
	} {
		if c.err == nil || !strings.Contains(c.err.Error(), c.words) || c.kind != nil && !errors.Is(c.err, c.kind) {
			t.Errorf("got %v, want %v with %q", c.err, c.kind, c.words)
		}
	}
	expect(ctx, t, conn, uint64(3), "SELECT count() FROM events")
}

func TestFailedGreetingHoldsNothing(t *testing.T) {
	conn, _ := open(t, &clickhouse.Options{Auth: clickhouse.Auth{Database: "nowhere"}})
	if err := conn.Ping(t.Context()); err == nil || !strings.Contains(err.Error(), `unknown database "nowhere"`) {
		t.Errorf("got %v", err)
	}
}

func TestOtherDriversAreRefused(t *testing.T) {
	db := sql.OpenDB(foreignConnector{})
	defer db.Close()
	conn, err := native.OpenDB(db, nil)
	check(t, err)
	defer conn.Close()
	if err := conn.Ping(t.Context()); err == nil || !strings.Contains(err.Error(), "that the mergetree driver opened") {
		t.Errorf("got %v", err)
	}
}

func TestCancellingStopsAQuery(t *testing.T) {
	conn, _ := open(t, nil)
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if err := conn.Exec(ctx, "SELECT sum(sipHash64(number)) FROM system.numbers"); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("before the first row: %v", err)
	}
	ctx, cancel = context.WithCancel(t.Context())
	defer cancel()
	rows, err := conn.Query(ctx, "SELECT number FROM system.numbers")
	check(t, err)
	for rows.Next() {
		cancel()
	}
	if !errors.Is(rows.Err(), context.Canceled) {
		t.Errorf("among the rows: %v", rows.Err())
	}
}

func TestLongResultsSideBySide(t *testing.T) {
	conn, _ := open(t, nil)
	const count = 100_000
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			var rows []struct{ N uint64 }
			err := conn.Select(t.Context(), &rows, "SELECT number AS N FROM numbers(?) ORDER BY N DESC", count)
			for i, row := range rows {
				if row.N != uint64(count-1-i) {
					t.Errorf("row %d is %d", i, row.N)
					return
				}
			}
			if err != nil || len(rows) != count {
				t.Errorf("got %d rows, %v", len(rows), err)
			}
		})
	}
	group.Wait()
}

func BenchmarkQueryRow(b *testing.B) {
	conn, _ := open(b, nil)
	var found event
	for b.Loop() {
		check(b, conn.QueryRow(b.Context(), "SELECT * FROM events WHERE id = ?", 2).ScanStruct(&found))
	}
}

func BenchmarkMillionRows(b *testing.B) {
	conn, _ := open(b, nil)
	var (
		number uint64
		text   string
	)
	for b.Loop() {
		rows, err := conn.Query(b.Context(), "SELECT number, toString(number) FROM numbers(1000000)")
		for err == nil && rows.Next() {
			err = rows.Scan(&number, &text)
		}
		check(b, err)
		check(b, rows.Err())
	}
}

type (
	foreignConnector struct{ sqldriver.Connector }
	foreignConn      struct{ sqldriver.Conn }
)

func (foreignConnector) Connect(context.Context) (sqldriver.Conn, error) { return foreignConn{}, nil }
func (foreignConn) Close() error                                         { return nil }

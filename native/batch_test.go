package native_test

import (
	"database/sql"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
	"github.com/google/uuid"
	"github.com/shopspring/decimal"
)

func expectRows(t *testing.T, db *sql.DB, query, want string) {
	t.Helper()
	var got string
	if err := db.QueryRow("SELECT toString(groupArray(tuple(*))) FROM (" + query + ")").Scan(&got); err != nil || got != want {
		t.Errorf("%s\ngot  %s, %v\nwant %s", query, got, err, want)
	}
}

func prepareBatch(t *testing.T, conn driver.Conn, insert string, options ...driver.PrepareBatchOption) driver.Batch {
	t.Helper()
	batch, err := conn.PrepareBatch(t.Context(), insert, options...)
	check(t, err)
	return batch
}

func TestEachWayToInsertMakesOnePart(t *testing.T) {
	conn, db := open(t, nil)
	ctx := t.Context()
	check(t, conn.Exec(ctx, "CREATE TABLE t (n UInt8, s String, d String DEFAULT upper(s)) ENGINE = MergeTree ORDER BY n"))

	rows := prepareBatch(t, conn, "INSERT INTO t (s, n) VALUES (?, ?)")
	check(t, rows.Append("a", uint8(1)))
	check(t, rows.Flush())
	check(t, rows.Append("b", uint8(2)))
	check(t, rows.Send())

	structs := prepareBatch(t, conn, "INSERT INTO t", driver.WithReleaseConnection())
	check(t, structs.AppendStruct(&struct {
		N uint8  `ch:"n"`
		S string `ch:"s"`
		D string `ch:"d"`
	}{3, "c", "given"}))
	check(t, structs.Send())

	aborted := prepareBatch(t, conn, "INSERT INTO t (n)")
	check(t, aborted.Append(uint8(99)))
	check(t, aborted.Abort())

	columns := prepareBatch(t, conn, "INSERT INTO t (n) SETTINGS async_insert = 1")
	check(t, columns.Column(0).Append([]uint8{4, 5, 6}))
	check(t, columns.Send())

	check(t, conn.Exec(ctx, "INSERT INTO t (n, s) VALUES (?, ?)", 7, "it's"))
	check(t, conn.Exec(clickhouse.Context(ctx, clickhouse.WithAsync(false)), "INSERT INTO t (n) FORMAT CSV 8"))
	check(t, conn.AsyncInsert(ctx, "INSERT INTO t (n) VALUES ($1)", true, 9)) //nolint:staticcheck // programs still call it

	expectRows(t, db, "SELECT n, d FROM t ORDER BY n", `[(1,'A'),(2,'B'),(3,'given'),(4,''),(5,''),(6,''),(7,'IT\'S'),(8,''),(9,'')]`)
	expectRows(t, db, "SELECT rows FROM system.parts WHERE table = 't' ORDER BY min_block_number", "[(2),(1),(3),(1),(1),(1)]")
}

func TestBatchesCarryEveryKindOfType(t *testing.T) {
	conn, db := open(t, nil)
	object := clickhouse.NewJSON()
	object.SetValueAtPath("a.b", int64(1))
	for _, c := range []struct {
		typ   string
		value any
		want  string
	}{
		{"LowCardinality(Nullable(String))", "a", "'a'"},
		{"Nullable(Int32)", nil, "NULL"},
		{"Array(LowCardinality(String))", []string{"a", "a"}, "['a','a']"},
		{"Map(LowCardinality(String), Array(UInt8))", map[string][]uint8{"k": {1}}, "{'k':[1]}"},
		{"Tuple(a Bool, b FixedString(2))", []any{true, "xy"}, "(true,'xy')"},
		{"DateTime64(3, 'Asia/Tokyo')", time.UnixMilli(1700000000123), "'2023-11-15 07:13:20.123'"},
		{"DateTime", time.Unix(1700000000, 0), "'2023-11-14 22:13:20'"},
		{"Decimal(38, 2)", decimal.RequireFromString("-1.25"), "-1.25"},
		{"Enum8('a' = 1, 'b' = 2)", "b", "'b'"},
		{"UUID", uuid.MustParse("01234567-89ab-cdef-0123-456789abcdef"), "'01234567-89ab-cdef-0123-456789abcdef'"},
		{"IPv6", netip.MustParseAddr("2001:db8::1"), "'2001:db8::1'"},
		{"SimpleAggregateFunction(sum, UInt64)", uint64(7), "7"},
		{"Variant(Int64, String)", "v", "'v'"},
		{"Dynamic", int64(5), "5"},
		{"JSON", `{"a":{"b":1}}`, `'{"a":{"b":1}}'`},
		{"Array(Dynamic)", []clickhouse.Dynamic{clickhouse.NewDynamic("s"), clickhouse.NewDynamic(nil), clickhouse.NewDynamic(true)}, "['s',NULL,true]"},
		{"Nullable(JSON)", nil, "NULL"},
		{"JSON", object, `'{"a":{"b":1}}'`},
		{"JSON(a.b UInt8)", map[string]any{"a": map[string]any{"b": uint8(1)}, "c": "x"}, `'{"a":{"b":1},"c":"x"}'`},
	} {
		t.Run(c.typ, func(t *testing.T) {
			check(t, conn.Exec(t.Context(), "CREATE OR REPLACE TABLE t (v "+c.typ+") ENGINE = MergeTree ORDER BY ()"))
			batch := prepareBatch(t, conn, "INSERT INTO t")
			check(t, batch.Append(c.value))
			check(t, batch.Append(c.value))
			check(t, batch.Send())
			expectRows(t, db, "SELECT v FROM t", "[("+c.want+"),("+c.want+")]")
		})
	}
}

func TestAFailedBatchSaysWhy(t *testing.T) {
	conn, db := open(t, nil)
	check(t, conn.Exec(t.Context(), "CREATE TABLE t (n UInt8, CONSTRAINT small CHECK n < 5) ENGINE = MergeTree ORDER BY n"))
	batch := prepareBatch(t, conn, "INSERT INTO t")
	check(t, batch.Append(uint8(5)))
	_, unknown := conn.PrepareBatch(t.Context(), "INSERT INTO t (m)")
	for words, err := range map[string]error{"small": batch.Send(), `unknown column "m"`: unknown, "has no rows": conn.Exec(t.Context(), "INSERT INTO t")} {
		if err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
	expectRows(t, db, "SELECT count() FROM t", "[(0)]")
}

package mergetreetest_test

import (
	"database/sql"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/mergetree/mergetree/mergetreetest"
)

// BenchmarkFixture makes a table of 1,000 rows, opens it, queries it and closes it.
func BenchmarkFixture(b *testing.B) {
	const table = `CREATE TABLE orders (id UInt64, at DateTime, city LowCardinality(String), total Decimal(9, 2), tags Array(String))
		ENGINE = MergeTree PARTITION BY toYYYYMM(at) ORDER BY (city, id);`
	type order struct {
		ID    int
		At    time.Time
		City  string
		Total float64
		Tags  []string
	}
	var orders []order
	var values []string
	for i := range 1000 {
		o := order{i, time.Unix(1735689600+int64(i)*60, 0).UTC(), fmt.Sprint("city", i%10), 1.25, []string{"a", "b"}}
		orders = append(orders, o)
		values = append(values, fmt.Sprintf("(%d, '%s', '%s', 1.25, ['a', 'b'])", o.ID, o.At.Format(time.DateTime), o.City))
	}
	run := func(name, insert string, options ...mergetreetest.Option) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				t := &standIn{}
				var rows int
				err := mergetreetest.Open(t, table+insert, options...).QueryRow("SELECT count() FROM orders WHERE city = 'city3' AND total > 1").Scan(&rows)
				if t.finish(); err != nil || rows != 100 {
					b.Fatalf("got %d rows, %v", rows, err)
				}
			}
		})
	}
	run("Values", "INSERT INTO orders VALUES "+strings.Join(values, ", "))
	run("Select", "INSERT INTO orders SELECT number, 1735689600 + number * 60, concat('city', toString(number % 10)), 1.25, ['a', 'b'] FROM numbers(1000)")
	run("Structs", "", mergetreetest.Rows("orders", orders))
}

// fiftyMigrations makes ten tables, each with a row, a materialized view and three ALTERs.
func fiftyMigrations() mergetreetest.Option {
	var files []string
	for i := range 50 {
		step := [...]string{
			`CREATE TABLE t# (id UInt64, at DateTime CODEC(Delta, ZSTD), kind LowCardinality(String), tags Map(String, String), total Decimal(18, 2))
				ENGINE = ReplacingMergeTree PARTITION BY toYYYYMM(at) ORDER BY (kind, id); INSERT INTO t# (id) VALUES (1)`,
			"ALTER TABLE t# ADD COLUMN country FixedString(2) DEFAULT 'XX' AFTER kind",
			"ALTER TABLE t# ADD INDEX by_country country TYPE set(100) GRANULARITY 4",
			`CREATE MATERIALIZED VIEW daily# ENGINE = AggregatingMergeTree ORDER BY day
				AS SELECT toDate(at) AS day, uniqState(id) AS users FROM t# GROUP BY day`,
			"ALTER TABLE t# MODIFY COLUMN total Decimal(38, 2)",
		}[i/10]
		files = append(files, fmt.Sprintf("%d_step.up.sql", i+1), strings.ReplaceAll(step, "#", fmt.Sprint(i%10)))
	}
	return mergetreetest.Migrations(folderOf(files...))
}

// BenchmarkMigrated opens a fixture of 50 migrations, queries it and closes it.
func BenchmarkMigrated(b *testing.B) {
	migrations := fiftyMigrations()
	template := mergetreetest.NewTemplate("", migrations)
	template.Dir(b)
	run := func(name string, open func(testing.TB) *sql.DB) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				t := &standIn{}
				var country string
				err := open(t).QueryRow("SELECT country FROM t9").Scan(&country)
				if t.finish(); err != nil || country != "XX" {
					b.Fatalf("got %q, %v", country, err)
				}
			}
		})
	}
	run("Anew", func(t testing.TB) *sql.DB { return mergetreetest.Open(t, "", migrations) })
	run("Copy", func(t testing.TB) *sql.DB { return template.Open(t) })
}

package mergetreetest_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/mergetree/mergetree/mergetreetest"
)

// BenchmarkFixture makes a table of 1,000 rows, opens it, queries it and removes it.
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

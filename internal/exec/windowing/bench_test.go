package windowing_test

import (
	"fmt"
	"testing"

	"github.com/mergetree/mergetree/internal/testkit/sqltest"
)

// BenchmarkPartitions ranks two million rows that come in no order.
func BenchmarkPartitions(b *testing.B) {
	db := sqltest.Open(b, "")
	for _, partitions := range []int{1, 10, 100_000} {
		for _, settings := range []string{"max_threads = 1", "max_threads = 2", "max_memory_usage = 16000000"} {
			query := fmt.Sprintf(`SELECT max(r) FROM (SELECT rank() OVER (PARTITION BY intHash32(number) %% %d ORDER BY intHash64(number)) AS r
				FROM numbers(2000000)) SETTINGS %s`, partitions, settings)
			b.Run(fmt.Sprint(partitions, "/", settings), func(b *testing.B) {
				for b.Loop() {
					db.Text(query)
				}
			})
		}
	}
}

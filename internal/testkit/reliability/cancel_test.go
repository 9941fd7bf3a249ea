package reliability

import (
	"context"
	"database/sql"
	"errors"
	"testing"
	"time"
)

// endless queries each keep one operator busy for hours.
var endless = map[string]string{
	"filter":       "SELECT number FROM numbers(1e15) WHERE number % 2 = 3",
	"aggregate":    "SELECT sum(number) FROM numbers(1e15)",
	"group by":     "SELECT number, count() FROM numbers(1e15) GROUP BY number",
	"distinct":     "SELECT count() FROM (SELECT DISTINCT number FROM numbers(1e15))",
	"sort":         "SELECT number FROM numbers(1e15) ORDER BY -number",
	"top":          "SELECT number FROM numbers(1e15) ORDER BY -number LIMIT 10",
	"offset":       "SELECT number FROM numbers(1e15) LIMIT 1 OFFSET 1e14",
	"limit by":     "SELECT count() FROM (SELECT number FROM numbers(1e15) LIMIT 1 BY number % 2)",
	"join build":   "SELECT count() FROM numbers(10) a JOIN numbers(1e15) b USING number",
	"join fan-out": "SELECT sum(a.number * b.number) FROM numbers(1e15) a JOIN numbers(100000) b ON a.number % 1 = b.number % 1",
	"join miss":    "SELECT count() FROM numbers(1e15) a JOIN numbers(100000) b ON a.number % 1 = b.number % 1 AND sin(a.number + b.number) = 2",
	"cross join":   "SELECT sum(a.id * b.number * c.number) FROM wide a, numbers(100000) b, numbers(100000) c",
	"array join":   "SELECT sum(x * y * z) FROM numbers(1) ARRAY JOIN range(100000) AS x ARRAY JOIN range(10000) AS y ARRAY JOIN range(10000) AS z",
	"window":       "SELECT sum(u) FROM (SELECT uniqExact(number) OVER (ORDER BY number ROWS BETWEEN 50000 PRECEDING AND 50000 FOLLOWING) AS u FROM numbers(200000))",
	"fill":         "SELECT count() FROM (SELECT number FROM numbers(1) ORDER BY number WITH FILL TO 1e15)",
	"intersect":    "SELECT count() FROM (SELECT * FROM numbers(1e15) EXCEPT SELECT * FROM numbers(10))",
	"subquery":     "SELECT (SELECT sum(number) FROM numbers(1e15))",
	"folding":      "SELECT " + joined(20_000, "arraySum(x -> x %% 7, range(1000000 + %[1]d))", ", "),
}

// cancelled runs a query for a while, and returns how long it then took to stop.
func cancelled(t testing.TB, db *sql.DB, query string, after time.Duration) time.Duration {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	done := make(chan error, 1)
	go func() {
		_, err := ask(ctx, db, query)
		done <- err
	}()
	time.Sleep(after)
	cancel()
	start := time.Now()
	select {
	case err := <-done:
		if !errors.Is(err, context.Canceled) {
			t.Errorf("got %.300v, want context.Canceled", err)
		}
	case <-time.After(20 * time.Second):
		t.Error("the query did not stop")
	}
	return time.Since(start)
}

func TestEveryOperatorCanBeCancelled(t *testing.T) {
	db := openParts(t)
	for name, query := range endless {
		t.Run(name, func(t *testing.T) { cancelled(t, db, query, 15*time.Millisecond) })
	}
}

func BenchmarkCancellation(b *testing.B) {
	db := openParts(b)
	for name, query := range endless {
		b.Run(name, func(b *testing.B) {
			var worst time.Duration
			for b.Loop() {
				worst = max(worst, cancelled(b, db, query, 500*time.Millisecond))
			}
			b.ReportMetric(worst.Seconds()*1000, "ms-to-stop")
		})
	}
}

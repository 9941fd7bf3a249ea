package window_test

import (
	"testing"

	"github.com/mergetree/mergetree/internal/testkit/sqltest"
)

// BenchmarkWindow includes sorting a million rows that are in order already.
func BenchmarkWindow(b *testing.B) {
	db := sqltest.Open(b, "")
	for name, call := range map[string]string{
		"row_number": "row_number() OVER (ORDER BY number)",
		"tiny":       "sum(number) OVER (PARTITION BY intDiv(number, 3) ORDER BY number)",
		"growing":    "sum(number) OVER (ORDER BY number)",
		"sliding":    "avg(number) OVER (ORDER BY number ROWS 6 PRECEDING)",
		"wide":       "sum(number) OVER (ORDER BY number ROWS 5000 PRECEDING)",
		"shrinking":  "min(number) OVER (ORDER BY number ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING)",
		"decimals":   "max(toNullable(toDecimal128(number, 2))) OVER (PARTITION BY intDiv(number, 30) ORDER BY number)",
		"lag":        "lag(number) OVER (PARTITION BY intDiv(number, 100) ORDER BY number)",
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, _, err := db.Run("SELECT max(x) FROM (SELECT "+call+" AS x FROM numbers(1000000))", "TSV"); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

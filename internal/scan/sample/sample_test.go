package sample_test

import (
	"math"
	"regexp"
	"strconv"
	"testing"

	"github.com/mergetree/mergetree/internal/testkit/sqltest"
)

func TestDistinctValuesAreEstimated(t *testing.T) {
	db := sqltest.Open(t, "testdata/figures.zip")
	estimate := regexp.MustCompile(`Aggregate by \w+ \(estimated rows (\d+)`)
	// The statistics that ClickHouse stored are much closer than a sample can be.
	for table, tolerance := range map[string]float64{"merged": 0.05, "fresh": 0.7} {
		for column, want := range map[string]float64{"k": 4000, "few": 6, "some": 1500} {
			plan := db.Text("EXPLAIN ANALYZE SELECT " + column + " FROM " + table + " GROUP BY 1")
			got, _ := strconv.ParseFloat(estimate.FindStringSubmatch(plan)[1], 64)
			if math.Abs(got-want) > tolerance*want {
				t.Errorf("%s.%s: got %v, want about %v", table, column, got, want)
			}
		}
	}
}

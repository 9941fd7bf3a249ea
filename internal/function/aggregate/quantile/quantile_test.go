package quantile

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/mergetree/mergetree/internal/function/aggregate/sketch"
)

func TestMergedSummariesAreCloseAndSmall(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var digest TDigest
	sample, bins := Reservoir{Random: sketch.NewRandom(1)}, NewDDSketch(0.01)
	for part, count := range []int{20000, 60000, 20000} { // evenly over 0 to 1, a range each
		rows := &sketch.Rows{X: make([]float64, count)}
		for i := range rows.X {
			rows.X[i] = []float64{0, 0.2, 0.8}[part] + r.Float64()*float64(count)/100000
		}
		var partDigest TDigest
		partSample, partBins := Reservoir{Random: sketch.NewRandom(1)}, NewDDSketch(0.01)
		partDigest.Add(rows, 0, count)
		partSample.Add(rows, 0, count)
		partBins.Add(rows, 0, count)
		digest.Merge(&partDigest)
		sample.Merge(&partSample)
		bins.Merge(&partBins)
	}
	levels, results := []float64{0.01, 0.3, 0.9}, make([]float64, 9)
	digest.Quantiles(results, levels)
	sample.Quantiles(results[3:], levels)
	bins.Quantiles(results[6:], levels)
	for i, result := range results {
		if math.Abs(result-levels[i%3]) > 0.02 {
			t.Errorf("result %d is %g, want about %g", i, result, levels[i%3])
		}
	}
	if bytes := max(digest.Bytes(), sample.Bytes(), bins.Bytes()); bytes > 100<<10 {
		t.Errorf("a summary takes %d bytes", bytes)
	}
}

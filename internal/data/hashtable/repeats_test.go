package hashtable

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/mergetree/mergetree/internal/data/vector"
)

func TestCodedColumnsKeepTheirRows(t *testing.T) {
	const rows = 3000
	r := rand.New(rand.NewPCG(1, 2))
	near, low, runs, spread := make([]int16, rows), make([]int64, rows), make([]float64, rows), make([]uint64, rows)
	few, many := make([]string, rows), make([]string, rows)
	for i := range rows {
		near[i], low[i], spread[i] = int16(r.IntN(200)-100), math.MinInt64+r.Int64N(9), r.Uint64()
		runs[i] = math.Copysign(float64(i/40), float64(i/4%2)-0.5) // with both zeros
		few[i], many[i] = fmt.Sprint("page/", r.IntN(1<<r.IntN(12))), fmt.Sprint(r.Uint64())
	}
	for name, c := range map[string]struct {
		column vector.Vector
		coded  bool
	}{
		"near": {vector.Of(near...), true}, "low": {vector.Of(low...), true}, "runs": {vector.Of(runs...), true},
		"spread": {vector.Of(spread...), false}, "few": {vector.OfStrings(few...), true}, "many": {vector.OfStrings(many...), false},
	} {
		dict := CodeStrings(nil, c.column)
		if (dict != nil) != c.coded || dict != nil && dict.Values.Len() > rows/2 {
			t.Fatalf("%s: coded as %v", name, dict)
		}
		for i := 0; dict != nil && i < rows; i++ {
			if string(vector.AppendKey(nil, dict, i)) != string(vector.AppendKey(nil, c.column, i)) {
				t.Fatalf("%s: row %d has changed", name, i)
			}
		}
	}
}

package keyfilter

import (
	"math/rand/v2"
	"testing"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

func TestPassesItsValuesAndFewOthers(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		spread := []int64{5, 1000, 1 << 40}[seed%3]
		values, nulls, present := make([]int64, 1+random.IntN(20000)>>(seed%8)), []uint8{}, map[int64]bool{}
		for i := range values {
			values[i], nulls = random.Int64N(spread)-spread/2, append(nulls, uint8(random.IntN(10)/9))
			present[values[i]] = present[values[i]] || nulls[i] == 0
		}
		filter := New(nil, nil, types.Nullable(types.Int64), &vector.Nullable{Nulls: nulls, Values: vector.Of(values...)}, false)
		for i, passed := range filter.Test(nil, vector.Of(values...), nil) {
			if present[values[i]] && passed == 0 {
				t.Fatalf("seed %d: %d does not pass", seed, values[i])
			}
		}
		narrow, live, wrong := make([]int16, 2000), make([]uint8, 2000), 0
		for i := range narrow {
			narrow[i], live[i] = int16(i-1000), uint8(random.IntN(1+int(seed%5))+1)/uint8(1+seed%5)
		}
		for i, passed := range filter.Test(nil, vector.Of(narrow...), live) {
			switch want := present[int64(narrow[i])]; {
			case live[i] == 0:
			case want && passed == 0:
				t.Fatalf("seed %d: the Int16 %d does not pass", seed, narrow[i])
			case !want && passed != 0:
				wrong++
			}
		}
		if _, exact := filter.set.(*bitmap); wrong > 60 || exact && wrong > 0 {
			t.Errorf("seed %d: %d other values pass", seed, wrong)
		}
	}
}

func TestNullPassesOnlyIfItCanMatch(t *testing.T) {
	column := &vector.Nullable{Nulls: []uint8{0, 1}, Values: vector.OfStrings("a", "a")}
	for _, nullSafe := range []bool{false, true} {
		mask := New(nil, nil, types.Nullable(types.String), column, nullSafe).Test(nil, column, nil)
		if mask[0] == 0 || (mask[1] != 0) != nullSafe {
			t.Errorf("with nullSafe %t the mask is %v", nullSafe, mask)
		}
	}
}

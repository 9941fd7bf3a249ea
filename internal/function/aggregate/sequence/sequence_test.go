package sequence

import (
	"math"
	"testing"
)

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"", "(?1).*(?2)", "(?1)(?t>=2).(?t<0)", "(?0)", "(?t"} {
		f.Add(seed)
	}
	times, conditions := []uint64{1, 2, 2, 5, 9}, []uint32{1, 2, 3, 1, 2}
	f.Fuzz(func(t *testing.T, text string) {
		pattern, err := Parse(text, 2)
		if err != nil {
			return
		}
		count := pattern.Count(times, conditions, math.MaxUint64)
		if count > uint64(len(times)) || count > 0 && !pattern.Matches(times, conditions) {
			t.Errorf("%q matches %d times", text, count)
		}
	})
}

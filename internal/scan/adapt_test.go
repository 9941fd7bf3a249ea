package scan

import (
	"testing"
	"time"
)

func TestAdapt(t *testing.T) {
	measured := func(rows, passed int, elapsed time.Duration) meter {
		return meter{rows: rows, tested: rows, passed: passed, elapsed: elapsed}
	}
	weak, strong := measured(sampleRows, sampleRows*9/10, time.Millisecond), measured(sampleRows, 10, time.Millisecond)
	for _, c := range []struct {
		name          string
		first, second stage
		fallible      bool
		swapped       bool
	}{
		{"more selective", stage{movable: true, meter: weak}, stage{movable: true, meter: strong}, false, true},
		{"less selective", stage{movable: true, meter: strong}, stage{movable: true, meter: weak}, false, false},
		{"too costly", stage{movable: true, meter: weak}, stage{movable: true, meter: measured(sampleRows, 10, time.Second)}, false, false},
		{"too few rows", stage{movable: true, meter: weak}, stage{movable: true, meter: measured(100, 0, 1)}, false, false},
		{"can fail", stage{movable: true, meter: weak}, stage{meter: strong}, false, false},
		{"behind one that can fail", stage{meter: weak}, stage{movable: true, meter: strong}, false, false},
		{"a column can fail", stage{movable: true, meter: weak}, stage{movable: true, meter: strong}, true, false},
	} {
		r := &Reader{chain: []*stage{&c.first, &c.second, {}}, columns: &partColumns{fallible: c.fallible}}
		if r.adapt(0); (r.chain[0] == &c.second) != c.swapped {
			t.Errorf("%s: swapped = %t", c.name, !c.swapped)
		}
	}
}

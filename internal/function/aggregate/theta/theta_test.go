package theta

import (
	"encoding/binary"
	"math"
	"testing"

	"github.com/mergetree/mergetree/internal/function/aggregate/sketch"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
)

func ofRange(from, to uint64) *Sketch {
	s, word := New(), make([]byte, 8)
	rows := &sketch.Rows{Words: make([]uint64, 1)}
	for n := from; n < to; n++ {
		binary.LittleEndian.PutUint64(word, n)
		rows.Words[0] = Hash(word)
		s.Add(rows, 0, 1)
	}
	return &s
}

// The build of ClickHouse that records our answers has no uniqTheta, so this figure is not a recorded one.
// It holds the hash and the estimator steady.
func TestEstimateOfTenMillion(t *testing.T) {
	if got := ofRange(0, 1e7).Estimate(); got != 10094819 {
		t.Errorf("got %d", got)
	}
}

func TestSetOperationsOnStoredSketches(t *testing.T) {
	stored := func(s *Sketch) *Sketch {
		var r wire.Reader
		read := New()
		r.Reset(s.Append(nil))
		if read.Read(&r); r.Err() != nil || len(r.Rest()) > 0 {
			t.Fatalf("%v, with %d bytes left", r.Err(), len(r.Rest()))
		}
		return &read
	}
	for _, unit := range []uint64{0, 1, 100, 20000} {
		for units, combine := range map[uint64]func(x, y *Sketch){4: (*Sketch).Merge, 1: (*Sketch).Intersect, 2: (*Sketch).Subtract} {
			x := stored(ofRange(0, 3*unit))
			combine(x, stored(ofRange(2*unit, 4*unit)))
			if got, want := float64(stored(x).Estimate()), float64(units*unit); math.Abs(got-want) > math.Floor(want/1000)*80 {
				t.Errorf("got %g, want about %g", got, want)
			}
		}
	}
}

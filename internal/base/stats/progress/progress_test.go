package progress

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mergetree/mergetree/internal/base/stats"
)

func TestReportsAreSpacedAndEndWithStop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var got []Progress
		var fetches stats.Fetches
		fetches.Bytes.Store(9)
		m := Start(Listen(t.Context(), func(p Progress) { got = append(got, p) }), &fetches)
		m.Expect(10)
		for range 8 {
			m.Advance(1, 100)
			time.Sleep(30 * time.Millisecond)
		}
		m.Stop()
		m.Advance(1, 100)
		time.Sleep(time.Second)
		m.Stop()
		if want := []Progress{{4, 10, 400, 9}, {7, 10, 700, 9}, {8, 10, 800, 9}}; !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestNoMeterWithoutListener(t *testing.T) {
	if m := Start(t.Context(), nil); m != nil {
		t.Errorf("got %v", m)
	}
}

package progress

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestReportsAreSpacedAndEndWithStop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var got []Progress
		m := Start(Listen(t.Context(), func(p Progress) { got = append(got, p) }))
		m.Expect(10)
		for range 8 {
			m.Advance(1, 100)
			time.Sleep(30 * time.Millisecond)
		}
		m.Stop()
		m.Advance(1, 100)
		time.Sleep(time.Second)
		m.Stop()
		if want := []Progress{{4, 10, 400}, {7, 10, 700}, {8, 10, 800}}; !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestNoMeterWithoutListener(t *testing.T) {
	if m := Start(t.Context()); m != nil {
		t.Errorf("got %v", m)
	}
}

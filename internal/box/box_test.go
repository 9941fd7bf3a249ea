package box

import (
	"database/sql/driver"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/mergetree/mergetree/internal/guardpage"
)

func sample(tb testing.TB, rows int) (offsets []int, data []byte) {
	offsets = []int{0}
	for i := range rows {
		offsets = append(offsets, offsets[i]+(rows-1-i)%23)
	}
	data = guardpage.AtEnd(guardpage.New(tb, offsets[rows]+1), make([]byte, offsets[rows]))
	for i := range data {
		data[i] = byte(i * 7)
	}
	return guardpage.AtEnd(guardpage.New(tb, 8*len(offsets)), offsets), data
}

func TestStringsOutliveTheirSourceAndColumn(t *testing.T) {
	for _, rows := range []int{0, 1, 2, 9, 24, 500, 4096, 6001, 9002} {
		offsets, data := sample(t, rows)
		column, want := Strings(offsets, data), plainStrings(offsets, data)
		var kept []string
		for i := range rows {
			kept = append(kept, column.At(i).(string))
		}
		clear(data)
		runtime.GC()
		Strings(offsets, data) // would reuse the block, had it been freed
		for i := range rows {
			if kept[i] != want[i] {
				t.Fatalf("row %d of %d: got %q, want %q", i, rows, kept[i], want[i])
			}
		}
	}
}

func TestValuesAgreeWithOrdinaryBoxing(t *testing.T) {
	numbers, times := []int16{-1, 300}, []time.Time{time.Unix(1, 2), time.Unix(3, 4).UTC()}
	boxedNumbers, boxedTimes := Values(numbers), Values(times)
	for i := range 2 {
		if boxedNumbers.At(i) != plainValues(numbers)[i] || boxedTimes.At(i) != plainValues(times)[i] {
			t.Errorf("row %d: got %v and %v", i, boxedNumbers.At(i), boxedTimes.At(i))
		}
	}
}

func BenchmarkStrings(b *testing.B) {
	offsets, data := sample(b, 8192)
	b.Run("block", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			Strings(offsets, data)
		}
	})
	b.Run("plain", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			plainStrings(offsets, data)
		}
	})
}

func TestTableGivesItsRowsAndNoMore(t *testing.T) {
	table := NewTable([]Column{Values([]int8{-1, 2}), Strings([]int{0, 2, 2}, []byte("ab"))}, 2)
	row := make([]driver.Value, 2)
	for i, want := range [][]driver.Value{{int8(-1), "ab"}, {int8(2), ""}} {
		if !table.Row(row, uint(i)) || !slices.Equal(row, want) {
			t.Errorf("row %d: got %v, want %v", i, row, want)
		}
	}
	if table.Row(row, 2) || new(Table).Row(row, 0) {
		t.Error("got a row past the end")
	}
}

package box

import (
	"database/sql/driver"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/mergetree/mergetree/internal/testkit/guardpage"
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
		column, want := Strings(offsets, data), plainStrings(offsets, data, nil)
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

func TestChosenStringsInPlace(t *testing.T) {
	for _, count := range []int{1, 2, 500, 4096, 6001} {
		offsets, data := sample(t, count)
		rows := guardpage.AtEnd(guardpage.New(t, 4*count), make([]uint32, count))
		for i := range rows {
			rows[i] = uint32((count - 1 + i*7) % count)
		}
		block := slices.Concat(make([]byte, 16*count), data, []byte{0})
		column, want := StringsInPlace(block[:16*count], offsets, block[16*count:], rows), plainStrings(offsets, data, rows)
		for i := range rows {
			if got := column.At(i); got != want[i] {
				t.Fatalf("row %d of %d: got %q, want %q", i, count, got, want[i])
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
	b.Run("in place", func(b *testing.B) {
		block, rows := slices.Concat(make([]byte, 16*8192), data, []byte{0}), make([]uint32, 8192)
		for b.Loop() {
			StringsInPlace(block[:16*8192], offsets, block[16*8192:], rows)
		}
	})
	b.Run("plain", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			plainStrings(offsets, data, nil)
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

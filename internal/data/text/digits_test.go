package text

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

func TestDigitsAgreeWithTheStandardLibrary(t *testing.T) {
	numbers, random := []uint64{math.MaxUint64, math.MaxInt64, 1 << 63}, rand.New(rand.NewPCG(1, 2))
	for x := range uint64(10_000) {
		numbers = append(numbers, x, x*10_001, random.Uint64()>>(x%64))
	}
	for power := uint64(1); power < 1e19; power *= 10 {
		numbers = append(numbers, power*10-1, power*10)
	}
	for i, x := range numbers {
		if got := string(appendUnsigned([]byte("a"), x)); got != "a"+strconv.FormatUint(x, 10) {
			t.Fatalf("%d gave %s", x, got)
		}
		if got := string(appendSigned(nil, -int64(x))); got != strconv.FormatInt(-int64(x), 10) {
			t.Fatalf("%d gave %s", -int64(x), got)
		}
		if width := 1 + i%30; string(AppendPadded(nil, int64(x>>1), width)) != fmt.Sprintf("%0*d", width, x>>1) {
			t.Fatalf("%d in a width of %d gave %s", x>>1, width, AppendPadded(nil, int64(x>>1), width))
		}
	}
}

func BenchmarkDigits(b *testing.B) {
	for name, write := range map[string]func([]byte, uint64) []byte{
		"own": appendUnsigned, "strconv": func(dst []byte, x uint64) []byte { return strconv.AppendUint(dst, x, 10) },
	} {
		b.Run(name, func(b *testing.B) {
			for x, dst := uint64(1), make([]byte, 32); b.Loop(); x *= 0x9e3779b97f4a7c15 {
				write(dst[:0], x>>(x>>59))
			}
		})
	}
}

func TestWriteIntegersEqualsStrconv(t *testing.T) {
	random, values := rand.New(rand.NewPCG(1, 2)), []int64{0, math.MinInt64, math.MaxInt64, 1e8, 1e16, 1e16 - 1}
	for range 5000 {
		values = append(values, int64(random.Uint64())>>random.IntN(64))
	}
	texts := WriteIntegers(nil, vector.Of(values...))
	for i, value := range values {
		unsigned := WriteIntegers(nil, vector.Of(uint64(value)))
		if string(texts.At(i)) != strconv.FormatInt(value, 10) || string(unsigned.Data) != strconv.FormatUint(uint64(value), 10) {
			t.Fatalf("%d: got %s and %s", value, texts.At(i), unsigned.Data)
		}
	}
}

func TestShortcutsForNumbersEqualStrconv(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 20000 {
		s := strconv.AppendUint(nil, random.Uint64()>>random.IntN(64), 10)
		if random.IntN(2) == 0 {
			s[random.IntN(len(s))] = "../:\xff0"[random.IntN(6)]
		}
		whole, err := parseInteger(s, types.UInt64)
		if want, wantErr := strconv.ParseUint(string(s), 10, 64); (err == nil) != (wantErr == nil) || err == nil && uint64(whole) != want {
			t.Fatalf("%q: got %d, %v", s, whole, err)
		}
		x, err := ParseFloat(s, 64)
		if want, wantErr := strconv.ParseFloat(string(s), 64); (err == nil) != (wantErr == nil) || x != want {
			t.Fatalf("%q: got %v, %v", s, x, err)
		}
	}
}

func TestShortDecimalsAreWrittenAsStrconvDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 50000 {
		x := float64(1+random.Int64N(1e16)>>random.IntN(54)) / math.Pow10(random.IntN(7)) * float64(1-2*random.IntN(2))
		if got, want := AppendFloat(nil, x, 64), strconv.FormatFloat(x, 'f', -1, 64); string(got) != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
}

func TestWriteDateTimesEqualsAppendDateTime(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	zone, err := calendar.LoadZone("America/St_Johns")
	if err != nil {
		t.Fatal(err)
	}
	for scale := range 10 {
		ticks := make([]int64, 500)
		for i := range ticks {
			ticks[i] = int64(random.Uint64()) >> random.IntN(64)
		}
		got := WriteDateTimes(nil, ticks, scale, zone)
		for i, tick := range ticks {
			if want := AppendDateTime(nil, tick, scale, zone); string(got.At(i)) != string(want) {
				t.Fatalf("got %s, want %s", got.At(i), want)
			}
		}
	}
}

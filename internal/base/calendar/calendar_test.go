package calendar

import (
	"math/rand/v2"
	"testing"
	"time"
)

func TestCivilAgreesWithPackageTime(t *testing.T) {
	for days := int64(-800_000); days < 3_000_000; days += 37 {
		year, month, day := Civil(days)
		if y, m, d := time.Unix(days*SecondsPerDay, 0).UTC().Date(); year != y || month != int(m) || day != d || Days(year, month, day) != days {
			t.Fatalf("day %d: got %d-%d-%d, want %d-%d-%d", days, year, month, day, y, m, d)
		}
	}
}

func TestOffsetAgreesWithPackageTime(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range []string{"UTC", "Europe/Paris", "America/Sao_Paulo", "Australia/Lord_Howe", "Etc/GMT+3"} {
		zone, err := LoadZone(name)
		if err != nil {
			t.Fatal(err)
		}
		for range 5000 {
			instant := firstInstant + random.Int64N(lastInstant-firstInstant)
			if _, want := time.Unix(instant, 0).In(zone.Location).Zone(); zone.Offset(instant) != int64(want) {
				t.Fatalf("%s at %d: got %d, want %d", name, instant, zone.Offset(instant), want)
			}
		}
	}
}

func TestInstantAtChangesOfOffset(t *testing.T) {
	paris, err := LoadZone("Europe/Paris")
	if err != nil {
		t.Fatal(err)
	}
	halfPastTwo := func(month, day int) int64 { return Days(2024, month, day)*SecondsPerDay + 9000 }
	for local, want := range map[int64]int64{halfPastTwo(3, 31): 1711845000, halfPastTwo(10, 27): 1729989000} {
		if got := paris.Instant(local); got != want {
			t.Errorf("local %d: got %d, want %d", local, got, want)
		}
	}
}

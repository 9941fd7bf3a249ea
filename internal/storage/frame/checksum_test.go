package frame

import (
	"math/rand/v2"
	"testing"

	"github.com/go-faster/city"

	"github.com/mergetree/mergetree/internal/testkit/guardpage"
)

func randomBytes(n int) []byte {
	b := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{}).Read(b)
	return b
}

func TestChecksumIsCityHash(t *testing.T) {
	data, arena := randomBytes(1000), guardpage.New(t, 1000)
	for n := range data {
		want := city.CH128(data[:n])
		if checksum(guardpage.AtEnd(arena, data[:n])) != want || checksum(guardpage.AtStart(arena, data[:n])) != want {
			t.Fatalf("wrong checksum of %d bytes", n)
		}
	}
}

func BenchmarkChecksum(b *testing.B) {
	const frame = 64 << 10
	data := randomBytes(256 << 20)
	for _, c := range []struct {
		name string
		hash func([]byte) city.U128
		span int
	}{
		{"cached/ours", checksum, frame}, {"cached/library", city.CH128, frame},
		{"memory/ours", checksum, len(data)}, {"memory/library", city.CH128, len(data)},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.SetBytes(frame)
			for at := 0; b.Loop(); at = (at + frame) % c.span {
				c.hash(data[at : at+frame])
			}
		})
	}
}

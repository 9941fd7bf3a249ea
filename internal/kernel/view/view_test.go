package view

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/mergetree/mergetree/internal/testkit/guardpage"
)

func agree[T Element](t *testing.T, data []byte) {
	t.Helper()
	got, want := Values[T](data), copyValues[T](data)
	if !slices.Equal(got, want) || !bytes.Equal(Bytes(got), copyBytes(want)) || !bytes.HasPrefix(data, Bytes(got)) {
		t.Errorf("%T views of %x differ from copies", got, data)
	}
}

func TestViewsAgreeWithCopies(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	guarded := guardpage.New(t, 100)
	for size := range 100 {
		data := guardpage.AtEnd(guarded, make([]byte, size))
		_, _ = random.Read(data)
		agree[uint8](t, data)
		agree[int16](t, data)
		agree[int](t, data)
		agree[[4]uint64](t, data)
		if String(data) != string(data) {
			t.Errorf("the string of %x differs", data)
		}
	}
}

func BenchmarkValues(b *testing.B) {
	data := make([]byte, 64<<10)
	for name, values := range map[string]func([]byte) []uint64{"view": Values[uint64], "copy": copyValues[uint64]} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				values(data)
			}
		})
	}
}

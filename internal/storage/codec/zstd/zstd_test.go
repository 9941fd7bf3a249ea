package zstd

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/mergetree/mergetree/internal/testkit/guardpage"
)

// columns are ways to append a row, which between them bring out each kind of block, literals and match.
var columns = map[string]func(b []byte, r *rand.Rand) []byte{
	"hex": func(b []byte, r *rand.Rand) []byte {
		return append(b, bytes.Repeat(fmt.Appendf(nil, "%016x", r.Uint64()), 1+r.IntN(3))...)
	},
	"text": func(b []byte, r *rand.Rand) []byte {
		words := []string{"search", "ticket", "gallery", "forum", "completed", "hit a timeout"}
		return fmt.Appendf(b, "%s request for /%s by user %d", words[r.IntN(6)], words[r.IntN(6)], r.IntN(5000))
	},
	"floats": func(b []byte, r *rand.Rand) []byte {
		return binary.LittleEndian.AppendUint64(b, math.Float64bits(math.Round(math.Pow(2000, r.Float64())*1000)/1000))
	},
	"codes":  func(b []byte, r *rand.Rand) []byte { return append(b, byte(r.ExpFloat64())) },
	"random": func(b []byte, r *rand.Rand) []byte { return binary.LittleEndian.AppendUint64(b, r.Uint64()) },
	"zeros":  func(b []byte, _ *rand.Rand) []byte { return append(b, 0) },
	"repeats": func(b []byte, r *rand.Rand) []byte {
		for range 1 + r.IntN(1<<r.IntN(16)) {
			b = append(b, byte(r.IntN(200)))
		}
		back := 1 + r.IntN(min(len(b), 1<<r.IntN(20)))
		for range r.IntN(1 << r.IntN(16)) {
			b = append(b, b[len(b)-back])
		}
		return b
	},
}

func column(name string, size int) (b []byte) {
	for r := rand.New(rand.NewPCG(1, uint64(size))); len(b) < size; {
		b = columns[name](b, r)
	}
	return b[:size]
}

func encoders(tb testing.TB) (all []*zstd.Encoder) {
	for _, level := range []zstd.EncoderLevel{zstd.SpeedFastest, zstd.SpeedBetterCompression} {
		e, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(level), zstd.WithEncoderConcurrency(1),
			zstd.WithEncoderCRC(level == zstd.SpeedFastest), zstd.WithAllLitEntropyCompression(true))
		if err != nil {
			tb.Fatal(err)
		}
		all = append(all, e)
	}
	return all
}

// guarded runs our decoder alone, with a guard page after its source and after what it may scribble on.
type guarded struct {
	decoder
	dst, src guardpage.Arena
}

func newGuarded(tb testing.TB) *guarded {
	if !haveKernels() && usesAssembly {
		tb.Skip("the CPU lacks AVX2")
	}
	return &guarded{dst: guardpage.New(tb, 1<<20), src: guardpage.New(tb, 1<<20)}
}

func (g *guarded) decode(src []byte, size, needed int) ([]byte, bool) {
	dst := guardpage.AtEnd(g.dst, make([]byte, size+Scribble))[:size]
	return dst[:needed], g.decodeFrame(dst, guardpage.AtEnd(g.src, src), needed)
}

func TestOurDecoderTakesWhatTheLibraryWrites(t *testing.T) {
	g := newGuarded(t)
	for _, e := range encoders(t) {
		for name := range columns {
			for _, size := range []int{1, 40, 300, 1100, 5000, 70_000, 400_000} {
				want := column(name, size)
				src := e.EncodeAll(want, nil)
				for _, needed := range []int{size, size / 2} {
					if got, ok := g.decode(src, size, needed); !ok || !bytes.Equal(got, want[:needed]) {
						t.Errorf("%d of %d bytes of %s: taken %v, equal %v", needed, size, name, ok, bytes.Equal(got, want[:needed]))
					}
				}
			}
		}
	}
}

// agree fails if our decoder takes a frame and the library gives other bytes.
func (g *guarded) agree(t *testing.T, src []byte, size int) {
	got, ok := g.decode(src, size, size)
	if want := make([]byte, size); ok && decodeWithLibrary(want, src) == nil && !bytes.Equal(got, want) {
		t.Fatalf("the decoders differ on %x", src)
	}
}

func TestDamagedFrames(t *testing.T) {
	g, r := newGuarded(t), rand.New(rand.NewPCG(3, 4))
	for _, e := range encoders(t) {
		for _, name := range []string{"hex", "text", "floats", "codes", "repeats"} {
			for _, size := range []int{200, 4000} {
				whole := e.EncodeAll(column(name, size), nil)
				for range 500 {
					if _, ok := g.decode(whole[:r.IntN(len(whole))], size, size); ok {
						t.Fatalf("%s: a frame that is cut short is taken", name)
					}
					src := bytes.Clone(whole)
					src[r.IntN(len(src))] ^= 1 << r.IntN(8)
					g.agree(t, src, size)
				}
			}
		}
	}
}

func FuzzDecode(f *testing.F) {
	e := encoders(f)[0]
	for name := range columns {
		f.Add(e.EncodeAll(column(name, 2000), nil), uint16(2000))
	}
	g := newGuarded(f)
	f.Fuzz(func(t *testing.T, src []byte, size uint16) { g.agree(t, src[:min(len(src), 1<<20)], int(size)) })
}

func BenchmarkDecode(b *testing.B) {
	e := encoders(b)[0]
	for _, name := range []string{"hex", "text", "floats", "codes"} {
		// Several frames, so that the CPU cannot learn one's branches.
		const size, frames = 128 << 10, 16
		data, dst := column(name, size*frames), make([]byte, size, size+Scribble)
		var sources [frames][]byte
		for i := range sources {
			sources[i] = e.EncodeAll(data[i*size:][:size], nil)
		}
		for by, decode := range map[string]func(dst, src []byte) error{
			"ours": func(dst, src []byte) error { return Decode(dst, src, 0) }, "library": decodeWithLibrary,
		} {
			b.Run(name+"/"+by, func(b *testing.B) {
				b.SetBytes(size)
				for i := 0; b.Loop(); i++ {
					if err := decode(dst, sources[i%frames]); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

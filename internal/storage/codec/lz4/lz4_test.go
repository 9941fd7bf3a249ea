package lz4

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pierrec/lz4/v4"

	"github.com/mergetree/mergetree/internal/testkit/guardpage"
)

// A decoder is one of the ways in which Decode may work.
type decoder struct {
	name   string
	decode func([]Block) int
}

func decoders() []decoder {
	careful := func(blocks []Block) int {
		return slices.IndexFunc(blocks, func(b Block) bool { return !finish(b, 0, 0) })
	}
	return append(kernels(), decoder{"Decode", Decode}, decoder{"library", decodeWithLibrary}, decoder{"careful", careful})
}

func appendLength(src []byte, length int) []byte {
	if length < 15 {
		return src
	}
	for length -= 15; length >= 255; length -= 255 {
		src = append(src, 255)
	}
	return append(src, byte(length))
}

// randomBlock writes sequences directly, to reach lengths and offsets that compressors avoid.
// Dst holds what the block decodes to.
func randomBlock(rng *rand.Rand) Block {
	var b Block
	longest := []int{4, 20, 40, 80, 600}
	literalsBelow, matchBelow, offsetBelow := longest[rng.IntN(5)], longest[rng.IntN(5)], []int{8, 70, 65535}[rng.IntN(3)]
	for sequences := rng.IntN(1 << rng.IntN(10)); ; sequences-- {
		literals, extra := max(rng.IntN(literalsBelow), 1-len(b.Dst)), rng.IntN(matchBelow)
		if sequences == 0 {
			extra = 0
		}
		b.Src = appendLength(append(b.Src, byte(min(literals, 15)<<4|min(extra, 15))), literals)
		for range literals {
			b.Dst = append(b.Dst, byte(rng.Uint32()))
		}
		if b.Src = append(b.Src, b.Dst[len(b.Dst)-literals:]...); sequences == 0 {
			return b
		}
		offset := 1 + rng.IntN(min(offsetBelow, len(b.Dst)))
		b.Src = appendLength(append(b.Src, byte(offset), byte(offset>>8)), extra)
		for range extra + minMatch {
			b.Dst = append(b.Dst, b.Dst[len(b.Dst)-offset])
		}
	}
}

func TestAdjacentBlocks(t *testing.T) {
	rng, arena := rand.New(rand.NewPCG(1, 2)), guardpage.New(t, 4<<20)
	for range 300 {
		var want []byte
		blocks := make([]Block, rng.IntN(7))
		for i := range blocks {
			blocks[i] = randomBlock(rng)
			want = append(want, blocks[i].Dst...)
		}
		got := guardpage.AtEnd(arena, want)
		for i, rest := 0, got; i < len(blocks); i++ {
			size := len(blocks[i].Dst)
			blocks[i].Dst, rest = rest[:size], rest[size:]
		}
		for _, d := range decoders() {
			clear(got)
			if bad := d.decode(blocks); bad >= 0 || !bytes.Equal(got, want) {
				t.Fatalf("%s: %d blocks decoded wrongly, or block %d was refused", d.name, len(blocks), bad)
			}
		}
	}
}

func TestStartsOfBlocks(t *testing.T) {
	rng, arena := rand.New(rand.NewPCG(7, 8)), guardpage.New(t, 4<<20)
	for range 300 {
		b := randomBlock(rng)
		b.Unneeded = rng.IntN(len(b.Dst) + 1)
		want := b.Dst[:len(b.Dst)-b.Unneeded]
		for _, d := range decoders() {
			b.Dst = guardpage.AtEnd(arena, make([]byte, len(b.Dst)))
			if d.decode([]Block{b}) >= 0 || !bytes.HasPrefix(b.Dst, want) {
				t.Fatalf("%s: the first %d of %d bytes are wrong", d.name, len(want), len(b.Dst))
			}
		}
	}
}

// A checker compares each decoder with the library on any input, between guard pages.
type checker struct {
	src, dst guardpage.Arena
	good     Block
}

const checkedSize = 1 << 20

func newChecker(tb testing.TB) checker {
	return checker{guardpage.New(tb, checkedSize), guardpage.New(tb, checkedSize), compressed(columns[0].make(), 8000)}
}

func (c checker) check(t *testing.T, src []byte, size int) {
	t.Helper()
	want := make([]byte, size)
	n, err := lz4.UncompressBlock(src, want)
	valid := err == nil && n == size
	if size == 0 {
		valid = len(src) == 0 || string(src) == "\x00"
	}
	for i, d := range decoders() {
		place := guardpage.AtEnd[byte]
		if (size+i)%3 == 0 {
			place = guardpage.AtStart[byte]
		}
		block := Block{Dst: place(c.dst, make([]byte, size)), Src: place(c.src, src)}
		blocks := []Block{c.good, {Dst: make([]byte, len(c.good.Dst)), Src: c.good.Src}, block}[len(src)%3:]
		bad := d.decode(blocks)
		if valid && (bad >= 0 || !bytes.Equal(block.Dst, want)) || !valid && bad != len(blocks)-1 {
			t.Fatalf("%s refused block %d of %d; the library gave %d of %d bytes and %v", d.name, bad, len(blocks), n, size, err)
		}
	}
	if stored, ok := Literal(src, size); ok && (!valid || !bytes.Equal(stored, want)) {
		t.Fatal("Literal accepted a block that decodes to something else")
	}
}

func TestDamagedBlocks(t *testing.T) {
	rng, c := rand.New(rand.NewPCG(3, 4)), newChecker(t)
	for range 400 {
		b := randomBlock(rng)
		c.check(t, b.Src, len(b.Dst))
		c.check(t, b.Src, rng.IntN(len(b.Dst)+300))
		c.check(t, b.Src[:rng.IntN(len(b.Src))], len(b.Dst))
		for _, value := range []byte{byte(rng.Uint32()), 0, 255} {
			damaged := slices.Clone(b.Src)
			copy(damaged[rng.IntN(len(damaged)):], bytes.Repeat([]byte{value}, 1+rng.IntN(1<<rng.IntN(9))))
			c.check(t, damaged, len(b.Dst))
		}
	}
}

func FuzzDecode(f *testing.F) {
	rng, c := rand.New(rand.NewPCG(5, 6)), newChecker(f)
	for range 20 {
		b := randomBlock(rng)
		f.Add(b.Src, uint32(len(b.Dst)))
	}
	f.Fuzz(func(t *testing.T, src []byte, size uint32) {
		c.check(t, src[:min(len(src), checkedSize)], int(size%checkedSize))
	})
}

func TestLiteral(t *testing.T) {
	for _, size := range []int{0, 1, 14, 15, 16, 269, 270, 271, 65536} {
		data := bytes.Repeat([]byte{7}, size)
		src := append(appendLength([]byte{byte(min(size, 15) << 4)}, size), data...)
		if got, ok := Literal(src, size); !ok || !bytes.Equal(got, data) {
			t.Errorf("%d literals: %d bytes, %v", size, len(got), ok)
		}
		if _, ok := Literal(append(src, 1, 0), size); ok {
			t.Errorf("%d literals and a match passed for literals alone", size)
		}
	}
}

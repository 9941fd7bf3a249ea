package simd

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

type vector struct {
	offsets []int
	data    []byte
}

// randomVector returns n strings of up to longest bytes from an alphabet.
func randomVector(rng *rand.Rand, n, longest int, alphabet string) vector {
	v := vector{offsets: []int{0}}
	for range n {
		for range rng.IntN(longest + 1) {
			v.data = append(v.data, alphabet[rng.IntN(len(alphabet))])
		}
		v.offsets = append(v.offsets, len(v.data))
	}
	return v
}

const letters = "abcdefghijklmnopqrstuvwxyz"

// vector returns n strings in arenas 1 and 2, with no spare capacity.
func (b bench) vector(n int, alphabet string) vector {
	longest := []int{1, 20, 50, 80, 140, 400}[b.IntN(6)]
	if n < 8 {
		longest = 40000
	}
	v := randomVector(b.Rand, n, longest, alphabet)
	return vector{guarded(b, 1, v.offsets), guarded(b, 2, v.data)}
}

func (v vector) at(i int) []byte { return v.data[v.offsets[i]:v.offsets[i+1]] }

func (v vector) inline() (src []byte) {
	for i := range len(v.offsets) - 1 {
		src = append(binary.AppendUvarint(src, uint64(len(v.at(i)))), v.at(i)...)
	}
	return src
}

func (v vector) sizes() (sizes []byte) {
	for i := range len(v.offsets) - 1 {
		sizes = binary.LittleEndian.AppendUint64(sizes, uint64(len(v.at(i))))
	}
	return sizes
}

// checkDecode compares DecodeStrings with the plainest decoder.
func checkDecode(t *testing.T, ends []int, data, src []byte) {
	t.Helper()
	wantData, wantEnds, rest := slices.Clone(data), []int{}, src
	for len(wantEnds) < len(ends) {
		length, n := binary.Uvarint(rest)
		if n <= 0 || length > uint64(len(rest)-n) {
			break
		}
		wantData, rest = append(wantData, rest[n:n+int(length)]...), rest[n+int(length):]
		wantEnds = append(wantEnds, len(wantData))
	}
	out, rows, used := DecodeStrings(ends, data, src)
	if !bytes.Equal(out, wantData) || !slices.Equal(ends[:rows], wantEnds) || used != len(src)-len(rest) || cap(out)-len(out) < Slack {
		t.Fatalf("%v: %d rows from %d bytes, want %d from %d", level, rows, used, len(wantEnds), len(src)-len(rest))
	}
}

// checkFind compares FindStrings with the plainest search.
func checkFind(t *testing.T, bounds []int, src []byte) {
	t.Helper()
	want, at := []int{}, 0
	for len(want) < len(bounds) {
		length, n := binary.Uvarint(src[at:])
		if n <= 0 || length > uint64(len(src)-at-n) {
			break
		}
		want = append(want, at+n, at+n+int(length))
		at += n + int(length)
	}
	if rows, used := FindStrings(bounds, src); !slices.Equal(bounds[:2*rows], want) || used != at {
		t.Fatalf("%v: %d rows in %d bytes, want %d in %d", level, rows, used, len(want)/2, at)
	}
}

func TestDecodeAndFindStrings(t *testing.T) {
	atEachLevel(t, func(b bench, n int) {
		whole := b.vector(n, letters).inline()
		for _, src := range [][]byte{whole, whole[:b.IntN(len(whole)+1)], append(whole, make([]byte, 200)...)} {
			data := guarded(b, 3, bytes.Repeat([]byte{'#'}, 3+len(src)+Slack))[:3]
			checkDecode(b.T, guarded(b, 0, make([]int, n)), data, guarded(b, 4, src))
			checkFind(b.T, guarded(b, 0, make([]int, 2*n)), guarded(b, 4, src))
		}
	})
}

func FuzzDecodeStrings(f *testing.F) {
	f.Add(randomVector(rand.New(rand.NewPCG(1, 2)), 9, 200, letters).inline(), uint8(9))
	f.Add(bytes.Repeat([]byte{0xff}, 300), uint8(2))
	f.Add(bytes.Repeat([]byte{0x80, 0}, 100), uint8(100))
	f.Fuzz(func(t *testing.T, src []byte, rows uint8) {
		EachLevel(func(Level) {
			checkDecode(t, make([]int, rows), nil, src)
			checkFind(t, make([]int, 2*int(rows)), src)
		})
	})
}

func TestPrefixSum(t *testing.T) {
	atEachLevel(t, func(b bench, n int) {
		v := b.vector(n, letters)
		ends, sizes := guarded(b, 0, make([]int, n)), guarded(b, 3, v.sizes())
		if !PrefixSum(ends, sizes, 5) || !slices.EqualFunc(ends, v.offsets[1:], func(got, want int) bool { return got == want+5 }) {
			b.Fatalf("got %v, want 5 + %v", ends, v.offsets[1:])
		}
		if len(v.data) > 0 && PrefixSum(ends, sizes, math.MaxInt) {
			b.Fatal("accepted a total that overflows")
		}
		if n > 0 {
			if sizes[8*b.IntN(n)+5+b.IntN(3)] = 1; PrefixSum(ends, sizes, 0) {
				b.Fatal("accepted a size of 2^40 or more")
			}
		}
	})
}

func TestNonEmpty(t *testing.T) {
	atEachLevel(t, func(b bench, n int) {
		v, mask := randomVector(b.Rand, n, 1, letters), b.newMask(n)
		NonEmpty(mask, guarded(b, 1, v.offsets))
		b.checkMask("NonEmpty", mask, func(i int) bool { return len(v.at(i)) > 0 })
	})
}

func TestGatherStrings(t *testing.T) {
	atEachLevel(t, func(b bench, n int) {
		v := b.vector(n+1, letters)
		rows, want := guarded(b, 3, make([]uint32, n)), vector{data: []byte("##")}
		for i := range rows {
			rows[i] = b.Uint32N(uint32(n + 1))
			want.data = append(want.data, v.at(int(rows[i]))...)
			want.offsets = append(want.offsets, len(want.data))
		}
		for _, room := range []int{0, len(want.data) / 2, len(want.data) - 2, len(want.data) - 2 + Slack} {
			ends, data := guarded(b, 0, make([]int, n)), guarded(b, 4, bytes.Repeat([]byte{'#'}, 2+room))[:2]
			data = GatherStrings(ends, data, v.offsets, v.data, rows)
			if !bytes.Equal(data, want.data) || !slices.Equal(ends, want.offsets) || cap(data)-len(data) < Slack {
				b.Fatalf("%d rows into %d bytes: wrong result", n, room)
			}
		}
	})
}

func BenchmarkStrings(b *testing.B) {
	for i, name := range []string{"short", "medium", "long"} {
		rng := rand.New(rand.NewPCG(1, 2))
		v := randomVector(rng, benchRows, []int{16, 80, 400}[i], letters)
		v.data = slices.Grow(v.data, Slack)
		src, sizes, rows := v.inline(), v.sizes(), make([]uint32, benchRows)
		for i := range rows {
			rows[i] = rng.Uint32N(benchRows)
		}
		ends, data, hashes := make([]int, benchRows), make([]byte, 0, 2*len(src)), make([]uint64, benchRows)
		b.Run(name+"/memmove", func(b *testing.B) {
			b.SetBytes(int64(len(src)))
			for b.Loop() {
				copy(data[:len(src)], src)
			}
		})
		benchmarkLevels(b, name+"/Decode", len(src), func() { DecodeStrings(ends, data, src) })
		bounds := make([]int, 2*benchRows)
		benchmarkLevels(b, name+"/Find", len(src), func() { FindStrings(bounds, src) })
		benchmarkLevels(b, name+"/PrefixSum", len(sizes), func() { PrefixSum(ends, sizes, 0) })
		benchmarkLevels(b, name+"/NonEmpty", len(sizes), func() { NonEmpty(data[:benchRows], v.offsets) })
		benchmarkLevels(b, name+"/Gather", len(v.data), func() { GatherStrings(ends, data, v.offsets, v.data, rows) })
		benchmarkLevels(b, name+"/Hash", len(v.data), func() { HashStrings(hashes, v.offsets, v.data) })
	}
}

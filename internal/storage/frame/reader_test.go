package frame

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/storage/codec"
)

var zstdEncoder, _ = zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest),
	zstd.WithEncoderCRC(false), zstd.WithZeroFrames(true))

func zstdMethod(data []byte) ([]byte, codec.Method) {
	return zstdEncoder.EncodeAll(data, nil), codec.ZSTD
}

// copying is an input that fills the caller's buffer, and notes how far it was read.
type copying struct {
	Memory
	reached int64
}

func (c *copying) Bytes(off int64, n int, buf []byte) ([]byte, error) {
	b, err := c.Memory.Bytes(off, n, nil)
	c.reached = max(c.reached, off+int64(n))
	return append(buf[:0], b...), err
}

// A sample is a file of random frames and some marks in it.
type sample struct {
	file, data []byte
	marks      []Position
	at         []int // of each mark in data
}

func newSample(rng *rand.Rand, frames int) sample {
	var s sample
	for range frames {
		data := make([]byte, rng.IntN(1<<rng.IntN(13)))
		alphabet := []int{1, 3, 256}[rng.IntN(3)]
		for i := range data {
			data[i] = byte(rng.IntN(alphabet))
		}
		offsets := []int{0, rng.IntN(len(data) + 1), rng.IntN(len(data) + 1), len(data)}
		slices.Sort(offsets)
		for _, offset := range offsets {
			s.marks = append(s.marks, Position{uint64(len(s.file)), uint64(offset)})
			s.at = append(s.at, len(s.data)+offset)
		}
		s.file = Append(s.file, data, []Method{None, LZ4, LZ4, zstdMethod}[rng.IntN(4)])
		s.data = append(s.data, data...)
	}
	s.marks, s.at = append(s.marks, Position{Frame: uint64(len(s.file))}), append(s.at, len(s.data))
	return s
}

func (s sample) inputs() []Input { return []Input{Memory(s.file), &copying{Memory: s.file}} }

func TestFrameOfClickHouse(t *testing.T) {
	file, _ := hex.DecodeString("adaa43fd9e0ec9aa6dc7d77b90fc88920211000000080000000a0014001e002c00")
	data := []byte{10, 0, 20, 0, 30, 0, 44, 0}
	if got, err := ReadAll(Memory(file), 8); err != nil || !bytes.Equal(got, data) {
		t.Errorf("ReadAll = %v, %v", got, err)
	}
	if got := Append(nil, data, None); !bytes.Equal(got, file) {
		t.Errorf("Append = %x", got)
	}
	if _, err := ReadAll(Memory(file), 7); !errors.Is(err, errs.ErrCorrupt) {
		t.Errorf("past the limit: %v", err)
	}
}

func TestRandomRanges(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	var r Reader
	defer r.Release()
	for range 40 {
		s := newSample(rng, rng.IntN(12))
		for _, input := range s.inputs() {
			r.Reset(input)
			for i, round := 0, 0; round < 100; round++ {
				if rng.IntN(3) == 0 {
					i = rng.IntN(len(s.marks))
				}
				j := min(i+rng.IntN(10), len(s.marks)-1)
				read := r.Range
				if rng.IntN(3) == 0 {
					read = func(from, to Position, _ uint64) ([]byte, error) { return r.RangeAlone(from, to) }
				}
				got, err := read(s.marks[i], s.marks[j], s.marks[rng.IntN(len(s.marks))].Frame)
				if err != nil || !bytes.Equal(got, s.data[s.at[i]:s.at[j]]) || cap(got)-len(got) < simd.Slack {
					t.Fatalf("Range(%v, %v): %d bytes of %d, %v", s.marks[i], s.marks[j], len(got), cap(got), err)
				}
				i = j
			}
		}
	}
}

func TestKeptRangesOutliveTheReader(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	s := newSample(rng, 40)
	for _, input := range s.inputs() {
		var r Reader
		r.Reset(input)
		var kept, want [][]byte
		for i, round := 0, 0; round < 500; round++ {
			if rng.IntN(3) == 0 {
				i = rng.IntN(len(s.marks))
			}
			j := min(i+rng.IntN(10), len(s.marks)-1)
			if rng.IntN(3) == 0 { // which may leave frames decoded early
				_, _ = r.Range(s.marks[i], s.marks[j], uint64(len(s.file)))
				continue
			}
			got, room, err := r.RangeToKeep(s.marks[i], s.marks[j], 48)
			if err != nil || !bytes.Equal(got, s.data[s.at[i]:s.at[j]]) || room != nil && len(room) != 48 {
				t.Fatalf("RangeToKeep(%v, %v): %d bytes, room for %d, %v", s.marks[i], s.marks[j], len(got), len(room), err)
			}
			if clear(room); room != nil {
				kept, want = append(kept, got), append(want, s.data[s.at[i]:s.at[j]])
			}
			i = j
		}
		if r.Release(); len(kept) == 0 || !slices.EqualFunc(kept, want, bytes.Equal) {
			t.Errorf("some of %d kept ranges have changed", len(kept))
		}
	}
}

func TestScanReadsEachFrameOnceAndNoneTooEarly(t *testing.T) {
	s := newSample(rand.New(rand.NewPCG(2, 2)), 40)
	for _, ahead := range []uint64{0, uint64(len(s.file))} {
		input := &copying{Memory: s.file}
		var r Reader
		r.Reset(input)
		for i, to := range s.marks[1:] {
			if _, err := r.Range(s.marks[i], to, ahead); err != nil {
				t.Fatal(err)
			}
			if ahead == 0 && to.Offset == 0 && input.reached > int64(to.Frame) {
				t.Fatalf("read to %d for a range that ends at %v", input.reached, to)
			}
		}
		if got := r.TakeBytesRead(); got != int64(len(s.file)) || r.BytesRead() != 0 {
			t.Errorf("ahead %d: read %d bytes of %d", ahead, got, len(s.file))
		}
	}
}

func TestAtLeastWalksAFile(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	s := newSample(rng, 60)
	for _, input := range s.inputs() {
		var r Reader
		r.Reset(input)
		from, rest := s.marks[1], s.data[s.at[1]:]
		for len(rest) > 0 {
			n := rng.IntN(3000)
			got, err := r.AtLeast(from, n)
			if n = min(n, len(rest)); err != nil || len(got) < n || !bytes.HasPrefix(rest, got) {
				t.Fatalf("AtLeast(%v, %d): %d bytes, %v", from, n, len(got), err)
			}
			from, rest = r.After(n), rest[n:]
		}
		if got, err := r.AtLeast(r.End(), 1); err != nil || len(got) != 0 {
			t.Errorf("at the end: %d bytes, %v", len(got), err)
		}
	}
}

func TestDamageIsCorrupt(t *testing.T) {
	first := Append(nil, bytes.Repeat([]byte("abc"), 50), LZ4)
	file := Append(slices.Clone(first), []byte("second"), zstdMethod)
	for i := range file {
		flipped := slices.Clone(file)
		flipped[i] ^= 0x10
		_, err := ReadAll(Memory(flipped), 1000)
		if !errors.Is(err, errs.ErrCorrupt) || strings.Contains(err.Error(), "offset 0:") != (i < len(first)) {
			t.Errorf("byte %d flipped: %v", i, err)
		}
		if _, err := ReadAll(Memory(file[:i]), 1000); i != 0 && i != len(first) && !errors.Is(err, errs.ErrCorrupt) {
			t.Errorf("cut at %d: %v", i, err)
		}
	}
	second, size := uint64(len(first)), uint64(len(file))
	for _, marks := range [][2]Position{
		{{0, 5}, {0, 4}}, {{0, 0}, {0, 151}}, {{0, 151}, {second, 3}}, {{0, 0}, {second - 1, 0}}, {{1, 0}, {second, 0}},
		{{0, 0}, {size, 1}}, {{0, 0}, {size + 1, 0}}, {{0, 1 << 63}, {size, 0}}, {{0, 0}, {0, 1 << 63}},
	} {
		var r Reader
		r.Reset(Memory(file))
		if _, err := r.Range(marks[0], marks[1], 0); !errors.Is(err, errs.ErrCorrupt) {
			t.Errorf("Range%v: %v", marks, err)
		}
		if got, err := r.Range(Position{second, 1}, r.End(), 0); err != nil || string(got) != "econd" {
			t.Errorf("after Range%v: %q, %v", marks, got, err)
		}
	}
}

// faulting is an input whose reads from an offset on panic, as those of a cut mapped file do.
type faulting struct {
	Memory
	from int64
}

func (f *faulting) Bytes(off int64, n int, buf []byte) ([]byte, error) {
	if off >= f.from {
		panic("fault")
	}
	return f.Memory.Bytes(off, n, buf)
}

func TestReaderSurvivesAFault(t *testing.T) {
	first := Append(nil, []byte("one"), None)
	input := &faulting{Append(slices.Clone(first), []byte("two"), None), int64(len(first))}
	var r Reader
	r.Reset(input)
	err := errs.Guard(func() error { _, err := r.Range(Position{}, r.End(), 0); return err })
	if err == nil || !strings.Contains(err.Error(), "internal error: fault") {
		t.Fatalf("got %v, want the fault", err)
	}
	input.from = input.Size()
	if got, err := r.Range(Position{}, r.End(), 0); err != nil || string(got) != "onetwo" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestMalformedPayloadNamesItsFrame(t *testing.T) {
	data := bytes.Repeat([]byte("abc"), 50)
	file := Append(Append(nil, data, zstdMethod), data, LZ4)
	offset := len(file)
	file = Append(file, data, LZ4)
	file[offset+prefixSize-4]++ // the decoded size
	sum := checksum(file[offset+checksumSize:])
	binary.LittleEndian.PutUint64(file[offset:], sum.Low)
	binary.LittleEndian.PutUint64(file[offset+8:], sum.High)
	want := fmt.Sprintf("frame at offset %d: corrupt data: malformed LZ4 data", offset)
	if _, err := ReadAll(Memory(file), 1000); err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestStoredFrameIsNotCopied(t *testing.T) {
	data := randomBytes(1000)
	for _, method := range []Method{None, LZ4} {
		first := Append(nil, data, method)
		file := Append(slices.Clone(first), data, method)
		var r Reader
		r.Reset(Memory(file))
		got, err := r.Range(Position{}, Position{Frame: uint64(len(first))}, uint64(len(file)))
		if err != nil || !bytes.Equal(got, data) || &got[0] != &file[len(first)-len(data)] {
			t.Errorf("%s: the bytes are wrong or were copied (%v)", codec.Method(first[checksumSize]), err)
		}
	}
}

func BenchmarkScan(b *testing.B) {
	const frames, size = 48, 64 << 10
	rng, data := rand.New(rand.NewPCG(1, 2)), make([]byte, frames*size)
	for i := 0; i < len(data); i += 2 {
		data[i] = byte(rng.IntN(4) * rng.IntN(4))
	}
	for _, method := range []Method{None, LZ4, zstdMethod} {
		var file []byte
		marks := []Position{{}}
		for piece := range slices.Chunk(data, size) {
			file = Append(file, piece, method)
			marks = append(marks, Position{Frame: uint64(len(file))})
		}
		for _, ahead := range []uint64{0, uint64(len(file))} {
			b.Run(fmt.Sprintf("%s/ahead=%t", codec.Method(file[checksumSize]), ahead > 0), func(b *testing.B) {
				b.SetBytes(int64(len(data)))
				b.ReportAllocs()
				var r Reader
				input := Input(Memory(file))
				for b.Loop() {
					r.Reset(input)
					for i := range frames {
						if _, err := r.Range(marks[i], marks[i+1], ahead); err != nil {
							b.Fatal(err)
						}
					}
				}
			})
		}
	}
}

func FuzzRange(f *testing.F) {
	s := newSample(rand.New(rand.NewPCG(4, 4)), 4)
	f.Add(s.file, s.marks[1].Frame, s.marks[1].Offset, s.marks[10].Frame, s.marks[10].Offset)
	f.Fuzz(func(t *testing.T, file []byte, a, b, c, d uint64) {
		var r Reader
		r.Reset(Memory(file))
		defer r.Release()
		got, err := r.Range(Position{a, b}, Position{c, d}, c+d)
		if err == nil && cap(got)-len(got) < simd.Slack || err != nil && !errors.Is(err, errs.ErrCorrupt) {
			t.Errorf("%d bytes of %d, %v", len(got), cap(got), err)
		}
	})
}

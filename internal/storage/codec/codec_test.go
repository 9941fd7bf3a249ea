package codec

import (
	"bytes"
	"encoding/hex"
	"errors"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/testkit/fixture"
	"github.com/mergetree/mergetree/internal/testkit/guardpage"
)

// A sample is a payload that ClickHouse wrote, and the bytes that it stands for.
type sample struct {
	column        string
	method        Method
	payload, want []byte
}

func splitFrames(tb testing.TB, file []byte) (headers []Header, payloads [][]byte) {
	const checksumSize = 16
	for len(file) > 0 {
		h, err := ParseHeader(file[checksumSize:])
		if err != nil {
			tb.Fatal(err)
		}
		file = file[checksumSize+HeaderSize:]
		headers, payloads, file = append(headers, h), append(payloads, file[:h.Payload]), file[h.Payload:]
	}
	return headers, payloads
}

func loadSamples(tb testing.TB) (samples []sample) {
	files, err := fixture.Load("testdata/codecs.zip")
	if err != nil {
		tb.Fatal(err)
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		column, isData := strings.CutSuffix(path.Base(name), ".bin")
		if !isData {
			continue
		}
		plain, _, _ := strings.Cut(column, "_")
		_, pieces := splitFrames(tb, files[path.Join(path.Dir(name), plain+".bin")].Data)
		want := slices.Concat(pieces...)
		headers, payloads := splitFrames(tb, files[name].Data)
		for i, h := range headers {
			samples, want = append(samples, sample{column, h.Method, payloads[i], want[:h.Decoded]}), want[h.Decoded:]
		}
	}
	return samples
}

func TestFramesOfClickHouse(t *testing.T) {
	in, out, seen := guardpage.New(t, 1<<16), guardpage.New(t, 1<<16), map[Method]bool{}
	for _, s := range loadSamples(t) {
		got := guardpage.AtEnd(out, bytes.Repeat([]byte{0xaa}, len(s.want)))
		if err := Decode(s.method, got, guardpage.AtEnd(in, s.payload), nil); err != nil || !bytes.Equal(got, s.want) {
			t.Errorf("%s, frame of %d bytes: wrong bytes, or %v", s.column, len(s.want), err)
		}
		seen[s.method] = true
	}
	for _, m := range []Method{None, LZ4, ZSTD, Multiple, Delta, DoubleDelta, Gorilla, T64, GCD, FPC, ALP} {
		if !seen[m] {
			t.Errorf("no sample of %s", m)
		}
	}
}

func TestWorkedExamples(t *testing.T) {
	for method, text := range map[Method]string{
		Quantized:   "0a0014001e002c00",
		Delta:       "0200" + "0a000a000a000e00",
		GCD:         "0200" + "0200" + "05000a000f001600",
		DoubleDelta: "0200" + "04000000" + "0a000a00" + "40c0",
		Gorilla:     "0200" + "04000000" + "0a00" + "ec9f2f45c8",
	} {
		payload, _ := hex.DecodeString(text)
		got := make([]byte, 8)
		if err := Decode(method, got, payload, nil); err != nil || !bytes.Equal(got, []byte{10, 0, 20, 0, 30, 0, 44, 0}) {
			t.Errorf("%s: %v, %v", method, got, err)
		}
	}
}

func TestUnsupportedCodecsAreNamed(t *testing.T) {
	for method, name := range map[Method]string{ZXC: "ZXC", 0xee: "0xee"} {
		if err := Decode(method, nil, nil, nil); !errors.Is(err, errs.ErrUnsupported) || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestImpossibleHeaders(t *testing.T) {
	for _, h := range []Header{{LZ4, -1, 0}, {LZ4, 10, 10000}, {None, 10, 11}, {T64, 10, MaxSize + 1}, {ZSTD, MaxSize, 1}} {
		if _, err := ParseHeader(h.Append(nil)); !errors.Is(err, errs.ErrCorrupt) {
			t.Errorf("%+v: %v", h, err)
		}
	}
}

// checkAnyPayload requires an error of ours, or else that every byte was written.
func checkAnyPayload(t *testing.T, method Method, payload []byte, size int) {
	zeros, ones := make([]byte, size), bytes.Repeat([]byte{0xff}, size)
	if err := Decode(method, zeros, payload, nil); err != nil {
		if !errors.Is(err, errs.ErrCorrupt) && !errors.Is(err, errs.ErrUnsupported) {
			t.Fatalf("%s: %v", method, err)
		}
	} else if err := Decode(method, ones, payload, nil); err != nil || !bytes.Equal(zeros, ones) {
		t.Fatalf("%s: the result depends on what the buffer held (%v)", method, err)
	}
}

func TestDamagedPayloads(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, s := range loadSamples(t) {
		for range 20 {
			damaged := slices.Clone(s.payload)
			damaged[rng.IntN(min(len(damaged), 1<<rng.IntN(12)))] = byte(rng.Uint32())
			checkAnyPayload(t, s.method, damaged, len(s.want))
			checkAnyPayload(t, s.method, s.payload, rng.IntN(2*len(s.want)))

			// Only FPC ends with bytes that are not needed: the residual of its padding.
			cut, got := s.payload[:rng.IntN(len(s.payload))], make([]byte, len(s.want))
			if err := Decode(s.method, got, cut, nil); !errors.Is(err, errs.ErrCorrupt) && (s.method != FPC || !bytes.Equal(got, s.want)) {
				t.Fatalf("%s cut from %d to %d bytes: %v", s.column, len(s.payload), len(cut), err)
			}
		}
	}
}

func fuzzMethod(f *testing.F, method Method) {
	for _, s := range loadSamples(f) {
		if s.method == method {
			f.Add(s.payload, uint16(len(s.want)))
		}
	}
	f.Fuzz(func(t *testing.T, payload []byte, size uint16) { checkAnyPayload(t, method, payload, int(size)) })
}

func FuzzMultiple(f *testing.F)    { fuzzMethod(f, Multiple) }
func FuzzDelta(f *testing.F)       { fuzzMethod(f, Delta) }
func FuzzDoubleDelta(f *testing.F) { fuzzMethod(f, DoubleDelta) }
func FuzzGorilla(f *testing.F)     { fuzzMethod(f, Gorilla) }
func FuzzT64(f *testing.F)         { fuzzMethod(f, T64) }
func FuzzGCD(f *testing.F)         { fuzzMethod(f, GCD) }
func FuzzFPC(f *testing.F)         { fuzzMethod(f, FPC) }
func FuzzALP(f *testing.F)         { fuzzMethod(f, ALP) }

func BenchmarkDecode(b *testing.B) {
	columns := map[string][]sample{}
	for _, s := range loadSamples(b) {
		columns[s.column] = append(columns[s.column], s)
	}
	dst := make([]byte, 1<<16)
	for _, name := range slices.Sorted(maps.Keys(columns)) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				size := 0
				for _, s := range columns[name] {
					if err := Decode(s.method, dst[:len(s.want)], s.payload, nil); err != nil {
						b.Fatal(err)
					}
					size += len(s.want)
				}
				b.SetBytes(int64(size))
			}
		})
	}
}

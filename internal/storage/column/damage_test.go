package column

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/serialization"
)

// A tampering streamSet changes decompressed bytes, which no checksum guards.
type tampering struct {
	streamSet
	change func(stream string, data []byte) []byte
}

type tamperedStream struct {
	serialization.Stream
	change func(data []byte) []byte
}

func (s tampering) Open(name string) (serialization.Stream, error) {
	stream, err := s.streamSet.Open(name)
	return tamperedStream{stream, func(data []byte) []byte { return s.change(name, data) }}, err
}

func (s tamperedStream) Range(a *vector.Arena) ([]byte, error) {
	data, err := s.Stream.Range(a)
	return slices.Grow(s.change(slices.Clone(data)), simd.Slack), err
}

func (s tamperedStream) RangeToKeep(roomWanted int) (data, room []byte, err error) {
	data, err = s.Range(nil)
	return data, make([]byte, roomWanted), err
}

func (s tamperedStream) Head(n int) ([]byte, error) {
	return s.Stream.(serialization.WideStream).Head(n)
}

func (s tamperedStream) Dictionary(n int, decode serialization.DecodeKeys) (serialization.Dictionary, error) {
	return s.Stream.(serialization.WideStream).Dictionary(n, decode)
}

// readTampered reads the first granule, and then touches every value.
func readTampered(p *part.Part, name, path string, toKeep bool, change func(stream string, data []byte) []byte) error {
	r := must(Open(context.Background(), p, name, path, Options{}))
	defer r.Close()
	r.decoder = serialization.NewDecoder(r.decoder.Column, tampering{r.streams, change})
	a := vector.NewArena(memory.NewBudget(nil, "max_memory_usage", 16<<20))
	defer a.Close()
	read := func() (vector.Vector, error) { return r.Read(a, 0, 1, 0) }
	if toKeep {
		read = func() (vector.Vector, error) { return r.ReadToKeep(a, 0, 1) }
	}
	return errs.Guard(func() error {
		v, err := read()
		for row := 0; err == nil && row < v.Len(); row++ {
			vector.AppendKey(nil, v, row)
		}
		return err
	})
}

func TestEveryTruncationIsCorrupt(t *testing.T) {
	eachTable(t, func(t *testing.T, name string, p *part.Part) {
		for _, column := range must(p.Schema(t.Context())).Columns {
			if name == "dictionaries" || column.Name == "embedding" {
				continue // too long; and followed by bytes that are not read
			}
			sizes := map[string]int{}
			measure := func(stream string, data []byte) []byte {
				sizes[stream] = len(data)
				return data
			}
			if err := readTampered(p, column.Name, "", false, measure); err != nil {
				t.Fatal(err)
			}
			for cut, size := range sizes {
				if p.Compact && endsInStatistics(cut) {
					continue
				}
				for keep := range size {
					err := readTampered(p, column.Name, "", keep%2 == 0, func(stream string, data []byte) []byte {
						if stream == cut {
							return data[:keep]
						}
						return data
					})
					if !errors.Is(err, errs.ErrCorrupt) {
						t.Fatalf("%s, stream %q cut to %d of %d bytes: %v", column.Name, cut, keep, size, err)
					}
				}
			}
		}
	})
}

func endsInStatistics(stream string) bool { return strings.HasSuffix(stream, "_structure") }

// FuzzStreams overwrites some bytes of one stream of a column that ClickHouse wrote.
func FuzzStreams(f *testing.F) {
	type target struct {
		part         *part.Part
		column, path string
	}
	var targets []target
	for _, name := range []string{"scalars", "containers", "sparse", "semi", "merged"} {
		for _, table := range slices.Sorted(maps.Keys(wholeParts(name))) {
			p := openTable(f, name, table)
			for _, column := range must(p.Schema(f.Context())).Columns {
				r := openNamed(f, p, column.Name)
				for _, path := range append(pathsOf(r.Type(), must(r.Read(nil, 0, 1, 0)), 0), "") {
					targets = append(targets, target{p, column.Name, path})
				}
			}
		}
	}
	for i := 0; i < len(targets); i += 7 {
		f.Add(uint16(i), uint8(i%3), uint16(i*7), []byte{byte(i * 31)})
	}
	f.Fuzz(func(t *testing.T, which uint16, stream uint8, at uint16, patch []byte) {
		target := targets[int(which)%len(targets)]
		err := readTampered(target.part, target.column, target.path, at%2 == 0, func(_ string, data []byte) []byte {
			if stream--; stream == 255 && len(data) > 0 {
				copy(data[int(at)%len(data):], patch)
			}
			return data
		})
		if err != nil && !errors.Is(err, errs.ErrCorrupt) && !errors.Is(err, errs.ErrUnsupported) && !errors.Is(err, errs.ErrLimit) {
			t.Fatal(err)
		}
	})
}

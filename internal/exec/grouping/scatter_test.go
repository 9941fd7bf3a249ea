package grouping

import (
	"bytes"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/hashtable"
	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/testkit/guardpage"
	"github.com/mergetree/mergetree/internal/testkit/vectortest"
)

func newScatterer(tb testing.TB, keys, args []string, rows int) *scatterer {
	r, keyTypes, argTypes := rand.New(rand.NewPCG(1, 8)), vectortest.Types(tb, keys...), vectortest.Types(tb, args...)
	sh, s := &shape{keys: hashtable.NewLayout(keyTypes)}, new(scatterer)
	if len(args) > 0 {
		sh.args = hashtable.NewLayout(argTypes)
		s.values = sh.args.Pack(nil, vectortest.Batch(r, argTypes, rows, 1<<20).Columns, rows)
	}
	s.format, s.keys = newFormat(sh.keys, sh.args), sh.keys.PackKeys(nil, vectortest.Batch(r, keyTypes, rows, 1<<20).Columns, rows)
	s.owners = sh.keys.Partitions(nil, s.keys)
	return s
}

var formats = [][2][]string{
	{{"UInt64"}}, {{"UUID"}, {"UInt8"}}, {{"String"}}, {{"UInt32"}, {"String"}}, {{"String", "String", "UInt256"}, {"Int256", "String"}},
	{{"String"}, {"UInt64", "UInt8"}},
}

func TestScatterAgreesWithItsPortableTwin(t *testing.T) {
	const pageSize, used = 600, 3
	for _, f := range formats {
		s := newScatterer(t, f[0], f[1], 500)
		for i := range s.owners {
			s.owners[i] %= used
		}
		for _, p := range []*hashtable.Packed{&s.keys, &s.values} {
			p.Words = guardpage.AtEnd(guardpage.New(t, 8*len(p.Words)), p.Words)
			p.Data = guardpage.AtEnd(guardpage.New(t, len(p.Data)), p.Data)
		}
		var want []byte
		simd.EachLevel(func(level simd.Level) {
			var pages [partitions][]byte
			var streams [used][]byte
			for p := range used {
				pages[p] = guardpage.AtEnd(guardpage.New(t, pageSize), make([]byte, pageSize))[:0]
			}
			turn := func(p uint8, _ int) { streams[p], pages[p] = append(streams[p], pages[p]...), pages[p][:0] }
			size := s.scatter(&pages, turn)
			for p := range uint8(used) {
				turn(p, 0)
			}
			got := bytes.Join(streams[:], nil)
			if level == simd.Portable {
				want = got
			}
			if size != len(got) || !bytes.Equal(got, want) {
				t.Errorf("%s at %s: %d bytes, counted as %d, differ from the %d wanted", f, level, len(got), size, len(want))
			}
		})
	}
}

func TestPackedIsLaidOutAsTheAssemblyExpects(t *testing.T) {
	word := reflect.TypeFor[int]().Size()
	for name, want := range map[string]uintptr{"Words": 1, "Starts": 4, "Ends": 7, "Data": 10} {
		if field, _ := reflect.TypeFor[hashtable.Packed]().FieldByName(name); field.Offset != want*word {
			t.Errorf("%s is at %d, want %d", name, field.Offset, want*word)
		}
	}
}

func BenchmarkScatter(b *testing.B) {
	const rows, batches = 8192, 128
	for _, f := range formats[:3] {
		s := newScatterer(b, f[0], f[1], rows)
		simd.EachLevel(func(level simd.Level) {
			b.Run(f[0][0]+"/"+level.String(), func(b *testing.B) {
				budget := memory.NewServerBudget(0, 0)
				defer budget.Close()
				for b.Loop() {
					buffer := &buffer{account: memory.Account{Budget: budget}}
					for range batches {
						s.scatter(&buffer.open, buffer.turnPage)
					}
					buffer.release()
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*rows*batches), "ns/row")
			})
		})
	}
}

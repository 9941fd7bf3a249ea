package column

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/result/format"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/storage/vfs"
	"github.com/mergetree/mergetree/internal/testkit/fixture"
	"github.com/mergetree/mergetree/internal/testkit/golden"
)

var fixtures = map[string]fstest.MapFS{}

func init() {
	for _, name := range []string{"scalars", "containers", "sparse", "dictionaries", "semi", "merged"} {
		fixtures[name] = must(fixture.Load("testdata/" + name + ".zip"))
	}
}

// wholeParts returns, for each table of a fixture, the directory of the part that has all its rows.
func wholeParts(name string) map[string]string {
	parts := map[string]string{}
	for _, dir := range must(fs.Glob(fixtures[name], "data/f/*/all_1_*")) {
		parts[path.Base(path.Dir(dir))] = dir
	}
	return parts
}

func openPart(t testing.TB, files fs.FS, dir string) *part.Part {
	system, cache := vfs.NewSystem(0), part.NewCache(part.DefaultCacheBytes)
	t.Cleanup(system.Close)
	t.Cleanup(cache.Close)
	info, _ := part.ParseName(path.Base(dir), false)
	return must(cache.Open(t.Context(), part.Location{Info: info, Dir: must(system.PathIn(files, dir)), Table: "f.t"}))
}

func openTable(t testing.TB, name, table string) *part.Part {
	return openPart(t, fixtures[name], wholeParts(name)[table])
}

func eachTable(t *testing.T, test func(t *testing.T, name string, p *part.Part)) {
	for name := range fixtures {
		for table, dir := range wholeParts(name) {
			t.Run(name+"/"+table, func(t *testing.T) { test(t, name, openPart(t, fixtures[name], dir)) })
		}
	}
}

// openNamed opens what a query calls by a name such as t.x.
func openNamed(t testing.TB, p *part.Part, name string) *Reader {
	for _, column := range must(p.Schema(t.Context())).Columns {
		if below, ok := strings.CutPrefix(name+".", column.Name+"."); ok {
			r := must(Open(t.Context(), p, column.Name, strings.TrimSuffix(below, "."), Options{}))
			t.Cleanup(r.Close)
			return r
		}
	}
	t.Fatalf("no column has %s", name)
	return nil
}

// All tables of a fixture have the same rows, so the answers recorded for one hold for each.
func TestColumnsHoldWhatClickHouseAnswered(t *testing.T) {
	eachTable(t, func(t *testing.T, name string, p *part.Part) {
		for _, c := range must(golden.Read("testdata/" + name + ".answers")).Cases {
			names := strings.Split(c.Answer.Lines[0], "\t")
			batch, columnTypes := vector.Batch{Rows: p.Rows}, []*types.Type(nil)
			for _, name := range names {
				r := openNamed(t, p, name)
				batch.Columns = append(batch.Columns, must(r.Read(nil, 0, must(p.Granules(t.Context())).Len(), 0)))
				columnTypes = append(columnTypes, r.Type())
			}
			var out bytes.Buffer
			w := must(format.New("TSVWithNamesAndTypes", &out, names, columnTypes, text.In(calendar.UTC)))
			err := errors.Join(w.Write(batch), w.Close())
			if err := c.Compare(out.Bytes(), err); err != nil {
				t.Errorf("%s: %v", c.Query, err)
			}
		}
	})
}

func TestRangesAndSubcolumnsAgreeWithTheWhole(t *testing.T) {
	eachTable(t, func(t *testing.T, _ string, p *part.Part) {
		for _, column := range must(p.Schema(t.Context())).Columns {
			if err := checkColumn(p, column.Name, Options{}); err != nil {
				t.Errorf("%s: %v", column.Name, err)
			}
		}
	})
}

func TestReadersShareADictionary(t *testing.T) {
	p := openTable(t, "dictionaries", "plain")
	first := must(openNamed(t, p, "few").Read(nil, 0, 2, 0)).(*vector.Dict)
	last := must(openNamed(t, p, "few").Read(nil, 6, 7, 0)).(*vector.Dict)
	if first.ID == 0 || last.ID != first.ID || last.Values != first.Values {
		t.Errorf("the dictionaries have the IDs %d and %d", first.ID, last.ID)
	}
	r := openNamed(t, p, "many")
	if first, last := must(r.Read(nil, 0, 1, 0)).(*vector.Dict), must(r.Read(nil, 4, 5, 0)).(*vector.Dict); last.ID == 0 || first.ID == last.ID {
		t.Errorf("different dictionaries have the IDs %d and %d", first.ID, last.ID)
	}
}

func TestSparseColumnsStayEncoded(t *testing.T) {
	for _, table := range []string{"compact", "merged"} {
		r := openNamed(t, openTable(t, "sparse", table), "u")
		if v, ok := must(r.Read(nil, 3, 5, 0)).(*vector.Const); !ok || vector.At[uint32](v, 0) != 0 {
			t.Errorf("%s: granules of defaults are %#v", table, v)
		}
		if v, ok := must(r.Read(nil, 0, 3, 0)).(*vector.Dict); !ok || vector.At[uint32](v.Values, 0) != 0 {
			t.Errorf("%s: granules with values are %#v", table, v)
		}
	}
}

func TestSubcolumnsReadOnlyTheirStreams(t *testing.T) {
	for _, c := range []struct {
		fixture, table, column, path string
		streams                      []string
	}{
		{"scalars", "wide", "s", "size", []string{"s.size"}},
		{"containers", "wide", "n", "null", []string{"n.null"}},
		{"containers", "wide", "g.b", "size0", []string{"g.size0"}},
		{"containers", "wide", "t", "x", []string{"t%2Ex"}},
		{"containers", "wide", "m", "values.size1", []string{"m.size0", "m%2Evalues.size1"}},
		{"sparse", "merged", "n", "null", []string{"n.sparse.idx"}},
		{"semi", "wide", "j", "t.u", []string{"j.t%2Eu"}},
		{"semi", "wide", "j", "a.:`Int64`", []string{"j.object_structure", "j.a.dynamic_structure", "j.a.variant_discr", "j.a.Int64"}},
	} {
		p := openTable(t, c.fixture, c.table)
		var want int64
		for _, stream := range c.streams {
			want += int64(len(fixtures[c.fixture][wholeParts(c.fixture)[c.table]+"/"+stream+".bin"].Data))
		}
		r := openNamed(t, p, c.column+"."+c.path)
		must(r.Read(nil, 0, must(p.Granules(t.Context())).Len(), 0))
		if size := must(StoredSize(t.Context(), p, c.column, c.path)); size != want || r.BytesRead() != want {
			t.Errorf("%s.%s has %d bytes and read %d, want %d", c.column, c.path, size, r.BytesRead(), want)
		}
	}
}

func TestUnneededFramesAreNotRead(t *testing.T) {
	p := openTable(t, "scalars", "wide")
	r := openNamed(t, p, "i256")
	must(r.Read(nil, 2, 3, 0))
	if all := must(StoredSize(t.Context(), p, "i256", "")); r.BytesRead() > all/4 {
		t.Errorf("one granule of six read %d of %d bytes", r.BytesRead(), all)
	}
}

func TestMisuseIsAnError(t *testing.T) {
	p := openTable(t, "scalars", "wide")
	for want, name := range map[string][2]string{"has no column": {"nothing", ""}, "has no subcolumn": {"k", "size"}} {
		if _, err := Open(t.Context(), p, name[0], name[1], Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", name, err, want)
		}
	}
	if _, err := openNamed(t, p, "k").Read(nil, 5, 7, 0); err == nil || !strings.Contains(err.Error(), "granules 5 to 7") {
		t.Errorf("reading past the last granule gave %v", err)
	}
}

func TestDamageNamesItsPlace(t *testing.T) {
	dir := wholeParts("containers")["wide"]
	for _, column := range []string{"n", "lc", "aa", "m"} {
		for _, stream := range must(openTable(t, "containers", "wide").Schema(t.Context())).Column(column).Streams {
			files, file := maps.Clone(fixtures["containers"]), dir+"/"+stream+".bin"
			data := slices.Clone(files[file].Data)
			data[len(data)-1] ^= 1
			files[file] = &fstest.MapFile{Data: data}
			_, err := openNamed(t, openPart(t, files, dir), column).Read(nil, 0, 6, 0)
			if !errors.Is(err, errs.ErrCorrupt) || !strings.Contains(err.Error(), "table f.t, part all_1_1_0, file "+stream+".bin: frame at offset") {
				t.Errorf("%s: %v", stream, err)
			}
		}
	}
}

func TestBytesOfAnotherTypeAreCorrupt(t *testing.T) {
	for _, table := range []string{"wide", "plain"} {
		dir, files := wholeParts("scalars")[table], maps.Clone(fixtures["scalars"])
		text := strings.NewReplacer("`i64` Int64", "`i64` Int32", "`i8` Int8", "`i8` Int16").Replace(string(files[dir+"/columns.txt"].Data))
		files[dir+"/columns.txt"] = &fstest.MapFile{Data: []byte(text)}
		for _, column := range []string{"i64", "i8"} {
			_, err := openNamed(t, openPart(t, files, dir), column).Read(nil, 1, 2, 0)
			if !errors.Is(err, errs.ErrCorrupt) || !strings.Contains(err.Error(), ".bin: reading from byte") {
				t.Errorf("%s.%s: %v", table, column, err)
			}
		}
	}
}

func BenchmarkLookUp(b *testing.B) {
	for _, c := range [][3]string{{"scalars", "wide", "u32"}, {"scalars", "plain", "s"}, {"dictionaries", "plain", "few"}} {
		b.Run(strings.Join(c[:], "/"), func(b *testing.B) {
			p, a := openTable(b, c[0], c[1]), vector.NewArena(nil)
			b.ReportAllocs()
			for b.Loop() {
				r := must(Open(b.Context(), p, c[2], "", Options{}))
				must(r.Read(a, 2, 3, 0))
				r.Close()
				a.Rewind(vector.Mark{})
			}
		})
	}
}

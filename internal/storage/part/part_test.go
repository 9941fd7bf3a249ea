package part

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/frame"
	"github.com/mergetree/mergetree/internal/storage/vfs"
	"github.com/mergetree/mergetree/internal/testkit/fixture"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var allFiles = must(fixture.Load("testdata/parts.zip"))

// partFiles returns a copy of the files of the one part that matches pattern, such as "wide/*".
func partFiles(pattern string) (files fstest.MapFS, name string) {
	dir := strings.TrimSuffix(must(fs.Glob(allFiles, "data/p/"+pattern+"/columns.txt"))[0], "columns.txt")
	name = strings.Split(dir, "/")[3]
	files = fstest.MapFS{}
	for path, file := range allFiles {
		if rest, ok := strings.CutPrefix(path, dir); ok {
			files[name+"/"+rest] = &fstest.MapFile{Data: slices.Clone(file.Data)}
		}
	}
	return files, name
}

func open(t testing.TB, files fs.FS, name string) (*Part, error) {
	system, cache := vfs.NewSystem(0), NewCache(DefaultCacheBytes)
	t.Cleanup(system.Close)
	t.Cleanup(cache.Close)
	info, ok := ParseName(name, false)
	if !ok {
		info, _ = ParseName(name, true)
	}
	return cache.Open(t.Context(), Location{Info: info, Dir: must(system.PathIn(files, name)), Table: "p.t"})
}

func openFixture(t *testing.T, pattern string) *Part {
	files, name := partFiles(pattern)
	return must(open(t, files, name))
}

// granulesOf returns in hex what lies between two sets of marks, for each granule.
func granulesOf(stream Stream, from, to func(int) frame.Position, n int) (string, error) {
	defer vfs.Release(stream)
	var reader frame.Reader
	defer reader.Release()
	reader.Reset(vfs.NewInput(context.Background(), stream.File))
	var granules []string
	for g := range n {
		data, err := reader.Range(from(g), to(g), 0)
		if err != nil {
			return "", err
		}
		granules = append(granules, hex.EncodeToString(data))
	}
	return strings.Join(granules, " "), nil
}

func ownGranules(stream Stream, n int) (string, error) {
	return granulesOf(stream, stream.Marks.At, func(g int) frame.Position { return stream.Marks.At(g + 1) }, n)
}

// readColumn returns the bytes of a column that has one stream.
func readColumn(p *Part, name string) (string, error) {
	granules, err := p.Granules(context.Background())
	if err != nil {
		return "", err
	}
	schema, err := p.Schema(context.Background())
	if err != nil {
		return "", err
	}
	column := schema.Column(name)
	if column == nil {
		return "absent", nil
	}
	if !p.Compact {
		stream, err := p.OpenStream(context.Background(), Escape(name))
		if err != nil {
			return "", err
		}
		text, err := ownGranules(stream, granules.Len())
		return text, p.Blame(stream.Name, err)
	}
	stream, err := p.OpenCompact(context.Background())
	if err != nil {
		return "", err
	}
	from, to := column.Span(stream.Marks)
	text, err := granulesOf(stream, from.At, to.At, granules.Len())
	return text, p.Blame(stream.Name, err)
}

const keys = "00000a001400 1e0028003200 3c004600"

func TestFormats(t *testing.T) {
	for _, c := range []struct {
		table, last        string
		compact, finalMark bool
	}{
		{"wide", "a_name_too_long_for_a_file", false, true},
		{"compact", "z", true, true},
		{"mrk3", "z", true, true},
		{"mrk", "z", false, false},
	} {
		t.Run(c.table, func(t *testing.T) {
			p := openFixture(t, c.table+"/*")
			want := &Granules{Starts: []int{0, 3, 6, 8}, FinalMark: c.finalMark}
			if got := must(p.Granules(t.Context())); p.Rows != 8 || p.Compact != c.compact || !reflect.DeepEqual(got, want) {
				t.Errorf("%d rows, compact %v, granules %+v", p.Rows, p.Compact, got)
			}
			if got := must(readColumn(p, "k")); got != keys {
				t.Errorf("first column: %s", got)
			}
			if got := must(readColumn(p, c.last)); got != "010203 040506 0708" {
				t.Errorf("last column: %s", got)
			}
			index := "00001e003c00"
			if c.finalMark {
				index += "4600"
			}
			if got := hex.EncodeToString(must(p.PrimaryIndex(t.Context())).Data); got != index {
				t.Errorf("primary index: %s", got)
			}
			if err := p.VerifyAll(t.Context()); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestGranuleOfRow(t *testing.T) {
	g := &Granules{Starts: []int{0, 3, 6, 8}}
	for row, want := range []int{0, 0, 0, 1, 1, 1, 2, 2} {
		if got := g.Of(row); got != want {
			t.Errorf("row %d is in granule %d, want %d", row, got, want)
		}
	}
}

func TestDatedPart(t *testing.T) {
	p := openFixture(t, "dated/*")
	if got := must(readColumn(p, "k")); p.Rows != 8 || got != keys {
		t.Errorf("%d rows: %s", p.Rows, got)
	}
	if rows := must(openFixture(t, "mrk/*").measureRows(t.Context())); rows != 8 {
		t.Errorf("without count.txt there are %d rows", rows)
	}
}

func TestSchema(t *testing.T) {
	schema := must(openFixture(t, "wide/*").Schema(t.Context()))
	var got []string
	for _, c := range schema.Columns {
		got = append(got, fmt.Sprint(c.Name, " ", must(c.Type()), " ", c.Kind, " ", c.Streams))
	}
	want := []string{
		"k UInt16 {false []} [k]",
		"s String {false []} [s.size s]",
		"rare UInt32 {true []} [rare.sparse.idx rare]",
		"n.a Array(UInt8) {false []} [n.size0 n%2Ea]",
		"n.b Array(UInt8) {false []} [n.size0 n%2Eb]",
		"pair Tuple(x UInt8, `y z` UInt8) {false [{true []} {false []}]} [pair%2Ex.sparse.idx pair%2Ex pair%2Ey%20z]",
		"a_name_too_long_for_a_file UInt8 {false []} [a_name_too_long_for_a_file]",
	}
	if !slices.Equal(got, want) || !schema.Versions.StringSizes {
		t.Errorf("%+v\n%s", schema.Versions, strings.Join(got, "\n"))
	}
	if size := must(schema.Column("s").Size(t.Context())); size.Decoded != 8*8+56 {
		t.Errorf("s has size %+v", size)
	}
}

func TestStreamsOfCompactPart(t *testing.T) {
	p := openFixture(t, "compact/*")
	stream := must(p.OpenCompact(t.Context()))
	from, to, ok := must(p.Schema(t.Context())).Column("s").StreamSpan(stream.Marks, "s")
	if got := must(granulesOf(stream, from.At, to.At, 1)); !ok || got != "616261626162" {
		t.Errorf("got %s, %v", got, ok)
	}
}

func TestPartitionFiles(t *testing.T) {
	p := openFixture(t, "wide/*")
	got := fmt.Sprintf("%x %x %q", must(p.PartitionValue(t.Context())).Data, must(p.MinMax(t.Context(), "k")).Data, must(p.MinMax(t.Context(), "s")).File)
	if got != `0000 00004600 ""` {
		t.Errorf("got %s", got)
	}
}

func TestSkipIndexes(t *testing.T) {
	for _, c := range []struct{ table, index, want string }{
		{"wide", "by k", "00003200 3c004600"},
		{"compact", "i", "00001400 1e003200 3c004600"}, // packed
	} {
		p := openFixture(t, c.table+"/*")
		stream, ok, err := p.OpenIndex(t.Context(), c.index, ".idx2")
		if !ok {
			t.Fatalf("%s: %v", c.table, err)
		}
		if got := must(ownGranules(stream, stream.Marks.Len())); got != c.want {
			t.Errorf("%s: got %s, want %s", c.table, got, c.want)
		}
		if _, ok, err := p.OpenIndex(t.Context(), "other", ".idx2"); ok || err != nil {
			t.Errorf("%s: an index that is not there: %v, %v", c.table, ok, err)
		}
	}
}

func TestPatchSources(t *testing.T) {
	p := openFixture(t, "patched/patch*")
	sources := must(p.PatchSources(t.Context()))
	if !p.IsPatch() || p.DataPartition() != "all" || len(sources) != 1 || sources[0].Name != "all_1_1_0" || sources[0].MaxVersion != 2 {
		t.Errorf("%+v has sources %+v", p.Info, sources)
	}
}

func TestCached(t *testing.T) {
	p, loads := openFixture(t, "wide/*"), 0
	load := func() (int, int64, error) {
		if loads++; loads == 1 {
			return 0, 0, errs.ErrLimit
		}
		return loads, 1, nil
	}
	if _, err := Cached(t.Context(), p, Key{Kind: "test"}, load); !errors.Is(err, errs.ErrLimit) {
		t.Error(err)
	}
	first, again := must(Cached(t.Context(), p, Key{Kind: "test"}, load)), must(Cached(t.Context(), p, Key{Kind: "test"}, load))
	p.cache.Forget([]*Part{p})
	if left := p.cache.Bytes(); left != 0 {
		t.Errorf("%d bytes are left", left)
	}
	if forgotten := must(Cached(t.Context(), p, Key{Kind: "test"}, load)); first != 2 || again != 2 || forgotten != 3 {
		t.Errorf("got %d, %d and %d", first, again, forgotten)
	}
}

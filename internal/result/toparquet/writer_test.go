package toparquet_test

import (
	"bytes"
	"io"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/parquet/file"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/result/toparquet"
	"github.com/mergetree/mergetree/internal/storage/fromparquet"
)

func write(out io.Writer, groupRows int64, t *types.Type, batches ...vector.Vector) error {
	options := text.In(calendar.UTC)
	output := *options.Output
	output.ParquetGroupRows, options.Output = groupRows, &output
	w, err := toparquet.NewWriter(out, []string{"c"}, []*types.Type{t}, options)
	if err != nil {
		return err
	}
	for _, v := range batches {
		if err := w.Write(vector.Batch{Columns: []vector.Vector{v}, Rows: v.Len()}); err != nil {
			return err
		}
	}
	return w.Close()
}

func TestStringsAreBinaryUnlessAllAreText(t *testing.T) {
	for want, last := range map[string][]string{"String": {"é", ""}, "None": {"\xc3", "\xa9"}} {
		var out bytes.Buffer
		if err := write(&out, 2, types.String, vector.OfStrings("a", "b"), vector.OfStrings(last...)); err != nil {
			t.Fatal(err)
		}
		r, err := file.NewParquetReader(bytes.NewReader(out.Bytes()))
		if err != nil {
			t.Fatal(err)
		}
		if got := r.MetaData().Schema.Column(0).LogicalType().String(); got != want || r.NumRowGroups() != 2 {
			t.Errorf("%q: got %s in %d row groups, want %s in 2", last, got, r.NumRowGroups(), want)
		}
	}
}

// The first groups outgrow their dictionaries, so the later ones start without.
func TestRowGroupsKeepTheirOrder(t *testing.T) {
	want := make([]uint64, 300_000)
	for i := range want {
		want[i] = uint64(i) << 45
	}
	var out bytes.Buffer
	if err := write(&out, 40_000, types.UInt64, vector.Of(want...)); err != nil {
		t.Fatal(err)
	}
	r, err := fromparquet.Open(bytes.NewReader(out.Bytes()), int64(out.Len()))
	if err != nil {
		t.Fatal(err)
	}
	var got []uint64
	for batch, err := range r.Batches([]int{0}) {
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, vector.Values[uint64](nil, batch.Columns[0])...)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %d rows that differ from the %d written", len(got), len(want))
	}
}

func TestValuesThatDoNotFitAreRefused(t *testing.T) {
	for _, c := range []struct {
		typ    *types.Type
		values vector.Vector
		want   string
	}{
		{types.Time, vector.Of[int32](0, 25*60*60), "column c: '25:00:00' is no time of day"},
		{types.Time64(1), vector.Of[int64](-1), "is no time of day"},
		{types.DateTime64(8, ""), vector.Of[int64](1e18), "does not fit 64 bits"},
		{types.Array(types.Tuple()), vector.New(types.Array(types.Tuple())), "no type for Tuple()"},
	} {
		if err := write(io.Discard, 100, c.typ, c.values); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.typ, err, c.want)
		}
	}
}

func BenchmarkStrings(b *testing.B) {
	r, values := rand.New(rand.NewPCG(1, 2)), vector.OfStrings()
	for range 1 << 20 {
		values.AddString("https://example.com/item-" + strconv.Itoa(r.IntN(1e6)))
	}
	b.SetBytes(int64(len(values.Data)))
	b.ReportAllocs()
	for b.Loop() {
		if err := write(io.Discard, 1<<17, types.String, values); err != nil {
			b.Fatal(err)
		}
	}
}

package fromparquet_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/result/format"
	"github.com/mergetree/mergetree/internal/result/toparquet"
	"github.com/mergetree/mergetree/internal/storage/fromparquet"
)

// read returns all of a file as TSVWithNamesAndTypes.
func read(data []byte) (string, error) {
	r, err := fromparquet.Open(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return "", err
	}
	columns := make([]int, len(r.Names))
	for i := range columns {
		columns[i] = i
	}
	var out strings.Builder
	w, err := format.New("TSVWithNamesAndTypes", &out, r.Names, r.Types, text.In(calendar.UTC))
	if err != nil {
		return "", err
	}
	for batch, err := range r.Batches(columns) {
		if err == nil {
			err = w.Write(batch)
		}
		if err != nil {
			return "", err
		}
	}
	err = w.Close()
	return out.String(), err
}

func mustRead(t *testing.T, path string) []byte {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// Each testdata/NAME.parquet was written by that program, and NAME.tsv is what ClickHouse reads from it.
func TestReadsAsClickHouseDoes(t *testing.T) {
	for _, name := range []string{"clickhouse", "duckdb"} {
		got, err := read(mustRead(t, "testdata/"+name+".parquet"))
		if want := string(mustRead(t, "testdata/"+name+".tsv")); err != nil || got != want {
			t.Errorf("%s: %v\ngot:\n%s\nwant:\n%s", name, err, got, want)
		}
	}
}

func TestFileCutShortIsRefused(t *testing.T) {
	data := mustRead(t, "testdata/clickhouse.parquet")
	for size := 0; size < len(data); size += 97 {
		if _, err := read(data[:size]); err == nil {
			t.Fatalf("%d bytes of %d were read", size, len(data))
		}
	}
}

// randomColumn returns a type of lists, maps and tuples, and a maker of its literals.
func randomColumn(r *rand.Rand, depth int) (string, func() string) {
	if depth == 0 {
		if r.IntN(2) == 0 {
			return "Int16", func() string { return fmt.Sprint(r.IntN(100)) }
		}
		return "Nullable(String)", func() string { return []string{"NULL", "''", "'text'"}[r.IntN(3)] }
	}
	inner, value := randomColumn(r, depth-1)
	several := func(prefix string) string {
		values := make([]string, r.IntN(3))
		for i := range values {
			values[i] = prefix + value()
		}
		return strings.Join(values, ",")
	}
	switch r.IntN(3) {
	case 0:
		return "Array(" + inner + ")", func() string { return "[" + several("") + "]" }
	case 1:
		return "Map(UInt8, " + inner + ")", func() string { return "{" + several("7:") + "}" }
	}
	other, second := randomColumn(r, r.IntN(depth))
	return "Tuple(a " + inner + ", b " + other + ")", func() string { return "(" + value() + "," + second() + ")" }
}

func TestNestedValuesComeBack(t *testing.T) {
	for seed := range uint64(12) {
		r := rand.New(rand.NewPCG(seed, 0))
		name, literal := randomColumn(r, 1+r.IntN(4))
		typ, err := types.Parse(name)
		if err != nil {
			t.Fatal(err)
		}
		values, want := vector.New(typ), &strings.Builder{}
		fmt.Fprintf(want, "c\n%s\n", name)
		for range []int{0, 100, vector.BatchRows + 100}[seed%3] {
			value := literal()
			if err := (text.Parser{}).Parse(values, typ, []byte(value)); err != nil {
				t.Fatal(err)
			}
			fmt.Fprintln(want, value)
		}
		var file bytes.Buffer
		w, err := toparquet.NewWriter(&file, []string{"c"}, []*types.Type{typ}, text.In(calendar.UTC))
		if err != nil {
			t.Fatal(err)
		}
		if err := w.Write(vector.Batch{Columns: []vector.Vector{values}, Rows: values.Len()}); err != nil {
			t.Fatal(err)
		}
		if err := w.Close(); err != nil {
			t.Fatal(err)
		}
		if got, err := read(file.Bytes()); err != nil || got != want.String() {
			t.Errorf("seed %d, %s: %v\ngot %.300s\nwant %.300s", seed, name, err, got, want)
		}
	}
}

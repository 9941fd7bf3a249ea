package window

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/base/settings"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/aggregate"
	"github.com/mergetree/mergetree/internal/function/aggregate/registry"
	"github.com/mergetree/mergetree/internal/testkit/vectortest"
	"github.com/mergetree/mergetree/parse"
)

func randomFrame(r *rand.Rand, reach int) frame {
	offsets := []int64{int64(r.IntN(2*reach) - reach), int64(r.IntN(2*reach) - reach)}
	f := frame{parse.RowsFrame, edge{parse.Following, slices.Min(offsets)}, edge{parse.Following, slices.Max(offsets)}}
	if r.IntN(3) == 0 {
		f.unit = parse.RangeFrame
	}
	switch r.IntN(5) {
	case 0:
		f.start = edge{kind: parse.UnboundedPreceding}
	case 1:
		f.end = edge{kind: parse.UnboundedFollowing}
	}
	return f
}

func randomBlock(r *rand.Rand, rows, partitions int) *Block {
	block, keys := &Block{Partitions: []uint32{0}}, make([]int64, rows)
	for row := 1; row < rows; row++ {
		if keys[row] = keys[row-1] + int64(r.IntN(3)); r.IntN(rows) < partitions-1 {
			block.Partitions = append(block.Partitions, uint32(row))
		}
	}
	block.Partitions, block.OrderBy = append(block.Partitions, uint32(rows)), []vector.Vector{vector.Of(keys...)}
	return block
}

// checkFrames compares some rows' results with those of states that see nothing but the row's frame.
func checkFrames(t *testing.T, r *rand.Rand, of *aggregate.Func, list []*types.Type, rows, reach int) {
	f := &Func{frame: randomFrame(r, reach), start: func() evaluator { return evaluatorOf(of, list) }}
	runner := f.NewRunner(new(memory.Account), func() error { return nil })
	for _, partitions := range []int{1, 6} {
		block, args := randomBlock(r, rows, partitions), vector.Batch{Rows: rows}
		for _, arg := range list {
			args.Columns = append(args.Columns, vector.Clone(arg, vectortest.Flat(r, arg, rows, 50)))
		}
		starts, ends := (&cursor{frame: f.frame, block: block, to: rows}).frames(nil)
		runner.Start(block, args.Columns)
		for from := 0; from < rows; {
			n := min(1+r.IntN(rows/5), rows-from, vector.BatchRows)
			got, err := runner.Next(nil, n)
			if err != nil {
				t.Fatal(err)
			}
			for _, i := range []int{0, r.IntN(n), r.IntN(n), n - 1} {
				start, end, states := int(starts[from+i]), int(ends[from+i]), of.New(nil)
				if states.Resize(1); start < end {
					err = addSlice(nil, states, args, start, end-start, nil)
				}
				want, failure := states.Results(nil, []uint32{0})
				if err != nil || failure != nil || vector.Compare(got, i, want, 0, vector.NullsHigh) != 0 {
					t.Fatalf("frame %v of row %d: got %q, want %q (%v, %v)", f.frame, from+i,
						vectortest.Row([]vector.Vector{got}, i), vectortest.Row([]vector.Vector{want}, 0), err, failure)
				}
			}
			from += n
		}
	}
}

func TestAggregatesSeeExactlyTheirFrames(t *testing.T) {
	defaults := settings.Defaults()
	for seed, call := range [][]string{
		{"count"}, {"count", "Nullable(String)"}, {"sum", "Int64"}, {"sum", "Nullable(Decimal(38, 2))"}, {"avg", "Nullable(UInt16)"},
		{"sumIf", "Int32", "UInt8"}, {"sumOrNull", "Int8"}, {"sumDistinct", "Int32"}, {"sumArray", "Array(Int16)"},
		{"sumForEach", "Array(Int16)"}, {"groupBitXor", "UInt32"}, {"uniqExact", "String"},
		{"min", "Float64"}, {"max", "Nullable(Int32)"}, {"max", "Nullable(Decimal(38, 2))"}, {"min", "String"},
		{"max", "Tuple(Float64, Nullable(Int8))"}, {"argMin", "String", "Float64"}, {"argMax", "Nullable(Int64)", "Nullable(UInt8)"},
		{"argMax", "Int64", "Nullable(UInt8)"}, {"any", "Nullable(String)"}, {"anyLast", "Nullable(Int16)"},
	} {
		t.Run(fmt.Sprint(call), func(t *testing.T) {
			r, list := rand.New(rand.NewPCG(uint64(seed), 1)), vectortest.Types(t, call[1:]...)
			of, err := registry.Resolve(&function.Env{Settings: &defaults}, call[0], nil, list)
			if err != nil {
				t.Fatal(err)
			}
			for range 12 {
				checkFrames(t, r, of, list, 600, 1+r.IntN(150))
			}
			if call[0] == "sum" || call[0] == "max" {
				for range 3 {
					checkFrames(t, r, of, list, 5*stepRows, 3*stepRows)
				}
			}
		})
	}
}

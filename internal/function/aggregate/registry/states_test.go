package registry

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/aggregate"
	"github.com/mergetree/mergetree/internal/testkit/vectortest"
)

// A call is a function with the names of its arguments' types.
type call struct {
	name string
	args []string
}

func calls(names string, args ...string) (list []call) {
	for name := range strings.FieldsSeq(names) {
		list = append(list, call{name, args})
	}
	return list
}

// storableCalls and otherCalls have results that do not depend on how rows are split, if their order is kept.
var (
	storableCalls = slices.Concat(
		calls("count sum sumCount avg sumWithOverflow min max any anyLast uniq uniqExact groupArray groupArray(3) "+
			"groupArraySorted(3) groupUniqArray groupBitAnd groupBitOr groupBitXor varPop kurtSamp sumKahan quantile(0.3) "+
			"quantilesExact(0.1,0.9) quantileExactInclusive sumDistinct sumOrNull avgOrDefault anyRespectNulls", "Nullable(Int16)"),
		calls("sum avg min uniq uniqExact groupArray groupBitXor quantileExact", "Int128"),
		calls("uniqExact", "UInt256"),
		calls("groupArrayMovingSum groupArrayMovingAvg", "Int16"),
		calls("sum avg max uniqExact groupUniqArray", "Decimal(18, 2)"),
		calls("min max uniq uniqExact groupArray", "Float64"),
		calls("min max any anyLast uniq uniqExact groupArray groupUniqArray", "String"),
		calls("min anyLast uniq uniqExact groupArray groupUniqArray", "Array(Nullable(String))"),
		calls("sumArray uniqArray maxForEach groupArrayForEach groupUniqArray", "Array(UInt8)"),
		calls("argMin argMax uniqExact countArgMax", "String", "UInt8"),
		calls("argMin argMax sumArgMin groupArrayArgMax", "UInt8", "String"),
		calls("sumIf countIf maxIf uniqIf", "Nullable(UInt32)", "Bool"),
		calls("sumMap minMap uniqExactMap", "Map(String, Int8)"),
		calls("uniqCombined uniqCombined64(12) uniqHLL12 uniqUpTo(9) groupArrayLast(1) groupConcat entropy quantileTiming(0.7) "+
			"quantileDD(0.01,0.3) quantileBFloat16 varPopStable groupArrayDistinct", "UInt16"),
		calls("uniqCombined uniqHLL12 uniqUpTo entropy groupArraySorted(2)", "String"),
		calls("quantileExactWeighted quantileDeterministic quantileTimingWeighted quantileInterpolatedWeighted intervalLengthSum "+
			"avgWeighted corr argAndMax sumResample(0,200,30) groupArrayResample(0,9,4)", "UInt8", "UInt8"),
		calls("deltaSum groupArraySample(5000,1)", "Int32"),
		calls("simpleLinearRegression rankCorr cramersV theilsU covarPopMatrix maxIntersections boundingRatio groupArrayInsertAt "+
			"groupNumericIndexedVector lttb(5) uniqTheta", "UInt8", "UInt8"),
		calls("timeSeriesGroupArray timeSeriesLastTwoSamples timeSeriesLastToGrid(0,4000000000,500000000,700000000) "+
			"timeSeriesResetsToGrid(0,4000000000,500000000,300000000)", "UInt32", "Float64"),
		calls("maxTuple", "Tuple(UInt8, String)"),
		calls("groupArrayIntersect", "Array(Bool)"),
		calls("windowFunnel(9) retention sequenceCount('(?1)(?2)')", "UInt8", "Bool", "Bool"),
	)
	otherCalls = slices.Concat(
		calls("groupArrayMovingSum(2) countDistinct", "UInt16"),
		calls("sparkbar(5)", "UInt8", "UInt8"),
	)
)

func (c call) String() string { return c.name + " of " + strings.Join(c.args, ", ") }

func (c call) resolve(tb testing.TB, suffix string) *aggregate.Func {
	tb.Helper()
	name, params, _ := strings.Cut(c.name, "(")
	if params != "" {
		params = "(" + params
	}
	f, err := ResolveText(nil, name+suffix+params, vectortest.Types(tb, c.args...))
	must(tb, err)
	return f
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func newStates(f *aggregate.Func, groups int) aggregate.States {
	states := f.New(nil)
	states.Resize(groups)
	return states
}

// randomInputs returns batches for the given number of groups. Those for one group name none.
func randomInputs(r *rand.Rand, f *aggregate.Func, groups int) (inputs []*aggregate.Input) {
	for range 4 {
		batch := vectortest.Batch(r, f.Args, 1+r.IntN(300), 1+r.IntN(60))
		in := &aggregate.Input{Rows: batch.Rows, Args: batch.Columns}
		for i := 0; i < in.Rows && groups > 1; i++ {
			in.Groups = append(in.Groups, uint32(r.IntN(groups-1))) // the last stays empty
		}
		inputs = append(inputs, in)
	}
	return inputs
}

func results(tb testing.TB, states aggregate.States, groups int) vector.Vector {
	tb.Helper()
	v, err := states.Results(nil, vector.Sequence(nil, groups))
	must(tb, err)
	return v
}

func requireSame(t *testing.T, f *aggregate.Func, got, want vector.Vector) {
	t.Helper()
	write, err := text.NewWriter(f.Type, text.Quoted, calendar.UTC)
	must(t, err)
	for i := range want.Len() {
		if got, want := string(write(nil, got, i)), string(write(nil, want, i)); got != want && !nearlyEqual(got, want) {
			t.Fatalf("group %d: got %s, want %s", i, got, want)
		}
	}
}

func nearlyEqual(got, want string) bool {
	x, _ := strconv.ParseFloat(got, 64)
	y, _ := strconv.ParseFloat(want, 64)
	return strings.Contains(want, ".") && math.Abs(x-y) < 1e-9*math.Abs(y)
}

// splitEqualsWhole checks that combine makes the same of some batches as adding them to one aggregate.States does.
func splitEqualsWhole(t *testing.T, list []call, combine func(t *testing.T, c call, inputs []*aggregate.Input, groups int) aggregate.States) {
	for _, c := range list {
		t.Run(c.String(), func(t *testing.T) {
			f := c.resolve(t, "")
			for seed, groups := range []int{1, 1, 5, 90} {
				inputs, whole := randomInputs(rand.New(rand.NewPCG(uint64(seed), 1)), f, groups), newStates(f, groups)
				for _, in := range inputs {
					must(t, whole.Add(in))
				}
				requireSame(t, f, results(t, combine(t, c, inputs, groups), groups), results(t, whole, groups))
			}
		})
	}
}

func TestMergingEqualsAdding(t *testing.T) {
	splitEqualsWhole(t, slices.Concat(storableCalls, otherCalls), func(t *testing.T, c call, inputs []*aggregate.Input, groups int) aggregate.States {
		f := c.resolve(t, "")
		budget := memory.NewBudget(nil, "", 0)
		t.Cleanup(budget.Close)
		source := &memory.Account{Budget: budget}
		defer source.Close() // the merged states must need nothing of it
		merged, part, all := f.New(&memory.Account{Budget: budget}), f.New(source), vector.Sequence(nil, groups)
		merged.Resize(groups)
		for _, in := range inputs {
			part.Resize(0)
			part.Resize(groups)
			must(t, part.Add(in))
			must(t, merged.Merge(all[groups/2:], part, all[groups/2:]))
			must(t, merged.Merge(all[:groups/2], part, all[:groups/2]))
			results(t, merged, groups) // must change nothing
		}
		return merged
	})
}

func TestStoredStatesEqualAdding(t *testing.T) {
	splitEqualsWhole(t, storableCalls, func(t *testing.T, c call, inputs []*aggregate.Input, groups int) aggregate.States {
		f, all := c.resolve(t, "State"), vector.Sequence(nil, groups)
		merging, err := Merging(nil, f.Type)
		must(t, err)
		merged := newStates(merging, groups)
		for _, in := range inputs {
			part := newStates(f, groups)
			must(t, part.Add(in))
			stored := results(t, part, groups).(*vector.Strings)
			requireLengths(t, f.Type, stored)
			must(t, merged.Add(&aggregate.Input{Rows: groups, Args: []vector.Vector{stored}, Groups: all}))
		}
		finalizer, err := Finalizer(nil, merging.Type)
		must(t, err)
		final := newStates(finalizer, groups)
		must(t, final.Add(&aggregate.Input{Rows: groups, Args: []vector.Vector{results(t, merged, groups)}, Groups: all}))
		return final
	})
}

func requireLengths(t *testing.T, typ *types.Type, stored *vector.Strings) {
	t.Helper()
	length, err := StateLength(typ)
	must(t, err)
	for i := range stored.Len() {
		state := stored.At(i)
		if got, err := length(stored.Data[stored.Offsets[i]:]); got != len(state) || err != nil {
			t.Fatalf("state %x has length %d, %v", state, got, err)
		}
		if _, err := length(state[:len(state)-1]); !errors.Is(err, errs.ErrCorrupt) {
			t.Fatalf("state %x without its last byte gives %v", state, err)
		}
	}
}

func TestLargeEstimatesMerge(t *testing.T) {
	for _, c := range calls("uniq uniqExact uniqCombined quantileDeterministic", "UInt64") {
		if c.name == "quantileDeterministic" {
			c.args = []string{"UInt64", "UInt64"}
		}
		f := c.resolve(t, "")
		whole, merged := newStates(f, 1), newStates(f, 1)
		for _, rows := range []int{100, 140000, 20000, 70000} {
			values := make([]uint64, rows)
			for i := range values {
				values[i] = uint64(rows + i)
			}
			in, part := &aggregate.Input{Rows: rows, Args: slices.Repeat([]vector.Vector{vector.Of(values...)}, len(c.args))}, newStates(f, 1)
			must(t, errors.Join(whole.Add(in), part.Add(in), merged.Merge([]uint32{0}, part, []uint32{0})))
		}
		requireSame(t, f, results(t, merged, 1), results(t, whole, 1))
	}
}

func TestUnknownStatesAreUnsupported(t *testing.T) {
	for name, typ := range map[string]string{
		"flameGraph":        "AggregateFunction(flameGraph, Array(UInt64))",
		"singleValueOrNull": "AggregateFunction(singleValueOrNull, UInt8)",
		"version 7":         "AggregateFunction(7, sum, UInt8)",
	} {
		if _, err := StateLength(vectortest.Types(t, typ)[0]); !errors.Is(err, errs.ErrUnsupported) || !strings.Contains(err.Error(), name) {
			t.Errorf("%s gives %v", typ, err)
		}
	}
}

// FuzzStoredState checks that any bytes are a state or an error, and that a state which merges is measured right.
func FuzzStoredState(f *testing.F) {
	stateTypes := []*types.Type{}
	for _, c := range append(calls("sumMap maxMap", "Array(String)", "Array(Nullable(UInt8))"), storableCalls...) {
		state := c.resolve(f, "State")
		states := newStates(state, 1)
		in := randomInputs(rand.New(rand.NewPCG(1, 1)), state, 1)[0].Take([]uint32{0})
		if len(stateTypes) < 2 { // the arrays must agree in size
			in.Args = []vector.Vector{vector.ArrayOf(vector.OfStrings("a")), vector.ArrayOf(vector.Default(state.Args[1].Elem()))}
		}
		must(f, states.Add(in))
		f.Add(uint8(len(stateTypes)), vector.StringAt(results(f, states, 1), 0))
		stateTypes = append(stateTypes, state.Type)
	}
	f.Fuzz(func(t *testing.T, which uint8, data []byte) {
		if len(data) == 0 {
			return // no stored state, but the default of the type
		}
		typ := stateTypes[int(which)%len(stateTypes)]
		length, err := StateLength(typ)
		must(t, err)
		size, lengthErr := length(data)
		for _, bind := range []func(*function.Env, *types.Type) (*aggregate.Func, error){Finalizer, Merging} {
			merging, err := bind(nil, typ)
			must(t, err)
			states := newStates(merging, 1)
			if states.Add(&aggregate.Input{Rows: 2, Args: []vector.Vector{vector.OfStrings(string(data), string(data))}}) != nil {
				return
			}
			if results(t, states, 1); size != len(data) || lengthErr != nil {
				t.Fatalf("%s: a state of %d bytes is measured as %d, %v", typ, len(data), size, lengthErr)
			}
		}
	})
}

package container

import (
	"bytes"
	"math"
	"slices"

	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/lookup"
	"github.com/mergetree/mergetree/internal/function/numeric"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

func searchFunctions() []function.Def {
	const flags = function.OwnNulls | function.OwnLowCardinality
	return []function.Def{
		define("has", 2, 2, flags, bindHas, "Whether an array has an element, a map a key, or a JSON value a path."),
		define("indexOf indexOfAssumeSorted", 2, 2, flags, bindIndexOf, "The position of the first equal element, or 0."),
		define("countEqual", 2, 2, flags, bindCountEqual, "How many elements equal a value."),
		define("arrayRemove array_remove", 2, 2, function.OwnNulls, bindRemove, "An array without the elements that equal a value."),
		define("arrayExcept", 2, 2, total, bindExcept, "The elements of an array that another lacks."),
		define("hasAny", 2, 2, total, bindHasSome(false), "Whether two arrays share an element."),
		define("hasAll", 2, 2, total, bindHasSome(true), "Whether an array has every element of another."),
		define("hasSubstr", 2, 2, total, bindHasSubstr, "Whether an array has the elements of another in a row."),
	}
}

// A matcher compares the elements of argument 0 with argument 1.
type matcher struct{ test *function.Func }

func matcherOf(b *function.Binding, elem *types.Type) (matcher, error) {
	sought := b.Args[1]
	if !elem.Bare().IsNumber() || !sought.Type.Bare().IsNumber() {
		commonOf(b, elem, sought.Type)
	}
	same, err := b.Call("_equalsOrBothNull", function.Arg{Type: elem}, sought)
	if err == nil && same.Type.Bare().Kind != types.KindUInt8 { // no member of a Dynamic compares with it
		return matcher{}, function.ErrTypes
	}
	return matcher{same}, err
}

func (m matcher) total() bool { return m.test.Total }

func (m matcher) mask(in *function.Input, offsets []int, elems vector.Vector) ([]uint8, error) {
	sought := in.Args[1]
	if constant, ok := sought.(*vector.Const); ok {
		sought = vector.Repeat(constant.Value, elems.Len())
	} else {
		sought = sought.Take(in.Arena, vector.Owners(in.Arena, offsets))
	}
	equal, err := m.test.Eval(in.Arena, elems.Len(), elems, sought)
	if err != nil {
		return nil, err
	}
	return vector.Mask(in.Arena, equal), nil
}

// firstPlaces returns where each row's first true element is among all elements, counted from 1, or 0.
func firstPlaces(a *vector.Arena, offsets []int, mask []uint8) []uint32 {
	places, row := vector.Zeros[uint32](a, len(offsets)-1), len(offsets)-2
	for _, at := range slices.Backward(vector.Select(a, mask)) {
		for offsets[row] > int(at) {
			row--
		}
		places[row] = at + 1
	}
	return places
}

// lastPlaces is firstPlaces for the last true element.
func lastPlaces(a *vector.Arena, offsets []int, mask []uint8) []uint32 {
	places, row := vector.Zeros[uint32](a, len(offsets)-1), 0
	for _, at := range vector.Select(a, mask) {
		for offsets[row+1] <= int(at) {
			row++
		}
		places[row] = at + 1
	}
	return places
}

// withinRows turns places among all elements into positions in each row's own array.
func withinRows(offsets []int, places []uint32) []uint32 {
	for row, place := range places {
		places[row] = place - min(place, uint32(offsets[row]))
	}
	return places
}

func countTrue(a *vector.Arena, offsets []int, mask []uint8) []uint32 {
	counts, before := vector.Alloc[uint32](a, len(offsets)-1), vector.Alloc[uint32](a, len(mask)+1)
	var total uint32
	for i, truth := range mask {
		before[i] = total
		total += uint32(numeric.Flag(truth != 0))
	}
	before[len(mask)] = total
	for row := range counts {
		counts[row] = before[offsets[row+1]] - before[offsets[row]]
	}
	return counts
}

func anyOf(a *vector.Arena, places []uint32) vector.Vector {
	mask := vector.Alloc[uint8](a, len(places))
	simd.Compare(mask, places, simd.NotEqual, 0)
	return vector.Of(mask...)
}

func widened(a *vector.Arena, counts []uint32) vector.Vector {
	return numeric.Store(a, types.UInt64, vector.Of(counts...))
}

// A maskReducer turns the elements that match into a number for each row.
type maskReducer func(a *vector.Arena, offsets []int, mask []uint8) []uint32

// A resultMaker turns those numbers into a function's result.
type resultMaker func(a *vector.Arena, numbers []uint32) vector.Vector

func bindSearch(b *function.Binding, result *types.Type, count maskReducer, finish resultMaker) (*function.Impl, error) {
	matches, err := matcherOf(b, elemOf(b, 0).Plain())
	if err != nil {
		return nil, err
	}
	return &function.Impl{Type: result, Total: matches.total(), Kernel: func(in *function.Input) (vector.Vector, error) {
		arrays := in.Array(0)
		mask, err := matches.mask(in, arrays.Offsets, arrays.Elems)
		if err != nil {
			return nil, err
		}
		return finish(in.Arena, count(in.Arena, arrays.Offsets, mask)), nil
	}}, nil
}

// bindPosition searches a constant array through a table, where equal values have equal bits.
func bindPosition(b *function.Binding, result *types.Type, finish resultMaker) (*function.Impl, error) {
	impl, err := bindSearch(b, result, func(a *vector.Arena, offsets []int, mask []uint8) []uint32 {
		return withinRows(offsets, firstPlaces(a, offsets, mask))
	}, finish)
	elem, sought := elemOf(b, 0).Plain(), b.Type(1).Plain()
	alike := elem.Bare().Equal(sought.Bare()) && !elem.Contains((*types.Type).IsFloat) || elem.Bare().IsInteger() && sought.Bare().IsInteger()
	if array, ok := b.Args[0].Const.(*vector.Array); ok && err == nil && alike && b.Args[1].Const == nil {
		table, err := lookup.Among(sought, elem, array.Elems, b.Settings.SessionZone)
		impl.Kernel = func(in *function.Input) (vector.Vector, error) {
			return finish(in.Arena, table.Find(in.Arena, in.Args[1])), nil
		}
		return impl, err
	}
	return impl, err
}

func bindHas(b *function.Binding) (*function.Impl, error) {
	if b.Type(0).Kind == types.KindMap {
		return throughMap("has", 0)(b)
	}
	if b.Type(0).Kind == types.KindJSON {
		return bindHasPath(b)
	}
	return bindPosition(b, types.UInt8, anyOf)
}

// bindHasPath also finds the objects that a path leads through.
func bindHasPath(b *function.Binding) (*function.Impl, error) {
	b.Require(b.Type(1).Plain().Kind == types.KindString)
	listed := b.Apply("JSONAllPaths", b.Term(0)).Impl()
	return &function.Impl{Type: types.UInt8, Kernel: func(in *function.Input) (vector.Vector, error) {
		lists, err := listed.Kernel(in)
		if err != nil {
			return nil, err
		}
		paths, found := listOf(in.Arena, lists), vector.Zeros[uint8](in.Arena, in.Rows)
		for row := range found {
			for at, end := paths.span(row); at < end; at++ {
				rest, ok := bytes.CutPrefix(vector.StringAt(paths.elems, at), vector.StringAt(in.Args[1], row))
				found[row] |= numeric.Flag(ok && (len(rest) == 0 || rest[0] == '.'))
			}
		}
		return vector.Of(found...), nil
	}}, nil
}

func bindIndexOf(b *function.Binding) (*function.Impl, error) {
	return bindPosition(b, types.UInt64, widened)
}

func bindCountEqual(b *function.Binding) (*function.Impl, error) {
	return bindSearch(b, types.UInt64, countTrue, widened)
}

func bindRemove(b *function.Binding) (*function.Impl, error) {
	differs, err := b.Call("isDistinctFrom", function.Arg{Type: elemOf(b, 0)}, b.Args[1])
	if err != nil {
		return nil, err
	}
	return &function.Impl{Type: b.Type(0), Total: differs.Total, Kernel: func(in *function.Input) (vector.Vector, error) {
		arrays := in.Array(0)
		mask, err := matcher{differs}.mask(in, arrays.Offsets, arrays.Elems)
		if err != nil {
			return nil, err
		}
		return filter(in.Arena, arrays.Offsets, arrays.Elems, mask), nil
	}}, nil
}

// numbered returns two lists, and numbers for their elements that are equal where those are.
// An element that equals none on the right has 0.
func numbered(in *function.Input, elem *types.Type) (lists []list, left, right []uint32) {
	a, lists := in.Arena, listsOf(in)
	x, y := lists[0].elems, lists[1].elems
	if !elem.Bare().IsFloat() {
		table := lookup.New(elem, y)
		return lists, table.Find(a, x), table.Find(a, y)
	}
	const otherNaN = 0x7ff8000000000bad
	y = canonicalFloats(a, y, math.NaN())
	table := lookup.New(types.Float64, y)
	return lists, table.Find(a, canonicalFloats(a, x, math.Float64frombits(otherNaN))), table.Find(a, y)
}

// canonicalFloats returns floats that have one zero and the given NaN.
func canonicalFloats(a *vector.Arena, v vector.Vector, nan float64) vector.Vector {
	v, nulls := vector.SplitNulls(a, v)
	floats := vector.Zeros[float64](a, v.Len())
	for i, x := range numeric.As[float64](a, v) {
		if math.IsNaN(x) {
			floats[i] = nan
		} else if x != 0 {
			floats[i] = x
		}
	}
	if nulls == nil {
		return vector.Of(floats...)
	}
	return &vector.Nullable{Nulls: nulls, Values: vector.Of(floats...)}
}

func bindHasSome(all bool) binder {
	return func(b *function.Binding) (*function.Impl, error) {
		elem := unifyArrays(b)
		return &function.Impl{Type: types.UInt8, Kernel: func(in *function.Input) (vector.Vector, error) {
			lists, left, right := numbered(in, elem)
			results, seenIn := function.Results[uint8](in), vector.Zeros[int](in.Arena, len(right)+1)
			for row := range results {
				from, to := lists[0].span(row)
				for _, number := range left[from:to] {
					seenIn[number] = row + 1
				}
				from, to = lists[1].span(row)
				decided := slices.ContainsFunc(right[from:to], func(number uint32) bool { return (seenIn[number] == row+1) != all })
				results[row] = numeric.Flag(decided != all)
			}
			return vector.Of(results...), nil
		}}, nil
	}
}

func bindHasSubstr(b *function.Binding) (*function.Impl, error) {
	elem := unifyArrays(b)
	return &function.Impl{Type: types.UInt8, Kernel: func(in *function.Input) (vector.Vector, error) {
		lists, left, right := numbered(in, elem)
		results := vector.Zeros[uint8](in.Arena, in.Rows)
		for row := range results {
			from, to := lists[1].span(row)
			run := right[from:to]
			for from, to = lists[0].span(row); from+len(run) <= to && results[row] == 0; from++ {
				results[row] = numeric.Flag(slices.Equal(left[from:from+len(run)], run))
			}
		}
		return vector.Of(results...), nil
	}}, nil
}

func bindExcept(b *function.Binding) (*function.Impl, error) {
	own := b.Type(0)
	elem := unifyArrays(b)
	restore, err := cast.New(types.Array(elem), own, cast.Plain, b.Settings.SessionZone)
	return &function.Impl{Type: own, Kernel: func(in *function.Input) (vector.Vector, error) {
		lists, left, right := numbered(in, elem)
		seenIn := vector.Zeros[int](in.Arena, len(right)+1)
		return restore(in.Arena, pick(in.Arena, in.Rows, lists[0].elems, func(p *picker, row int) {
			from, to := lists[1].span(row)
			for _, number := range right[from:to] {
				seenIn[number] = row + 1
			}
			for at, end := lists[0].span(row); at < end; at++ {
				if seenIn[left[at]] != row+1 {
					p.add(at)
				}
			}
		}))
	}}, err
}

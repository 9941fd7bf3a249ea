package search

import (
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/pattern"
	"github.com/mergetree/mergetree/internal/function/textual"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

func multiDefs() []function.Def {
	defs := []function.Def{
		multi("multiMatchAny", "Whether a string matches any of several regular expressions.", types.UInt8, markRegexps, anyFound),
		multi("multiMatchAnyIndex", "The number of a regular expression that a string matches, or 0.", types.UInt64, markRegexps, firstIndex),
		multi("multiMatchAllIndices", "The numbers of the regular expressions that a string matches.", types.Array(types.UInt64), markRegexps, allIndexes),
	}
	for _, v := range variants() {
		anyOf := multi("multiSearchAny"+v.suffix, "Whether a string contains any of several substrings"+v.remark, types.UInt8, v.locateAll, anyFound)
		anyOf.Bind = v.withConstantNeedles(anyOf.Bind)
		defs = append(defs, anyOf,
			multi("multiSearchFirstIndex"+v.suffix, "The number of the first of several substrings that occurs"+v.remark, types.UInt64, v.locateAll, firstIndex),
			multi("multiSearchFirstPosition"+v.suffix, "The leftmost position of any of several substrings"+v.remark, types.UInt64, v.locateAll, leftmost),
			multi("multiSearchAllPositions"+v.suffix, "The position of each of several substrings"+v.remark, types.Array(types.UInt64), v.locateAll, allPositions))
	}
	return defs
}

// needleHits holds a number for each needle of each row, which is 0 if the needle is absent.
type needleHits struct {
	offsets []int
	values  []uint64
}

func (f needleHits) of(row int) []uint64 { return f.values[f.offsets[row]:f.offsets[row+1]] }

func multi(name, doc string, result *types.Type, find func(*function.Input) (needleHits, error),
	summarize func(*function.Input, needleHits) vector.Vector) function.Def {
	return function.Def{Names: name, Doc: doc, Arity: function.Arity{2, 2}, Bind: func(b *function.Binding) (*function.Impl, error) {
		b.Require(b.Type(0).IsString() && b.Type(1).Kind == types.KindArray && b.Type(1).Elem().Kind == types.KindString)
		return &function.Impl{Type: result, Total: strings.HasPrefix(name, "multiSearch"), Kernel: func(in *function.Input) (vector.Vector, error) {
			found, err := find(in)
			if err != nil {
				return nil, err
			}
			return summarize(in, found), nil
		}}, nil
	}}
}

func elements(a *vector.Arena, array vector.Vector) *vector.Strings {
	return vector.Flatten(a, array).(*vector.Array).Elems.(*vector.Strings)
}

// withConstantNeedles has multiSearchAny search whole blocks where it can.
func (v variant) withConstantNeedles(bind func(*function.Binding) (*function.Impl, error)) func(*function.Binding) (*function.Impl, error) {
	return func(b *function.Binding) (*function.Impl, error) {
		impl, err := bind(b)
		if err != nil || b.Args[1].Const == nil {
			return impl, err
		}
		impl.Kernel = func(in *function.Input) (vector.Vector, error) {
			a := in.Arena
			column, needles := v.letters.Lower(a, in.Strings(0)), v.letters.Lower(a, elements(a, in.Args[1].(*vector.Const).Value))
			mask, more := vector.Zeros[uint8](a, in.Rows), function.Results[uint8](in)
			for i := range needles.Len() {
				simd.Contains(more, column.Offsets, column.Data, needles.At(i))
				simd.Or(mask, mask, more)
			}
			simd.NonEmpty(more, column.Offsets)
			simd.And(mask, mask, more)
			return vector.Of(mask...), nil
		}
		return impl, nil
	}
}

func (v variant) locateAll(in *function.Input) (needleHits, error) {
	a, lists := in.Arena, in.Array(1)
	column, needles := v.letters.Lower(a, in.Strings(0)), v.letters.Lower(a, elements(a, lists))
	found := needleHits{lists.Offsets, vector.Zeros[uint64](a, needles.Len())}
	for i, row := range vector.Owners(a, lists.Offsets) {
		if s := column.At(int(row)); len(s) > 0 { // here an empty string does not even contain itself
			found.values[i] = v.locate(s, needles.At(i), 0)
		}
	}
	return found, nil
}

func markRegexps(in *function.Input) (needleHits, error) {
	a, lists, column := in.Arena, in.Array(1), in.Strings(0)
	exprs, matchers := elements(a, lists), map[string]*pattern.Matcher{}
	found := needleHits{lists.Offsets, vector.Alloc[uint64](a, exprs.Len())}
	for i, row := range vector.Owners(a, lists.Offsets) {
		m := matchers[string(exprs.At(i))]
		if m == nil {
			re, err := pattern.Compile(string(exprs.At(i)))
			if err != nil {
				return found, err
			}
			m = re.Matcher()
			matchers[string(exprs.At(i))] = m
		}
		found.values[i] = uint64(textual.Flag(m.Find(column.At(int(row)), 0)))
	}
	return found, nil
}

func present(value uint64) bool { return value != 0 }

func anyFound(in *function.Input, found needleHits) vector.Vector {
	mask := function.Results[uint8](in)
	for row := range mask {
		mask[row] = textual.Flag(slices.ContainsFunc(found.of(row), present))
	}
	return vector.Of(mask...)
}

func firstIndex(in *function.Input, found needleHits) vector.Vector {
	results := function.Results[uint64](in)
	for row := range results {
		results[row] = uint64(slices.IndexFunc(found.of(row), present) + 1)
	}
	return vector.Of(results...)
}

func leftmost(in *function.Input, found needleHits) vector.Vector {
	results := vector.Zeros[uint64](in.Arena, in.Rows)
	for row := range results {
		for _, position := range found.of(row) {
			results[row] = min(results[row]-1, position-1) + 1 // 0 wraps around to the greatest
		}
	}
	return vector.Of(results...)
}

func allPositions(_ *function.Input, found needleHits) vector.Vector {
	return &vector.Array{Offsets: found.offsets, Elems: vector.Of(found.values...)}
}

func allIndexes(in *function.Input, found needleHits) vector.Vector {
	offsets, indexes := vector.Zeros[int](in.Arena, in.Rows+1), vector.Alloc[uint64](in.Arena, len(found.values))[:0]
	for row := range in.Rows {
		for i, value := range found.of(row) {
			if present(value) {
				indexes = append(indexes, uint64(i+1))
			}
		}
		offsets[row+1] = len(indexes)
	}
	return &vector.Array{Offsets: offsets, Elems: vector.Of(indexes...)}
}

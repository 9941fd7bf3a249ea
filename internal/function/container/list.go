package container

import (
	"errors"
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// mostElements bounds what one batch of a function may make out of a number.
const mostElements = 1 << 27

var errLengths = errors.New("the arrays must have the same length")

func errTooMany() error {
	return errs.Limit("the arrays of one batch would hold more than %d elements", mostElements)
}

// A list is a vector of arrays that is not expanded if it is a Const or Dict.
type list struct {
	offsets []int
	elems   vector.Vector
	codes   []uint32 // nil if it is flat
	base    int      // where its elements start in a pool
}

func listOf(a *vector.Arena, v vector.Vector) list {
	var codes []uint32
	switch encoded := v.(type) {
	case *vector.Const:
		v, codes = encoded.Value, vector.Zeros[uint32](a, encoded.Rows)
	case *vector.Dict:
		v, codes = encoded.Values, encoded.Codes
	}
	array := v.(*vector.Array)
	return list{offsets: array.Offsets, elems: array.Elems, codes: codes}
}

// singletons returns the list whose arrays each hold one row of v.
func singletons(a *vector.Arena, v vector.Vector) list {
	if constant, ok := v.(*vector.Const); ok {
		return listOf(a, vector.Repeat(vector.ArrayOf(constant.Value), constant.Rows))
	}
	return list{offsets: strides(a, v.Len(), 1), elems: v}
}

// strides returns the offsets of arrays that all have one length.
func strides(a *vector.Arena, rows, length int) []int {
	offsets := vector.Alloc[int](a, rows+1)
	for i := range offsets {
		offsets[i] = i * length
	}
	return offsets
}

func listsOf(in *function.Input) []list {
	lists := make([]list, len(in.Args))
	for i, arg := range in.Args {
		lists[i] = listOf(in.Arena, arg)
	}
	return lists
}

// span returns the positions of a row's elements.
func (l *list) span(row int) (from, to int) {
	if l.codes != nil {
		row = int(l.codes[row])
	}
	return l.base + l.offsets[row], l.base + l.offsets[row+1]
}

// pool joins the elements of several lists, and has their spans point there.
func pool(a *vector.Arena, elem *types.Type, lists []list) vector.Vector {
	all := a.New(elem)
	for i := range lists {
		lists[i].base = all.Len()
		all.Append(lists[i].elems)
	}
	return all
}

// A picker collects the positions of the elements of new arrays.
type picker struct {
	arena     *vector.Arena
	positions []uint32
}

func (p *picker) add(position int) {
	if n := len(p.positions); n == cap(p.positions) {
		p.positions = append(vector.Alloc[uint32](p.arena, 2*n+16)[:0], p.positions...)
	}
	p.positions = append(p.positions, uint32(position))
}

func (p *picker) addSpan(from, to int) {
	for at := from; at < to; at++ {
		p.add(at)
	}
}

// pick returns, for each row, the array of the elements that choose adds.
func pick(a *vector.Arena, rows int, elems vector.Vector, choose func(p *picker, row int)) *vector.Array {
	p := picker{a, vector.Alloc[uint32](a, rows)[:0]}
	offsets := vector.Zeros[int](a, rows+1)
	for row := range rows {
		choose(&p, row)
		offsets[row+1] = len(p.positions)
	}
	return &vector.Array{Offsets: offsets, Elems: elems.Take(a, p.positions)}
}

// missingElement is what stands for an element that is not there. Unlike a column's default,
// for an enum it is the member numbered 0, if there is one.
func missingElement(t *types.Type) vector.Vector {
	switch {
	case t.Kind == types.KindTuple:
		tuple := &vector.Tuple{Rows: 1}
		for _, field := range t.Elems {
			tuple.Fields = append(tuple.Fields, missingElement(field))
		}
		return tuple
	case t.Enum != nil && slices.ContainsFunc(t.Enum.Members, func(m types.Member) bool { return m.Value == 0 }):
		zero := vector.New(t)
		zero.AppendZeros(1)
		return zero
	}
	return vector.Default(t)
}

// elementsAt returns the elements at places counted from 1, and missingElement for place 0.
// t is the elements' type, or that made Nullable. It overwrites places.
func elementsAt(a *vector.Arena, t *types.Type, elems vector.Vector, places []uint32) vector.Vector {
	if elems.Len() == 0 {
		return vector.Repeat(missingElement(t), len(places))
	}
	found, all := vector.Alloc[uint32](a, len(places)), uint32(1)
	for i, place := range places {
		found[i] = min(place, 1)
		places[i], all = place-found[i], all&found[i]
	}
	taken := elems.Take(a, places)
	if t.IsNullable() {
		values, nulls := vector.SplitNulls(a, taken)
		missing := vector.Alloc[uint8](a, len(found))
		if simd.Compare(missing, found, simd.Equal, 0); nulls != nil {
			simd.Or(missing, missing, nulls)
		}
		return &vector.Nullable{Nulls: missing, Values: vector.Unwrap(a, values)}
	}
	if all == 1 {
		return taken
	}
	if dict, ok := taken.(*vector.Dict); ok && dict.Values.Len() < len(places) {
		entries := a.Clone(t, missingElement(t))
		entries.Append(dict.Values)
		for i, code := range dict.Codes {
			found[i] *= code + 1
		}
		return &vector.Dict{Values: entries, Codes: found}
	}
	return vector.Choose(a, t, []vector.Vector{vector.Repeat(missingElement(t), len(found)), taken}, found)
}

// aligned returns the elements of arrays that must be equally long row by row, and their offsets.
func aligned(a *vector.Arena, args []vector.Vector) (offsets []int, elems []vector.Vector, err error) {
	for i, arg := range args {
		array := vector.Unwrap(a, arg).(*vector.Array)
		if i > 0 && !slices.Equal(offsets, array.Offsets) {
			return nil, nil, errLengths
		}
		offsets, elems = array.Offsets, append(elems, array.Elems)
	}
	return offsets, elems, nil
}

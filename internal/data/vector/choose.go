package vector

import (
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/kernel/view"
)

// Field returns one field of a vector of tuples. A Const or Dict stays one.
func Field(a *Arena, v Vector, i int) Vector {
	switch v := v.(type) {
	case *Const:
		return Repeat(v.Value.(*Tuple).Fields[i], v.Rows)
	case *Dict:
		return &Dict{Values: Unwrap(a, v.Values.(*Tuple).Fields[i]), Codes: v.Codes}
	}
	return v.(*Tuple).Fields[i]
}

// Choose returns, for each i, row i of sources[choices[i]]. All sources have type t.
func Choose(a *Arena, t *types.Type, sources []Vector, choices []uint32) Vector {
	if t = t.Plain(); !slices.ContainsFunc(sources, func(v Vector) bool { _, constant := v.(*Const); return !constant }) {
		entries := New(t)
		for _, source := range sources {
			entries.AppendRow(source, 0)
		}
		if _, narrow := entries.(Raw); narrow {
			return entries.Take(a, choices)
		}
		return &Dict{Values: entries, Codes: choices}
	}
	switch result := New(t).(type) {
	case *Nullable:
		values, nulls := make([]Vector, len(sources)), make([]Vector, len(sources))
		for i, source := range sources {
			var flags []uint8
			values[i], flags = SplitNulls(a, source)
			nulls[i] = Of(flags...)
		}
		return &Nullable{Nulls: blend[uint8](a, nulls, choices), Values: Unwrap(a, Choose(a, t.Elem(), values, choices))}
	case *Strings:
		return chooseStrings(a, sources, choices)
	case Raw:
		if data := chooseWords(a, result.Width(), sources, choices); data != nil {
			return result.FromData(data)
		}
	}
	result := a.New(t)
	for row, choice := range choices {
		result.AppendRow(sources[choice], row)
	}
	return result
}

func chooseWords(a *Arena, width int, sources []Vector, choices []uint32) []byte {
	switch width {
	case 1:
		return blend[uint8](a, sources, choices)
	case 2:
		return view.Bytes(blend[uint16](a, sources, choices))
	case 4:
		return view.Bytes(blend[uint32](a, sources, choices))
	case 8:
		return view.Bytes(blend[uint64](a, sources, choices))
	}
	return nil
}

// blend indexes where it could branch, since the choices are often unpredictable.
func blend[T Unsigned](a *Arena, sources []Vector, choices []uint32) []T {
	type column struct {
		values []T
		mask   int // 0 for a constant, else all ones
	}
	columns := make([]column, len(sources))
	for i, source := range sources {
		if constant, ok := source.(*Const); ok {
			source = constant.Value
		} else {
			columns[i].mask = -1
		}
		columns[i].values = view.Values[T](Unwrap(a, source).(Raw).Data())
	}
	results := Alloc[T](a, len(choices))
	for row, choice := range choices {
		from := &columns[choice]
		results[row] = from.values[row&from.mask]
	}
	return results
}

func chooseStrings(a *Arena, sources []Vector, choices []uint32) Vector {
	type column struct {
		*Strings
		rows []uint32 // of the strings, for each row of the source
	}
	columns, everyRow := make([]column, len(sources)), Sequence(a, len(choices))
	for i, source := range sources {
		switch source := source.(type) {
		case *Const:
			columns[i] = column{source.Value.(*Strings), Zeros[uint32](a, len(choices))}
		case *Dict:
			columns[i] = column{source.Values.(*Strings), source.Codes}
		default:
			columns[i] = column{source.(*Strings), everyRow}
		}
	}
	offsets := Alloc[int](a, len(choices)+1)
	offsets[0] = 0
	for row, choice := range choices {
		from := &columns[choice]
		at := from.rows[row]
		offsets[row+1] = offsets[row] + from.Offsets[at+1] - from.Offsets[at]
	}
	size := offsets[len(choices)]
	result := &Strings{Offsets: offsets, Data: Alloc[byte](a, size+simd.Slack)[:size]}
	for row, choice := range choices {
		if start, end := offsets[row], offsets[row+1]; end > start {
			from := &columns[choice]
			copy(result.Data[start:end], from.Data[from.Offsets[from.rows[row]]:])
		}
	}
	return result
}

package convert

import (
	"bytes"
	"errors"
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
)

func reinterpretations() []function.Def {
	one := function.Arity{1, 1}
	defs := []function.Def{
		{Names: "reinterpret", Doc: "Reads a value's bytes as the named type.", Arity: function.Arity{2, 2}, Bind: func(b *function.Binding) (*function.Impl, error) {
			to, err := namedType(b, 1)
			if err != nil {
				return nil, err
			}
			return reinterpret(b.Type(0), to)
		}},
		{Names: "reinterpretAsFixedString", Doc: "Returns a value's bytes.", Arity: one, Bind: func(b *function.Binding) (*function.Impl, error) {
			return reinterpret(b.Type(0), types.FixedString(b.Type(0).Width()))
		}},
	}
	targets := []*types.Type{types.Float32, types.Float64, types.Date, types.DateTime, types.UUID, types.String}
	for width := 1; width <= 32; width *= 2 {
		targets = append(targets, types.Integer(false, width), types.Integer(true, width))
	}
	for _, to := range targets {
		defs = append(defs, function.Def{
			Names: "reinterpretAs" + to.String(), Doc: "Reads a value's bytes as " + to.String() + ".", Arity: one,
			Bind: func(b *function.Binding) (*function.Impl, error) { return reinterpret(b.Type(0), to) },
		})
	}
	return defs
}

// isRaw reports whether t's vector holds the very bytes that ClickHouse does.
func isRaw(t *types.Type) bool {
	return t.Storage() != nil && t.Kind != types.KindBFloat16 && t.Kind != types.KindIPv6
}

func isRawArray(t *types.Type) bool { return t.Kind == types.KindArray && isRaw(t.Elem()) }

func reinterpret(from, to *types.Type) (*function.Impl, error) {
	var possible bool
	switch {
	case to.Kind == types.KindString:
		possible = from.IsString() || from.Storage() != nil || isRawArray(from)
	case to.Kind == types.KindFixedString:
		possible = from.Width() > 0 && from.Width() == to.Length
	case isRawArray(to):
		possible = from.IsString()
	default:
		possible = isRaw(to) && (from.IsString() || isRaw(from))
	}
	if !possible {
		return nil, function.ErrTypes
	}
	return &function.Impl{Type: to, Total: !isRawArray(to), Kernel: func(in *function.Input) (vector.Vector, error) {
		rows := bytesOf(in.Arena, from, in.Flat(0))
		switch {
		case to.Kind == types.KindFixedString:
			return rows, nil
		case to.Kind == types.KindString:
			return trimmed(in.Arena, rows), nil
		case isRawArray(to):
			return asArrays(in.Arena, rows, to.Elem())
		}
		width := to.Width()
		data := vector.Zeros[byte](in.Arena, in.Rows*width)
		for i := range in.Rows {
			copy(data[i*width:][:width], rows.At(i))
		}
		return vector.New(to).(vector.Raw).FromData(data), nil
	}}, nil
}

// bytesOf returns each row of a flat vector as ClickHouse has it in memory.
func bytesOf(a *vector.Arena, t *types.Type, v vector.Vector) *vector.Strings {
	switch v := v.(type) {
	case *vector.Strings:
		return v
	case *vector.Array:
		rows := &vector.Strings{Offsets: vector.Alloc[int](a, len(v.Offsets)), Data: v.Elems.(vector.Raw).Data()}
		for i, offset := range v.Offsets {
			rows.Offsets[i] = offset * t.Elem().Width()
		}
		return rows
	}
	raw := v.(vector.Raw)
	rows := vector.NewStrings(a, v.Len(), v.Len()*t.Width())
	for value := range slices.Chunk(raw.Data(), raw.Width()) {
		if rows.Add(value[len(value)-t.Width():]); t.Kind == types.KindIPv6 { // a BFloat16 is a Float32's upper half
			slices.Reverse(rows.At(rows.Len() - 1))
		}
	}
	return rows
}

func trimmed(a *vector.Arena, rows *vector.Strings) vector.Vector {
	results := vector.NewStrings(a, rows.Len(), len(rows.Data))
	for i := range rows.Len() {
		results.Add(bytes.TrimRight(rows.At(i), "\x00"))
	}
	return results
}

func asArrays(a *vector.Arena, rows *vector.Strings, elem *types.Type) (vector.Vector, error) {
	offsets := vector.Alloc[int](a, len(rows.Offsets))
	for i, offset := range rows.Offsets {
		if offsets[i] = offset / elem.Width(); offset%elem.Width() != 0 {
			return nil, errors.New("the length of a string is no multiple of the element's size")
		}
	}
	return &vector.Array{Offsets: offsets, Elems: vector.New(elem).(vector.Raw).FromData(rows.Data)}, nil
}

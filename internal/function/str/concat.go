package str

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/textual"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

func concatDefs() []function.Def {
	return []function.Def{
		{Names: "concat", Doc: "Joins values as strings, or joins arrays, maps or tuples.", Arity: function.Arity{0, function.Many}, Flags: function.AnyCase, Bind: bindConcat},
		{Names: "concatAssumeInjective", Doc: "The same as concat.", Arity: function.Arity{0, function.Many}, Bind: bindConcat},
		{Names: "concatWithSeparator concat_ws concatWithSeparatorAssumeInjective", Doc: "Joins values with a separator between them.",
			Arity: function.Arity{1, function.Many}, Flags: function.AnyCase | function.Total, Bind: bindSeparated},
		{Names: "format", Doc: "Puts values in the places of {} or {n} in a pattern.", Arity: function.Arity{2, function.Many}, Flags: function.Total, Bind: bindFormat},
		{Names: "arrayStringConcat array_to_string", Doc: "Joins an array's elements, less NULLs, with an optional separator.",
			Arity: function.Arity{1, 2}, Flags: function.Total, Bind: bindArrayJoin},
	}
}

// A piece is an argument, or else a text.
type piece struct {
	arg  int
	text *vector.Strings
}

func bindConcat(b *function.Binding) (*function.Impl, error) {
	for kind, name := range map[types.Kind]string{types.KindArray: "arrayConcat", types.KindMap: "mapConcat", types.KindTuple: "tupleConcat"} {
		if len(b.Args) > 1 && !slices.ContainsFunc(b.Args, func(arg function.Arg) bool { return arg.Type.Kind != kind }) {
			return b.Apply(name, b.Terms()...).Impl(), nil
		}
	}
	if len(b.Args) == 1 && b.Type(0).IsString() { // which drops the padding of a FixedString
		b.Cast(0, types.String)
	}
	pieces := make([]piece, len(b.Args))
	for i := range pieces {
		pieces[i].arg = i
	}
	return join(b, pieces), nil
}

func bindSeparated(b *function.Binding) (*function.Impl, error) {
	textual.RequireStrings(b, 0)
	var pieces []piece
	for i := 1; i < len(b.Args); i++ {
		pieces = append(pieces, piece{arg: 0}, piece{arg: i})
	}
	return join(b, pieces[min(1, len(pieces)):]), nil
}

func bindFormat(b *function.Binding) (*function.Impl, error) {
	var pieces []piece
	automatic, numbered := 0, false
	for rest := b.ConstString(0); rest != ""; {
		brace := strings.IndexAny(rest+"{", "{}")
		if brace > 0 || strings.HasPrefix(rest, "{{") || strings.HasPrefix(rest, "}}") {
			pieces = append(pieces, piece{text: vector.OfStrings(rest[:max(brace, 1)])})
			rest = rest[cmp.Or(brace, 2):]
			continue
		}
		inside, after, closed := strings.Cut(rest[1:], "}")
		n, err := strconv.ParseUint(cmp.Or(inside, strconv.Itoa(automatic)), 10, 16)
		if inside == "" {
			automatic++
		}
		switch numbered = numbered || inside != ""; {
		case rest[0] == '}' || !closed || err != nil || numbered && automatic > 0:
			return nil, fmt.Errorf("invalid placeholder at %q", rest)
		case int(n) >= len(b.Args)-1:
			return nil, errors.New("the pattern needs more arguments")
		}
		pieces, rest = append(pieces, piece{arg: int(n) + 1}), after
	}
	return join(b, pieces), nil
}

func isState(t *types.Type) bool { return t.Kind == types.KindAggregateFunction }

func join(b *function.Binding, pieces []piece) *function.Impl {
	if i := slices.IndexFunc(b.Types(), isState); i >= 0 { // only toString knows the bytes of a default one
		terms := b.Terms()
		terms[i] = b.Apply("toString", terms[i])
		return b.Apply(b.Name, terms...).Impl()
	}
	for i, arg := range b.Args {
		if !arg.Type.IsString() {
			b.Cast(i, types.String)
		}
	}
	return &function.Impl{Type: types.String, Total: true, Kernel: func(in *function.Input) (vector.Vector, error) {
		columns := make([]vector.Vector, len(pieces))
		for i, p := range pieces {
			if p.text == nil {
				columns[i] = in.Args[p.arg]
			} else {
				columns[i] = vector.Repeat(p.text, in.Rows)
			}
		}
		return joinRows(in.Arena, columns, in.Rows), nil
	}}
}

func bindArrayJoin(b *function.Binding) (*function.Impl, error) {
	if !b.Require(b.Type(0).Kind == types.KindArray) {
		return nil, function.ErrTypes
	}
	separator := ""
	if len(b.Args) == 2 {
		separator = b.ConstString(1)
	}
	padded := slices.Grow([]byte(separator), simd.Slack) // which Extend copies quicker
	elem, target := b.Type(0).Elem(), types.String
	if elem.HoldsNull() {
		target = types.Nullable(target)
	}
	spell, err := cast.New(elem, target, cast.Plain, b.Settings.SessionZone)
	if err != nil {
		return nil, err
	}
	return &function.Impl{Type: types.String, Kernel: func(in *function.Input) (vector.Vector, error) {
		array := in.Array(0)
		spelled, err := spell(in.Arena, array.Elems)
		if err != nil {
			return nil, err
		}
		values, nulls := vector.SplitNulls(in.Arena, vector.Flatten(in.Arena, spelled))
		elems := values.(*vector.Strings)
		results := vector.NewStrings(in.Arena, in.Rows, len(elems.Data)+elems.Len()*len(separator)+simd.Slack)
		for row := range in.Rows {
			before := padded[:0]
			for i := array.Offsets[row]; i < array.Offsets[row+1]; i++ {
				if nulls == nil || nulls[i] == 0 {
					results.Extend(before)
					results.Extend(elems.Data[elems.Offsets[i]:elems.Offsets[i+1]])
					before = padded
				}
			}
			results.EndRow()
		}
		return results, nil
	}}, nil
}

// joinRows puts the values of all columns into one vector, takes each row's from that in turn, and drops the offsets between them.
func joinRows(a *vector.Arena, columns []vector.Vector, rows int) *vector.Strings {
	values, count, size := make([]*vector.Strings, len(columns)), 0, 0
	order := vector.Alloc[uint32](a, rows*len(columns))
	for k, column := range columns {
		var codes []uint32
		if dict, ok := column.(*vector.Dict); ok && dict.Values.Len() <= rows {
			column, codes = dict.Values, dict.Codes
		} else if constant, ok := column.(*vector.Const); ok {
			column, codes = constant.Value, vector.Zeros[uint32](a, rows)
		} else {
			column, codes = vector.Unwrap(a, column), vector.Sequence(a, rows)
		}
		for row, code := range codes {
			order[row*len(columns)+k] = uint32(count) + code
		}
		values[k] = column.(*vector.Strings)
		count, size = count+values[k].Len(), size+len(values[k].Data)
	}
	all := vector.NewStrings(a, count, size+simd.Slack)
	for _, column := range values {
		all.Append(column)
	}
	joined := all.Take(a, order).(*vector.Strings)
	offsets := vector.Alloc[int](a, rows+1)
	for row := range offsets {
		offsets[row] = joined.Offsets[row*len(columns)]
	}
	return &vector.Strings{Offsets: offsets, Data: joined.Data}
}

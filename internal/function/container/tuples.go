package container

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
)

func tupleFunctions() []function.Def {
	return []function.Def{
		define("tuple", 0, many, asGiven|total, bindTuple, "The tuple of the arguments."),
		define("tupleElement", 2, 3, asGiven|total, bindTupleElement, "A field of a tuple, or of each in an array, by position or name; else the default."),
		define("tupleConcat", 1, many, total, bindTupleConcat, "The fields of several tuples."),
		define("tupleToNameValuePairs", 1, 1, 0, bindNameValuePairs, "The array of a tuple's fields, each paired with its name."),
		define("tupleNames", 1, 1, total, bindTupleNames, "The names of a tuple's fields."),
	}
}

func bindTuple(b *function.Binding) (*function.Impl, error) {
	return &function.Impl{Type: types.Tuple(b.Types()...), Kernel: func(in *function.Input) (vector.Vector, error) {
		return &vector.Tuple{Fields: slices.Clone(in.Args), Rows: in.Rows}, nil
	}}, nil
}

// fieldNames returns the names of a tuple's fields, which are their positions if it has none.
func fieldNames(t *types.Type) []string {
	if t.Names != nil {
		return t.Names
	}
	names := make([]string, len(t.Elems))
	for i := range names {
		names[i] = strconv.Itoa(i + 1)
	}
	return names
}

func bindTupleElement(b *function.Binding) (*function.Impl, error) {
	tuple := b.Type(0)
	for tuple.Kind == types.KindArray || tuple.Kind == types.KindNullable {
		tuple = tuple.Elem()
	}
	if tuple.Kind == types.KindJSON {
		return b.Apply("getSubcolumn", b.Term(0), b.Term(1)).Impl(), nil
	} else if tuple.Kind != types.KindTuple {
		return nil, function.ErrTypes
	}
	var index int
	if b.Type(1).Bare().IsString() {
		index = slices.Index(fieldNames(tuple), b.ConstString(1))
	} else if index = int(b.ConstInt(1)) - 1; index < -1 {
		index += len(tuple.Elems) + 1
	}
	switch {
	case 0 <= index && index < len(tuple.Elems):
		return b.Term(0).Then(projection(b.Type(0), index)).Impl(), nil
	case len(b.Args) < 3:
		return nil, fmt.Errorf("%s has no such field", tuple)
	}
	return b.Term(2).Impl(), nil
}

// projection returns how to take a field of the tuples inside any arrays and Nullable, and its type.
func projection(t *types.Type, index int) (*types.Type, func(*vector.Arena, vector.Vector) vector.Vector) {
	if t.Kind == types.KindTuple {
		return t.Elems[index], func(a *vector.Arena, v vector.Vector) vector.Vector { return vector.Field(a, v, index) }
	}
	field, project := projection(t.Elem(), index)
	if t.Kind == types.KindArray {
		return types.Array(field), func(a *vector.Arena, v vector.Vector) vector.Vector {
			arrays := vector.Unwrap(a, v).(*vector.Array)
			return &vector.Array{Offsets: arrays.Offsets, Elems: project(a, arrays.Elems)}
		}
	}
	result := field.ScalarOrNull()
	return result, func(a *vector.Arena, v vector.Vector) vector.Vector {
		tuples, nulls := vector.SplitNulls(a, v)
		places := vector.Alloc[uint32](a, len(nulls))
		for row, null := range nulls {
			places[row] = uint32(row+1) * uint32(1-null)
		}
		return elementsAt(a, result, project(a, tuples), places)
	}
}

func bindTupleConcat(b *function.Binding) (*function.Impl, error) {
	var fields []function.Term
	for _, term := range b.Terms() {
		if term.Type.Kind != types.KindTuple {
			return nil, function.ErrTypes
		}
		fields = append(fields, term.Fields()...)
	}
	return b.Apply("tuple", fields...).Impl(), nil
}

func bindTupleNames(b *function.Binding) (*function.Impl, error) {
	b.Require(b.Type(0).Kind == types.KindTuple)
	names := vector.ArrayOf(vector.OfStrings(fieldNames(b.Type(0))...))
	return &function.Impl{Type: types.Array(types.String), Constant: true, Kernel: function.Fixed(names)}, nil
}

func bindNameValuePairs(b *function.Binding) (*function.Impl, error) {
	t := b.Type(0)
	if t.Kind != types.KindTuple || len(t.Elems) == 0 || slices.ContainsFunc(t.Elems, func(field *types.Type) bool { return !field.Equal(t.Elems[0]) }) {
		return nil, function.ErrTypes
	}
	return b.Apply("arrayZip", b.Apply("tupleNames", b.Term(0)), b.Apply("array", b.Term(0).Fields()...)).Impl(), nil
}

package misc

import (
	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/numeric"
)

func sizeFunctions() []function.Def {
	return []function.Def{
		define("byteSize", 1, function.Many, untouched, bindByteSize, "The bytes that values take in ClickHouse's memory."),
		define("getSizeOfEnumType", 1, 1, 0, bindEnumSize, "The number of an enum's members."),
	}
}

func bindEnumSize(b *function.Binding) (*function.Impl, error) {
	t := b.Type(0)
	if !t.IsEnum() {
		return nil, function.ErrTypes
	}
	result := types.Integer(false, t.Width())
	return constant(result, numeric.Store(nil, result, vector.Of(uint64(len(t.Enum.Members))))), nil
}

func bindByteSize(b *function.Binding) (*function.Impl, error) {
	all := types.Tuple(b.Types()...).Plain()
	if all.Contains(func(t *types.Type) bool { return t.Kind > types.KindTuple }) {
		return nil, errs.Unsupported("the size of %s", types.List(all.Elems))
	}
	return &function.Impl{Type: types.UInt64, Kernel: func(in *function.Input) (vector.Vector, error) {
		values, sizes := vector.Flatten(in.Arena, &vector.Tuple{Fields: in.Args, Rows: in.Rows}), function.Results[uint64](in)
		for row := range sizes {
			sizes[row] = uint64(sizeOfRows(all, values, row, row+1))
		}
		return vector.Of(sizes...), nil
	}}, nil
}

// sizeOfRows counts 8 bytes for the offset of each string and array, and one for each flag of NULL.
func sizeOfRows(t *types.Type, v vector.Vector, from, to int) (size int) {
	switch v := v.(type) {
	case *vector.Nullable:
		for row := from; row < to; row++ {
			if v.Nulls[row] == 0 {
				size += sizeOfRows(t.Elem(), v.Values, row, row+1)
			} else if !t.IsNull() {
				size += sizeOfRows(t.Elem(), vector.Default(t.Elem()), 0, 1)
			}
		}
		return size + to - from
	case *vector.Array:
		return 8*(to-from) + sizeOfRows(t.Elem(), v.Elems, v.Offsets[from], v.Offsets[to])
	case *vector.Tuple:
		for i, field := range v.Fields {
			size += sizeOfRows(t.Elems[i], field, from, to)
		}
		return size
	case *vector.Strings:
		return 8*(to-from)*int(numeric.Flag(t.Kind == types.KindString)) + v.Offsets[to] - v.Offsets[from]
	}
	return t.Width() * (to - from)
}

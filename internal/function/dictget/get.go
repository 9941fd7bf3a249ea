package dictget

import (
	"errors"
	"fmt"

	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/storage/dictionary"
)

// An absence says what a key that is not there gives.
type absence uint8

const (
	attributeDefault absence = iota
	lastArgument
	null
)

// A getter is one of the forms of dictGet.
type getter struct {
	absent absence
	only   *types.Type // that the attribute must have, if it is not nil
}

// A fetch returns the attributes for a batch's keys, and a mask of the keys that are not there.
type fetch func(in *function.Input, data *dictionary.Data, keys []vector.Vector) (fields []vector.Vector, missing []uint8, err error)

func (g getter) bind(b *function.Binding) (*function.Impl, error) {
	const keyAt = 2
	d, err := named(b, false)
	if err != nil {
		return nil, err
	}
	positions, err := attributes(b, d)
	if err != nil {
		return nil, err
	}
	t, err := g.resultType(d, positions, b.Type(keyAt))
	if err != nil {
		return nil, err
	}
	following, fallback := 0, cast.Func(nil)
	if g.absent == lastArgument {
		following = 1
		if fallback, err = exactly(b, b.Type(len(b.Args)-1), t); err != nil {
			return nil, err
		}
	}
	readKeys, err := bindKey(b, d, keyAt, following)
	if err != nil {
		return nil, err
	}
	get := fetchRows(positions, g.absent != attributeDefault)
	if d.Layout == dictionary.RegexpTree {
		if get, err = fetchFirstMatch(b, d, positions); err != nil {
			return nil, err
		}
	}
	impl := &function.Impl{Type: t, Kernel: loading(d, func(in *function.Input, data *dictionary.Data) (vector.Vector, error) {
		keys, err := readKeys(in)
		if err != nil {
			return nil, err
		}
		fields, missing, err := get(in, data, keys)
		switch {
		case err != nil:
			return nil, err
		case g.absent == lastArgument:
			return replaceMissing(in, t, oneOrTuple(fields), missing, fallback)
		case g.absent == null:
			for i, field := range fields {
				fields[i] = withNulls(in.Arena, field, missing)
			}
		}
		return oneOrTuple(fields), nil
	})}
	if b.Type(keyAt).IsNullable() {
		return aroundNulls(impl, keyAt), nil
	}
	return impl, nil
}

func (g getter) resultType(d *dictionary.Dictionary, positions []int, key *types.Type) (*types.Type, error) {
	t := typeOf(d, positions, func(t *types.Type) *types.Type { return t })
	if g.only != nil && t.Kind != g.only.Kind && (t.Kind != types.KindBool || g.only != types.UInt8) {
		return nil, fmt.Errorf("the attribute is of another type, %s; use dictGet", t)
	}
	if key.IsNullable() && !t.Bare().CanBeNullable() {
		return nil, fmt.Errorf("the key may be NULL, and %s cannot", t)
	}
	if g.absent != null {
		return t, nil
	}
	for _, position := range positions {
		if own := d.Columns[position].Type; !own.Bare().CanBeNullable() {
			return nil, fmt.Errorf("%s cannot be NULL", own)
		}
	}
	return typeOf(d, positions, (*types.Type).OrNull), nil
}

func fetchRows(positions []int, wantsMissing bool) fetch {
	return func(in *function.Input, data *dictionary.Data, keys []vector.Vector) (fields []vector.Vector, missing []uint8, _ error) {
		rows := data.Find(in.Arena, keys, in.Rows)
		for _, position := range positions {
			fields = append(fields, data.Take(in.Arena, position, rows))
		}
		if wantsMissing {
			missing = maskWhere(in.Arena, rows, func(row uint32) bool { return row == data.Missing })
		}
		return fields, missing, nil
	}
}

func maskWhere(a *vector.Arena, rows []uint32, holds func(uint32) bool) []uint8 {
	mask := vector.Zeros[uint8](a, len(rows))
	for i, row := range rows {
		if holds(row) {
			mask[i] = 1
		}
	}
	return mask
}

// replaceMissing takes the last argument in the marked rows, and converts only those.
func replaceMissing(in *function.Input, t *types.Type, found vector.Vector, missing []uint8, convert cast.Func) (vector.Vector, error) {
	a := in.Arena
	rows := vector.Select(a, missing)
	if len(rows) == 0 {
		return found, nil
	}
	others, err := convert(a, in.Args[len(in.Args)-1].Take(a, rows))
	if err != nil {
		return nil, err
	}
	choices := vector.Zeros[uint32](a, in.Rows)
	for _, row := range rows {
		choices[row] = 1
	}
	return vector.Choose(a, t, []vector.Vector{found, vector.Scatter(a, others, rows, in.Rows)}, choices), nil
}

func bindHas(b *function.Binding) (*function.Impl, error) {
	d, err := named(b, false)
	if err != nil {
		return nil, err
	}
	if d.Layout == dictionary.RegexpTree {
		return nil, fmt.Errorf("%s is a regexp_tree, which has no keys", d.Name)
	}
	readKeys, err := bindKey(b, d, 1, 0)
	return &function.Impl{Type: types.UInt8, Kernel: loading(d, func(in *function.Input, data *dictionary.Data) (vector.Vector, error) {
		keys, err := readKeys(in)
		if err != nil {
			return nil, err
		}
		return vector.Of(maskWhere(in.Arena, data.Find(in.Arena, keys, in.Rows), func(row uint32) bool { return row != data.Missing })...), nil
	})}, err
}

func bindKeys(b *function.Binding) (*function.Impl, error) {
	d, err := named(b, false)
	if err != nil {
		return nil, err
	}
	positions, err := attributes(b, d)
	if err != nil {
		return nil, err
	}
	if len(positions) != 1 || d.Layout == dictionary.RegexpTree {
		return nil, errors.New("it takes one attribute, of a dictionary that has keys")
	}
	sought := d.Columns[positions[0]].Type
	convert, err := exactly(b, b.Type(2), sought)
	element := types.Tuple(d.KeyTypes()...)
	if len(d.Key) == 1 {
		element = element.Elems[0]
	}
	return &function.Impl{Type: types.Array(element), Kernel: loading(d, func(in *function.Input, data *dictionary.Data) (vector.Vector, error) {
		values, err := convert(in.Arena, in.Args[2])
		if err != nil {
			return nil, err
		}
		rows, offsets := in.Arena.New(types.UInt32).(*vector.Fixed[uint32]), vector.Zeros[int](in.Arena, in.Rows+1)
		for i := range in.Rows {
			if !vector.IsNull(values, i) {
				rows.Append(vector.Of(data.RowsWith(positions[0], values, i)...))
			}
			offsets[i+1] = rows.Len()
		}
		fields := make([]vector.Vector, len(d.Key))
		for i, position := range d.Key {
			fields[i] = data.Take(in.Arena, position, rows.Values)
		}
		return &vector.Array{Offsets: offsets, Elems: oneOrTuple(fields)}, nil
	})}, err
}

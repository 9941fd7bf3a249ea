package dictget

import (
	"fmt"
	"math"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/storage/dictionary"
)

// A matcher gives one attribute of a regexp_tree.
type matcher struct {
	dictionary.Column
	parse cast.Func
}

func newMatchers(b *function.Binding, d *dictionary.Dictionary, positions []int) ([]matcher, error) {
	matchers := make([]matcher, len(positions))
	for i, position := range positions {
		convert, err := exactly(b, types.String, d.Columns[position].Type)
		if err != nil {
			return nil, err
		}
		matchers[i] = matcher{d.Columns[position], convert}
	}
	return matchers, nil
}

// matches returns, for each text, the array of at most so many values.
func (m matcher) matches(a *vector.Arena, data *dictionary.Data, texts vector.Vector, most int) (*vector.Array, error) {
	found, offsets := vector.NewStrings(a, texts.Len(), 0), vector.Zeros[int](a, texts.Len()+1)
	for i := range texts.Len() {
		for _, value := range data.Matches(vector.StringAt(texts, i), m.Name, most) {
			found.AddString(value)
		}
		offsets[i+1] = found.Len()
	}
	values, err := m.parse(a, found)
	return &vector.Array{Offsets: offsets, Elems: values}, err
}

// fetchFirstMatch counts a key as missing if no pattern gives it any of the attributes.
func fetchFirstMatch(b *function.Binding, d *dictionary.Dictionary, positions []int) (fetch, error) {
	if len(positions) > 1 && b.Name != "dictGet" {
		return nil, errs.Unsupported("several attributes of a regexp_tree at once, other than with dictGet and dictGetAll")
	}
	matchers, err := newMatchers(b, d, positions)
	return func(in *function.Input, data *dictionary.Data, keys []vector.Vector) (fields []vector.Vector, missing []uint8, _ error) {
		missing = vector.Fill[uint8](in.Arena, 1, in.Rows)
		for _, m := range matchers {
			found, err := m.matches(in.Arena, data, keys[0], 1)
			if err != nil {
				return nil, nil, err
			}
			field := in.Arena.New(m.Type)
			for i := range in.Rows {
				if found.Offsets[i] == found.Offsets[i+1] {
					field.Append(m.Default)
				} else {
					field.AppendRow(found.Elems, found.Offsets[i])
					missing[i] = 0
				}
			}
			fields = append(fields, field)
		}
		return fields, missing, nil
	}, err
}

func bindAll(b *function.Binding) (*function.Impl, error) {
	d, err := named(b, false)
	if err != nil {
		return nil, err
	}
	if d.Layout != dictionary.RegexpTree {
		return nil, fmt.Errorf("%s is not a regexp_tree", d.Name)
	}
	positions, err := attributes(b, d)
	if err != nil {
		return nil, err
	}
	most := math.MaxInt
	if b.Require(b.Type(2).IsString()); len(b.Args) == 4 {
		most = int(min(uint64(b.ConstInt(3)), math.MaxInt))
	}
	matchers, err := newMatchers(b, d, positions)
	return &function.Impl{Type: typeOf(d, positions, types.Array), Kernel: loading(d, func(in *function.Input, data *dictionary.Data) (_ vector.Vector, err error) {
		fields := make([]vector.Vector, len(matchers))
		for i, m := range matchers {
			if fields[i], err = m.matches(in.Arena, data, in.Args[2], most); err != nil {
				return nil, err
			}
		}
		return oneOrTuple(fields), nil
	})}, err
}

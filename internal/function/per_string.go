package function

import (
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// PerString serves a function that needs argument i, such as a zone or a pattern, as a constant
// string, where it is not one. The function is bound anew for each distinct value in a batch.
// Its type must be the same for all of them as for the sample.
func (b *Binding) PerString(i int, sample vector.Vector) (*Impl, error) {
	if !b.Require(b.Type(i).IsString()) {
		return nil, ErrTypes
	}
	bind := func(value vector.Vector) (*Func, error) {
		args := slices.Clone(b.Args)
		args[i] = Arg{Type: types.String, Const: value}
		return b.Call(b.Name, args...)
	}
	model, err := bind(sample)
	if err != nil {
		return nil, err
	}
	return &Impl{Type: model.Type, Kernel: func(in *Input) (vector.Vector, error) {
		values, groups := distinctStrings(in.Strings(i))
		results, sources := in.Arena.New(model.Type), Results[uint32](in)
		for group, rows := range groups {
			value := vector.OfStrings(values[group])
			f, err := bind(value)
			if err != nil {
				return nil, err
			}
			args := vector.Batch{Columns: in.Args}.Take(in.Arena, rows).Columns
			args[i] = vector.Repeat(value, len(rows))
			part, err := f.Eval(in.Arena, len(rows), args...)
			if err != nil {
				return nil, err
			}
			for position, row := range rows {
				sources[row] = uint32(results.Len() + position)
			}
			results.Append(part)
		}
		return results.Take(in.Arena, sources), nil
	}}, nil
}

func distinctStrings(strings *vector.Strings) (values []string, rows [][]uint32) {
	groups := map[string]int{}
	for row := range strings.Len() {
		group, ok := groups[string(strings.At(row))]
		if !ok {
			group, values, rows = len(values), append(values, string(strings.At(row))), append(rows, nil)
			groups[values[group]] = group
		}
		rows[group] = append(rows[group], uint32(row))
	}
	return values, rows
}

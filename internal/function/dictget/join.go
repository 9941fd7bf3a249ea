package dictget

import (
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/storage/dictionary"
)

// bindJoinGet binds joinGet(table, column, key...) and joinGetOrNull.
func bindJoinGet(b *function.Binding) (*function.Impl, error) {
	const keysAt = 2
	d, err := named(b, true)
	if err != nil {
		return nil, err
	}
	positions, err := attributes(b, d)
	if err != nil {
		return nil, err
	}
	given := b.Types()[keysAt:]
	if len(positions) != 1 || len(given) != len(d.Key) {
		return nil, fmt.Errorf("%s takes the name of one column, and the keys (%s)", d.Name, types.List(d.KeyTypes()))
	}
	conversions := make([]cast.Func, len(given))
	for i, wanted := range d.KeyTypes() {
		if !given[i].Bare().Equal(wanted.Bare()) {
			return nil, fmt.Errorf("key %d of %s is %s, not %s", i+1, d.Name, wanted, given[i])
		}
		if conversions[i], err = exactly(b, wanted.Bare(), wanted); err != nil {
			return nil, err
		}
	}
	t := d.Columns[positions[0]].Type
	orNull := (b.Name == "joinGetOrNull" || d.UseNulls) && t.Bare().CanBeNullable()
	if orNull {
		t = t.OrNull()
	}
	return &function.Impl{Type: t, Kernel: loading(d, func(in *function.Input, data *dictionary.Data) (vector.Vector, error) {
		a, keys := in.Arena, slices.Clone(in.Args[keysAt:])
		var nullKeys []uint8
		for i, key := range keys {
			values, nulls := vector.SplitNulls(a, key)
			keys[i], nullKeys = values, vector.UnionMask(a, nullKeys, nulls)
		}
		keys, err := convertAll(a, conversions, keys)
		if err != nil {
			return nil, err
		}
		rows := data.Find(a, keys, in.Rows)
		for _, i := range vector.Select(a, nullKeys) {
			rows[i] = data.Missing
		}
		values := data.Take(a, positions[0], rows)
		if orNull {
			values = withNulls(a, values, maskWhere(a, rows, func(row uint32) bool { return row == data.Missing }))
		}
		return values, nil
	})}, nil
}

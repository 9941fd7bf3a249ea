package scan

import (
	"slices"

	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/part"
)

// converted gives a stored column in the type that the table has for it now.
func (c *partColumns) converted(stored *part.Column, defined *catalog.Column) (loader, error) {
	load, err := c.stored(stored, "")
	if err != nil || isCurrent(stored, defined) {
		return load, err
	}
	from, err := stored.Type()
	if err != nil {
		return nil, err
	}
	dropsNulls := from.IsNullable() && !defined.Type.HoldsNull()
	if dropsNulls {
		from = from.Bare()
	}
	convert, err := c.conversion(defined.Name, from, defined.Type)
	if err != nil {
		return nil, err
	}
	if dropsNulls {
		return c.withoutNulls(defined, load, convert)
	}
	return func(seg segment) (vector.Vector, error) {
		values, err := load(seg)
		if err != nil {
			return nil, err
		}
		return convert(seg, values)
	}, nil
}

// A conversion casts the values of a segment.
type conversion func(seg segment, values vector.Vector) (vector.Vector, error)

func (c *partColumns) conversion(name string, from, to *types.Type) (conversion, error) {
	from, to = enumsAsNumbers(from.Plain(), to.Plain())
	apply, err := cast.New(from, to, cast.Plain, c.job.Env.WriterZone())
	if err != nil {
		return nil, c.about(name, err)
	}
	if !cast.CanFail(from, to) {
		return func(_ segment, values vector.Vector) (vector.Vector, error) { return apply(c.arena, values) }, nil
	}
	c.fallible = true
	return func(seg segment, values vector.Vector) (vector.Vector, error) {
		return seg.onLiveRows(c.arena, []vector.Vector{values}, func(batch vector.Batch) (vector.Vector, error) {
			result, err := apply(c.arena, batch.Columns[0])
			return result, c.about(name, err)
		})
	}, nil
}

// enumsAsNumbers replaces the enums that stand at one place in both types by their numbers,
// which is what ALTER keeps when it renames members.
func enumsAsNumbers(from, to *types.Type) (*types.Type, *types.Type) {
	containers := []types.Kind{types.KindNullable, types.KindArray, types.KindMap, types.KindTuple}
	switch {
	case from.IsEnum() && to.IsEnum():
		return from.Storage(), to.Storage()
	case to.Kind == types.KindNullable && from.Kind != types.KindNullable:
		from, inner := enumsAsNumbers(from, to.Elem())
		return from, types.Nullable(inner)
	case from.Kind != to.Kind || !slices.Contains(containers, from.Kind) ||
		len(from.Elems) != len(to.Elems) || !slices.Equal(from.Names, to.Names):
		return from, to
	}
	old, current := make([]*types.Type, len(from.Elems)), make([]*types.Type, len(to.Elems))
	for i := range old {
		old[i], current[i] = enumsAsNumbers(from.Elems[i], to.Elems[i])
	}
	return from.WithElems(old...), to.WithElems(current...)
}

// withoutNulls gives a column that is no longer Nullable, with its default where it was NULL.
func (c *partColumns) withoutNulls(defined *catalog.Column, load loader, convert conversion) (loader, error) {
	defaults, err := c.defaults(defined)
	if err != nil {
		return nil, err
	}
	result := newSplice(defined.Type)
	return func(seg segment) (vector.Vector, error) {
		stored, err := load(seg)
		if err != nil {
			return nil, err
		}
		values, nulls := vector.SplitNulls(c.arena, stored)
		notNull := vector.Alloc[uint8](c.arena, seg.rows)
		simd.Not(notNull, nulls)
		present, missing := seg.and(c.arena, notNull), seg.and(c.arena, nulls)
		if present.alive == 0 {
			return defaults(seg)
		}
		if values, err = convert(present, values); err != nil || missing.alive == 0 {
			return values, err
		}
		others, err := defaults(seg)
		if err != nil {
			return nil, err
		}
		rows := vector.Select(c.arena, missing.live)
		return result.replace(c.arena, values, rows, others, rows), nil
	}, nil
}

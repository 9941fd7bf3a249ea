package cast

import (
	"slices"

	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// memberOf returns the position of t among a Variant's members, or -1.
func memberOf(variant, t *types.Type) int {
	if tag := slices.IndexFunc(variant.Elems, t.Equal); tag >= 0 {
		return tag
	}
	return slices.IndexFunc(variant.Elems, func(member *types.Type) bool { return member.Plain().Equal(t.Plain()) })
}

func (p planner) toVariant(from, to *types.Type) (conversion, error) {
	member := from.Bare()
	if from.Kind == types.KindLowCardinality {
		member = types.LowCardinality(member)
	}
	if member.Kind == types.KindNothing {
		return defaults(to), nil
	}
	members, tag := []*types.Type{member}, 0
	if to.Kind == types.KindVariant {
		members, tag = to.Elems, memberOf(to, member)
	}
	if member.Bare().Kind == types.KindString && (tag < 0 || len(members) > 1) {
		return p.parseVariant(to), nil
	}
	if tag < 0 {
		return impossible(from, to)
	}
	return total(func(a *vector.Arena, v vector.Vector) vector.Vector {
		values, nulls := vector.SplitNulls(a, v)
		result := &vector.Variant{Types: members, Tags: vector.Fill(a, uint16(tag), v.Len()), Index: vector.Sequence(a, v.Len())}
		for _, t := range members {
			result.Members = append(result.Members, vector.New(t))
		}
		result.Members[tag] = values
		setNulls(result, nulls)
		return result
	}, nil), nil
}

func setNulls(v *vector.Variant, nulls []uint8) {
	for row, null := range nulls {
		if null != 0 {
			v.Tags[row] = vector.NullTag
		}
	}
}

// parseVariant gives each string the most particular member that can read it.
func (p planner) parseVariant(to *types.Type) conversion {
	return conversion{partial: memberOf(to, types.String) < 0, step: func(a *vector.Arena, v vector.Vector) (vector.Vector, []uint8) {
		values, nulls := vector.SplitNulls(a, v)
		result, bad := Parse(a, text.Parser{Zone: p.zone}, to, values.(*vector.Strings))
		setNulls(result.(*vector.Variant), nulls)
		for row := 0; bad != nil && row < len(nulls); row++ {
			bad[row] &^= nulls[row]
		}
		return result, bad
	}}
}

func (p planner) betweenVariants(from, to *types.Type) (conversion, error) {
	if to.Kind == types.KindDynamic {
		return identity, nil
	}
	if slices.ContainsFunc(from.Elems, func(member *types.Type) bool { return memberOf(to, member) < 0 }) {
		return impossible(from, to)
	}
	return byMember(to, from.Kind == types.KindDynamic, func(member *types.Type) (conversion, error) {
		tag := memberOf(to, member)
		if tag < 0 {
			return p.through(member, text.Plain, to)
		}
		return p.toVariant(member, types.Variant(to.Elems[tag]))
	}), nil
}

func (p planner) fromVariant(from, to *types.Type) (conversion, error) {
	partial := from.Kind == types.KindDynamic && to.Bare().Kind != types.KindString
	for _, member := range from.Elems {
		c, err := p.plan(member, to)
		if err != nil && !to.IsNullable() {
			return c, err
		}
		partial = partial || c.partial || err != nil
	}
	return byMember(to, partial, func(member *types.Type) (conversion, error) { return p.plan(member, to) }), nil
}

// byMember converts the values of each member on their own. NULL becomes the target's default.
func byMember(to *types.Type, partial bool, plan func(member *types.Type) (conversion, error)) conversion {
	return conversion{partial: partial, step: func(a *vector.Arena, v vector.Vector) (vector.Vector, []uint8) {
		variant := v.(*vector.Variant)
		if tag, ok := onlyMember(variant); ok {
			if c, err := plan(variant.Types[tag]); err == nil {
				values, bad := c.apply(a, variant.Members[tag])
				return vector.Unwrap(a, values), bad
			}
		}
		rowsOf := make([][]uint32, len(variant.Types))
		for row, tag := range variant.Tags {
			if tag != vector.NullTag {
				rowsOf[tag] = append(rowsOf[tag], uint32(row))
			}
		}
		results, sources := a.Clone(to, vector.Default(to)), vector.Zeros[uint32](a, v.Len())
		failed := marks{arena: a, rows: v.Len()}
		for tag, rows := range rowsOf {
			if len(rows) == 0 {
				continue
			}
			c, err := plan(variant.Types[tag])
			if err != nil {
				c = nothingFits(to)
			}
			values, bad := c.apply(a, variant.Members[tag].Take(a, vector.Gather(a, variant.Index, rows)))
			for i, row := range rows {
				if sources[row] = uint32(results.Len() + i); bad != nil && bad[i] != 0 {
					failed.mark(int(row))
				}
			}
			results.Append(values)
		}
		return results.Take(a, sources), failed.bad
	}}
}

// onlyMember finds the member, if any, whose rows are exactly the variant's. Most paths of JSON have one.
func onlyMember(v *vector.Variant) (tag uint16, ok bool) {
	if len(v.Tags) == 0 || v.Tags[0] == vector.NullTag {
		return 0, false
	}
	tag = v.Tags[0]
	var misplaced uint32
	for row, at := range v.Index {
		misplaced |= at ^ uint32(row) | uint32(v.Tags[row]^tag)
	}
	return tag, misplaced == 0 && v.Members[tag].Len() == v.Len()
}

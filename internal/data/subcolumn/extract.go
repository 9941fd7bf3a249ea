package subcolumn

import (
	"math"
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// missing stands in a list of rows for one that takes the default.
const missing = math.MaxUint32

// Extract returns the subcolumn of whole values, in any encoding. It shares their memory.
func (p *Path) Extract(a *vector.Arena, whole vector.Vector) vector.Vector {
	if p == nil {
		return whole
	}
	switch v := whole.(type) {
	case *vector.Const:
		return vector.Repeat(p.Extract(a, v.Value), v.Rows)
	case *vector.Dict:
		if v.Values.Len() > v.Len() {
			return p.Extract(a, vector.Unwrap(a, v))
		}
		return v.Over(vector.Unwrap(a, p.Extract(a, v.Values)))
	}
	switch p.Step {
	case Size:
		return lengths(a, whole.(*vector.Array).Offsets)
	case Length:
		return lengths(a, whole.(*vector.Strings).Offsets)
	case Null:
		return vector.Of(whole.(*vector.Nullable).Nulls...)
	case Value:
		v := whole.(*vector.Nullable)
		return p.WithNulls(a, p.Rest.Extract(a, v.Values), v.Nulls)
	case Elements:
		v := whole.(*vector.Array)
		return &vector.Array{Offsets: v.Offsets, Elems: p.Rest.Extract(a, v.Elems)}
	case Field:
		return p.Rest.Extract(a, whole.(*vector.Tuple).Fields[p.Index])
	case Key:
		return p.valueAtKey(a, whole.(*vector.Array))
	case Plane:
		return p.plane(a, whole.(*vector.Array))
	case Member, NotMember:
		return p.member(a, whole.(*vector.Variant))
	case DynamicPath:
		return p.Rest.Extract(a, p.dynamicPath(a, whole.(*vector.Tuple)))
	case Object:
		return p.object(a, whole.(*vector.Tuple))
	default:
		return p.Rest.Extract(a, p.valueOrObject(a, whole.(*vector.Tuple)))
	}
}

func lengths(a *vector.Arena, offsets []int) vector.Vector {
	sizes := vector.Alloc[uint64](a, len(offsets)-1)
	for i := range sizes {
		sizes[i] = uint64(offsets[i+1] - offsets[i])
	}
	return vector.Of(sizes...)
}

// WithNulls finishes a Value step: it makes NULL those rows of the subcolumn of the values
// where the Nullable is, if the type allows.
func (p *Path) WithNulls(a *vector.Arena, values vector.Vector, nulls []uint8) vector.Vector {
	if p.Type.IsVariant() {
		v := *vector.Unwrap(a, values).(*vector.Variant)
		v.Tags = append(vector.Alloc[uint16](a, len(nulls))[:0], v.Tags...)
		for _, row := range vector.Select(a, nulls) {
			v.Tags[row] = vector.NullTag
		}
		return &v
	}
	if !p.Type.IsNullable() {
		return values
	}
	values, own := vector.SplitNulls(a, vector.Unwrap(a, values))
	if own != nil {
		either := vector.Alloc[uint8](a, len(nulls))
		simd.Or(either, own, nulls)
		nulls = either
	}
	return &vector.Nullable{Nulls: nulls, Values: values}
}

func (p *Path) valueAtKey(a *vector.Arena, maps *vector.Array) vector.Vector {
	pairs := vector.Unwrap(a, maps.Elems).(*vector.Tuple)
	rows := vector.Fill[uint32](a, missing, maps.Len())
	for row := range rows {
		for i := maps.Offsets[row]; i < maps.Offsets[row+1]; i++ {
			if vector.Compare(pairs.Fields[0], i, p.Key, 0, vector.NullsHigh) == 0 {
				rows[row] = uint32(i)
				break
			}
		}
	}
	return takeOrZero(a, p.Type, pairs.Fields[1], rows)
}

// takeOrZero is Take for rows that may be missing. It overwrites them.
func takeOrZero(a *vector.Arena, t *types.Type, values vector.Vector, rows []uint32) vector.Vector {
	if !slices.Contains(rows, missing) {
		return values.Take(a, rows)
	}
	present := vector.Alloc[uint32](a, len(rows))[:0]
	for i, row := range rows {
		if rows[i] = 0; row != missing {
			present = append(present, row)
			rows[i] = uint32(len(present))
		}
	}
	entries := vector.New(t)
	entries.AppendZeros(1)
	if len(present) == 0 {
		return vector.Repeat(entries, len(rows))
	}
	entries.AppendRows(values, present)
	return &vector.Dict{Values: entries, Codes: rows}
}

func (p *Path) plane(a *vector.Arena, v *vector.Array) vector.Vector {
	elems := vector.Unwrap(a, v.Elems).(vector.Raw)
	data, width, size := elems.Data(), elems.Width(), p.Type.Length
	bit := 8*width - 1 - p.Index
	plane := &vector.Strings{Offsets: vector.Zeros[int](a, v.Len()+1), Data: vector.Zeros[byte](a, v.Len()*size)}
	for row := range v.Len() {
		end := (row + 1) * size
		for i := range min(v.Offsets[row+1]-v.Offsets[row], 8*size) {
			plane.Data[end-1-i/8] |= data[(v.Offsets[row]+i)*width+bit/8] >> (bit % 8) & 1 << (i % 8)
		}
		plane.Offsets[row+1] = end
	}
	return plane
}

func (p *Path) member(a *vector.Arena, v *vector.Variant) vector.Vector {
	tag := slices.IndexFunc(v.Types, p.Member.Equal)
	if tag < 0 {
		return p.Absent(v.Len())
	}
	absent := vector.Alloc[uint8](a, v.Len())
	simd.Compare(absent, v.Tags, simd.NotEqual, uint16(tag))
	if p.Step == NotMember {
		return vector.Of(absent...)
	}
	rows := vector.Alloc[uint32](a, v.Len())[:0]
	for row, index := range v.Index {
		if absent[row] == 0 {
			rows = append(rows, index)
		}
	}
	return p.Spread(a, p.Rest.Extract(a, v.Members[tag]).Take(a, rows), absent)
}

// Absent returns the result of a Member or NotMember step for rows of which none has the type.
func (p *Path) Absent(rows int) vector.Vector {
	if p.Step == NotMember {
		return vector.Repeat(vector.Of[uint8](1), rows)
	}
	zero := vector.New(p.Type)
	zero.AppendZeros(1)
	return vector.Repeat(zero, rows)
}

// Spread finishes a Member step. It is given a flag that is 1 for the rows of another type,
// and the subcolumn of the remaining rows.
func (p *Path) Spread(a *vector.Arena, values vector.Vector, absent []uint8) vector.Vector {
	if values.Len() == 0 {
		return p.Absent(len(absent))
	}
	nullable := p.Type.IsNullable() && orNull(p.Member).IsNullable()
	if values.Len() < len(absent) {
		rows, next := vector.Alloc[uint32](a, len(absent)), uint32(0)
		filler := uint32(missing)
		if nullable {
			filler = 0
		}
		for i, skip := range absent {
			if rows[i] = filler; skip == 0 {
				rows[i] = next
				next++
			}
		}
		values = takeOrZero(a, p.Type, values, rows)
	}
	if nullable {
		return p.WithNulls(a, values, absent)
	}
	return values
}

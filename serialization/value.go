package serialization

import (
	"bytes"
	"slices"
	"sort"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/view"
	"github.com/mergetree/mergetree/internal/kernel/wide"
)

// DecodeValue appends the value at the front of data to dst, a builder for type t, and returns
// the number of bytes that it took. After an error dst may hold part of a value.
//
// This single-value form is that of the primary index, of ranges and partition values, of much
// in aggregate states, and of what Dynamic and JSON columns keep without a stream of its own:
//
//	fixed width        as in a stream
//	String             str
//	Nullable           u8 1 for NULL, or 0 and the value
//	LowCardinality(T)  as T
//	Array, Map, QBit   varint count, then the elements, or each key and value
//	Tuple              the fields
//	Variant            u8 member, then the value; 255 alone for NULL
//	Dynamic            a type code, then the value; the code of Nothing alone for NULL
//	JSON               varint count, then each str path and its typed or Dynamic value
func DecodeValue(dst vector.Builder, t *types.Type, data []byte) (size int, err error) {
	defer catch(&err)
	var r valueReader
	c := cursor{data: data}
	r.read(&c, dst, t)
	return c.at, nil
}

// A valueReader reads the single-value form.
type valueReader struct {
	stateLength StateLength
	depth       int
	seen        []codedType
}

// A codedType spares the values of one type from each decoding its code.
type codedType struct {
	code []byte
	typ  *types.Type
}

const maxSeenTypes = 64

func (r *valueReader) read(c *cursor, dst vector.Vector, t *types.Type) {
	switch t.Kind {
	case types.KindString:
		dst.(*vector.Strings).Add(c.str())
	case types.KindFixedString:
		dst.(*vector.Strings).Add(c.take(1, t.Length))
	case types.KindAggregateFunction:
		dst.(*vector.Strings).Add(takeState(c, measurer(c, r.stateLength, t)))
	case types.KindLowCardinality:
		r.read(c, dst, t.Elems[0])
	case types.KindNullable:
		if v := dst.(*vector.Nullable); c.u8() != 0 {
			v.AppendZeros(1)
		} else {
			v.Nulls = append(v.Nulls, 0)
			r.read(c, v.Values, t.Elems[0])
		}
	case types.KindArray, types.KindMap, types.KindQBit:
		r.readArray(c, dst.(*vector.Array), t)
	case types.KindTuple:
		r.readFields(c, dst.(*vector.Tuple), t.Elems)
	case types.KindVariant:
		if v, tag := dst.(*vector.Variant), c.u8(); tag == nullDiscriminator {
			v.AppendZeros(1)
		} else {
			r.readMember(c, v, int(tag))
		}
	case types.KindDynamic:
		r.readDynamic(c, dst.(*vector.Variant))
	case types.KindJSON:
		r.readObject(c, dst.(*vector.Tuple), t)
	case types.KindNothing:
		dst.(vector.Builder).AppendZeros(1)
	default:
		appendFixed(dst, inMemoryForm(nil, t, c.take(1, t.Width())))
	}
}

// maxEmptyElements bounds an array whose elements take no bytes, such as Tuple().
const maxEmptyElements = 1 << 16

func (r *valueReader) readArray(c *cursor, v *vector.Array, t *types.Type) {
	n := c.upTo(c.varint(), max(c.left(), maxEmptyElements), "the length of an array")
	if t.Kind == types.KindQBit && n != t.Length {
		c.corrupt("a value of %s has %d elements", t, n)
	}
	for range n {
		if t.Kind == types.KindMap {
			r.readFields(c, v.Elems.(*vector.Tuple), t.Elems)
		} else {
			r.read(c, v.Elems, t.Elems[0])
		}
	}
	v.Offsets = append(v.Offsets, v.Elems.Len())
}

func (r *valueReader) readFields(c *cursor, v *vector.Tuple, fields []*types.Type) {
	for i, field := range fields {
		r.read(c, v.Fields[i], field)
	}
	v.Rows++
}

func (r *valueReader) readMember(c *cursor, v *vector.Variant, tag int) {
	if tag >= len(v.Members) {
		c.corrupt("a Variant of %d types has a value of type %d", len(v.Members), tag)
	}
	v.Tags, v.Index = append(v.Tags, uint16(tag)), append(v.Index, uint32(v.Members[tag].Len()))
	r.read(c, v.Members[tag], v.Types[tag])
}

func (r *valueReader) readDynamic(c *cursor, v *vector.Variant) {
	t := r.readType(c)
	if t.Kind == types.KindNothing {
		v.AppendZeros(1)
		return
	}
	tag := slices.IndexFunc(v.Types, t.Equal)
	if tag < 0 {
		tag = c.upTo(uint64(len(v.Types)), vector.NullTag-maxMembers-1, "the number of types")
		v.Types, v.Members = append(v.Types, t), append(v.Members, vector.New(t))
	}
	r.depth = c.upTo(uint64(r.depth+1), maxDepth, "the depth of a value")
	r.readMember(c, v, tag)
	r.depth--
}

// readType relies on no code being the start of another.
func (r *valueReader) readType(c *cursor) *types.Type {
	start := c.rest()
	if len(start) > 0 && plainType(start[0]) != nil {
		return plainType(c.u8())
	}
	for _, seen := range r.seen {
		if bytes.HasPrefix(start, seen.code) {
			c.at += len(seen.code)
			return seen.typ
		}
	}
	t := readTypeCode(c, 0)
	if len(r.seen) < maxSeenTypes {
		r.seen = append(r.seen, codedType{bytes.Clone(start[:len(start)-c.left()]), t})
	}
	return t
}

func (r *valueReader) readObject(c *cursor, v *vector.Tuple, t *types.Type) {
	type entry struct {
		path  []byte
		tag   uint16
		index uint32
	}
	untyped := v.Fields[len(t.Elems)].(*vector.Array)
	pairs := untyped.Elems.(*vector.Tuple)
	paths, values := pairs.Fields[0].(*vector.Strings), pairs.Fields[1].(*vector.Variant)

	entries := make([]entry, 0, 16)
	for range c.count() {
		path := c.str()
		if i, typed := slices.BinarySearch(t.Names, view.String(path)); typed {
			if v.Fields[i].Len() > v.Rows {
				c.corrupt("an object has the path %q twice", path)
			}
			r.read(c, v.Fields[i], t.Elems[i])
			continue
		}
		r.readDynamic(c, values)
		if tag := values.Tags[pairs.Rows]; tag != vector.NullTag {
			entries = append(entries, entry{path, tag, values.Index[pairs.Rows]})
		}
		values.Tags, values.Index = values.Tags[:pairs.Rows], values.Index[:pairs.Rows]
	}
	sort.Slice(entries, func(i, j int) bool { return bytes.Compare(entries[i].path, entries[j].path) < 0 })
	for _, e := range entries {
		paths.Add(e.path)
		values.Tags, values.Index = append(values.Tags, e.tag), append(values.Index, e.index)
	}
	pairs.Rows += len(entries)
	untyped.Offsets = append(untyped.Offsets, pairs.Rows)
	v.Rows++
	for _, field := range v.Fields {
		field.(vector.Builder).AppendZeros(v.Rows - field.Len())
	}
}

// appendFixed avoids the allocation that going through vector.Raw would cost each value.
func appendFixed(dst vector.Vector, data []byte) {
	switch v := dst.(type) {
	case *vector.Fixed[uint8]:
		appendData(v, data)
	case *vector.Fixed[uint16]:
		appendData(v, data)
	case *vector.Fixed[uint32]:
		appendData(v, data)
	case *vector.Fixed[uint64]:
		appendData(v, data)
	case *vector.Fixed[int32]:
		appendData(v, data)
	case *vector.Fixed[int64]:
		appendData(v, data)
	case *vector.Fixed[float64]:
		appendData(v, data)
	case *vector.Fixed[wide.Uint128]:
		appendData(v, data)
	case vector.Raw:
		v.Append(v.FromData(data))
	}
}

func appendData[T vector.Scalar](v *vector.Fixed[T], data []byte) {
	v.Values = append(v.Values, view.Values[T](data)...)
}

package toarrow

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/view"
	"github.com/mergetree/mergetree/internal/result/interchange"
)

// A mapping is the form that a type has in Arrow.
type mapping struct {
	typ      arrow.DataType
	nullable bool
	metadata arrow.Metadata
	// convert takes a flat vector.
	convert func(vector.Vector) (arrow.ArrayData, error)
}

func (m mapping) field(name string) arrow.Field {
	return arrow.Field{Name: name, Type: m.typ, Nullable: m.nullable, Metadata: m.metadata}
}

// newData returns an array without NULLs. The buffers are those after the one that would tell them.
func newData(t arrow.DataType, rows int, children []arrow.ArrayData, buffers ...[]byte) arrow.ArrayData {
	all := []*memory.Buffer{nil}
	for _, data := range buffers {
		all = append(all, memory.NewBufferBytes(data))
	}
	return array.NewData(t, rows, all, children, 0, 0)
}

func mapType(t *types.Type, options text.Options) (mapping, error) {
	switch t.Kind {
	case types.KindLowCardinality:
		return mapType(t.Elem(), options)
	case types.KindNullable:
		return nullable(t.Elem(), options)
	case types.KindArray, types.KindQBit:
		element, err := mapType(t.Elem(), options)
		if err != nil {
			return mapping{}, err
		}
		return list(arrow.ListOfField(element.field("item")), element), nil
	case types.KindMap:
		pair, err := tuple(types.NamedTuple([]string{"key", "value"}, t.Elems), options)
		if err != nil {
			return mapping{}, err
		}
		fields := pair.typ.(*arrow.StructType).Fields()
		return list(arrow.MapOfFields(fields[0], fields[1]), pair), nil
	case types.KindTuple:
		return tuple(t, options)
	case types.KindVariant:
		return union(t, options)
	}
	return mapScalar(t, options)
}

func nullable(t *types.Type, options text.Options) (mapping, error) {
	inner, err := mapType(t, options)
	if err != nil || t.Kind == types.KindNothing {
		return inner, err
	}
	return mapping{typ: inner.typ, nullable: true, metadata: inner.metadata, convert: func(v vector.Vector) (arrow.ArrayData, error) {
		column, rows := v.(*vector.Nullable), v.Len()
		// What lies under a NULL is arbitrary, and might not convert.
		isNull := make([]uint32, rows)
		for i, null := range column.Nulls {
			isNull[i] = uint32(null)
		}
		values := vector.Choose(nil, t, []vector.Vector{column.Values, vector.Repeat(vector.Default(t), rows)}, isNull)
		data, err := inner.convert(vector.Flatten(nil, values))
		if err != nil {
			return nil, err
		}
		valid := bitmap(column.Nulls, func(null uint8) bool { return null == 0 })
		buffers := append([]*memory.Buffer{memory.NewBufferBytes(valid)}, data.Buffers()[1:]...)
		return array.NewData(inner.typ, rows, buffers, data.Children(), rows-bitutil.CountSetBits(valid, 0, rows), 0), nil
	}}, nil
}

func bitmap(values []uint8, isSet func(uint8) bool) []byte {
	bits := make([]byte, (len(values)+7)/8)
	for i, x := range values {
		if isSet(x) {
			bitutil.SetBit(bits, i)
		}
	}
	return bits
}

func narrowOffsets(offsets []int) ([]byte, error) {
	if offsets[len(offsets)-1] > math.MaxInt32 {
		return nil, errs.Limit("a batch has more than the 2^31 bytes or elements that Arrow allows")
	}
	narrow := make([]int32, len(offsets))
	for i, offset := range offsets {
		narrow[i] = int32(offset)
	}
	return view.Bytes(narrow), nil
}

func list(t arrow.DataType, element mapping) mapping {
	return mapping{typ: t, convert: func(v vector.Vector) (arrow.ArrayData, error) {
		lists := v.(*vector.Array)
		offsets, err := narrowOffsets(lists.Offsets)
		if err != nil {
			return nil, err
		}
		elements, err := element.convert(lists.Elems)
		if err != nil {
			return nil, err
		}
		return newData(t, v.Len(), []arrow.ArrayData{elements}, offsets), nil
	}}
}

// mapAll maps the fields of a tuple or the members of a variant.
func mapAll(list []*types.Type, name func(int) string, options text.Options) (all []mapping, fields []arrow.Field, err error) {
	for i, t := range list {
		m, err := mapType(t, options)
		if err != nil {
			return nil, nil, err
		}
		all, fields = append(all, m), append(fields, m.field(name(i)))
	}
	return all, fields, nil
}

func convertAll(all []mapping, vectors []vector.Vector) (children []arrow.ArrayData, err error) {
	children = make([]arrow.ArrayData, len(all))
	for i, m := range all {
		if children[i], err = m.convert(vectors[i]); err != nil {
			return nil, err
		}
	}
	return children, nil
}

func tuple(t *types.Type, options text.Options) (mapping, error) {
	all, fields, err := mapAll(t.Elems, func(i int) string { return interchange.FieldName(t, i) }, options)
	structure := arrow.StructOf(fields...)
	return mapping{typ: structure, convert: func(v vector.Vector) (arrow.ArrayData, error) {
		children, err := convertAll(all, v.(*vector.Tuple).Fields)
		return newData(structure, v.Len(), children), err
	}}, err
}

// union maps a Variant. The last member stands for NULL.
func union(t *types.Type, options text.Options) (mapping, error) {
	if len(t.Elems) > int(arrow.MaxUnionTypeCode) {
		return mapping{}, interchange.Unmapped("Arrow", t)
	}
	all, fields, err := mapAll(t.Elems, func(i int) string { return t.Elems[i].String() }, options)
	all, fields = append(all, nulls), append(fields, nulls.field("NULL"))
	codes := make([]arrow.UnionTypeCode, len(all))
	for i := range codes {
		codes[i] = arrow.UnionTypeCode(i)
	}
	dense := arrow.DenseUnionOf(fields, codes)
	return mapping{typ: dense, nullable: true, convert: func(v vector.Vector) (arrow.ArrayData, error) {
		variant := v.(*vector.Variant)
		tags, offsets, used := make([]byte, v.Len()), make([]int32, v.Len()), make([][]uint32, len(all))
		for row, tag := range variant.Tags {
			tag = min(tag, uint16(len(t.Elems)))
			tags[row], offsets[row], used[tag] = byte(tag), int32(len(used[tag])), append(used[tag], variant.Index[row])
		}
		var members []vector.Vector
		for tag, member := range variant.Members {
			members = append(members, vector.Flatten(nil, member.Take(nil, used[tag])))
		}
		children, err := convertAll(all, append(members, vector.Of(used[len(members)]...)))
		return newData(dense, v.Len(), children, tags, view.Bytes(offsets)), err
	}}, err
}

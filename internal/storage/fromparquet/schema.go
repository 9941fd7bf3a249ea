package fromparquet

import (
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
)

// A position is the levels of a node in the schema.
type position struct {
	defined int16 // the definition level at which the node is present
	inList  int16 // the one at which the innermost list around it has an element, or 0
	depth   int16 // the number of lists around it
}

// A node is a column or a part of one: a list, a tuple or a leaf. A map is a list of tuples.
//
// Only leaves are Nullable. A list that is NULL is empty, and a tuple that is NULL has fields that are.
type node struct {
	typ *types.Type
	position
	element *node   // of a list
	fields  []*node // of a tuple

	chunk     int // the number of a leaf among the file's
	primitive primitive
}

// A mapper gives the schema's nodes their types, and numbers the leaves.
type mapper struct{ leaves int }

// field maps a node of any repetition, whose parent is at a position.
func (m *mapper) field(field schema.Node, at position) (*node, error) {
	switch field.RepetitionType() {
	case parquet.Repetitions.Repeated:
		return list(at, func(inside position) (*node, error) { return m.value(field, inside) })
	case parquet.Repetitions.Optional:
		at.defined++
	}
	return m.value(field, at)
}

func list(at position, element func(position) (*node, error)) (*node, error) {
	inner, err := element(position{at.defined + 1, at.defined + 1, at.depth + 1})
	if err != nil {
		return nil, err
	}
	return &node{typ: types.Array(inner.typ), position: at, element: inner}, nil
}

// value maps a node whose repetition the position already accounts for.
func (m *mapper) value(field schema.Node, at position) (*node, error) {
	group, ok := field.(*schema.GroupNode)
	if !ok {
		return m.leaf(field.(*schema.PrimitiveNode), at)
	}
	if group.NumFields() != 1 || group.Field(0).RepetitionType() != parquet.Repetitions.Repeated {
		return m.tuple(group, at)
	}
	repeated := group.Field(0)
	switch group.ConvertedType() {
	case schema.ConvertedTypes.List:
		if wrapper, ok := repeated.(*schema.GroupNode); ok && wrapsElement(wrapper) {
			return list(at, func(inside position) (*node, error) { return m.field(wrapper.Field(0), inside) })
		}
		return m.field(repeated, at)
	case schema.ConvertedTypes.Map, schema.ConvertedTypes.MapKeyValue:
		pairs, err := m.field(repeated, at)
		if err == nil && len(pairs.element.fields) == 2 && !pairs.element.fields[0].typ.IsNullable() {
			pairs.typ = types.Map(pairs.element.fields[0].typ, pairs.element.fields[1].typ)
		}
		return pairs, err
	}
	return m.tuple(group, at)
}

// wrapsElement tells the middle level of a standard list from the element of an older, two-level one.
func wrapsElement(repeated *schema.GroupNode) bool {
	return repeated.NumFields() == 1 && repeated.Name() != "array" && repeated.Name() != repeated.Parent().Name()+"_tuple"
}

func (m *mapper) tuple(group *schema.GroupNode, at position) (*node, error) {
	if group.NumFields() == 0 {
		return nil, errs.Unsupported("a Parquet group without fields")
	}
	n := &node{position: at}
	var names []string
	var fieldTypes []*types.Type
	for i := range group.NumFields() {
		field, err := m.field(group.Field(i), at)
		if err != nil {
			return nil, err
		}
		n.fields, names, fieldTypes = append(n.fields, field), append(names, group.Field(i).Name()), append(fieldTypes, field.typ)
	}
	n.typ = types.NamedTuple(names, fieldTypes)
	return n, nil
}

func (m *mapper) leaf(field *schema.PrimitiveNode, at position) (*node, error) {
	p, err := primitiveOf(field)
	if err != nil {
		return nil, err
	}
	n := &node{typ: p.typ, position: at, chunk: m.leaves, primitive: p}
	if m.leaves++; at.defined > at.inList {
		n.typ = types.Nullable(p.typ)
	}
	return n, nil
}

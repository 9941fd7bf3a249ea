package toparquet

import (
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/result/interchange"
)

const noFieldID = -1

// A node is a column or a part of one: a list, a tuple or a leaf, any of which may be optional.
// A map is a list of tuples.
type node struct {
	schema   schema.Node
	optional bool
	element  *node   // of a list
	fields   []*node // of a tuple

	chunk   int         // the number of a leaf among the file's
	write   writeValues // of a leaf
	notText atomic.Bool // the leaf has met a string that is not UTF-8
}

func (n *node) appendLeaves(leaves []*node) []*node {
	switch {
	case n.write != nil:
		return append(leaves, n)
	case n.element != nil:
		return n.element.appendLeaves(leaves)
	}
	for _, field := range n.fields {
		leaves = field.appendLeaves(leaves)
	}
	return leaves
}

// A mapper gives types their nodes, and numbers the leaves.
type mapper struct {
	options text.Options
	leaves  int
}

func mapColumns(names []string, columnTypes []*types.Type, options text.Options) (columns []*node, root *schema.GroupNode, err error) {
	m := &mapper{options: options}
	var fields schema.FieldList
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			return nil, nil, fmt.Errorf("two columns are called %s, which readers of Parquet cannot tell apart; give one an alias", name)
		}
		column, err := m.node(name, columnTypes[i])
		if err != nil {
			return nil, nil, fmt.Errorf("column %s: %w", name, err)
		}
		columns, fields = append(columns, column), append(fields, column.schema)
	}
	root, err = schema.NewGroupNode("schema", parquet.Repetitions.Required, fields, noFieldID)
	return columns, root, err
}

func (m *mapper) node(name string, t *types.Type) (*node, error) {
	n, repetition := &node{optional: t.IsNullable()}, parquet.Repetitions.Required
	if t = t.Bare(); n.optional || t.Kind == types.KindNothing {
		repetition = parquet.Repetitions.Optional
	}
	var err error
	switch t.Kind {
	case types.KindArray, types.KindQBit:
		if n.element, err = m.node("element", t.Elem()); err == nil {
			n.schema, err = schema.ListOfWithName(name, n.element.schema, repetition, noFieldID)
		}
	case types.KindMap:
		if n.element, err = m.node("key_value", types.NamedTuple([]string{"key", "value"}, t.Elems)); err == nil {
			n.schema, err = schema.MapOf(name, n.element.fields[0].schema, n.element.fields[1].schema, repetition, noFieldID)
		}
	case types.KindTuple:
		err = m.tuple(n, name, t, repetition)
	default:
		err = m.leaf(n, name, t, repetition)
	}
	return n, err
}

func (m *mapper) tuple(n *node, name string, t *types.Type, repetition parquet.Repetition) (err error) {
	if len(t.Elems) == 0 {
		return interchange.Unmapped("Parquet", t)
	}
	var fields schema.FieldList
	for i, elem := range t.Elems {
		field, err := m.node(interchange.FieldName(t, i), elem)
		if err != nil {
			return err
		}
		n.fields, fields = append(n.fields, field), append(fields, field.schema)
	}
	n.schema, err = schema.NewGroupNode(name, repetition, fields, noFieldID)
	return err
}

func (m *mapper) leaf(n *node, name string, t *types.Type, repetition parquet.Repetition) error {
	p, err := primitiveOf(t, m.options, &n.notText)
	if err != nil {
		return err
	}
	n.write, n.chunk = p.write, m.leaves
	m.leaves++
	n.schema, err = schema.NewPrimitiveNodeLogical(name, repetition, p.logical, p.physical, p.width, noFieldID)
	return err
}

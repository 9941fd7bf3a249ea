package text

import (
	"bytes"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// json reads a JSON object as a value of the JSON type.
func (p Parser) json(dst vector.Builder, t *types.Type, s []byte) error {
	root, err := parseNode(s)
	if err != nil {
		return err
	}
	p.Checked, p.Dates = true, BestEffort
	return nodeReader{Parser: p}.value(dst, t, root)
}

// A nodeReader turns JSON values into values of given types.
type nodeReader struct {
	Parser
	limits *types.Limits // of the innermost JSON type
	path   string        // of the value in hand, with a mark for each array on the way
}

func (r nodeReader) value(dst vector.Builder, t *types.Type, n node) error {
	if n.kind == nullNode {
		dst.AppendRow(vector.Default(t), 0)
		return nil
	}
	switch t.Kind {
	case types.KindLowCardinality:
		return r.value(dst, t.Elem(), n)
	case types.KindNullable:
		return appendPresent(dst, func(values vector.Builder) error { return r.value(values, t.Elem(), n) })
	case types.KindArray, types.KindMap:
		return r.array(dst.(*vector.Array), t, n)
	case types.KindTuple:
		return r.tuple(dst.(*vector.Tuple), t, n)
	case types.KindJSON:
		r.limits = t.Limits
		return r.object(dst.(*vector.Tuple), t, n)
	case types.KindDynamic:
		t = r.Seen.choose(r.path, n, r.limits)
		value := vector.New(t)
		err := r.value(value, t, n)
		if err == nil {
			dst.(*vector.Variant).Add(t, value, 0)
		}
		return err
	case types.KindVariant:
		return firstMember(dst.(*vector.Variant), t, func(trial vector.Builder, member *types.Type) error {
			return r.value(trial, member, n)
		})
	}
	return r.Parse(dst, t, scalarText(t, n))
}

// scalarText spells a JSON value the way that the parser of t expects.
func scalarText(t *types.Type, n node) []byte {
	switch {
	case n.kind >= arrayNode:
		return n.appendTo(nil)
	case n.kind == boolNode && t.IsNumber() && n.text[0] == 't':
		return []byte("1")
	case n.kind == boolNode && t.IsNumber():
		return []byte("0")
	case t.IsInteger() && t.Kind != types.KindBool && bytes.ContainsAny(n.text, ".eE"):
		if x, err := ParseFloat(n.text, 64); err == nil {
			whole, _, _ := bytes.Cut(strconv.AppendFloat(nil, x, 'f', -1, 64), []byte{'.'})
			return whole
		}
	case n.kind == numberNode && t.IsDateTime(): // as a timestamp, however small
		whole, _, _ := bytes.Cut(n.text, []byte{'.'})
		return append(bytes.Repeat([]byte{'0'}, max(10-len(whole), 0)), n.text...)
	}
	return n.text
}

func (r nodeReader) array(dst *vector.Array, t *types.Type, n node) error {
	if n.kind < arrayNode || (n.kind == objectNode) != (t.Kind == types.KindMap) {
		return ErrSyntax
	}
	elem, path := t.Elem(), r.path+"[]"
	for _, item := range n.items {
		if r.path = path + string(item.key); t.Kind == types.KindMap {
			item = node{kind: arrayNode, items: []node{{kind: stringNode, text: item.key}, item}}
		}
		if err := r.value(dst.Elems.(vector.Builder), elem, item); err != nil {
			return err
		}
	}
	dst.Offsets = append(dst.Offsets, dst.Elems.Len())
	return nil
}

func (r nodeReader) tuple(dst *vector.Tuple, t *types.Type, n node) error {
	if n.kind < arrayNode {
		return ErrSyntax
	}
	for i, field := range t.Elems {
		at, item := i, node{}
		if n.kind == objectNode && t.Names != nil {
			at = slices.IndexFunc(n.items, func(item node) bool { return string(item.key) == t.Names[i] })
		}
		if 0 <= at && at < len(n.items) {
			item = n.items[at]
		}
		if err := r.value(dst.Fields[i].(vector.Builder), field, item); err != nil {
			return err
		}
	}
	dst.Rows++
	return nil
}

func (r nodeReader) object(dst *vector.Tuple, t *types.Type, n node) error {
	if n.kind != objectNode {
		return ErrSyntax
	}
	leaves := appendLeaves(nil, t, nil, n)
	sort.Slice(leaves, func(i, j int) bool { return bytes.Compare(leaves[i].key, leaves[j].key) < 0 })
	typed, others := make([]node, len(t.Elems)), node{kind: objectNode}
	for i, leaf := range leaves {
		if i > 0 && bytes.Equal(leaf.key, leaves[i-1].key) {
			return ErrSyntax
		}
		if at, ok := slices.BinarySearch(t.Names, string(leaf.key)); ok {
			typed[at] = leaf
		} else {
			others.items = append(others.items, leaf)
		}
	}
	for i, leaf := range typed {
		if err := r.value(dst.Fields[i].(vector.Builder), t.Elems[i], leaf); err != nil {
			return err
		}
	}
	dst.Rows++
	return r.array(dst.Fields[len(typed)].(*vector.Array), types.Map(types.String, types.Dynamic), others)
}

// appendLeaves appends the values that t keeps of an object, each with its whole path as its key.
func appendLeaves(leaves []node, t *types.Type, prefix []byte, object node) []node {
	for _, item := range object.items {
		item.key = slices.Concat(prefix, item.key)
		switch path := string(item.key); {
		case item.kind == nullNode || isSkipped(t.Limits, path):
		case item.kind == objectNode && !slices.Contains(t.Names, path):
			leaves = appendLeaves(leaves, t, append(item.key, '.'), item)
		default:
			leaves = append(leaves, item)
		}
	}
	return leaves
}

func isSkipped(limits *types.Limits, path string) bool {
	return slices.ContainsFunc(limits.Skip, func(prefix string) bool { return strings.HasPrefix(path, prefix) }) ||
		slices.ContainsFunc(limits.SkipRegexp, func(pattern string) bool {
			matched, _ := regexp.MatchString(pattern, path)
			return matched
		})
}

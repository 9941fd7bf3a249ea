package text

import (
	"bytes"
	"encoding/json"
)

// A node is a JSON value.
type node struct {
	kind  nodeKind
	text  []byte // of a string, without escapes; of the other scalars, as written
	key   []byte // under which its object holds it
	items []node
}

type nodeKind uint8

const (
	nullNode nodeKind = iota
	boolNode
	numberNode
	stringNode
	arrayNode
	objectNode
)

// deepestJSON is the nesting that ClickHouse's parser allows.
const deepestJSON = 1024

// parseNode keeps the order of keys and the spelling of numbers, which json.Unmarshal would lose.
func parseNode(s []byte) (node, error) {
	if !json.Valid(s) {
		return node{}, ErrSyntax
	}
	return (&cursor{s}).node(0)
}

// node reads JSON that is known to be valid.
func (c *cursor) node(depth int) (n node, err error) {
	c.while(isSpace)
	switch c.peek() {
	case '"':
		n.kind = stringNode
		n.text, err = c.jsonString()
		return n, err
	case '[':
		return c.children(arrayNode, depth)
	case '{':
		return c.children(objectNode, depth)
	case 'n':
		n.kind = nullNode
	case 't', 'f':
		n.kind = boolNode
	default:
		n.kind = numberNode
	}
	n.text = c.while(func(b byte) bool { return !isSpace(b) && b != ',' && b != ']' && b != '}' })
	return n, nil
}

func (c *cursor) children(kind nodeKind, depth int) (n node, err error) {
	if n.kind = kind; depth == deepestJSON {
		return n, ErrRange
	}
	c.take(1)
	for c.skipGap(); !c.accept(']') && !c.accept('}'); c.skipGap() {
		var key []byte
		if kind == objectNode {
			if key, err = c.jsonString(); err != nil {
				return n, err
			}
			c.skipGap()
		}
		item, err := c.node(depth + 1)
		if err != nil {
			return n, err
		}
		item.key = key
		n.items = append(n.items, item)
	}
	return n, nil
}

func (c *cursor) skipGap() { c.while(func(b byte) bool { return isSpace(b) || b == ',' || b == ':' }) }

func (c *cursor) jsonString() ([]byte, error) {
	end := 1
	for ; c.rest[end] != '"'; end++ {
		if c.rest[end] == '\\' {
			end++
		}
	}
	literal := c.take(end + 1)
	if bytes.IndexByte(literal, '\\') < 0 {
		return literal[1:end], nil
	}
	var s string
	err := json.Unmarshal(literal, &s)
	return []byte(s), err
}

// appendTo appends the node as JSON without spaces.
func (n node) appendTo(dst []byte) []byte {
	brackets := "[]"
	switch n.kind {
	case stringNode:
		return AppendString(dst, n.text, JSON)
	case objectNode:
		brackets = "{}"
	case nullNode, boolNode, numberNode:
		return append(dst, n.text...)
	}
	dst = append(dst, brackets[0])
	for i, item := range n.items {
		if i > 0 {
			dst = append(dst, ',')
		}
		if n.kind == objectNode {
			dst = append(AppendString(dst, item.key, JSON), ':')
		}
		dst = item.appendTo(dst)
	}
	return append(dst, brackets[1])
}

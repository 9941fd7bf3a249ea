package serialization

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// The versions of Dynamic and JSON that clients send, and no file has.
const (
	textVersion      = 1
	flattenedVersion = 3
)

// sentDynamic decodes a flattened Dynamic:
//
//	prefix  u64 version; varint n; n type names, each a str; the prefix of each type
//	data    for each row the number of its type, or n for NULL, as a u8 if n fits and else a u16;
//	        the values of each type
type sentDynamic struct {
	place
	types   []*types.Type
	members []node
}

func (n *sentDynamic) prefix() {
	c := n.stream("").head()
	if version := c.u64(); version != flattenedVersion {
		c.unsupported("version %d of Dynamic", version)
	}
	for _, name := range c.strs() {
		t := parseType(c, name)
		n.types, n.members = append(n.types, t), append(n.members, n.deeper(c).member(t).node(t, nil))
	}
	c.upTo(uint64(len(n.types)), vector.NullTag-1, "the number of types")
	prefixAll(n.members)
}

func (n *sentDynamic) decode(a *vector.Arena, rows int) vector.Vector {
	c, width := n.stream("").data(), 1
	if len(n.types) > math.MaxUint8 {
		width = 2
	}
	numbers, counts := c.take(rows, width), make([]uint32, len(n.types))
	v := &vector.Variant{Types: n.types, Tags: vector.Fill[uint16](a, vector.NullTag, rows), Index: vector.Zeros[uint32](a, rows)}
	for row := range rows {
		number := uint16(numbers[row])
		if width == 2 {
			number = binary.LittleEndian.Uint16(numbers[2*row:])
		}
		if c.upTo(uint64(number), len(n.types), "the number of a row's type") < len(n.types) {
			v.Tags[row], v.Index[row] = number, counts[number]
			counts[number]++
		}
	}
	for i, member := range n.members {
		v.Members = append(v.Members, member.decode(a, int(counts[i])))
	}
	return v
}

// sentObject decodes a JSON that is text, or flattened:
//
//	prefix  u64 version; if flattened, varint n, n paths, each a str, and the prefixes of the columns
//	data    a str for each row, or else a column for each typed path and a Dynamic for each of the n
type sentObject struct {
	place
	typ     *types.Type
	isText  bool
	paths   []string
	columns []node
}

func (n *sentObject) prefix() {
	c := n.stream("").head()
	version := c.u64()
	if n.isText = version == textVersion; n.isText {
		return
	}
	if version != flattenedVersion {
		c.unsupported("version %d of JSON", version)
	}
	n.paths = c.strs()
	for i, name := range n.typ.Names {
		n.columns = append(n.columns, n.objectPath(name).node(n.typ.Elems[i], nil))
	}
	for _, name := range n.paths {
		n.columns = append(n.columns, n.deeper(c).objectPath(name).node(types.Dynamic, nil))
	}
	prefixAll(n.columns)
}

func (n *sentObject) decode(a *vector.Arena, rows int) vector.Vector {
	if n.isText {
		c, objects, parser := n.stream("").data(), vector.New(n.typ), text.Parser{Zone: calendar.UTC, Seen: text.PathTypes{}}
		for range rows {
			if object := c.str(); parser.Parse(objects, n.typ, object) != nil {
				c.fail(fmt.Errorf("%.60q is no %s", object, n.typ))
			}
		}
		return objects
	}
	columns, typed := decodeAll(a, n.columns, rows), len(n.typ.Elems)
	found := pairs{reader: &n.decoder.values}
	for i, path := range n.paths {
		found.addColumn(found.number([]byte(path)), 0, columns[typed+i].(*vector.Variant))
	}
	return &vector.Tuple{Fields: append(columns[:typed:typed], found.byRow(a, rows)), Rows: rows}
}

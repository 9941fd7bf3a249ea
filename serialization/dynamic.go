package serialization

import (
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/data/subcolumn"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// The versions of a Dynamic's prefix.
const (
	dynamicV1 = 1
	dynamicV2 = 2
	dynamicV3 = 4
)

const sharedVariantName = "SharedVariant"

// sharedVariant stands for the member of that name. It is told by its address, and equals no real type.
var sharedVariant = &types.Type{Kind: types.KindString}

// dynamic decodes Dynamic:
//
//	prefix  X.dynamic_structure  u64 version; in v1 a varint to skip; varint n; n types, each a str
//	                             name or in v3 a type code; statistics
//	                             the rest is a Variant of those types and SharedVariant
//
// SharedVariant is a String column that holds the values of all other types, each in the
// single-value form of Dynamic. Parts differ in their lists of types.
type dynamic struct {
	place
	structure *stream
	path      *subcolumn.Path
	variant   *variant
	shared    int // the number of SharedVariant among the members
}

func (p place) dynamic(path *subcolumn.Path) node {
	return &dynamic{place: p, structure: p.stream(".dynamic_structure"), path: path}
}

// deeper returns the place of what the data, not the declared type, puts inside a type.
func (p place) deeper(c *cursor) place {
	p.depth = c.upTo(uint64(p.depth+1), maxDepth, "the depth of a type")
	return p
}

func (n *dynamic) prefix() {
	c := n.structure.head()
	members := n.takeStructure(c)
	n.shared, _ = slices.BinarySearchFunc(members, sharedVariantName, func(t *types.Type, name string) int {
		return strings.Compare(t.String(), name)
	})
	members = slices.Insert(members, n.shared, sharedVariant)
	switch at := n.deeper(c); {
	case n.path == nil:
		n.variant = at.variant(members, nil)
	case slices.ContainsFunc(members, n.path.Member.Equal):
		n.variant = at.variant(members, n.path)
	default:
		blobs := &subcolumn.Path{Step: subcolumn.Member, Member: sharedVariant, Type: types.Nullable(types.String)}
		n.variant = at.variant(members, blobs)
	}
	n.variant.prefix()
}

func (n *dynamic) takeStructure(c *cursor) []*types.Type {
	version := c.u64()
	switch version {
	case dynamicV1:
		c.varint()
	case dynamicV2, dynamicV3:
	default:
		c.unsupported("version %d of Dynamic", version)
	}
	members := make([]*types.Type, c.upTo(c.varint(), maxMembers-1, "the number of types"))
	for i := range members {
		if version == dynamicV3 {
			members[i] = readTypeCode(c, 0)
		} else {
			members[i] = parseType(c, string(c.str()))
		}
	}
	n.skipStatistics(c, version == dynamicV3, len(members)+1)
	sorted := types.Variant(members...).Elems
	if len(sorted) != len(members) {
		c.corrupt("a Dynamic lists a type twice, or lists Nothing")
	}
	return sorted
}

// skipStatistics passes over a varint for each member or path that has streams, and a list of
// str and varint for the others. If they are optional, a u8 says whether they follow.
func (p place) skipStatistics(c *cursor, optional bool, counters int) {
	if p.decoder.Layout != Joined || p.decoder.noStatistics || optional && !c.flag() {
		return
	}
	for range counters {
		c.varint()
	}
	for range c.count() {
		c.str()
		c.varint()
	}
}

func (n *dynamic) decode(a *vector.Arena, rows int) vector.Vector {
	decoded := n.variant.decode(a, rows)
	switch n.variant.path {
	case nil:
		return n.unshare(decoded.(*vector.Variant))
	case n.path:
		return decoded
	}
	return n.path.Extract(a, n.sharedOnly(a, decoded))
}

// decodeShared decodes strings that each hold a Dynamic value.
func (n *dynamic) decodeShared(blobs vector.Vector, skip []uint8) *vector.Variant {
	values := &vector.Variant{}
	for i := range blobs.Len() {
		if skip != nil && skip[i] != 0 {
			values.AppendZeros(1)
		} else {
			n.decoder.values.readWhole(vector.StringAt(blobs, i), values, n.variant.discriminators)
		}
	}
	return values
}

// readWhole reads a Dynamic value that is all of data.
func (r *valueReader) readWhole(data []byte, dst *vector.Variant, origin *stream) {
	c := cursor{data: data, stream: origin.opened}
	r.readDynamic(&c, dst)
	c.finish()
}

// sharedOnly turns the subcolumn SharedVariant into a Dynamic that is NULL in the other rows.
func (n *dynamic) sharedOnly(a *vector.Arena, blobs vector.Vector) vector.Vector {
	if none, ok := blobs.(*vector.Const); ok {
		return &vector.Const{Value: vector.Default(types.Dynamic), Rows: none.Rows}
	}
	return n.decodeShared(vector.SplitNulls(a, blobs))
}

// unshare replaces the member SharedVariant with one for each type that it holds.
func (n *dynamic) unshare(v *vector.Variant) vector.Vector {
	shared, listed := n.decodeShared(v.Members[n.shared], nil), uint16(len(v.Types)-1)
	v.Types = slices.Concat(v.Types[:n.shared], v.Types[n.shared+1:], shared.Types)
	v.Members = slices.Concat(v.Members[:n.shared], v.Members[n.shared+1:], shared.Members)
	for row, tag := range v.Tags {
		switch {
		case int(tag) < n.shared || tag == vector.NullTag:
		case int(tag) > n.shared:
			v.Tags[row]--
		case shared.Tags[v.Index[row]] == vector.NullTag:
			v.Tags[row] = vector.NullTag
		default:
			v.Tags[row], v.Index[row] = listed+shared.Tags[v.Index[row]], shared.Index[v.Index[row]]
		}
	}
	for _, t := range shared.Types {
		if slices.ContainsFunc(v.Types[:listed], t.Equal) {
			return vector.Clone(types.Dynamic, v) // which makes the types distinct
		}
	}
	return v
}

package serialization

import (
	"slices"

	"github.com/mergetree/mergetree/internal/data/subcolumn"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// The versions of a JSON's prefix.
const (
	objectV1 = 0
	objectV2 = 2
	objectV3 = 4
)

// object decodes JSON:
//
//	prefix  X.object_structure    u64 version; in v1 a varint to skip; varint n; n sorted dynamic
//	                              paths, each a str; in v3 the varint form of the shared data and,
//	                              unless it is 0, varint buckets; statistics
//	then    X.path                the streams of each typed path, in order
//	        X.path                a Dynamic for each dynamic path, NULL where a row lacks it
//	        X.object_shared_data  all other paths
//
// A path may be dynamic in one part and shared in the next.
type object struct {
	place
	structure *stream
	path      *subcolumn.Path

	typed   []node // nil where not needed
	paths   []string
	dynamic []node
	shared  sharedData // nil if path is one of the dynamic ones
}

func (p place) object(t *types.Type, path *subcolumn.Path) node {
	if path != nil && path.Step == subcolumn.Field {
		return p.objectPath(t.Names[path.Index]).node(t.Elems[path.Index], path.Rest)
	}
	n := &object{place: p, structure: p.stream(".object_structure"), path: path, typed: make([]node, len(t.Elems))}
	for i, name := range t.Names {
		if path.Needs(name) {
			n.typed[i] = p.objectPath(name).node(t.Elems[i], nil)
		}
	}
	return n
}

func (p place) objectPath(name string) place { return p.inside().under("." + p.escape(name)) }

func (n *object) prefix() {
	c := n.structure.head()
	paths, form, buckets := n.takeStructure(c)
	at := n.deeper(c)
	n.paths = slices.DeleteFunc(paths, func(name string) bool { return !n.path.Needs(name) })
	n.dynamic, n.shared = make([]node, len(n.paths)), nil
	if n.path != nil && n.path.Step == subcolumn.DynamicPath && len(n.paths) > 0 {
		n.dynamic = []node{at.objectPath(n.path.Name).dynamic(n.path.Rest)}
	} else {
		for i, name := range n.paths {
			n.dynamic[i] = at.objectPath(name).dynamic(nil)
		}
		n.shared = at.sharedData(c, form, buckets, n.path)
	}
	prefixAll(n.typed)
	prefixAll(n.dynamic)
}

func (n *object) takeStructure(c *cursor) (paths []string, form uint64, buckets int) {
	version := c.u64()
	switch version {
	case objectV1:
		c.varint()
	case objectV2, objectV3:
	default:
		c.unsupported("version %d of JSON", version)
	}
	paths = c.strs()
	if version == objectV3 {
		if form = c.varint(); form != sharedAsMap {
			buckets = takeBuckets(c, c.varint())
		}
	}
	n.skipStatistics(c, version == objectV3, len(paths))
	return paths, form, buckets
}

func (n *object) decode(a *vector.Arena, rows int) vector.Vector {
	if n.shared == nil {
		return n.dynamic[0].decode(a, rows)
	}
	fields := decodeAll(a, n.typed, rows)
	found := pairs{reader: &n.decoder.values, path: n.path}
	for i, path := range n.dynamic {
		found.addColumn(found.number([]byte(n.paths[i])), 0, path.decode(a, rows).(*vector.Variant))
	}
	n.shared.decode(a, rows, &found)
	return n.path.Extract(a, &vector.Tuple{Fields: append(fields, found.byRow(a, rows)), Rows: rows})
}

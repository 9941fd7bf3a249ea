package serialization

import (
	"github.com/mergetree/mergetree/internal/data/subcolumn"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// A place is where in a column a type stands, with all that follows from that.
type place struct {
	decoder *Decoder
	name    string // X
	// unescaped is X as written by releases that did not escape the types of a Variant, if that differs.
	unescaped string
	level     int // the number of arrays around
	depth     int // the number of Dynamic and JSON types around
	versions  Versions
	kind      Kind
}

// under returns the place whose streams have a longer name.
func (p place) under(suffix string) place {
	if p.name += suffix; p.unescaped != "" {
		p.unescaped += suffix
	}
	return p
}

// inside returns the place of what a type other than Tuple contains.
func (p place) inside() place {
	if p.kind = (Kind{}); !p.versions.Nested {
		p.versions = Versions{}
	}
	return p
}

func (p place) escape(name string) string { return p.decoder.source.Escape(name) }

func (p place) streamName(suffix string) string {
	if p.unescaped != "" && p.decoder.source.Lacks(p.name+suffix) && !p.decoder.source.Lacks(p.unescaped+suffix) {
		return p.unescaped + suffix
	}
	return p.name + suffix
}

func (p place) stream(suffix string) *stream { return p.decoder.stream(p.streamName(suffix)) }

// prefixStream is for a stream that has both a prefix and data, which Compact parts mark apart.
func (p place) prefixStream(suffix string) *stream {
	if p.decoder.Layout == Marked {
		suffix += "_prefix"
	}
	return p.stream(suffix)
}

// node returns the decoder of a subcolumn of t, which reads no more streams than it must.
func (p place) node(t *types.Type, path *subcolumn.Path) node {
	if p.kind.Sparse && p.canBeSparse(t) {
		return p.sparse(t, path)
	}
	switch t.Kind {
	case types.KindString:
		return p.strings(path)
	case types.KindFixedString:
		return &fixedStrings{data: p.stream(""), length: t.Length}
	case types.KindNullable:
		return p.nullable(t, path)
	case types.KindLowCardinality:
		return p.lowCardinality(t)
	case types.KindArray:
		return p.array(t, path)
	case types.KindMap:
		return p.mapOf(t, path)
	case types.KindTuple:
		return p.tuple(t, path)
	case types.KindVariant:
		return p.variant(t.Elems, path)
	case types.KindDynamic:
		if p.decoder.sent {
			return &sentDynamic{place: p}
		}
		return p.dynamic(path)
	case types.KindJSON:
		if p.decoder.sent {
			return &sentObject{place: p, typ: t}
		}
		return p.object(t, path)
	case types.KindQBit:
		return p.qbit(t, path)
	case types.KindAggregateFunction:
		return &states{data: p.stream(""), typ: t}
	}
	return newFixed(p.stream(""), t)
}

// extracted is a subcolumn that has no streams of its own.
type extracted struct {
	node
	path *subcolumn.Path
}

func extracting(whole node, path *subcolumn.Path) node {
	if path == nil {
		return whole
	}
	return &extracted{whole, path}
}

func (n *extracted) decode(a *vector.Arena, rows int) vector.Vector {
	return n.path.Extract(a, n.node.decode(a, rows))
}

// Package encode turns a column into the bytes of its streams. It is the inverse of package
// serialization, whose comments describe them.
//
// Where ClickHouse has several forms of a type, this writes the plainest, which every release that
// has the type reads: nothing is sparse, strings have inline lengths, maps have no buckets, and
// Dynamic and JSON are of version 2.
package encode

import (
	"encoding/binary"
	"strings"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/storage/part"
)

// A Stream collects bytes before they are compressed.
type Stream struct{ Data []byte }

func (s *Stream) uint64(n int) { s.Data = binary.LittleEndian.AppendUint64(s.Data, uint64(n)) }
func (s *Stream) varint(n int) { s.Data = binary.AppendUvarint(s.Data, uint64(n)) }

func (s *Stream) strings(list []string) {
	s.varint(len(list))
	for _, text := range list {
		s.varint(len(text))
		s.Data = append(s.Data, text...)
	}
}

// An Encoder writes the rows of one vector.
type Encoder interface {
	// Prefix writes what precedes the rows: once in a Wide part, and before each granule in a Compact one.
	Prefix()
	// Rows writes the rows from one up to another.
	Rows(from, to int)
}

// New returns the encoder of a column. It asks open for each of its streams, by name.
// With shareSizes, the members of a flattened Nested ask for the same stream of sizes.
func New(name string, t *types.Type, v vector.Vector, shareSizes bool, open func(stream string) *Stream) Encoder {
	return NewColumn(name, t, Options{SharesSizes: shareSizes}, open).Encoder(v)
}

// A Column encodes the blocks of one stored column in turn. The first decides which types of a
// Dynamic and which paths of a JSON have streams of their own, since a part states that once.
type Column struct {
	place place
	typ   *types.Type
}

// Options say how streams are named, and what they hold.
type Options struct {
	// SharesSizes is set if the members of a flattened Nested ask for the same stream of sizes.
	SharesSizes bool
	// UnescapedVariants is the opposite of escape_variant_subcolumn_filenames.
	UnescapedVariants bool
	// KeepsMasked stores the value under a NULL, and not the type's default.
	KeepsMasked bool
}

// NewColumn is [New] for several blocks. Each asks open for the same streams.
func NewColumn(name string, t *types.Type, options Options, open func(stream string) *Stream) *Column {
	p := place{open: open, name: part.Escape(name), unescaped: options.UnescapedVariants, keepsMasked: options.KeepsMasked}
	p.dynamicTypes, p.dynamicPaths = choices[*types.Type]{}, choices[string]{}
	if owner, ok := NestedOwner(name, t); ok && options.SharesSizes {
		p.outerSizes = part.Escape(owner)
	}
	return &Column{p, t}
}

// Encoder returns the encoder of the next block.
func (c *Column) Encoder(v vector.Vector) Encoder {
	return c.place.encoder(c.typ, vector.Flatten(nil, v))
}

// choices holds what the first block chose at each place. A nil one remembers nothing.
type choices[T any] map[string][]T

func (c choices[T]) at(name string, choose func() []T) []T {
	chosen, known := c[name]
	if !known {
		if chosen = choose(); c != nil {
			c[name] = chosen
		}
	}
	return chosen
}

// NestedOwner returns the n of an array or map that is called n.member.
func NestedOwner(name string, t *types.Type) (owner string, ok bool) {
	owner, member, _ := strings.Cut(name, ".")
	return owner, owner != "" && member != "" && (t.Kind == types.KindArray || t.Kind == types.KindMap)
}

// AppendBulk appends a column in the form that serialization.DecodeBulk reads.
func AppendBulk(dst []byte, t *types.Type, v vector.Vector) []byte {
	joined := &Stream{Data: dst}
	e := place{open: func(string) *Stream { return joined }, cumulative: true}.encoder(t, vector.Flatten(nil, v))
	e.Prefix()
	e.Rows(0, v.Len())
	return joined.Data
}

// A place is where in a column a type stands.
type place struct {
	open        func(stream string) *Stream
	name        string
	outerSizes  string // what stands for name in the sizes of the outermost array, if that differs
	level       int    // the number of arrays around
	cumulative  bool   // arrays have their end offsets in place of their sizes
	keepsMasked bool
	native      *nativeColumn // nil unless the format is Native

	unescaped    bool // the types of a Variant stand in the names of streams as they are
	dynamicTypes choices[*types.Type]
	dynamicPaths choices[string]
}

func (p place) stream(suffix string) *Stream { return p.open(p.name + suffix) }

func (p place) under(suffix string) place {
	p.name += suffix
	return p
}

// encoder takes a flat vector.
func (p place) encoder(t *types.Type, v vector.Vector) Encoder {
	switch t.Kind {
	case types.KindNullable:
		return p.nullable(t, v.(*vector.Nullable))
	case types.KindLowCardinality:
		return &lowCardinality{p.stream(".dict"), p.stream(""), t.Elem(), v}
	case types.KindArray, types.KindMap:
		return p.array(t.Elem(), v.(*vector.Array))
	case types.KindQBit:
		return p.qbit(t, v.(*vector.Array))
	case types.KindTuple:
		return p.tuple(t, v.(*vector.Tuple))
	case types.KindVariant:
		return p.variant(t.Elems, v.(*vector.Variant))
	case types.KindDynamic:
		if p.native != nil && p.native.Flattened {
			return p.flattenedDynamic(v.(*vector.Variant))
		}
		return p.dynamic(t, v.(*vector.Variant))
	case types.KindJSON:
		if p.native != nil && p.native.JSONAsText {
			return p.objectText(t, v.(*vector.Tuple))
		}
		if p.native != nil && p.native.Flattened {
			return p.flattenedObject(t, v.(*vector.Tuple))
		}
		return p.object(t, v.(*vector.Tuple))
	}
	return &scalars{out: p.stream(""), typ: t, values: v}
}

// A sequence is encoders of the same rows, one after another.
type sequence []Encoder

func (s sequence) Prefix() {
	for _, e := range s {
		e.Prefix()
	}
}

func (s sequence) Rows(from, to int) {
	for _, e := range s {
		e.Rows(from, to)
	}
}

type noPrefix struct{}

func (noPrefix) Prefix() {}

// A header is a prefix with no rows.
type header struct {
	out   *Stream
	bytes Stream
}

func (h *header) Prefix()     { h.out.Data = append(h.out.Data, h.bytes.Data...) }
func (*header) Rows(int, int) {}

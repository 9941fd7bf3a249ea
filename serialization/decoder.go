package serialization

import (
	"maps"
	"slices"

	"github.com/mergetree/mergetree/internal/data/subcolumn"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// A Layout says how a column's streams reach a decoder.
type Layout uint8

const (
	// Wide streams are apart, have their prefixes once, and may be read many granules at a time.
	Wide Layout = iota
	// Marked streams are those of one granule of a Compact part, told apart by their marks.
	Marked
	// Joined streams are those of one granule back to back, opened as the stream "".
	Joined
	// Appended streams are apart, as in the Log engines, and have no marks. A Range goes from where
	// decoding stopped to any later byte, and each stream is an AppendedStream.
	Appended
)

// Versions says which of several formats a part's writer chose. Zero is the oldest of each.
type Versions struct {
	StringSizes    bool // String lengths have a stream of their own
	BucketedMaps   bool
	SparseNullable bool // Nullable columns may be sparse
	// Nested is set if the three hold at any depth, not just for a column and its Tuple fields.
	Nested bool
}

// A Kind says whether a column, or each field of a Tuple, is labelled sparse. ClickHouse also puts
// the label on types that it never stores that way.
type Kind struct {
	Sparse bool
	Fields []Kind // may be missing
}

// A Column describes what is to be decoded.
type Column struct {
	Name        string
	Type        *types.Type
	Path        *subcolumn.Path // nil for the whole column
	Layout      Layout
	Kind        Kind
	Versions    Versions
	Trailing    bool        // Joined streams are followed by some that the type does not need
	StateLength StateLength // if nil, aggregate states are not supported
}

// A Decoder decodes ranges of one column. It is not safe for concurrent use.
type Decoder struct {
	Column
	source Source
	root   node
	values valueReader

	cumulative   bool // arrays have offsets for sizes
	noStatistics bool // the prefixes of Dynamic and JSON lack them
	sent         bool // Dynamic and JSON are as a client sends them
	prefixed     bool // the nodes hold the prefixes that apply

	streams map[string]*stream
	loaded  []*stream
	arena   *vector.Arena
}

// A node decodes one type, or a subcolumn of it, at one place in a column.
type node interface {
	prefix()
	decode(a *vector.Arena, rows int) vector.Vector
}

// noPrefix is embedded by nodes that have none.
type noPrefix struct{}

func (noPrefix) prefix() {}

// NewDecoder returns a decoder. It reads nothing yet.
func NewDecoder(column Column, source Source) *Decoder {
	d := &Decoder{}
	d.init(column, source)
	return d
}

func (d *Decoder) init(column Column, source Source) {
	d.Column, d.source, d.streams = column, source, map[string]*stream{}
	d.values.stateLength = column.StateLength
	at := place{decoder: d, name: source.Escape(column.Name), versions: column.Versions, kind: column.Kind}
	if column.Layout == Joined {
		d.root = extracting(at.node(column.Type, nil), column.Path)
	} else {
		d.root = at.node(column.Type, column.Path)
	}
}

// Decode decodes the streams' present ranges, which must hold just that many rows. The result
// shares memory with them and with the arena.
func (d *Decoder) Decode(a *vector.Arena, rows int) (vector.Vector, error) {
	return d.decodeAll(d.root.decode, a, rows)
}

func (d *Decoder) decodeAll(values func(*vector.Arena, int) vector.Vector, a *vector.Arena, rows int) (v vector.Vector, err error) {
	defer catch(&err)
	d.begin(a)
	v = values(a, rows)
	for _, s := range d.loaded {
		if !d.Trailing {
			s.cursor.finish()
		}
	}
	return v, nil
}

func (d *Decoder) decode(a *vector.Arena, rows int) vector.Vector {
	d.begin(a)
	return d.root.decode(a, rows)
}

// begin turns to the streams' present ranges.
func (d *Decoder) begin(a *vector.Arena) {
	for _, s := range d.loaded {
		s.loaded = false
	}
	d.loaded, d.arena, d.values.depth = d.loaded[:0], a, 0
	d.readPrefixes()
}

func (d *Decoder) readPrefixes() {
	if !d.prefixed {
		d.root.prefix()
		d.prefixed = d.Layout == Wide
	}
}

// Streams lists the streams of a Wide part that Decode may read.
func (d *Decoder) Streams() (names []string, err error) {
	defer catch(&err)
	d.readPrefixes()
	return slices.Sorted(maps.Keys(d.streams)), nil
}

package serialization

import (
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// The flags of a chunk. Its low byte is the logarithm of the width of a code.
const (
	usesShared = 0x100
	hasOwnKeys = 0x200
	nextShared = 0x400 // the chunk is the first to use a shared dictionary

	widthBits = 0x3
)

// lowCardinality decodes LowCardinality(T):
//
//	prefix  X.dict  u64 1
//	data    X.dict  shared dictionaries, each a u64 count and the keys
//	        X       chunks, at least one for a granule that has any values:
//	                u64 flags; if hasOwnKeys, a u64 count and the keys; u64 rows and a code for each
//
// Codes count through the shared keys and then the chunk's own. Keys are in the single-value form
// of T without Nullable; if T has it, code 0 is NULL. A granule's mark in X.dict points at the
// dictionary that its first chunk uses. Compact parts have no shared dictionaries.
type lowCardinality struct {
	shared, data *stream
	key          *types.Type
	nullable     bool
	decodeKeys   DecodeKeys
	chunks       []chunk
}

type chunk struct {
	shared Dictionary
	own    vector.Vector
	rows   int
	codes  []byte
}

func (p place) lowCardinality(t *types.Type) node {
	n := &lowCardinality{shared: p.stream(".dict"), data: p.stream(""), key: t.Bare(), nullable: t.IsNullable()}
	n.decodeKeys = n.decodeShared
	return n
}

// prefix reads the version only where it is in the way: there has never been another.
func (n *lowCardinality) prefix() {
	if n.data.decoder.Layout != Joined {
		return
	}
	c := n.shared.head()
	if version := c.u64(); version != 1 {
		c.unsupported("version %d of LowCardinality", version)
	}
}

func (n *lowCardinality) decode(a *vector.Arena, rows int) vector.Vector {
	c := n.data.data()
	n.takeChunks(a, c, rows)
	dict := &vector.Dict{Codes: vector.Alloc[uint32](a, rows)}

	// The entries are the keys of all chunks in turn, with a shared dictionary's only once.
	keys := make([]vector.Vector, 0, 4)
	codes, entries := dict.Codes, 0
	var shared Dictionary
	var sharedAt int
	for _, chunk := range n.chunks {
		sharedKeys, ownKeys := 0, 0
		if chunk.shared.Keys != nil {
			if sharedKeys = chunk.shared.Keys.Len(); chunk.shared.ID != shared.ID {
				shared, sharedAt = chunk.shared, entries
				keys, entries = append(keys, shared.Keys), entries+sharedKeys
			}
		}
		if chunk.own != nil {
			keys, ownKeys = append(keys, chunk.own), chunk.own.Len()
		}
		widenCodes(c, codes[:chunk.rows], chunk.codes, sharedKeys+ownKeys)
		n.renumber(codes[:chunk.rows], uint32(sharedKeys), uint32(sharedAt), uint32(entries))
		codes, entries = codes[chunk.rows:], entries+ownKeys
	}

	switch {
	case len(keys) == 1 && shared.Keys != nil:
		dict.Values, dict.ID = shared.Keys, shared.ID
		return dict
	case len(keys) == 0:
		dict.Values = vector.New(n.key)
	case len(keys) == 1:
		dict.Values = keys[0]
	default:
		for i := range keys {
			keys[i], _ = vector.SplitNulls(a, keys[i])
		}
		dict.Values = concat(a, keys...)
	}
	if n.nullable {
		dict.Values = firstIsNull(a, dict.Values)
	}
	return dict
}

// renumber moves a chunk's codes to where its shared and its own keys stand among the entries.
func (n *lowCardinality) renumber(codes []uint32, sharedKeys, sharedAt, ownAt uint32) {
	if sharedAt == 0 && ownAt == sharedKeys {
		return
	}
	for i, code := range codes {
		switch {
		case code == 0 && n.nullable:
		case code < sharedKeys:
			codes[i] += sharedAt
		default:
			codes[i] += ownAt - sharedKeys
		}
	}
}

func (n *lowCardinality) takeChunks(a *vector.Arena, c *cursor, rows int) {
	n.chunks = n.chunks[:0]
	var shared Dictionary
	for dictionaries := 0; rows > 0; {
		var next chunk
		start := c.at
		flags := c.u64()
		if flags&^(usesShared|hasOwnKeys|nextShared|widthBits) != 0 || flags&usesShared != 0 && n.data.decoder.Layout != Wide {
			c.corrupt("a LowCardinality chunk has the flags %#x", flags)
		}
		if flags&usesShared != 0 {
			if dictionaries == 0 || flags&nextShared != 0 {
				var err error
				shared, err = n.shared.open().(WideStream).Dictionary(dictionaries, n.decodeKeys)
				check(err)
				dictionaries++
			}
			next.shared = shared
		}
		if flags&hasOwnKeys != 0 {
			if own := n.takeKeys(a, c); own.Len() > 0 {
				next.own = own
			}
		}
		if width := 1 << (flags & widthBits); n.data.decoder.Layout == Appended {
			next.codes = n.data.takeCodes(start, rows, width)
			next.rows = len(next.codes) / width
		} else {
			next.rows = c.upTo(c.u64(), rows, "the number of rows in a chunk")
			next.codes = c.take(next.rows, width)
		}
		n.chunks, rows = append(n.chunks, next), rows-next.rows
	}
}

func (n *lowCardinality) takeKeys(a *vector.Arena, c *cursor) vector.Vector {
	count := c.upTo(c.u64(), maxRows, "the number of keys")
	switch n.key.Kind {
	case types.KindString:
		return takeStrings(a, c, count)
	case types.KindFixedString:
		return takeFixedStrings(a, c, count, n.key.Length)
	}
	return vector.New(n.key).(vector.Raw).FromData(inMemoryForm(a, n.key, c.take(count, n.key.Width())))
}

func (n *lowCardinality) decodeShared(data []byte) (keys vector.Vector, size int, err error) {
	defer catch(&err)
	a := n.data.decoder.arena
	defer a.Rewind(a.Mark())
	c := cursor{data: data}
	if keys = concat(nil, n.takeKeys(a, &c)); n.nullable {
		keys = firstIsNull(nil, keys)
	}
	return keys, c.at, nil
}

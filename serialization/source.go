package serialization

import (
	"math"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

const (
	// maxRows bounds the values of one vector, whose rows are numbered in 32 bits.
	maxRows = math.MaxInt32
	// maxDepth bounds how deeply the data, rather than a declared type, can nest values.
	maxDepth = 1000
)

// A StateLength returns a function that measures the first of the states of type t that lie back to
// back in data. It is how this package finds their ends without knowing any aggregate function.
type StateLength = func(t *types.Type) (func(data []byte) (int, error), error)

// A Source has the streams of one column.
type Source interface {
	// Escape spells a name as it stands within the name of a stream.
	Escape(name string) string
	// Lacks reports whether it is known that there is no such stream.
	Lacks(stream string) bool
	// Open is called at most once for a stream, and only when its bytes are needed.
	Open(stream string) (Stream, error)
}

// A Stream is one stream of a column. The bytes that it returns are valid until it is next
// asked for some, and are never written to.
type Stream interface {
	// Range returns the bytes of the rows that are being decoded.
	Range(a *vector.Arena) ([]byte, error)
	// Blame says in an error where the bytes returned last came from.
	Blame(err error) error
}

// A WideStream is what a Source opens for the Wide layout.
type WideStream interface {
	Stream
	// RangeToKeep is Range. Unless room is nil, it has the size wanted, and shares with the
	// bytes a block of the heap that the stream never writes to again.
	RangeToKeep(roomWanted int) (data, room []byte, err error)
	// Head returns at least the first n bytes of the stream, or all if it is shorter.
	Head(n int) ([]byte, error)
	// Dictionary returns a shared dictionary: for 0 the one in which the rows
	// begin, for 1 the next. It is called with 0 first, and then counting up.
	Dictionary(n int, decode DecodeKeys) (Dictionary, error)
}

// DecodeKeys copies a dictionary from the front of data to the heap, and says how many bytes it
// took. It fails if data is too short.
type DecodeKeys = func(data []byte) (keys vector.Vector, size int, err error)

// A Dictionary is the keys that granules of a LowCardinality column share.
type Dictionary struct {
	Keys vector.Vector
	ID   uint64 // see vector.Dict
}

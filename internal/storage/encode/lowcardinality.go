package encode

import (
	"encoding/binary"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/serialization"
)

const (
	dictionaryVersion = 1
	ownKeys           = 0x600 // the flags of a chunk that has all its keys inline
)

// lowCardinality gives each granule a dictionary of its own.
type lowCardinality struct {
	dictionary, out *Stream
	elem            *types.Type
	values          vector.Vector
}

func (e *lowCardinality) Prefix() { e.dictionary.uint64(dictionaryVersion) }

func (e *lowCardinality) Rows(from, to int) {
	if from == to {
		return
	}
	keys, count, indexes := e.number(from, to)
	order := 0 // an index has 1<<order bytes
	for order < 2 && count > 1<<(8<<order) {
		order++
	}
	e.out.uint64(ownKeys | order)
	e.out.uint64(count)
	e.out.Data = append(e.out.Data, keys...)
	e.out.uint64(len(indexes))
	var word [4]byte
	for _, index := range indexes {
		binary.LittleEndian.PutUint32(word[:], index)
		e.out.Data = append(e.out.Data, word[:1<<order]...)
	}
}

// number returns the keys of some rows, their count, and the index of each row among them.
// The keys begin with a placeholder for NULL, if the type has that, and then the default.
func (e *lowCardinality) number(from, to int) (keys []byte, count int, indexes []uint32) {
	t := e.elem.Bare()
	key := serialization.AppendValue(nil, t, vector.Default(t), 0)
	if e.elem.IsNullable() {
		keys, count = append(keys, key...), 1
	}
	known := map[string]uint32{}
	indexOf := func(key []byte) uint32 {
		index, ok := known[string(key)]
		if !ok {
			index = uint32(count)
			known[string(key)], keys, count = index, append(keys, key...), count+1
		}
		return index
	}
	indexOf(key)
	values, nulls := vector.SplitNulls(nil, e.values)
	indexes = make([]uint32, to-from)
	for row := from; row < to; row++ {
		if nulls == nil || nulls[row] == 0 {
			key = serialization.AppendValue(key[:0], t, values, row)
			indexes[row-from] = indexOf(key)
		}
	}
	return keys, count, indexes
}

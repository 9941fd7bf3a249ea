package grouping

import (
	"encoding/binary"

	"github.com/mergetree/mergetree/internal/data/hashtable"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/kernel/view"
)

// A format lays out a buffered row. A record is the words of its packed key (or the key's hash)
// and of its packed arguments. If either packs into bytes, there follow their two 32-bit
// lengths and then those bytes.
type format struct {
	keys, args         *hashtable.Layout
	keyWords, argWords int
	variable           bool
}

func newFormat(keys, args *hashtable.Layout) format {
	f := format{keys: keys, args: args, keyWords: keys.Stride(), variable: keys.Variable()}
	if args != nil && args.Variable() {
		f.variable = true
	} else if args != nil {
		f.argWords = args.Stride()
	}
	return f
}

// add appends each row to its partition.
func (b *buffer) add(a *vector.Arena, keys hashtable.Packed, args vector.Batch) {
	if keys.Rows == 0 {
		return
	}
	var values hashtable.Packed
	if b.args != nil {
		values = b.args.Pack(a, args.Columns, args.Rows)
	}
	rows := &scatterer{format: b.format, owners: b.keys.Partitions(a, keys), keys: keys, values: values}
	b.size += rows.scatter(&b.open, b.turnPage)
}

// read returns the rows of a page. The keys share its memory; the arguments do not.
func (f *format) read(a *vector.Arena, page []byte) (hashtable.Packed, vector.Batch) {
	var keys, values hashtable.Packed
	var words []uint64
	stride := f.keyWords + f.argWords
	if simd.PrefetchAll(page); f.variable {
		words, keys, values = readVariable(a, page, stride)
	} else {
		words = view.Values[uint64](page)
	}
	rows := len(words) / stride
	keys.Rows, values.Rows, keys.Words = rows, rows, words
	if f.argWords > 0 {
		keys.Words, values.Words = vector.Alloc[uint64](a, rows*f.keyWords), vector.Alloc[uint64](a, rows*f.argWords)
		hashtable.CopyWords(keys.Words, f.keyWords, words, stride, f.keyWords, rows)
		hashtable.CopyWords(values.Words, f.argWords, words[f.keyWords:], stride, f.argWords, rows)
	}
	if f.args == nil {
		return keys, vector.Batch{Rows: rows}
	}
	return keys, vector.Batch{Columns: f.args.Unpack(a, values, nil), Rows: rows}
}

func readVariable(a *vector.Arena, page []byte, stride int) (words []uint64, keys, values hashtable.Packed) {
	le, head := binary.LittleEndian, 8*stride+8
	most, rows := len(page)/head, 0
	words = vector.Alloc[uint64](a, most*stride)
	starts, middles, ends := vector.Alloc[int](a, most), vector.Alloc[int](a, most), vector.Alloc[int](a, most)
	for at := 0; at < len(page); rows++ {
		for k := range stride {
			words[rows*stride+k] = le.Uint64(page[at+8*k:])
		}
		lengths := le.Uint64(page[at+head-8:])
		starts[rows], middles[rows] = at+head, at+head+int(uint32(lengths))
		at += head + int(uint32(lengths)) + int(lengths>>32)
		ends[rows] = at
	}
	return words[:rows*stride],
		hashtable.Packed{Starts: starts[:rows], Ends: middles[:rows], Data: page},
		hashtable.Packed{Starts: middles[:rows], Ends: ends[:rows], Data: page}
}

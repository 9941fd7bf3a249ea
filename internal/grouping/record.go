package grouping

import (
	"encoding/binary"
	"math"

	"github.com/mergetree/mergetree/internal/errs"
	"github.com/mergetree/mergetree/internal/hashtable"
	"github.com/mergetree/mergetree/internal/vector"
	"github.com/mergetree/mergetree/internal/view"
)

// A format lays out a buffered row. A record is the words of its packed key (or the key's hash)
// and of its packed arguments. If either packs into bytes, there follow their two 32-bit
// lengths and then those bytes.
type format struct {
	keys, args         *hashtable.Layout
	keyWords, argWords int
	variable           bool
}

func newFormat(s *shape) format {
	f := format{keys: s.keys, args: s.args, keyWords: s.keys.Stride(), variable: s.keys.Variable()}
	if s.args != nil && s.args.Variable() {
		f.variable = true
	} else if s.args != nil {
		f.argWords = s.args.Stride()
	}
	return f
}

// add appends each row to its partition.
func (b *buffer) add(a *vector.Arena, keys hashtable.Packed, args vector.Batch) error {
	if keys.Rows == 0 {
		return nil
	}
	var values hashtable.Packed
	if b.args != nil {
		values = b.args.Pack(a, args.Columns, args.Rows)
	}
	owners, words, stride := b.keys.Partitions(a, keys), keys.Words, b.keyWords+b.argWords
	if b.argWords > 0 {
		words = vector.Alloc[uint64](a, keys.Rows*stride)
		hashtable.CopyWords(words, stride, keys.Words, b.keyWords, b.keyWords, keys.Rows)
		hashtable.CopyWords(words[b.keyWords:], stride, values.Words, b.argWords, b.argWords, keys.Rows)
	}
	if b.variable {
		b.scatterVariable(owners, words, stride, &keys, &values)
	} else {
		b.scatter(owners, view.Bytes(words), 8*stride)
	}
	b.touched = max(b.touched, b.cut)
	return b.account.Resize(b.touched)
}

// claim returns room for a partition's next record.
func (b *buffer) claim(p uint8, size int) []byte {
	page := &b.open[p]
	if cap(*page)-len(*page) < size {
		b.turnPage(p, size)
	}
	*page = (*page)[:len(*page)+size]
	return (*page)[len(*page)-size:]
}

// scatter has loops for the usual sizes, in which a record moves without a call.
func (b *buffer) scatter(owners []uint8, records []byte, size int) {
	switch size {
	case 8:
		for i, p := range owners {
			*(*[8]byte)(b.claim(p, 8)) = [8]byte(records[8*i:])
		}
	case 16:
		for i, p := range owners {
			*(*[16]byte)(b.claim(p, 16)) = [16]byte(records[16*i:])
		}
	case 24:
		for i, p := range owners {
			*(*[24]byte)(b.claim(p, 24)) = [24]byte(records[24*i:])
		}
	default:
		for i, p := range owners {
			copy(b.claim(p, size), records[size*i:])
		}
	}
	b.size += len(owners) * size
}

func (b *buffer) scatterVariable(owners []uint8, words []uint64, stride int, keys, values *hashtable.Packed) {
	le, head := binary.LittleEndian, 8*stride+8
	for i, p := range owners {
		var key, value []byte
		if keys.Starts != nil {
			key = keys.At(i)
		}
		if values.Starts != nil {
			value = values.At(i)
		}
		if uint64(len(key)|len(value)) > math.MaxUint32 {
			panic(errs.Limit("a row to be grouped takes more than 4 GiB"))
		}
		record := b.claim(p, head+len(key)+len(value))
		for k, word := range words[i*stride:][:stride] {
			le.PutUint64(record[8*k:], word)
		}
		le.PutUint64(record[head-8:], uint64(len(key))|uint64(len(value))<<32)
		copy(record[head:], key)
		if len(value) > 0 {
			copy(record[head+len(key):], value)
		}
		b.size += len(record)
	}
}

// read returns the rows of a page. The keys share its memory; the arguments do not.
func (f *format) read(a *vector.Arena, page []byte) (hashtable.Packed, vector.Batch) {
	var keys, values hashtable.Packed
	var words []uint64
	stride := f.keyWords + f.argWords
	if f.variable {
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

package index

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/mergetree/mergetree/internal/storage/frame"
	"github.com/mergetree/mergetree/internal/storage/part"
)

// errUnusable says that a text index is absent, or in a layout that we do not know.
var errUnusable = errors.New("the text index cannot be used")

// The flags of a term's entry.
const (
	plainRows    = 1 << iota // its rows are varints
	embeddedRows             // which follow in the entry itself
	singleBlock
	packedRows
	hasLookupTable
	knownFlags = 1<<iota - 1
)

// A dictionary finds the rows of terms in one part's text index, which has three files:
//
//	.idx      frames: varints for the version (1), the codec and the number of blocks of terms;
//	          then the first term of each block; then the 64-bit offset of each block's frame
//	.dct.idx  frames: the blocks. Each has varints for its form and its number of terms, the sorted
//	          terms, and an entry for each. In form 1 a term after the first is the length that it
//	          shares with the one before, and the rest
//	.pst.idx  no frames: blocks of row numbers, or postings
//
// An entry is varints: its flags and its number of rows; then the rows if they are embedded, or else
// the number of blocks, unless single, and for each its offset, first row and last row.
type dictionary struct {
	header, terms, postings entryFile
}

type dictionaryHeader struct {
	firstTerms []string
	offsets    []uint64
}

// A termEntry says where the rows of a term are.
type termEntry struct {
	flags, count uint64
	rows         []uint32 // if embedded
	offsets      []uint64
}

func newDictionary(p *part.Part, name string) *dictionary {
	file := func(suffix string) entryFile { return entryFile{part: p, name: name, suffix: suffix} }
	return &dictionary{file(".idx"), file(".dct.idx"), file(".pst.idx")}
}

func (d *dictionary) close() {
	d.header.close()
	d.terms.close()
	d.postings.close()
}

// require opens a file of an index that has one entry for the whole part.
func (f *entryFile) require(ctx context.Context) error {
	present, err := f.open(ctx)
	if err == nil && (!present || f.stream.Marks.Len() != 1 || f.part.Rows > math.MaxInt32) {
		return errUnusable
	}
	return err
}

// rowsOf returns a new set of the rows that hold a term.
func (d *dictionary) rowsOf(ctx context.Context, term string) (*roaring.Bitmap, error) {
	header, err := part.Cached(ctx, d.header.part, part.Key{Kind: "text header", Name: d.header.name}, func() (*dictionaryHeader, int64, error) { return d.loadHeader(ctx) })
	if err != nil {
		return nil, err
	}
	block, first := slices.BinarySearch(header.firstTerms, term)
	if !first {
		if block--; block < 0 {
			return roaring.New(), nil
		}
	}
	if err := d.terms.require(ctx); err != nil {
		return nil, err
	}
	end := d.terms.reader.End()
	if block+1 < len(header.offsets) {
		end = frame.Position{Frame: header.offsets[block+1]}
	}
	data, err := d.terms.reader.Range(frame.Position{Frame: header.offsets[block]}, end, 0)
	if err != nil {
		return nil, d.terms.part.Blame(d.terms.stream.Name, err)
	}
	entry, ok := findTerm(data, term)
	if !ok {
		return nil, errUnusable
	}
	return d.readPostings(ctx, entry)
}

func (d *dictionary) loadHeader(ctx context.Context) (*dictionaryHeader, int64, error) {
	const blockBytes = 24
	if err := d.header.require(ctx); err != nil {
		return nil, 0, err
	}
	data, err := d.header.read(ctx, 0, 1)
	if err != nil {
		return nil, 0, err
	}
	header := decodeHeader(data)
	if header == nil {
		return nil, 0, errUnusable
	}
	return header, int64(len(data) + blockBytes*len(header.offsets)), nil
}

func decodeHeader(data []byte) *dictionaryHeader {
	header, c := &dictionaryHeader{}, cursor{rest: data}
	version := c.varint()
	c.varint() // each entry's flags repeat the codec
	for range c.count() {
		header.firstTerms = append(header.firstTerms, c.string())
	}
	for range header.firstTerms {
		header.offsets = append(header.offsets, c.uint64())
	}
	if version != 1 || !c.done() {
		return nil
	}
	return header
}

// findTerm returns a term's entry in a block, which has no rows if the term is not there.
func findTerm(block []byte, term string) (found termEntry, ok bool) {
	c := cursor{rest: block}
	form, count, place := c.varint(), c.count(), -1
	var current []byte
	for i := range count {
		var shared uint64
		if form == 1 && i > 0 {
			shared = c.varint()
		}
		if shared > uint64(len(current)) {
			return found, false
		}
		if current = append(current[:shared], c.take(c.varint())...); string(current) == term {
			place = i
		}
	}
	for range place + 1 {
		found = termEntry{flags: c.varint(), count: c.varint(), rows: found.rows[:0], offsets: found.offsets[:0]}
		blocks := 1
		switch {
		case found.flags&^knownFlags != 0:
			return found, false
		case found.flags&embeddedRows != 0:
			found.rows, blocks = appendRows(found.rows, &c, found.count), 0
		case found.flags&singleBlock == 0:
			blocks = c.count()
		}
		for range blocks {
			found.offsets = append(found.offsets, c.varint())
			c.varint()
			c.varint()
		}
	}
	return found, form <= 1 && !c.failed
}

func appendRows(rows []uint32, c *cursor, count uint64) []uint32 {
	for ; count > 0 && !c.failed; count-- {
		rows = append(rows, uint32(c.varint()))
	}
	return rows
}

func (d *dictionary) readPostings(ctx context.Context, entry termEntry) (*roaring.Bitmap, error) {
	rows := roaring.BitmapOf(entry.rows...)
	for _, offset := range entry.offsets {
		if err := d.postings.require(ctx); err != nil {
			return nil, err
		}
		data, err := d.postingBlock(ctx, entry, offset)
		if err != nil {
			return nil, d.postings.part.Blame(d.postings.stream.Name, err)
		}
		block := decodePostings(data, entry)
		if block == nil {
			return nil, errUnusable
		}
		rows.Or(block)
	}
	if rows.GetCardinality() != entry.count {
		return nil, errUnusable
	}
	return rows, nil
}

// postingBlock returns the bytes of a block, and perhaps some that follow.
func (d *dictionary) postingBlock(ctx context.Context, entry termEntry, offset uint64) ([]byte, error) {
	const headBytes = 16 * binary.MaxVarintLen32 // enough for all plain rows, or for any header
	file := d.postings.stream
	left := uint64(file.Size()) - min(offset, uint64(file.Size()))
	if left == 0 {
		return nil, nil
	}
	head, err := file.Bytes(ctx, int64(offset), int(min(left, headBytes)), nil)
	if err != nil || entry.flags&plainRows != 0 {
		return head, err
	}
	c := cursor{rest: head}
	if entry.flags&packedRows != 0 {
		c.varint()
	}
	return file.Bytes(ctx, int64(offset), int(min(left, min(c.varint(), math.MaxInt32/2)+headBytes)), nil)
}

// decodePostings returns nil for a block that it cannot read. Unless the rows are plain or packed,
// a block is a varint size and a Roaring bitmap in the portable format.
func decodePostings(data []byte, entry termEntry) *roaring.Bitmap {
	rows, c := roaring.New(), cursor{rest: data}
	switch {
	case entry.flags&plainRows != 0:
		rows.AddMany(appendRows(nil, &c, entry.count))
	case entry.flags&packedRows != 0:
		unpackRows(rows, &c)
	default:
		if _, err := rows.ReadFrom(bytes.NewReader(c.take(c.varint()))); err != nil {
			return nil
		}
	}
	if c.failed {
		return nil
	}
	return rows
}

// unpackRows reads varints for the codec (1), the size, the count and the first row, and then groups
// of up to 128 gaps between rows. A group is a byte for their width in bits, and 32-bit words that
// are dealt in turn to four lanes. Gap i is field i / 4 of lane i mod 4, low bits first.
func unpackRows(rows *roaring.Bitmap, c *cursor) {
	const lanes, groupSize, wordBits = 4, 128, 32
	codec, size, count, row := c.varint(), c.varint(), c.varint(), uint32(c.varint())
	body := cursor{rest: c.take(size), failed: codec != 1}
	var group [groupSize]uint32
	for count > 0 && !body.failed {
		n, width := min(count, groupSize), body.varint()
		words := body.take(((n+lanes-1)/lanes*width + wordBits - 1) / wordBits * lanes * 4)
		if body.failed = body.failed || width > wordBits; body.failed {
			break
		}
		for i := range n {
			var field uint64
			bit := i / lanes * width
			for half, at := 0, 4*(bit/wordBits*lanes+i%lanes); half < 2 && at < uint64(len(words)); half, at = half+1, at+4*lanes {
				field |= uint64(binary.LittleEndian.Uint32(words[at:])) << (half * wordBits)
			}
			row += uint32(field >> (bit % wordBits) & (1<<width - 1))
			group[i] = row
		}
		rows.AddMany(group[:n])
		count -= n
	}
	if !body.done() {
		c.fail()
	}
}

package serialization

import (
	"slices"

	"github.com/mergetree/mergetree/internal/data/subcolumn"
	"github.com/mergetree/mergetree/internal/data/vector"
)

const (
	markBytes     = 16
	locationBytes = 3 * markBytes
)

// advanced decodes the form of shared data that merges write. It comes in chunks, at least one for
// a granule, and holds every value twice: by path in buckets, and by row.
//
//	S.b.structure                  varint rows; a list of the bucket's paths; three marks
//	S.b.data                       each path as a Dynamic: Joined, and without statistics
//	S.b.paths_marks                a mark for each path
//	S.b.substreams                 for each path, a list of str: its streams
//	S.b.substreams_marks           a mark for each of those
//	S.b.paths_substreams_metadata  two marks for each path
//	S.copy.sizes                   the u64 number of paths in each row
//	S.copy.paths_indexes           for each, its place in the lists of all buckets, in the fewest bytes
//	S.copy.values                  a str for each, holding the single-value form of Dynamic
//
// Compact parts call the first S.b.structure_prefix, and put its marks after the bucket's other streams.
type advanced struct {
	place
	buckets []advancedBucket
	// The copy serves whole objects. It is nil for a subcolumn, which needs few of the buckets.
	sizes, indexes, values *stream
}

type advancedBucket struct{ structure, data *stream }

// A pathList is what one bucket holds of one chunk.
type pathList struct {
	rows  int
	paths []int
}

func (p place) advanced(buckets []place, path *subcolumn.Path) *advanced {
	n := &advanced{place: p, buckets: make([]advancedBucket, len(buckets))}
	for i, bucket := range buckets {
		if n.buckets[i].structure = bucket.prefixStream(".structure"); path != nil {
			n.buckets[i].data = bucket.stream(".data")
		}
	}
	if path == nil {
		n.sizes, n.indexes, n.values = p.stream(".copy.sizes"), p.stream(".copy.paths_indexes"), p.stream(".copy.values")
	}
	return n
}

func (n *advanced) decode(a *vector.Arena, rows int, found *pairs) {
	chunks := make([][]pathList, len(n.buckets))
	for i, bucket := range n.buckets {
		chunks[i] = n.takeLists(bucket.structure.data(), rows, found)
		switch {
		case n.decoder.Layout == Joined:
			n.skipBucket(a, bucket.structure.data(), chunks[i][0])
		case bucket.data != nil && slices.ContainsFunc(chunks[i], func(list pathList) bool { return anyWanted(list.paths) }):
			n.decodeBucket(a, bucket.data.data(), chunks[i], found)
		}
	}
	if n.values != nil {
		n.decodeCopy(a, chunks, found)
	}
}

func (n *advanced) takeLists(c *cursor, rows int, found *pairs) (lists []pathList) {
	for more := true; more; more = n.decoder.Layout == Wide && c.left() > 0 {
		list := pathList{rows: c.upTo(c.varint(), rows, "the number of rows in a chunk")}
		for range c.count() {
			list.paths = append(list.paths, found.number(c.str()))
		}
		if n.decoder.Layout == Wide {
			c.take(1, locationBytes)
		}
		lists, rows = append(lists, list), rows-list.rows
	}
	if rows > 0 {
		c.corrupt("%d rows are in no chunk", rows)
	}
	return lists
}

// takePath decodes the next path of a bucket's data.
func (n *advanced) takePath(a *vector.Arena, c *cursor, rows int) *vector.Variant {
	inner := &Decoder{Column: Column{Layout: Joined, StateLength: n.decoder.StateLength}, noStatistics: true}
	inner.source, inner.values = n.decoder.source, n.decoder.values
	joined := &stream{decoder: inner, opened: c.stream, cursor: *c, loaded: true}
	inner.streams = map[string]*stream{"": joined}
	inner.root = place{decoder: inner, depth: n.depth, versions: n.inside().versions}.dynamic(nil)
	values := inner.decode(a, rows).(*vector.Variant)
	*c = joined.cursor
	return values
}

func (n *advanced) decodeBucket(a *vector.Arena, c *cursor, lists []pathList, found *pairs) {
	row := 0
	for _, list := range lists {
		for _, path := range list.paths {
			mark := a.Mark()
			if values := n.takePath(a, c, list.rows); path == unwanted {
				a.Rewind(mark)
			} else {
				found.addColumn(path, row, values)
			}
		}
		row += list.rows
	}
}

// skipBucket passes over the streams that lie between two structures when they are Joined.
func (n *advanced) skipBucket(a *vector.Arena, c *cursor, list pathList) {
	for range list.paths {
		mark := a.Mark()
		n.takePath(a, c, list.rows)
		a.Rewind(mark)
	}
	c.take(len(list.paths), markBytes)
	streams := 0
	for range list.paths {
		streams += len(c.strs())
	}
	c.take(streams+2*len(list.paths), markBytes)
	c.take(1, locationBytes)
}

func (n *advanced) decodeCopy(a *vector.Arena, buckets [][]pathList, found *pairs) {
	for i, lists := range buckets {
		if !slices.EqualFunc(lists, buckets[0], func(x, y pathList) bool { return x.rows == y.rows }) {
			n.buckets[i].structure.data().corrupt("two buckets have different chunks")
		}
	}
	row := 0
	for chunk, list := range buckets[0] {
		var all []int
		for _, lists := range buckets {
			all = append(all, lists[chunk].paths...)
		}
		offsets := arrayOffsets(a, n.sizes, list.rows)
		c, count := n.indexes.data(), offsets[list.rows]
		stored := c.take(count, codeWidth(len(all)))
		indexes, paths := vector.Alloc[uint32](a, count), vector.Alloc[int](a, count)
		widenCodes(c, indexes, stored, len(all))
		for i, index := range indexes {
			paths[i] = all[index]
		}
		takeValues(n.values, row, offsets, paths, found)
		row += list.rows
	}
}

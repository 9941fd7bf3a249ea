package serialization

import (
	"slices"

	"github.com/mergetree/mergetree/internal/subcolumn"
	"github.com/mergetree/mergetree/internal/vector"
)

// The forms of a JSON's shared data, whose streams are under S = X.object_shared_data.
const (
	sharedAsMap     = 0
	sharedInBuckets = 1
	sharedAdvanced  = 2
)

// sharedData decodes the paths of a JSON column that have no streams of their own.
type sharedData interface {
	decode(a *vector.Arena, rows int, found *pairs)
}

func (p place) sharedData(c *cursor, form uint64, buckets int, _ *subcolumn.Path) sharedData {
	p = p.under(".object_shared_data")
	switch form {
	case sharedAsMap:
		return sharedMaps{p.sharedMap()}
	case sharedInBuckets:
		maps := make(sharedMaps, buckets)
		for i := range maps {
			maps[i] = p.bucket(i).sharedMap()
		}
		return maps
	case sharedAdvanced:
		if p.decoder.Layout == Joined {
			c.unsupported("the advanced form of JSON shared data in a Compact part without marks for its streams")
		}
		return p.advanced(buckets)
	}
	c.unsupported("form %d of JSON shared data", form)
	return nil
}

// sharedMaps decodes one map under S, or one under S.0, S.1, ... for each bucket of paths:
//
//	S.sizeL     the u64 number of paths in each row
//	S%2Epaths   a str for each
//	S%2Evalues  a str for each, holding the single-value form of Dynamic
type sharedMaps []sharedMap

type sharedMap struct{ sizes, paths, values *stream }

func (p place) sharedMap() sharedMap {
	return sharedMap{p.sizes(), p.stream(escapedDot + "paths"), p.stream(escapedDot + "values")}
}

func (maps sharedMaps) decode(a *vector.Arena, rows int, found *pairs) {
	for _, m := range maps {
		offsets := arrayOffsets(a, m.sizes, rows)
		paths := takeStrings(a, m.paths.data(), offsets[rows])
		numbers := vector.Alloc[int](a, paths.Len())
		for i := range numbers {
			numbers[i] = found.number(paths.At(i))
		}
		if m.values.decoder.Layout == Joined || anyWanted(numbers) {
			takeValues(m.values, 0, offsets, numbers, found)
		}
	}
}

func anyWanted(numbers []int) bool {
	return slices.ContainsFunc(numbers, func(number int) bool { return number != unwanted })
}

// takeValues reads a str for each path of the rows that offsets span.
func takeValues(values *stream, firstRow int, offsets, paths []int, found *pairs) {
	c := values.data()
	for row := range len(offsets) - 1 {
		for _, path := range paths[offsets[row]:offsets[row+1]] {
			found.add(firstRow+row, path, c.str(), values)
		}
	}
}

// advanced decodes the form that merges write. It comes in chunks, at least one for a granule,
// and holds every value twice: by path under S.0, S.1, ..., and by row under S.copy.
//
//	S.b.structure         varint rows; a list of the bucket's paths; 48 bytes that locate their data
//	S.copy.sizes          the u64 number of paths in each row
//	S.copy.paths_indexes  for each, its place in the lists of all buckets, in the fewest bytes
//	S.copy.values         a str for each, holding the single-value form of Dynamic
//
// Compact parts call the first S.b.structure_prefix, and have the 48 bytes elsewhere.
type advanced struct {
	structures             []*stream
	sizes, indexes, values *stream
}

const locationBytes = 48

type advancedChunk struct {
	rows  int
	paths []int
}

func (p place) advanced(buckets int) *advanced {
	n := &advanced{sizes: p.stream(".copy.sizes"), indexes: p.stream(".copy.paths_indexes"), values: p.stream(".copy.values")}
	for i := range buckets {
		n.structures = append(n.structures, p.bucket(i).prefixStream(".structure"))
	}
	return n
}

func (n *advanced) decode(a *vector.Arena, rows int, found *pairs) {
	chunks := n.takeChunks(rows, found)
	if !slices.ContainsFunc(chunks, func(chunk advancedChunk) bool { return anyWanted(chunk.paths) }) {
		return
	}
	row := 0
	for _, chunk := range chunks {
		offsets := arrayOffsets(a, n.sizes, chunk.rows)
		c, count := n.indexes.data(), offsets[chunk.rows]
		stored := c.take(count, codeWidth(len(chunk.paths)))
		indexes, paths := vector.Alloc[uint32](a, count), vector.Alloc[int](a, count)
		widenCodes(c, indexes, stored, len(chunk.paths))
		for i, index := range indexes {
			paths[i] = chunk.paths[index]
		}
		takeValues(n.values, row, offsets, paths, found)
		row += chunk.rows
	}
}

func (n *advanced) takeChunks(rows int, found *pairs) (chunks []advancedChunk) {
	for first := n.structures[0].data(); rows > 0 || first.left() > 0; {
		var chunk advancedChunk
		for i, structure := range n.structures {
			c := structure.data()
			stated := c.upTo(c.varint(), rows, "the number of rows in a chunk")
			if i > 0 && stated != chunk.rows {
				c.corrupt("a chunk has %d rows in one bucket and %d in another", chunk.rows, stated)
			}
			chunk.rows = stated
			for range c.count() {
				chunk.paths = append(chunk.paths, found.number(c.str()))
			}
			if structure.decoder.Layout == Wide {
				c.take(1, locationBytes)
			}
		}
		chunks, rows = append(chunks, chunk), rows-chunk.rows
	}
	return chunks
}

package serialization

import (
	"slices"

	"github.com/mergetree/mergetree/internal/data/subcolumn"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/siphash"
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

func (p place) sharedData(c *cursor, form uint64, buckets int, path *subcolumn.Path) sharedData {
	p = p.under(".object_shared_data")
	switch form {
	case sharedAsMap:
		return sharedMaps{p.sharedMap()}
	case sharedInBuckets:
		var maps sharedMaps
		for _, bucket := range p.bucketsFor(path, buckets) {
			maps = append(maps, bucket.sharedMap())
		}
		return maps
	case sharedAdvanced:
		return p.advanced(p.bucketsFor(path, buckets), path)
	}
	c.unsupported("form %d of JSON shared data", form)
	return nil
}

// bucketsFor returns the buckets that a subcolumn needs. A path's is its SipHash, modulo their number.
func (p place) bucketsFor(path *subcolumn.Path, count int) []place {
	if path != nil && path.Step == subcolumn.DynamicPath {
		return []place{p.bucket(int(siphash.Sum64([]byte(path.Name)) % uint64(count)))}
	}
	buckets := make([]place, count)
	for i := range buckets {
		buckets[i] = p.bucket(i)
	}
	return buckets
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

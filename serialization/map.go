package serialization

import (
	"strconv"

	"github.com/mergetree/mergetree/internal/data/subcolumn"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

const maxBuckets = 1 << 16

// mapOf returns the decoder of a Map, which is stored as Array(Tuple(keys K, values V)), or in buckets.
func (p place) mapOf(t *types.Type, path *subcolumn.Path) node {
	switch {
	case path != nil && path.Step == subcolumn.Key:
		return extracting(p.mapOf(t, nil), path)
	case p.versions.BucketedMaps:
		return &bucketedMap{place: p, typ: t, path: path, info: p.stream(".buckets_info")}
	}
	return p.array(t, path)
}

// bucketedMap decodes a Map whose pairs are dealt to buckets by the hash of their keys:
//
//	prefix  X.buckets_info    u8 0, u64 buckets, u8 1 if 16 bytes of statistics follow
//	data    X.0, X.1, ...     for each bucket, the streams of a plain Map of all rows
//	        X.bucket_indexes  for each pair, in its row's order, the bucket that has it
//
// The last is missing if there is one bucket, and in the first releases to have this form.
type bucketedMap struct {
	place
	typ     *types.Type
	path    *subcolumn.Path
	info    *stream
	buckets []node
	order   *stream
}

func (n *bucketedMap) prefix() {
	c := n.info.head()
	if version := c.u8(); version != 0 {
		c.unsupported("version %d of a Map's buckets", version)
	}
	count := takeBuckets(c, c.u64())
	if c.flag() {
		c.take(2, 8)
	}
	if count != len(n.buckets) {
		n.buckets, n.order = make([]node, count), nil
		for i := range n.buckets {
			n.buckets[i] = n.bucket(i).array(n.typ, n.path)
		}
		if count > 1 && !n.sizesOnly() && !n.decoder.source.Lacks(n.streamName(".bucket_indexes")) {
			n.order = n.stream(".bucket_indexes")
		}
	}
	prefixAll(n.buckets)
}

func takeBuckets(c *cursor, count uint64) int {
	if count == 0 {
		c.corrupt("there are no buckets")
	}
	return c.upTo(count, maxBuckets, "the number of buckets")
}

func (p place) bucket(i int) place { return p.under("." + strconv.Itoa(i)) }

func (n *bucketedMap) sizesOnly() bool { return n.path != nil && n.path.Step == subcolumn.Size }

func (n *bucketedMap) decode(a *vector.Arena, rows int) vector.Vector {
	if len(n.buckets) == 1 {
		return n.buckets[0].decode(a, rows)
	}
	buckets := decodeAll(a, n.buckets, rows)
	if !n.sizesOnly() {
		return n.interleave(a, buckets, rows)
	}
	sizes := vector.Zeros[uint64](a, rows)
	for _, bucket := range buckets {
		for row, size := range vector.Values[uint64](a, bucket) {
			sizes[row] += size
		}
	}
	return vector.Of(sizes...)
}

func (n *bucketedMap) interleave(a *vector.Arena, buckets []vector.Vector, rows int) vector.Vector {
	all := vector.New(n.path.TypeIn(n.typ).Elem())
	starts, ends := make([]int, len(buckets)), make([][]int, len(buckets))
	for i, bucket := range buckets {
		starts[i], ends[i] = all.Len(), bucket.(*vector.Array).Offsets[1:]
		all.Append(bucket.(*vector.Array).Elems)
	}
	order := vector.Alloc[uint32](a, all.Len())
	if n.order != nil {
		takeCodes(n.order.data(), order, codeWidth(len(buckets)), len(buckets))
	}
	offsets, taken := newOffsets(a, rows), make([]int, len(buckets))
	for row := range rows {
		end := offsets[row]
		for bucket := range buckets {
			size := ends[bucket][row] - taken[bucket]
			for i := 0; n.order == nil && i < size; i++ {
				order[end+i] = uint32(bucket)
			}
			end += size
		}
		for i := offsets[row]; i < end; i++ {
			bucket := order[i]
			if taken[bucket] == ends[bucket][row] {
				n.order.data().corrupt("row %d has no more pairs in bucket %d", row, bucket)
			}
			order[i] = uint32(starts[bucket] + taken[bucket])
			taken[bucket]++
		}
		offsets[row+1] = end
	}
	return &vector.Array{Offsets: offsets, Elems: all.Take(a, order)}
}

package index

import (
	"context"
	"encoding/binary"
	"hash/maphash"
	"math/bits"

	"github.com/bits-and-blooms/bloom/v3"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/storage/column"
	"github.com/mergetree/mergetree/internal/storage/part"
)

const (
	// About one granule in a thousand passes a filter of this shape by mistake.
	temporaryBits, temporaryHashes = 16, 6
	filterOverhead                 = 96
	// granulesPerJob outweighs the opening of a reader, and still spreads one part over all workers.
	granulesPerJob = 32
)

var temporarySeed = maphash.MakeSeed()

// buildFilters reads a stored column, and charges its filters to budget.
func buildFilters(request Request, p *part.Part, name string, budget *memory.Budget) (*partFilters, error) {
	granules, err := p.Granules(request.Context)
	if err != nil {
		return nil, err
	}
	n := granules.Len()
	filters := &partFilters{name, make([]*bloom.BloomFilter, n), memory.NewBudget(budget, "", 0)}
	err = request.each((n+granulesPerJob-1)/granulesPerJob, func(job int, _ bool) error {
		return filters.fill(request.Context, p, job*granulesPerJob, min(n, (job+1)*granulesPerJob))
	})
	if err != nil {
		filters.budget.Close()
		return nil, err
	}
	return filters, nil
}

func (f *partFilters) fill(ctx context.Context, p *part.Part, from, to int) error {
	reader, err := column.Open(ctx, p, f.column, "", column.Options{})
	if err != nil {
		return err
	}
	defer reader.Close()
	arena := vector.NewArena(nil)
	defer arena.Close()
	for granule := from; granule < to; granule++ {
		arena.Rewind(vector.Mark{})
		values, err := reader.Read(arena, granule, granule+1, to)
		if err != nil {
			return err
		}
		hashes := distinctHashes(arena, values)
		size := max(len(hashes), 4) * temporaryBits
		if err := f.budget.Reserve(int64(size/8 + filterOverhead)); err != nil {
			return err
		}
		filter := bloom.New(uint(size), temporaryHashes)
		var word [8]byte
		for _, hash := range hashes {
			binary.LittleEndian.PutUint64(word[:], hash)
			filter.Add(word[:])
		}
		f.granules[granule] = filter
	}
	return nil
}

// distinctHashes lets a filter be sized by its values and not its rows. What lies under a NULL is among them.
func distinctHashes(a *vector.Arena, values vector.Vector) []uint64 {
	if values.Len() > 0 {
		if inner, _ := vector.Locate(values, 0); isArray(inner) {
			values = vector.Unwrap(a, values).(*vector.Array).Elems
		}
	}
	if dict, ok := values.(*vector.Dict); ok {
		values = dict.Used(a).Values
	}
	values, _ = vector.SplitNulls(a, values)
	hashes := hashesOf(a, values)
	// Each slot remembers one hash. A repeat that gets past a collision only makes the filter larger.
	seen := vector.Zeros[uint64](a, 2<<bits.Len(uint(len(hashes))))
	distinct := hashes[:0]
	for _, hash := range hashes {
		if slot := &seen[hash&uint64(len(seen)-1)]; *slot != hash|1 {
			*slot, distinct = hash|1, append(distinct, hash)
		}
	}
	return distinct
}

func isArray(v vector.Vector) bool {
	_, ok := v.(*vector.Array)
	return ok
}

func hashesOf(a *vector.Arena, values vector.Vector) []uint64 {
	hashes := vector.Alloc[uint64](a, values.Len())
	var key []byte
	for row := range hashes {
		key = vector.AppendKey(key[:0], values, row)
		hashes[row] = maphash.Bytes(temporarySeed, key)
	}
	return hashes
}

// locationsOf returns, for each value, the bits that it sets in a filter of any size.
func locationsOf(values vector.Vector) (locations [][]uint64) {
	for _, hash := range hashesOf(nil, values) {
		locations = append(locations, bloom.Locations(binary.LittleEndian.AppendUint64(nil, hash), temporaryHashes))
	}
	return locations
}

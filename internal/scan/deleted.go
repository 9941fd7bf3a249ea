package scan

import (
	"context"
	"math"
	"sync"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/part"
)

// rowExists is the column in which a lightweight DELETE marks rows with 0.
var rowExists = input{plan.Origin{Name: "_row_exists", Virtual: true}, types.UInt8}

func deletionStage(ctx context.Context) *stage {
	test := func(a *vector.Arena, fields []*field, seg segment) ([]uint8, error) {
		known, err := deletedRowsOf(ctx, fields[0].columns.part)
		if err != nil {
			return nil, err
		}
		if mask, ok := known.mask(a, seg); ok {
			return mask, nil
		}
		exists, err := fields[0].read(seg)
		if err != nil {
			return nil, err
		}
		mask := vector.Mask(a, exists)
		known.record(a, seg, mask)
		return mask, nil
	}
	return &stage{step: noStep, inputs: []input{rowExists}, test: test}
}

// hidesRows reports whether a lightweight DELETE may have hidden rows of a part.
func hidesRows(ctx context.Context, p *catalog.TablePart) (bool, error) {
	if stored, err := p.Stored(ctx, rowExists.Name); stored != nil || err != nil {
		return true, err
	}
	return isPatched(ctx, p, rowExists.Name)
}

// deletedRows is what queries have read of a part's mask. It lives among the part's cached values,
// so that granules without a deleted row, which are most, cost nothing from then on.
type deletedRows struct {
	mu       sync.RWMutex
	granules roaring.Bitmap // those whose rows are known
	rows     roaring.Bitmap
}

// deletedRowsOf returns nil where the mask is not the part's own to keep, since patches change it.
func deletedRowsOf(ctx context.Context, p *catalog.TablePart) (*deletedRows, error) {
	if len(p.Patches) > 0 || int64(p.Rows) > math.MaxUint32 {
		return nil, nil
	}
	return part.Cached(ctx, p.Part, part.Key{Kind: "deleted rows"}, func() (*deletedRows, int64, error) {
		const overhead, rowsPerByte = 256, 8
		return new(deletedRows), overhead + int64(p.Rows)/rowsPerByte, nil
	})
}

// mask returns which rows of a segment exist, or nil for all, if that is known.
func (d *deletedRows) mask(a *vector.Arena, seg segment) (mask []uint8, ok bool) {
	if d == nil {
		return nil, false
	}
	d.mu.RLock()
	defer d.mu.RUnlock()
	for granule := seg.from; granule < seg.to; granule++ {
		if !d.granules.ContainsInt(granule) {
			return nil, false
		}
	}
	rows := d.rows.Iterator()
	for rows.AdvanceIfNeeded(uint32(seg.firstRow)); rows.HasNext() && int(rows.PeekNext()) < seg.firstRow+seg.rows; {
		if mask == nil {
			mask = vector.Fill[uint8](a, 1, seg.rows)
		}
		mask[int(rows.Next())-seg.firstRow] = 0
	}
	return mask, true
}

// sparseDeletes is one in how many rows may be deleted for a bitmap to beat decoding the column again.
const sparseDeletes = 16

func (d *deletedRows) record(a *vector.Arena, seg segment, mask []uint8) {
	if d == nil || seg.live != nil || (seg.rows-simd.Count(mask))*sparseDeletes > seg.rows {
		return
	}
	gone := vector.Alloc[uint8](a, seg.rows)
	simd.Not(gone, mask)
	rows := vector.Select(a, gone)
	for i := range rows {
		rows[i] += uint32(seg.firstRow)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.rows.AddMany(rows)
	d.granules.AddRange(uint64(seg.from), uint64(seg.to))
}

package scan

import (
	"sync"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/storage/catalog"
)

// virtual gives one of plan.VirtualColumns.
func (c *partColumns) virtual(in input) (loader, error) {
	switch in.Name {
	case "_database":
		return repeated(vector.OfStrings(c.job.Scan.Table.Database)), nil
	case "_table":
		return repeated(vector.OfStrings(c.job.Scan.Table.Name)), nil
	case "_part":
		return repeated(vector.OfStrings(c.part.Name)), nil
	case "_partition_id":
		return repeated(vector.OfStrings(c.part.Partition)), nil
	case "_part_index":
		return repeated(vector.Of(uint64(c.index))), nil
	case "_part_starting_offset":
		return repeated(vector.Of(uint64(c.job.firstRows()[c.index]))), nil
	case "_part_data_version":
		return repeated(vector.Of(uint64(c.part.DataVersion()))), nil
	case "_sample_factor":
		return repeated(vector.Of(1.0)), nil
	case "_part_offset":
		return c.offsets, nil
	case "_block_number":
		return c.storedOr(in.Name, repeated(vector.Of(uint64(c.part.MinBlock))))
	case "_block_offset":
		return c.storedOr(in.Name, c.offsets)
	case rowExists.Name:
		load, err := c.storedOr(in.Name, repeated(vector.Of[uint8](1)))
		if err != nil || len(c.part.Patches) == 0 {
			return load, err
		}
		return c.patched(in, load), nil
	}
	return nil, errs.Unsupported("virtual column %s", in.Name)
}

func (c *partColumns) storedOr(name string, otherwise loader) (loader, error) {
	stored, err := c.part.Stored(c.job.Team.Context(), name)
	if stored == nil || err != nil {
		return otherwise, err
	}
	return c.stored(stored, "")
}

func (c *partColumns) offsets(seg segment) (vector.Vector, error) {
	offsets := vector.Alloc[uint64](c.arena, seg.rows)
	for i := range offsets {
		offsets[i] = uint64(seg.firstRow + i)
	}
	return vector.Of(offsets...), nil
}

func repeated(value vector.Vector) loader {
	return func(seg segment) (vector.Vector, error) { return vector.Repeat(value, seg.rows), nil }
}

// rowNumbers returns a function that gives, for each part, the number of rows in the parts before it.
func rowNumbers(snapshot *catalog.Snapshot) func() []int {
	return sync.OnceValue(func() []int {
		firstRows := make([]int, len(snapshot.Parts)+1)
		for i, p := range snapshot.Parts {
			firstRows[i+1] = firstRows[i] + p.Rows
		}
		return firstRows
	})
}

package scan

import (
	"cmp"
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/part"
)

// A change says that a row of a data part got a new value.
//
// Beside the new values, each row of a patch part has the _part that it was written against, its
// _part_offset there, and as _part_data_version the number of the UPDATE. If that part has since
// been merged, the row is found by _block_number and _block_offset, which merges keep.
type change struct {
	row     int // in the data part
	source  int // in the patch part
	version uint64
}

const changeBytes = 24

// patchKeys are the columns of a patch part that say which row is changed.
var patchKeys = []string{"_part", "_part_data_version", "_part_offset", "_block_number", "_block_offset"}

// A blockRow names a row by the insert that made it.
type blockRow struct{ block, offset uint64 }

// changesBy returns the changes that a patch makes to this part, in the patch's order.
func (c *partColumns) changesBy(patch *catalog.TablePart) ([]change, error) {
	return part.Cached(c.job.Team.Context(), c.part.Part, part.Key{Kind: "patched rows", Name: patch.Name}, func() ([]change, int64, error) {
		changes, moved, err := c.readChanges(patch)
		if err == nil && len(moved) > 0 {
			changes, err = c.findMoved(changes, moved)
		}
		return changes, changeBytes * int64(cap(changes)+1), err
	})
}

// readChanges returns the changes that were written against this very part, and those, with no row
// yet, that were written against parts that it replaced.
func (c *partColumns) readChanges(patch *catalog.TablePart) (changes []change, moved map[blockRow][]change, err error) {
	moved = make(map[blockRow][]change)
	var target part.Info
	err = c.eachGranule(patch, patchKeys, func(seg segment, columns []vector.Vector) error {
		for i := range seg.rows {
			if name := vector.StringAt(columns[0], i); string(name) != target.Name {
				var ok bool
				if target, ok = part.ParseName(string(name), false); !ok {
					return patch.Blame("_part", errs.Corrupt("%.80q is not the name of a part", name))
				}
			}
			found := change{source: seg.firstRow + i, version: vector.At[uint64](columns[1], i)}
			switch {
			case found.version <= uint64(c.part.DataVersion()):
			case target.Name == c.part.Name:
				found.row = int(min(vector.At[uint64](columns[2], i), uint64(c.part.Rows)))
				changes = append(changes, found)
			case c.part.Covers(target):
				place := blockRow{vector.At[uint64](columns[3], i), vector.At[uint64](columns[4], i)}
				moved[place] = append(moved[place], found)
			}
		}
		return nil
	})
	return changes, moved, err
}

func (c *partColumns) findMoved(changes []change, moved map[blockRow][]change) ([]change, error) {
	err := c.eachGranule(c.part, []string{"_block_number", "_block_offset"}, func(seg segment, columns []vector.Vector) error {
		offsets := vector.Values[uint64](c.arena, columns[1])
		for i, block := range vector.Values[uint64](c.arena, columns[0]) {
			for _, found := range moved[blockRow{block, offsets[i]}] {
				found.row = seg.firstRow + i
				changes = append(changes, found)
			}
		}
		return nil
	})
	slices.SortFunc(changes, func(a, b change) int { return cmp.Compare(a.source, b.source) })
	return changes, err
}

// eachGranule reads some of ClickHouse's own columns from all of a part, which a patch must store.
func (c *partColumns) eachGranule(p *catalog.TablePart, names []string, visit func(segment, []vector.Vector) error) error {
	columns, err := c.job.openPart(c.arena, p, 0)
	if err != nil {
		return err
	}
	defer columns.closeUncounted()
	fields := make([]*field, len(names))
	for i, name := range names {
		fields[i] = &field{input: input{plan.Origin{Name: name, Virtual: true}, plan.VirtualColumns[name]}, columns: columns}
		if fields[i].load, err = columns.internalColumn(fields[i].input); err != nil {
			return err
		}
	}
	mark := c.arena.Mark()
	for granule := range columns.granules.Len() {
		seg := newSegment(columns.granules, granule, granule+1, columns.granules.Len())
		values, err := readAll(fields, seg)
		if err == nil {
			err = cmp.Or(visit(seg, values), c.job.Team.Err())
		}
		if c.arena.Rewind(mark); err != nil {
			return err
		}
	}
	return nil
}

func (c *partColumns) internalColumn(in input) (loader, error) {
	if !c.part.IsPatch() {
		return c.virtual(in)
	}
	stored, err := c.part.Stored(c.job.Team.Context(), in.Name)
	if err != nil {
		return nil, err
	}
	if stored == nil || stored.TypeName != in.typ.String() {
		return nil, c.part.Blame("columns.txt", errs.Corrupt("a patch part must have a column %s %s", in.Name, in.typ))
	}
	return c.stored(stored, "")
}

// closeUncounted closes columns that were read for the sake of others, and so add no rows to the count.
func (c *partColumns) closeUncounted() {
	c.rowsRead = 0
	c.close()
}

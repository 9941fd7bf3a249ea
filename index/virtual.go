package index

import (
	"github.com/RoaringBitmap/roaring/v2"

	"github.com/mergetree/mergetree/index/internal/condition"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/expr"
)

// constantOf returns how to get a virtual column that has one value in a part, or nil for another.
func (t *table) constantOf(name string) func(c *candidate) vector.Vector {
	switch name {
	case "_database":
		return func(*candidate) vector.Vector { return vector.OfStrings(t.Database) }
	case "_table":
		return func(*candidate) vector.Vector { return vector.OfStrings(t.Name) }
	case "_part":
		return func(c *candidate) vector.Vector { return vector.OfStrings(c.Name) }
	case "_partition_id":
		return func(c *candidate) vector.Vector { return vector.OfStrings(c.Partition) }
	case "_part_index":
		return func(c *candidate) vector.Vector { return vector.Of(uint64(c.index)) }
	case "_part_starting_offset":
		return func(c *candidate) vector.Vector { return vector.Of(uint64(c.firstRow)) }
	case "_part_data_version":
		return func(c *candidate) vector.Vector { return vector.Of(uint64(c.DataVersion())) }
	}
	return nil
}

// choosesPartsToMerge reports whether conditions on a virtual column apply before FINAL, as they do in ClickHouse.
func choosesPartsToMerge(name string) bool {
	return name == "_part" || name == "_partition_id" || name == "_part_data_version"
}

// virtualColumns judges parts by their names and places.
func (t *table) virtualColumns() (boundIndex, bool) {
	var keys []condition.Key
	var constants []func(*candidate) vector.Vector
	for _, column := range t.asked {
		origin, _ := t.OriginOf(column)
		if !origin.Virtual || origin.Subcolumn != "" || t.request.Scan.Final && !choosesPartsToMerge(origin.Name) {
			continue
		}
		if constant := t.constantOf(origin.Name); constant != nil {
			keys, constants = append(keys, condition.Key{Expr: column}), append(constants, constant)
		}
	}
	compile := func(conditions []expr.Expr, wanted condition.Outcomes) pruner {
		rows := condition.NewRows(keys, conditions)
		if !rows.Helps(wanted) {
			return nil
		}
		return func(c *candidate, among *roaring.Bitmap) (*roaring.Bitmap, error) {
			batch := vector.Batch{Rows: 1}
			for _, constant := range constants {
				batch.Columns = append(batch.Columns, constant(c))
			}
			if rows.Evaluate(batch)(0).May(wanted) {
				return among, nil
			}
			return roaring.New(), nil
		}
	}
	return boundIndex{name: "part", compile: compile, proves: true, changesRows: t.request.Scan.Final}, keys != nil
}

// rowNumbers judges granules by _part_offset.
func (t *table) rowNumbers() (boundIndex, bool) {
	var keys []condition.Key
	for _, column := range t.asked {
		if origin, _ := t.OriginOf(column); origin.Virtual && origin.Name == "_part_offset" && !t.request.Scan.Final {
			keys = []condition.Key{{Expr: column}}
		}
	}
	compile := func(conditions []expr.Expr, wanted condition.Outcomes) pruner {
		test := condition.NewRanges(keys).Compile(conditions...)
		if !test.Helps(wanted) {
			return nil
		}
		return func(c *candidate, among *roaring.Bitmap) (*roaring.Bitmap, error) {
			return bisect(among, wanted, func(from, to int) condition.Verdict {
				ends := vector.Of(uint64(c.granules.Starts[from]), uint64(c.granules.Starts[to]-1))
				return test.Judge(condition.Box{condition.NewExtremes(types.UInt64, ends).Extremes(0)})
			}), nil
		}
	}
	return boundIndex{name: "_part_offset", compile: compile, proves: true}, keys != nil
}

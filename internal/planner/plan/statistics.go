package plan

import (
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/storage/catalog"
)

// Statistics tells the optimizer about stored tables. Its figures only rank plans, so it passes over
// errors: the scan reports what cannot be read.
type Statistics interface {
	// SelectedRows returns the rows of the granules that the partition key and the primary key leave.
	SelectedRows(scan *Scan) int
	// SelectedRowsByPart is SelectedRows for each part of the snapshot.
	SelectedRowsByPart(scan *Scan) []int
	// FitPrimaryKey reports for each part whether a sample of its rows has the keys that its primary index gives them.
	FitPrimaryKey(table *Table, parts []*catalog.TablePart) []bool
	// Read calls visit with one batch at a time of a scan without slots. Like an index, they do not count as rows read.
	Read(scan *Scan, visit func(vector.Batch) error) error
	// Column describes a column of a table, or returns nil.
	Column(table *Table, column *expr.Column) *ColumnStatistics
	// Sample returns nil if it cannot be read.
	Sample(table *Table, column *expr.Column) *Sample
}

// A Sample is a column's values in some rows, which are the same ones for all columns of the table.
type Sample struct {
	Values vector.Vector
	Spread bool // they come from every granule
}

// ColumnStatistics describes one column of a whole table.
type ColumnStatistics struct {
	Distinct float64 // NULL aside
	Range    Range
}

// A Range is the least and the greatest value of integers, dates or the like. The zero value is unknown.
type Range struct {
	Low, High float64
	Known     bool
}

// Width returns how many values the range holds.
func (r Range) Width() float64 { return r.High - r.Low + 1 }

// Hull returns the least range that holds both, or the one that is known.
func (r Range) Hull(other Range) Range {
	switch {
	case !r.Known:
		return other
	case !other.Known:
		return r
	}
	return Range{min(r.Low, other.Low), max(r.High, other.High), true}
}

// RangeOf returns the range of the values that are not NULL.
func RangeOf(values vector.Vector) Range {
	switch v := vector.Flatten(nil, vector.WithoutNulls(nil, values)).(type) {
	case *vector.Fixed[uint8]:
		return rangeOf(v.Values)
	case *vector.Fixed[uint16]:
		return rangeOf(v.Values)
	case *vector.Fixed[uint32]:
		return rangeOf(v.Values)
	case *vector.Fixed[uint64]:
		return rangeOf(v.Values)
	case *vector.Fixed[int8]:
		return rangeOf(v.Values)
	case *vector.Fixed[int16]:
		return rangeOf(v.Values)
	case *vector.Fixed[int32]:
		return rangeOf(v.Values)
	case *vector.Fixed[int64]:
		return rangeOf(v.Values)
	}
	return Range{}
}

func rangeOf[T vector.Integer](values []T) Range {
	if len(values) == 0 {
		return Range{}
	}
	low, high := simd.MinMax(values)
	return Range{float64(low), float64(high), true}
}

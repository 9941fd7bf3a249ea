package plan

import (
	"github.com/RoaringBitmap/roaring/v2"

	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/storage/catalog"
)

// Scan reads a MergeTree table.
type Scan struct {
	Table  *Table
	Final  bool
	Output []*expr.Column // the columns of Table that the rest of the plan needs

	// Steps are the conditions of the reader chain, in order. Only rows that satisfy
	// them all are given. With Final they apply before rows are merged.
	Steps []Step
	// Conditions hold for every row that the query goes on to use, whether a step or a later
	// filter tests them. They choose the parts and granules.
	Conditions []expr.Expr
	// KeyTests come from the joins above. They choose granules and drop rows, as far as that pays.
	KeyTests []KeyTest
	// Limit, unless 0, says that the query will stop after about this many rows.
	Limit uint64
	// Order, unless nil, is the first keys of a top-N sort that is the only user of the rows.
	Order []SortKey
	// Extremes says that only the least and the greatest value of each column are wanted.
	Extremes bool
	// Sampled says that a filter above takes a SAMPLE.
	Sampled bool
	// Located holds what projections have told of where the rows that satisfy Conditions lie.
	Located []Located
}

// Located is the granules that one projection leaves of some parts. It says nothing of the others.
type Located struct {
	Projection string
	Granules   map[*catalog.TablePart]*roaring.Bitmap
}

// A Step is one PREWHERE step.
type Step struct {
	Condition expr.Expr
	Reason    string // why it is a step, and here; for EXPLAIN
	// Where marks a condition that was not worth moving to PREWHERE. It follows all that were.
	Where bool
}

func (s *Scan) Columns() []*expr.Column { return s.Output }
func (s *Scan) Inputs() []*Node         { return nil }

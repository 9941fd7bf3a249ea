package scan

import (
	"context"
	"slices"
	"time"

	"github.com/mergetree/mergetree/internal/data/vector"
)

const noStep = -1

// A stage is one link of a reader's chain.
type stage struct {
	step   int // its place among the scan's steps, or noStep
	inputs []input
	// test returns the mask of the rows that pass, or nil if all do. Dead rows may have any value.
	test func(a *vector.Arena, fields []*field, seg segment) ([]uint8, error)
	// movable is set if it may change places with a neighbour that is too.
	movable bool
	// dynamic is set for a filter that the running query supplies, which drops rows that satisfy its conditions.
	dynamic bool

	// These are about the part in hand.
	fields    []*field
	width     int
	meter     meter
	announced announced
}

func (s *stage) reset() {
	s.fields, s.width, s.meter, s.announced = s.fields[:0], 0, meter{}, announced{}
}

// open finds the stage's columns in a part, when the first rows of it come this far.
func (s *stage) open(columns *partColumns) error {
	for _, in := range s.inputs[len(s.fields):] {
		f, err := columns.field(in)
		if err != nil {
			return err
		}
		s.fields = append(s.fields, f)
	}
	return nil
}

// rowBytes estimates the memory that one row of the stage's columns takes.
func (s *stage) rowBytes(ctx context.Context) int {
	if s.width == 0 {
		for _, f := range s.fields {
			s.width += f.rowBytes(ctx)
		}
	}
	return max(s.width, 1)
}

// narrow returns the segment without the rows that fail the stage's test.
func (s *stage) narrow(a *vector.Arena, seg segment) (segment, error) {
	start := time.Now()
	mask, err := s.test(a, s.fields, seg)
	if err != nil {
		return seg, err
	}
	left := seg.and(a, mask)
	left.dynamicFiltered = seg.dynamicFiltered || s.dynamic && left.alive < seg.alive
	if mask != nil {
		s.meter.record(seg, left, time.Since(start))
	}
	return left, nil
}

// Gathering the live rows before a test pays if they are fewer than one in so many. Tests of
// numbers are vectorized, and much quicker than gathering.
const (
	sparseNumbers = 64
	sparseOthers  = 4
)

func conditionStage(step int, condition *computation) *stage {
	sparse := sparseNumbers
	if slices.ContainsFunc(condition.inputs, func(in input) bool { return in.typ.Bare().Storage() == nil }) {
		sparse = sparseOthers
	}
	test := func(a *vector.Arena, fields []*field, seg segment) ([]uint8, error) {
		columns, err := readAll(fields, seg)
		if err != nil {
			return nil, err
		}
		batch := vector.Batch{Columns: columns, Rows: seg.rows}
		if seg.live == nil || !condition.guarded && seg.alive*sparse > seg.rows {
			return condition.program.Mask(a, batch)
		}
		rows := vector.Select(a, seg.live)
		passed, err := condition.program.Mask(a, batch.Take(a, rows))
		if err != nil {
			return nil, err
		}
		mask := vector.Zeros[uint8](a, seg.rows)
		for i, row := range rows {
			mask[row] = passed[i]
		}
		return mask, nil
	}
	return &stage{step: step, inputs: condition.inputs, test: test, movable: !condition.guarded}
}

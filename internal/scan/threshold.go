package scan

import (
	"slices"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/expr"
)

// thresholdStage drops the rows that come after the first N that a sort has seen so far.
// Until it has seen as many, the stage reads nothing.
func (j *Job) thresholdStage() *stage {
	test := func(a *vector.Arena, fields []*field, seg segment) ([]uint8, error) {
		if j.Threshold.Bound() == nil || fields[0].columns.fallible {
			return nil, nil
		}
		values, err := fields[0].read(seg)
		if err != nil {
			return nil, err
		}
		return j.Threshold.Admits(a, values), nil
	}
	return &stage{step: noStep, inputs: inputsOf(j.Scan.Table, []*expr.Column{j.SortedBy}), test: test, movable: true, dynamic: true}
}

// withThreshold puts the threshold before the steps, unless its column is likely to cost more than theirs.
func withThreshold(steps []*stage, threshold *stage) []*stage {
	if threshold.inputs[0].typ.Bare().Storage() == nil {
		return append(steps, threshold)
	}
	return slices.Insert(steps, 0, threshold)
}

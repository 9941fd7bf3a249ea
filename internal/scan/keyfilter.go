package scan

import (
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/keyfilter"
	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/planner/expr"
)

// A KeyTest drops the rows that will find no match in a join, by one of the scan's output columns.
type KeyTest struct {
	Filter *keyfilter.Filter
	Column *expr.Column
}

const (
	// trialRows is how many live rows a key filter is judged on.
	trialRows = 16 << 10
	// A filter that removes less than one row in leastRemoved costs more than it saves.
	leastRemoved = 4
	// longestPause, in rows, bounds how late a filter notices that the data has changed.
	longestPause = 1 << 20
)

// keyStage pauses, for longer each time, while its filter removes too little.
func (j *Job) keyStage(key KeyTest) *stage {
	var tested, passed, pause, paused int
	test := func(a *vector.Arena, fields []*field, seg segment) ([]uint8, error) {
		if paused > 0 || fields[0].columns.fallible {
			paused -= seg.alive
			return nil, nil
		}
		values, err := fields[0].read(seg)
		if err != nil {
			return nil, err
		}
		mask := key.Filter.Test(a, values, seg.live)
		if seg.live != nil {
			simd.And(mask, mask, seg.live)
		}
		if tested, passed = tested+seg.alive, passed+simd.Count(mask); tested >= trialRows {
			if pause = min(4*(pause+tested), longestPause); (tested-passed)*leastRemoved >= tested {
				pause = 0
			}
			tested, passed, paused = 0, 0, pause
		}
		return mask, nil
	}
	return &stage{step: noStep, inputs: inputsOf(j.Scan.Table, []*expr.Column{key.Column}), test: test, movable: true, dynamic: true}
}

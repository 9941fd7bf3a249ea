package engine

import (
	"errors"
	"sync"

	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/scan"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// holding keeps the parts of a plan readable. Until its first row is out a query can start again,
// so only then does it open what it has yet to read. Most queries have nothing left by that time.
type holding struct {
	once  sync.Once
	err   error
	files scan.Hold
	// reads has the scans and fetches that have begun, with nil for those that have ended. The leader writes
	// it while no other worker runs.
	reads map[plan.Node]*scan.Totals
}

func (h *holding) track(node plan.Node, running *scan.Totals) {
	if h.reads == nil {
		h.reads = map[plan.Node]*scan.Totals{}
	}
	h.reads[node] = running
}

// hold returns once all that the plan has yet to read is open.
func (x *execution) hold(root plan.Node) error {
	x.holding.once.Do(func() { x.holding.err = x.holdBelow(root, false) })
	return x.holding.err
}

// holdBelow takes every scan for one that has not begun if the node runs repeatedly.
func (x *execution) holdBelow(node plan.Node, repeats bool) (err error) {
	running, begun := x.holding.reads[node]
	switch node := node.(type) {
	case *plan.Scan:
		if !begun || repeats {
			return x.holdFuture(node)
		}
		if running != nil {
			return x.holding.files.Selected(x.scanRequest(node), running.Selected)
		}
	case *plan.Fetch:
		if !begun || repeats {
			err = x.holdFuture(&plan.Scan{Table: node.Table, Output: node.Fetched})
		}
	case *plan.Recursive:
		repeats = true
	}
	for _, input := range node.Inputs() {
		if err == nil {
			err = x.holdBelow(*input, repeats)
		}
	}
	return err
}

// holdFuture leaves damage for the scan to report, if it gets that far.
func (x *execution) holdFuture(node *plan.Scan) error {
	if !x.holding.files.Table(node.Table.Snapshot) {
		return nil
	}
	known := beforeSlots(node)
	known.Steps = nil
	selected, err := x.prune(x.scanRequest(known), false)
	if errors.Is(err, vfs.ErrChanged) {
		return err
	}
	return x.holding.files.Selected(x.scanRequest(node), selected.parts)
}

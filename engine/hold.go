package engine

import (
	"sync"

	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/scan"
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
	x.holding.once.Do(func() { x.holding.err = x.holdBelow(root) })
	return x.holding.err
}

func (x *execution) holdBelow(node plan.Node) error {
	h := &x.holding
	running, begun := h.reads[node]
	if node, ok := node.(*plan.Scan); ok {
		switch {
		case !begun:
			return h.files.Future(x.scanRequest(node))
		case running != nil:
			return h.files.Selected(x.scanRequest(node), running.Selected)
		}
	}
	if fetch, ok := node.(*plan.Fetch); ok && !begun {
		if err := h.files.Future(x.scanRequest(&plan.Scan{Table: fetch.Table, Output: fetch.Fetched})); err != nil {
			return err
		}
	}
	for _, input := range node.Inputs() {
		if err := x.holdBelow(*input); err != nil {
			return err
		}
	}
	return nil
}

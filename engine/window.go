package engine

import (
	"slices"

	"github.com/mergetree/mergetree/internal/exec/windowing"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/planner/plan"
)

// window computes a node, and with it those right below that share its order. If it can,
// it does the work of their sort too, partition by partition.
func (x *execution) window(node *plan.Window, out workers.Sink) error {
	stack := stackedWindows(node)
	input := stack[0].Input
	spec := x.windowSpec(stack)
	var absorbed []plan.Node
	for _, below := range stack[:len(stack)-1] {
		absorbed = append(absorbed, below)
	}
	if sort, ok := input.(*plan.Sort); !ok {
		x.keepOrderFor(stack[0])
	} else if x.team.Size() > 1 && sort.Limit == 0 && !x.orderedWindows[node] {
		if parallel := windowing.NewParallel(x.team, spec, orderOf(sort.Columns(), sort.Keys)); parallel != nil {
			defer parallel.Close()
			return x.profileAll(append(absorbed, sort), out, func(out workers.Sink) error {
				if err := x.run(sort.Input, demand{}, parallel.Add); err != nil {
					return err
				}
				return parallel.Finish(out)
			})
		}
	}
	return x.profileAll(absorbed, out, func(out workers.Sink) error {
		stream := windowing.NewStream(x.team, spec, out)
		defer stream.Close()
		if err := x.run(input, demand{}, stream.Add); err != nil {
			return err
		}
		return stream.Finish(x.team.Leader())
	})
}

// stackedWindows returns, from the lowest to the node itself, partitioned windows that can be computed side by side.
func stackedWindows(node *plan.Window) []*plan.Window {
	stack := []*plan.Window{node}
	for {
		below, ok := stack[0].Input.(*plan.Window)
		if !ok || len(below.PartitionBy) == 0 || slices.ContainsFunc(stack, func(above *plan.Window) bool { return !fitsBeside(above, below) }) {
			return stack
		}
		stack = slices.Insert(stack, 0, below)
	}
}

func fitsBeside(above, below *plan.Window) bool {
	needed, order := above.Order(), below.Order()
	usesResults := func(call plan.WindowCall) bool {
		return slices.ContainsFunc(below.Calls, func(other plan.WindowCall) bool { return slices.Contains(call.Args, other.Output) })
	}
	return len(above.PartitionBy) > 0 && len(needed) <= len(order) && slices.Equal(needed, order[:len(needed)]) &&
		!slices.ContainsFunc(above.Calls, usesResults)
}

// keepOrderFor notes that a window without a sort of its own relies on the order of those below it.
func (x *execution) keepOrderFor(node *plan.Window) {
	if len(node.Order()) == 0 {
		return
	}
	if x.orderedWindows == nil {
		x.orderedWindows = map[*plan.Window]bool{}
	}
	for below := node.Input; len(below.Inputs()) > 0; below = *below.Inputs()[0] {
		switch below := below.(type) {
		case *plan.Sort:
			return
		case *plan.Window:
			x.orderedWindows[below] = true
		}
	}
}

func (x *execution) windowSpec(stack []*plan.Window) *windowing.Spec {
	inputs := stack[0].Input.Columns()
	spec := &windowing.Spec{Columns: typesOf(inputs), TempDir: x.tempDir}
	for _, node := range stack {
		w := windowing.Window{PartitionBy: positions(inputs, node.PartitionBy), Descending: len(node.OrderBy) > 0 && node.OrderBy[0].Descending}
		for _, key := range orderOf(inputs, node.OrderBy) {
			w.OrderBy = append(w.OrderBy, key.Column)
		}
		for _, call := range node.Calls {
			w.Calls = append(w.Calls, windowing.Call{Func: call.Func, Args: positions(inputs, call.Args)})
		}
		spec.Windows = append(spec.Windows, w)
	}
	return spec
}

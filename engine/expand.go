package engine

import (
	"slices"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/planner/plan"
)

func (x *execution) expand(node *plan.Expand, out workers.Sink) error {
	keys := positions(node.Input.Columns(), node.Keys)
	defaults := make([]vector.Vector, len(keys))
	for i, column := range node.Masked {
		defaults[i] = vector.Default(column.Type())
	}
	return x.run(node.Input, demand{}, func(w *Worker, batch vector.Batch) error {
		mark := w.Arena.Mark()
		for number, set := range node.Sets {
			if err := w.Err(); err != nil {
				return err
			}
			columns := slices.Grow(slices.Clip(batch.Columns), len(keys)+1)
			for i, at := range keys {
				var masked vector.Vector = &vector.Const{Value: defaults[i], Rows: batch.Rows}
				if slices.Contains(set, i) {
					masked = batch.Columns[at]
					if node.Masked[i].Type().IsNullable() && !node.Keys[i].Type().IsNullable() {
						masked = &vector.Nullable{Nulls: vector.Zeros[uint8](w.Arena, batch.Rows), Values: vector.Unwrap(w.Arena, masked)}
					}
				}
				columns = append(columns, masked)
			}
			columns = append(columns, vector.Repeat(vector.Of(uint64(number)), batch.Rows))
			if err := out(w, vector.Batch{Columns: columns, Rows: batch.Rows}); err != nil {
				return err
			}
			w.Arena.Rewind(mark)
		}
		return nil
	})
}

package engine

import (
	"errors"
	"slices"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/planner/plan"
)

var errArraySizes = errors.New("the arrays of one ARRAY JOIN have different sizes")

// joinedRows is the most rows in a batch of an ARRAY JOIN. It is above vector.BatchRows so that the elements
// of a batch of short arrays pass on as they are.
const joinedRows = 4 * vector.BatchRows

func (x *execution) arrayJoin(node *plan.ArrayJoin, want demand, out workers.Sink) error {
	inputs := node.Input.Columns()
	arrays, output := positions(inputs, node.Arrays), positions(slices.Concat(inputs, node.Elements), node.Output)
	repeats := slices.ContainsFunc(output, func(at int) bool { return at < len(inputs) })
	return x.run(node.Input, demand{stopsEarly: want.stopsEarly}, func(w *Worker, batch vector.Batch) error {
		return inSpans(w, batch, arrays, func(batch vector.Batch) error {
			offsets, elements, err := unnest(w.Arena, node, pick(batch, arrays).Columns)
			if err != nil {
				return err
			}
			var owners []uint32
			if repeats {
				owners = vector.Owners(w.Arena, offsets)
			}
			mark := w.Arena.Mark()
			for from, total := 0, offsets[batch.Rows]; from < total; from += joinedRows {
				to, columns := min(from+joinedRows, total), make([]vector.Vector, len(output))
				for i, at := range output {
					if at < len(inputs) {
						columns[i] = vector.Refer(w.Arena, batch.Columns[at], owners[from:to])
					} else {
						columns[i] = elements[at-len(inputs)].Slice(w.Arena, from, to)
					}
				}
				if err := out(w, vector.Batch{Columns: columns, Rows: to - from}); err != nil {
					return err
				}
				if err := w.Err(); err != nil {
					return err
				}
				w.Arena.Rewind(mark)
			}
			return nil
		})
	})
}

// inSpans cuts a batch so that a long constant array is written out for only a few rows at a time.
func inSpans(w *Worker, batch vector.Batch, arrays []int, do func(vector.Batch) error) error {
	longest := 1
	for _, at := range arrays {
		if constant, ok := batch.Columns[at].(*vector.Const); ok {
			longest = max(longest, constant.Value.(*vector.Array).Elems.Len())
		}
	}
	step, mark := max(joinedRows/longest, 1), w.Arena.Mark()
	if step >= batch.Rows {
		return do(batch)
	}
	for from := 0; from < batch.Rows; from += step {
		if err := do(batch.Slice(w.Arena, from, min(from+step, batch.Rows))); err != nil {
			return err
		}
		w.Arena.Rewind(mark)
	}
	return nil
}

// unnest returns the offsets that the arrays share, and the elements of each.
func unnest(a *vector.Arena, node *plan.ArrayJoin, arrays []vector.Vector) (offsets []int, elements []vector.Vector, err error) {
	for _, column := range arrays {
		array := vector.Unwrap(a, column).(*vector.Array)
		if offsets != nil && !slices.Equal(offsets, array.Offsets) {
			return nil, nil, errArraySizes
		}
		offsets, elements = array.Offsets, append(elements, array.Elems)
	}
	if !node.Left {
		return offsets, elements, nil
	}
	// An empty array gets a default, which is put after the real elements.
	rows, total := len(offsets)-1, offsets[len(offsets)-1]
	padded, sources := vector.Zeros[int](a, rows+1), vector.Alloc[uint32](a, total+rows)[:0]
	for row := range rows {
		if offsets[row] == offsets[row+1] {
			sources = append(sources, uint32(total))
		}
		for i := offsets[row]; i < offsets[row+1]; i++ {
			sources = append(sources, uint32(i))
		}
		padded[row+1] = len(sources)
	}
	if len(sources) > total {
		for i, column := range node.Elements {
			withDefault := vector.Clone(column.Type(), elements[i])
			withDefault.Append(vector.Default(column.Type()))
			elements[i] = withDefault.Take(a, sources)
		}
	}
	return padded, elements, nil
}

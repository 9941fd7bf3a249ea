package container

import (
	"fmt"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
)

// bindFold runs the lambda once for each position, over all the rows whose arrays are that long.
func bindFold(b *function.Binding) (*function.Impl, error) {
	last := len(b.Args) - 1
	result := b.Type(last)
	if !b.Args[0].Lambda || !b.Type(0).Plain().Equal(result) {
		return nil, fmt.Errorf("its first argument must be a lambda that gives the accumulator's type, %s", result)
	}
	return &function.Impl{Type: result, Kernel: func(in *function.Input) (vector.Vector, error) {
		a := in.Arena
		offsets, elems, err := aligned(a, in.Args[1:last])
		if err != nil {
			return nil, err
		}
		finished, places := a.New(result), function.Results[uint32](in)
		rows, accumulators := vector.Sequence(a, in.Rows), in.Args[last]
		for step, mark := 0, a.Mark(); ; step++ {
			alive, positions := vector.Alloc[uint32](a, len(rows))[:0], vector.Alloc[uint32](a, len(rows))[:0]
			for i, row := range rows {
				if at := offsets[row] + step; at < offsets[row+1] {
					rows[len(alive)] = row
					alive, positions = append(alive, uint32(i)), append(positions, uint32(at))
				} else {
					places[row] = uint32(finished.Len())
					finished.AppendRow(accumulators, i)
				}
			}
			if rows = rows[:len(alive)]; len(rows) == 0 {
				return finished.Take(a, places), nil
			}
			params := append([]vector.Vector{accumulators.Take(a, alive)}, vector.Batch{Columns: elems}.Take(a, positions).Columns...)
			if accumulators, err = in.Lambda(params, rows); err != nil {
				return nil, err
			}
			a.Afford(2 * vector.Size(accumulators))
			accumulators = vector.Clone(result, accumulators) // so that a long array needs no more memory than a short one
			a.Rewind(mark)
		}
	}}, nil
}

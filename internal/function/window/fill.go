package window

import (
	"cmp"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate"
)

// fill starts states anew, with a group for each piece that has seen the piece's rows in order.
func fill(a *vector.Arena, c *cursor, states aggregate.States, pieces []span, args vector.Batch) error {
	defer a.Rewind(a.Mark())
	states.Resize(0)
	states.Resize(len(pieces))
	rows, groups := vector.Alloc[uint32](a, vector.BatchRows)[:0], vector.Alloc[uint32](a, vector.BatchRows)[:0]
	flush := func() error {
		defer a.Rewind(a.Mark())
		in := &aggregate.Input{Arena: a, Rows: len(rows), Args: args.Take(a, rows).Columns, Groups: groups}
		if rows, groups = rows[:0], groups[:0]; in.Rows == 0 {
			return nil
		}
		return cmp.Or(states.Add(in), c.stopped())
	}
	all := vector.Sequence(a, len(pieces))
	for group := 0; group < len(pieces); {
		// Each piece of the run has the rows of the one before, moved on by one.
		piece, run := pieces[group], 1
		for group+run < len(pieces) && pieces[group+run] == (span{piece.start + uint32(run), piece.end + uint32(run)}) {
			run++
		}
		for row := piece.start; row < piece.end; row++ {
			var err error
			if run >= longSlide {
				err = addSlice(a, states, args, int(row), run, all[group:group+run])
			} else {
				for k := range uint32(run) {
					rows, groups = append(rows, row+k), append(groups, uint32(group)+k)
				}
				if len(rows) > vector.BatchRows-longSlide {
					err = flush()
				}
			}
			if err != nil {
				return err
			}
		}
		group += run
	}
	return flush()
}

func addSlice(a *vector.Arena, states aggregate.States, args vector.Batch, from, rows int, groups []uint32) error {
	defer a.Rewind(a.Mark())
	return states.Add(&aggregate.Input{Arena: a, Rows: rows, Args: args.Slice(a, from, from+rows).Columns, Groups: groups})
}

package format

import (
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate/registry"
)

// fillingStates gives the default of an aggregate state its bytes before it is written.
type fillingStates struct {
	Result
	row *types.Type // the tuple of the columns
}

func (f fillingStates) Write(batch vector.Batch) error  { return f.fill(batch, f.Result.Write) }
func (f fillingStates) Totals(batch vector.Batch) error { return f.fill(batch, f.Result.Totals) }

func (f fillingStates) Summarize(s Summary) error {
	if s.Extremes.Rows == 0 {
		return f.Result.Summarize(s)
	}
	return f.fill(s.Extremes, func(filled vector.Batch) error {
		s.Extremes = filled
		return f.Result.Summarize(s)
	})
}

func (f fillingStates) fill(batch vector.Batch, write func(vector.Batch) error) error {
	rows, err := registry.FillDefaults(nil, f.row, &vector.Tuple{Fields: batch.Columns, Rows: batch.Rows})
	if err != nil {
		return err
	}
	return write(vector.Batch{Columns: rows.(*vector.Tuple).Fields, Rows: batch.Rows})
}

package engine

import (
	"math"
	"slices"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
)

// A filler adds the rows of WITH FILL. It works row by row, as its input is the few rows of a chart.
type filler struct {
	worker *Worker
	out    workers.Sink
	node   *plan.Fill
	input  vector.Batch

	keys        []fillKey
	prefix      []int
	interpolate *expr.Program
	targets     []int // of interpolate's results

	template []vector.Vector // the next added row: defaults, but for the prefix and the keys
	previous []vector.Vector // the last row given
	pending  vector.Batch
}

type fillKey struct {
	plan.FillKey
	position    int
	next, stale *expr.Program
}

func (x *execution) fill(node *plan.Fill, out workers.Sink) error {
	columns := node.Columns()
	f := &filler{worker: x.team.Leader(), out: out, node: node, prefix: positions(columns, node.Prefix)}
	f.input, f.pending = emptyBatch(columns), emptyBatch(columns)
	for _, key := range node.Keys {
		own := []*expr.Column{key.Column}
		filled := fillKey{FillKey: key, position: positions(columns, own)[0], next: expr.Compile(own, key.Next)}
		if key.Stale != nil {
			filled.stale = expr.Compile(own, key.Stale)
		}
		f.keys = append(f.keys, filled)
	}
	var interpolations []expr.Expr
	for _, item := range node.Interpolate {
		interpolations, f.targets = append(interpolations, item.Expr), append(f.targets, slices.Index(columns, item.Column))
	}
	f.interpolate = expr.Compile(columns, interpolations...)
	account := memory.Account{Budget: x.budget}
	defer account.Close()
	for i, column := range columns {
		f.input.Columns[i] = vector.NewIn(&account, column.Type())
	}
	err := x.run(node.Input, demand{}, func(_ *Worker, batch vector.Batch) error {
		appendBatch(&f.input, batch)
		return nil
	})
	if err != nil {
		return err
	}
	return f.run()
}

func emptyBatch(columns []*expr.Column) (batch vector.Batch) {
	for _, column := range columns {
		batch.Columns = append(batch.Columns, vector.New(column.Type()))
	}
	return batch
}

func appendBatch(builders *vector.Batch, batch vector.Batch) {
	for i, column := range builders.Columns {
		column.(vector.Builder).Append(batch.Columns[i])
	}
	builders.Rows += batch.Rows
}

func (f *filler) run() error {
	for from, first := 0, len(f.prefix) == 0; from < f.input.Rows || first; first = false {
		f.template = nil
		for _, column := range f.node.Columns() {
			f.template = append(f.template, vector.Default(column.Type()))
		}
		for _, at := range f.prefix {
			f.template[at] = f.input.Columns[at].Slice(nil, from, from+1)
		}
		f.previous = slices.Clone(f.template)
		to := f.endOfRun(f.prefix, from, f.input.Rows)
		if err := f.level(0, from, to); err != nil {
			return err
		}
		from = to
	}
	return f.flush()
}

// endOfRun returns the first row from one on that differs from it in some columns.
func (f *filler) endOfRun(columns []int, from, to int) int {
	end := min(from+1, to)
	for end < to && !slices.ContainsFunc(columns, func(at int) bool {
		return vector.Compare(f.input.Columns[at], from, f.input.Columns[at], end, vector.NullsHigh) != 0
	}) {
		end++
	}
	return end
}

// level gives the input rows from one up to another, which agree in the keys before the
// given one, with the gaps in that key filled.
func (f *filler) level(depth, from, to int) (err error) {
	if depth == len(f.keys) {
		return f.copyRows(from, to)
	}
	key := &f.keys[depth]
	var cursor, fresh vector.Vector // the next value to add, and where STALENESS stops that
	if key.From != nil {
		cursor = key.From.Value
	}
	for from < to {
		value, end := f.input.Columns[key.position].Slice(nil, from, from+1), f.endOfRun([]int{key.position}, from, to)
		onGrid := true
		switch {
		case isOrdinary(value):
			if cursor, err = f.addUpTo(depth, cursor, value, fresh); err == nil {
				cursor, onGrid, err = f.pass(key, cursor, value)
			}
			if key.stale != nil && err == nil {
				fresh, err = key.after(key.stale, value)
			}
		case key.To != nil && !key.NullsFirst:
			cursor, err = f.addUpTo(depth, cursor)
		}
		if err != nil {
			return err
		}
		if f.template[key.position] = value; onGrid {
			err = f.level(depth+1, from, end)
		} else {
			err = f.copyRows(from, end)
		}
		if from = end; err != nil {
			return err
		}
	}
	if key.To != nil || fresh != nil {
		_, err = f.addUpTo(depth, cursor, fresh)
	}
	return err
}

// pass moves a cursor, or one that starts at a value, to the first step beyond that value,
// and reports whether a step was on it. ClickHouse fills the later keys only at such values.
func (f *filler) pass(key *fillKey, cursor, value vector.Vector) (_ vector.Vector, onGrid bool, err error) {
	if cursor == nil {
		cursor = value
	}
	for err == nil && cursor != nil && !key.before(value, cursor) && (key.To == nil || key.before(cursor, key.To.Value)) {
		onGrid = !key.before(cursor, value)
		if cursor, err = key.after(key.next, cursor); err == nil {
			err = f.worker.Err()
		}
	}
	return cursor, onGrid, err
}

// isOrdinary reports whether a value is not NULL, NaN or infinite, which no steps lead to.
func isOrdinary(value vector.Vector) bool {
	values, _ := vector.SplitNulls(nil, value)
	number := 0.0
	switch values := values.(type) {
	case *vector.Fixed[float32]:
		number = float64(values.Values[0])
	case *vector.Fixed[float64]:
		number = values.Values[0]
	}
	return !vector.IsNull(value, 0) && !math.IsNaN(number) && !math.IsInf(number, 0)
}

func (k *fillKey) before(a, b vector.Vector) bool {
	order := vector.Compare(a, 0, b, 0, vector.NullsHigh)
	return order != 0 && order < 0 != k.Descending
}

// after returns a value moved on by a step, or nil if the type ends before that.
func (k *fillKey) after(step *expr.Program, value vector.Vector) (vector.Vector, error) {
	moved, err := step.Run(nil, vector.Batch{Columns: []vector.Vector{value}, Rows: 1})
	if err != nil || !k.before(value, moved[0]) {
		return nil, err
	}
	return moved[0], nil
}

// addUpTo adds rows from cursor on that lie before TO and all the limits, and returns the value after them.
func (f *filler) addUpTo(depth int, cursor vector.Vector, limits ...vector.Vector) (_ vector.Vector, err error) {
	key := &f.keys[depth]
	if key.To != nil {
		limits = append(limits, key.To.Value)
	}
	reached := func(limit vector.Vector) bool { return limit != nil && !key.before(cursor, limit) }
	for err == nil && cursor != nil && !slices.ContainsFunc(limits, reached) {
		f.template[key.position] = cursor
		if err = f.addRows(depth + 1); err == nil {
			cursor, err = key.after(key.next, cursor)
		}
	}
	return cursor, err
}

// addRows adds the template, once for each value that the keys from the given one on must have.
func (f *filler) addRows(depth int) error {
	if depth == len(f.keys) {
		return f.addRow()
	}
	key := &f.keys[depth]
	switch {
	case key.From == nil:
		f.template[key.position] = vector.Default(key.Column.Type())
	case key.To == nil:
		f.template[key.position] = key.From.Value
	default:
		_, err := f.addUpTo(depth, key.From.Value)
		return err
	}
	return f.addRows(depth + 1)
}

func (f *filler) addRow() error {
	row := slices.Clone(f.template)
	values, err := f.interpolate.Run(nil, vector.Batch{Columns: f.previous, Rows: 1})
	if err != nil {
		return err
	}
	for i, at := range f.targets {
		row[at] = values[i]
	}
	f.previous = row
	return f.give(vector.Batch{Columns: row, Rows: 1})
}

func (f *filler) copyRows(from, to int) error {
	f.previous = f.input.Slice(nil, to-1, to).Columns
	return f.give(f.input.Slice(nil, from, to))
}

// filledRows is the size of a batch. It is small, since a fill under a LIMIT may have no end.
const filledRows = 1024

func (f *filler) give(rows vector.Batch) error {
	if appendBatch(&f.pending, rows); f.pending.Rows < filledRows {
		return nil
	}
	return f.flush()
}

func (f *filler) flush() error {
	if f.pending.Rows == 0 {
		return nil
	}
	defer f.worker.Arena.Rewind(f.worker.Arena.Mark())
	batch := f.pending
	f.pending = emptyBatch(f.node.Columns())
	if err := f.out(f.worker, batch); err != nil {
		return err
	}
	return f.worker.Err()
}

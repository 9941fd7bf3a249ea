// Package scan reads the rows of a MergeTree table that pass a chain of conditions.
//
// The chain takes a segment of granules through its stages: the mask of deleted rows, each PREWHERE
// step, and the columns of the result. A stage reads a column when it first needs it, and hands on
// only the runs of granules in which a row is still alive. So a frame that no live row needs is
// neither read nor decompressed, and rows are gathered once, at the end.
//
// Every part is shown as the table is defined today, whatever it stores: see partColumns.
//
// Beneath it, final merges rows for FINAL, and check runs CHECK TABLE. It may use index, readpool,
// exec and what those may use, but not the engine, which calls it.
package scan

import (
	"slices"
	"sync/atomic"

	"github.com/mergetree/mergetree/index"
	"github.com/mergetree/mergetree/internal/base/stats"
	"github.com/mergetree/mergetree/internal/base/stats/progress"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/exec/sorting"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/storage/column"
)

// A Request is a scan and what it needs from the query that runs it.
type Request struct {
	Team    *workers.Team
	Env     *function.Env
	Scan    *plan.Scan
	Columns column.Options
	// Temporary, unless nil, holds the indexes that exist only in memory.
	Temporary *index.Temporary
	// Totals receives the count of what was read.
	Totals *Totals
	// Progress is nil unless somebody watches the query.
	Progress *progress.Meter
	Quota    *Quota

	// Threshold, unless nil, says by the values of SortedBy which rows a top-N sort can still use.
	Threshold *sorting.Threshold
	SortedBy  *expr.Column
	// KeyTests may drop the rows that a join would.
	KeyTests []KeyTest
	// Kept is the output's columns whose values the sink will keep.
	Kept []*expr.Column
}

// Totals counts what scans read. The fields are as in stats.Stats.
type Totals struct {
	RowsRead, BytesRead atomic.Int64
	Indexes             []stats.IndexStats
	Lost                []stats.Loss
	// Selected is what the indexes left to read.
	Selected []index.SelectedPart
}

// An input is a column of the table.
type input struct {
	plan.Origin
	typ *types.Type
}

// A computation is expressions over columns of the table.
type computation struct {
	program *expr.Program
	inputs  []input
	// guarded is set if it must not see dead rows: it can fail, or it counts the rows that it sees.
	guarded bool
}

func newComputation(table *plan.Table, list ...expr.Expr) *computation {
	columns := expr.Columns(list...)
	return &computation{
		program: expr.Compile(columns, list...),
		inputs:  inputsOf(table, columns),
		guarded: slices.ContainsFunc(list, func(e expr.Expr) bool { return expr.CanFail(e) || expr.IsVolatile(e) }),
	}
}

func inputsOf(table *plan.Table, columns []*expr.Column) []input {
	inputs := make([]input, len(columns))
	for i, c := range columns {
		origin, ok := table.OriginOf(c)
		if !ok {
			panic("scan: " + c.String() + " is no column of " + table.String())
		}
		inputs[i] = input{origin, c.Type()}
	}
	return inputs
}

// A Job is what the readers of one scan share. It must be closed.
type Job struct {
	Request
	parts   []index.SelectedPart
	outputs []input
	steps   []*computation

	keptStrings []int // places in outputs

	defaults  map[string]*computation // by column, where some part may need one
	overlays  overlays
	firstRows func() []int               // see rowNumbers
	unmatched map[int]*unmatchedGranules // by part, where the condition cache applies
	lookahead *Lookahead                 // may be nil
	reserved  atomic.Int64               // bytes of the budget
}

// NewJob prepares to read the given parts.
func NewJob(request Request, parts []index.SelectedPart) (*Job, error) {
	table := request.Scan.Table
	j := &Job{Request: request, parts: parts, outputs: inputsOf(table, request.Scan.Output), firstRows: rowNumbers(table.Snapshot)}
	j.keptStrings = keptStrings(request)
	if err := j.bindDefaults(j.outputs); err != nil {
		return nil, err
	}
	for _, step := range request.Scan.Steps {
		condition := newComputation(table, step.Condition)
		if err := j.bindDefaults(condition.inputs); err != nil {
			return nil, err
		}
		j.steps = append(j.steps, condition)
	}
	return j, nil
}

// reserve takes memory from the budget until the job is closed.
func (j *Job) reserve(bytes int64) error {
	err := j.Team.Budget.Reserve(bytes)
	if err == nil {
		j.reserved.Add(bytes)
	}
	return err
}

// Close gives back the job's memory. Its readers must be closed first.
func (j *Job) Close() { j.Team.Budget.Release(j.reserved.Load()) }

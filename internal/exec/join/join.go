// Package join pairs the rows of two inputs. The right one is held in memory and indexed
// by its keys; the left one streams past it, in all workers at once.
package join

import (
	"slices"
	"sync/atomic"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/parse"
)

// batchRows is the most pairs that are looked at, or given out, at a time.
const batchRows = 8192

// A Sink takes the joined rows, from several workers at once.
type Sink = func(w *workers.Worker, batch vector.Batch) error

// A Join is one run of a plan.Join: Add all right rows, Build, Probe with all left rows, Finish and Close.
type Join struct {
	node *plan.Join
	team *workers.Team
	out  Sink

	left, right []*expr.Column
	output      []int // positions in left, then right
	residual    *expr.Program
	tested      []int // the positions of the residual's columns

	gathered workers.Local[heldRows]
	// rows holds the right rows, and after them one of defaults for left rows without a match.
	rows    heldRows
	missing uint32
	index   *keyIndex
	used    []atomic.Bool // by right row, if the kind of join asks
	pasted  int
}

// heldRows is copies of rows, charged to the query's budget.
type heldRows struct {
	vector.Batch
	account memory.Account
}

// New prepares a join.
func New(node *plan.Join, team *workers.Team, out Sink) (*Join, error) {
	if node.Kind == parse.FullJoin && node.Strictness != parse.AllMatches || node.Asof != nil && node.KeepsRight() {
		return nil, errs.Unsupported("a FULL join that is not ALL, or an ASOF join that is RIGHT")
	}
	j := &Join{node: node, team: team, out: out, left: node.Left.Columns(), right: node.Right.Columns()}
	both := slices.Concat(j.left, j.right)
	j.output = positions(both, node.Output)
	if node.Residual != nil {
		columns := expr.Columns(node.Residual)
		j.residual, j.tested = expr.Compile(columns, node.Residual), positions(both, columns)
	}
	j.gathered = workers.NewLocal(team, j.newRows)
	return j, nil
}

func positions(all, some []*expr.Column) []int {
	found := make([]int, len(some))
	for i, column := range some {
		found[i] = slices.Index(all, column)
	}
	return found
}

func (j *Join) newRows() *heldRows {
	held := &heldRows{account: memory.Account{Budget: j.team.Budget}}
	for _, column := range j.right {
		held.Columns = append(held.Columns, vector.New(column.Type()))
	}
	return held
}

func (h *heldRows) add(batch vector.Batch) error {
	if h.Rows += batch.Rows; int64(h.Rows) >= notFound {
		return errs.Limit("the right side of a join has more than %d rows", int64(notFound))
	}
	for i, column := range h.Columns {
		column.(vector.Builder).Append(batch.Columns[i])
	}
	return h.account.Resize(h.Bytes())
}

func (h *heldRows) release() {
	h.account.Close()
	h.Batch = vector.Batch{}
}

// Add takes right rows.
func (j *Join) Add(w *workers.Worker, batch vector.Batch) error { return j.gathered.Of(w).add(batch) }

// Build indexes the right rows.
func (j *Join) Build() (err error) {
	first := j.gathered.Of(j.team.Leader())
	j.rows, *first = *first, heldRows{}
	for held := range j.gathered.All() {
		if held.Rows > 0 {
			if err := j.rows.add(held.Batch); err != nil {
				return err
			}
		}
		held.release()
	}
	j.missing = uint32(j.rows.Rows)
	if j.node.KeepsRight() || j.claims() {
		j.used = make([]atomic.Bool, j.rows.Rows)
	}
	if j.index, err = j.buildIndex(); err != nil {
		return err
	}
	for i, column := range j.right {
		j.rows.Columns[i].(vector.Builder).Append(vector.Default(column.Type()))
	}
	return nil
}

// Rows returns the number of right rows, once they are indexed.
func (j *Join) Rows() int { return int(j.missing) }

// KeyValues returns the values that the right rows have in one of the keys.
func (j *Join) KeyValues(key int) vector.Vector {
	return j.rows.Columns[slices.Index(j.right, j.node.Keys[key].Right)].Slice(nil, 0, j.Rows())
}

// Finish gives the right rows that found no match, if the join keeps them.
func (j *Join) Finish() error {
	if !j.node.KeepsRight() {
		return nil
	}
	defaults := vector.Batch{Rows: 1}
	for _, column := range j.left {
		defaults.Columns = append(defaults.Columns, vector.Repeat(vector.Default(column.Type()), 1))
	}
	return j.team.Each(j.team.Size(), (j.Rows()+batchRows-1)/batchRows, func(w *workers.Worker, task int) error {
		right := vector.Alloc[uint32](w.Arena, batchRows)[:0]
		for row := task * batchRows; row < min((task+1)*batchRows, j.Rows()); row++ {
			if !j.used[row].Load() {
				right = append(right, uint32(row))
			}
		}
		return j.emit(w, defaults, pairs{vector.Zeros[uint32](w.Arena, len(right)), right})
	})
}

// Close gives back the join's memory.
func (j *Join) Close() {
	for held := range j.gathered.All() {
		held.release()
	}
	j.rows.release()
	if j.index != nil {
		j.index.close()
	}
}

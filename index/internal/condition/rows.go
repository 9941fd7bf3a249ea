package condition

import (
	"slices"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/expr"
)

// Rows judges rows of which the values of some keys are known, by evaluating the query's own
// functions wherever they use nothing else.
type Rows struct {
	inputs []*expr.Column
	atoms  []*expr.Program
	test   Test[row]
}

// A row is one of those for which the atoms were evaluated.
type row struct {
	results [][]Outcomes // for each atom; nil if it failed
	number  int
}

// NewRows compiles a conjunction for batches that hold the given keys.
func NewRows(keys []Key, conditions []expr.Expr) *Rows {
	r := &Rows{inputs: make([]*expr.Column, len(keys))}
	for i, k := range keys {
		if r.inputs[i] = expr.NewColumn("", expr.Null().Type()); k.Expr != nil {
			r.inputs[i] = expr.ColumnFor(k.Expr)
		}
	}
	r.test = compile(conditions, func(e expr.Expr) Test[row] {
		e = expr.Replace(e, func(sub expr.Expr) expr.Expr {
			if i := slices.IndexFunc(keys, func(k Key) bool { return k.matches(sub) }); i >= 0 {
				return r.inputs[i]
			}
			return nil
		})
		if expr.IsVolatile(e) || !expr.UsesOnly(e, r.inputs) || !e.Type().Bare().IsNative() || looksUnderNulls(e) {
			return Test[row]{}
		}
		atom := len(r.atoms)
		r.atoms = append(r.atoms, expr.Compile(r.inputs, e))
		return Test[row]{func(at row) Verdict {
			if at.results[atom] == nil {
				return unknown
			}
			return exactly(at.results[atom][at.number])
		}, True | False}
	})
	return r
}

func looksUnderNulls(e expr.Expr) (found bool) {
	expr.Walk(e, func(e expr.Expr) bool {
		found = found || expr.CallOf(e, "assumeNotNull") != nil
		return !found
	})
	return found
}

// Helps reports whether the outcomes can ever be ruled out.
func (r *Rows) Helps(wanted Outcomes) bool { return r.test.Helps(wanted) }

// Evaluate returns a function that gives the verdict on each row of a batch.
func (r *Rows) Evaluate(batch vector.Batch) func(row int) Verdict {
	results := make([][]Outcomes, len(r.atoms))
	for i, atom := range r.atoms {
		values, err := atom.Run(nil, batch)
		if err != nil {
			continue // the filter may never come to the row that fails
		}
		_, nulls := vector.SplitNulls(nil, values[0])
		results[i] = make([]Outcomes, batch.Rows)
		for number, holds := range vector.Mask(nil, values[0]) {
			switch {
			case holds != 0:
				results[i][number] = True
			case nulls != nil && nulls[number] != 0:
				results[i][number] = Null
			default:
				results[i][number] = False
			}
		}
	}
	return func(number int) Verdict { return r.test.Judge(row{results, number}) }
}

package scan

import (
	"cmp"
	"slices"

	"github.com/mergetree/mergetree/index"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/storage/part"
)

// A bound is values of the first few keys of Scan.Order that no row of some granules comes before.
// With no keys it says nothing.
type bound struct {
	keys []vector.Vector
	row  int
}

// compare puts first the bound whose rows may come earlier.
func (b bound) compare(other bound, order []plan.SortKey) int {
	for i := range min(len(b.keys), len(other.keys)) {
		if result := vector.Compare(b.keys[i], b.row, other.keys[i], other.row, order[i].Nulls()); result != 0 {
			if order[i].Descending {
				return -result
			}
			return result
		}
	}
	return cmp.Compare(len(b.keys), len(other.keys))
}

// A run is consecutive granules of a part whose bounds never get earlier as they are read.
type run struct {
	part.MarkRange
	part      *index.SelectedPart
	backwards bool            // it is read from its end
	keys      []vector.Vector // columns of the primary index; nil if that says nothing here
	partBound bound           // of the whole part
	taken     int             // granules that have been handed out
}

// bound returns that of the granule which is to be read next.
func (r *run) bound(order []plan.SortKey) bound {
	own := bound{r.keys, r.Begin}
	if r.backwards {
		own.row = r.End
	}
	if own.compare(r.partBound, order) < 0 {
		return r.partBound
	}
	return own
}

// keyOrder says how Scan.Order follows from the primary key.
//
// It may begin at any column of the key. The index bounds a granule by that column if the ones
// before it are the same at both its ends, or if conditions fix them to their values at one end.
type keyOrder struct {
	key       index.Key
	from, to  int // the columns of key that match
	backwards bool
	fixed     *expr.Program // over the index: whether the columns before from are as fixed; or nil
}

func (j *Job) matchKey() (*keyOrder, error) {
	table, order := j.Scan.Table, j.Scan.Order
	bound, err := index.BindKey(table, table.PrimaryKey, j.Env.WriterZone())
	key := bound.Exprs
	from := slices.Index(key, expr.Expr(order[0].Column))
	if from < 0 {
		return nil, err
	}
	descending := table.SortingKey.Descending
	k := &keyOrder{key: bound, from: from, to: from, backwards: order[0].Descending != descending[from]}
	for _, sorted := range order[:min(len(order), len(key)-from)] {
		nullsAgree := !hasNullOrNaN(sorted.Column.Type()) || sorted.Nulls() == vector.NullsHigh
		if key[k.to] != sorted.Column || k.backwards != (sorted.Descending != descending[k.to]) || !nullsAgree {
			break
		}
		k.to++
	}
	if k.to == from {
		return nil, nil
	}
	k.fixed, err = j.fixing(key[:from])
	return k, err
}

func hasNullOrNaN(t *types.Type) bool {
	return t.Contains(func(t *types.Type) bool { return t.IsNullable() || t.IsFloat() })
}

// fixing returns the conditions that leave one value to each of some columns, or nil if one has more.
func (j *Job) fixing(prefix []expr.Expr) (*expr.Program, error) {
	columns, equalities := make([]*expr.Column, len(prefix)), make([]expr.Expr, len(prefix))
	for i, e := range prefix {
		at := slices.IndexFunc(j.Scan.Conditions, func(condition expr.Expr) bool { return fixes(condition, e) })
		if columns[i], _ = e.(*expr.Column); columns[i] == nil || at < 0 {
			return nil, nil
		}
		equalities[i] = j.Scan.Conditions[at]
	}
	all, err := expr.And(j.Env, equalities...)
	if err != nil || expr.CanFail(all) {
		return nil, err
	}
	return expr.Compile(columns, all), nil
}

// fixes reports whether a condition is an equality that only one value of a column satisfies.
func fixes(condition, column expr.Expr) bool {
	args := expr.CallOf(condition, "equals")
	at := slices.Index(args, column)
	if at < 0 {
		return false
	}
	value, constant := args[1-at].(*expr.Const)
	inexact := func(t *types.Type) bool { return t.IsFloat() || t.Kind == types.KindFixedString }
	return constant && !value.Type().Contains(inexact) && !column.Type().Contains((*types.Type).IsFloat)
}

// runs divides the selected granules of a part.
func (j *Job) runs(p *index.SelectedPart, k *keyOrder) (runs []*run, err error) {
	partBound, err := j.partBound(p)
	if err != nil {
		return nil, err
	}
	var keys vector.Batch
	if k != nil {
		if keys, err = j.primaryKeys(p, k.key, k.to); err != nil {
			return nil, err
		}
	}
	if keys.Rows == 0 {
		for _, granules := range p.Ranges {
			runs = append(runs, &run{MarkRange: granules, part: p, partBound: partBound})
		}
		return runs, nil
	}
	for _, granules := range p.Ranges {
		var last *run
		for granule := granules.Begin; granule < granules.End; granule++ {
			bounded, err := k.bounds(keys, granule, granules)
			switch {
			case err != nil:
				return nil, err
			case last == nil, bounded != (last.keys != nil), bounded && !k.samePrefix(keys, k.entry(granule)-1):
				last = &run{MarkRange: part.MarkRange{Begin: granule}, part: p, backwards: k.backwards, partBound: partBound}
				if runs = append(runs, last); bounded {
					last.keys = keys.Columns[k.from:k.to]
				}
			}
			last.End = granule + 1
		}
	}
	return runs, nil
}

// entry returns the row of the index that is at the end of a granule which is read first.
func (k *keyOrder) entry(granule int) int {
	if k.backwards {
		return granule + 1
	}
	return granule
}

// samePrefix reports whether an entry and the next agree in the columns before those that match.
func (k *keyOrder) samePrefix(keys vector.Batch, entry int) bool {
	for _, column := range keys.Columns[:k.from] {
		if entry+1 == keys.Rows || vector.Compare(column, entry, column, entry+1, vector.NullsHigh) != 0 {
			return false
		}
	}
	return true
}

// bounds reports whether the index bounds one of some selected granules.
func (k *keyOrder) bounds(keys vector.Batch, granule int, selected part.MarkRange) (bool, error) {
	entry := k.entry(granule)
	switch {
	case entry == keys.Rows:
		return false, nil
	case k.samePrefix(keys, granule):
		return true, nil
	case k.fixed == nil || granule != selected.Begin && granule != selected.End-1: // fixed values begin and end at the edges
		return false, nil
	}
	mask, err := k.fixed.Mask(nil, keys.Slice(nil, entry, entry+1))
	return err == nil && mask[0] != 0, err
}

// partBound returns the bound that a part has from the range of a column of its partition key.
func (j *Job) partBound(p *index.SelectedPart) (bound, error) {
	first := j.Scan.Order[0]
	extremes, err := j.recordedExtremes(p, inputsOf(j.Scan.Table, []*expr.Column{first.Column})[0])
	switch {
	case extremes == nil:
		return bound{}, err
	case first.Descending:
		return bound{[]vector.Vector{extremes}, 1}, nil
	}
	return bound{[]vector.Vector{extremes}, 0}, nil
}

// primaryKeys returns a part's primary index, or no rows if its first columns cannot be relied on.
func (j *Job) primaryKeys(p *index.SelectedPart, key index.Key, columns int) (vector.Batch, error) {
	if trusted, err := p.TrustsKey(j.Team.Context(), j.Scan.Table.PrimaryKey); !trusted || !j.Env.Settings.PrimaryKey {
		return vector.Batch{}, err
	}
	if columns > key.AnyZone { // a part that was merged across a change of zone is out of order there
		if result, err := key.VerifySample(index.Request{Context: j.Team.Context()}, p.TablePart); result != index.Verified {
			return vector.Batch{}, err
		}
	}
	return index.PrimaryKeys(j.Team.Context(), p.Part, key.Exprs)
}

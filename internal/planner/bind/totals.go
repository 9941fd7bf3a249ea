package bind

import (
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/parse"
)

// totals plans the row of WITH TOTALS as a query of its own: the same aggregates over the
// rows of all groups that pass HAVING, with defaults for the keys.
func (s *scope) totals(main *block, query *Query) (*Query, error) {
	afterHaving := main.having != nil && main.env.Settings.TotalsMode != "before_having"
	if len(main.windows) > 0 || main.numbering != nil || afterHaving && main.sets != nil {
		return nil, errs.Unsupported("WITH TOTALS beside a window function, or beside HAVING and several grouping sets")
	}
	b, err := s.resolveSelect(main.syntax)
	if err != nil {
		return nil, err
	}
	st, err := b.filtered()
	if err != nil {
		return nil, err
	}
	if afterHaving {
		if err := s.keepPassingGroups(st); err != nil {
			return nil, err
		}
	}
	keys := b.keys
	b.keys, b.sets = nil, nil
	if err := b.group(st); err != nil {
		return nil, err
	}
	if b.keys = keys; len(main.sets) > 1 {
		b.sets = [][]int{nil} // to GROUPING this is the set without keys, though not after a plain GROUP BY
	}
	for _, key := range keys {
		b.putKey(st, key, st.column(expr.NewConst(key.Type(), vector.Default(key.Type()))))
	}
	results, err := st.compute(exprsOf(b.selected)...)
	if err != nil {
		return nil, err
	}
	row := &Query{Node: &plan.Project{Unary: st.input(), Output: results, Exprs: expr.List(results)}, Names: query.Names}
	return b.union([]*Query{row}, typesOf(query.Node.Columns()))
}

// keepPassingGroups joins the rows with the keys that pass HAVING.
func (s *scope) keepPassingGroups(rows *stage) error {
	b, err := s.resolveSelect(rows.block.syntax)
	if err != nil {
		return err
	}
	groups, err := b.filtered()
	for _, clause := range []func(*stage) error{b.group, b.buildHaving} {
		if err == nil {
			err = clause(groups)
		}
	}
	if err != nil {
		return err
	}
	left, err := rows.compute(rows.block.keys...)
	if err != nil {
		return err
	}
	right, err := groups.compute(b.keys...)
	if err != nil {
		return err
	}
	join := &plan.Join{Left: rows.node, Right: groups.node, Kind: parse.LeftJoin, Strictness: parse.SemiMatch, Output: slices.Clone(rows.node.Columns())}
	for i := range left {
		join.Keys = append(join.Keys, plan.JoinKey{Left: left[i], Right: right[i], NullSafe: true})
	}
	rows.push(join)
	return nil
}

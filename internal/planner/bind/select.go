package bind

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/parse"
)

// A block is one SELECT: what its clauses resolve to, and what they need on the way.
type block struct {
	*scope
	syntax *parse.Select
	from   relation
	joins  int
	// taken are the names that mean something else without a table's name before them:
	// the elements of ARRAY JOIN, and the keys of a RIGHT JOIN's USING.
	taken []string

	selected                         []named
	prewhere, where, having, qualify expr.Expr
	offsetFromEnd, limitFromEnd      bool // they were negative
	keys                             []expr.Expr
	sets                             [][]int // of GROUPING SETS, ROLLUP or CUBE: positions in keys
	order                            []orderKey
	limitBy                          []expr.Expr
	offset, limit                    uint64

	deferred         map[*expr.Column]deferred
	aggregates       []*aggregateCall
	aggregatesByHash map[uint64][]*aggregateCall
	windows          []*windowCall
	numbering        *windowCall            // for rowNumberInAllBlocks
	unfolded         expr.Map[*expr.Column] // the element of each array that arrayJoin is called with
	elements         []*expr.Column         // the same, in order
	selectedElements int                    // how many of those the result columns have brought
	setNumber        *expr.Column

	expanding   []*alias // being bound, outermost first
	cycles      int      // how often a name has led back to one of those through another
	renamed     map[parse.Expr]string
	unqualified map[string]string // id under users.id, for each name that a clash has lengthened
	formerEnums expr.Map[*types.Type]
	replaced    []named

	slots       map[slotKey]*expr.Slot
	innerTotals bool // a subquery in FROM has WITH TOTALS
}

// rename records that a part of the text goes by another name in those of result columns.
func (b *block) rename(e parse.Expr, name string) {
	if b.renamed == nil {
		b.renamed = make(map[parse.Expr]string)
	}
	b.renamed[e] = name
}

func (s *scope) selectQuery(syntax *parse.Select) (*Query, error) {
	b, err := s.resolveSelect(syntax)
	if err != nil {
		return nil, err
	}
	query, err := b.build()
	if err != nil || !syntax.WithTotals {
		return query, err
	}
	totals, err := s.binder.declaring(func() (*Query, error) { return s.totals(b, query) })
	if err != nil {
		return nil, err
	}
	query.Totals = totals.Node
	return query, nil
}

func (s *scope) newBlock(syntax *parse.Select) (*block, error) {
	b := &block{syntax: syntax, from: noTable{}, deferred: make(map[*expr.Column]deferred)}
	b.scope = &scope{binder: s.binder, env: s.env, parent: s, block: b}
	if len(syntax.Settings) == 0 {
		return b, nil
	}
	env, options := *s.env, *s.env.Settings
	env.Settings, b.env = &options, &env
	if err := s.binder.Set(&options, syntax.Settings); err != nil {
		return nil, err
	}
	// The engine reads these from the statement's settings.
	if whole := s.binder.Env.Settings; options.SessionZone.Name() != whole.SessionZone.Name() || options.FinalPerPartition != whole.FinalPerPartition {
		return nil, errs.Unsupported("session_timezone or do_not_merge_across_partitions_select_final for a subquery alone")
	}
	return b, nil
}

// resolveSelect is the first pass over a SELECT.
func (s *scope) resolveSelect(syntax *parse.Select) (*block, error) {
	b, err := s.newBlock(syntax)
	if err != nil {
		return nil, err
	}
	b.declareAll()
	if err := b.source(syntax.From); err != nil {
		return nil, err
	}
	b.correlates = true
	for _, clause := range []func() error{b.resolveResults, b.resolveGroupBy, b.resolveFilters, b.resolveOrder, b.resolveLimits} {
		if err := clause(); err != nil {
			return nil, err
		}
	}
	return b, nil
}

func (b *block) declareAll() {
	syntax := b.syntax
	b.declare(syntax.Columns...)
	b.declareWith(syntax.With, syntax.Recursive)
	b.declare(syntax.Prewhere, syntax.Where, syntax.Having, syntax.Qualify)
	b.declareSource(syntax.From)
	if group := syntax.GroupBy; group != nil {
		b.declare(slices.Concat(group.Keys, slices.Concat(group.Sets...))...)
	}
	for _, item := range syntax.OrderBy {
		b.declare(item.Expr)
	}
	if syntax.LimitBy != nil {
		b.declare(syntax.LimitBy.Keys...)
	}
	b.joins = countJoins(syntax.From)
}

func countJoins(source parse.Source) int {
	switch source := source.(type) {
	case *parse.Join:
		return countJoins(source.Left) + 1
	case *parse.ArrayJoin:
		return countJoins(source.Source)
	}
	return 0
}

func (b *block) resolveResults() (err error) {
	if b.selected, err = b.results(b.syntax.Columns); err == nil && len(b.selected) == 0 {
		return errors.New("the query selects no column")
	}
	b.selectedElements = len(b.elements)
	if b.env.Settings.MySQL {
		b.nameAsMySQL()
	}
	for _, replaced := range b.replaced {
		b.declareAlias(replaced.name, nil)
		b.aliases[replaced.name].bound = replaced.Expr
	}
	return err
}

func (b *block) resolveFilters() (err error) {
	syntax := b.syntax
	if b.prewhere, err = b.resolvePrewhere(); err != nil {
		return err
	}
	if b.where, err = b.condition(syntax.Where, "WHERE"); err != nil {
		return err
	}
	if b.having, err = b.condition(syntax.Having, "HAVING"); err != nil {
		return err
	}
	b.qualify, err = b.condition(syntax.Qualify, "QUALIFY")
	return err
}

// resolvePrewhere binds PREWHERE against the first table alone, since it acts before any join.
func (b *block) resolvePrewhere() (expr.Expr, error) {
	if b.syntax.Prewhere == nil {
		return nil, nil
	}
	if whole := b.from; b.joins > 0 {
		b.from = whole.tables()[0]
		b.forgetAliases()
		defer func() { b.from = whole; b.forgetAliases() }()
	}
	return b.condition(b.syntax.Prewhere, "PREWHERE")
}

// positional binds a key of GROUP BY, ORDER BY or LIMIT BY, where a number means that result column.
func (b *block) positional(e parse.Expr) ([]expr.Expr, error) {
	if l, ok := b.binder.asWritten(e).(*parse.Literal); ok && l.Kind == parse.Number && b.env.Settings.PositionalArgs {
		if position, err := strconv.Atoi(l.Text); err == nil {
			if position < 0 {
				position += len(b.selected) + 1
			}
			if position < 1 || position > len(b.selected) {
				return nil, fmt.Errorf("position %s is not among the %d result columns", l.Text, len(b.selected))
			}
			return []expr.Expr{b.selected[position-1].Expr}, nil
		}
	}
	return b.list([]parse.Expr{e})
}

// filtered builds FROM, PREWHERE and WHERE.
func (b *block) filtered() (*stage, error) {
	b.tellSamples()
	node, err := b.from.build()
	if err != nil {
		return nil, err
	}
	st := b.newStage(node)
	if b.prewhere != nil {
		if err := b.buildPrewhere(st); err != nil {
			return nil, err
		}
	}
	return st, st.filter(b.where)
}

func (b *block) buildPrewhere(st *stage) error {
	first := b.from.tables()[0]
	_, isStored := first.rows.(*storedRows)
	switch {
	case addPrewhere(first.rows, b.prewhere):
		return nil
	case !isStored && first.name.Table != "" && b.joins == 0: // a materialized view, for one
		return st.filter(b.prewhere)
	}
	return errors.New("PREWHERE takes only the columns of a MergeTree table")
}

// build is the second pass over a SELECT.
func (b *block) build() (*Query, error) {
	if b.innerTotals && !b.isGrouped() {
		return nil, errs.Unsupported("WITH TOTALS in a subquery")
	}
	st, err := b.filtered()
	if err != nil {
		return nil, err
	}
	for _, clause := range []func(*stage) error{b.group, b.buildHaving, b.buildWindows} {
		if err := clause(st); err != nil {
			return nil, err
		}
	}
	if err := st.filter(b.qualify); err != nil {
		return nil, err
	}
	results, err := b.buildResults(st)
	if err != nil {
		return nil, err
	}
	project := &plan.Project{Unary: st.input()}
	for i, result := range results {
		var value expr.Expr = result
		if _, isKey := st.computed.Get(b.selected[i].Expr); !isKey && isInvariant(b.selected[i].Expr) && !b.hasFill() {
			value = b.selected[i].Expr
		}
		project.Output = append(project.Output, expr.NewColumn(b.selected[i].name, value.Type()))
		project.Exprs = append(project.Exprs, value)
	}
	return &Query{Node: project, Names: namesOf(b.selected), Env: b.env}, nil
}

// buildResults computes the result columns, and orders and limits the rows.
func (b *block) buildResults(st *stage) ([]*expr.Column, error) {
	last, err := b.numbersLast()
	if err == nil && last {
		err = b.buildOrderAndLimits(st, nil)
	}
	if err != nil {
		return nil, err
	}
	b.buildNumbering(st)
	results, err := st.compute(exprsOf(b.selected)...)
	if err == nil {
		err = st.unfoldRest()
	}
	if err != nil || last {
		return results, err
	}
	return results, b.buildOrderAndLimits(st, results)
}

func (b *block) buildHaving(st *stage) error { return st.filter(b.having) }

package optimize

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/parse"
)

const (
	// commonNumbers is the magnitude up to which a number is likely a flag or a default,
	// so that an equality with it says little about how many rows pass.
	commonNumbers = 2
	// Unless all conditions move, they may take this share of the queried bytes or,
	// where parts record no sizes, of the queried columns.
	movedBytesShare   = 0.1
	movedColumnsShare = 0.25
)

// A candidate is one conjunct of WHERE.
type candidate struct {
	expr.Expr
	columns  []*expr.Column
	bytes    int64
	good     bool
	obstacle string // why it is not viable
	moved    bool
}

// A prewhere chooses the steps of one scan.
type prewhere struct {
	env        *function.Env
	scan       *plan.Scan
	sizes      *columnSizes
	candidates []*candidate // in the written order
	moved      []*expr.Column
}

// moveToPrewhere turns the conditions above a scan into its steps, cheapest and most
// selective first, so that other columns are read only where some row is left.
func (o *optimizer) moveToPrewhere(root *plan.Node) error {
	chain, scan := chainOverScan(*root)
	if _, isFilter := (*root).(*plan.Filter); !isFilter || scan == nil {
		for _, input := range (*root).Inputs() {
			if err := o.moveToPrewhere(input); err != nil {
				return err
			}
		}
		return nil
	}
	var conditions []expr.Expr
	for _, node := range slices.Backward(chain) {
		conditions = append(conditions, expr.Conjuncts(node.(*plan.Filter).Condition)...)
	}
	if scan.Final || len(scan.Steps) > 0 || slices.ContainsFunc(conditions, expr.IsVolatile) {
		return nil
	}
	p := &prewhere{env: o.env, scan: scan, sizes: newColumnSizes(scan.Table)}
	for _, condition := range conditions {
		p.candidates = append(p.candidates, p.judge(o.ctx, condition))
	}
	p.move(o.ctx)
	*root = scan
	return addFilters(o.env, root, p.leftOver())
}

func (p *prewhere) judge(ctx context.Context, condition expr.Expr) *candidate {
	c := &candidate{Expr: condition, columns: expr.Columns(condition), good: isGood(condition)}
	isHint := false
	expr.Walk(condition, func(e expr.Expr) bool {
		isHint = isHint || expr.CallOf(e, "indexHint") != nil
		return true
	})
	switch {
	case len(c.columns) == 0:
		c.obstacle = "it uses no column"
	case isHint:
		c.obstacle = "it is a hint for the indexes"
	case len(c.columns) >= len(p.scan.Output):
		c.obstacle = "it uses all the queried columns"
	case len(c.columns) == 1 && p.leadsPrimaryKey(c.columns[0]):
		c.obstacle = "it is on the first primary key column alone"
	default:
		c.bytes = p.sizes.of(ctx, c.columns)
	}
	return c
}

func (p *prewhere) leadsPrimaryKey(column *expr.Column) bool {
	key := p.scan.Table.PrimaryKey.Exprs
	if len(key) == 0 {
		return false
	}
	first, ok := key[0].(*parse.Ident)
	return ok && slices.Equal(first.Parts, []string{column.Name})
}

// isGood matches column = number, for a number that is not a common one.
func isGood(condition expr.Expr) bool {
	sides := expr.CallOf(condition, "equals")
	for i, side := range sides {
		_, isColumn := sides[1-i].(*expr.Column)
		if number, ok := side.(*expr.Const); ok && isColumn && number.Type().IsNumber() {
			return magnitude(number) > commonNumbers
		}
	}
	return false
}

func magnitude(number *expr.Const) float64 {
	convert, err := cast.New(number.Type(), types.Float64, cast.Plain, nil)
	if err != nil {
		return 0
	}
	value, err := convert(nil, number.Value)
	if err != nil {
		return 0
	}
	return math.Abs(vector.At[float64](value, 0))
}

// ready returns the viable conditions that may move now. One that can fail waits for all
// that were written before it, since they may be there to keep it from failing.
func (p *prewhere) ready() (ready []*candidate) {
	waiting := false
	for _, c := range p.candidates {
		if !c.moved && c.obstacle == "" && (!waiting || !expr.CanFail(c.Expr)) {
			ready = append(ready, c)
		}
		waiting = waiting || !c.moved
	}
	return ready
}

func byRank(a, b *candidate) int {
	if a.good != b.good {
		if a.good {
			return -1
		}
		return 1
	}
	return cmp.Or(cmp.Compare(a.bytes, b.bytes), cmp.Compare(len(a.columns), len(b.columns)))
}

func (p *prewhere) move(ctx context.Context) {
	for ready := p.ready(); len(ready) > 0; ready = p.ready() {
		best := slices.MinFunc(ready, byRank)
		if len(p.moved) > 0 && !p.env.Settings.MoveAllConditions && p.exceedsShare(ctx, best) {
			return
		}
		p.add(best, p.reason(best))
		leader := len(p.scan.Steps)
		for _, c := range p.candidates {
			sameColumns := len(c.columns) == len(best.columns) && expr.UsesOnly(c.Expr, best.columns)
			if sameColumns && slices.Contains(p.ready(), c) {
				p.add(c, fmt.Sprintf("same columns as step %d", leader))
			}
		}
	}
}

func (p *prewhere) add(c *candidate, reason string) {
	c.moved, p.moved = true, p.with(c)
	p.scan.Steps = append(p.scan.Steps, plan.Step{Condition: c.Expr, Reason: reason})
}

// with returns the moved columns, were c to move too.
func (p *prewhere) with(c *candidate) []*expr.Column {
	return expr.Columns(append(expr.List(p.moved), c.Expr)...)
}

func (p *prewhere) exceedsShare(ctx context.Context, next *candidate) bool {
	moved := p.with(next)
	if queried := p.sizes.of(ctx, p.scan.Output); queried > 0 {
		return float64(p.sizes.of(ctx, moved)) > movedBytesShare*float64(queried)
	}
	return float64(len(moved)) > movedColumnsShare*float64(len(p.scan.Output))
}

func (p *prewhere) reason(c *candidate) string {
	reason := "viable"
	if c.good {
		reason = "good: equal to an uncommon number"
	}
	if c.bytes > 0 {
		reason += fmt.Sprintf(", reads %d bytes", c.bytes)
	}
	if expr.CanFail(c.Expr) {
		reason += ", can fail and so follows what was written before it"
	}
	return reason
}

// leftOver returns the conditions for a filter above the scan. If nothing limits the steps,
// the scan takes even these, last: it can skip them where an index has proved them.
func (p *prewhere) leftOver() (conditions []expr.Expr) {
	for _, c := range p.candidates {
		switch {
		case c.moved:
		case !p.env.Settings.MoveAllConditions:
			conditions = append(conditions, c.Expr)
		default:
			reason := cmp.Or(c.obstacle, "it can fail, and what was written before it stays")
			p.scan.Steps = append(p.scan.Steps, plan.Step{Condition: c.Expr, Reason: reason, Where: true})
		}
	}
	return conditions
}

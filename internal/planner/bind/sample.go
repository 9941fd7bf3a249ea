package bind

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/parse"
)

// A sampling is a table's SAMPLE. A size or an offset above 1 is a number of rows.
type sampling struct {
	size, offset *big.Rat
	factor       *expr.Column // _sample_factor, if the query uses it
	where        []expr.Expr  // the query's conditions, which decide what share a number of rows is
}

// sample keeps the rows whose sampling key lies in a share of its type's range.
func (s *scope) sample(rows rowSource, syntax *parse.Sample) error {
	rows = underlying(rows)
	if union, ok := rows.(*unionRows); ok {
		for _, member := range union.members {
			if err := s.sample(member, syntax); err != nil {
				return err
			}
		}
		return nil
	}
	size, err := s.ratio(syntax.Size)
	if err != nil {
		return err
	}
	offset, err := s.ratio(syntax.Offset)
	if err != nil {
		return err
	}
	one := big.NewRat(1, 1)
	stored, _ := rows.(*storedRows)
	switch whole := size.Sign() == 0 || size.Cmp(one) == 0; {
	case whole && offset.Sign() == 0:
		return nil
	case whole:
		return errors.New("SAMPLE of all rows takes no OFFSET")
	case stored == nil:
		return errs.Unsupported("SAMPLE of anything but a MergeTree table")
	case stored.scan.Table.SampleBy == nil:
		return fmt.Errorf("%s has no SAMPLE BY", stored.scan.Table)
	}
	stored.sampling = &sampling{size: size, offset: offset}
	return nil
}

// ratio reads a number, or the quotient of two, exactly. Nothing is 0.
func (s *scope) ratio(e parse.Expr) (*big.Rat, error) {
	if e == nil {
		return new(big.Rat), nil
	}
	if call, ok := e.(*parse.Call); ok {
		terms, err := each(call.Args, s.ratio)
		if err != nil || terms[1].Sign() == 0 {
			return nil, cmp.Or(err, errors.New("SAMPLE divides by zero"))
		}
		return terms[0].Quo(terms[0], terms[1]), nil
	}
	text, err := s.constant(&parse.Call{Name: "toString", Args: []parse.Expr{e}})
	if err != nil {
		return nil, err
	}
	if text.Type().Bare().IsString() {
		if ratio, ok := new(big.Rat).SetString(string(vector.StringAt(text.Value, 0))); ok && ratio.Sign() >= 0 {
			return ratio, nil
		}
	}
	return nil, fmt.Errorf("SAMPLE takes a number that is not negative, not %s", text)
}

// tellSamples gives the samples of a SELECT its conditions.
func (b *block) tellSamples() {
	for _, t := range b.from.tables() {
		tellSample(t.rows, slices.DeleteFunc([]expr.Expr{b.prewhere, b.where}, func(e expr.Expr) bool { return e == nil }))
	}
}

func tellSample(rows rowSource, where []expr.Expr) {
	switch rows := underlying(rows).(type) {
	case *storedRows:
		if rows.sampling != nil {
			rows.sampling.where = where
		}
	case *unionRows:
		for i, member := range rows.members {
			own := make([]expr.Expr, len(where))
			for j, clause := range where {
				own[j] = expr.Rename(clause, rows.node.Output, rows.branches[i].Exprs)
			}
			tellSample(member, own)
		}
	}
}

// sampled returns the plan of a table with a SAMPLE.
func (r *storedRows) sampled() (plan.Node, error) {
	size, offset, one := r.share(r.sampling.size), r.share(r.sampling.offset), big.NewRat(1, 1)
	if size.Cmp(one) == 0 && offset.Sign() > 0 {
		return nil, errors.New("SAMPLE of all rows takes no OFFSET")
	}
	inRange, err := r.inShare(offset, size)
	if err != nil {
		return nil, err
	}
	r.scan.Sampled = true
	rows := plan.NewFilter(r.scan, inRange)
	if r.sampling.factor == nil {
		return rows, nil
	}
	factor, _ := new(big.Rat).Inv(size).Float64()
	value, err := expr.NewCall(r.env, "materialize", expr.NewConst(types.Float64, vector.Of(factor)))
	project := plan.PassThrough(rows)
	project.Output, project.Exprs = append(project.Output, r.sampling.factor), append(project.Exprs, value)
	return project, err
}

// share turns a number of rows into a share of those that the partition key and the primary key leave.
func (r *storedRows) share(amount *big.Rat) *big.Rat {
	one := big.NewRat(1, 1)
	if amount.Cmp(one) <= 0 {
		return amount
	}
	scan := &plan.Scan{Table: r.scan.Table, Final: r.scan.Final}
	for _, clause := range r.sampling.where {
		for _, condition := range expr.Conjuncts(clause) {
			if expr.UsesOnly(condition, r.scan.Output) {
				scan.Conditions = append(scan.Conditions, condition)
			}
		}
	}
	rows := big.NewRat(int64(r.binder.Statistics.SelectedRows(scan)), 1)
	if amount.Cmp(rows) >= 0 {
		return one
	}
	return rows.Quo(amount, rows)
}

// inShare returns the condition that the sampling key lies in a share of its type's range.
func (r *storedRows) inShare(offset, size *big.Rat) (expr.Expr, error) {
	key, err := r.definition(r.scan.Table.SampleBy)
	if err != nil {
		return nil, err
	}
	t := key.Type().Plain()
	if !t.IsUnsigned() || !t.IsNative() {
		return nil, fmt.Errorf("the sampling key of %s is %s, not an unsigned integer", r.scan.Table, t)
	}
	var conditions []expr.Expr
	for i, share := range []*big.Rat{offset, new(big.Rat).Add(offset, size)} {
		bound := new(big.Int).Lsh(share.Num(), uint(8*t.Width()))
		bound.Quo(bound, share.Denom())
		comparison := []string{"greaterOrEquals", "less"}[i]
		if !bound.IsUint64() {
			comparison = []string{"greater", "lessOrEquals"}[i]
			bound.SetUint64(math.MaxUint64)
		}
		condition, err := expr.NewCall(r.env, comparison, key, expr.NewConst(types.UInt64, vector.Of(bound.Uint64())))
		if err != nil {
			return nil, err
		}
		conditions = append(conditions, condition)
	}
	return expr.And(r.env, conditions...)
}

func (s *sampling) factorColumn() *expr.Column {
	if s.factor == nil {
		s.factor = expr.NewColumn("_sample_factor", types.Float64)
	}
	return s.factor
}

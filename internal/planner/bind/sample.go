package bind

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/parse"
)

// sample keeps the rows whose sampling key lies in a share of its type's range.
func (s *scope) sample(rows rowSource, syntax *parse.Sample) error {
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
	case whole || offset.Cmp(one) > 0:
		return errors.New("SAMPLE takes an OFFSET of at most 1, and only with a share below 1")
	case stored == nil:
		return errs.Unsupported("SAMPLE of anything but a MergeTree table")
	case stored.scan.Table.SampleBy == nil:
		return fmt.Errorf("%s has no SAMPLE BY", stored.scan.Table)
	case size.Cmp(one) < 0:
		return stored.keepShare(offset, size)
	}
	total := new(big.Rat)
	for _, part := range stored.scan.Table.Snapshot.Parts {
		total.Add(total, big.NewRat(int64(part.Rows), 1))
	}
	if size.Cmp(total) < 0 || offset.Sign() > 0 {
		return errs.Unsupported("SAMPLE with a number of rows; give a share, such as 0.1")
	}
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

func (r *storedRows) keepShare(offset, size *big.Rat) error {
	key, err := r.definition(r.scan.Table.SampleBy)
	if err != nil {
		return err
	}
	t := key.Type().Plain()
	if !t.IsUnsigned() || !t.IsNative() {
		return fmt.Errorf("the sampling key of %s is %s, not an unsigned integer", r.scan.Table, t)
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
			return err
		}
		conditions = append(conditions, condition)
	}
	r.sampleFactor, _ = new(big.Rat).Inv(size).Float64()
	r.sampled, err = expr.And(r.env, conditions...)
	return err
}

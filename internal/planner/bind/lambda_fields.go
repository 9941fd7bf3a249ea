package bind

import (
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/parse"
)

// overFields binds a higher-order function of one array of tuples, whose lambda names their fields.
func (s *scope) overFields(name string, lambda *parse.Lambda, tuple *types.Type, args []expr.Expr) (_ expr.Expr, err error) {
	param, fields := expr.NewColumn("fields", tuple), make([]expr.Expr, len(tuple.Elems))
	for i := range fields {
		if fields[i], err = s.apply("tupleElement", param, expr.Unsigned(uint64(i+1))); err != nil {
			return nil, err
		}
	}
	body, err := s.lambdaBody(lambda, fields)
	if err != nil {
		return nil, err
	}
	return s.apply(name, append([]expr.Expr{expr.NewLambda([]*expr.Column{param}, body)}, args...)...)
}

// overPairs binds a higher-order function of a map, whose lambda takes a key and its value as one tuple.
func (s *scope) overPairs(name string, lambda *parse.Lambda, list []*types.Type, pairs expr.Expr) (expr.Expr, error) {
	params := []*expr.Column{expr.NewColumn("key", list[0]), expr.NewColumn("value", list[1])}
	pair, err := s.apply("tuple", expr.List(params)...)
	if err != nil {
		return nil, err
	}
	body, err := s.lambdaBody(lambda, []expr.Expr{pair})
	if err != nil {
		return nil, err
	}
	return s.apply(name, expr.NewLambda(params, body), pairs)
}

package bind

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/aggregate/registry"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/parse"
)

// expr binds an expression that stands for one value.
func (s *scope) expr(e parse.Expr) (expr.Expr, error) {
	defer s.binder.ascend()
	if err := s.binder.descend(); err != nil {
		return nil, err
	}
	switch e := e.(type) {
	case *parse.Literal:
		return literal(e)
	case *parse.Ident:
		found, err := s.ident(e.Parts)
		if len(e.Parts) > 1 && err == nil {
			s.block.rename(e, found.name)
		}
		return found.Expr, err
	case *parse.Aliased:
		return s.aliased(e)
	case *parse.Placeholder:
		return s.placeholder(e)
	case *parse.Call:
		return s.call(e)
	case *parse.Subquery:
		return s.scalarSubquery(e.Query)
	case *parse.Star:
		columns, err := s.star(e)
		if err != nil {
			return nil, err
		}
		if len(columns) == 1 {
			return columns[0].Expr, nil
		}
	}
	return nil, fmt.Errorf("%s cannot stand for one value here", parse.Format(e))
}

// optional binds a clause that may be absent.
func (s *scope) optional(e parse.Expr) (expr.Expr, error) {
	if e == nil {
		return nil, nil
	}
	return s.expr(e)
}

// condition binds the expression of a clause that filters rows, if there is one.
func (s *scope) condition(e parse.Expr, clause string) (expr.Expr, error) {
	bound, err := s.optional(e)
	if err != nil || bound == nil {
		return nil, err
	}
	if t := bound.Type(); !t.Bare().IsInteger() && !t.Bare().IsFloat() && !t.IsNull() {
		return nil, fmt.Errorf("the condition of %s has the type %s; it must be a number", clause, t)
	}
	return bound, nil
}

// list binds expressions of which some, such as *, may stand for several values.
func (s *scope) list(list []parse.Expr) ([]expr.Expr, error) {
	bound := make([]expr.Expr, 0, len(list))
	for _, e := range list {
		several, ok, err := s.several(e)
		if !ok {
			several = make([]named, 1)
			several[0].Expr, err = s.expr(e)
		}
		if err != nil {
			return nil, err
		}
		for _, item := range several {
			bound = append(bound, item.Expr)
		}
	}
	return bound, nil
}

// results is list with the names of result columns.
func (s *scope) results(list []parse.Expr) ([]named, error) {
	var bound []named
	for _, e := range list {
		several, ok, err := s.several(e)
		if !ok {
			var value expr.Expr
			value, err = s.expr(e)
			several = []named{{value, s.columnName(e)}}
		}
		if err != nil {
			return nil, err
		}
		bound = append(bound, several...)
	}
	return bound, nil
}

// several binds e if it is a star or a call of untuple.
func (s *scope) several(e parse.Expr) (columns []named, ok bool, err error) {
	prefix := ""
	if aliased, ok := e.(*parse.Aliased); ok {
		e, prefix = aliased.Expr, aliased.Name
	}
	switch e := e.(type) {
	case *parse.Star:
		if columns, err = s.star(e); s.block.selected == nil { // f(*) is named after the columns
			s.block.rename(e, strings.Join(namesOf(columns), ", "))
		}
		return columns, true, err
	case *parse.Call:
		if e.Name == "untuple" && len(e.Args) == 1 {
			columns, err = s.untuple(e.Args[0], prefix)
			return columns, true, err
		}
	}
	return nil, false, nil
}

func (s *scope) untuple(arg parse.Expr, prefix string) ([]named, error) {
	tuple, err := s.expr(arg)
	if err != nil {
		return nil, err
	}
	t := tuple.Type().Bare()
	for t.Kind == types.KindArray { // whose fields are arrays too
		t = t.Elem()
	}
	if t.Kind != types.KindTuple {
		return nil, fmt.Errorf("untuple takes a tuple, not %s", t)
	}
	fields := make([]named, len(t.Elems))
	for i := range fields {
		field := strconv.Itoa(i + 1)
		if t.Names != nil {
			field = t.Names[i]
		}
		if fields[i].name = prefix + "." + field; prefix == "" {
			fields[i].name = fmt.Sprintf("tupleElement(%s, '%s')", s.columnName(arg), field)
		}
		if fields[i].Expr, err = s.apply("tupleElement", tuple, expr.Unsigned(uint64(i+1))); err != nil {
			return nil, err
		}
	}
	return fields, nil
}

// columnName returns the name of a result column, once e is bound.
func (s *scope) columnName(e parse.Expr) string {
	rename := func(e parse.Expr) (string, bool) {
		name, ok := s.block.renamed[e]
		if aliased, isAliased := e.(*parse.Aliased); isAliased && !ok {
			return aliased.Name, true
		}
		return name, ok
	}
	if name, ok := rename(e); ok {
		return name
	}
	if ident, ok := e.(*parse.Ident); ok {
		return strings.Join(ident.Parts, ".")
	}
	return parse.ColumnNameWith(e, rename)
}

func (s *scope) call(call *parse.Call) (expr.Expr, error) {
	if call.Over != nil {
		return s.windowCall(call)
	}
	if lambda := s.lambda(&parse.Ident{Parts: []string{call.Name}}); lambda != nil && !call.Operator {
		args, err := s.list(call.Args)
		if err != nil {
			return nil, err
		}
		return s.lambdaBody(lambda, args)
	}
	if form := s.specialForm(call); form != nil {
		return form(call)
	}
	def := s.env.Functions.Find(call.Name)
	switch {
	case def == nil && registry.Exists(call.Name):
		return s.aggregateCall(call)
	case def == nil:
		return s.userFunctionCall(call)
	case call.Params != nil || call.Distinct:
		return nil, fmt.Errorf("%s is not an aggregate function", call.Name)
	case len(call.Args) > 0 && s.lambda(call.Args[0]) != nil:
		return s.higherOrder(call, def.LambdaParams)
	case def.Flags&function.OnDictionary != 0:
		return s.dictionaryCall(call)
	case def.LambdaParams != nil:
		if spelled := s.withUserFunction(call); spelled != nil {
			return s.higherOrder(spelled, def.LambdaParams)
		}
	}
	args, err := s.arguments(call)
	if err != nil {
		return nil, err
	}
	if def.Flags&function.Secret != 0 {
		s.hideSecrets(def, call, args)
	}
	if name := def.Name(); name == "array" || name == "if" || name == "multiIf" {
		signLiterals(args)
	}
	if args, err = s.asFormerEnum(def.Name(), args); err != nil {
		return nil, err
	}
	return s.apply(call.Name, args...)
}

// specialForm returns the binder of a call that is no function of its arguments' values.
func (s *scope) specialForm(call *parse.Call) func(*parse.Call) (expr.Expr, error) {
	_, isIn := inFunctions[call.Name]
	switch {
	case isIn && len(call.Args) == 2:
		return s.in
	case call.Name == "exists" && len(call.Args) == 1:
		return s.exists
	case call.Name == "arrayJoin" && len(call.Args) == 1:
		return s.arrayJoinCall
	case call.Name == "rowNumberInAllBlocks" && len(call.Args) == 0:
		return s.rowNumber
	case strings.EqualFold(call.Name, "grouping"):
		return s.grouping
	case slices.ContainsFunc(call.Args, func(arg parse.Expr) bool { return collationOf(arg) != "" }):
		return s.collated
	}
	return nil
}

func typesOf[E expr.Expr](list []E) []*types.Type {
	result := make([]*types.Type, len(list))
	for i, e := range list {
		result[i] = e.Type()
	}
	return result
}

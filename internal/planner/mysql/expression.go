package mysql

import (
	"slices"
	"strconv"
	"strings"

	"github.com/xwb1989/sqlparser"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/parse"
)

var (
	binaryFunctions = map[string]string{
		"=": "equals", "!=": "notEquals", "<": "less", "<=": "lessOrEquals", ">": "greater", ">=": "greaterOrEquals",
		"<=>": "isNotDistinctFrom", "in": "in", "not in": "notIn", "like": "like", "not like": "notLike", "regexp": "match",
		"+": "plus", "-": "minus", "*": "multiply", "/": "divide", "div": "intDiv", "%": "modulo",
		"&": "bitAnd", "|": "bitOr", "^": "bitXor", "<<": "bitShiftLeft", ">>": "bitShiftRight",
	}
	unaryFunctions = map[string]string{"-": "negate", "+": "identity", "!": "not", "~": "bitNot", "binary ": "identity"}
	castTypes      = map[string]string{
		"signed": "Int64", "unsigned": "UInt64", "char": "String", "nchar": "String", "binary": "String", "date": "Date32", "datetime": "DateTime",
	}
)

var null = &parse.Literal{Kind: parse.Null, Text: "NULL"}

func call(name string, args ...parse.Expr) *parse.Call { return &parse.Call{Name: name, Args: args} }
func text(value string) parse.Expr                     { return &parse.Literal{Kind: parse.String, Text: value} }

func (l *lowering) list(list ...sqlparser.Expr) (lowered []parse.Expr) {
	for _, e := range list {
		if e != nil {
			lowered = append(lowered, l.expr(e))
		}
	}
	return lowered
}

// operator looks up the function of an operator.
func (l *lowering) operator(functions map[string]string, operator string, args ...sqlparser.Expr) parse.Expr {
	if functions[operator] == "" {
		l.fail(errNotLowered)
	}
	return call(functions[operator], l.list(args...)...)
}

func (l *lowering) expr(e sqlparser.Expr) parse.Expr {
	defer l.ascend()
	if !l.descend() || e == nil {
		return nil
	}
	switch e := e.(type) {
	case *sqlparser.SQLVal:
		return l.value(e)
	case *sqlparser.NullVal:
		return null
	case sqlparser.BoolVal:
		return &parse.Literal{Kind: parse.Bool, Text: strconv.FormatBool(bool(e))}
	case *sqlparser.ColName:
		return &parse.Ident{Parts: append(l.qualifier(e.Qualifier), l.name(e.Name.String()))}
	case *sqlparser.ParenExpr:
		return l.expr(e.Expr)
	case sqlparser.ValTuple:
		return &parse.Call{Name: "tuple", Args: l.list(e...), Operator: true}
	case *sqlparser.AndExpr, *sqlparser.OrExpr:
		return l.chain(e)
	case *sqlparser.NotExpr:
		return call("not", l.expr(e.Expr))
	case *sqlparser.ComparisonExpr:
		return l.comparison(e)
	case *sqlparser.BinaryExpr:
		return l.operator(binaryFunctions, e.Operator, e.Left, e.Right)
	case *sqlparser.UnaryExpr:
		return l.operator(unaryFunctions, e.Operator, e.Expr)
	case *sqlparser.RangeCond:
		return l.between(e)
	case *sqlparser.IsExpr:
		return l.operator(map[string]string{sqlparser.IsNullStr: "isNull", sqlparser.IsNotNullStr: "isNotNull"}, e.Operator, e.Expr)
	case *sqlparser.Subquery:
		return &parse.Subquery{Query: l.query(e.Select)}
	case *sqlparser.ExistsExpr:
		return call("exists", l.expr(e.Subquery))
	case *sqlparser.CollateExpr:
		return call("collate", l.expr(e.Expr), text(e.Charset))
	case *sqlparser.IntervalExpr:
		if unit, ok := types.ParseUnit(e.Unit); ok {
			return call("toInterval"+unit.String(), l.expr(e.Expr))
		}
	case *sqlparser.CaseExpr:
		return l.cases(e)
	case *sqlparser.ConvertExpr:
		if target := castTypes[strings.ToLower(e.Type.Type)]; target != "" && e.Type.Length == nil {
			return call("CAST", l.expr(e.Expr), text(target))
		}
	case *sqlparser.FuncExpr:
		// Our parser knows the functions whose arguments have a syntax of their own.
		if name := e.Name.Lowered(); e.Qualifier.IsEmpty() && !strings.Contains(name, "date") && !strings.Contains(name, "timestamp") && name != "position" {
			return &parse.Call{Name: e.Name.String(), Args: l.selectList(e.Exprs), Distinct: e.Distinct}
		}
	}
	l.fail(errNotLowered)
	return nil
}

func (l *lowering) value(v *sqlparser.SQLVal) parse.Expr {
	switch v.Type {
	case sqlparser.StrVal:
		return text(string(v.Val))
	case sqlparser.IntVal, sqlparser.FloatVal, sqlparser.HexNum:
		return &parse.Literal{Kind: parse.Number, Text: string(v.Val)}
	}
	ordinal, err := strconv.Atoi(strings.TrimPrefix(string(v.Val), ":v")) // its name for a ?
	if err != nil || v.Type != sqlparser.ValArg {
		l.fail(errNotLowered)
	}
	placeholder := &parse.Placeholder{Kind: parse.Positional, Ordinal: ordinal}
	l.placeholders = append(l.placeholders, placeholder)
	return placeholder
}

// chain makes one call of a AND b AND c, however long, or of the same with OR.
func (l *lowering) chain(e sqlparser.Expr) parse.Expr {
	_, isAnd := e.(*sqlparser.AndExpr)
	var operands []sqlparser.Expr
	for {
		if and, ok := e.(*sqlparser.AndExpr); ok && isAnd {
			e, operands = and.Left, append(operands, and.Right)
		} else if or, ok := e.(*sqlparser.OrExpr); ok && !isAnd {
			e, operands = or.Left, append(operands, or.Right)
		} else {
			break
		}
	}
	operands = append(operands, e)
	slices.Reverse(operands)
	if isAnd {
		return call("and", l.list(operands...)...)
	}
	return call("or", l.list(operands...)...)
}

func (l *lowering) comparison(e *sqlparser.ComparisonExpr) parse.Expr {
	right := e.Right
	if list, ok := right.(sqlparser.ValTuple); ok && len(list) == 1 { // IN (?) may be given a slice
		right = list[0]
	}
	if e.Operator == sqlparser.NotRegexpStr {
		return call("not", call("match", l.list(e.Left, right)...))
	}
	return l.operator(binaryFunctions, e.Operator, e.Left, right, e.Escape)
}

func (l *lowering) between(e *sqlparser.RangeCond) parse.Expr {
	value := l.expr(e.Left)
	within := call("and", call("greaterOrEquals", value, l.expr(e.From)), call("lessOrEquals", value, l.expr(e.To)))
	if e.Operator == sqlparser.NotBetweenStr {
		return call("not", within)
	}
	return within
}

func (l *lowering) cases(e *sqlparser.CaseExpr) parse.Expr {
	lowered := call("multiIf")
	if e.Expr != nil {
		lowered = call("caseWithExpression", l.expr(e.Expr))
	}
	for _, when := range e.Whens {
		lowered.Args = append(lowered.Args, l.list(when.Cond, when.Val)...)
	}
	otherwise := parse.Expr(null)
	if e.Else != nil {
		otherwise = l.expr(e.Else)
	}
	lowered.Args = append(lowered.Args, otherwise)
	return lowered
}

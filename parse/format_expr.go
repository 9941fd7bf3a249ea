package parse

import (
	"strconv"
	"strings"

	"github.com/mergetree/mergetree/internal/base/lex"
)

func (w *printer) expr(e Expr) {
	if w.rename != nil {
		if name, ok := w.rename(e); ok {
			w.write(name)
			return
		}
	}
	switch e := e.(type) {
	case *Literal:
		w.literal(e)
	case *Ident:
		w.path(e.Parts)
	case *Call:
		w.call(e)
	case *Lambda:
		w.lambda(e)
	case *Subquery:
		if w.subqueries++; w.naming {
			w.write("_subquery_", strconv.Itoa(w.subqueries))
		} else {
			w.subquery(e.Query)
		}
	case *Star:
		w.star(e)
	case *Aliased:
		if w.naming {
			w.write(e.Name)
			return
		}
		w.expr(e.Expr)
		w.write(" AS ")
		w.name(e.Name)
	case *Placeholder:
		w.placeholder(e)
	}
}

func (w *printer) path(parts []string) {
	for i, part := range parts {
		w.writeIf(i > 0, ".")
		if w.naming || i > 0 && isJSONStep(part) {
			w.write(part)
		} else {
			w.name(part)
		}
	}
}

// isJSONStep reports whether part is a sign and a quoted name, such as ^`a`.
func isJSONStep(part string) bool {
	if len(part) < 2 || !strings.Contains("^:@", part[:1]) {
		return false
	}
	lexer := lex.New(part[1:])
	return lex.BackQuote(lexer.Next().Text) == part[1:]
}

func (w *printer) placeholder(p *Placeholder) {
	switch p.Kind {
	case Positional:
		w.write("?")
	case Numbered:
		w.write("$", strconv.Itoa(p.Ordinal))
	case Named:
		w.write("@", p.Name)
	case Typed:
		w.write("{", p.Name, ":", p.Type, "}")
	}
}

func (w *printer) lambda(lambda *Lambda) {
	if w.naming {
		w.write("lambda(tuple(", strings.Join(lambda.Params, ", "), "), ")
		w.expr(lambda.Body)
		w.write(")")
		return
	}
	w.writeIf(len(lambda.Params) != 1, "(")
	w.names(lambda.Params)
	w.writeIf(len(lambda.Params) != 1, ")")
	w.write(" -> ")
	w.operand(lambda.Body)
}

// infixSign returns the sign that ClickHouse prints between the arguments, or "".
func infixSign(function string) string {
	for _, pair := range [...][2]string{
		{"plus", "+"}, {"minus", "-"}, {"multiply", "*"}, {"divide", "/"}, {"modulo", "%"},
		{"equals", "="}, {"notEquals", "!="}, {"less", "<"}, {"lessOrEquals", "<="},
		{"greater", ">"}, {"greaterOrEquals", ">="}, {"and", "AND"}, {"or", "OR"},
		{"isNotDistinctFrom", "<=>"}, {"isDistinctFrom", "IS DISTINCT FROM"},
		{"like", "LIKE"}, {"notLike", "NOT LIKE"}, {"ilike", "ILIKE"}, {"notILike", "NOT ILIKE"},
		{"in", "IN"}, {"notIn", "NOT IN"}, {"globalIn", "GLOBAL IN"}, {"globalNotIn", "GLOBAL NOT IN"},
	} {
		if pair[0] == function {
			return pair[1]
		}
	}
	return ""
}

// needsParentheses reports whether e is printed with an operator that a neighbour could split.
func needsParentheses(e Expr) bool {
	switch e := e.(type) {
	case *Aliased, *Lambda:
		return true
	case *Star:
		return e.Transformers != nil
	case *Call:
		switch e.Name {
		case "not", "negate", "isNull", "isNotNull", "arrayElement":
			return e.Operator
		case "tupleElement":
			return isElementByNumber(e)
		}
		return e.Operator && infixSign(e.Name) != ""
	}
	return false
}

// isElementByNumber reports whether a call of tupleElement is printed as t.1.
func isElementByNumber(c *Call) bool {
	if !c.Operator || len(c.Args) != 2 || isLiteral(c.Args[0], Number) || isLiteral(c.Args[0], String) {
		return false
	}
	index, ok := c.Args[1].(*Literal)
	return ok && index.Kind == Number && isDecimal(canonicalNumber(index.Text))
}

func (w *printer) operand(e Expr) { w.enclosed(needsParentheses(e), e) }

func (w *printer) enclosed(enclose bool, e Expr) {
	w.writeIf(enclose, "(")
	w.expr(e)
	w.writeIf(enclose, ")")
}

func (w *printer) bracketed(open string, list []Expr, closing string) {
	w.write(open)
	w.exprs(list)
	w.write(closing)
}

func (w *printer) call(c *Call) {
	brackets := c.Operator || w.naming
	switch {
	case c.Name == "array" && brackets:
		w.bracketed("[", c.Args, "]")
	case c.Name == "tuple" && (w.naming || c.Operator && len(c.Args) > 1):
		w.bracketed("(", c.Args, ")")
	case w.naming || !c.Operator || !w.operator(c):
		w.function(c)
	}
}

// operator writes a call with its sign, if it has one.
func (w *printer) operator(c *Call) bool {
	if sign := infixSign(c.Name); sign != "" {
		w.infix(sign, c.Args)
		return true
	}
	switch c.Name {
	case "not":
		w.write("NOT ")
		w.operand(c.Args[0])
	case "negate":
		w.write("-")
		w.enclosed(needsParentheses(c.Args[0]) || isLiteral(c.Args[0], Number), c.Args[0])
	case "isNull", "isNotNull":
		w.operand(c.Args[0])
		w.write(" IS ")
		w.writeIf(c.Name == "isNotNull", "NOT ")
		w.write("NULL")
	case "arrayElement":
		w.operand(c.Args[0])
		w.bracketed("[", c.Args[1:], "]")
	case "tupleElement":
		if !isElementByNumber(c) {
			return false
		}
		w.operand(c.Args[0])
		w.bracketed(".", c.Args[1:], "")
	default:
		return false
	}
	return true
}

func (w *printer) infix(sign string, args []Expr) {
	w.operand(args[0])
	for i, arg := range args[1:] {
		if i > 0 && strings.HasSuffix(sign, "LIKE") {
			sign = "ESCAPE"
		}
		w.write(" ", sign, " ")
		_, literal := arg.(*Literal)
		_, name := arg.(*Ident)
		w.enclosed(needsParentheses(arg) || (literal || name) && strings.HasSuffix(sign, "IN"), arg)
	}
}

func (w *printer) function(c *Call) {
	name, args := c.Name, c.Args
	if c.Distinct {
		name += "Distinct"
	}
	if w.naming && strings.EqualFold(name, "count") && len(args) == 1 && isPlainStar(args[0]) {
		args = nil
	}
	if w.naming || name == "values" {
		w.write(name)
	} else {
		w.name(name)
	}
	if c.Params != nil {
		w.bracketed("(", c.Params, ")")
	}
	w.write("(")
	w.commas(len(args), func(i int) {
		_, lambda := args[i].(*Lambda)
		w.enclosed(lambda && i > 0 && !w.naming, args[i]) // in f(x, y -> 1), x is a parameter
	})
	w.write(")")
	if !w.naming {
		w.writeIf(c.Nulls == RespectNulls, " RESPECT NULLS")
		w.writeIf(c.Nulls == IgnoreNulls, " IGNORE NULLS")
	}
	if c.Over != nil {
		w.write(" OVER ")
		w.window(c.Over)
	}
}

func (w *printer) window(window *Window) {
	if window.Bare {
		w.name(window.Base)
		return
	}
	w.write("(")
	start := w.Len()
	phrase := func(text string) {
		w.writeIf(w.Len() > start, " ")
		w.write(text)
	}
	if window.Base != "" {
		w.name(window.Base)
	}
	if window.PartitionBy != nil {
		phrase("PARTITION BY ")
		w.exprs(window.PartitionBy)
	}
	if window.OrderBy != nil {
		phrase("ORDER BY ")
		w.commas(len(window.OrderBy), func(i int) { w.orderItem(window.OrderBy[i]) })
	}
	if frame := window.Frame; frame != nil {
		phrase(frameUnits[frame.Unit] + " BETWEEN ")
		w.bound(frame.Start)
		w.write(" AND ")
		w.bound(frame.End)
	}
	w.write(")")
}

func (w *printer) bound(bound Bound) {
	if bound.Offset != nil {
		w.expr(bound.Offset)
	}
	w.write([...]string{"UNBOUNDED PRECEDING", " PRECEDING", "CURRENT ROW", " FOLLOWING", "UNBOUNDED FOLLOWING"}[bound.Kind])
}

func (w *printer) star(star *Star) {
	w.path(star.Qualifier)
	w.writeIf(star.Qualifier != nil, ".")
	switch {
	case star.Pattern != nil:
		w.write("COLUMNS(", lex.QuoteString(*star.Pattern), ")")
	case star.Columns != nil:
		w.write("COLUMNS(")
		w.commas(len(star.Columns), func(i int) { w.expr(star.Columns[i]) })
		w.write(")")
	default:
		w.write("*")
	}
	for _, transformer := range star.Transformers {
		w.transformer(transformer)
	}
}

func (w *printer) transformer(t Transformer) {
	w.write([...]string{" EXCEPT ", " REPLACE ", " APPLY "}[t.Kind])
	w.writeIf(t.Strict, "STRICT ")
	w.write("(")
	if t.Pattern != nil {
		w.write(lex.QuoteString(*t.Pattern))
	}
	w.names(t.Names)
	w.commas(len(t.Replacements), func(i int) {
		w.enclosed(isAliased(t.Replacements[i].Expr), t.Replacements[i].Expr)
		w.write(" AS ")
		w.name(t.Replacements[i].Name)
	})
	if function, ok := t.Function.(*Call); ok {
		if w.name(function.Name); function.Params != nil {
			w.bracketed("(", function.Params, ")")
		}
	} else if t.Function != nil {
		w.expr(t.Function)
	}
	w.write(")")
}

func isAliased(e Expr) bool {
	_, ok := e.(*Aliased)
	return ok
}

package parse

import (
	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/lex"
)

// A level is how tightly an operator binds.
type level uint8

const (
	noLevel level = iota
	lambdaLevel
	ternaryLevel
	orLevel
	andLevel
	notLevel
	isLevel
	betweenLevel
	compareLevel
	concatLevel
	addLevel
	multiplyLevel
	zoneLevel
	negateLevel
	postfixLevel
)

// An operator is what the next tokens do to the expression before them.
type operator struct {
	level    level
	function string // "" if the operator has a grammar of its own
	tokens   int
}

// A span is where an expression began.
type span struct{ pos, repeated int }

func call(name string, args ...Expr) *Call { return &Call{Name: name, Args: args} }
func operation(name string, args ...Expr) *Call {
	return &Call{Name: name, Args: args, Operator: true}
}
func stringLiteral(text string) *Literal { return &Literal{Kind: String, Text: text} }
func numberLiteral(text string) *Literal { return &Literal{Kind: Number, Text: text} }
func nullLiteral() *Literal              { return &Literal{Kind: Null, Text: "NULL"} }
func ident(name string) *Ident           { return &Ident{Parts: []string{name}} }

// expr parses an expression without an alias.
func (p *parser) expr() Expr { return p.above(noLevel) }

// above parses an expression whose operators all bind tighter than floor.
func (p *parser) above(floor level) Expr {
	outer, start := p.enter(), span{p.token.Pos, p.repeated}
	e := p.climb(p.operand(), start, floor)
	p.leave(outer)
	return e
}

// aliased parses an expression that may have AS name, after which operators may go on.
func (p *parser) aliased() Expr {
	outer, start := p.enter(), span{p.token.Pos, p.repeated}
	e := p.climb(p.operand(), start, noLevel)
	for p.word("AS") {
		p.deepen()
		e = p.climb(withAlias(e, p.name("an alias")), start, noLevel)
	}
	p.leave(outer)
	return e
}

// withAlias names e. A second alias replaces the first.
func withAlias(e Expr, name string) *Aliased {
	if inner, ok := e.(*Aliased); ok {
		e = inner.Expr
	}
	return &Aliased{Expr: e, Name: name}
}

// climb applies to left the operators that follow it, while they bind tighter than floor.
func (p *parser) climb(left Expr, start span, floor level) Expr {
	var chain *Call // the last call made here, which AND, OR and || extend
	for op := p.operator(); op.level > floor; op = p.operator() {
		if op.function == "" {
			p.deepen()
			left, chain = p.irregular(op, left, start), nil
			continue
		}
		for range op.tokens {
			p.next()
		}
		flat := op.level == andLevel || op.level == orLevel || op.level == concatLevel
		if flat && chain != nil && chain.Name == op.function {
			chain.Args = append(chain.Args, p.above(op.level))
			continue
		}
		p.deepen()
		if op.level == compareLevel {
			left, chain = p.comparison(op.function, left), nil
			continue
		}
		chain = operation(op.function, left, p.above(op.level))
		left = chain
	}
	return left
}

var signOperators = [...]operator{
	lex.Arrow:        {level: lambdaLevel},
	lex.Question:     {level: ternaryLevel},
	lex.Ternary:      {level: ternaryLevel},
	lex.Equal:        {compareLevel, "equals", 1},
	lex.NotEqual:     {compareLevel, "notEquals", 1},
	lex.Less:         {compareLevel, "less", 1},
	lex.LessEqual:    {compareLevel, "lessOrEquals", 1},
	lex.Greater:      {compareLevel, "greater", 1},
	lex.GreaterEqual: {compareLevel, "greaterOrEquals", 1},
	lex.NotDistinct:  {compareLevel, "isNotDistinctFrom", 1},
	lex.Concat:       {concatLevel, "concat", 1},
	lex.Plus:         {addLevel, "plus", 1},
	lex.Minus:        {addLevel, "minus", 1},
	lex.Star:         {multiplyLevel, "multiply", 1},
	lex.Slash:        {multiplyLevel, "divide", 1},
	lex.Percent:      {multiplyLevel, "modulo", 1},
	lex.LeftBracket:  {level: postfixLevel},
	lex.Dot:          {level: postfixLevel},
	lex.DoubleColon:  {level: postfixLevel},
}

// operator looks at what comes next, and passes nothing.
func (p *parser) operator() operator {
	if p.token.Kind != lex.Word {
		return signOperators[p.token.Kind]
	}
	switch string(p.keyword()) {
	case "OR":
		return operator{orLevel, "or", 1}
	case "AND":
		return operator{andLevel, "and", 1}
	case "IS":
		return operator{level: isLevel}
	case "BETWEEN":
		return operator{level: betweenLevel}
	case "IN":
		if p.inMutation && p.atInPartition() {
			break
		}
		return operator{compareLevel, "in", 1}
	case "LIKE":
		return operator{compareLevel, "like", 1}
	case "ILIKE":
		return operator{compareLevel, "ilike", 1}
	case "REGEXP":
		return operator{compareLevel, "match", 1}
	case "DIV":
		return operator{multiplyLevel, "intDiv", 1}
	case "MOD":
		return operator{multiplyLevel, "modulo", 1}
	case "NOT", "GLOBAL", "AT", "COLLATE":
		return p.phraseOperator()
	}
	return operator{}
}

// phraseOperator is for the words that are operators only before certain others.
func (p *parser) phraseOperator() operator {
	switch first, second := &p.token, p.peek(1); {
	case first.Is("NOT") && second.Is("IN"):
		return operator{compareLevel, "notIn", 2}
	case first.Is("NOT") && second.Is("LIKE"):
		return operator{compareLevel, "notLike", 2}
	case first.Is("NOT") && second.Is("ILIKE"):
		return operator{compareLevel, "notILike", 2}
	case first.Is("NOT") && second.Is("BETWEEN"):
		return operator{level: betweenLevel}
	case first.Is("GLOBAL") && second.Is("IN"):
		return operator{compareLevel, "globalIn", 2}
	case first.Is("GLOBAL") && second.Is("NOT") && p.peek(2).Is("IN"):
		return operator{compareLevel, "globalNotIn", 3}
	case first.Is("AT") && (second.Is("TIME") || second.Is("LOCAL")):
		return operator{level: zoneLevel}
	case first.Is("COLLATE") && second.IsName() && !p.endsExpression(second):
		return operator{level: postfixLevel} // COLLATE 'locale' belongs to ORDER BY
	}
	return operator{}
}

// irregular applies an operator that is more than a sign between two operands.
func (p *parser) irregular(op operator, left Expr, start span) Expr {
	switch op.level {
	case lambdaLevel:
		p.next()
		return &Lambda{Params: p.lambdaParams(left, start.pos), Body: p.expr()}
	case ternaryLevel:
		p.next()
		then := p.above(lambdaLevel)
		p.expect(lex.Colon, `":"`)
		return call("if", left, then, p.above(lambdaLevel))
	case isLevel:
		return p.is(left)
	case betweenLevel:
		return p.between(left, start)
	case zoneLevel:
		if p.word("AT", "LOCAL") {
			return call("toTimeZone", left, call("timeZone"))
		}
		p.expectWord("AT", "TIME", "ZONE")
		return call("toTimeZone", left, p.above(zoneLevel))
	default:
		return p.postfix(left, start)
	}
}

func (p *parser) lambdaParams(left Expr, pos int) []string {
	names, ok := simpleNames(KeyElements(left))
	if !ok {
		p.failAt(pos, "the parameters of a lambda must be names")
	}
	return names
}

// simpleNames returns the names of expressions that are all names without dots.
func simpleNames(list []Expr) (names []string, ok bool) {
	for _, e := range list {
		name, ok := e.(*Ident)
		if !ok || len(name.Parts) != 1 {
			return nil, false
		}
		names = append(names, name.Parts[0])
	}
	return names, true
}

func (p *parser) is(left Expr) Expr {
	p.next()
	null, same, distinct := "isNull", "isNotDistinctFrom", "isDistinctFrom"
	if p.word("NOT") {
		null, same, distinct = "isNotNull", distinct, same
	}
	if p.token.Is("TRUE") || p.token.Is("FALSE") {
		return operation(same, left, p.operand())
	}
	if p.expectOneOf("NULL", "UNKNOWN", "DISTINCT") != "DISTINCT" {
		return operation(null, left)
	}
	p.expectWord("FROM")
	return operation(distinct, left, p.above(isLevel))
}

// between uses left twice. A chain of them doubles at each link, so the growth is bounded.
func (p *parser) between(left Expr, start span) Expr {
	p.repeated += p.previousEnd - start.pos + p.repeated - start.repeated
	if p.repeated > MaxSize {
		panic(failure{errs.Limit("with BETWEEN written out, the SQL has more than %d bytes", MaxSize)})
	}
	negated := p.word("NOT")
	p.next()
	low := p.above(betweenLevel)
	p.expectWord("AND")
	high := p.above(betweenLevel)
	p.deepen()
	if negated {
		return operation("or", operation("less", left, low), operation("greater", left, high))
	}
	return operation("and", operation("greaterOrEquals", left, low), operation("lessOrEquals", left, high))
}

func (p *parser) postfix(left Expr, start span) Expr {
	source := p.textFrom(start.pos)
	switch {
	case p.accept(lex.LeftBracket):
		index := p.aliased()
		p.expect(lex.RightBracket, `"]"`)
		return operation("arrayElement", left, index)
	case p.accept(lex.DoubleColon):
		// The text keeps digits that a Float64 would lose, as in 0.1::Decimal(38, 30).
		if isPlainConstant(left) && source[0] != '+' && (source[0] == '(' || !isLiteral(left, String)) {
			left = stringLiteral(source)
		}
		return call("CAST", left, stringLiteral(p.typeText()))
	case p.word("COLLATE"):
		return operation("collate", left, stringLiteral(p.next()))
	}
	p.next()
	if p.token.Kind == lex.Number {
		return operation("tupleElement", left, numberLiteral(p.number()))
	}
	if p.token.Kind == lex.Star {
		p.unsupported("* after an expression; use untuple")
	}
	return operation("tupleElement", left, stringLiteral(p.name("the name or number of an element")))
}

func isLiteral(e Expr, kind LiteralKind) bool {
	literal, ok := e.(*Literal)
	return ok && literal.Kind == kind
}

// isPlainConstant reports whether e is only finite numbers, strings and brackets.
func isPlainConstant(e Expr) bool {
	switch e := e.(type) {
	case *Literal:
		return e.Kind == String || e.Kind == Number && e.Text != "inf" && e.Text != "-inf" && e.Text != "nan"
	case *Call:
		if !e.Operator || e.Name != "array" && (e.Name != "tuple" || len(e.Args) == 1) {
			return false
		}
		for _, arg := range e.Args {
			if !isPlainConstant(arg) {
				return false
			}
		}
		return true
	}
	return false
}

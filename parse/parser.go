package parse

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/lex"
)

const (
	// MaxDepth bounds the nesting of a tree, so that code which recurses over one cannot
	// overflow the stack.
	MaxDepth = 1000
	// MaxSize bounds the bytes of SQL that are parsed at once.
	MaxSize = 16 << 20
)

// A parser descends recursively. Its methods report an error by panicking with a failure,
// which run turns back into an error.
type parser struct {
	cursor
	source      string
	names       map[string]string
	values      []Expr   // of the placeholders, or nil
	attempts    int      // how many are under way
	rereadBytes int      // by all that have failed
	inMutation  bool     // IN PARTITION ends an expression
	upper       [20]byte // the memory of keyword's result
}

// A cursor is all that changes as the parser advances, so a copy is a point to return to.
type cursor struct {
	lexer          lex.Lexer
	token          lex.Token
	previousEnd    int
	placeholders   []*Placeholder
	tableFunctions []*Call
	positionals    int
	depth          int // of the node that is being parsed
	deepest        int // of any node below it so far
	repeated       int // bytes of source that the tree holds more than once
}

type failure struct{ err error }

func run[T any](sql string, rule func(*parser) T) (T, error) {
	var result, none T
	if len(sql) > MaxSize {
		return none, errs.Limit("the SQL has %d bytes, and at most %d are allowed", len(sql), MaxSize)
	}
	p := &parser{source: sql, cursor: cursor{lexer: lex.New(sql)}}
	err := catch(func() {
		p.next()
		result = rule(p)
		p.expect(lex.EOF, "the end")
	})
	if err != nil {
		return none, err
	}
	return result, nil
}

func catch(work func()) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case failure:
			err = cause.err
		default:
			panic(cause)
		}
	}()
	work()
	return nil
}

// attempt runs rule and, if it meets a syntax error, goes back to where it began.
func (p *parser) attempt(rule func()) bool {
	start := p.cursor
	p.attempts++
	err := catch(rule)
	p.attempts--
	if err == nil {
		return true
	}
	if !errors.Is(err, errAttemptFailed) {
		panic(failure{err})
	}
	// Attempts inside attempts can take exponential time.
	if p.rereadBytes += p.token.End - start.token.Pos + failedAttemptCost; p.rereadBytes > MaxSize {
		panic(failure{errs.Limit("the SQL is too ambiguous; quote the names that are keywords")})
	}
	p.cursor = start
	return false
}

// failedAttemptCost is about how many bytes can be parsed in the time that a panic takes.
const failedAttemptCost = 256

var errAttemptFailed = errors.New("the attempt failed")

func (p *parser) failAt(pos int, format string, args ...any) {
	if p.attempts > 0 {
		panic(failure{errAttemptFailed}) // spares counting the lines
	}
	panic(failure{lex.ErrorAt(p.source, pos, format, args...)})
}

func (p *parser) unsupported(feature string) {
	panic(failure{errs.Unsupported("%s", feature)})
}

// expected fails at the current token.
func (p *parser) expected(what string) {
	found := fmt.Sprintf("%.40q", p.source[p.token.Pos:p.token.End])
	if p.token.Kind == lex.Invalid {
		p.failAt(p.token.Pos, "%s", p.token.Text)
	}
	switch p.token.Kind {
	case lex.EOF:
		found = "the end"
	case lex.String: // which may be a password
		found = "a string"
	default:
	}
	p.failAt(p.token.Pos, "expected %s, found %s", what, found)
}

// enter begins a node one level down. Its result is for leave.
func (p *parser) enter() (outer int) {
	outer = p.deepest
	p.deepest = p.depth
	p.depth++
	p.deepen()
	return outer
}

func (p *parser) leave(outer int) {
	p.depth--
	p.deepest = max(p.deepest, outer)
}

// deepen records that all that was parsed since enter becomes the child of a new node.
// That is how 1 + 1 + 1 grows deep without any recursion.
func (p *parser) deepen() {
	p.deepest++
	p.checkDepth(p.deepest)
}

func (p *parser) checkDepth(depth int) {
	if depth > MaxDepth {
		panic(failure{errs.Limit("the SQL is nested more than %d levels deep", MaxDepth)})
	}
}

// next advances, and returns the text of the token that it passed.
func (p *parser) next() string {
	text := p.token.Text
	p.previousEnd = p.token.End
	p.token = p.lexer.Next()
	return text
}

// peek returns the token n places after the current one.
func (p *parser) peek(n int) *lex.Token {
	token := p.scanAhead(n)
	return &token // stays on the caller's stack, because peek is inlined
}

func (p *parser) scanAhead(n int) lex.Token {
	lexer, token := p.lexer, p.token
	for range n {
		token = lexer.Next()
	}
	return token
}

// textFrom returns the source from pos to the end of the last token passed.
func (p *parser) textFrom(pos int) string { return p.source[pos:max(pos, p.previousEnd)] }

// keyword returns the current token in upper case, if it is a short word, for use in a switch.
func (p *parser) keyword() []byte {
	if p.token.Kind != lex.Word {
		return nil
	}
	return p.toUpper(p.token.Text)
}

func (p *parser) toUpper(word string) []byte {
	if len(word) > len(p.upper) {
		return nil
	}
	for i := range len(word) {
		if p.upper[i] = word[i]; 'a' <= word[i] && word[i] <= 'z' {
			p.upper[i] -= 'a' - 'A'
		}
	}
	return p.upper[:len(word)]
}

// accept passes the current token if it is of the kind.
func (p *parser) accept(kind lex.Kind) bool {
	if p.token.Kind != kind {
		return false
	}
	p.next()
	return true
}

func (p *parser) expect(kind lex.Kind, what string) string {
	if p.token.Kind != kind {
		p.expected(what)
	}
	return p.next()
}

func (p *parser) open()  { p.expect(lex.LeftParen, `"("`) }
func (p *parser) close() { p.expect(lex.RightParen, `")"`) }

// word passes the keywords if all of them come next.
func (p *parser) word(keywords ...string) bool {
	if !p.token.Is(keywords[0]) {
		return false
	}
	for i := 1; i < len(keywords); i++ {
		if !p.peek(i).Is(keywords[i]) {
			return false
		}
	}
	for range keywords {
		p.next()
	}
	return true
}

func (p *parser) expectWord(keywords ...string) {
	for _, keyword := range keywords {
		if !p.word(keyword) {
			p.expected(keyword)
		}
	}
}

// oneOf passes and returns whichever of the keywords comes next, or returns "".
func (p *parser) oneOf(keywords ...string) string {
	at := slices.IndexFunc(keywords, p.token.Is)
	if at < 0 {
		return ""
	}
	p.next()
	return keywords[at]
}

func (p *parser) expectOneOf(keywords ...string) string {
	keyword := p.oneOf(keywords...)
	if keyword == "" {
		p.expected(strings.Join(keywords, " or "))
	}
	return keyword
}

// skipUntil passes tokens until stop holds outside brackets, an unmatched bracket closes or
// the statement ends. It returns their source.
func (p *parser) skipUntil(stop func() bool) string {
	start := p.token.Pos
	for depth := 0; depth > 0 || !stop() && !p.atStatementEnd() && p.token.Kind != lex.RightParen; p.next() {
		switch p.token.Kind {
		case lex.LeftParen, lex.LeftBracket:
			depth++
		case lex.RightParen, lex.RightBracket:
			depth--
		case lex.EOF, lex.Invalid:
			p.expected(`")"`)
		default:
		}
	}
	return p.textFrom(start)
}

func (p *parser) atComma() bool { return p.token.Kind == lex.Comma }

// commaList parses one or more elements.
func commaList[T any](p *parser, element func() T) []T {
	list := []T{element()}
	for p.accept(lex.Comma) {
		list = append(list, element())
	}
	return list
}

// parenList parses none or more elements in parentheses. The result is never nil.
func parenList[T any](p *parser, element func() T) []T {
	p.open()
	list := []T{}
	for p.token.Kind != lex.RightParen {
		if list = append(list, element()); !p.accept(lex.Comma) {
			break
		}
	}
	p.expect(lex.RightParen, `"," or ")"`)
	return list
}

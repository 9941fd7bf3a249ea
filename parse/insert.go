package parse

import (
	"strings"

	"github.com/mergetree/mergetree/internal/base/lex"
)

// insert leaves to write all that it does not know, so that a read-only driver can say so.
func (p *parser) insert() Statement {
	if !p.word("INSERT", "INTO") {
		return p.write("INSERT")
	}
	if !p.peek(1).Is("VALUES") {
		p.prefix("TABLE")
	}
	if p.prefix("FUNCTION") {
		return p.write("INSERT")
	}
	insert := &Insert{Table: p.tableName()}
	if next := p.peek(1); p.token.Kind == lex.LeftParen && !next.Is("SELECT") && !next.Is("WITH") {
		if next.Kind == lex.Star {
			return p.write("INSERT")
		}
		insert.Columns = parenList(p, p.columnName)
	}
	insert.Settings = p.settingsClause()
	switch {
	case p.token.Is("FROM") && p.peek(1).Is("INFILE"):
		return p.write("INSERT")
	case p.atQuery() || p.token.Kind == lex.LeftParen:
		insert.Query = p.query()
	case p.word("VALUES") || p.word("FORMAT", "VALUES"):
		for p.token.Kind == lex.LeftParen {
			insert.Rows = append(insert.Rows, parenList(p, p.value))
			p.accept(lex.Comma)
		}
	case p.word("FORMAT"):
		insert.Format, insert.Data = p.formatAndData()
	}
	return insert
}

// value parses one element of a row after VALUES.
func (p *parser) value() Expr {
	if p.word("DEFAULT") {
		return nil
	}
	return p.expr()
}

// formatAndData takes all that follows the name of a format as data, since it need not be made of tokens.
func (p *parser) formatAndData() (format, data string) {
	if !p.token.IsName() {
		p.expected("the name of a format")
	}
	format, data = p.token.Text, strings.TrimLeft(p.source[p.token.End:], " \t")
	p.previousEnd, p.lexer = len(p.source), lex.New("")
	p.token = lex.Token{Kind: lex.EOF, Pos: len(p.source), End: len(p.source)}
	if strings.HasPrefix(data, ";") && strings.TrimSpace(data) == ";" {
		return format, ""
	}
	return format, strings.TrimPrefix(strings.TrimPrefix(data, "\r"), "\n")
}

package parse

import (
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/lex"
)

// Parse parses one statement, which may end in a semicolon.
// The error is a *lex.SyntaxError, errs.ErrLimit or errs.ErrUnsupported.
func Parse(sql string) (*Parsed, error) { return ParseWithNames(sql, nil) }

// ParseWithNames is Parse with the values of the placeholders of type Identifier: where
// {t:Identifier} is written, the tree has the name names["t"]. One that has no value is the
// name "{t:Identifier}", so Parse is enough to learn which placeholders a statement has.
func ParseWithNames(sql string, names map[string]string) (*Parsed, error) {
	return parseWith(sql, names, nil)
}

// Copy parses the statement again, so that the tree shares nothing. Unless values is nil, it has one
// for each of Placeholders, which takes that one's place.
func (p *Parsed) Copy(values []Expr) (*Parsed, error) { return parseWith(p.Text, p.names, values) }

func parseWith(sql string, names map[string]string, values []Expr) (*Parsed, error) {
	return run(sql, func(p *parser) *Parsed {
		p.names, p.values = names, values
		parsed := p.parsed()
		parsed.names = names
		if p.skipSemicolons(); p.token.Kind != lex.EOF {
			p.expected("one statement only")
		}
		return parsed
	})
}

// writingVerbs begin the statements that write.
var writingVerbs = strings.Fields(`CREATE ATTACH REPLACE INSERT DROP DETACH TRUNCATE RENAME EXCHANGE ALTER DELETE UPDATE OPTIMIZE
	SYSTEM UNDROP GRANT REVOKE KILL BACKUP RESTORE MOVE`)

// SkimWrite returns a statement that writes as a bare Write, whatever follows its first word, or else nil.
func SkimWrite(sql string) *Parsed {
	lexer := lex.New(sql)
	first := lexer.Next()
	at := slices.IndexFunc(writingVerbs, first.Is)
	if at < 0 {
		return nil
	}
	if second, third := lexer.Next(), lexer.Next(); second.Is("TEMPORARY") && third.Is("INDEX") { // which is in memory
		return nil
	}
	return &Parsed{Statement: &Write{writingVerbs[at]}, Text: sql}
}

// Expression parses one expression, which may have an alias.
func Expression(sql string) (Expr, error) { return run(sql, (*parser).aliased) }

// parsed parses a statement up to its semicolon.
func (p *parser) parsed() *Parsed {
	start := p.token.Pos
	parsed := &Parsed{Statement: p.statement()}
	parsed.Settings = p.settingsClause()
	if parsed.Outfile = p.outfile(parsed.Statement); parsed.Outfile != nil {
		parsed.Settings = append(parsed.Settings, p.settingsClause()...)
	}
	if p.word("FORMAT") {
		parsed.Format = p.name("the name of a format")
		parsed.Settings = append(parsed.Settings, p.settingsClause()...)
	}
	if parsed.Outfile == nil && p.token.Is("INTO") && HasRows(parsed.Statement) {
		p.expected("INTO OUTFILE before FORMAT")
	}
	if !p.atStatementEnd() {
		p.expected("the end of the statement")
	}
	parsed.Placeholders, parsed.TableFunctions, parsed.Text = p.placeholders, p.tableFunctions, p.textFrom(start)
	return parsed
}

func (p *parser) atStatementEnd() bool {
	return p.token.Kind == lex.EOF || p.token.Kind == lex.Semicolon
}

func (p *parser) skipSemicolons() {
	for p.token.Kind == lex.Semicolon {
		p.next()
	}
}

// Package script reads SQL of several statements as people save it. The command and the
// writer of fixtures share it, so that a file means the same to both.
package script

import (
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/mergetree/mergetree/internal/base/lex"
	"github.com/mergetree/mergetree/parse"
)

// A Statement is a stretch of a script, without its semicolon.
type Statement struct {
	script     string
	begin, end int
}

// Split cuts a script at its semicolons, and reports whether the last statement has one.
// From a token that makes no sense, such as an open quote, all is one statement.
// An INSERT with data after its FORMAT ends where that does.
func Split(script string) (statements []Statement, ended bool) {
	script = withLineFeeds(script)
	lexer, begin, insert := lex.New(script), -1, insertWatcher{}
	for {
		token := lexer.Next()
		if begin < 0 {
			insert = insertWatcher{}
		}
		switch {
		case insert.namesFormat(token):
			end, next := cutData(token.Text, script[token.End:])
			statements, begin = append(statements, Statement{script, begin, token.End + end}), -1
			lexer.Seek(token.End + next)
		case token.Kind == lex.EOF && begin < 0:
			return statements, true
		case token.Kind == lex.Semicolon && begin >= 0:
			statements, begin = append(statements, Statement{script, begin, token.Pos}), -1
		case token.Kind != lex.Semicolon && begin < 0:
			begin = token.Pos
		}
		if token.Kind == lex.EOF || token.Kind == lex.Invalid {
			return append(statements, Statement{script, begin, len(script)}), token.Kind == lex.Invalid && !isOpen(script[token.Pos:])
		}
	}
}

// isOpen reports whether text that is no token starts a quote or a comment, which more lines may close.
func isOpen(text string) bool { return text == "" || strings.ContainsAny(text[:1], "'\"`/$") }

// Text returns the statement as it is written.
func (s Statement) Text() string { return s.script[s.begin:s.end] }

// Line returns the line on which the statement starts.
func (s Statement) Line() int { return lineAt(s.script, s.begin) }

func lineAt(script string, pos int) int { return 1 + strings.Count(script[:pos], "\n") }

// Parse reads the statement with a dialect's parser. A syntax error has its place in the whole script.
func (s Statement) Parse(parser func(sql string) (*parse.Parsed, error)) (*parse.Parsed, error) {
	parsed, err := parser(s.Text())
	syntax, ok := errors.AsType[*lex.SyntaxError](err)
	if !ok {
		return parsed, err
	}
	moved, before := *syntax, s.script[:s.begin]
	if moved.Line == 1 {
		moved.Column += utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])
	}
	moved.Line += s.Line() - 1
	return nil, &moved
}

package main

import (
	"bytes"
	"encoding/binary"
	"errors"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/mergetree/mergetree/internal/base/lex"
	"github.com/mergetree/mergetree/internal/session"
	"github.com/mergetree/mergetree/parse"
)

// decode returns the text of a file, which a byte order mark may declare to be UTF-8 or UTF-16.
func decode(data []byte) string {
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		if len(data) >= 2 && order.Uint16(data) == '\ufeff' {
			units := make([]uint16, len(data)/2-1)
			for i := range units {
				units[i] = order.Uint16(data[2+2*i:])
			}
			return string(utf16.Decode(units))
		}
	}
	return string(bytes.TrimPrefix(data, []byte("\ufeff")))
}

// A statement is script[begin:end], without its semicolon.
type statement struct {
	script     string
	begin, end int
}

// split cuts a script at its semicolons, and reports whether the last statement has one.
// From a token that makes no sense, such as an open quote, all is one statement.
func split(script string) (statements []statement, ended bool) {
	lexer, begin := lex.New(script), -1
	for {
		token := lexer.Next()
		switch {
		case token.Kind == lex.EOF && begin < 0:
			return statements, true
		case token.Kind == lex.Semicolon && begin >= 0:
			statements, begin = append(statements, statement{script, begin, token.Pos}), -1
		case token.Kind != lex.Semicolon && begin < 0:
			begin = token.Pos
		}
		if token.Kind == lex.EOF || token.Kind == lex.Invalid {
			return append(statements, statement{script, begin, len(script)}), token.Kind == lex.Invalid && !isOpen(script[token.Pos:])
		}
	}
}

// isOpen reports whether text that is no token starts a quote or a comment, which more lines may close.
func isOpen(text string) bool { return text == "" || strings.ContainsAny(text[:1], "'\"`/$") }

// parse reads the statement in the session's dialect. Errors have their place in the whole script.
func (s statement) parse(in *session.Session) (*parse.Parsed, error) {
	parsed, err := in.Parse(s.script[s.begin:s.end])
	syntax, ok := errors.AsType[*lex.SyntaxError](err)
	if !ok {
		return parsed, err
	}
	moved, before := *syntax, s.script[:s.begin]
	if moved.Line == 1 {
		moved.Column += utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])
	}
	moved.Line += strings.Count(before, "\n")
	return nil, &moved
}

// line returns the line on which the statement starts.
func (s statement) line() int { return 1 + strings.Count(s.script[:s.begin], "\n") }

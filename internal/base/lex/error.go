package lex

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// A SyntaxError says where text stops making sense, and why.
type SyntaxError struct {
	Line, Column int // counted from 1; columns count characters
	Message      string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("syntax error at line %d, column %d: %s", e.Line, e.Column, e.Message)
}

// ErrorAt returns a *SyntaxError for the byte at pos in source.
func ErrorAt(source string, pos int, format string, args ...any) error {
	before := strings.TrimPrefix(source[:min(pos, len(source))], byteOrderMark)
	return &SyntaxError{
		Line:    strings.Count(before, "\n") + 1,
		Column:  utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]) + 1,
		Message: fmt.Sprintf(format, args...),
	}
}

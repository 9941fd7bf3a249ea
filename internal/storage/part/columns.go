package part

import (
	"strconv"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/lex"
)

const (
	columnsFile    = "columns.txt"
	substreamsFile = "columns_substreams.txt"
)

// lines reads a text file in which every line ends in a line feed.
type lines struct {
	rest   string
	number int
}

func (l *lines) next() (line string, ok bool) {
	l.number++
	line, l.rest, ok = strings.Cut(l.rest, "\n")
	return line, ok
}

func (l *lines) malformed() error { return errs.Corrupt("line %d is malformed", l.number) }

// counted reads a line that begins with a number of further lines, and returns what follows it.
func (l *lines) counted() (n int, rest string, ok bool) {
	line, ok := l.next()
	digits, rest, _ := strings.Cut(line, " ")
	n, err := strconv.Atoi(digits)
	return n, rest, ok && err == nil && n >= 0 && n <= len(l.rest)/2
}

// header reads the two lines that begin both lists, and returns the number of columns.
func (l *lines) header(first string) (int, error) {
	if line, _ := l.next(); line != first {
		return 0, l.malformed()
	}
	n, rest, ok := l.counted()
	if !ok || rest != "columns:" {
		return 0, l.malformed()
	}
	return n, nil
}

func (l *lines) finish() error {
	if l.number++; l.rest != "" {
		return l.malformed()
	}
	return nil
}

// cutName takes a back-quoted name off the front of text.
func cutName(text string) (name, rest string, ok bool) {
	lexer := lex.New(text)
	token := lexer.Next()
	if token.Kind != lex.QuotedName || text[0] != '`' {
		return "", "", false
	}
	return token.Text, text[token.End:], true
}

// parseColumns reads columns.txt:
//
//	columns format version: 1
//	2 columns:
//	`k` UInt16
//	`t` Tuple(x UInt8, `y z` String)
func parseColumns(text string) ([]*Column, error) {
	l := lines{rest: text}
	n, err := l.header("columns format version: 1")
	if err != nil {
		return nil, err
	}
	var columns []*Column
	for range n {
		line, whole := l.next()
		name, rest, named := cutName(line)
		typeName, typed := strings.CutPrefix(rest, " ")
		if !whole || !named || !typed || typeName == "" {
			return nil, l.malformed()
		}
		// A named Tuple could be spread over several indented lines in some releases.
		for strings.HasPrefix(l.rest, " ") {
			line, _ = l.next()
			typeName += line
		}
		columns = append(columns, &Column{Name: name, TypeName: typeName})
	}
	return columns, l.finish()
}

// parseSubstreams reads columns_substreams.txt, which gives no types:
//
//	columns substreams version: 1
//	1 columns:
//	2 substreams for column `s`:
//	<tab>s.size
//	<tab>s
func parseSubstreams(text string) ([]*Column, error) {
	l := lines{rest: text}
	n, err := l.header("columns substreams version: 1")
	if err != nil {
		return nil, err
	}
	var columns []*Column
	for range n {
		n, rest, counted := l.counted()
		rest, labelled := strings.CutPrefix(rest, "substreams for column ")
		name, rest, _ := cutName(rest)
		if !counted || !labelled || rest != ":" {
			return nil, l.malformed()
		}
		column := &Column{Name: name}
		for range n {
			line, whole := l.next()
			stream, indented := strings.CutPrefix(line, "\t")
			if !whole || !indented {
				return nil, l.malformed()
			}
			column.Streams = append(column.Streams, stream)
		}
		columns = append(columns, column)
	}
	return columns, l.finish()
}

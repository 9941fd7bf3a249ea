package writer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/mergetree/mergetree/internal/base/lex"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/session"
	"github.com/mergetree/mergetree/parse"
	"github.com/mergetree/mergetree/parse/script"
)

// Run carries out a script, up to the first statement that fails. The error gives its line.
func (d *Directory) Run(file string) error {
	text, err := script.Decode(file)
	if err != nil {
		return err
	}
	statements, _ := script.Split(text)
	for _, statement := range statements {
		parsed, err := statement.Parse(parse.Parse)
		if _, placed := errors.AsType[*lex.SyntaxError](err); placed {
			return err
		}
		if err == nil {
			err = d.runStatement(parsed)
		}
		if err != nil {
			return fmt.Errorf("line %d: %s: %w", statement.Line(), excerpt(statement.Text()), err)
		}
	}
	return nil
}

// runStatement drops the rows of a query.
func (d *Directory) runStatement(parsed *parse.Parsed) error {
	discard := func(session.Header) (session.Prepare[struct{}], error) {
		return func(*vector.Arena, vector.Batch) (struct{}, error) { return struct{}{}, nil }, nil
	}
	rows, err := session.Query(context.Background(), d.scripts, session.Statement{Parsed: parsed}, discard)
	if err != nil {
		return err
	}
	defer rows.Close()
	if use, ok := parsed.Statement.(*parse.Use); ok {
		d.used = use.Database
	}
	for err == nil {
		_, err = rows.Next()
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// excerpt stops at the first string, which may be a secret.
func excerpt(statement string) string {
	const most = 60
	statement = strings.TrimSpace(statement)
	line, _, _ := strings.Cut(statement, "\n")
	line, _, _ = strings.Cut(line, "'")
	if short := strings.TrimSpace(fmt.Sprintf("%.*s", most, line)); short != statement {
		return short + " ..."
	}
	return statement
}

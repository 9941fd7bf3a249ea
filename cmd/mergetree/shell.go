package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"time"

	"github.com/peterh/liner"

	"github.com/mergetree/mergetree/internal/base/secret"
	"github.com/mergetree/mergetree/internal/result/output"
	"github.com/mergetree/mergetree/parse/script"
)

const (
	prompt       = "mergetree> "
	continuation = "        -> "
)

// An editor reads lines from a person. *liner.State is one.
type editor interface {
	Prompt(string) (string, error)
	AppendHistory(string)
}

// A shell is a conversation with one database.
type shell struct {
	*app
	db      *database
	format  output.Format
	editor  editor
	history history
	words   completer
}

func (a *app) shell(ctx context.Context, args []string) error {
	flags := flag.NewFlagSet("shell", flag.ContinueOnError)
	formatName := formatFlag(flags)
	a.parameterFlags(flags, args)
	dsn, rest, err := parseArguments(flags, args)
	switch {
	case err != nil:
		return err
	case len(rest) > 0:
		return usageError("only a DSN is expected")
	case !a.typing() || !a.Out.IsTerminal():
		return usageError("the shell needs a terminal, and mergetree query runs scripts")
	}
	db, err := a.openWithProgress(ctx, dsn)
	if err != nil {
		return err
	}
	defer db.close()
	lines := liner.NewLiner()
	defer lines.Close()
	s := &shell{app: a, db: db, format: *formatName, editor: lines, history: findHistory(), words: completer{db: db}}
	lines.SetCtrlCAborts(true)
	lines.SetMultiLineMode(true)
	lines.SetTabCompletionStyle(liner.TabPrints)
	lines.SetWordCompleter(func(line string, at int) (string, []string, string) { return s.words.complete(ctx, line, at) })
	for _, entry := range s.history.load() {
		lines.AppendHistory(entry)
	}
	fmt.Fprintln(a.Out, "End a statement with a semicolon. Type help for the keys, or exit to leave.")
	return s.converse(ctx)
}

func (s *shell) converse(ctx context.Context) error {
	for typed := ""; ; {
		asking := prompt
		if typed != "" {
			asking = continuation
		}
		line, err := s.editor.Prompt(asking)
		word := strings.ToLower(strings.Trim(typed+line, " \t;"))
		switch {
		case errors.Is(err, liner.ErrPromptAborted):
			typed = ""
		case errors.Is(err, io.EOF):
			fmt.Fprintln(s.Out)
			return nil
		case err != nil:
			return err
		case word == "exit" || word == "quit" || word == `\q`:
			return nil
		case word == "help":
			fmt.Fprintln(s.Out, shellKeys)
		default:
			typed += line + "\n"
			if statements, ended := script.Split(typed); ended {
				s.execute(ctx, typed, statements)
				typed = ""
			}
		}
	}
}

// execute runs statements until one fails or Ctrl-C is pressed.
func (s *shell) execute(ctx context.Context, typed string, statements []script.Statement) {
	if len(statements) == 0 {
		return
	}
	entry := oneLine(typed)
	s.editor.AppendHistory(entry)
	if err := s.history.add(secret.Hide(entry)); err != nil {
		s.complain(fmt.Errorf("history will not be kept: %w", err))
		s.history = ""
	}
	s.words.forget() // USE changes them, and so may a running server
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	for _, statement := range statements {
		start := time.Now()
		figures, err := s.show(ctx, s.db, statement, s.standardOutput(s.format))
		switch {
		case err == nil:
			fmt.Fprintf(s.Err, "Read %s rows (%s) in %.3f s.\n\n", quantity(figures.RowsRead), size(figures.BytesRead), time.Since(start).Seconds())
			continue
		case ctx.Err() != nil:
			fmt.Fprintln(s.Err, "Cancelled.")
		default:
			s.complain(err)
		}
		return
	}
}

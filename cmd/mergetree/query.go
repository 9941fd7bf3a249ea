package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/mergetree/mergetree/cmd/mergetree/internal/terminal"
	"github.com/mergetree/mergetree/internal/base/lex"
	"github.com/mergetree/mergetree/internal/base/stats"
	"github.com/mergetree/mergetree/internal/session"
	"github.com/mergetree/mergetree/parse"
	"github.com/mergetree/mergetree/parse/script"
)

func (a *app) query(ctx context.Context, args []string) error {
	flags := flag.NewFlagSet("query", flag.ContinueOnError)
	formatName, file, showStats := formatFlag(flags), flags.String("file", "", ""), flags.Bool("stats", false, "")
	path, overwrite := flags.String("output", "", ""), flags.Bool("overwrite", false, "")
	a.parameterFlags(flags, args)
	dsn, rest, err := parseArguments(flags, args)
	if err != nil {
		return err
	}
	text, err := a.readScript(*file, rest)
	if err != nil {
		return err
	}
	db, err := a.openWithProgress(ctx, dsn)
	if err != nil {
		return err
	}
	defer db.close()
	var total stats.Stats
	run := func(ctx context.Context, to *destination) (err error) {
		total, err = a.runScript(ctx, db, text, to)
		return err
	}
	if *path == "" || *path == "-" {
		err = run(ctx, a.standardOutput(*formatName))
	} else {
		err = a.intoFile(ctx, db, parse.Outfile{Path: *path, Truncate: *overwrite}, *formatName, run)
	}
	if err == nil && *showStats {
		err = json.NewEncoder(a.Err).Encode(total)
	}
	if err == nil && len(total.Lost) > 0 {
		return errIncomplete
	}
	return err
}

func (a *app) typing() bool {
	file, ok := a.in.(*os.File)
	return ok && terminal.Is(file)
}

func (a *app) readScript(file string, args []string) (string, error) {
	var data []byte
	var err error
	switch {
	case len(args) > 1:
		return "", usageError("the SQL must be one argument, so put it in quotes")
	case len(args) == 1 && file != "":
		return "", usageError("there is both SQL and --file")
	case len(args) == 1 && args[0] != "-":
		return args[0], nil
	case file != "" && file != "-":
		data, err = os.ReadFile(file)
	case len(args) == 0 && file == "" && a.typing():
		return "", usageError("SQL is needed, unless you meant mergetree shell")
	default:
		data, err = io.ReadAll(a.in)
	}
	if err != nil {
		return "", err
	}
	return script.Decode(string(data))
}

// runScript runs statements until one fails, and adds up their figures.
func (a *app) runScript(ctx context.Context, db *database, text string, to *destination) (total stats.Stats, err error) {
	statements, _ := script.Split(text)
	if len(statements) == 0 {
		return total, errors.New("there is no statement to run")
	}
	for _, s := range statements {
		figures, err := a.show(ctx, db, s, to)
		if _, placed := errors.AsType[*lex.SyntaxError](err); err != nil && !placed && len(statements) > 1 {
			err = fmt.Errorf("the statement at line %d: %w", s.Line(), err)
		}
		if err != nil {
			return total, err
		}
		total.RowsRead += figures.RowsRead
		total.BytesRead += figures.BytesRead
		total.Requests += figures.Requests
		total.BytesFetched += figures.BytesFetched
		total.PeakMemory = max(total.PeakMemory, figures.PeakMemory)
		total.Indexes = append(total.Indexes, figures.Indexes...)
		stats.Lose(&total, figures.Lost)
	}
	return total, nil
}

// show runs a statement, and writes its result and what salvage lost.
func (a *app) show(ctx context.Context, db *database, s script.Statement, to *destination) (figures stats.Stats, err error) {
	var parsed *parse.Parsed
	if err := db.withSession(func(in *session.Session) error {
		parsed, err = s.Parse(in.Parse)
		return err
	}); err != nil {
		return figures, err
	}
	statement, err := a.statement(parsed)
	if err != nil {
		return figures, err
	}
	run := func(ctx context.Context, to *destination) error {
		defer a.Status("")
		return db.withSession(func(in *session.Session) error {
			figures, err = to.show(a.withProgress(ctx, ""), in, statement)
			return err
		})
	}
	if statement.Outfile == nil {
		err = run(ctx, to)
	} else {
		err = a.intoFile(ctx, db, *statement.Outfile, to.flagged, run)
	}
	a.Out.EndLine()
	a.showLosses(figures.Lost)
	return figures, err
}

func (a *app) showLosses(lost []stats.Loss) {
	for _, loss := range lost {
		if loss.Part == "" {
			fmt.Fprintf(a.Err, "mergetree: lost all of %s: %s\n", loss.Table, loss.Cause)
		} else {
			fmt.Fprintf(a.Err, "mergetree: lost %s of part %s of %s: %s\n", extent(loss), loss.Part, loss.Table, loss.Cause)
		}
	}
}

func extent(loss stats.Loss) string {
	switch {
	case loss.Rows == 0:
		return "an unknown number of rows"
	case loss.Granules == 0:
		return fmt.Sprintf("all %d rows", loss.Rows)
	case loss.Granules == 1:
		return fmt.Sprintf("rows %d-%d (granule %d)", loss.FirstRow, loss.FirstRow+loss.Rows-1, loss.FirstGranule)
	}
	return fmt.Sprintf("rows %d-%d (granules %d-%d)", loss.FirstRow, loss.FirstRow+loss.Rows-1, loss.FirstGranule, loss.FirstGranule+loss.Granules-1)
}

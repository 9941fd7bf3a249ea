package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"syscall"

	"github.com/mergetree/mergetree/cmd/mergetree/internal/outfile"
	"github.com/mergetree/mergetree/cmd/mergetree/internal/terminal"
	"github.com/mergetree/mergetree/internal/base/stats"
	"github.com/mergetree/mergetree/internal/result/format"
	"github.com/mergetree/mergetree/internal/result/output"
	"github.com/mergetree/mergetree/internal/session"
	"github.com/mergetree/mergetree/parse"
)

// A destination is where results go: standard output, a file, or both.
type destination struct {
	out     io.Writer
	screen  *format.Screen // nil unless a person reads out
	file    string         // its name without the extension of its compression, or empty
	flagged output.Format  // by --format, or empty

	holdsResult bool
	closed      bool // by a result that must stand alone
}

// formatFlag refuses an unknown format before any work is done.
func formatFlag(flags *flag.FlagSet) *output.Format {
	f := new(output.Format)
	flags.Func("format", "", func(given string) (err error) {
		*f, err = output.Find(given)
		return err
	})
	return f
}

func (a *app) standardOutput(flagged output.Format) *destination {
	d := &destination{out: a.Out, flagged: flagged}
	if a.Out.IsTerminal() {
		d.screen = &format.Screen{Width: a.Out.Width(), Printable: terminal.Printable}
	}
	return d
}

// format returns that of a statement's result, if the destination can take it.
func (d *destination) format(clause string) (f output.Format, err error) {
	switch name := cmp.Or(clause, string(d.flagged)); {
	case name != "":
		f, err = output.Find(name)
	case d.file != "":
		f, err = output.OfFile(d.file)
	case d.screen != nil:
		f = "PrettyCompact"
	default:
		f = "TSV"
	}
	switch {
	case err != nil:
		return "", err
	case f.IsBinary() && d.screen != nil:
		return "", fmt.Errorf("%s is binary, and would garble the terminal; use --output or INTO OUTFILE, or redirect the output", f)
	case d.closed || f.StandsAlone() && d.holdsResult:
		return "", errors.New("a result in Parquet or Arrow cannot share its output with another; give each INTO OUTFILE")
	}
	return f, nil
}

// show runs a statement, and writes its result if it has one.
func (d *destination) show(ctx context.Context, in *session.Session, statement session.Statement) (figures stats.Stats, err error) {
	var f output.Format
	if parse.HasRows(statement.Statement) {
		if f, err = d.format(statement.Format); err != nil {
			return figures, err
		}
	}
	return in.Show(ctx, statement, func(h session.Header) (session.Writer, error) {
		d.holdsResult, d.closed = true, f.StandsAlone()
		return f.NewWriter(d.screen, d.out, h.Names, h.Types, h.Options)
	})
}

// intoFile runs work with a file as its destination. The file appears only if the work succeeds.
func (a *app) intoFile(ctx context.Context, db *database, clause parse.Outfile, flagged output.Format, work func(context.Context, *destination) error) error {
	compression, inner, err := outfile.ChooseCompression(clause.Path, clause.Compression, clause.Level)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends a run that a pipe blocks
	file, err := outfile.Create(clause.Path, modeOf(clause), compression, func(path string) error { return db.checkOutside(ctx, path) })
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%w; --overwrite replaces that of --output, and TRUNCATE that of INTO OUTFILE", err)
	} else if err != nil {
		return err
	}
	defer file.Discard()
	d := &destination{out: file, file: inner, flagged: flagged, holdsResult: clause.Append}
	if clause.AndStdout {
		d.out, d.screen = io.MultiWriter(file, a.Out), a.standardOutput(flagged).screen
	}
	err = work(ctx, d)
	switch {
	case ctx.Err() != nil:
		return fmt.Errorf("%s was not written: %w", clause.Path, context.Cause(ctx))
	case errors.Is(err, syscall.EPIPE): // which would pass for success
		return fmt.Errorf("%s was not written, since a pipe was closed", clause.Path)
	case err != nil:
		return err
	case !d.holdsResult:
		return fmt.Errorf("%s was not written, since no statement gave it a result", clause.Path)
	}
	return file.Commit()
}

// checkOutside refuses an absolute path without links that lies in the opened place.
func (db *database) checkOutside(ctx context.Context, path string) error {
	return db.withSession(func(in *session.Session) error {
		inside, err := in.Encloses(ctx, path)
		if inside {
			return errors.New("it lies in the data, which is only read")
		}
		return err
	})
}

func modeOf(clause parse.Outfile) outfile.Mode {
	switch {
	case clause.Append:
		return outfile.Append
	case clause.Truncate:
		return outfile.Replace
	}
	return outfile.Keep
}

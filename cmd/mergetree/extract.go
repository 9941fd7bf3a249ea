package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"

	"github.com/mergetree/mergetree/internal/session"
	"github.com/mergetree/mergetree/internal/writer/extract"
)

func (a *app) extract(ctx context.Context, args []string) error {
	dsn, request, err := parseExtract(args)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	db, err := open(ctx, dsn)
	if err != nil {
		return err
	}
	defer db.close()
	request.Watch = func(ctx context.Context, table string) context.Context { return a.withProgress(ctx, table+" ") }
	var report *extract.Report
	err = db.withSession(func(source *session.Session) (err error) {
		defer a.Status("")
		report, err = extract.Run(ctx, source, request)
		return err
	})
	if errors.Is(err, context.Canceled) {
		return fmt.Errorf("interrupted; %s was not made", request.Target)
	}
	if err != nil {
		return err
	}
	return a.showReport(report)
}

func parseExtract(args []string) (dsn string, request extract.Request, err error) {
	flags := flag.NewFlagSet("extract", flag.ContinueOnError)
	appendTo := func(list *[]string) func(string) error {
		return func(value string) error {
			*list = append(*list, value)
			return nil
		}
	}
	flags.Func("where", "", appendTo(&request.Where))
	flags.Func("partition", "", appendTo(&request.Partitions))
	flags.Func("sample-by", "", appendTo(&request.SampleBy))
	flags.Func("sample", "", func(text string) (err error) {
		number, isPercent := strings.CutSuffix(text, "%")
		if request.Sample, err = strconv.ParseFloat(number, 64); isPercent {
			request.Sample /= 100
		}
		if err == nil && request.Sample > 0 && request.Sample <= 1 {
			return nil
		}
		return errors.New("it is a share, such as 0.01 or 1%")
	})
	dsn, rest, err := parseArguments(flags, args)
	switch {
	case err != nil:
	case len(rest) == 0 || rest[0] == "":
		err = usageError("a TARGET is needed, the path of a new directory")
	case len(request.SampleBy) > 0 && request.Sample == 0:
		err = usageError("--sample-by needs --sample")
	default:
		request.Target, request.Names = rest[0], rest[1:]
	}
	return dsn, request, err
}

func (a *app) showReport(report *extract.Report) error {
	a.showNotes(report.Notes)
	a.showLosses(report.Lost)
	for _, t := range report.Tables {
		line := t.Name + ": " + counted(int(t.Rows), "row")
		if parts := t.Copied + t.Rewritten; parts > 0 {
			line += fmt.Sprintf(" in %s, %d copied", counted(parts, "part"), t.Copied)
		}
		fmt.Fprintln(a.Out, line) // the directory is made, whoever listens
	}
	if len(report.Lost) > 0 {
		return errIncomplete
	}
	return nil
}

func (a *app) showNotes(notes []string) {
	for _, note := range notes {
		fmt.Fprintln(a.Err, "mergetree: note:", note)
	}
}

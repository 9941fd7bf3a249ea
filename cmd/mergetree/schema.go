package main

import (
	"context"
	"flag"
	"fmt"

	"github.com/mergetree/mergetree/internal/base/stats"
	"github.com/mergetree/mergetree/internal/session"
	"github.com/mergetree/mergetree/internal/writer/dump"
)

func (a *app) schema(ctx context.Context, args []string) error {
	flags := flag.NewFlagSet("schema", flag.ContinueOnError)
	standalone := flags.Bool("standalone", false, "")
	dsn, names, err := parseArguments(flags, args)
	if err != nil {
		return err
	}
	db, err := open(ctx, dsn)
	if err != nil {
		return err
	}
	defer db.close()
	var schema *dump.Schema
	err = db.withSession(func(source *session.Session) (err error) {
		schema, err = dump.Of(ctx, source, names, *standalone)
		return err
	})
	if err != nil {
		return err
	}
	a.showNotes(schema.Notes)
	for _, fault := range schema.Unreadable {
		a.showLosses([]stats.Loss{{Table: fault.Name, Cause: fault.Err.Error()}})
	}
	if _, err := fmt.Fprint(a.Out, schema.Script()); err != nil || len(schema.Unreadable) == 0 {
		return err
	}
	return errIncomplete
}

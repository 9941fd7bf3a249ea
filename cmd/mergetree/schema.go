package main

import (
	"context"
	"flag"
	"fmt"

	"github.com/mergetree/mergetree/internal/base/settings"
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
	err = db.withSession(func(source *session.Session) error {
		_, err := source.Direct(ctx, func(*settings.Settings) {}, func(d *session.Direct) (err error) {
			if schema, err = dump.Read(d.Context, d.Catalog, d.Env.Database, names); err == nil && *standalone {
				schema.MakeStandalone(d.Context, d.Catalog)
			}
			return err
		})
		return err
	})
	if err != nil {
		return err
	}
	schema.NoteSecrets()
	a.showNotes(schema.Notes)
	for _, fault := range schema.Unreadable {
		a.showLosses([]stats.Loss{{Table: fault.Name, Cause: fault.Err.Error()}})
	}
	if _, err := fmt.Fprint(a.Out, schema.Script()); err != nil || len(schema.Unreadable) == 0 {
		return err
	}
	return errIncomplete
}

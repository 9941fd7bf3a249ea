// Package extract writes some or all of a place's rows into a new data directory.
//
// Each part of the source becomes a part of the same name, so FINAL sees the same versions in the
// same order. One that is wanted whole, and whose files hold just what a query sees, is copied. Any
// other is read as a query reads it and written anew, with indexes of only the rows that it keeps.
// Package dump gives the definitions.
package extract

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/settings"
	"github.com/mergetree/mergetree/internal/base/stats"
	"github.com/mergetree/mergetree/internal/session"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/vfs"
	"github.com/mergetree/mergetree/internal/writer/dump"
	"github.com/mergetree/mergetree/parse"
)

// maxAttempts bounds the retries of a table whose parts a running server keeps replacing.
const maxAttempts = 20

// A Request says what to write, and where.
type Request struct {
	Target string
	// Names are tables and databases. Without any, all are taken.
	Names []string
	// Partitions are ids, or values as system.parts spells them.
	Partitions []string
	// Where are conditions. One that begins with a table's name and a colon holds only for that table.
	Where []string
	// Sample, unless 0, is the share of the keys to take.
	Sample float64
	// SampleBy replace the tables' keys. They name a table as Where do, and the last for a table counts.
	SampleBy []string
	// Watch, unless nil, gives the context for the work on one table.
	Watch func(ctx context.Context, table string) context.Context
}

// A Report says what has been written.
type Report struct {
	Tables []Written
	// Notes say what differs from the source.
	Notes []string
	// Lost is what salvage could not read. A loss without a Part is a whole table.
	Lost []stats.Loss
}

// Written is a table that holds rows.
type Written struct {
	Name string
	Rows int64 // stored ones
	// Copied and Rewritten count parts.
	Copied, Rewritten int
}

type extraction struct {
	Request
	Report
	source  *session.Session
	dir     *directory
	schema  *dump.Schema
	choice  *choice
	server  *server
	salvage bool
}

// Run makes the directory, or leaves nothing.
func Run(ctx context.Context, source *session.Session, request Request) (_ *Report, err error) {
	x := &extraction{Request: request, source: source}
	defer func() {
		if err != nil && x.dir != nil {
			err = errors.Join(err, x.dir.discard())
		}
	}()
	if _, err := source.Direct(ctx, readInOrder, x.prepare); err != nil {
		return nil, err
	}
	var kept []*dump.Object
	for _, o := range x.schema.Objects {
		switch err := x.writeRows(ctx, o); {
		case err == nil:
			kept = append(kept, o)
		case !x.lose(o.String(), err):
			return nil, explain(o.String(), err)
		}
	}
	x.schema.Objects = kept
	if err := x.dir.finish(ctx, x.schema, x.server); err != nil {
		return nil, err
	}
	x.Notes = x.schema.Notes
	return &x.Report, nil
}

// readInOrder has a scan give all its rows as they lie, whatever the DSN or the server's profile says.
func readInOrder(s *settings.Settings) {
	s.MaxThreads, s.Final, s.Projections, s.JoinLargeSets = 1, false, false, false
	s.ReadOverflow, s.TimeOverflow, s.TableFilters = "throw", "throw", settings.Defaults().TableFilters
}

// prepare does all that can fail before a file is written, and then starts the directory.
func (x *extraction) prepare(d *session.Direct) (err error) {
	x.salvage = d.Env.Settings.Salvage
	if x.schema, err = dump.Read(d.Context, d.Catalog, d.Env.Database, x.Names); err != nil {
		return err
	}
	for _, fault := range x.schema.Unreadable {
		if !x.lose(fault.Name, fault.Err) {
			return explain(fault.Name, fault.Err)
		}
	}
	x.leaveOutUnchosenRows()
	for _, o := range x.schema.Objects {
		if !hasRows(o) {
			continue
		}
		if _, err := onlyShard(d.Context, o.Holder); err != nil && !x.mayLose(err) {
			return explain(o.String(), err)
		}
	}
	x.schema.MakeStandalone(d.Context, d.Catalog)
	x.schema.NoteSecrets()
	if len(x.schema.Objects) == 0 {
		return errors.New("there is no table to extract")
	}
	if x.choice, err = newChoice(d, x.Request, x.schema.Objects); err != nil {
		return err
	}
	x.server = x.describeServer(d)
	x.dir, err = newDirectory(d.Context, d.Catalog, x.Target)
	return err
}

// leaveOutUnchosenRows keeps, of what the chosen tables need, only the definitions that hold no rows.
func (x *extraction) leaveOutUnchosenRows() {
	leftOut := map[parse.TableName]bool{}
	x.schema.Objects = slices.DeleteFunc(x.schema.Objects, func(o *dump.Object) bool {
		name := parse.TableName{Database: o.Database, Table: o.Name}
		leftOut[name] = !o.Chosen && hasRows(o)
		return leftOut[name]
	})
	for _, o := range x.schema.Objects {
		for _, needed := range o.Needs {
			if leftOut[needed] {
				x.schema.Note("%s needs %s.%s, which is left out since it was not named", o, needed.Database, needed.Table)
			}
		}
	}
}

func hasRows(o *dump.Object) bool {
	return o.Holder != nil && slices.Contains([]catalog.Kind{catalog.MergeTree, catalog.Log, catalog.Set, catalog.Join}, o.Holder.Kind)
}

func (x *extraction) mayLose(err error) bool {
	return x.salvage && (errors.Is(err, errs.ErrCorrupt) || errors.Is(err, errs.ErrUnsupported) || errors.Is(err, catalog.ErrNotFound))
}

// lose reports whether salvage goes on without a table.
func (x *extraction) lose(table string, cause error) bool {
	if !x.mayLose(cause) {
		return false
	}
	x.Lost = append(x.Lost, stats.Loss{Table: table, Cause: cause.Error()})
	return true
}

// explain names the table, unless the error does, and the way out.
func explain(table string, err error) error {
	if !strings.Contains(err.Error(), " "+table) {
		err = fmt.Errorf("%s: %w", table, err)
	}
	if errors.Is(err, errs.ErrCorrupt) {
		return fmt.Errorf("%w; with ?salvage=1, extract takes what is left", err)
	}
	return err
}

// writeRows starts again if a running server removes a part, but keeps the copies that are still active.
func (x *extraction) writeRows(ctx context.Context, o *dump.Object) (err error) {
	if !hasRows(o) {
		return nil
	}
	if x.Watch != nil {
		ctx = x.Watch(ctx, o.String())
	}
	t := &tableJob{extraction: x, object: o, folder: x.dir.folderOf(o), copied: map[string]bool{}}
	var figures stats.Stats
	for range maxAttempts {
		if figures, err = x.source.Direct(ctx, readInOrder, t.write); !errors.Is(err, vfs.ErrChanged) {
			break
		}
	}
	if err == nil {
		err = t.markFolder()
	}
	if err != nil {
		return errors.Join(err, t.folder.keepOnly(nil))
	}
	x.Tables, x.Lost = append(x.Tables, t.written), append(x.Lost, figures.Lost...)
	if len(figures.Lost) > 0 && o.Holder.Engine.Family != catalog.Plain {
		x.schema.Note("FINAL on %s may give rows that the lost ones replaced or deleted", o)
	}
	return nil
}

// Package place finds the databases, definitions and table directories where ClickHouse left data.
//
// A place is a data directory, a backup, an archive of either, or table and part directories that
// have lost their metadata; docs/storage.md lists them all. The tests of package catalog and of the
// root package open each kind.
package place

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/crypt"
	"github.com/mergetree/mergetree/internal/storage/disks"
	"github.com/mergetree/mergetree/internal/storage/serverconfig"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

const defaultDatabase = "default"

// ErrNotFound is matched by the errors for an unknown table or database.
var ErrNotFound = errors.New("no such table or database")

type notFound struct{ error }

func (notFound) Is(target error) bool { return target == ErrNotFound }

// A Place is an opened path. It is safe for concurrent use.
type Place struct {
	origin
	several []*Place // the path's own and the other shards', if the user named any
	shards  sync.Map // of a BACKUP ON CLUSTER: a *Place for each number

	fallback atomic.Pointer[vfs.Watched[string]]
	server   atomic.Pointer[vfs.Watched[*serverconfig.Config]]
	record   atomic.Pointer[vfs.Watched[record]]
	index    atomic.Pointer[vfs.Watched[*definitionIndex]]
}

// An origin is what the user gave. The places of a cluster's shards share most of it.
type origin struct {
	path           vfs.Path
	disks          *disks.Given
	schema         vfs.Path
	objectDiskPath vfs.Path
	loneTable      string
	onlyShard      string // of a BACKUP ON CLUSTER, if not empty

	system   *vfs.System
	mounts   *mounts
	resolver *resolver
	closed   *atomic.Bool
}

// Open finds out what kind of place config names.
func Open(ctx context.Context, config Config) (*Place, error) {
	p := &Place{origin: origin{disks: disks.NewGiven(), loneTable: config.Table, system: vfs.NewSystem(config.TemporaryBytes), closed: new(atomic.Bool)}}
	p.system.LimitResident(config.ResidentBytes)
	p.mounts, p.resolver = newMounts(p.system), newResolver(p.system, config)
	p.mounts.keys, p.mounts.unwrap = p.disks.Keys, p.unwrapFile
	err := p.resolvePaths(ctx, config)
	if err == nil {
		err = p.addShards(ctx, config.Shards)
	}
	if err == nil {
		_, err = p.detect(ctx, new(vfs.Watch))
	}
	if err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// Keys returns the keys that the user has given or allowed.
func (p *Place) Keys() *crypt.Keys { return p.disks.Keys }

// Close lets go of the archives and backups.
func (p *Place) Close() {
	p.closed.Store(true)
	p.resolver.close() // first, to end a download that holds up the mounts
	p.mounts.close()
	p.system.Close()
}

// Databases returns the names of the databases, sorted.
func (p *Place) Databases(ctx context.Context) ([]string, error) {
	var w vfs.Watch
	layout, err := p.detect(ctx, &w)
	if err != nil {
		return nil, err
	}
	return layout.databases(ctx, &w)
}

// Tables returns the sorted names of a database's tables and views, without reading their
// definitions. An empty name stands for the default database.
func (p *Place) Tables(ctx context.Context, database string) (names []string, err error) {
	if database == "" {
		if database, err = p.DefaultDatabase(ctx); err != nil {
			return nil, err
		}
	}
	var w vfs.Watch
	layout, err := p.detect(ctx, &w)
	if err != nil {
		return nil, err
	}
	if err := checkDatabase(ctx, layout, database); err != nil {
		return nil, err
	}
	return layout.tables(ctx, database, &w)
}

func checkDatabase(ctx context.Context, layout layout, database string) error {
	known, err := layout.databases(ctx, new(vfs.Watch))
	if err == nil && !slices.Contains(known, database) && database != defaultDatabase {
		return notFound{errs.Unknown("database", database, known)}
	}
	return err
}

// Locate returns what a table is built from, and adds to w the files that this depends on.
func (p *Place) Locate(ctx context.Context, key Key, w *vfs.Watch) (TableSpec, error) {
	layout, err := p.detect(ctx, w)
	if err != nil {
		return TableSpec{}, err
	}
	spec, found, err := layout.locate(ctx, key, w)
	if err == nil && !found {
		err = unknownTable(ctx, layout, key)
	}
	return spec, err
}

func unknownTable(ctx context.Context, layout layout, key Key) error {
	if err := checkDatabase(ctx, layout, key.Database); err != nil {
		return err
	}
	var w vfs.Watch
	known, err := layout.tables(ctx, key.Database, &w)
	if err != nil {
		return err
	}
	err = errs.Unknown("table", key.Name, known)
	if hint := layout.hint(ctx, key); hint != "" {
		return notFound{fmt.Errorf("%w (%s)", err, hint)}
	}
	databases, _ := layout.databases(ctx, &w) // checkDatabase has reported any failure
	for _, database := range databases {
		if tables, _ := layout.tables(ctx, database, &w); slices.Contains(tables, key.Name) {
			return notFound{fmt.Errorf("unknown table %q in database %q; database %q has one", key.Name, key.Database, database)}
		}
	}
	return notFound{err}
}

// keep stores a result, unless an interruption may have left it incomplete.
func keep[T any](ctx context.Context, in *atomic.Pointer[vfs.Watched[T]], result *vfs.Watched[T]) {
	if ctx.Err() == nil {
		in.Store(result)
	}
}

// Slow reports whether the opened path lies in a store.
func (p *Place) Slow() bool { return p.path.Slow() }

// PreloadDefinitions has a store send the definitions of many tables side by side.
func (p *Place) PreloadDefinitions(ctx context.Context, keys []Key) {
	layout, _ := p.detect(ctx, new(vfs.Watch)) // the look-ups report any failure
	if d, ok := layout.(*dataDirectory); ok {
		d.preloadDefinitions(ctx, keys)
	}
}

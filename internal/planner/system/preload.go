package system

import (
	"context"
	"slices"
	"sync"

	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/place"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// Rows are worked out one after another. This file keeps each from waiting for a store in its turn.

// loadTogether has the first need of a definition, or of a table's parts, load those of all tables side by side.
func (t Tables) loadTogether(tables []*table) {
	keys, snapshots := make([]place.Key, len(tables)), make([]func() (*catalog.Snapshot, error), len(tables))
	definitions := sync.OnceFunc(func() { t.Catalog.PreloadDefinitions(t.Context, keys) })
	parts := sync.OnceFunc(func() { vfs.Preload(t.Context, len(tables), func(i int) { _, _ = snapshots[i]() }) })
	for i, row := range tables {
		keys[i], snapshots[i] = place.Key{Database: row.database, Name: row.name}, row.snapshot
		row.beforeLookUp = definitions
		row.snapshot = func() (*catalog.Snapshot, error) {
			parts()
			return snapshots[i]()
		}
	}
}

// A preloader reads something of all parts of some tables side by side. A nil one does nothing.
type preloader struct {
	ctx    context.Context
	tables []*table
	begun  sync.Map // by kind
}

// preload calls load for each part that is in a store, unless it has been asked for that kind before.
func (l *preloader) preload(kind string, load func(*catalog.TablePart)) {
	if l == nil {
		return
	}
	if _, begun := l.begun.LoadOrStore(kind, true); begun {
		return
	}
	var parts []*catalog.TablePart
	for _, t := range l.tables {
		parts = append(parts, t.parts()...)
	}
	parts = slices.DeleteFunc(parts, func(p *catalog.TablePart) bool { return !p.Dir.Slow() })
	vfs.Preload(l.ctx, len(parts), func(i int) { load(parts[i]) })
}

package place

import (
	"context"
	"errors"
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// DefaultDatabase returns the one that the server was given, or else the only database that has
// tables, not counting ClickHouse's own, or else "default".
func (p *Place) DefaultDatabase(ctx context.Context) (string, error) {
	if known := p.fallback.Load(); known != nil && known.Watch.Holds(ctx) && !p.closed.Load() {
		return known.Value, nil
	}
	var w vfs.Watch
	layout, err := p.detect(ctx, &w)
	if err != nil {
		return "", err
	}
	name, err := p.chooseDatabase(ctx, layout, &w)
	if err == nil {
		keep(ctx, &p.fallback, &vfs.Watched[string]{Value: name, Watch: w})
	}
	return name, err
}

func (p *Place) chooseDatabase(ctx context.Context, layout layout, w *vfs.Watch) (string, error) {
	if name := layout.preferred(); name != "" {
		return name, nil
	}
	databases, tables := layout.databases, layout.tables
	if d, ok := layout.(*dataDirectory); ok { // parts that were left without a definition do not count
		databases, tables = d.definedDatabases, d.definedTables
	}
	names, err := databases(ctx, w)
	if err != nil {
		return "", err
	}
	if home := layout.home(); home != (vfs.Path{}) {
		// The stock configuration states "default", which says nothing about where the tables are.
		if name := p.recordIn(ctx, home, w).DefaultDatabase; name != defaultDatabase && slices.Contains(names, name) {
			return name, nil
		}
	}
	names = slices.DeleteFunc(names, isSystemDatabase)
	if len(names) == 1 {
		return names[0], nil
	}
	// A database that cannot be listed may have tables, and must not block the others.
	hasTables := func(name string) bool {
		listed, err := tables(ctx, name, w)
		return len(listed) > 0 || err != nil && !errors.Is(err, errs.ErrUnsupported)
	}
	if slices.Contains(names, defaultDatabase) && hasTables(defaultDatabase) {
		return defaultDatabase, nil
	}
	if names = slices.DeleteFunc(names, func(name string) bool { return !hasTables(name) }); len(names) == 1 {
		return names[0], nil
	}
	return defaultDatabase, nil
}

func isSystemDatabase(name string) bool {
	return name == "system" || name == "information_schema" || name == "INFORMATION_SCHEMA"
}

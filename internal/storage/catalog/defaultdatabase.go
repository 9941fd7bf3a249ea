package catalog

import (
	"errors"
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// DefaultDatabase returns the one that the server was given, or else the only database that has
// tables, not counting ClickHouse's own, or else "default".
func (c *Catalog) DefaultDatabase() (string, error) {
	if known := c.fallback.Load(); known != nil && known.watch.holds() && !c.closed.Load() {
		return known.value, nil
	}
	var w watch
	place, err := c.detect(&w)
	if err != nil {
		return "", err
	}
	name, err := c.chooseDatabase(place, &w)
	if err == nil {
		c.fallback.Store(&watched[string]{name, w})
	}
	return name, err
}

func (c *Catalog) chooseDatabase(place place, w *watch) (string, error) {
	if name := place.preferred(); name != "" {
		return name, nil
	}
	databases, tables := place.databases, place.tables
	if d, ok := place.(*dataDirectory); ok { // parts that were left without a definition do not count
		databases, tables = d.definedDatabases, d.definedTables
	}
	names, err := databases(w)
	if err != nil {
		return "", err
	}
	if home := place.home(); home != (vfs.Path{}) {
		// The stock configuration states "default", which says nothing about where the tables are.
		if name := c.recordIn(home, w).DefaultDatabase; name != defaultDatabase && slices.Contains(names, name) {
			return name, nil
		}
	}
	names = slices.DeleteFunc(names, isSystemDatabase)
	if len(names) == 1 {
		return names[0], nil
	}
	// A database that cannot be listed may have tables, and must not block the others.
	hasTables := func(name string) bool {
		listed, err := tables(name, w)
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

// Package catalog finds the databases, tables and active parts of a place where ClickHouse left data.
//
// A place is a data directory, a backup, an archive of either, or table and part directories that
// have lost their metadata; docs/storage.md lists them all. Only what a query asks for is read.
// It is then kept with the stamps of the files that it came from, so that a few calls of stat show
// whether it still holds, however the place has changed meanwhile.
package catalog

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/mergetree/mergetree/internal/base/cache"
	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/disks"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/storage/serverconfig"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

const (
	defaultDatabase = "default"
	maxCachedTables = 1024
)

// ErrNotFound is matched by the errors for an unknown table or database.
var ErrNotFound = errors.New("no such table or database")

type notFound struct{ error }

func (notFound) Is(target error) bool { return target == ErrNotFound }

// Config says what to open. If FS is set, all paths are within it.
type Config struct {
	FS         fs.FS
	Path       string
	Table      string            // the name for a lone table or part directory
	Disks      []string          // the roots of the server's other disks
	NamedDisks map[string]string // the same by name; an empty path leaves the disk out
	Schema     string            // a file of definitions for parts that have none
	BaseBackup string            // the base of an incremental backup, if it does not lie beside it

	CacheBytes     int64 // for marks, keys and the like; 0 means part.DefaultCacheBytes
	ResidentBytes  int64 // of mapped files; 0 means no limit
	TemporaryBytes int64 // for unpacked copies of compressed archives; 0 means 16 GiB
}

// A Catalog is an open place. It is safe for concurrent use.
type Catalog struct {
	path      vfs.Path
	disks     disks.Given
	schema    vfs.Path
	loneTable string

	system *vfs.System
	mounts *mounts
	parts  *part.Cache
	tables *cache.LRU[tableKey, *cachedTable]

	loading  sync.Mutex // makes concurrent queries share one Table
	fallback atomic.Pointer[watched[string]]
	server   atomic.Pointer[watched[*serverconfig.Config]]
	record   atomic.Pointer[watched[record]]
	index    atomic.Pointer[watched[*definitionIndex]]
	closed   atomic.Bool
}

// Open finds out what kind of place config names.
func Open(config Config) (*Catalog, error) {
	if config.CacheBytes == 0 {
		config.CacheBytes = part.DefaultCacheBytes
	}
	c := &Catalog{
		loneTable: config.Table,
		system:    vfs.NewSystem(config.TemporaryBytes),
		parts:     part.NewCache(config.CacheBytes),
		tables:    cache.New[tableKey](maxCachedTables, (*cachedTable).release),
	}
	c.system.LimitResident(config.ResidentBytes)
	c.mounts = newMounts(c.system)
	err := c.resolvePaths(config)
	if err == nil {
		_, err = c.detect(new(watch))
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func (c *Catalog) resolvePaths(config Config) (err error) {
	resolve := c.system.Path
	switch {
	case config.FS != nil:
		c.path, err = c.system.PathIn(config.FS, config.Path)
		resolve = c.path.Resolve
	case config.Path == "":
		err = errors.New("the path is empty: name a ClickHouse data directory, such as /var/lib/clickhouse")
	default:
		c.path, err = resolve(config.Path)
	}
	if err != nil {
		return err
	}
	if c.disks, err = resolveDisks(config, resolve); err != nil {
		return fmt.Errorf("disk: %w", err)
	}
	if config.Schema != "" {
		if c.schema, err = resolve(config.Schema); err != nil {
			return fmt.Errorf("schema: %w", err)
		}
		if _, err := c.readSchema(new(watch)); err != nil {
			return err
		}
	}
	if config.BaseBackup != "" {
		base, err := resolve(config.BaseBackup)
		if err != nil {
			return fmt.Errorf("base_backup: %w", err)
		}
		c.mounts.base = &base
	}
	return nil
}

func resolveDisks(config Config, resolve func(string) (vfs.Path, error)) (given disks.Given, err error) {
	rootOf := func(name string) (vfs.Path, error) {
		if name == "" {
			return vfs.Path{}, errors.New("the path is empty")
		}
		dir, err := resolve(name)
		if err != nil {
			return dir, err
		}
		_, err = dir.List()
		root, _ := splitFreeze(dir)
		return root, err
	}
	given = disks.Given{Unnamed: make([]vfs.Path, len(config.Disks)), Named: map[string]vfs.Path{}}
	for i, name := range config.Disks {
		if given.Unnamed[i], err = rootOf(name); err != nil {
			return given, err
		}
	}
	for disk, name := range config.NamedDisks {
		if name == "" {
			given.Named[disk] = vfs.Path{}
		} else if given.Named[disk], err = rootOf(name); err != nil {
			return given, err
		}
	}
	return given, nil
}

// Close lets go of every file. Those that a query still uses are closed when it is done with them.
func (c *Catalog) Close() {
	c.closed.Store(true)
	c.parts.Close()
	c.tables.Clear()
	c.mounts.close()
	c.system.Close()
}

// CacheBytes returns the size of the cached marks, keys and other values of parts.
func (c *Catalog) CacheBytes() int64 { return c.parts.Bytes() }

// Databases returns the names of the databases, sorted.
func (c *Catalog) Databases() ([]string, error) {
	var w watch
	place, err := c.detect(&w)
	if err != nil {
		return nil, err
	}
	return place.databases(&w)
}

// Tables returns the sorted names of a database's tables and views, without reading their
// definitions. An empty name stands for the default database.
func (c *Catalog) Tables(database string) (names []string, err error) {
	if database == "" {
		if database, err = c.DefaultDatabase(); err != nil {
			return nil, err
		}
	}
	var w watch
	place, err := c.detect(&w)
	if err != nil {
		return nil, err
	}
	if err := checkDatabase(place, database); err != nil {
		return nil, err
	}
	return place.tables(database, &w)
}

func checkDatabase(place place, database string) error {
	known, err := place.databases(new(watch))
	if err == nil && !slices.Contains(known, database) && database != defaultDatabase {
		return notFound{errs.Unknown("database", database, known)}
	}
	return err
}

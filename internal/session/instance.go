// Package session takes statements from their syntax tree to their rows. It holds what
// lasts longer than a query: an Instance for each sql.DB, and a Session for each connection.
//
// It may use every stage of a query, but not the root package, which adapts it to database/sql.
package session

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/mergetree/mergetree/engine"
	"github.com/mergetree/mergetree/index"
	"github.com/mergetree/mergetree/internal/base/cache"
	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/base/settings"
	"github.com/mergetree/mergetree/internal/base/stats"
	"github.com/mergetree/mergetree/internal/base/stats/progress"
	"github.com/mergetree/mergetree/internal/exec/spill"
	"github.com/mergetree/mergetree/internal/function/builtin"
	"github.com/mergetree/mergetree/internal/planner/bind"
	"github.com/mergetree/mergetree/internal/planner/system"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/dictionary"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/storage/remote"
	"github.com/mergetree/mergetree/internal/storage/vfs"
	"github.com/mergetree/mergetree/parse"
)

// Options say what to open, and how sessions begin.
type Options struct {
	Catalog   catalog.Config
	Database  string // "" for the catalog's default
	Settings  settings.Settings
	Stated    []string                                // the names of the settings that the user gave, which override the server's
	Parse     func(sql string) (*parse.Parsed, error) // the dialect; nil for ClickHouse's
	MaxMemory int64                                   // for all queries and caches together; 0 for a share of the machine's
	TempDir   string                                  // "" for the system's
}

const (
	// parsedTextBytes bounds the SQL whose trees are kept.
	parsedTextBytes = 1 << 20
	// cacheShare is the part of MaxMemory that cached metadata may take, at most.
	cacheShare = 8
	// fetchedShare is the part that the bytes from stores may take. They lie on the heap, and so count twice.
	fetchedShare = 16
	// mappedShare is the part of it that the pages of mapped files may take besides. The system can
	// reclaim those, so they are bounded only where the user has set a limit.
	mappedShare = 16
)

// An Instance is one opened place, with its workers and caches. It is safe for concurrent use.
type Instance struct {
	options      Options
	catalog      *catalog.Catalog
	engine       *engine.Engine
	budget       *memory.Budget
	parsed       *cache.LRU[string, *parse.Parsed]
	dictionaries *dictionary.Cache[*bind.Reads]
	temporary    spill.Dir
	closing      sync.Once
	unreported   stats.Fetches // by what is no statement, such as opening; the next statement takes them over
}

// Open finds out what kind of place the options name.
func Open(ctx context.Context, options Options) (*Instance, error) {
	go builtin.Registry() // on another core, while this one waits for files
	if options.Parse == nil {
		options.Parse = parse.Parse
	}
	limit := cmp.Or(options.MaxMemory, memory.DefaultLimit())
	if limit > 0 {
		options.Catalog.CacheBytes = min(limit/cacheShare, part.DefaultCacheBytes)
		options.Catalog.FetchedBytes = min(limit/fetchedShare, remote.DefaultCacheBytes)
	}
	options.Catalog.ResidentBytes = options.MaxMemory / mappedShare
	s := &Instance{
		options: options,
		engine:  engine.New(),
		budget:  memory.NewServerBudget(limit, options.Catalog.CacheBytes),
		parsed:  cache.New[string, *parse.Parsed](parsedTextBytes, nil),
	}
	if s.temporary.Path = options.TempDir; options.Catalog.FS == nil {
		s.temporary.Data = slices.Concat([]string{options.Catalog.Path, options.Catalog.BaseBackup, options.Catalog.ObjectDiskPath}, options.Catalog.Disks, options.Catalog.Shards, options.Catalog.Objects)
		s.temporary.Data = slices.AppendSeq(s.temporary.Data, maps.Values(options.Catalog.NamedObjects))
		s.temporary.Data = slices.AppendSeq(s.temporary.Data, maps.Values(options.Catalog.NamedDisks))
	}
	s.dictionaries = dictionary.NewCache[*bind.Reads](s.budget, cmp.Or(limit, math.MaxInt64)/dictionaryShare)
	options.Catalog.Budget = s.budget
	s.engine.Temporary = index.NewTemporary(s.budget)
	err := s.guarded(ctx, func(ctx context.Context) (err error) {
		if s.catalog, err = catalog.Open(ctx, options.Catalog); err == nil && options.Database != "" {
			err = system.CheckDatabase(ctx, s.catalog, options.Database)
		}
		return err
	})
	if err != nil {
		if s.catalog != nil {
			s.catalog.Close()
		}
		return nil, err
	}
	return s, nil
}

// guarded runs work that reads files outside any statement.
func (s *Instance) guarded(ctx context.Context, work func(context.Context) error) error {
	return vfs.Within(ctx, func(ctx context.Context) error {
		fetches := &vfs.AccessOf(ctx).Fetches
		defer fetches.MoveTo(&s.unreported)
		defer progress.Start(ctx, fetches).Stop()
		return errs.Guard(func() error { return work(ctx) })
	})
}

// Close stops the running queries and lets go of every file.
func (s *Instance) Close() {
	s.closing.Do(func() {
		s.engine.Close()
		s.engine.Temporary.Close()
		s.dictionaries.Close()
		s.budget.Close()
		s.catalog.Close()
	})
}

// A Session is the state that USE and SET change. One goroutine uses it at a time.
type Session struct {
	instance *Instance
	database string
	settings settings.Settings
	refusal  error  // of the server's profile, for every statement
	editor   Editor // nil unless it may write
}

// NewSession returns a session in the state that the options give.
func (s *Instance) NewSession(ctx context.Context) *Session {
	session := &Session{instance: s}
	session.Reset(ctx)
	return session
}

// Reset undoes USE and SET.
func (s *Session) Reset(ctx context.Context) {
	s.database = s.instance.options.Database
	s.refusal = s.instance.guarded(ctx, func(ctx context.Context) (err error) {
		s.settings, err = s.instance.initialSettings(ctx)
		return err
	})
}

// Ping checks that the place can still be read.
func (s *Session) Ping(ctx context.Context) error {
	return s.instance.guarded(ctx, func(ctx context.Context) error {
		_, err := s.instance.catalog.Databases(ctx)
		return err
	})
}

// Parse reads one statement. A read-only session skims one that writes, so that running it gives
// ErrReadOnly whatever else is wrong with it.
func (s *Session) Parse(sql string) (parsed *parse.Parsed, err error) {
	if write := parse.SkimWrite(sql); write != nil && s.editor == nil {
		return write, nil
	}
	if parsed, ok := s.instance.parsed.Get(sql); ok {
		return parsed, nil
	}
	err = errs.Guard(func() (err error) {
		parsed, err = s.instance.options.Parse(sql)
		return err
	})
	if err == nil {
		s.instance.parsed.Put(sql, parsed, int64(len(sql)))
	}
	return parsed, err
}

package catalog

import (
	"context"
	"fmt"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/storage/place"
	"github.com/mergetree/mergetree/internal/storage/vfs"
	"github.com/mergetree/mergetree/parse"
)

// A storage is where the parts of one version of a table lie, and the last listing of them.
type storage struct {
	spec        place.TableSpec
	cache       *part.Cache
	label       string // the table's name in messages
	granularity int
	dated       bool
	replicated  bool
	folders     *place.Folders

	listing *semaphore.Weighted // lets one statement list at a time
	latest  atomic.Pointer[listing]
}

// storageOf returns the storage of a table whose definition, if it has one, states the settings.
func (c *Catalog) storageOf(t *Table, spec place.TableSpec, settings []parse.Setting, attached bool) (*storage, error) {
	folders, err := c.Folders(spec, place.Traits{UUID: t.UUID, Settings: settings, Replicated: t.Engine.Replicated, Attached: attached})
	if err != nil {
		return nil, err
	}
	return &storage{
		listing: semaphore.NewWeighted(1), spec: spec, folders: folders, cache: c.parts, label: t.String(),
		granularity: t.Granularity, dated: t.Engine.OldSyntax, replicated: t.Engine.Replicated,
	}, nil
}

// isFixture reports that no server is at work on the files, however lately they have changed.
func (s *storage) isFixture() bool { return s.spec.Server != nil && s.spec.Server.IsFixture }

type directory = place.Directory

func (s *storage) directories(ctx context.Context, w *vfs.Watch) ([]directory, error) {
	dirs, err := s.folders.Directories(ctx, w)
	if err != nil {
		return nil, fmt.Errorf("table %s: %w", s.label, err)
	}
	return dirs, nil
}

func (s *storage) release() {
	if last := s.latest.Load(); last != nil {
		s.cache.Forget(last.opened())
	}
}

package part

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// A projection is a part of its own in the folder <name>.proj, which is one entry of checksums.txt.
const projectionSuffix = ".proj"

// projections holds those of a part that have been asked for, with nil for the broken ones.
type projections struct {
	mu    sync.Mutex
	parts map[projectionKey]*Part
}

// The definition is in the key because the values that are cached with a part depend on it.
type projectionKey struct{ name, definition string }

func (ps *projections) find(key projectionKey) (p *Part, known bool) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	p, known = ps.parts[key]
	return p, known
}

// keep returns p, or the one that another query has opened meanwhile.
func (ps *projections) keep(key projectionKey, p *Part) *Part {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	if first, known := ps.parts[key]; known {
		return first
	}
	if ps.parts == nil {
		ps.parts = map[projectionKey]*Part{}
	}
	ps.parts[key] = p
	return p
}

func (ps *projections) opened() (parts []*Part) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	for _, p := range ps.parts {
		if p != nil {
			parts = append(parts, p)
		}
	}
	return parts
}

// spare is the state of a part that queries can do without.
type spare struct{ broken atomic.Bool }

// giveUp makes damage a reason to start the query again, which then passes the part over.
func (s *spare) giveUp(err error) error {
	if s == nil || !IsDamage(err) && !errors.Is(err, vfs.ErrChanged) {
		return err
	}
	s.broken.Store(true)
	return fmt.Errorf("%s; the projection is no longer used: %w", err.Error(), vfs.ErrChanged)
}

// Projection returns nil if the part has no such projection, or none that can be read.
func (p *Part) Projection(ctx context.Context, name, definition string) *Part {
	folder := Escape(name) + projectionSuffix
	files, err := p.files(ctx)
	if err != nil || !files.hashed() {
		return nil
	}
	if _, listed := files.find(folder); !listed {
		return nil
	}
	key := projectionKey{name, definition}
	projection, known := p.projections.find(key)
	if !known {
		if projection, err = p.openProjection(ctx, folder); err != nil && !IsDamage(err) {
			return nil
		}
		projection = p.projections.keep(key, projection)
	}
	if projection == nil || projection.spare.broken.Load() {
		return nil
	}
	return projection
}

func (p *Part) openProjection(ctx context.Context, folder string) (*Part, error) {
	at := p.nested(folder)
	if _, err := at.Dir.Join(checksumsFile).Stat(ctx); err != nil {
		return nil, p.Blame(folder, err)
	}
	projection, err := p.cache.Open(ctx, at)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(projection.VerifySizes(ctx), projection.VerifyMetadata(ctx)); err != nil {
		p.cache.Forget([]*Part{projection})
		return nil, err
	}
	projection.spare = new(spare)
	return projection, nil
}

// nested returns the location of a projection, whose granularity need not be the table's.
func (p *Part) nested(folder string) Location {
	at := p.Location
	at.Dir, at.Name, at.Granularity = p.Dir.Join(folder), p.Name+"/"+folder, 0
	return at
}

package catalog

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// A Snapshot is the parts that made up a table at one moment. It never changes, and holds nothing
// that must be closed. While the table stays the same, so as a rule does the pointer.
type Snapshot struct {
	// Parts are the active parts that have rows, by partition id and then by block.
	Parts []*TablePart
	// Damaged are the active parts that are not among Parts, since they cannot be opened.
	Damaged []*DamagedPart

	table      *Table
	listing    *listing
	definition vfs.Watch
	shards     []*Snapshot // in place of a listing, if the table is on several
}

// A TablePart is a part as its table sees it.
type TablePart struct {
	*part.Part
	// Disk is 0 for the opened path, and n for Config.Disks[n-1].
	Disk int
	// Patches are the patch parts that may change its rows. Of their rows, those apply whose _part
	// this part covers and whose _part_data_version is above its DataVersion.
	Patches []*TablePart

	table   *Table
	pending []*mutation // oldest first
}

// Snapshot returns the table's parts as they are now. If the definition has changed since the
// table was looked up, the error is vfs.ErrChanged.
func (t *Table) Snapshot(ctx context.Context) (*Snapshot, error) {
	snapshot, err := t.PartialSnapshot(ctx)
	if err == nil {
		err = snapshot.Err()
	}
	if err != nil {
		return nil, err
	}
	return snapshot, nil
}

// MayWait reports whether reading the parts is likely to wait for a store or a disk.
func (s *Snapshot) MayWait() bool {
	return len(s.Parts) > 0 && (s.Parts[0].Dir.MayWait() || slices.ContainsFunc(s.Parts, func(p *TablePart) bool { return p.Dir.Slow() }))
}

// Preload calls load for all parts side by side, if they may keep waiting a caller that goes through
// them in turn. It is for filling their caches.
func (s *Snapshot) Preload(ctx context.Context, load func(*TablePart)) {
	if len(s.Parts) > 1 && s.MayWait() {
		vfs.Preload(ctx, len(s.Parts), func(i int) { load(s.Parts[i]) })
	}
}

// IsOf reports whether the parts are those of a table.
func (s *Snapshot) IsOf(t *Table) bool { return s.table == t }

// Err returns the first reason why the snapshot is not the whole table, or nil.
func (s *Snapshot) Err() error {
	if len(s.Damaged) > 0 {
		return s.Damaged[0]
	}
	if s.listing == nil {
		var failures []error
		for _, shard := range s.shards {
			failures = append(failures, shard.Err())
		}
		return cmp.Or(failures...)
	}
	for _, m := range s.listing.mutations {
		if m.isDamaged() && slices.ContainsFunc(s.Parts, func(p *TablePart) bool { return m.pendingFor(p.Info) }) {
			return m.damage
		}
	}
	return nil
}

// PartialSnapshot is Snapshot for those who want to know what is sound and what is damaged.
func (t *Table) PartialSnapshot(ctx context.Context) (*Snapshot, error) {
	if t.unreadable != nil {
		return nil, t.unreadable
	}
	if t.Kind == MergeTree && t.IsSharded() {
		return t.snapshotOfShards(ctx)
	}
	if t.storage == nil {
		return nil, errs.Unsupported("%s has the engine %s, and so no parts", t, t.EngineName)
	}
	for {
		l, err := t.storage.current(ctx)
		if err != nil {
			if _, changed := t.confirmDefinition(ctx, new(vfs.Watch)); changed != nil {
				return nil, changed
			}
			return nil, err
		}
		if known := l.snapshot.Load(); known != nil && known.table == t && known.definition.Holds(ctx) {
			return known, nil
		}
		snapshot := t.assemble(ctx, l)
		altered, err := t.confirmDefinition(ctx, &snapshot.definition)
		if err != nil {
			return nil, err
		}
		if !t.storage.spec.Defined() && len(l.damaged) == 0 && !t.fits(ctx, l) {
			return nil, fmt.Errorf("table %s: %w", t, vfs.ErrChanged)
		}
		wait, err := t.midAlter(ctx, l, snapshot, altered)
		if err = cmp.Or(errs.OfContext(ctx), err); err != nil {
			return nil, err
		}
		if !wait {
			l.snapshot.Store(snapshot)
			return snapshot, nil
		}
		time.Sleep(alterPoll)
	}
}

// confirmDefinition checks, after the parts were listed, that they are those of this definition.
// It returns when that was written.
func (t *Table) confirmDefinition(ctx context.Context, w *vfs.Watch) (time.Time, error) {
	spec := t.storage.spec
	if !spec.Defined() {
		return time.Time{}, nil
	}
	info, err := w.Stat(ctx, spec.File)
	var definition string
	if err == nil {
		definition, err = spec.Reread(ctx)
	}
	if vfs.IsMissing(err) || err == nil && definition != spec.Definition {
		err = fmt.Errorf("table %s was altered or dropped: %w", t, vfs.ErrChanged)
	}
	return info.Stamp.Modified(), err
}

func (t *Table) assemble(ctx context.Context, l *listing) *Snapshot {
	snapshot := &Snapshot{Damaged: slices.Clone(l.damaged), table: t, listing: l}
	var patches []*TablePart
	for _, placed := range l.parts {
		p := l.present(placed, t)
		switch {
		case p.Rows == 0: // it has done its job by covering others
		case p.IsPatch():
			patches = append(patches, p)
		default:
			snapshot.Parts = append(snapshot.Parts, p)
		}
	}
	(&Snapshot{Parts: patches}).Preload(ctx, func(patch *TablePart) { _, _ = patch.PatchSources(ctx) })
	for _, patch := range patches {
		sources, err := patch.PatchSources(ctx)
		if err != nil {
			snapshot.Damaged = append(snapshot.Damaged, &DamagedPart{Info: patch.Info, Rows: patch.Rows, Err: err})
			continue
		}
		for _, p := range snapshot.Parts {
			if p.Partition == patch.DataPartition() && slices.ContainsFunc(sources, p.patchedBy) {
				p.Patches = append(p.Patches, patch)
			}
		}
	}
	return snapshot
}

func (l *listing) present(placed placedPart, t *Table) *TablePart {
	p := &TablePart{Part: placed.Part, Disk: placed.Disk, table: t}
	for _, m := range l.mutations {
		if m.pendingFor(p.Info) {
			p.pending = append(p.pending, m)
		}
	}
	return p
}

func (p *TablePart) patchedBy(source part.PatchSource) bool {
	return source.MaxVersion > p.DataVersion() && source.MinBlock <= p.MaxBlock && p.MinBlock <= source.MaxBlock
}

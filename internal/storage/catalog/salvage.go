package catalog

import (
	"context"
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/storage/vfs"
	"github.com/mergetree/mergetree/serialization"
)

// Salvage returns what is left of a table. A damaged part is rebuilt from its other files, or
// gives way to the parts that it was merged from. Damaged has those whose rows may be missing.
func (t *Table) Salvage(ctx context.Context, stateLength serialization.StateLength) (*Snapshot, error) {
	found, err := t.PartialSnapshot(ctx)
	if err != nil {
		return nil, err
	}
	l := found.listing
	s := &salvager{table: t, found: l, saved: &listing{mutations: l.mutations}, stateLength: stateLength}
	s.onDisk = slices.DeleteFunc(slices.Clone(l.members), func(m member) bool { return !m.isPart() })
	slices.SortFunc(s.onDisk, func(a, b member) int { return a.info.Compare(b.info) })
	if err := s.saveAll(ctx, l); err != nil {
		return nil, err
	}
	slices.SortFunc(s.saved.parts, placedPart.compare)
	s.saved.separate(t.storage.label)
	return t.assemble(ctx, s.saved), nil
}

// A salvager builds one listing from another.
type salvager struct {
	table        *Table
	found, saved *listing
	onDisk       []member // all parts, in order
	stateLength  serialization.StateLength
}

func (s *salvager) saveAll(ctx context.Context, l *listing) error {
	for _, p := range l.parts {
		if err := s.save(ctx, p); err != nil {
			return err
		}
	}
	for _, damaged := range l.damaged {
		if err := s.saveDamaged(ctx, damaged); err != nil {
			return err
		}
	}
	return nil
}

// save takes a part that could be opened.
func (s *salvager) save(ctx context.Context, p placedPart) error {
	if p.Rows == 0 {
		s.saved.parts = append(s.saved.parts, p)
		return nil
	}
	fault := p.VerifyMetadata(ctx)
	if fault == nil && !p.HasChecksums() { // then a lost serialization.json has gone unnoticed
		fault = p.VerifyAll(ctx)
	}
	if part.IsDamage(fault) {
		return s.saveDamaged(ctx, &DamagedPart{Info: p.Info, Rows: p.Rows, Err: fault, at: &p.Location, directory: p.directory})
	}
	sources, complete, err := s.sourcesOf(ctx, p.Info, p.Rows, nil)
	if err != nil {
		return err
	}
	if complete && part.IsDamage(p.VerifyAll(ctx)) && sources.isIntact(ctx) {
		return s.saveAll(ctx, sources)
	}
	s.saved.parts = append(s.saved.parts, p)
	return nil
}

// saveDamaged takes the best that there is: intact sources, the part rebuilt, or what is left of its sources.
func (s *salvager) saveDamaged(ctx context.Context, d *DamagedPart) error {
	if !d.IsLost() || d.inLog {
		s.saved.damaged = append(s.saved.damaged, d)
		return nil
	}
	sources, complete, err := s.sourcesOf(ctx, d.Info, d.Rows, s.overlapping(d.Info))
	if err != nil {
		return err
	}
	if complete && sources.isIntact(ctx) {
		return s.saveAll(ctx, sources)
	}
	loss := *d
	if d.at != nil {
		p, err := s.table.storage.cache.Recover(ctx, *d.at, s.expected(ctx, *d.at))
		if err == nil {
			s.saved.parts = append(s.saved.parts, placedPart{Part: p, directory: d.directory})
			return nil
		}
		if !part.IsDamage(err) {
			return err
		}
		if err.Error() != d.Error() {
			loss.Err = fmt.Errorf("%w; %w", d.Err, err)
		}
	}
	if len(sources.parts)+len(sources.damaged) > 0 {
		loss.Rows = 0 // some are saved, and how many are not is unknown
	}
	if !complete {
		s.saved.damaged = append(s.saved.damaged, &loss)
	}
	return s.saveAll(ctx, sources)
}

func (l *listing) isIntact(ctx context.Context) bool {
	return len(l.damaged) == 0 && !slices.ContainsFunc(l.parts, func(p placedPart) bool { return p.VerifyAll(ctx) != nil })
}

// sourcesOf opens the parts that a merged part replaced, and reports whether they hold all its
// rows, with those of the active parts that overlap it. rows is 0 if unknown.
func (s *salvager) sourcesOf(ctx context.Context, merged part.Info, rows int, overlapping []placedPart) (sources *listing, complete bool, err error) {
	sources = &listing{members: s.coveredBy(merged)}
	if !isMergeOf(merged, rows, sources.members) || s.hasPatches(merged.Partition) {
		sources.members = nil
	}
	var holders []part.Info
	for _, other := range overlapping {
		sources.members = slices.DeleteFunc(sources.members, func(m member) bool { return other.Overlaps(m.info) })
		if other.Rows > 0 {
			holders = append(holders, other.Info)
		}
	}
	if err := s.table.storage.openActive(ctx, sources, map[vfs.Path]placedPart{}); err != nil {
		return nil, false, err
	}
	sum := 0
	for _, p := range sources.parts {
		holders, sum = append(holders, p.Info), sum+p.Rows
	}
	for _, p := range sources.damaged {
		holders = append(holders, p.Info)
	}
	return sources, len(holders) > 0 && (rows > 0 && sum == rows || s.fillsRange(merged, holders)), nil
}

// coveredBy returns the other parts on disk that one covers.
func (s *salvager) coveredBy(p part.Info) (covered []member) {
	at, _ := slices.BinarySearchFunc(s.onDisk, p, func(m member, p part.Info) int { return m.info.Compare(p) })
	for _, m := range s.onDisk[at:] {
		if m.info.Partition != p.Partition || m.info.MinBlock > p.MaxBlock {
			break
		}
		if p.Covers(m.info) && p.Compare(m.info) != 0 {
			covered = append(covered, m)
		}
	}
	return covered
}

// overlapping returns the opened parts that share blocks with one, and neither are it nor replace it.
func (s *salvager) overlapping(p part.Info) []placedPart {
	return slices.DeleteFunc(slices.Clone(s.found.parts), func(other placedPart) bool { return !other.Overlaps(p) || other.Covers(p) })
}

// isMergeOf tells a merge from the other ways in which a part covers others. After a mutation,
// DROP PARTITION or REPLACE PARTITION, those hold rows that the table no longer has.
func isMergeOf(merged part.Info, rows int, covered []member) bool {
	infos := make([]part.Info, len(covered))
	for i, m := range covered {
		infos[i] = m.info
	}
	sources := part.Active(infos)
	if len(sources) == 0 || len(sources) == 1 && rows == 0 {
		return false
	}
	whole := sources[0]
	for _, source := range sources {
		whole.MaxBlock, whole.Level = max(whole.MaxBlock, source.MaxBlock), max(whole.Level, source.Level)
		whole.Mutation = max(whole.Mutation, source.Mutation)
	}
	whole.Level++
	return whole.Compare(merged) == 0
}

// hasPatches matters since a patch that was written against a merged part does not fit its sources.
func (s *salvager) hasPatches(partition string) bool {
	return slices.ContainsFunc(s.onDisk, func(m member) bool { return m.info.IsPatch() && m.info.DataPartition() == partition })
}

// fillsRange reports whether each block of a part is in one of some others, or was never its own.
func (s *salvager) fillsRange(p part.Info, holders []part.Info) bool {
	foreign := s.found.mutationNumbers()
	for _, m := range s.onDisk {
		if m.info.Partition != p.Partition && !s.table.Engine.Replicated {
			foreign[m.info.MinBlock], foreign[m.info.MaxBlock] = true, true
		}
	}
	for block := p.MinBlock; block <= p.MaxBlock; block++ {
		i := slices.IndexFunc(holders, func(h part.Info) bool { return h.MinBlock <= block && block <= h.MaxBlock })
		if i >= 0 {
			block = holders[i].MaxBlock
		} else if !foreign[block] {
			return false
		}
	}
	return true
}

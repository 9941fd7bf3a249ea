package catalog

import (
	"context"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/backup"
	"github.com/mergetree/mergetree/internal/storage/vfs"
	"github.com/mergetree/mergetree/parse"
)

// This file lists what a table has on disk beyond its active parts, for the system tables.

// DiskNames is [place.Folders.DiskNames] for the table's parts.
func (t *Table) DiskNames(ctx context.Context) []string {
	if t.IsSharded() {
		return t.copies[0].table.DiskNames(ctx)
	}
	if t.storage == nil {
		return nil
	}
	return t.storage.folders.DiskNames(ctx)
}

// Directories returns the table's directory on each disk, or none if they are out of reach.
func (t *Table) Directories(ctx context.Context) (paths []vfs.Path) {
	for _, own := range t.copies {
		paths = append(paths, own.table.Directories(ctx)...)
	}
	var dirs []directory
	switch { // reading the table reports any failure
	case t.storage != nil:
		dirs, _ = t.storage.directories(ctx, new(vfs.Watch))
	case t.files != nil:
		dirs, _ = t.files.folders.Directories(ctx, new(vfs.Watch))
	}
	for _, dir := range dirs {
		if !dir.SkipParts {
			paths = append(paths, dir.Path)
		}
	}
	return paths
}

// PartsOnDisk counts the table's parts, with those that a merge has replaced and a server has yet to remove.
func (s *Snapshot) PartsOnDisk() (count int) {
	if s.listing == nil {
		for _, shard := range s.shards {
			count += shard.PartsOnDisk()
		}
		return count
	}
	names := map[string]bool{} // which replicas in a backup share
	for _, m := range s.listing.members {
		if m.isPart() {
			names[m.name] = true
		}
	}
	return len(names)
}

// A MutationRecord is what the file of a mutation says, whether or not that is finished.
type MutationRecord struct {
	File    string
	Created string // a date and a time in the server's zone
	// Blocks has the mutation's number in each partition, or under "" for all of them.
	Blocks    map[string]int64
	Commands  []string // may hold secrets
	PartsToDo []string
	Err       error // why Commands is empty
}

// Mutations reads the table's mutations, oldest first. Those of a replicated table are in Keeper, and
// only its backups have them.
func (s *Snapshot) Mutations(ctx context.Context) ([]MutationRecord, error) {
	if s.listing == nil {
		return concatOver(ctx, s.shards, (*Snapshot).Mutations)
	}
	var records []MutationRecord
	for _, m := range s.listing.members {
		path := m.Path.Join(m.name)
		if number, ok := mutationNumber(m.name); ok {
			records = append(records, s.mutationRecord(ctx, path, number))
		} else if m.name == backup.MutationsFolder {
			entries, err := path.List(ctx)
			if err != nil {
				return nil, err
			}
			for _, entry := range slices.DeleteFunc(entries, vfs.Entry.IsJunk) {
				records = append(records, s.mutationRecord(ctx, path.Join(entry.Name), 0))
			}
		}
	}
	slices.SortStableFunc(records, func(a, b MutationRecord) int { return len(a.File) - len(b.File) })
	return slices.DeleteFunc(records, func(r MutationRecord) bool { return vfs.IsMissing(r.Err) }), nil
}

func (s *Snapshot) mutationRecord(ctx context.Context, file vfs.Path, number int64) MutationRecord {
	record, m := MutationRecord{File: file.Base()}, &mutation{number: number, byPartition: map[string]int64{}}
	content, err := file.ReadFile(ctx, maxMutationFile)
	header, _, _ := strings.Cut(string(content), "\ncommands: ")
	if err == nil {
		err = m.readNumbers(header)
	}
	if record.Err = err; err == nil {
		if record.Commands, err = parse.MutationTexts(string(content)); err != nil { // whose message could quote a secret
			record.Err = errs.Corrupt("table %s, file %s: its commands cannot be parsed", s.table, record.File)
		}
	}
	_, created, _ := strings.Cut(header, "create time: ")
	record.Created, _, _ = strings.Cut(created, "\n")
	if record.Blocks = m.byPartition; len(m.byPartition) == 0 {
		record.Blocks = map[string]int64{"": m.number}
	}
	for _, p := range s.listing.parts {
		if m.pendingFor(p.Info) && !p.IsPatch() {
			record.PartsToDo = append(record.PartsToDo, p.Name)
		}
	}
	for _, p := range s.listing.damaged {
		if m.pendingFor(p.Info) && !p.IsPatch() {
			record.PartsToDo = append(record.PartsToDo, p.Name)
		}
	}
	return record
}

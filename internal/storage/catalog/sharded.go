package catalog

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/place"
	"github.com/mergetree/mergetree/internal/storage/vfs"
	"github.com/mergetree/mergetree/parse"
)

// This file makes one table of those that several hosts have under one name.

// A hostTable is one host's copy of a table.
type hostTable struct {
	host
	table *Table
}

// IsSharded reports whether the table stands for those of several hosts, which [Table.Shares] gives.
func (t *Table) IsSharded() bool { return t.copies != nil }

// gather looks a table up on each host. It returns previous if all are as they were.
func (c *Catalog) gather(ctx context.Context, key place.Key, previous *Table, w *vfs.Watch) (*Table, error) {
	hosts, err := c.allHosts(ctx, w)
	if err != nil {
		return nil, err
	}
	var copies []hostTable
	for _, h := range hosts {
		loaded, err := h.catalog.lookUp(ctx, key)
		if errors.Is(err, ErrNotFound) {
			_, _ = h.Locate(ctx, key, w) // notices the table when it comes
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", h.Name, err)
		}
		w.Merge(loaded.Watch)
		copies = append(copies, hostTable{h, loaded.Value})
	}
	switch {
	case len(copies) == 0:
		return nil, fmt.Errorf("table %s.%s was dropped: %w", key.Database, key.Name, vfs.ErrChanged)
	case previous != nil && slices.Equal(previous.copies, copies):
		return previous, nil
	}
	first := copies[0].table
	fault := disagreement(copies)
	if len(copies) == 1 || fault == nil && !slices.Contains([]Kind{MergeTree, Log, Set}, first.Kind) {
		return first, nil // any one's definition will do, and it has no rows of its own
	}
	whole := *first
	whole.copies, whole.storage, whole.files, whole.unreadable = copies, nil, nil, fault
	return &whole, nil
}

// disagreement returns why the copies cannot be read as one table, or nil.
func disagreement(copies []hostTable) error {
	first := copies[0]
	for _, other := range copies {
		a, b := first.table, other.table
		switch {
		case b.unreadable != nil:
			return fmt.Errorf("%s: %w", other.Name, b.unreadable)
		case a.Kind != b.Kind || !a.sameColumns(b) || a.Link != b.Link || a.source() != b.source():
			return errs.Unsupported("table %s is defined differently in %s and in %s; open one of them, or read it through a Distributed table", a, first.Name, other.Name)
		case a.Kind == Join:
			return errs.Unsupported("table %s has the engine Join, and each server has rows of its own; open one of them", a)
		}
	}
	return nil
}

// source spells where a view or a dictionary takes its rows from.
func (t *Table) source() string {
	if create, ok := t.Definition.(*parse.CreateDictionary); ok {
		return parse.FormatCreate(&parse.CreateDictionary{Body: create.Body}, parse.OneLine)
	}
	if t.Query != nil {
		return parse.FormatQuery(t.Query, parse.OneLine)
	}
	return ""
}

// snapshotOfShards lists the parts of all shards, to describe or check them. A query reads each shard's own.
func (t *Table) snapshotOfShards(ctx context.Context) (*Snapshot, error) {
	shares, err := t.Shares(ctx)
	if err != nil {
		return nil, err
	}
	all := &Snapshot{table: t}
	for _, share := range shares {
		own, err := share.Table.PartialSnapshot(ctx)
		if err != nil {
			return nil, err
		}
		all.Parts, all.Damaged, all.shards = append(all.Parts, own.Parts...), append(all.Damaged, own.Damaged...), append(all.shards, own)
	}
	return all, nil
}

func concatOver[S, T any](ctx context.Context, shards []S, list func(S, context.Context) ([]T, error)) (all []T, err error) {
	for _, shard := range shards {
		own, err := list(shard, ctx)
		if err != nil {
			return nil, err
		}
		all = append(all, own...)
	}
	return all, nil
}

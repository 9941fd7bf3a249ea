package writer

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/writer/block"
	"github.com/mergetree/mergetree/internal/writer/schema"
	"github.com/mergetree/mergetree/parse"
)

func (r *run) optimize(statement *parse.Optimize) error {
	table, err := r.holder(statement.Table)
	switch {
	case err != nil:
		return err
	case table.Kind == catalog.Buffer || table.Kind == catalog.Join: // which have nothing to flush or to tidy
		return nil
	}
	if err := r.checkOptimize(statement, table); err != nil {
		return err
	}
	distinct, err := r.distinctColumns(statement, table)
	if err != nil {
		return err
	}
	parts, err := r.chooseParts(table, statement.Partition, r.folder(table).Parts())
	if err != nil {
		return err
	}
	blocks, err := r.readParts(table, parts)
	for err == nil && len(parts) > 0 {
		n := 1
		for n < len(parts) && parts[n].Partition == parts[0].Partition {
			n++
		}
		isMerged := n == 1 && parts[0].Level > 0 && r.isOn("optimize_skip_merged_partitions")
		if n > 1 || statement.Final && !isMerged {
			err = r.merge(parts[:n], blocks[:n], distinct, statement.Cleanup)
		}
		parts, blocks = parts[n:], blocks[n:]
	}
	return err
}

func (r *run) checkOptimize(statement *parse.Optimize, table *catalog.Table) error {
	const cleanup, mode = "allow_experimental_replacing_merge_with_cleanup", "deduplicate_merge_projection_mode"
	switch {
	case table.Kind != catalog.MergeTree:
		return fmt.Errorf("table %s has the engine %s, which takes no OPTIMIZE", table, table.EngineName)
	case table.Engine.Family == catalog.Graphite:
		return errs.Unsupported("merging a GraphiteMergeTree, whose rules are in a server's configuration")
	case r.merges.isStopped(table):
		return fmt.Errorf("SYSTEM STOP MERGES holds for %s", table)
	case statement.Cleanup && (table.Engine.Family != catalog.Replacing || !table.SwitchedOn(cleanup, false)):
		return fmt.Errorf("CLEANUP needs a ReplacingMergeTree with the setting %s", cleanup)
	case statement.Deduplicate && hasProjections(table) && cmp.Or(table.Settings[mode], "throw") == "throw":
		return fmt.Errorf("table %s has projections, so DEDUPLICATE needs its setting %s to be 'drop' or 'rebuild'", table, mode)
	}
	return nil
}

// distinctColumns returns the columns in which DEDUPLICATE compares rows, or nil.
func (r *run) distinctColumns(statement *parse.Optimize, table *catalog.Table) ([]string, error) {
	switch {
	case !statement.Deduplicate:
		return nil, nil
	case statement.By == nil:
		return block.StoredNames(table), nil
	}
	name := schema.NameOf(table)
	described, err := r.runner.AsServer().With(name, r.noRows(table).Generated()).Describe(&parse.Select{Columns: statement.By, From: &parse.Table{Name: name}})
	if err != nil {
		return nil, err
	}
	for _, name := range described.Names {
		if table.Column(name) == nil {
			return nil, errs.Unknown("column", name, table.ColumnNames())
		}
	}
	for _, name := range schema.KeyColumns(table) {
		if !slices.Contains(described.Names, name) {
			return nil, fmt.Errorf("DEDUPLICATE BY must have all columns of the keys, and lacks %s", name)
		}
	}
	return described.Names, nil
}

// merge makes one part of all those of a partition.
func (r *run) merge(parts []part.Info, blocks []*block.Block, distinct []string, cleanup bool) error {
	merged := parts[0]
	for _, p := range parts {
		merged.MaxBlock, merged.Level, merged.Mutation = p.MaxBlock, max(merged.Level, p.Level), max(merged.Mutation, p.Mutation)
	}
	merged.Level++
	b, err := r.mutator(merged).Merge(blocks, parts, distinct, cleanup)
	if err != nil {
		return err
	}
	return r.replaceParts(merged, b, parts...)
}

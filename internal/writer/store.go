package writer

import (
	"context"
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/sorting"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/scan/final"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/writer/pack"
)

// store writes a part for each partition of a block.
func (r *run) store(b *block) error {
	table := b.table
	stored, err := b.columns(storedNames(table.Table))
	if err != nil {
		return err
	}
	partitionKey, err := b.evaluateAll(catalog.StoredKey(table.PartitionKey.Exprs))
	if err != nil {
		return err
	}
	sortingKey, err := b.evaluateAll(table.SortingKey.Exprs)
	if err != nil {
		return err
	}
	all := b.batch(slices.Concat(stored, sortingKey))
	var order sorting.Order
	for i, descending := range table.SortingKey.Descending {
		order = append(order, sorting.Key{Column: len(stored) + i, Descending: descending, Nulls: vector.NullsHigh})
	}
	team := workers.NewPool(0).NewTeam(context.Background(), 1, nil)
	defer team.Close()
	partitions := pack.GroupRows(b.batch(partitionKey))
	return team.Each(1, len(partitions), func(w *workers.Worker, i int) error {
		return r.storePartition(w, b, all.Take(nil, partitions[i]), order)
	})
}

// storePartition takes rows that hold the stored columns of b's table, and then its sorting key.
func (r *run) storePartition(w *workers.Worker, b *block, rows vector.Batch, order sorting.Order) error {
	if len(order) > 0 {
		permutation, err := order.Permutation(w, rows, rows.Rows)
		if err != nil {
			return err
		}
		rows = rows.Take(nil, permutation)
	}
	table, level := b.table, 0
	// Graphite's rules are in a server's configuration.
	if family := table.Engine.Family; r.options.mergeOnInsert && family != catalog.Plain && family != catalog.Graphite {
		whole := &plan.Scan{Table: table}
		for _, name := range storedNames(table.Table) {
			whole.Output = append(whole.Output, table.ColumnOf(plan.Origin{Name: name}, table.Column(name).Type))
		}
		merged, err := final.Inserted(w, b.binder.Env, whole, rows, order)
		if err != nil || merged.Rows == 0 {
			return err
		}
		rows, level = merged, 1
	}
	part, err := b.holding(rows).part()
	if err != nil {
		return err
	}
	r.blocks[table.UUID]++
	name := fmt.Sprintf("%s_%d_%[2]d_%d", part.PartitionID(), r.blocks[table.UUID], level)
	return r.files.addStored(table.UUID, name, part.Files())
}

// part computes all that a part holds of a block, whose rows are sorted and of one partition.
func (b *block) part() (p *pack.Contents, err error) {
	table, p := b.table, new(pack.Contents)
	if p.Layout, err = pack.LayoutOf(table.Table); err != nil {
		return nil, err
	}
	if p.Columns, err = b.columns(storedNames(table.Table)); err != nil {
		return nil, err
	}
	if len(p.Columns) == 0 {
		return nil, fmt.Errorf("table %s has no stored column", table)
	}
	if p.PrimaryKey, err = b.evaluateAll(table.PrimaryKey.Exprs); err != nil {
		return nil, err
	}
	if p.PartitionKey, err = b.evaluateAll(catalog.StoredKey(table.PartitionKey.Exprs)); err != nil {
		return nil, err
	}
	if p.PartitionColumns, err = b.columns(table.PartitionKey.Columns); err != nil {
		return nil, err
	}
	if p.Indexes, err = b.indexes(); err != nil || !p.SharesSizes {
		return p, err
	}
	return p, checkNested(p.Columns)
}

// indexes leaves out one that needs a function which we lack. A part without it is merely read in full.
func (b *block) indexes() (list []pack.Index, err error) {
	for _, definition := range b.table.Indexes {
		key, err := b.evaluateAll(definition.Key.Exprs)
		if unlessUnsupported(err) != nil {
			return nil, fmt.Errorf("index %s: %w", definition.Name, err)
		}
		if err != nil {
			continue
		}
		index, err := pack.NewIndex(definition.IndexDef, key)
		if err != nil {
			return nil, err
		}
		list = append(list, index)
	}
	return list, nil
}

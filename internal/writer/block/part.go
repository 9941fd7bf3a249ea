package block

import (
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/sorting"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/function/partition"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/scan/final"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/writer/pack"
)

// A Partition is the rows of a block that have one value of the partition key.
type Partition struct {
	ID string
	*Block
}

// Partitions returns the rows of each partition, in order of appearance.
func (b *Block) Partitions() ([]Partition, error) {
	key, err := b.EvaluateAll(catalog.StoredKey(b.Table.PartitionKey.Exprs))
	if err != nil {
		return nil, err
	}
	var keyTypes []*types.Type
	for _, column := range key {
		keyTypes = append(keyTypes, column.Type)
	}
	var partitions []Partition
	batch := b.Batch(key)
	for _, rows := range pack.GroupRows(batch) {
		partitions = append(partitions, Partition{partition.ID(keyTypes, batch.Columns, int(rows[0])), b.Take(rows)})
	}
	return partitions, nil
}

// Sorted returns the rows in the order of the sorting key, and in all stored columns. With merge,
// the engine's rule makes what it will of the rows of each key.
func (b *Block) Sorted(merge bool) (*Block, error) { return b.sorted(merge, nil) }

// Merge returns what the engine's rule makes of the blocks of some parts, oldest first.
func Merge(blocks []*Block, parts []part.Info) (*Block, error) {
	all, err := Concat(blocks...)
	if err != nil {
		return nil, err
	}
	var origins []uint64
	for i, b := range blocks {
		var origin uint64
		if parts[i].Level > 0 {
			origin = uint64(i + 1)
		}
		origins = append(origins, slices.Repeat([]uint64{origin}, b.Rows)...)
	}
	return all.sorted(true, origins)
}

// sorted takes the origins of final.Inserted.
func (b *Block) sorted(merge bool, origins []uint64) (*Block, error) {
	stored, err := b.Columns(StoredNames(b.Table))
	if err != nil {
		return nil, err
	}
	key, err := b.EvaluateAll(b.Table.SortingKey.Exprs)
	if err != nil {
		return nil, err
	}
	var order sorting.Order
	for i, descending := range b.Table.SortingKey.Descending {
		order = append(order, sorting.Key{Column: len(stored) + i, Descending: descending, Nulls: vector.NullsHigh})
	}
	team := workers.NewPool(0).NewTeam(b.binder.Context, 1, nil)
	defer team.Close()
	err = team.Each(1, 1, func(w *workers.Worker, _ int) error {
		rows, err := b.sort(w, b.Batch(slices.Concat(stored, key)), order, merge, origins)
		for i := 0; err == nil && i < len(stored); i++ {
			stored[i].Values = vector.Clone(stored[i].Type, rows.Columns[i]) // out of the worker's memory
		}
		return err
	})
	return b.holding(stored), err
}

// sort takes rows that hold the stored columns, and then the sorting key.
func (b *Block) sort(w *workers.Worker, rows vector.Batch, order sorting.Order, merge bool, origins []uint64) (vector.Batch, error) {
	if len(order) > 0 {
		permutation, err := order.Permutation(w, rows, rows.Rows)
		if err != nil {
			return rows, err
		}
		if rows = rows.Take(nil, permutation); origins != nil {
			origins = vector.Values[uint64](nil, vector.Of(origins...).Take(nil, permutation))
		}
	}
	if !merge || rows.Rows == 0 || b.Table.Engine.Family == catalog.Plain {
		return rows, nil
	}
	whole := &plan.Scan{Table: b.plan}
	for _, name := range StoredNames(b.Table) {
		whole.Output = append(whole.Output, b.plan.ColumnOf(plan.Origin{Name: name}, b.Table.Column(name).Type))
	}
	return final.Inserted(w, b.binder.Env, whole, rows, order, origins)
}

// Part returns the files of a part that has the columns which the block is given. Its rows must be
// sorted, and of one partition.
func (b *Block) Part() (pack.Files, error) {
	columns, err := b.Columns(b.GivenNames())
	if err != nil {
		return nil, err
	}
	var stored []*expr.Column
	for _, column := range columns {
		stored = append(stored, expr.NewColumn(column.Name, column.Type))
	}
	// The part goes without the index of a column that it lacks, whose default may yet change.
	definition := *b.Table
	definition.Indexes = slices.DeleteFunc(slices.Clone(definition.Indexes), func(index *catalog.Index) bool {
		return slices.ContainsFunc(index.Key.Columns, func(name string) bool { return b.given[name].Values == nil })
	})
	table, err := pack.NewTable(b.binder, &definition, stored)
	if err != nil {
		return nil, err
	}
	table.KeepMasked()
	files := pack.Files{}
	w := table.NewWriter(files.Append)
	if err := w.Write(b.Batch(columns)); err != nil {
		return nil, err
	}
	return files, w.Close()
}

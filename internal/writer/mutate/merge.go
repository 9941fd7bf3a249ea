package mutate

import (
	"slices"

	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/writer/block"
	"github.com/mergetree/mergetree/internal/writer/pack"
	"github.com/mergetree/mergetree/internal/writer/query"
)

// Merge returns what is left of the parts of one partition, oldest first, once the engine's rule
// and the TTL have been applied. Rows that are equal in the distinct columns, if any, count once.
// With cleanup, the rows that a ReplacingMergeTree has marked as deleted go too.
func (m Mutator) Merge(blocks []*block.Block, parts []part.Info, distinct []string, cleanup bool) (*block.Block, error) {
	b, err := block.Merge(blocks, parts)
	if deleted := blocks[0].Table.Engine.IsDeleted; err == nil && cleanup && deleted != "" {
		b, err = m.remove(b, query.Names(deleted)[0])
	}
	if err == nil && distinct != nil {
		b, err = deduplicate(b, distinct)
	}
	if err == nil {
		b, err = m.Expire(b)
	}
	if err != nil {
		return nil, err
	}
	return b.Without(neverWritten(blocks)...).With()
}

// neverWritten returns the columns that no part has, and that have no expression. They stay absent,
// so a DEFAULT that they are given later applies to these rows too.
func neverWritten(parts []*block.Block) []string {
	table := parts[0].Table
	return slices.DeleteFunc(block.StoredNames(table), func(name string) bool {
		return table.Column(name).Default != nil || slices.Contains(table.SortingKey.Columns, name) ||
			slices.ContainsFunc(parts, func(b *block.Block) bool { return slices.Contains(b.GivenNames(), name) })
	})
}

// deduplicate keeps the first of the rows that are equal in the named columns.
func deduplicate(b *block.Block, names []string) (*block.Block, error) {
	columns, err := b.Columns(names)
	if err != nil {
		return nil, err
	}
	var firsts []uint32
	for _, rows := range pack.GroupRows(b.Batch(columns)) {
		firsts = append(firsts, rows[0])
	}
	return b.Take(firsts), nil
}

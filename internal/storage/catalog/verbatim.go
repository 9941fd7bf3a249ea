package catalog

import (
	"context"
	"slices"

	"github.com/mergetree/mergetree/internal/storage/part"
)

// StandsAlone reports whether the part's files, without the table's mutations and patches, give
// the rows that a query sees, hold no others, and have the keys that the definition states.
func (p *TablePart) StandsAlone(ctx context.Context) bool {
	table := p.table
	if len(p.pending) > 0 || len(p.Patches) > 0 || p.Dated || table.Definition == nil || !p.HasChecksums() || p.IsRecovered() {
		return false
	}
	schema, err := p.Schema(ctx)
	if err != nil {
		return false
	}
	for _, stored := range schema.Columns {
		column := table.Column(stored.Name)
		switch {
		case column == nil && (stored.Name == "_block_number" || stored.Name == "_block_offset"):
		case column == nil || !column.IsStored():
			return false
		case stored.TypeName != column.ColumnDef.Type:
			if t, err := stored.Type(); err != nil || column.Type == nil || !t.Equal(column.Type) {
				return false
			}
		}
	}
	files, err := p.Files(ctx)
	has := func(names ...string) bool {
		return slices.ContainsFunc(files, func(file part.FileInfo) bool { return slices.Contains(names, file.Name) })
	}
	return err == nil && has("primary.idx", "primary.cidx") == (len(table.PrimaryKey.Exprs) > 0) &&
		has("partition.dat") == (len(table.PartitionKey.Exprs) > 0)
}

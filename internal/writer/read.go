package writer

import (
	"maps"
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/writer/block"
	"github.com/mergetree/mergetree/internal/writer/query"
	"github.com/mergetree/mergetree/internal/writer/schema"
	"github.com/mergetree/mergetree/parse"
)

// readParts returns the rows of active parts, each with the columns that it has files for.
func (r *run) readParts(table *catalog.Table, parts []part.Info) ([]*block.Block, error) {
	if len(parts) == 0 {
		return nil, nil
	}
	ctx := r.binder.Context
	stored, err := r.binder.Catalog.Table(ctx, table.Database, table.Name)
	if err != nil {
		return nil, err
	}
	snapshot, err := stored.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	blocks := make([]*block.Block, len(parts))
	for _, p := range snapshot.Parts {
		at := slices.Index(parts, p.Info)
		if at < 0 {
			continue
		}
		if blocks[at], err = r.readPart(table, snapshot, p); err != nil {
			return nil, err
		}
	}
	return blocks, nil
}

func (r *run) readPart(table *catalog.Table, snapshot *catalog.Snapshot, p *catalog.TablePart) (*block.Block, error) {
	written := map[string]*types.Type{}
	for _, name := range block.StoredNames(table) {
		column, err := p.Stored(r.binder.Context, name)
		if err == nil && column != nil {
			written[name], err = types.Parse(column.TypeName)
		}
		if err != nil {
			return nil, err
		}
	}
	b, err := r.read(table, slices.Sorted(maps.Keys(written)), snapshot.With([]*catalog.TablePart{p}))
	if err == nil {
		b.Written = written
	}
	return b, err
}

// read returns the named columns of a table: of only some parts, unless those are nil.
func (r *run) read(table *catalog.Table, names []string, parts *catalog.Snapshot) (*block.Block, error) {
	runner := r.runner.AsServer()
	runner.Parts = parts
	list := append(query.Names(names...), &parse.Literal{Kind: parse.Number, Text: "0"}) // there may be no names
	result, err := runner.Run(&parse.Select{Columns: list, From: &parse.Table{Name: schema.NameOf(table)}})
	if err != nil {
		return nil, err
	}
	return block.Of(r.schema.Binder, table, result.Rows, names, result.Columns), nil
}

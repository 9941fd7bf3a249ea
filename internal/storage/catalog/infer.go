package catalog

import (
	"context"
	"fmt"
	"slices"
	"sort"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/storage/vfs"
	"github.com/mergetree/mergetree/parse"
)

// inferTable builds a table that has no definition from its parts. It returns previous if that still fits.
func (c *Catalog) inferTable(ctx context.Context, cached *cachedTable, previous *Table, w *vfs.Watch) (*Table, error) {
	spec := cached.spec
	t := &Table{Database: spec.Key.Database, Name: spec.Key.Name, Kind: MergeTree, EngineName: "MergeTree"}
	if cached.storage == nil {
		var err error
		if cached.storage, err = c.storageOf(t, spec, nil, false); err != nil {
			return nil, err
		}
	}
	t.storage = cached.storage
	l, err := t.storage.current(ctx)
	if err != nil {
		return nil, err
	}
	w.Merge(l.watch)
	columns, err := l.columns(ctx)
	switch {
	case len(columns) > 0:
	case err != nil:
		return nil, err
	case len(l.damaged) > 0:
		return nil, l.damaged[0]
	default:
		return nil, fmt.Errorf("table %s has neither metadata nor parts, so its columns are unknown", t)
	}
	if err := t.setColumns(columns); err != nil {
		return nil, err
	}
	if previous != nil && previous.sameColumns(t) {
		return previous, nil
	}
	return t, nil
}

// unknownDefault is the error for a column that a part of a table without a definition lacks.
func unknownDefault(column string) error {
	return errs.Unsupported("it lacks column %q, and only the table's definition has that column's default; "+
		"give a file with the CREATE TABLE statement in the DSN key schema", column)
}

// fits reports whether the columns of a table without a definition are still those of its parts.
func (t *Table) fits(ctx context.Context, l *listing) bool {
	columns, _ := l.columns(ctx) // reading the damaged part will report it
	return slices.EqualFunc(t.Columns, columns, func(a *Column, b parse.ColumnDef) bool {
		return a.Name == b.Name && a.ColumnDef.Type == b.Type
	})
}

// columns returns all that any part holds, as pending mutations will leave them. The newest part
// decides their order and types. Parts whose lists are damaged are passed over, and one error returned.
func (l *listing) columns(ctx context.Context) (columns []parse.ColumnDef, failure error) {
	parts := slices.Clone(l.parts)
	rank := func(p placedPart) int64 {
		if p.IsPatch() { // it has only the columns that it changes
			return -1
		}
		return max(p.Mutation, p.MaxBlock)
	}
	sort.SliceStable(parts, func(i, j int) bool { return rank(parts[i]) > rank(parts[j]) })
	seen := map[string]bool{}
	for _, placed := range parts {
		p := l.present(placed, nil)
		schema, err := p.Schema(ctx)
		if err != nil {
			failure = err
			continue
		}
		for _, stored := range schema.Columns {
			if column, kept := p.future(stored); kept && !seen[column.Name] && !p.isInternal(column.Name) {
				columns, seen[column.Name] = append(columns, column), true
			}
		}
	}
	if len(columns) == 0 {
		columns = l.columnsOfDamaged(ctx)
	}
	return columns, failure
}

// columnsOfDamaged lets salvage read a table of which no part is sound.
func (l *listing) columnsOfDamaged(ctx context.Context) (columns []parse.ColumnDef) {
	var locations []part.Location
	for _, p := range l.parts {
		locations = append(locations, p.Location)
	}
	for _, damaged := range l.damaged {
		if damaged.at != nil {
			locations = append(locations, *damaged.at)
		}
	}
	for _, at := range slices.Backward(locations) {
		listed, _ := at.ListedColumns(ctx) // reading the part will report it
		p := l.present(placedPart{Part: &part.Part{Location: at}}, nil)
		for _, stored := range listed {
			column, kept := p.future(stored)
			seen := slices.ContainsFunc(columns, func(other parse.ColumnDef) bool { return other.Name == column.Name })
			if kept && !seen && !p.isInternal(column.Name) {
				columns = append(columns, column)
			}
		}
	}
	return columns
}

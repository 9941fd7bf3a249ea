package system

import (
	"context"
	"time"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/planner/bind"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/place"
	"github.com/mergetree/mergetree/internal/storage/vfs"
	"github.com/mergetree/mergetree/parse"
)

type detachedPart struct {
	catalog.DetachedPart
	table *table
}

func (t Tables) detachedParts() *bind.Generated {
	list := func(t *table) (parts []detachedPart) {
		if t.definition().Kind == catalog.MergeTree && t.definition().Target.Table == "" {
			detached, _ := t.definition().DetachedParts(t.ctx)
			for _, p := range detached {
				parts = append(parts, detachedPart{p, t})
			}
		}
		return parts
	}
	named := func(p detachedPart) bool { return p.Name != "" }
	return generate(across(t, list),
		str("database", func(p detachedPart) string { return p.table.database }),
		str("table", func(p detachedPart) string { return p.table.name }),
		str("partition_id", func(p detachedPart) string { return p.Partition }).where(named),
		str("name", func(p detachedPart) string { return p.Directory }),
		size("bytes_on_disk", func(p detachedPart) int64 { return folderSize(p.table.ctx, p.Path, 1) }),
		moment("modification_time", func(p detachedPart) time.Time { return modified(p.table.ctx, p.Path) }),
		str("disk", func(p detachedPart) string { return p.table.diskName(p.Disk) }),
		str("path", func(p detachedPart) string { return p.Path.String() }),
		str("reason", func(p detachedPart) string { return p.Reason }).where(named),
		number("min_block_number", types.Int64, func(p detachedPart) int64 { return p.MinBlock }).where(named),
		number("max_block_number", types.Int64, func(p detachedPart) int64 { return p.MaxBlock }).where(named),
		number("level", types.UInt32, func(p detachedPart) uint32 { return uint32(p.Level) }).where(named),
	)
}

// folderSize sums the files in a directory, and in those at most depth levels below it.
func folderSize(ctx context.Context, dir vfs.Path, depth int) (total int64) {
	entries, _ := dir.List(ctx) // what cannot be listed has no known size
	for _, entry := range entries {
		path := dir.Join(entry.Name)
		if info, _ := path.Stat(ctx); !info.Dir {
			total += info.Size
		} else if depth > 0 {
			total += folderSize(ctx, path, depth-1)
		}
	}
	return total
}

// detachedTables has, beyond ClickHouse's rows and columns, the parts that no definition claims, and
// the directory by which each table can be opened.
func (t Tables) detachedTables() *bind.Generated {
	return generate(func() ([]place.DetachedTable, error) { return t.Catalog.DetachedTables(t.Context) },
		str("database", func(d place.DetachedTable) string { return d.Database }),
		str("table", func(d place.DetachedTable) string { return d.Name }),
		uuid(func(d place.DetachedTable) string { return d.UUID }),
		str("metadata_path", func(d place.DetachedTable) string { return d.Definition }),
		flag("is_permanently", func(place.DetachedTable) bool { return true }),
		str("data_path", func(d place.DetachedTable) string { return d.Directory }),
	)
}

func (t Tables) droppedTables() *bind.Generated {
	return generate(func() ([]place.DroppedTable, error) { return t.Catalog.DroppedTables(t.Context) },
		str("database", func(d place.DroppedTable) string { return d.Database }),
		str("table", func(d place.DroppedTable) string { return d.Name }),
		uuid(func(d place.DroppedTable) string { return d.UUID }),
		str("engine", func(d place.DroppedTable) string { return engineOf(d.Definition) }),
		str("metadata_dropped_path", func(d place.DroppedTable) string { return d.File }),
	)
}

// engineOf returns "" for a definition that cannot be parsed.
func engineOf(definition string) string {
	parsed, err := parse.Parse(definition)
	if err != nil {
		return ""
	}
	switch create := parsed.Statement.(type) {
	case *parse.CreateTable:
		if create.Engine != nil {
			return create.Engine.Name
		}
	case *parse.CreateView:
		if create.Materialized {
			return "MaterializedView"
		}
		return "View"
	case *parse.CreateDictionary:
		return "Dictionary"
	}
	return ""
}

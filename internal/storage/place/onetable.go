package place

import (
	"cmp"
	"context"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// narrowTo returns the place for a directory three levels down: that of a database or of a table.
// It returns nil if no readable definition claims the directory.
func (d *dataDirectory) narrowTo(ctx context.Context, dir vfs.Path, branch, alias string) (layout, error) {
	var w vfs.Watch
	key := Key{unescape(dir.Parent()), unescape(dir)}
	if branch == "store" {
		databases, _ := d.definedDatabases(ctx, &w) // a table's directory is of use even if the metadata is not
		for _, database := range databases {
			if home, err := d.databaseDir(ctx, database, &w); err == nil && home == dir {
				d.entered = database
				return d, nil
			}
		}
		key = d.index(ctx, &w).byUUID[dir.Base()]
	}
	found, err := only(ctx, d, key, alias)
	if err != nil && !d.inBackup {
		return nil, nil
	}
	return found, err
}

// only narrows a place to one of its tables, which must have a readable definition.
func only(ctx context.Context, within layout, key Key, alias string) (layout, error) {
	spec, found, err := within.locate(ctx, key, new(vfs.Watch))
	if err == nil && (!found || !spec.Defined()) {
		err = errs.Corrupt("nothing defines the table %s.%s, whose directory was opened", key.Database, key.Name)
	}
	if err == nil {
		_, err = spec.Parse()
	}
	if err != nil {
		return nil, err
	}
	return &oneTable{within, key, cmp.Or(alias, key.Name)}, nil
}

// A oneTable is a table's directory that still lies within its data directory, whose definition
// and disks give better answers than the parts alone could.
type oneTable struct {
	within layout
	key    Key
	name   string
}

func (o *oneTable) databases(context.Context, *vfs.Watch) ([]string, error) {
	return []string{o.key.Database}, nil
}
func (o *oneTable) preferred() string                { return o.key.Database }
func (o *oneTable) home() vfs.Path                   { return o.within.home() }
func (o *oneTable) hint(context.Context, Key) string { return loneHint(o.name) }

func (o *oneTable) tables(ctx context.Context, database string, _ *vfs.Watch) ([]string, error) {
	if database != o.key.Database {
		return nil, nil
	}
	return []string{o.name}, nil
}

func (o *oneTable) locate(ctx context.Context, key Key, w *vfs.Watch) (TableSpec, bool, error) {
	if key != (Key{o.key.Database, o.name}) {
		return TableSpec{}, false, nil
	}
	spec, found, err := o.within.locate(ctx, o.key, w)
	spec.Key = key
	return spec, found, err
}

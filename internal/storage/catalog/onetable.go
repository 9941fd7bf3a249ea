package catalog

import (
	"cmp"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// narrowTo returns the place for a directory three levels down: that of a database or of a table.
// It returns nil if no readable definition claims the directory.
func (d *dataDirectory) narrowTo(dir vfs.Path, branch, alias string) (place, error) {
	var w watch
	key := tableKey{unescape(dir.Parent()), unescape(dir)}
	if branch == "store" {
		databases, _ := d.definedDatabases(&w) // a table's directory is of use even if the metadata is not
		for _, database := range databases {
			if home, err := d.databaseDir(database, &w); err == nil && home == dir {
				d.entered = database
				return d, nil
			}
		}
		key = d.index(&w).byUUID[dir.Base()]
	}
	found, err := only(d, key, alias)
	if err != nil && !d.inBackup {
		return nil, nil
	}
	return found, err
}

// only narrows a place to one of its tables, which must have a readable definition.
func only(within place, key tableKey, alias string) (place, error) {
	src, found, err := within.locate(key, new(watch))
	if err == nil && (!found || !src.defined()) {
		err = errs.Corrupt("nothing defines the table %s.%s, whose directory was opened", key.database, key.name)
	}
	if err == nil {
		_, err = parseDefinition(src)
	}
	if err != nil {
		return nil, err
	}
	return &oneTable{within, key, cmp.Or(alias, key.name)}, nil
}

// A oneTable is a table's directory that still lies within its data directory, whose definition
// and disks give better answers than the parts alone could.
type oneTable struct {
	within place
	key    tableKey
	name   string
}

func (o *oneTable) databases(*watch) ([]string, error) { return []string{o.key.database}, nil }
func (o *oneTable) preferred() string                  { return o.key.database }
func (o *oneTable) home() vfs.Path                     { return o.within.home() }
func (o *oneTable) hint(tableKey) string               { return loneHint(o.name) }

func (o *oneTable) tables(database string, _ *watch) ([]string, error) {
	if database != o.key.database {
		return nil, nil
	}
	return []string{o.name}, nil
}

func (o *oneTable) locate(key tableKey, w *watch) (source, bool, error) {
	if key != (tableKey{o.key.database, o.name}) {
		return source{}, false, nil
	}
	src, found, err := o.within.locate(o.key, w)
	src.key = key
	return src, found, err
}

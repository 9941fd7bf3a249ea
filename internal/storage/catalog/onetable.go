package catalog

import (
	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// narrowTo returns the place for a directory three levels down: that of a database or of a table.
// It returns nil if no readable definition claims the directory.
func (d *dataDirectory) narrowTo(dir vfs.Path, branch, alias string) (place, error) {
	var w watch
	if branch != "store" {
		key := tableKey{unescape(dir.Parent()), unescape(dir)}
		if only := d.only(key, alias); only != nil || !d.inBackup {
			return only, nil
		}
		return nil, errs.Corrupt("%s lies in a backup that does not define it", dir)
	}
	databases, _ := d.databases(&w) // a table's directory is of use even if the metadata is not
	for _, database := range databases {
		if home, err := d.databaseDir(database, &w); err == nil && home == dir {
			d.entered = database
			return d, nil
		}
		tables, _ := d.tables(database, &w)
		for _, name := range tables {
			key := tableKey{database, name}
			if src, found, _ := d.locate(key, new(watch)); found && uuidOf(src.definition) == dir.Base() {
				return d.only(key, alias), nil
			}
		}
	}
	return nil, nil
}

func (d *dataDirectory) only(key tableKey, alias string) place {
	src, found, _ := d.locate(key, new(watch))
	if !found {
		return nil
	}
	if _, err := parseDefinition(src); err != nil {
		return nil
	}
	if alias == "" {
		alias = key.name
	}
	return &oneTable{d, key, alias}
}

// A oneTable is a table's directory that still lies within its data directory, whose definition
// and disks give better answers than the parts alone could.
type oneTable struct {
	within *dataDirectory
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

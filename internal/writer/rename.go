package writer

import (
	"cmp"
	"fmt"

	"github.com/mergetree/mergetree/internal/planner/system"
	"github.com/mergetree/mergetree/internal/writer/datadir"
	"github.com/mergetree/mergetree/parse"
)

// rename carries out RENAME or EXCHANGE. Views and other tables go on using the old names.
func (r *run) rename(rename *parse.Rename) (err error) {
	var moved []*datadir.Table
	for _, pair := range rename.Pairs {
		from, to := r.qualified(pair[0]), r.qualified(pair[1])
		switch {
		case rename.Kind == parse.DatabaseObject && rename.IfExists && !r.files.HasDatabase(from.Database):
		case rename.Kind == parse.DatabaseObject:
			moved = append(moved, r.files.Tables(from.Database)...)
			err = r.renameDatabase(from.Database, to.Database)
		case rename.IfExists && !r.exists(from):
		default:
			moved = append(moved, r.files.Table(from))
			err = r.renameTable(rename, from, to)
		}
		if err != nil {
			return err
		}
	}
	return r.checkUnneeded(moved...)
}

func (r *run) renameDatabase(from, to string) error {
	if err := r.checkDatabase(from); err != nil {
		return err
	}
	if r.files.HasDatabase(to) || system.IsDatabase(to) {
		return fmt.Errorf("database %s exists already", to)
	}
	r.files.RenameDatabase(from, to)
	return nil
}

func (r *run) renameTable(rename *parse.Rename, from, to parse.TableName) error {
	table, err := r.table(from)
	if err != nil {
		return err
	}
	if err := cmp.Or(checkKind(table, rename.Kind), r.checkDatabase(to.Database)); err != nil {
		return err
	}
	first, second := r.files.Table(from), r.files.Table(to)
	switch {
	case rename.Verb == "EXCHANGE":
		if _, err := r.table(to); err != nil {
			return err
		}
		r.moveInner(second, from.Database)
		r.files.Exchange(first, second)
	case second != nil:
		return fmt.Errorf("table %s.%s exists already", to.Database, to.Table)
	default:
		r.files.Rename(first, to)
	}
	r.moveInner(first, to.Database)
	return nil
}

// moveInner has the inner table of a materialized view follow it to a database.
func (r *run) moveInner(view *datadir.Table, database string) {
	if inner := r.innerOf(view); inner != nil && inner.Name.Database != database {
		r.files.Rename(inner, parse.TableName{Database: database, Table: inner.Name.Table})
	}
}

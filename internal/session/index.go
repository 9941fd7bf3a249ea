package session

import (
	"cmp"

	"github.com/mergetree/mergetree/parse"
)

func (r *run) createIndex(statement *parse.CreateIndex) error {
	table, err := r.session.instance.catalog.Table(r.binder.Context, cmp.Or(statement.Table.Database, r.env.Database), statement.Table.Table)
	if err != nil {
		return err
	}
	return r.query.CreateIndex(statement, table)
}

func (r *run) dropIndex(statement parse.DropIndex) error {
	statement.Table.Database = cmp.Or(statement.Table.Database, r.env.Database)
	return r.session.instance.engine.Temporary.Drop(&statement)
}

package writer

import (
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"reflect"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/planner/bind"
	"github.com/mergetree/mergetree/internal/session"
	"github.com/mergetree/mergetree/internal/writer/values"
	"github.com/mergetree/mergetree/parse"
)

// A batch converts rows as they come, so that their caller may reuse its memory, and hears of a bad one at once.
type batch struct {
	directory *Directory
	edit      session.Edit
	insert    *parse.Insert

	names   []string
	types   []*types.Type
	given   map[string]*values.Column
	rows    int
	failure error // after which the columns differ in length
}

// StartBatch is that of session.Editor.
func (d *Directory) StartBatch(ctx context.Context, edit session.Edit) (session.Batch, error) {
	insert, ok := edit.Statement.Statement.(*parse.Insert)
	if !ok {
		return nil, errors.New("a batch needs an INSERT")
	}
	b := &batch{directory: d, edit: edit, insert: insert}
	err := d.change(ctx, edit, func(r *run) error {
		// The columns outlive the statement's binder, and evaluate only constants.
		env := &function.Env{Settings: &r.runner.Options, Database: r.runner.Database, Now: r.binder.Env.Now, Functions: r.binder.Env.Functions}
		r.binder = &bind.Binder{Context: context.WithoutCancel(ctx), Env: env, Catalog: r.binder.Catalog}
		table, err := r.destination(insert.Table)
		if err != nil {
			return err
		}
		b.names, b.given, err = r.inputs(table, insert.Columns, true)
		for _, name := range b.names {
			b.types = append(b.types, table.Column(name).Type)
		}
		return err
	})
	return b, err
}

func (b *batch) Columns() ([]string, []*types.Type) { return b.names, b.types }

func (b *batch) AddRow(row []driver.NamedValue) error {
	return b.add(1, len(row), func(i int, column *values.Column) error { return column.AddGo(reflect.ValueOf(row[i].Value)) })
}

func (b *batch) AddBlock(from []*types.Type, block vector.Batch) error {
	return b.add(block.Rows, len(from), func(i int, column *values.Column) error { return column.AddVector(from[i], block.Columns[i]) })
}

func (b *batch) add(rows, columns int, addTo func(int, *values.Column) error) error {
	if columns != len(b.names) {
		b.failure = cmp.Or(b.failure, fmt.Errorf("row %d has %d values for %d columns", b.rows+1, columns, len(b.names)))
	}
	for i := 0; i < columns && b.failure == nil; i++ {
		if err := errs.Guard(func() error { return addTo(i, b.given[b.names[i]]) }); err != nil {
			b.failure = fmt.Errorf("row %d, column %s: %w", b.rows+1, b.names[i], err)
		}
	}
	b.rows += rows
	return b.failure
}

func (b *batch) Send(ctx context.Context) error {
	if b.failure != nil {
		return b.failure
	}
	return b.directory.change(ctx, b.edit, func(r *run) error {
		table, err := r.destination(b.insert.Table)
		if err == nil {
			_, _, err = r.inputs(table, b.names, true)
		}
		if err != nil {
			return err
		}
		for i, name := range b.names {
			if now := table.Column(name).Type; !now.Equal(b.types[i]) {
				return fmt.Errorf("column %s has become a %s since the batch was prepared", name, now)
			}
		}
		return r.insertGiven(table, b.rows, b.given)
	})
}

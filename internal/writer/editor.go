package writer

import (
	"context"
	"errors"
	"slices"

	"github.com/mergetree/mergetree/internal/planner/bind"
	"github.com/mergetree/mergetree/internal/session"
	"github.com/mergetree/mergetree/internal/writer/schema"
	"github.com/mergetree/mergetree/parse"
)

var _ session.Editor = (*Directory)(nil)

var errClosed = errors.New("the fixture is closed")

// Pause is that of session.Editor.
func (d *Directory) Pause() (resume func()) {
	d.mu.RLock()
	return d.mu.RUnlock
}

// Edit is that of session.Editor.
func (d *Directory) Edit(ctx context.Context, edit session.Edit) (err error) {
	if edit.Parsed, err = withArguments(edit.Statement); err != nil {
		return err
	}
	return d.change(ctx, edit, func(r *run) error { return r.execute(edit.Parsed) })
}

// withArguments returns a tree that may be stored. An INSERT keeps its placeholders,
// because how exactly an argument is taken depends on its column.
func withArguments(statement session.Statement) (_ *parse.Parsed, err error) {
	if _, isInsert := statement.Statement.(*parse.Insert); isInsert || statement.Argument == nil {
		return statement.Parsed, nil
	}
	var values []parse.Expr
	for _, placeholder := range statement.Placeholders {
		argument, err := statement.Argument(placeholder)
		if err != nil {
			return nil, err
		}
		values = append(values, argument.Value)
	}
	return statement.Copy(values)
}

// change does the work of one statement, and commits it unless it fails.
func (d *Directory) change(ctx context.Context, edit session.Edit, work func(*run) error) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		return errClosed
	}
	files := d.files.Begin()
	edit.Parsed = &parse.Parsed{Settings: slices.Concat(innerSettings(edit.Statement.Statement), edit.Settings)}
	err := d.instance.Bind(ctx, edit, func(binder *bind.Binder) error {
		edit.Options = *binder.Env.Settings
		return work(newRun(d, files, binder, edit))
	})
	if err != nil {
		return err
	}
	return files.Commit()
}

// innerSettings returns the settings for a statement that are written within it.
func innerSettings(statement parse.Statement) (list []parse.Setting) {
	switch statement := statement.(type) {
	case *parse.Insert:
		return slices.Concat(bind.OutermostSettings(statement.Query), statement.Settings)
	case *parse.CreateTable:
		_, list = schema.SplitSettings(statement.Storage)
		return slices.Concat(bind.OutermostSettings(statement.AsSelect), list)
	case *parse.CreateView:
		_, list = schema.SplitSettings(statement.Storage)
	}
	return list
}

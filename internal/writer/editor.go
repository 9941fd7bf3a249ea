package writer

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/planner/bind"
	"github.com/mergetree/mergetree/internal/session"
	"github.com/mergetree/mergetree/parse"
)

// An Editor lets the sessions of a sql.DB write to a Directory, one statement at a time.
type Editor struct {
	mu        sync.RWMutex
	directory *Directory // nil once it is closed
}

var _ session.Editor = (*Editor)(nil)

var errClosed = errors.New("the fixture is closed")

// A caller is what a statement gets from the call of Exec. That of a script is zero.
type caller struct {
	ctx      context.Context
	argument func(*parse.Placeholder) (bind.Argument, error)
}

func (c caller) context() context.Context { return cmp.Or(c.ctx, context.Background()) }

// Database returns the one in which sessions begin: that of the last USE, or else the catalog's default.
func (d *Directory) Database() (string, error) {
	if d.used != "" {
		return d.used, nil
	}
	return d.catalog.DefaultDatabase(context.Background())
}

// NewEditor takes over a Directory.
func NewEditor(d *Directory) *Editor { return &Editor{directory: d} }

// Close waits for the running statement, and closes the Directory.
func (e *Editor) Close() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.directory != nil {
		e.directory.Close()
		e.directory = nil
	}
}

// Pause is that of session.Editor.
func (e *Editor) Pause() (resume func()) {
	e.mu.RLock()
	return e.mu.RUnlock
}

// Edit is that of session.Editor.
func (e *Editor) Edit(ctx context.Context, edit session.Edit) error {
	parsed, err := withArguments(edit.Statement)
	if err != nil {
		return err
	}
	return e.inSession(ctx, edit, func(d *Directory) error { return d.execute(parsed) })
}

// withArguments returns a tree that may be changed and stored. An INSERT keeps its placeholders,
// because how exactly an argument is taken depends on its column.
func withArguments(statement session.Statement) (_ *parse.Parsed, err error) {
	if _, isInsert := statement.Statement.(*parse.Insert); isInsert {
		return statement.Parsed, nil
	}
	var values []parse.Expr
	if statement.Argument != nil {
		for _, placeholder := range statement.Placeholders {
			argument, err := statement.Argument(placeholder)
			if err != nil {
				return nil, err
			}
			values = append(values, argument.Value)
		}
	}
	return statement.Copy(values)
}

// inSession does some work with the Directory in the state that a session's USE and SET have left.
func (e *Editor) inSession(ctx context.Context, edit session.Edit, work func(*Directory) error) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	d := e.directory
	switch {
	case d == nil:
		return errClosed
	case ctx.Err() != nil:
		return errs.OfContext(ctx)
	}
	d.caller, d.used, d.options = caller{ctx, edit.Argument}, edit.Database, defaultOptions()
	return errs.Guard(func() error {
		r := d.newRun()
		r.options.query = edit.Options
		r.options.query.MaxThreads = d.options.query.MaxThreads
		var unheeded []parse.Setting // by queries; some matter to writing
		for name, value := range edit.Options.Accepted() {
			unheeded = append(unheeded, parse.Setting{Name: name, Value: &parse.Literal{Kind: parse.String, Text: value}})
		}
		if err := r.set(unheeded); err != nil {
			return err
		}
		d.options = r.options
		return work(d)
	})
}

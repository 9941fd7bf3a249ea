package session

import (
	"context"
	"database/sql/driver"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/settings"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/bind"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/parse"
)

// An Editor carries out the statements that write. Only the sessions of a fixture have one, and
// they use it at the same time.
type Editor interface {
	Edit(ctx context.Context, edit Edit) error
	// StartBatch begins an INSERT whose rows are given later.
	StartBatch(ctx context.Context, edit Edit) (Batch, error)
	// Pause keeps edits from starting until resume is called, and waits for the one that has.
	Pause() (resume func())
}

// An Edit is a statement that writes, with the state of its session.
type Edit struct {
	Statement
	Database string
	Options  settings.Settings
}

// A Batch collects the rows of one INSERT. One that is never sent has no effect.
type Batch interface {
	Columns() ([]string, []*types.Type)
	// AddRow takes a Go value for each column.
	AddRow(row []driver.NamedValue) error
	// AddBlock casts vectors of the given types.
	AddBlock(from []*types.Type, block vector.Batch) error
	// Send inserts the rows, unless adding one has failed.
	Send(ctx context.Context) error
}

// AllowEdits makes a session writable.
func (s *Session) AllowEdits(editor Editor) { s.editor = editor }

// StartBatch begins an INSERT. Any rows that the statement has are ignored.
func (s *Session) StartBatch(ctx context.Context, statement Statement) (batch Batch, err error) {
	if s.editor == nil {
		return nil, readOnly("INSERT")
	}
	err = errs.Guard(func() error {
		r, err := s.newQuietRun(ctx, statement)
		if err != nil {
			return err
		}
		defer r.finish()
		batch, err = s.editor.StartBatch(ctx, r.edit(statement))
		return err
	})
	return batch, err
}

// Bind gives work a binder that has the state of an edit, and runs plans until work returns.
func (s *Instance) Bind(ctx context.Context, edit Edit, work func(*bind.Binder) error) error {
	return s.guarded(ctx, func(ctx context.Context) error {
		session := &Session{instance: s, database: edit.Database, settings: edit.Options}
		r, err := session.newQuietRun(ctx, edit.Statement)
		if err != nil {
			return err
		}
		defer r.finish()
		return work(r.binder)
	})
}

// State returns an edit without a statement, as USE and SET have left the session.
func (s *Session) State() Edit {
	return Edit{Statement{Parsed: &parse.Parsed{}}, s.database, s.settings}
}

func (r *run) edit(statement Statement) Edit { return Edit{statement, r.env.Database, *r.env.Settings} }

// planOrEdit is plan for a session that may have an editor. A query sees all of an edit or nothing,
// since its tables' parts are listed while it is planned.
func (r *run) planOrEdit(statement Statement) (*bind.Query, error) {
	editor, verb := r.session.editor, writingVerb(statement.Statement)
	switch {
	case verb != "" && editor == nil:
		return nil, readOnly(verb)
	case verb != "":
		return &bind.Query{Node: &plan.Values{}, Env: r.env}, editor.Edit(r.binder.Context, r.edit(statement))
	case editor != nil:
		defer editor.Pause()()
	}
	return r.plan(statement.Statement)
}

// writingVerb returns the first word of a statement that writes, and "" for any other.
func writingVerb(statement parse.Statement) string {
	switch statement := statement.(type) {
	case *parse.Insert:
		return "INSERT"
	case *parse.CreateDatabase, *parse.CreateTable, *parse.CreateView, *parse.CreateDictionary:
		return "CREATE"
	case parse.Change:
		return statement.Keyword()
	}
	return ""
}

// Use is USE, for a database that need not exist.
func (s *Session) Use(database string) { s.database = database }

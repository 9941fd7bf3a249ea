package catalog

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/mergetree/mergetree/internal/storage/vfs"
	"github.com/mergetree/mergetree/parse"
)

// ALTER writes a new definition and a mutation, in an order that depends on the release, and
// between the two a renamed column would read as defaults. For alterWindow after one was written,
// a disagreement is taken to mean that the other is on its way.
const (
	alterWindow = 250 * time.Millisecond
	alterPoll   = 2 * time.Millisecond
)

func isRecent(written time.Time) bool { return time.Since(written).Abs() < alterWindow }

// midAlter reports whether to wait for the second half of an ALTER. defined is when the table's
// definition was written.
func (t *Table) midAlter(ctx context.Context, l *listing, snapshot *Snapshot, defined time.Time) (wait bool, err error) {
	if t.Definition == nil || t.storage.isFixture() {
		return false, nil
	}
	if len(l.mutations) > 0 {
		last := l.mutations[len(l.mutations)-1]
		for _, command := range last.commands {
			unrenamed := command.Kind == parse.MutateRenameColumn && t.Column(command.NewName) == nil && t.Column(command.Column) != nil
			// A dropped column may rightly be back, but only in a later definition.
			undropped := command.Kind == parse.MutateDropColumn && !defined.After(last.written) &&
				slices.ContainsFunc(t.Columns, func(column *Column) bool { return t.erases(command, column.Name) })
			if (unrenamed || undropped) && isRecent(last.written) {
				return true, nil
			}
			if unrenamed {
				return false, fmt.Errorf("table %s: a mutation renames %q to %q, but the definition has yet to follow: %w",
					t, command.Column, command.NewName, vfs.ErrChanged)
			}
		}
	}
	return isRecent(defined) && slices.ContainsFunc(snapshot.Parts, func(p *TablePart) bool { return p.hasUnexplainedColumns(ctx) }), nil
}

package bind

import (
	"errors"
	"fmt"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/lex"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/dictionary"
	"github.com/mergetree/mergetree/internal/storage/vfs"
	"github.com/mergetree/mergetree/parse"
)

// dictionaryName returns the name that an argument gives, with its database.
func (s *scope) dictionaryName(e parse.Expr) (string, error) {
	name, err := s.nameArgument(e)
	if err != nil {
		return "", err
	}
	if ident, ok := e.(*parse.Ident); ok && strings.Join(ident.Parts, ".") == name {
		s.block.rename(e, lex.QuoteString(name))
	}
	if !strings.Contains(name, ".") {
		name = s.env.Database + "." + name
	}
	return name, nil
}

// dictionaryCall completes the name in dictGet and its kin, which may be bound again in another database.
func (s *scope) dictionaryCall(call *parse.Call) (expr.Expr, error) {
	if len(call.Args) == 0 {
		return s.apply(call.Name)
	}
	name, err := s.dictionaryName(call.Args[0])
	if err != nil {
		return nil, err
	}
	args, err := s.list(call.Args[1:])
	if err != nil {
		return nil, err
	}
	args = append([]expr.Expr{expr.Text(name)}, args...)
	if last := len(args) - 1; last >= 3 && strings.HasSuffix(call.Name, "OrDefault") && expr.CanFail(args[last]) {
		args[last] = s.onlyIfMissing(args[0], args[2:last], args[last])
	}
	return s.apply(call.Name, args...)
}

// onlyIfMissing has a default computed only for the keys that need it, if the dictionary can tell them.
func (s *scope) onlyIfMissing(name expr.Expr, key []expr.Expr, value expr.Expr) expr.Expr {
	found, err := s.apply("dictHas", append([]expr.Expr{name}, key...)...)
	if err != nil {
		return value
	}
	guarded, err := s.apply("if", found, defaultOf(value.Type()), value)
	if err != nil {
		return value
	}
	return guarded
}

// dictionaryFunction binds the table function dictionary(name).
func (s *scope) dictionaryFunction(args []parse.Expr) (rowSource, error) {
	if len(args) != 1 {
		return nil, errors.New("dictionary takes the name of one")
	}
	qualified, err := s.dictionaryName(args[0])
	if err != nil {
		return nil, err
	}
	database, name, _ := strings.Cut(qualified, ".")
	t, err := s.binder.Catalog.Table(s.binder.Context, database, name)
	if err != nil {
		return nil, err
	}
	if t.EngineName != "Dictionary" {
		return nil, fmt.Errorf("%s is not a dictionary", t)
	}
	return s.catalogRows(t, false)
}

// dictionaryRows reads a dictionary or a Join table from memory.
func (s *scope) dictionaryRows(t *catalog.Table) (rowSource, error) {
	d, err := s.env.FindDictionary(t.Database, t.Name)
	if err != nil {
		return nil, err
	}
	if d.Layout == dictionary.RegexpTree {
		return nil, errs.Unsupported("reading dictionary %s, a regexp_tree, as a table", t)
	}
	rows := s.streamedRows(t)
	everyRow := d.ListsEveryRow && (t.Kind == catalog.Join || !s.block.isJoining())
	rows.node.Rows = d.Rows
	rows.node.Read = func(a *vector.Arena, columns []*expr.Column, emit func(vector.Batch) error) error {
		data, err := d.Load()
		if err != nil {
			return err
		}
		positions := make([]int, len(columns))
		for i, column := range columns {
			if positions[i] = d.Position(column.Name); positions[i] < 0 || !d.Columns[positions[i]].Type.Equal(column.Type()) {
				return fmt.Errorf("%s was replaced: %w", t, vfs.ErrChanged)
			}
		}
		return data.Read(a, positions, everyRow, emit)
	}
	return s.declaredRows(t.Columns, rows), nil
}

// isJoining reports whether the table that is being bound is the right side of a join, which looks
// keys up in a dictionary and so finds one row for each.
func (b *block) isJoining() bool { return len(b.from.tables()) > 0 }

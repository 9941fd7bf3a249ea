package bind

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/settings"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/input"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/parse"
)

// A File is the arguments of file().
type File struct {
	Path     string
	Format   string         // "auto" for that of the path's extension
	Columns  []input.Column // nil for those that the file has
	Settings *settings.Settings
}

// Files lets a statement read files of the host.
type Files struct {
	Open func(File) (*input.Table, error)
	// Calls are the table functions in the statement's own text. No others may open a file, since
	// views, functions and settings come from the directory, which is not trusted.
	Calls []*parse.Call
}

// fileFunction binds file(path[, format[, structure]]).
func (s *scope) fileFunction(call *parse.Call) (rowSource, error) {
	files := s.binder.Files
	if files.Open == nil || !slices.Contains(files.Calls, call) {
		return nil, errs.Unsupported("table function file, except in a statement that is given to the mergetree command")
	}
	args, err := each(call.Args, s.nameArgument)
	if err != nil {
		return nil, err
	}
	if len(args) == 0 || len(args) > 3 {
		return nil, errors.New("file takes a path, and after it a format and a structure")
	}
	args = append(args, "auto", "auto")
	columns, err := input.ParseStructure(args[2])
	if err != nil {
		return nil, err
	}
	table, err := files.Open(File{Path: args[0], Format: args[1], Columns: columns, Settings: s.env.Settings})
	if err != nil {
		return nil, err
	}
	return s.inputRows(args[0], table), nil
}

// formatFunction binds format(format[, structure], data).
func (s *scope) formatFunction(call *parse.Call) (rowSource, error) {
	args, err := each(call.Args, s.nameArgument)
	switch {
	case err != nil:
		return nil, err
	case len(args) == 2:
		args = slices.Insert(args, 1, "auto")
	case len(args) != 3:
		return nil, errors.New("format takes a format, a structure if need be, and the data")
	}
	format, err := input.Find(args[0])
	if err != nil {
		return nil, err
	}
	columns, err := input.ParseStructure(args[1])
	if err != nil {
		return nil, err
	}
	table, err := input.OfText(args[2], format, columns, s.env.Settings)
	if err != nil {
		return nil, fmt.Errorf("the data of format(): %w", err)
	}
	return s.inputRows("format()", table), nil
}

func (s *scope) inputRows(name string, table *input.Table) rowSource {
	var all []*expr.Column
	for _, column := range table.Columns {
		all = append(all, expr.NewColumn(column.Name, column.Type))
	}
	read := func(_ *vector.Arena, used []*expr.Column, emit func(vector.Batch) error) error {
		columns, picked := slices.Clone(table.Columns), make([]vector.Vector, len(used))
		for i := range columns {
			columns[i].Unused = !slices.Contains(used, all[i])
		}
		return table.Read(columns, func(block input.Block) error {
			for i, column := range used {
				picked[i] = block.Columns[slices.Index(all, column)]
			}
			return emit(vector.Batch{Columns: picked, Rows: block.Rows})
		})
	}
	return s.rowsIn(&plan.Stream{Name: name, Output: slices.Clone(all), Rows: table.Rows, Read: read})
}

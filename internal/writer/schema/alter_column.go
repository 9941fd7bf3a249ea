package schema

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/writer/block"
	"github.com/mergetree/mergetree/internal/writer/query"
	"github.com/mergetree/mergetree/parse"
)

func (a *alteration) names() (names []string) {
	for _, column := range a.Columns {
		names = append(names, column.Name)
	}
	return names
}

func (a *alteration) find(name string) int { return slices.Index(a.names(), name) }

// covered returns the names of the columns that DROP COLUMN takes a name for: its own, or those of its Nested.
func (a *alteration) covered(name string) (names []string) {
	for _, column := range a.Columns {
		isMember := strings.HasPrefix(column.Name, name+".") && strings.HasPrefix(column.Type, "Array(") && a.old.HasNested()
		if column.Name == name || isMember {
			names = append(names, column.Name)
		}
	}
	return names
}

func (a *alteration) alterColumn(command *parse.Command) error {
	at, covered := a.find(command.Name), a.covered(command.Name)
	switch adds := command.Verb == "ADD"; {
	case command.Optional && adds == (covered != nil):
		return nil
	case command.Optional && adds && a.old.Column(command.Name) != nil: // even if this ALTER has dropped it
		return nil
	case adds && covered != nil:
		return errors.New("it exists already")
	case adds:
		return a.addColumn(command)
	case covered != nil && (command.Verb == "DROP" || command.Verb == "CLEAR"):
		return a.dropColumns(command, covered)
	case at < 0:
		return errs.Unknown("column", command.Name, a.names())
	case command.Verb == "RENAME":
		return a.renameColumn(command, at)
	case command.Verb == "COMMENT":
		a.Columns[at].Comment = command.Text
		return nil
	}
	return a.modifyColumn(command, at)
}

func (a *alteration) addColumn(command *parse.Command) error {
	if command.Column.Type == "" {
		return errors.New("it needs a type")
	}
	columns, err := a.checker.completeColumns([]parse.ColumnDef{command.Column})
	if err != nil {
		return err
	}
	at, err := position(command, "column", a.names())
	if err == nil {
		a.Columns, a.added.Columns = slices.Insert(a.Columns, at, columns...), append(a.added.Columns, columns...)
	}
	return err
}

// checkFree refuses a column that a key or the engine depends on.
func (a *alteration) checkFree(name string) error {
	if engine := a.old.Engine; slices.Contains([]string{engine.Version, engine.Sign, engine.IsDeleted}, name) {
		return fmt.Errorf("the engine uses column %s", name)
	}
	if slices.Contains(KeyColumns(a.old), name) {
		return fmt.Errorf("column %s is in a key", name)
	}
	return nil
}

// dropColumns carries out DROP COLUMN or CLEAR COLUMN.
func (a *alteration) dropColumns(command *parse.Command, names []string) error {
	for _, name := range names {
		if err := a.checkFree(name); err != nil {
			return err
		}
	}
	isDropped := func(column parse.ColumnDef) bool { return slices.Contains(names, column.Name) }
	if !slices.ContainsFunc(a.Columns, func(column parse.ColumnDef) bool { return !isDropped(column) }) {
		return errors.New("it is the table's last")
	}
	if command.Verb == "DROP" {
		a.Columns = slices.DeleteFunc(a.Columns, isDropped)
	}
	a.mutateIfStored(command, names[0])
	return nil
}

func (a *alteration) mutateIfStored(command *parse.Command, name string) {
	if old := a.old.Column(name); old != nil && block.IsStored(&old.ColumnDef) {
		a.mutations = append(a.mutations, *command)
	}
}

func (a *alteration) renameColumn(command *parse.Command, at int) error {
	from, to := command.Name, command.NewName
	fromOwner, _, fromNested := strings.Cut(from, ".")
	toOwner, _, toNested := strings.Cut(to, ".")
	switch {
	case a.covered(to) != nil:
		return fmt.Errorf("column %s exists already", to)
	case a.old.HasNested() && (fromNested != toNested || fromNested && fromOwner != toOwner):
		return errors.New("a column can neither leave a Nested nor enter one")
	}
	if err := a.checkFree(from); err != nil {
		return err
	}
	a.Columns[at].Name = to
	a.mutateIfStored(command, from)
	return a.renameUses(func(e parse.Expr) parse.Expr { return renamed(e, from, to) })
}

// renameUses rewrites the expressions that follow a renamed column. As in ClickHouse, projections do not.
func (a *alteration) renameUses(rename func(parse.Expr) parse.Expr) error {
	for i, column := range a.Columns {
		a.Columns[i].Default, a.Columns[i].TTL = rename(column.Default), rename(column.TTL)
	}
	for i, index := range a.Indexes {
		a.Indexes[i].Expr = rename(index.Expr)
	}
	for i, constraint := range a.Constraints {
		keyword, condition, err := parse.Constraint(constraint.Text)
		if err != nil {
			return err
		}
		a.Constraints[i].Text = keyword + " " + parse.Format(rename(condition))
	}
	a.TTL = slices.Clone(a.TTL)
	for i, rule := range a.TTL {
		action, err := rule.ParseAction()
		if err != nil {
			return err
		}
		for j, assignment := range action.Set {
			action.Set[j] = parse.Assignment{Column: columnName(rename(query.Names(assignment.Column)[0])), Expr: rename(assignment.Expr)}
		}
		if action.Where, a.TTL[i].Expr = rename(action.Where), rename(rule.Expr); !action.Moves {
			a.TTL[i].Action = parse.FormatTTLAction(action)
		}
	}
	return nil
}

func (a *alteration) modifyColumn(command *parse.Command, at int) error {
	column, written := a.Columns[at], command.Column
	if engine := a.old.Engine; column.Name == engine.Sign || column.Name == engine.IsDeleted {
		return errors.New("the engine uses the column")
	}
	if command.Remove != "" {
		if old := a.old.Column(column.Name); old != nil { // which must have had it before this ALTER
			if err := removeProperty(new(old.ColumnDef), command.Remove); err != nil {
				return err
			}
		}
		return removeProperty(&a.Columns[at], command.Remove)
	}
	from, err := types.Parse(column.Type)
	if err != nil {
		return err
	}
	to, err := a.checker.parseType(cmp.Or(written.Type, column.Type))
	if err != nil {
		return err
	}
	written.Settings = slices.Concat(written.Settings, command.Storage.Settings)
	if written.Type == "" { // which spares the column's own type the checks of a new one
		written.Codecs, err = a.checker.completeCodecs(written.Codecs, to)
	} else {
		err = a.checker.completeColumn(&written, to)
	}
	if err != nil {
		return err
	}
	merge(&column, written)
	column.Settings = withoutSettings(column.Settings, command.Names...)
	if column.Codecs != nil && column.DefaultKind == parse.Alias {
		return errors.New("an ALIAS has no CODEC")
	}
	if !from.Equal(to) {
		if err := a.changeType(column, from, to); err != nil {
			return err
		}
	}
	a.Columns[at], a.added.Columns = column, append(a.added.Columns, written)
	if !command.First && command.After == "" {
		return nil
	}
	a.Columns = slices.Delete(a.Columns, at, at+1)
	if at, err = position(command, "column", a.names()); err == nil {
		a.Columns = slices.Insert(a.Columns, at, column)
	}
	return err
}

// merge gives a column the properties that are written, and leaves it the others.
func merge(column *parse.ColumnDef, written parse.ColumnDef) {
	column.Type, column.Comment, column.TTL = cmp.Or(written.Type, column.Type), cmp.Or(written.Comment, column.Comment), cmp.Or(written.TTL, column.TTL)
	if written.DefaultKind != "" {
		column.DefaultKind, column.Default = written.DefaultKind, written.Default
	}
	if written.Codecs != nil {
		column.Codecs = written.Codecs
	}
	if written.Statistics != nil {
		column.Statistics = written.Statistics
	}
	column.Settings = withSettings(column.Settings, written.Settings)
}

func removeProperty(column *parse.ColumnDef, property string) error {
	switch {
	case property == string(column.DefaultKind):
		column.DefaultKind, column.Default = "", nil
	case property == "CODEC" && column.Codecs != nil:
		column.Codecs = nil
	case property == "COMMENT" && column.Comment != "":
		column.Comment = ""
	case property == "TTL" && column.TTL != nil:
		column.TTL = nil
	case property == "SETTINGS":
		column.Settings = nil
	default:
		return fmt.Errorf("it has no %s", property)
	}
	return nil
}

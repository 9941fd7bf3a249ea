package schema

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/parse"
)

// An alteration is a definition on its way through the commands of an ALTER.
type alteration struct {
	*parse.CreateTable
	checker Checker
	old     *catalog.Table

	added     parse.Schema // the columns and indexes that the commands define
	rules     []parse.TTLRule
	mutations []parse.Command
}

// ChangesDefinition reports whether a command is one for Alter. The others work on parts.
func ChangesDefinition(command parse.Command) bool {
	return slices.Contains([]string{"ADD", "DROP", "MODIFY", "RENAME", "COMMENT", "REMOVE", "RESET", "CLEAR"}, command.Verb) &&
		command.Object != "PARTITION" && command.Object != "DETACHED"
}

// Alter returns a table as commands leave it, and the mutations that its parts then need.
func (c Checker) Alter(old *catalog.Table, commands []parse.Command) (*catalog.Table, []parse.Command, error) {
	create := *createOf(old)
	create.Columns, create.Indexes = slices.Clone(create.Columns), slices.Clone(create.Indexes)
	create.Projections, create.Constraints = slices.Clone(create.Projections), slices.Clone(create.Constraints)
	a := &alteration{CreateTable: &create, checker: c, old: old}
	if err := checkTogether(old, commands); err != nil {
		return nil, nil, err
	}
	for _, command := range commands {
		if err := a.apply(&command); err != nil {
			return nil, nil, fmt.Errorf("%s: %w", strings.TrimSpace(string(command.Kind())+" "+command.Name), err)
		}
	}
	resolved, err := Resolve(c, a.CreateTable)
	if err != nil {
		return nil, nil, err
	}
	table, err := c.checked(NameOf(old), resolved)
	if err != nil || table.Kind != catalog.MergeTree {
		return table, a.mutations, err
	}
	if c.isOn("materialize_ttl_after_modify") && a.changesTTL(table) {
		a.mutations = append(a.mutations, parse.Command{Verb: "MATERIALIZE", Object: "TTL"})
	}
	return table, a.mutations, cmp.Or(checkSortingKeyChange(old, table), c.checkNewElements(table, a.added, a.rules))
}

// checkTogether refuses to rename a column that another command renames, modifies or computes from,
// and to go on with one that has been cleared.
func checkTogether(old *catalog.Table, commands []parse.Command) error {
	for i, command := range commands {
		for j, other := range commands {
			switch sameColumn := other.Name == command.Name || other.Name == command.NewName; {
			case j > i && sameColumn && command.Kind() == "CLEAR COLUMN" && other.Object == "COLUMN" && other.Verb != "ADD" && !other.Optional:
				return fmt.Errorf("one ALTER cannot clear column %s and then %s it", command.Name, strings.ToLower(other.Verb))
			case i == j || command.Verb != "RENAME":
			case sameColumn && (other.Kind() == "RENAME COLUMN" || other.Kind() == "MODIFY COLUMN"):
				return fmt.Errorf("one ALTER cannot both rename column %s and %s it", command.Name, strings.ToLower(other.Verb))
			case other.Column.Default != nil && slices.Contains(Uses(old, other.Column.Default), command.Name):
				return fmt.Errorf("one ALTER cannot both rename column %s and compute %s from it", command.Name, other.Name)
			}
		}
	}
	return nil
}

func (a *alteration) apply(command *parse.Command) (err error) {
	nameOfText := func(element parse.NamedText) string { return element.Name }
	switch text := (parse.NamedText{Name: command.Name, Text: command.Text}); command.Object {
	case "COLUMN":
		return a.alterColumn(command)
	case "INDEX":
		if command.Verb == "ADD" {
			a.added.Indexes = append(a.added.Indexes, command.Index)
		}
		return alterList(a, &a.Indexes, command, command.Index, func(index parse.IndexDef) string { return index.Name })
	case "PROJECTION":
		return alterList(a, &a.Projections, command, text, nameOfText)
	case "CONSTRAINT":
		return alterList(a, &a.Constraints, command, text, nameOfText)
	case "STATISTICS":
		return a.alterStatistics(command)
	case "SETTING":
		return a.alterSettings(command)
	case "COMMENT":
		a.Comment = command.Text
	case "ORDER BY":
		if a.PrimaryKey == nil {
			a.PrimaryKey = a.OrderBy
		}
		a.OrderBy, a.Descending = command.Storage.OrderBy, command.Storage.Descending
	case "SAMPLE BY":
		if command.Verb == "REMOVE" && a.SampleBy == nil {
			return errors.New("the table has none")
		}
		a.SampleBy = command.Storage.SampleBy
	case "TTL":
		if command.Verb == "REMOVE" && a.TTL == nil {
			return errors.New("the table has none")
		}
		a.TTL = withoutDisks(command.Storage.TTL)
		a.rules = a.TTL
	}
	return nil
}

// alterList adds, drops or clears an index, a projection or a constraint.
func alterList[T any](a *alteration, list *[]T, command *parse.Command, added T, nameOf func(T) string) error {
	var names []string
	for _, element := range *list {
		names = append(names, nameOf(element))
	}
	what, at := strings.ToLower(command.Object), slices.Index(names, command.Name)
	switch adds := command.Verb == "ADD"; {
	case command.Optional && adds == (at >= 0):
		return nil
	case adds && at >= 0:
		return errors.New("it exists already")
	case adds:
		at, err := position(command, what, names)
		if err == nil {
			*list = slices.Insert(*list, at, added)
		}
		return err
	case command.Verb == "DROP" && at < 0:
		return errs.Unknown(what, command.Name, names)
	case command.Verb == "DROP":
		if *list = slices.Delete(*list, at, at+1); len(*list) == 0 {
			*list = nil
		}
	}
	if command.Object != "CONSTRAINT" {
		a.mutations = append(a.mutations, *command)
	}
	return nil
}

// position returns where among names a command puts its element.
func position(command *parse.Command, what string, names []string) (int, error) {
	switch {
	case command.First:
		return 0, nil
	case command.After == "":
		return len(names), nil
	}
	for at, name := range slices.Backward(names) {
		if name == command.After || what == "column" && strings.HasPrefix(name, command.After+".") {
			return at + 1, nil
		}
	}
	return 0, errs.Unknown(what, command.After, names)
}

func (a *alteration) alterStatistics(command *parse.Command) error {
	for _, name := range command.Names {
		at := a.find(name)
		switch {
		case at < 0 && command.Optional:
		case at < 0:
			return errs.Unknown("column", name, a.names())
		case command.Verb == "ADD":
			for _, kind := range command.Statistics {
				if !slices.ContainsFunc(a.Columns[at].Statistics, func(old parse.Engine) bool { return strings.EqualFold(old.Name, kind.Name) }) {
					a.Columns[at].Statistics = append(slices.Clip(a.Columns[at].Statistics), kind)
				}
			}
		case command.Verb != "CLEAR":
			a.Columns[at].Statistics = command.Statistics
		}
	}
	return nil
}

func (a *alteration) changesTTL(table *catalog.Table) bool {
	spell := func(t *catalog.Table) string { return parse.FormatStorage(&parse.Storage{TTL: createOf(t).TTL}) }
	return a.rules != nil && spell(a.old) != spell(table) || slices.ContainsFunc(a.added.Columns, func(column parse.ColumnDef) bool {
		old := a.old.Column(column.Name)
		return column.TTL != nil && old != nil && parse.Format(old.TTL) != parse.Format(column.TTL)
	})
}

// checkSortingKeyChange lets a key gain only what is the same in all rows so far, so that parts stay sorted.
func checkSortingKeyChange(old, table *catalog.Table) error {
	kept := old.SortingKey
	for i, e := range table.SortingKey.Exprs {
		if len(kept.Exprs) > 0 && parse.Format(e) == parse.Format(kept.Exprs[0]) {
			if table.SortingKey.Descending[i] != kept.Descending[0] {
				return fmt.Errorf("the key %s cannot change its direction", parse.Format(e))
			}
			kept.Exprs, kept.Descending = kept.Exprs[1:], kept.Descending[1:]
			continue
		}
		for _, name := range Uses(table, e) {
			if old.Column(name) != nil || table.Column(name).Default != nil {
				return fmt.Errorf("ORDER BY can gain only columns that the same ALTER adds without a default, and %s is not one", name)
			}
		}
	}
	return nil
}

package schema

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/writer/block"
	"github.com/mergetree/mergetree/parse"
)

// changeType checks that a column can have another type, and asks for a mutation if its bytes change.
func (a *alteration) changeType(column parse.ColumnDef, from, to *types.Type) error {
	old := a.old.Column(column.Name)
	if old == nil || !block.IsStored(&old.ColumnDef) {
		return nil
	}
	if !block.IsStored(&column) && !sameBytes(from, to) {
		return fmt.Errorf("it cannot both become %s and have its values converted", column.DefaultKind)
	}
	if a.old.Kind == catalog.MergeTree {
		if err := a.checkRetyped(column, from, to); err != nil {
			return fmt.Errorf("from %s to %s: %w", from, to, err)
		}
	}
	if !sameBytes(from, to) {
		a.mutations = append(a.mutations, parse.Command{Verb: "MODIFY", Object: "COLUMN", Name: column.Name, Column: parse.ColumnDef{Type: column.Type}})
	}
	return nil
}

func (a *alteration) checkRetyped(column parse.ColumnDef, from, to *types.Type) error {
	table, name := a.old, column.Name
	isComputedFrom := func(e parse.Expr) bool { return columnName(e) == "" && slices.Contains(Uses(table, e), name) }
	switch {
	case name == table.Engine.Version && !holdsVersions(from, to):
		return errors.New("the version's new type must be like the old, and no smaller")
	case slices.ContainsFunc(slices.Concat(table.SortingKey.Exprs, table.PartitionKey.Exprs), isComputedFrom):
		return errors.New("a key is computed from the column")
	case slices.Contains(KeyColumns(table), name) && !sameBytes(from.WithoutLowCardinality(), to.WithoutLowCardinality()):
		return errors.New("the column is in a key, whose bytes would change")
	case from.IsNullable() && !to.HoldsNull() && column.Default == nil:
		return errors.New("its NULLs need a DEFAULT")
	case sameBytes(from, to):
		return nil
	}
	for _, projection := range table.Projections {
		aggregates := func(e parse.Expr) bool { return hasAggregate(e) && slices.Contains(Uses(table, e), name) }
		if slices.ContainsFunc(projection.Selected, aggregates) {
			return fmt.Errorf("projection %s aggregates the column", projection.Name)
		}
	}
	_, err := cast.New(from, to, cast.Plain, calendar.UTC)
	return err
}

func holdsVersions(from, to *types.Type) bool {
	if from.IsInteger() && to.IsInteger() {
		return from.IsSigned() == to.IsSigned() && to.Width() >= from.Width()
	}
	return from.Kind == to.Kind && to.Width() >= from.Width()
}

// sameBytes reports whether the files of one type can be read as the other.
func sameBytes(from, to *types.Type) bool {
	switch {
	case from.IsEnum() && from.Kind == to.Kind:
		return !slices.ContainsFunc(from.Enum.Members, func(member types.Member) bool {
			value, named := to.Enum.Value(member.Name)
			_, numbered := to.Enum.Name(member.Value)
			return !numbered || named && value != member.Value
		})
	case from.Kind == to.Kind && (from.Kind == types.KindArray || from.Kind == types.KindNullable):
		return sameBytes(from.Elem(), to.Elem())
	case from.IsDateTime() && from.Kind == to.Kind:
		return from.Scale == to.Scale
	}
	isPair := func(a, b types.Kind) bool { return from.Kind == a && to.Kind == b || from.Kind == b && to.Kind == a }
	return from.Unlabelled().Equal(to.Unlabelled()) || from.IsEnum() && to.Equal(from.Storage()) ||
		isPair(types.KindDate, types.KindUInt16) || isPair(types.KindDateTime, types.KindUInt32) || isPair(types.KindBool, types.KindUInt8)
}

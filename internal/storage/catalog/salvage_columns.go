package catalog

import (
	"context"
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/parse"
)

// expected works out the columns of a part from the definition, the mutations that are pending
// for it, and the sound parts for which just the same are pending.
func (s *salvager) expected(ctx context.Context, at part.Location) part.Expected {
	p := s.found.present(placedPart{Part: &part.Part{Location: at}}, s.table)
	var peers []*TablePart
	for _, placed := range s.found.parts {
		peer := s.found.present(placed, s.table)
		if _, err := peer.Schema(ctx); err == nil && !peer.IsPatch() && slices.Equal(peer.pending, p.pending) {
			peers = append(peers, peer)
		}
	}
	expected := part.Expected{StateLength: s.stateLength}
	for _, column := range s.table.Columns {
		past, err := p.trace(column.Name)
		if err != nil || past.erased || column.DefaultKind == parse.Alias || column.DefaultKind == parse.Ephemeral {
			continue
		}
		var typeNames []string
		if !past.retyped && p.DamagedMutation() == nil {
			typeNames = append(typeNames, column.ColumnDef.Type)
		}
		for _, peer := range peers {
			if schema, err := peer.Schema(ctx); err == nil && schema.Column(past.name) != nil {
				typeNames = append(typeNames, schema.Column(past.name).TypeName)
			}
		}
		expected.Columns = append(expected.Columns, part.ExpectedColumn{Name: past.name, TypeName: agreedType(typeNames)})
	}
	// The order can change without a mutation, so it takes an earlier insert to show that it has not.
	expected.InOrder = len(p.pending) == 0 && (len(expected.Columns) == 1 || slices.ContainsFunc(peers, func(peer *TablePart) bool {
		return peer.Level == 0 && isNew(peer.Info) && s.precedes(peer.Info, at.Info) && peer.storesInOrder(ctx, expected.Columns)
	}))
	return expected
}

// precedes reports whether a part's block came before all of another's.
func (s *salvager) precedes(a, b part.Info) bool {
	return a.MaxBlock < b.MinBlock && (!s.table.Engine.Replicated || a.Partition == b.Partition)
}

func (p *TablePart) storesInOrder(ctx context.Context, columns []part.ExpectedColumn) bool {
	schema, err := p.Schema(ctx)
	return err == nil && slices.EqualFunc(schema.Columns, columns, func(a *part.Column, b part.ExpectedColumn) bool { return a.Name == b.Name })
}

// agreedType returns the first of some types if all are stored alike, or else "".
func agreedType(names []string) string {
	names = slices.Compact(names)
	if len(names) == 0 {
		return ""
	}
	first, err := types.Parse(names[0])
	for _, name := range names[1:] {
		if other, otherErr := types.Parse(name); err != nil || otherErr != nil || !sameBytes(first, other) {
			return ""
		}
	}
	return names[0]
}

package catalog

import (
	"context"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/parse"
)

// Stored returns what the part holds for a column of the table, or for one of ClickHouse's own
// such as _row_exists. Its name and type may be older than the table's. The result is nil if the
// column is absent: added later, or dropped or cleared by a mutation that has yet to reach the part.
func (p *TablePart) Stored(ctx context.Context, name string) (*part.Column, error) {
	schema, err := p.Schema(ctx)
	if err != nil {
		return nil, err
	}
	past, err := p.trace(name)
	if err != nil {
		return nil, err
	}
	stored, column := schema.Column(past.name), p.table.Column(name)
	switch {
	case column != nil && p.table.Definition == nil && !p.IsPatch() && (stored == nil || past.erased):
		return nil, p.about(unknownDefault(name))
	case past.erased:
		return nil, nil
	case stored == nil && column != nil && !p.IsPatch() && p.DamagedMutation() != nil && p.hasUnexplainedColumns(ctx):
		return nil, fmt.Errorf("part %s may have column %q under another name: %w", p.Name, name, p.DamagedMutation())
	case column == nil || p.table.Definition == nil:
	case stored == nil && !p.IsPatch():
		err = p.checkAbsence(ctx, column, past.name, schema)
	case stored != nil:
		err = checkType(column, stored)
	}
	if err != nil {
		return nil, p.Blame("columns.txt", err)
	}
	return stored, nil
}

// DamagedMutation returns the fault of a mutation file that is pending for the part, or nil.
func (p *TablePart) DamagedMutation() error {
	if i := slices.IndexFunc(p.pending, (*mutation).isDamaged); i >= 0 {
		return p.pending[i].damage
	}
	return nil
}

// A pastColumn is what a column of the table was when a part was written.
type pastColumn struct {
	name    string
	erased  bool // whatever the part has under that name is not this column's data
	retyped bool
}

// trace undoes the pending commands, newest first.
func (p *TablePart) trace(name string) (pastColumn, error) {
	past := pastColumn{name: name}
	for _, m := range slices.Backward(p.pending) {
		for _, command := range slices.Backward(m.commands) {
			switch {
			case command.Kind == parse.MutateRenameColumn && command.NewName == past.name:
				past.name = command.Column
			case command.Kind == parse.MutateRenameColumn && command.Column == past.name:
				return pastColumn{erased: true}, nil // the name was free again, and a new column took it
			case command.Kind == parse.MutateModifyColumn && command.Column == past.name:
				past.retyped = true
			case p.table.erases(command, past.name):
				if reached, err := reaches(command, p.Info); reached || err != nil {
					return pastColumn{erased: true}, p.about(err)
				}
			}
		}
	}
	return past, nil
}

func (p *TablePart) about(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("table %s, part %s: %w", p.Table, p.Name, err)
}

// erases reports whether a command drops or clears a column, or the Nested that it belongs to.
// The table is nil while its columns are being told from its parts.
func (t *Table) erases(command parse.Mutation, name string) bool {
	return (command.Kind == parse.MutateDropColumn || command.Kind == parse.MutateClearColumn) &&
		(name == command.Column || strings.HasPrefix(name, command.Column+".") && (t == nil || t.HasNested()))
}

// future applies the pending commands to a stored column. It returns false if they drop it.
func (p *TablePart) future(stored *part.Column) (column parse.ColumnDef, kept bool) {
	column = parse.ColumnDef{Name: stored.Name, Type: stored.TypeName}
	for _, m := range p.pending {
		for _, command := range m.commands {
			switch {
			case command.Kind == parse.MutateDropColumn && p.table.erases(command, column.Name):
				return column, false
			case command.Kind == parse.MutateRenameColumn && command.Column == column.Name:
				column.Name = command.NewName
			case command.Kind == parse.MutateModifyColumn && command.Column == column.Name && command.Type != "":
				column.Type = command.Type
			}
		}
	}
	return column, true
}

// isInternal reports the columns that ClickHouse stores for its own use.
func (p *TablePart) isInternal(name string) bool {
	switch name {
	case "_row_exists", "_block_number", "_block_offset":
		return true
	case "_part", "_part_offset", "_part_data_version":
		return p.IsPatch()
	}
	return false
}

// isUnexplained reports a stored column that the table lacks, and that no pending mutation accounts for.
func (p *TablePart) isUnexplained(stored *part.Column) bool {
	column, kept := p.future(stored)
	return kept && p.table.Column(column.Name) == nil && !p.isInternal(stored.Name)
}

func (p *TablePart) hasUnexplainedColumns(ctx context.Context) bool {
	schema, err := p.Schema(ctx)
	return err == nil && slices.ContainsFunc(schema.Columns, p.isUnexplained)
}

// checkAbsence makes sure that a column which seems absent is not there under another name.
func (p *TablePart) checkAbsence(ctx context.Context, column *Column, name string, schema *part.Schema) error {
	for _, other := range schema.Columns {
		switch {
		case !p.isUnexplained(other):
		case oneBitApart(other.Name, name) && !other.NameIsConfirmed(ctx):
			return errs.Corrupt("it has column %q where the table has %q", other.Name, name)
		case strings.HasPrefix(other.Name, name+".") && strings.HasPrefix(column.ColumnDef.Type, "Nested("):
			return errs.Unsupported("the definition has one column %q, but the part has its members, such as %q; define those instead", name, other.Name)
		case p.table.Engine.Replicated && other.TypeName == column.ColumnDef.Type:
			return errs.Unsupported("the part lacks column %q but has %q, and only Keeper knows whether a replicated table is renaming it", name, other.Name)
		case p.table.storage.spec.MayLackMutations() && other.TypeName == column.ColumnDef.Type:
			return errs.Unsupported("the part lacks column %q but has %q, and nothing shows whether that is its old name; "+
				"to read it as it is, give a definition with both in the DSN key schema", name, other.Name)
		}
	}
	return nil
}

// checkType tells a flipped bit from a type that we do not know. One that gives another valid type
// cannot be told from a part that missed an ALTER, as a detached one does.
func checkType(column *Column, stored *part.Column) error {
	if !oneBitApart(stored.TypeName, column.ColumnDef.Type) {
		return nil
	}
	if _, err := stored.Type(); err == nil || column.Type == nil {
		return nil
	}
	return errs.Corrupt("column %q is %s, but the table says %s", stored.Name, stored.TypeName, column.ColumnDef.Type)
}

func oneBitApart(a, b string) bool {
	if len(a) != len(b) || a == b {
		return false
	}
	differing := 0
	for i := range len(a) {
		differing += bits.OnesCount8(a[i] ^ b[i])
	}
	return differing == 1
}

// sameBytes reports whether two types differ in nothing but Enum members and time zones.
func sameBytes(a, b *types.Type) bool {
	if len(a.Elems) == 0 && a.Kind == b.Kind && (a.IsEnum() || a.IsDateTime()) {
		return a.Scale == b.Scale
	}
	wraps := a.Kind == types.KindNullable || a.Kind == types.KindLowCardinality || a.Kind == types.KindArray ||
		a.Kind == types.KindMap || a.Kind == types.KindTuple
	return a.Equal(b) || wraps && a.Kind == b.Kind && slices.Equal(a.Names, b.Names) && slices.EqualFunc(a.Elems, b.Elems, sameBytes)
}

// TrustsKey reports whether what the part recorded about a key's expressions, such as its primary
// index or the ranges of its partition key, holds for the rows that a query sees. It does not if a
// column is absent, has another type than the table's, or is patched.
func (p *TablePart) TrustsKey(ctx context.Context, key Key) (bool, error) {
	if p.HasUnverifiedIndexes() {
		return false, nil
	}
	for _, name := range key.Columns {
		stored, err := p.Stored(ctx, name)
		if stored == nil {
			return false, err
		}
		if !p.table.Column(name).keptBy(stored, key) {
			return false, nil
		}
		for _, patch := range p.Patches {
			if patched, err := patch.Stored(ctx, name); patched != nil || err != nil {
				return false, err
			}
		}
	}
	return true, nil
}

// keptBy reports whether a stored column gives a key the same values as c would. Another time
// zone or set of Enum names leaves the column's own values alone, but not those of its functions.
func (c *Column) keptBy(stored *part.Column, key Key) bool {
	typ, err := stored.Type()
	if err != nil || c.Type == nil {
		return false
	}
	computed := slices.ContainsFunc(key.Exprs, func(expr parse.Expr) bool { return columnName(expr) == "" })
	bare := slices.ContainsFunc(key.Exprs, func(expr parse.Expr) bool { return columnName(expr) == c.Name })
	return typ.Equal(c.Type) || bare && !computed && sameBytes(typ, c.Type)
}

// TrustsIndex is TrustsKey for a skip index, whose files may also be left from a dropped index of
// the same name. Whether the part has the files at all is for part.Part.OpenIndex to say.
func (p *TablePart) TrustsIndex(ctx context.Context, index *Index) (bool, error) {
	for _, m := range p.pending {
		if m.isDamaged() {
			return false, nil
		}
		for _, command := range m.commands {
			if command.Index == index.Name || index.Implicit && command.Kind == parse.MutateRenameColumn {
				return false, nil
			}
		}
	}
	return p.TrustsKey(ctx, index.Key)
}

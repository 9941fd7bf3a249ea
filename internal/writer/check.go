package writer

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/lex"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/encode"
	"github.com/mergetree/mergetree/internal/writer/pack"
	"github.com/mergetree/mergetree/parse"
)

// check finds the faults of a MergeTree table's definition. A function that we lack is none as yet:
// only an INSERT that needs it fails.
func (r *run) check(table *catalog.Table) error {
	if err := checkEngine(table); err != nil {
		return err
	}
	if err := r.checkKeys(table); err != nil {
		return unlessUnsupported(err)
	}
	b := r.newBlock(table, 0, nil)
	for _, column := range table.Columns {
		if column.Type.Contains(func(t *types.Type) bool { return t.Kind == types.KindNothing }) {
			return fmt.Errorf("column %s: a table cannot have the type %s", column.Name, column.Type)
		}
		if err := encode.Check(column.Type); err != nil {
			return fmt.Errorf("column %s: %w", column.Name, err)
		}
		if column.Type.Kind == types.KindArray && slices.ContainsFunc(table.Columns, isMemberOf(column.Name)) {
			return fmt.Errorf("column %s has the name of a Nested, whose sizes would lie in the same file", column.Name)
		}
	}
	if _, err := b.columns(table.ColumnNames()); err != nil {
		return unlessUnsupported(err)
	}
	if err := b.checkConstraints(); err != nil {
		return unlessUnsupported(err)
	}
	_, err := b.part()
	return unlessUnsupported(err)
}

func unlessUnsupported(err error) error {
	if errors.Is(err, errs.ErrUnsupported) {
		return nil
	}
	return err
}

func checkEngine(table *catalog.Table) error {
	engine := table.Engine
	for _, name := range append([]string{engine.Version, engine.IsDeleted, engine.Sign}, engine.Summed...) {
		if name != "" && table.Column(name) == nil && !slices.ContainsFunc(table.Columns, isMemberOf(name)) {
			return fmt.Errorf("the engine names an %w", errs.Unknown("column", name, table.ColumnNames()))
		}
	}
	for name, want := range map[string]*types.Type{engine.Sign: types.Int8, engine.IsDeleted: types.UInt8} {
		if column := table.Column(name); column != nil && column.Type.Storage() != want {
			return fmt.Errorf("the engine needs the column %s to be %s", name, want)
		}
	}
	return nil
}

func isMemberOf(nested string) func(*catalog.Column) bool {
	return func(column *catalog.Column) bool {
		owner, ok := encode.NestedOwner(column.Name, column.Type)
		return ok && owner == nested
	}
}

func (r *run) checkKeys(table *catalog.Table) error {
	primary, sorting := table.PrimaryKey.Exprs, table.SortingKey.Exprs
	if len(primary) > len(sorting) || parse.FormatList(primary) != parse.FormatList(sorting[:len(primary)]) {
		return errors.New("ORDER BY must begin with the PRIMARY KEY")
	}
	keys, err := r.newBlock(table, 0, nil).evaluateAll(slices.Concat(sorting, table.PartitionKey.Exprs))
	if err != nil {
		return err
	}
	allowsNull := slices.Contains([]string{"1", "true"}, table.Settings["allow_nullable_key"])
	for _, key := range keys {
		if pack.IsSemistructured(key.Type) || key.Type.Kind == types.KindAggregateFunction {
			return fmt.Errorf("the key %s cannot have the type %s", key.Name, key.Type)
		}
		if key.Type.Contains((*types.Type).IsNullable) && !allowsNull {
			return fmt.Errorf("the key %s is Nullable, which needs SETTINGS allow_nullable_key = 1", key.Name)
		}
	}
	return nil
}

// checkConstraints holds the rows to each CONSTRAINT ... CHECK.
func (b *block) checkConstraints() error {
	for _, constraint := range b.table.Definition.(*parse.CreateTable).Constraints {
		lexer := lex.New(constraint.Text)
		keyword := lexer.Next()
		if !keyword.Is("CHECK") {
			continue
		}
		condition, err := parse.Expression(constraint.Text[keyword.End:])
		if err != nil {
			return err
		}
		holds, err := b.evaluate(&parse.Call{Name: "toBool", Args: []parse.Expr{condition}}, nil)
		if err != nil {
			return fmt.Errorf("constraint %s: %w", constraint.Name, err)
		}
		if row := slices.Index(vector.Mask(nil, holds.Values), 0); row >= 0 {
			return fmt.Errorf("row %d breaks the constraint %s", row+1, constraint.Name)
		}
	}
	return nil
}

// checkNested holds the members of each Nested to the same lengths, which a part stores once.
func checkNested(columns []pack.Column) error {
	first := map[string]pack.Column{}
	for _, column := range columns {
		owner, ok := encode.NestedOwner(column.Name, column.Type)
		if !ok {
			continue
		}
		if sibling, met := first[owner]; !met {
			first[owner] = column
		} else if !slices.Equal(offsetsOf(sibling.Values), offsetsOf(column.Values)) {
			return fmt.Errorf("the arrays of %s and %s differ in length", sibling.Name, column.Name)
		}
	}
	return nil
}

func offsetsOf(arrays vector.Vector) []int { return vector.Unwrap(nil, arrays).(*vector.Array).Offsets }

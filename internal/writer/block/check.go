package block

import (
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/parse"
)

// CheckConstraints holds the rows to each CONSTRAINT ... CHECK.
func (b *Block) CheckConstraints() error {
	create, ok := b.Table.Definition.(*parse.CreateTable)
	if !ok {
		return nil
	}
	for _, constraint := range create.Constraints {
		keyword, condition, err := parse.Constraint(constraint.Text)
		if err != nil {
			return err
		}
		holds, err := b.Evaluate(&parse.Call{Name: "toBool", Args: []parse.Expr{condition}}, nil)
		if err != nil {
			return fmt.Errorf("constraint %s: %w", constraint.Name, err)
		}
		if row := slices.Index(vector.Mask(nil, holds.Values), 0); row >= 0 && keyword == "CHECK" {
			return fmt.Errorf("row %d breaks the constraint %s", row+1, constraint.Name)
		}
	}
	return nil
}

package writer

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/parse"
)

// completeColumns returns columns as a metadata file has them: each with its type, in ClickHouse's
// spelling, and the members of a Nested as columns of their own.
func (r *run) completeColumns(written []parse.ColumnDef) ([]parse.ColumnDef, error) {
	if len(written) == 0 {
		return nil, errors.New("a table needs at least one column")
	}
	s := schema{run: r, types: map[string]*types.Type{}}
	for _, column := range written {
		if err := s.add(column); err != nil {
			return nil, fmt.Errorf("column %s: %w", column.Name, err)
		}
	}
	for i, name := range s.names {
		value, err := s.find(name)
		if err != nil {
			return nil, fmt.Errorf("column %s: %w", name, err)
		}
		s.columns[i].Type = value.Type().String()
	}
	return s.columns, nil
}

// A schema is columns whose types are being worked out.
type schema struct {
	*run
	names   []string
	columns []parse.ColumnDef
	types   map[string]*types.Type // nil for a column whose expression is being bound
}

func (s *schema) add(column parse.ColumnDef) error {
	if slices.Contains(s.names, column.Name) {
		return errors.New("it is defined twice")
	}
	if column.Type != "" {
		t, err := types.Parse(column.Type)
		if err != nil {
			return err
		}
		if t.Label == "Nested" && s.options.flattenNested {
			return s.addMembers(column, t.Elem())
		}
		s.types[column.Name] = t
	}
	s.names, s.columns = append(s.names, column.Name), append(s.columns, column)
	return nil
}

func (s *schema) addMembers(nested parse.ColumnDef, members *types.Type) error {
	for i, name := range members.Names {
		member := nested
		member.Name, member.Type = nested.Name+"."+name, types.Array(members.Elems[i]).String()
		if err := s.add(member); err != nil {
			return err
		}
	}
	return nil
}

// find returns a column, or nil. One that states no type has that of its expression.
func (s *schema) find(name string) (expr.Expr, error) {
	at := slices.Index(s.names, name)
	t, met := s.types[name]
	switch {
	case at < 0:
		return nil, nil
	case t != nil:
		return expr.NewColumn(name, t), nil
	case met:
		return nil, circular(name)
	case s.columns[at].Default == nil:
		return nil, errors.New("it needs a type or an expression")
	}
	s.types[name] = nil
	value, err := s.definitionBinder().Over(s.columns[at].Default, s.names, s.find)
	if err != nil {
		return nil, err
	}
	s.types[name] = value.Type()
	return s.find(name)
}

func circular(column string) error {
	return fmt.Errorf("the expression of %s depends on itself", column)
}

package schema

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/writer/block"
	"github.com/mergetree/mergetree/parse"
)

// completeColumns returns columns as a metadata file has them: each with its type, in ClickHouse's
// spelling, and the members of a Nested as columns of their own.
func (c Checker) completeColumns(written []parse.ColumnDef) ([]parse.ColumnDef, error) {
	if len(written) == 0 {
		return nil, errors.New("a table needs at least one column")
	}
	s := columnList{Checker: c, types: map[string]*types.Type{}}
	for _, column := range written {
		if err := s.add(column); err != nil {
			return nil, fmt.Errorf("column %s: %w", column.Name, err)
		}
	}
	for i, name := range s.names {
		value, err := s.find(name)
		if err == nil {
			err = c.completeColumn(&s.columns[i], value.Type())
		}
		if err != nil {
			return nil, fmt.Errorf("column %s: %w", name, err)
		}
	}
	return s.columns, nil
}

// allowNullDefaults makes Nullable each column of a new table that has DEFAULT NULL.
func allowNullDefaults(columns []parse.ColumnDef) {
	for i, column := range columns {
		if literal, ok := column.Default.(*parse.Literal); !ok || literal.Kind != parse.Null {
			continue
		}
		if t, err := types.Parse(column.Type); err == nil && !t.HoldsNull() {
			columns[i].Type = "Nullable(" + column.Type + ")"
		}
	}
}

// A columnList is columns whose types are being worked out.
type columnList struct {
	Checker
	names   []string
	columns []parse.ColumnDef
	types   map[string]*types.Type // nil for a column whose expression is being bound
}

func (s *columnList) add(column parse.ColumnDef) error {
	if slices.Contains(s.names, column.Name) {
		return errors.New("it is defined twice")
	}
	if column.Type != "" {
		t, err := s.parseType(column.Type)
		if err != nil {
			return err
		}
		if t.Label == "Nested" && s.isOn("flatten_nested") {
			return s.addMembers(column, t.Elem())
		}
		if s.isOn("data_type_default_nullable") {
			return errs.Unsupported("the setting data_type_default_nullable")
		}
		s.types[column.Name] = t
	}
	s.names, s.columns = append(s.names, column.Name), append(s.columns, column)
	return nil
}

func (s *columnList) addMembers(nested parse.ColumnDef, members *types.Type) error {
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
func (s *columnList) find(name string) (expr.Expr, error) {
	at := slices.Index(s.names, name)
	t, met := s.types[name]
	switch {
	case at < 0:
		return nil, nil
	case t != nil:
		return expr.NewColumn(name, t), nil
	case met:
		return nil, block.Circular(name)
	case s.columns[at].Default == nil:
		return nil, errors.New("it needs a type or an expression")
	}
	s.types[name] = nil
	value, err := s.Binder.Over(s.columns[at].Default, s.names, s.find)
	if err != nil {
		return nil, err
	}
	s.types[name] = value.Type()
	return s.find(name)
}

// completeColumn checks what a statement says of a column of the given type, and spells it as ClickHouse does.
func (c Checker) completeColumn(column *parse.ColumnDef, t *types.Type) (err error) {
	if column.Codecs != nil && column.DefaultKind == parse.Alias {
		return errors.New("an ALIAS has no CODEC")
	}
	if column.Type = t.String(); t.Contains(func(inner *types.Type) bool { err = c.checkType(inner); return err != nil }) {
		return err
	}
	for _, setting := range column.Settings {
		if known := []string{"min_compress_block_size", "max_compress_block_size"}; !slices.Contains(known, setting.Name) {
			return errs.Unknown("setting", setting.Name, known)
		}
	}
	for _, kind := range column.Statistics {
		if known := []string{"basic", "countmin", "minmax", "tdigest", "uniq", "uniq_v2"}; !slices.Contains(known, strings.ToLower(kind.Name)) {
			return errs.Unknown("kind of statistics", kind.Name, known)
		}
	}
	column.Codecs, err = c.completeCodecs(column.Codecs, t)
	return err
}

// ViewColumns returns the columns of a view with their types in ClickHouse's spelling.
func (c Checker) ViewColumns(written []parse.ColumnDef) ([]parse.ColumnDef, error) {
	columns := slices.Clone(written)
	for i, column := range columns {
		if column.Type == "" || strings.HasPrefix(column.Type, "Nested(") && c.isOn("flatten_nested") {
			return c.completeColumns(written)
		}
		t, err := c.parseType(column.Type)
		if err != nil {
			return nil, fmt.Errorf("column %s: %w", column.Name, err)
		}
		if err := c.completeColumn(&columns[i], t); err != nil && !t.Contains(isNothing) {
			return nil, fmt.Errorf("column %s: %w", column.Name, err)
		}
	}
	return columns, nil
}

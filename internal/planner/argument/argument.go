// Package argument matches a statement's placeholders with Go values, and turns those
// into constants of the syntax tree. No value ever becomes SQL text.
package argument

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/mergetree/mergetree/internal/planner/bind"
	"github.com/mergetree/mergetree/parse"
)

// Match checks that arguments suit a statement. It returns the statement with the names that
// they give in place, and the function that gives the binder the other values, if there are any.
func Match(parsed *parse.Parsed, args []driver.NamedValue) (*parse.Parsed, func(*parse.Placeholder) (bind.Argument, error), error) {
	if keepsPlaceholders(parsed.Statement, args) || len(parsed.Placeholders) == 0 && len(args) == 0 {
		return parsed, nil, nil
	}
	l, err := newList(parsed.Placeholders, args)
	if err != nil {
		return nil, nil, err
	}
	names, err := l.identifiers(parsed.Placeholders)
	if names != nil {
		parsed, err = parse.ParseWithNames(parsed.Text, names)
	}
	return parsed, l.value, err
}

// keepsPlaceholders reports whether a statement's arguments are not to be matched.
func keepsPlaceholders(statement parse.Statement, args []driver.NamedValue) bool {
	switch statement := statement.(type) {
	case *parse.Write: // it was not read to its end
		return true
	case *parse.Insert:
		return statement.AwaitsRows()
	case *parse.CreateView: // whose placeholders are its parameters
		return len(args) == 0
	}
	return false
}

// A list is the arguments of one execution.
type list struct {
	unnamed []any
	named   map[string]any
}

// newList checks that every placeholder has an argument, and every argument a placeholder.
func newList(placeholders []*parse.Placeholder, args []driver.NamedValue) (*list, error) {
	l := &list{}
	for _, arg := range args {
		if err := l.add(unwrapName(arg.Name, arg.Value)); err != nil {
			return nil, err
		}
	}
	if l.unnamed != nil && l.named != nil {
		return nil, errors.New("named and unnamed arguments cannot be mixed")
	}
	var used [parse.Typed + 1]bool
	for _, p := range placeholders {
		used[p.Kind] = true
		if _, err := l.find(p); err != nil {
			return nil, err
		}
	}
	if used[parse.Positional] && used[parse.Numbered] {
		return nil, errors.New("the placeholders ? and $1 cannot be mixed")
	}
	return l, l.checkUsed(placeholders)
}

func (l *list) add(name string, value any) error {
	if name == "" {
		l.unnamed = append(l.unnamed, value)
		return nil
	}
	if _, given := l.named[name]; given {
		return fmt.Errorf("two arguments are named %s", name)
	}
	if l.named == nil {
		l.named = make(map[string]any)
	}
	l.named[name] = value
	return nil
}

// checkUsed refuses a surplus argument, which most often means that a condition was left out of the query.
func (l *list) checkUsed(placeholders []*parse.Placeholder) error {
	used, unusedNames := make([]bool, len(l.unnamed)), maps.Clone(l.named)
	for _, p := range placeholders {
		if p.Name == "" {
			used[p.Ordinal-1] = true
		}
		delete(unusedNames, p.Name)
	}
	if i := slices.Index(used, false); i >= 0 {
		return fmt.Errorf("the statement has no placeholder for argument %d of %d", i+1, len(used))
	}
	if len(unusedNames) > 0 {
		return fmt.Errorf("the statement has no placeholder for the argument %s", slices.Sorted(maps.Keys(unusedNames))[0])
	}
	return nil
}

// unwrapName recognises what clickhouse.Named and clickhouse.DateNamed make.
func unwrapName(name string, value any) (string, any) {
	v := reflect.ValueOf(value)
	if name != "" || v.Kind() != reflect.Struct || v.Type().Name() != "NamedValue" && v.Type().Name() != "NamedDateValue" {
		return name, value
	}
	if field, inner := v.FieldByName("Name"), v.FieldByName("Value"); field.Kind() == reflect.String && inner.IsValid() {
		if at, ok := reflect.TypeAssert[time.Time](inner); ok && v.FieldByName("Scale").Kind() == reflect.Uint8 {
			return field.String(), scaledTime{at, 3 * int(min(v.FieldByName("Scale").Uint(), 3))}
		}
		return field.String(), inner.Interface()
	}
	return name, value
}

func (l *list) find(p *parse.Placeholder) (any, error) {
	if p.Name != "" {
		value, ok := l.named[p.Name]
		if !ok {
			return nil, fmt.Errorf("no argument is named %s", p.Name)
		}
		return value, nil
	}
	if p.Ordinal < 1 || p.Ordinal > len(l.unnamed) {
		return nil, fmt.Errorf("the statement needs argument %d, and %d are given", p.Ordinal, len(l.unnamed))
	}
	return l.unnamed[p.Ordinal-1], nil
}

// identifiers returns the values of the placeholders that stand for names, or nil if there are none.
func (l *list) identifiers(placeholders []*parse.Placeholder) (names map[string]string, err error) {
	for _, p := range placeholders {
		if p.Type != "Identifier" {
			continue
		}
		value := reflect.ValueOf(l.named[p.Name])
		if value.Kind() != reflect.String {
			return nil, fmt.Errorf("argument %s names a table or column, so it must be a string", p.Name)
		}
		if names == nil {
			names = make(map[string]string)
		}
		names[p.Name] = value.String()
	}
	return names, nil
}

// value returns the constant that a placeholder stands for.
func (l *list) value(p *parse.Placeholder) (argument bind.Argument, err error) {
	value, err := l.find(p)
	if err != nil {
		return argument, err
	}
	c := converter{target: p.Type, precise: p.Kind == parse.Typed}
	if argument.Value, err = c.tree(reflect.ValueOf(value)); err == nil && c.cut {
		c.precise = true
		argument.Precise, err = c.tree(reflect.ValueOf(value))
	}
	if err == nil && c.sawBytes {
		c.precise, c.bytesAsNumbers = false, true
		argument.Numbers, err = c.tree(reflect.ValueOf(value))
	}
	switch {
	case err != nil && p.Name != "":
		return argument, fmt.Errorf("argument %s: %w", p.Name, err)
	case err != nil:
		return argument, fmt.Errorf("argument %d: %w", p.Ordinal, err)
	case p.Kind == parse.Typed:
		argument.Value = call("_CAST", argument.Value, text(p.Type))
	}
	return argument, nil
}

// Package argument matches a statement's placeholders with Go values, and turns those
// into constants of the syntax tree. No value ever becomes SQL text.
package argument

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/mergetree/mergetree/internal/planner/bind"
	"github.com/mergetree/mergetree/parse"
)

// A List is the arguments of one execution.
type List struct {
	unnamed []any
	named   map[string]any
}

// New checks that arguments suit the placeholders.
func New(placeholders []*parse.Placeholder, args []driver.NamedValue) (*List, error) {
	list := &List{}
	for _, arg := range args {
		name, value := unwrapName(arg.Name, arg.Value)
		if name == "" {
			list.unnamed = append(list.unnamed, value)
			continue
		}
		if list.named == nil {
			list.named = make(map[string]any)
		}
		list.named[name] = value
	}
	if list.unnamed != nil && list.named != nil {
		return nil, errors.New("named and unnamed arguments cannot be mixed")
	}
	var used [parse.Typed + 1]bool
	for _, p := range placeholders {
		used[p.Kind] = true
		if _, err := list.find(p); err != nil {
			return nil, err
		}
	}
	if used[parse.Positional] && used[parse.Numbered] {
		return nil, errors.New("the placeholders ? and $1 cannot be mixed")
	}
	return list, nil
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

func (l *List) find(p *parse.Placeholder) (any, error) {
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

// Identifiers returns the values of the placeholders that stand for names, or nil if there are none.
func (l *List) Identifiers(placeholders []*parse.Placeholder) (names map[string]string, err error) {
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

// Value returns the constant that a placeholder stands for.
func (l *List) Value(p *parse.Placeholder) (argument bind.Argument, err error) {
	value, err := l.find(p)
	if err != nil {
		return argument, err
	}
	c := converter{target: p.Type, precise: p.Kind == parse.Typed}
	if argument.Value, err = c.tree(reflect.ValueOf(value)); err == nil && c.cut {
		c.precise = true
		argument.Precise, err = c.tree(reflect.ValueOf(value))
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

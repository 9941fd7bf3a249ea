// Package values brings what is inserted to the types of a table's columns: the expressions after
// VALUES, the results of a query, and Go values.
package values

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/bind"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/parse"
)

// A Column collects what is given for one column.
type Column struct {
	// Values has the rows that are given, and no entry for the others.
	Values vector.Builder
	// Given says for each row whether it has a value. DEFAULT has none, nor has a NULL that the type lacks.
	Given []bool

	typ    *types.Type
	binder *bind.Binder
	parser text.Parser
	buffer []byte
}

// NewColumn returns an empty column. If it is checked, an integer that does not fit is an error;
// otherwise it wraps around, as in ClickHouse.
func NewColumn(binder *bind.Binder, t *types.Type, checked bool) *Column {
	parser := text.Parser{Zone: binder.Env.Settings.SessionZone, Checked: checked, Seen: text.PathTypes{}}
	return &Column{Values: vector.New(t), typ: t, binder: binder, parser: parser}
}

// Add appends a constant expression, or nil for DEFAULT.
func (c *Column) Add(e parse.Expr) (err error) {
	given := e != nil
	if given {
		given, err = c.add(c.Values, c.typ, e)
	}
	c.Given = append(c.Given, given)
	return err
}

// AddGiven appends values of the column's type, in those rows that are given one.
func (c *Column) AddGiven(v vector.Vector, given []bool) {
	for row, isGiven := range given {
		if isGiven {
			c.Values.AppendRow(v, row)
		}
	}
	c.Given = append(c.Given, given...)
}

// AddVector appends values of another type.
func (c *Column) AddVector(from *types.Type, v vector.Vector) error {
	var present []uint32
	for row := range v.Len() {
		given := c.typ.HoldsNull() || !vector.IsNull(v, row)
		if c.Given = append(c.Given, given); given {
			present = append(present, uint32(row))
		}
	}
	if present == nil {
		return nil
	}
	return c.convert(c.Values, c.typ, from, v.Take(nil, present))
}

func (c *Column) convert(dst vector.Builder, to, from *types.Type, v vector.Vector) error {
	if !from.Plain().Equal(to.Plain()) {
		convert, err := cast.New(from, to, cast.Plain, c.parser.Zone)
		if err != nil {
			return err
		}
		if v, err = convert(nil, v); err != nil {
			return err
		}
	}
	dst.Append(v)
	return nil
}

// add appends nothing, and reports false, for a NULL that t lacks.
//
// A literal is read as text of the type that it is to have, so that a decimal or a wide integer
// keeps all its digits. Anything else is computed and cast.
func (c *Column) add(dst vector.Builder, t *types.Type, e parse.Expr) (given bool, err error) {
	if placeholder, ok := e.(*parse.Placeholder); ok && c.binder.Argument != nil {
		if e, err = c.argument(placeholder, t); err != nil {
			return false, err
		}
	}
	literal, isLiteral := e.(*parse.Literal)
	call, isCall := e.(*parse.Call)
	switch {
	case t.Kind == types.KindVariant:
		given = c.variant(dst, t, e)
	case t.Kind == types.KindDynamic:
		given, err = c.dynamic(dst.(*vector.Variant), e)
	case isLiteral:
		given, err = c.literal(dst, t, literal)
	case isCall && spells(call, t):
		given, err = true, c.composite(dst, t, call.Args)
	}
	if given || err != nil {
		return given, err
	}
	value := expr.Null()
	if !isNull(e) {
		if value, err = c.binder.Constant(e); err != nil {
			return false, err
		}
	}
	if vector.IsNull(value.Value, 0) {
		if t.HoldsNull() {
			dst.AppendZeros(1)
		}
		return t.HoldsNull(), nil
	}
	return true, c.convert(dst, t, value.Type(), value.Value)
}

// argument returns the spelling of a placeholder's value that suits a type.
func (c *Column) argument(placeholder *parse.Placeholder, t *types.Type) (parse.Expr, error) {
	argument, err := c.binder.Argument(placeholder)
	switch {
	case err != nil || placeholder.Kind == parse.Typed:
		return placeholder, err
	case argument.Numbers != nil && t.Kind == types.KindArray && !t.Contains((*types.Type).IsString):
		return argument.Numbers, nil
	case argument.Precise != nil && t.Contains(func(t *types.Type) bool { return t.Kind == types.KindDateTime64 }):
		return argument.Precise, nil
	}
	return argument.Value, nil
}

func isNull(e parse.Expr) bool {
	literal, ok := e.(*parse.Literal)
	return ok && literal.Kind == parse.Null
}

// literal reports false if the literal has to be cast.
func (c *Column) literal(dst vector.Builder, t *types.Type, literal *parse.Literal) (done bool, err error) {
	bare := t.Bare()
	switch {
	case literal.Kind == parse.String:
		if err = c.parse(dst, t, literal.Text); err != nil {
			return false, fmt.Errorf("%s is no %s: %w", parse.Format(literal), bare, err)
		}
		return true, nil
	case literal.Kind == parse.Null || !bare.IsNumber() && !bare.IsDateTime():
		return false, nil
	}
	if bare.IsDateTime() {
		if ticks, err := strconv.ParseInt(literal.Text, 10, 64); err == nil {
			return c.ticks(dst, bare, ticks)
		}
	}
	err = c.parse(dst, t, literal.Text)
	if errors.Is(err, text.ErrRange) || err != nil && c.parser.Checked && bare.IsInteger() && literal.Kind == parse.Number {
		return false, fmt.Errorf("%s does not fit %s", literal.Text, bare)
	}
	return err == nil, nil
}

func (c *Column) parse(dst vector.Builder, t *types.Type, spelled string) error {
	c.buffer = append(c.buffer[:0], spelled...)
	return c.parser.Parse(dst, t, c.buffer)
}

// ticks appends a whole number as a time. For a DateTime64 it counts the type's ticks, not seconds.
func (c *Column) ticks(dst vector.Builder, t *types.Type, ticks int64) (done bool, err error) {
	if t.Kind == types.KindDateTime && ticks != int64(uint32(ticks)) {
		if c.parser.Checked {
			err = fmt.Errorf("the Unix time %d does not fit %s", ticks, t)
		}
		return false, err
	}
	if nullable, ok := dst.(*vector.Nullable); ok {
		nullable.Nulls, dst = append(nullable.Nulls, 0), nullable.Values.(vector.Builder)
	}
	dst.Append(cast.FromInt64s(nil, []int64{ticks}, t))
	return true, nil
}

// spells reports whether a call lists the items of a value of type t.
func spells(call *parse.Call, t *types.Type) bool {
	return call.Name == "array" && t.Kind == types.KindArray ||
		call.Name == "map" && t.Kind == types.KindMap && len(call.Args)%2 == 0 ||
		call.Name == "tuple" && t.Kind == types.KindTuple && len(call.Args) == len(t.Elems)
}

func (c *Column) composite(dst vector.Builder, t *types.Type, items []parse.Expr) error {
	if t.Kind == types.KindTuple {
		tuple := dst.(*vector.Tuple)
		for i, item := range items {
			if err := c.item(tuple.Fields[i], t.Elems[i], item); err != nil {
				return err
			}
		}
		tuple.Rows++
		return nil
	}
	array := dst.(*vector.Array)
	for elem := range slices.Chunk(items, len(t.Elems)) {
		item := elem[0]
		if t.Kind == types.KindMap {
			item = &parse.Call{Name: "tuple", Args: elem}
		}
		if err := c.item(array.Elems, t.Elem(), item); err != nil {
			return err
		}
	}
	array.Offsets = append(array.Offsets, array.Elems.Len())
	return nil
}

// item appends to a vector inside a builder. A NULL that t lacks becomes t's default.
func (c *Column) item(inner vector.Vector, t *types.Type, e parse.Expr) error {
	dst := inner.(vector.Builder)
	given, err := c.add(dst, t, e)
	if err == nil && !given {
		dst.Append(vector.Default(t))
	}
	return err
}

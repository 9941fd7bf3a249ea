package values

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/parse"
)

// variant appends a literal as the first member that can read it, and reports whether one can.
func (c *Column) variant(dst vector.Builder, t *types.Type, e parse.Expr) bool {
	// As an array's element it keeps its quotes, which tell '1' from 1.
	list := vector.New(types.Array(t))
	if c.parser.Parse(list, types.Array(t), []byte("["+parse.Format(e)+"]")) != nil {
		return false
	}
	dst.Append(list.(*vector.Array).Elems)
	return true
}

// dynamic appends a literal in the type that its spelling suggests, and reports whether there is one.
func (c *Column) dynamic(dst *vector.Variant, e parse.Expr) (done bool, err error) {
	t := inferred(e)
	if t == nil || t.IsNull() {
		return false, nil
	}
	value := vector.New(t)
	if _, err := c.add(value, t, e); err != nil {
		return false, err
	}
	dst.Add(t, value, 0)
	return true, nil
}

// inferred returns the type that ClickHouse gives a literal in data, which is wider than in a query.
// It returns nil for any other expression.
func inferred(e parse.Expr) *types.Type {
	switch e := e.(type) {
	case *parse.Literal:
		return inferredScalar(e)
	case *parse.Call:
		items := make([]*types.Type, len(e.Args))
		for i, arg := range e.Args {
			items[i] = inferred(arg)
		}
		if len(items) > 0 && !slices.Contains(items, nil) {
			return inferredComposite(e.Name, items)
		}
	}
	return nil
}

func inferredScalar(literal *parse.Literal) *types.Type {
	switch literal.Kind {
	case parse.Null:
		return types.Null
	case parse.Bool:
		return types.Bool
	case parse.Number:
		if _, err := strconv.ParseInt(literal.Text, 10, 64); err == nil {
			return types.Int64
		}
		if _, err := strconv.ParseUint(literal.Text, 10, 64); err == nil {
			return types.UInt64
		}
		return types.Float64
	}
	if day, err := time.Parse(time.DateOnly, literal.Text); err == nil && day.Year() >= 1970 && day.Year() < 2149 {
		return types.Date
	}
	switch moment, err := time.Parse(time.DateTime, literal.Text); {
	case err != nil || moment.Year() < 1970 || moment.Year() > 2105:
		return types.String
	case strings.Contains(literal.Text, "."):
		return types.DateTime64(9, "")
	}
	return types.DateTime
}

func inferredComposite(function string, items []*types.Type) *types.Type {
	switch {
	case function == "tuple":
		return types.Tuple(items...)
	case function == "array":
		if elem := common(items); elem != nil {
			return types.Array(elem)
		}
	case function == "map" && len(items)%2 == 0:
		var halves [2][]*types.Type
		for i, item := range items {
			halves[i%2] = append(halves[i%2], item)
		}
		if key, value := common(halves[0]), common(halves[1]); key != nil && value != nil && !key.IsNullable() {
			return types.Map(key, value)
		}
	}
	return nil
}

// common returns nil if the types have none in common. Integers give way to floats, and dates to strings.
func common(items []*types.Type) *types.Type {
	for i, t := range items {
		if t.IsInteger() && slices.Contains(items, types.Float64) {
			items[i] = types.Float64
		} else if (t.IsDate() || t.IsDateTime()) && slices.Contains(items, types.String) {
			items[i] = types.String
		}
	}
	t, err := types.Common(items...)
	if err != nil || t.IsNull() {
		return nil
	}
	return t
}

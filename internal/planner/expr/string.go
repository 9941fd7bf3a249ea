package expr

import (
	"strings"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/data/text"
)

var operators = map[string]string{
	"and": "AND", "or": "OR", "equals": "=", "notEquals": "!=", "less": "<", "lessOrEquals": "<=", "greater": ">",
	"greaterOrEquals": ">=", "plus": "+", "minus": "-", "multiply": "*", "divide": "/", "modulo": "%",
	"like": "LIKE", "notLike": "NOT LIKE", "ilike": "ILIKE", "notILike": "NOT ILIKE", "in": "IN", "notIn": "NOT IN",
}

func (c *Column) String() string {
	if c.origin != nil {
		return c.origin.String()
	}
	return c.Name
}

// String returns the constant as a literal, cut short if it is long. A time that names no zone is in UTC.
func (c *Const) String() string { return text.Excerpt(c.typ, c.Value, 0, calendar.UTC) }

func (l *Lambda) String() string { return "(" + Join(l.Params) + ") -> " + l.Body.String() }

func (c *Call) String() string {
	if c.Func.Secret {
		return c.Func.Name + "('[HIDDEN]')"
	}
	operator, ok := operators[c.Func.Name]
	if !ok {
		return c.Func.Name + "(" + Join(c.Args) + ")"
	}
	operands := make([]string, len(c.Args))
	for i, arg := range c.Args {
		operands[i] = arg.String()
		if inner, ok := arg.(*Call); ok && operators[inner.Func.Name] != "" {
			operands[i] = "(" + operands[i] + ")"
		}
	}
	return strings.Join(operands, " "+operator+" ")
}

// Join returns expressions as SQL with commas between them.
func Join[E Expr](list []E) string {
	texts := make([]string, len(list))
	for i, e := range list {
		texts[i] = e.String()
	}
	return strings.Join(texts, ", ")
}

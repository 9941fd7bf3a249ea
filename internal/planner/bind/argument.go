package bind

import (
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/parse"
)

// An Argument is the value of a placeholder, as the tree of a constant. That of {name:Type} is a cast.
type Argument struct {
	// Value has its times cut to whole seconds, so that they equal those of a DateTime column.
	Value parse.Expr
	// Precise, unless nil, has them in full. It takes Value's place beside a DateTime64.
	Precise parse.Expr
	// Numbers, unless nil, has arrays of numbers where Value has a []byte as a string. IN chooses between them.
	Numbers parse.Expr
}

func (b *Binder) argument(p *parse.Placeholder) (parse.Expr, error) {
	if b.Argument == nil {
		return nil, fmt.Errorf("no argument is given for %s", parse.Format(p))
	}
	argument, err := b.Argument(p)
	b.given = append(b.given, argument.Value, argument.Precise)
	if argument.Precise == nil {
		return argument.Value, err
	}
	if b.precise {
		return argument.Precise, err
	}
	b.cutTimes++
	return argument.Value, err
}

func (s *scope) placeholder(p *parse.Placeholder) (expr.Expr, error) {
	syntax, err := s.binder.argument(p)
	if err != nil {
		return nil, err
	}
	if s.block.selected == nil { // only the result's columns need names
		s.block.rename(p, parse.ColumnName(syntax))
	}
	if value := s.parameter(p, syntax); value != nil {
		return value, nil
	}
	return s.expr(syntax)
}

// parameter reads a string for {name:Type} as ClickHouse does, where that is not as a cast does: a cast makes
// no Map, and takes some numbers of seconds for dates. It returns nil to leave the value to its cast.
func (s *scope) parameter(p *parse.Placeholder, cast parse.Expr) *expr.Const {
	if p.Kind != parse.Typed {
		return nil
	}
	given, ok := cast.(*parse.Call).Args[0].(*parse.Literal)
	t, err := types.Parse(p.Type)
	if !ok || given.Kind != parse.String || err != nil || t.Kind != types.KindMap && !t.Contains((*types.Type).IsDateTime) {
		return nil
	}
	value := vector.New(t)
	if (text.Parser{Zone: s.env.Settings.SessionZone, Dates: text.Basic}).Parse(value, t, []byte(given.Text)) != nil {
		return nil
	}
	return expr.NewConst(t, value)
}

// asWritten returns the literal that a key of ORDER BY, GROUP BY or LIMIT BY stands for, or else the key.
// So "ORDER BY ?" with 1 is a position, as it is with a client that prints arguments into the text.
func (b *Binder) asWritten(key parse.Expr) parse.Expr {
	switch e := key.(type) {
	case *parse.Aliased:
		return b.asWritten(e.Expr)
	case *parse.Placeholder:
		if value, err := b.argument(e); err == nil { // binding the key reports the error
			return value
		}
	case *parse.Call:
		if e.Name != "negate" || !e.Operator {
			break
		}
		if placeholder, ok := e.Args[0].(*parse.Placeholder); ok {
			if number, ok := b.asWritten(placeholder).(*parse.Literal); ok {
				return &parse.Literal{Kind: number.Kind, Text: "-" + number.Text}
			}
		}
	}
	return key
}

// setArgument returns the right side of "x IN ?", where x has the type left.
// A []byte is a string there only if left can equal that string, and is otherwise a list of numbers.
func (s *scope) setArgument(p *parse.Placeholder, left *types.Type) (parse.Expr, error) {
	if p.Kind == parse.Typed {
		return p, nil
	}
	value, err := s.binder.argument(p)
	if err != nil || left.Contains((*types.Type).IsString) || left.IsNull() {
		return value, err
	}
	argument, err := s.binder.Argument(p)
	if err != nil || argument.Numbers == nil {
		return value, err
	}
	left = left.Bare()
	bytes, whole := value.(*parse.Literal)
	switch spelled := whole && s.spells(bytes, left); {
	case spelled && left.IsNumber():
		return nil, fmt.Errorf("the []byte after IN could be the text %q or the numbers %v: pass a string or a []int", bytes.Text, []byte(bytes.Text))
	case spelled:
		return value, nil
	case whole && (left.IsNumber() || left.IsEnum()), left.Contains(isArrayOfNumbers):
		return argument.Numbers, nil
	case whole:
		return nil, fmt.Errorf("the []byte after IN is not the text of a %s", left)
	}
	return value, nil
}

func isArrayOfNumbers(t *types.Type) bool {
	return t.Kind == types.KindArray && t.Elem().Bare().IsNumber()
}

// spells reports whether a string is the text of a value of type t.
func (s *scope) spells(given *parse.Literal, t *types.Type) bool {
	cast := &parse.Call{Name: "accurateCastOrNull", Args: []parse.Expr{given, &parse.Literal{Kind: parse.String, Text: t.String()}}}
	bound, err := s.expr(cast)
	if err != nil {
		return false
	}
	value, err := expr.Evaluate(s.env, bound)
	return err == nil && !vector.IsNull(value.Value, 0)
}

// arguments binds a function's arguments, and does so again if a time was cut that meets a DateTime64.
func (s *scope) arguments(call *parse.Call) ([]expr.Expr, error) {
	b := s.binder
	before := b.cutTimes
	args, err := s.list(call.Args)
	if err != nil || b.cutTimes == before || call.Name != "toDateTime64" && !slices.ContainsFunc(args, hasFractions) {
		return args, err
	}
	b.precise, b.cutTimes = true, before
	defer func() { b.precise = false }()
	return s.list(call.Args)
}

func hasFractions(e expr.Expr) bool {
	return e.Type().Contains(func(t *types.Type) bool { return t.Kind == types.KindDateTime64 && t.Scale > 0 })
}

package bind

import (
	"bytes"
	"fmt"
	"slices"
	"time"

	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/expr"
)

// A set collects the members of an IN.
type set struct {
	scope       *scope
	elem        *types.Type
	matchesNull bool
	members     vector.Builder
	conversions map[string]cast.Func // by the name of the source type
}

func (s *scope) newSet(left *types.Type, matchesNull bool) *set {
	elem := left.Plain()
	if !matchesNull {
		elem = elem.Bare()
	}
	return &set{s, elem, matchesNull, vector.New(elem), make(map[string]cast.Func)}
}

func (s *set) constant() *expr.Const {
	return expr.NewConst(types.Array(s.elem), vector.ArrayOf(s.members))
}

// addConstant adds a value, or what it holds if it nests deeper than a member does.
func (s *set) addConstant(e expr.Expr) error {
	c, err := s.scope.evaluate(e)
	if err != nil {
		return err
	}
	t := c.Type().Bare()
	value, nulls := vector.SplitNulls(nil, c.Value)
	isList := nesting(t) > nesting(s.elem) || t.Kind == types.KindArray && s.elem.Bare().Kind != types.KindArray
	if !isList || nulls != nil && nulls[0] != 0 {
		return s.add(c.Type(), c.Value)
	}
	if array, ok := value.(*vector.Array); ok {
		return s.add(t.Elem(), array.Elems)
	}
	for i, field := range value.(*vector.Tuple).Fields {
		if err := s.add(t.Elems[i], field); err != nil {
			return err
		}
	}
	return nil
}

func (s *set) add(t *types.Type, values vector.Vector) error {
	if s.elem.Bare().Kind == types.KindNothing && !s.matchesNull {
		return nil
	}
	if t = t.Plain(); t.Equal(s.elem) && (t.Storage() != nil || t.IsString()) && !t.IsNullable() {
		s.members.Append(values)
		return nil
	}
	converted := values
	if !t.Equal(s.elem) {
		convert := s.conversions[t.String()]
		var err error
		if convert == nil {
			if convert, err = cast.New(t, s.elem.Bare(), cast.AccurateOrNull, s.scope.env.Settings.SessionZone); err != nil {
				return err
			}
			s.conversions[t.String()] = convert
		}
		if converted, err = convert(nil, values); err != nil {
			return err
		}
		if err := s.checkText(s.elem, t, values); err != nil {
			return err
		}
	}
	source, _ := vector.SplitNulls(nil, converted)
	if s.elem.Kind == types.KindNullable {
		source = converted
	}
	for i := range values.Len() {
		between, err := betweenDays(s.elem, t, values, i)
		if err != nil {
			return err
		}
		wanted := !vector.IsNull(converted, i) || s.elem.Kind == types.KindNullable && vector.IsNull(values, i)
		if wanted && !between && (s.matchesNull || !hasNullField(source, i)) {
			s.members.AppendRow(source, i)
		}
	}
	return nil
}

// checkText fails for text that spells no value of the wanted type, where a cast to NULL would
// quietly match nothing. A name that an enum lacks is no error, nor a number out of range.
func (s *set) checkText(wanted, given *types.Type, members vector.Vector) error {
	bare := wanted.Bare()
	if tuples, ok := members.(*vector.Tuple); ok && bare.Kind == types.KindTuple && len(bare.Elems) == len(given.Elems) {
		for i, field := range tuples.Fields {
			if err := s.checkText(bare.Elems[i], given.Elems[i], field); err != nil {
				return err
			}
		}
	}
	if !given.Bare().IsString() || bare.IsEnum() || bare.IsString() || !bare.CanBeNullable() {
		return nil
	}
	convert, err := cast.New(given.Bare(), bare, cast.Plain, s.scope.env.Settings.SessionZone)
	if err == nil {
		_, err = convert(nil, vector.WithoutNulls(nil, members))
	}
	return err
}

func hasNullField(v vector.Vector, i int) bool {
	v, i = vector.Locate(v, i)
	tuple, ok := v.(*vector.Tuple)
	return ok && slices.ContainsFunc(tuple.Fields, func(field vector.Vector) bool { return vector.IsNull(field, i) })
}

// exactly converts a constant, or gives NULL if that would change it.
func (s *scope) exactly(c *expr.Const, to *types.Type) (*vector.Nullable, error) {
	convert, err := cast.New(c.Type(), to, cast.AccurateOrNull, s.env.Settings.SessionZone)
	if err != nil {
		return nil, err
	}
	value, err := convert(nil, c.Value)
	if err != nil {
		return nil, err
	}
	return vector.Unwrap(nil, value).(*vector.Nullable), nil
}

// betweenDays reports whether a member of a set spells a time other than midnight where a date
// is wanted. A cast would drop that time, and the member would match a day that it does not equal.
func betweenDays(wanted, given *types.Type, members vector.Vector, i int) (bool, error) {
	wanted, given = wanted.Bare(), given.Bare()
	spellsDate := wanted.IsDate() && given.IsString()
	if !spellsDate && (wanted.Kind != types.KindTuple || given.Kind != types.KindTuple) || vector.IsNull(members, i) {
		return false, nil
	}
	members, i = vector.Locate(members, i)
	if nullable, ok := members.(*vector.Nullable); ok {
		members, i = vector.Locate(nullable.Values, i)
	}
	if spellsDate {
		return hasTimeOfDay(vector.StringAt(members, i))
	}
	for j, field := range members.(*vector.Tuple).Fields {
		if between, err := betweenDays(wanted.Elems[j], given.Elems[j], field, i); between || err != nil {
			return between, err
		}
	}
	return false, nil
}

func hasTimeOfDay(text []byte) (bool, error) {
	clock := text[min(len(text), len(time.DateOnly)):]
	if len(bytes.Trim(clock, " T:.0123456789\x00")) > 0 {
		return false, fmt.Errorf("cannot read %q as a date", text)
	}
	return bytes.ContainsAny(clock, "123456789"), nil
}

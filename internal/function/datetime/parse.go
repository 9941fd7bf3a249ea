package datetime

import (
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
)

// A reader makes values of strings. bad is nil, or 1 for the rows that it could not read, which are zero.
type reader func(a *vector.Arena, strings *vector.Strings) (values vector.Vector, bad []uint8)

type readerMaker func(b *function.Binding) (*types.Type, reader, error)

func parsers() []function.Def {
	const guessed, patterned = "Reads a time in any common spelling", "Reads a time by a pattern"
	defs := slices.Concat(
		parserDefs("parseDateTimeBestEffort", guessed, bestEffort(text.BestEffort, anyDateTimeAt)),
		parserDefs("parseDateTimeBestEffortUS", guessed+", month first", bestEffort(text.BestEffortUS, anyDateTimeAt)),
		parserDefs("parseDateTime32BestEffort", guessed, bestEffort(text.BestEffort, dateTimeAt)),
		parserDefs("parseDateTime64BestEffort", guessed, bestEffort(text.BestEffort, dateTime64At)),
		parserDefs("parseDateTime64BestEffortUS", guessed+", month first", bestEffort(text.BestEffortUS, dateTime64At)),
		parserDefs("parseDateTime", patterned+" as in MySQL", byPattern(percentSyntax, "%F %T", types.DateTime)),
		parserDefs("parseDateTime64", patterned+" as in MySQL", byPattern(percentSyntax, "%F %T.%f", types.DateTime64(6, ""))),
		parserDefs("parseDateTimeInJodaSyntax", patterned+" as in Joda", byPattern(jodaSyntax, "yyyy-MM-dd HH:mm:ss", types.DateTime)),
		parserDefs("parseDateTime64InJodaSyntax", patterned+" as in Joda", byPattern(jodaSyntax, "yyyy-MM-dd HH:mm:ss", types.DateTime64(0, ""))),
	)
	for i, def := range defs {
		if alias, ok := map[string]string{"parseDateTime": " TO_UNIXTIME", "parseDateTimeOrNull": " str_to_date"}[def.Names]; ok {
			def.Names += alias
			defs[i] = anyCase(def)
		}
	}
	return defs
}

// parserDefs returns a parsing function and its OrZero and OrNull forms.
func parserDefs(name, doc string, makeReader readerMaker) (defs []function.Def) {
	for _, form := range [...]struct{ suffix, doc string }{{"", "."}, {"OrZero", ", or gives zero."}, {"OrNull", ", or gives NULL."}} {
		defs = append(defs, function.Def{Names: name + form.suffix, Doc: doc + form.doc, Arity: function.Arity{1, 3}, Bind: func(b *function.Binding) (*function.Impl, error) {
			b.Require(b.Type(0).IsString())
			b.Cast(0, types.String)
			t, read, err := makeReader(b)
			if err != nil {
				return nil, err
			}
			return parsing(t, read, form.suffix), nil
		}})
	}
	return defs
}

func parsing(t *types.Type, read reader, suffix string) *function.Impl {
	if suffix == "OrNull" {
		t = types.Nullable(t)
	}
	return &function.Impl{Type: t, Total: suffix != "", Kernel: func(in *function.Input) (vector.Vector, error) {
		values, bad := read(in.Arena, in.Strings(0))
		if row := slices.Index(bad, 1); row >= 0 && suffix == "" {
			return nil, fmt.Errorf("cannot read %s as %s", text.Excerpt(types.String, in.Args[0], row, calendar.UTC), t)
		}
		if !t.IsNullable() {
			return values, nil
		}
		if bad == nil {
			bad = vector.Zeros[uint8](in.Arena, in.Rows)
		}
		return &vector.Nullable{Nulls: bad, Values: values}, nil
	}}
}

// anyDateTimeAt gives a DateTime64 if the arguments start with a scale.
func anyDateTimeAt(b *function.Binding, i int) *types.Type {
	if i >= len(b.Args) || b.Type(i).IsString() {
		return dateTimeAt(b, i)
	}
	t := dateTime64At(b, i)
	if t.Scale == 0 {
		return types.DateTimeIn(t.Zone)
	}
	return t
}

func bestEffort(dates text.DateSyntax, typeAt typeReader) readerMaker {
	return func(b *function.Binding) (*types.Type, reader, error) {
		t := typeAt(b, 1)
		parser := text.Parser{Zone: b.Zone(t), Dates: dates}
		return t, func(a *vector.Arena, strings *vector.Strings) (vector.Vector, []uint8) {
			return cast.Parse(a, parser, t, strings)
		}, nil
	}
}

// byPattern reads values of a type like the model. If that is DateTime64(0), the pattern decides the scale.
func byPattern(read syntax, usual string, model *types.Type) readerMaker {
	return func(b *function.Binding) (*types.Type, reader, error) {
		pattern, scale := usual, model.Scale
		if len(b.Args) > 1 {
			pattern = b.ConstString(1)
		}
		pieces, err := read(pattern)
		for _, p := range pieces {
			if p.field == fieldFraction && model.Scale == 0 {
				scale = min(p.width, 9)
			}
		}
		name, zone := zoneOf(b, 2, b.Settings.SessionZone.Name())
		if len(b.Args) < 3 {
			b.Settings.SessionZone.Use()
		}
		t := types.DateTimeIn(name)
		if model.Kind == types.KindDateTime64 {
			t = types.DateTime64(scale, name)
		}
		return t, func(a *vector.Arena, strings *vector.Strings) (vector.Vector, []uint8) {
			values, bad := vector.Zeros[int64](a, strings.Len()), vector.Zeros[uint8](a, strings.Len())
			for i := range values {
				if ticks, ok := scan(strings.At(i), pieces, t, zone); ok {
					values[i] = ticks
				} else {
					bad[i] = 1
				}
			}
			return cast.FromInt64s(a, values, t), bad
		}, err
	}
}

package input

import (
	"errors"
	"slices"
	"strconv"

	"github.com/mergetree/mergetree/internal/base/settings"
	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/jsonscan"
)

// A parser appends fields to the builder of one column.
type parser struct {
	text.Parser
	scanner *scanner
}

func newParser(s *scanner) parser {
	return parser{text.Parser{Zone: s.settings.SessionZone, Dates: dateSyntax(s.settings), Checked: true, Seen: text.PathTypes{}}, s}
}

func dateSyntax(s *settings.Settings) text.DateSyntax {
	switch s.DateTimeSyntax {
	case "basic":
		return text.Basic
	case "best_effort_us":
		return text.BestEffortUS
	}
	return text.BestEffort
}

// field appends a field that is not NULL.
func (p *parser) field(dst vector.Builder, t *types.Type, f field) error {
	switch s := p.scanner; {
	case s.syntax.isJSON():
		return p.json(dst, t, f.text)
	case t.Kind == types.KindDynamic:
		return p.dynamic(dst, p.delimitedType(f), func(dst vector.Builder, t *types.Type) error { return p.field(dst, t, f) })
	case s.syntax == tsv && isComposite(t): // the strings inside have the only escapes
		return p.Parse(dst, t, f.text)
	}
	return p.text(dst, t, p.scanner.unescaped(f))
}

func isComposite(t *types.Type) bool {
	kind := t.Bare().Kind
	return kind == types.KindArray || kind == types.KindMap || kind == types.KindTuple
}

// text appends a value where the formats differ from a cast of a string.
func (p *parser) text(dst vector.Builder, t *types.Type, spelled []byte) error {
	switch bare := t.Bare(); {
	case len(spelled) == 0 && (bare.IsInteger() && bare.Kind != types.KindBool || bare.Kind == types.KindDecimal):
		spelled = []byte("0")
	case bare.IsDate() && len(spelled) > len("YYYY-MM-DD"):
		return text.ErrSyntax
	case bare.Kind == types.KindDecimal && bare.Precision < types.MaxPrecision(bare.Width()):
		if _, err := text.ParseDecimal(spelled, bare.Precision, bare.Scale); err != nil {
			return err
		}
	}
	return p.Parse(dst, t, spelled)
}

// dynamic appends to a Dynamic the value that read gives, in the type that was inferred for it.
func (p *parser) dynamic(dst vector.Builder, inferred *types.Type, read func(vector.Builder, *types.Type) error) error {
	t := completed(inferred, false)
	value := vector.New(t)
	err := read(value, t)
	if err == nil {
		dst.(*vector.Variant).Add(t, value, 0)
	}
	return err
}

func (p *parser) json(dst vector.Builder, t *types.Type, v jsonscan.Value) error {
	if v[0] == 'n' {
		dst.AppendRow(vector.Default(t), 0)
		return nil
	}
	switch t.Kind {
	case types.KindLowCardinality:
		return p.json(dst, t.Elem(), v)
	case types.KindNullable:
		nullable := dst.(*vector.Nullable)
		nullable.Nulls = append(nullable.Nulls, 0)
		return p.json(nullable.Values.(vector.Builder), t.Elem(), v)
	case types.KindArray, types.KindMap:
		return p.jsonArray(dst.(*vector.Array), t, v)
	case types.KindTuple:
		return p.jsonTuple(dst.(*vector.Tuple), t, v)
	case types.KindJSON:
		return p.Parse(dst, t, v)
	case types.KindVariant:
		return p.ParseJSON(dst, t, v)
	case types.KindDynamic:
		return p.dynamic(dst, p.jsonType(v, 0), func(dst vector.Builder, t *types.Type) error { return p.json(dst, t, v) })
	}
	return p.jsonScalar(dst, t, v)
}

// jsonScalar gives a string whatever is written, be it a number or an object.
func (p *parser) jsonScalar(dst vector.Builder, t *types.Type, v []byte) (err error) {
	switch isNumber := t.IsNumber() && t.Kind != types.KindBool; {
	case v[0] == '"':
		v, err = unquoted(v)
	case v[0] == 't' && isNumber:
		v = []byte("1")
	case v[0] == 'f' && isNumber:
		v = []byte("0")
	case t.IsDate() || t.IsDateTime():
		return appendTicks(dst, t, v)
	}
	if err != nil {
		return err
	}
	return p.text(dst, t, v)
}

// appendTicks reads a number as a count of days, of seconds or of a DateTime64's ticks.
func appendTicks(dst vector.Builder, t *types.Type, number []byte) error {
	ticks, err := strconv.ParseInt(string(number), 10, 64)
	if err != nil {
		return text.ErrSyntax
	}
	if err := (text.Parser{Checked: true}).Parse(vector.New(t.Storage()), t.Storage(), number); err != nil {
		return err
	}
	dst.Append(cast.FromInt64s(nil, []int64{ticks}, t))
	return nil
}

func (p *parser) jsonArray(dst *vector.Array, t *types.Type, v jsonscan.Value) error {
	if t.Kind == types.KindMap && v[0] != '{' || t.Kind == types.KindArray && v[0] != '[' {
		return text.ErrSyntax
	}
	for key, item := range v.Items {
		var err error
		if entries, _ := dst.Elems.(*vector.Tuple); t.Kind == types.KindMap {
			err = errors.Join(p.json(entries.Fields[0].(vector.Builder), t.Elems[0], key), p.json(entries.Fields[1].(vector.Builder), t.Elems[1], item))
			entries.Rows++
		} else {
			err = p.json(dst.Elems.(vector.Builder), t.Elem(), item)
		}
		if err != nil {
			return err
		}
	}
	dst.Offsets = append(dst.Offsets, dst.Elems.Len())
	return nil
}

// jsonTuple reads a tuple with names from an object, and one without from an array.
func (p *parser) jsonTuple(dst *vector.Tuple, t *types.Type, v jsonscan.Value) error {
	var items []jsonscan.Value
	switch {
	case t.Names != nil && v[0] == '{':
		items = slices.Repeat([]jsonscan.Value{jsonscan.Value("null")}, len(t.Elems))
		for key, item := range v.Items {
			if at := slices.Index(t.Names, string(key.Text())); at >= 0 {
				items[at] = item
			}
		}
	case t.Names == nil && v[0] == '[' && v.Len() == len(t.Elems):
		for _, item := range v.Items {
			items = append(items, item)
		}
	default:
		return text.ErrSyntax
	}
	for i, item := range items {
		if err := p.json(dst.Fields[i].(vector.Builder), t.Elems[i], item); err != nil {
			return err
		}
	}
	dst.Rows++
	return nil
}

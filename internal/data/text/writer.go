// Package text turns values of every type into ClickHouse's text, and text into values.
package text

import (
	"bytes"
	"strings"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/base/settings"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// A Style is one of the ways in which a value is spelled.
type Style uint8

// The styles. Inside an array, a tuple or a map every style but JSON is Quoted.
const (
	Plain   Style = iota // as toString and the formats for people
	Raw                  // Plain, but NULL is \N
	Escaped              // a field of TSV
	Quoted               // an SQL literal
	CSV                  // a tuple is a field for each of its elements
	JSON
)

// A Writer appends row i of a vector in any encoding. It is safe for concurrent use.
type Writer func(dst []byte, v vector.Vector, i int) []byte

// Options are what the spelling of a value depends on, beside its style.
type Options struct {
	Zone *calendar.Zone // for types that name none
	*settings.Output
}

// OptionsOf returns the options of a query.
func OptionsOf(s *settings.Settings) Options { return Options{s.SessionZone, &s.Output} }

// In returns the default options, in a zone.
func In(zone *calendar.Zone) Options { return Options{zone, settings.DefaultOutput} }

// NewWriter returns the writer of a type under the default options.
func NewWriter(t *types.Type, style Style, zone *calendar.Zone) (Writer, error) {
	return In(zone).NewWriter(t, style)
}

// NewWriter returns the writer of a type.
func (o Options) NewWriter(t *types.Type, style Style) (Writer, error) {
	return (&writerMaker{Options: o}).make(t, style)
}

// NewMultilineWriter returns a writer of JSON that gives a line, not indented, to each member of a
// map, a tuple or an object, and to each of those and each array in an array.
func (o Options) NewMultilineWriter(t *types.Type) (Writer, error) {
	return (&writerMaker{Options: o, newline: "\n", space: " "}).make(t, JSON)
}

func (m *writerMaker) make(t *types.Type, style Style) (Writer, error) {
	write := m.writer(t, style)
	if style == JSON {
		write = m.withSlashes(write)
	}
	return write, m.err
}

// Delimiters returns what comes between the fields of a line of CSV or TSV, and what ends it.
func (o Options) Delimiters(style Style) (between, end string) {
	between, crlf := "\t", o.TSVCRLF
	if style == CSV {
		between, crlf = string(o.CSVDelimiter), o.CSVCRLF
	}
	if crlf {
		return between, "\r\n"
	}
	return between, "\n"
}

func (o Options) null(style Style) string {
	return [...]string{Plain: "ᴺᵁᴸᴸ", Raw: string(o.TSVNull), Escaped: string(o.TSVNull), Quoted: "NULL", CSV: string(o.CSVNull), JSON: "null"}[style]
}

// withSlashes takes the backslash from each slash of JSON, if the options say so.
func (o Options) withSlashes(write Writer) Writer {
	if o.EscapeSlashes {
		return write
	}
	return func(dst []byte, v vector.Vector, i int) []byte {
		written := write(dst, v, i)
		return append(written[:len(dst)], bytes.ReplaceAll(written[len(dst):], []byte(`\/`), []byte("/"))...)
	}
}

// Excerpt returns row i as a literal for a message, cut short if it is long.
func Excerpt(t *types.Type, v vector.Vector, i int, zone *calendar.Zone) string {
	const longest = 100
	write, err := NewWriter(t, Quoted, zone)
	if err != nil {
		return t.String()
	}
	v, i = vector.Locate(v, i)
	if array, ok := v.(*vector.Array); ok && array.Offsets[i+1]-array.Offsets[i] > longest { // an IN set can be huge
		v, i = vector.ArrayOf(array.Elems.Slice(nil, array.Offsets[i], array.Offsets[i]+longest)), 0
	}
	literal := string(write(nil, v, i))
	if len(literal) > longest {
		return strings.ToValidUTF8(literal[:longest], "") + "..."
	}
	return literal
}

// ZoneOf returns the zone that t names, or else the session's, which for a time counts as a use of it.
func ZoneOf(t *types.Type, session *calendar.Zone) (*calendar.Zone, error) {
	if name := t.Bare().Zone; name != "" {
		return calendar.LoadZone(name)
	}
	if t.Bare().IsDateTime() {
		session.Use()
	}
	return session, nil
}

// A writerMaker keeps the first error, so that writers nest without a check at each level.
type writerMaker struct {
	Options
	newline, space string // around members and after colons, in multiline JSON
	err            error
}

func (m *writerMaker) writer(t *types.Type, style Style) Writer {
	switch t.Kind {
	case types.KindNothing:
		return func(dst []byte, _ vector.Vector, _ int) []byte { return append(dst, m.null(style)...) }
	case types.KindNullable:
		return nullableWriter(m.writer(t.Elem(), style), m.null(style))
	case types.KindLowCardinality:
		return m.writer(t.Elem(), style)
	case types.KindString, types.KindFixedString, types.KindAggregateFunction:
		return func(dst []byte, v vector.Vector, i int) []byte {
			return AppendString(dst, vector.StringAt(v, i), style)
		}
	case types.KindEnum8:
		return enumWriter[int8](t.Enum, style)
	case types.KindEnum16:
		return enumWriter[int16](t.Enum, style)
	case types.KindArray, types.KindQBit, types.KindMap, types.KindTuple:
		return m.container(t, style)
	case types.KindVariant, types.KindDynamic:
		return m.variant(t, style)
	case types.KindJSON:
		if style == JSON {
			return m.object(t)
		}
		return asString(m.withSlashes(m.object(t)), style)
	}
	if t.IsNumber() || t.Kind == types.KindInterval {
		return m.number(t, style)
	}
	if t.IsDateTime() && m.DateTimeFormat != "simple" {
		return inQuotes(m.instant(t), style)
	}
	return inQuotes(m.word(t), style)
}

func nullableWriter(write Writer, null string) Writer {
	return func(dst []byte, v vector.Vector, i int) []byte {
		v, i = vector.Locate(v, i)
		nullable := v.(*vector.Nullable)
		if nullable.Nulls[i] != 0 {
			return append(dst, null...)
		}
		return write(dst, nullable.Values, i)
	}
}

// inQuotes serves text that has nothing to escape.
func inQuotes(write Writer, style Style) Writer {
	if style < Quoted {
		return write
	}
	mark := byte('"')
	if style == Quoted {
		mark = '\''
	}
	return func(dst []byte, v vector.Vector, i int) []byte { return append(write(append(dst, mark), v, i), mark) }
}

// asString spells what write appends as a string of the style.
func asString(write Writer, style Style) Writer {
	if style <= Raw {
		return write
	}
	return func(dst []byte, v vector.Vector, i int) []byte {
		start := len(dst)
		dst = write(dst, v, i)
		end := len(dst)
		dst = AppendString(dst, dst[start:end], style)
		return append(dst[:start], dst[end:]...)
	}
}

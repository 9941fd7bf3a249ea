package cast

import (
	"bytes"
	"encoding/binary"

	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/wide"
)

func (p planner) toString(from, to *types.Type) (conversion, error) {
	switch {
	case to.Kind == types.KindFixedString && from.IsString():
		c := parsing(text.Parser{}, to)
		c.partial = from.Kind == types.KindString || from.Length > to.Length
		return c, nil
	case to.Kind == types.KindFixedString && from.IsEnum():
		return p.through(from, text.Plain, to)
	case to.Kind == types.KindFixedString:
		return impossible(from, to)
	case from.Kind == types.KindFixedString:
		return total(trimPadding, always), nil
	case from.Kind == types.KindString || from.Kind == types.KindAggregateFunction:
		return identity, nil
	}
	if from.IsInteger() && from.IsNative() && from.Kind != types.KindBool {
		return total(func(a *vector.Arena, v vector.Vector) vector.Vector { return text.WriteIntegers(a, v) }, nil), nil
	}
	c, err := p.writing(from, text.Plain)
	if from.Kind == types.KindDate || from.Kind == types.KindDate32 {
		c.order = always
	}
	if err == nil && from.IsDateTime() {
		zone, err := text.ZoneOf(from, p.zone)
		return total(func(a *vector.Arena, v vector.Vector) vector.Vector {
			return text.WriteDateTimes(a, Int64s(a, v), from.Scale, zone)
		}, nil), err
	}
	return c, err
}

func trimPadding(a *vector.Arena, v vector.Vector) vector.Vector {
	padded := v.(*vector.Strings)
	results := vector.NewStrings(a, v.Len(), len(padded.Data))
	for i := range v.Len() {
		results.Add(bytes.TrimRight(padded.At(i), "\x00"))
	}
	return results
}

func (p planner) writing(from *types.Type, style text.Style) (conversion, error) {
	options := text.In(p.zone)
	if !from.IsNumber() && !from.IsDateTime() {
		options.Output = p.output
	}
	write, err := options.NewWriter(from, style)
	return total(func(a *vector.Arena, v vector.Vector) vector.Vector { return Write(a, write, v) }, nil), err
}

// Write returns the text of each row.
func Write(a *vector.Arena, write text.Writer, v vector.Vector) vector.Vector {
	// One long array must not outgrow the room that is made here, since append counts against no limit.
	const usualBytes, expansion = 24, 4
	size := usualBytes * v.Len()
	if _, fixed := v.(vector.Raw); !fixed {
		size = max(size, expansion*vector.Size(v))
	}
	results := vector.NewStrings(a, v.Len(), size)
	for i := range v.Len() {
		results.Data = write(results.Data, v, i)
		results.EndRow()
	}
	return results
}

// through converts by way of text.
func (p planner) through(from *types.Type, style text.Style, to *types.Type) (conversion, error) {
	first, err := p.writing(from, style)
	if err != nil {
		return first, err
	}
	second, err := p.plan(types.String, to)
	return first.then(second), err
}

func (p planner) fromString(from, to *types.Type) (conversion, error) {
	switch {
	case to.Kind == types.KindNothing || to.Kind == types.KindMap && p.mode == Plain:
		return impossible(from, to)
	case to.Kind == types.KindAggregateFunction:
		return identity, nil
	case from.Length == 16 && (to.Kind == types.KindUUID || to.Kind == types.KindIPv6):
		return fromBytes(to), nil
	}
	parser := text.Parser{Zone: p.zone, Checked: p.mode != Plain}
	if p.mode == ParseOrNull {
		parser.Dates = text.Basic
	}
	_, err := text.NewWriter(to, text.Plain, p.zone) // finds unknown zones at any depth
	if from.Kind == types.KindFixedString {
		return total(trimPadding, nil).then(parsing(parser, to)), err
	}
	return parsing(parser, to), err
}

func fromBytes(to *types.Type) conversion {
	return total(func(a *vector.Arena, v vector.Vector) vector.Vector {
		results := vector.Alloc[wide.Uint128](a, v.Len())
		for i := range results {
			if data := vector.StringAt(v, i); to.Kind == types.KindUUID {
				results[i] = wide.Uint128{binary.LittleEndian.Uint64(data), binary.LittleEndian.Uint64(data[8:])}
			} else {
				results[i] = wide.Uint128{binary.BigEndian.Uint64(data[8:]), binary.BigEndian.Uint64(data)}
			}
		}
		return vector.Of(results...)
	}, nil)
}

func parsing(parser text.Parser, to *types.Type) conversion {
	return conversion{partial: true, step: func(a *vector.Arena, v vector.Vector) (vector.Vector, []uint8) {
		return Parse(a, parser, to, v.(*vector.Strings))
	}}
}

// Parse reads each string as a value of a type. bad is nil, or 1 for the rows that failed, which are zero.
func Parse(a *vector.Arena, parser text.Parser, to *types.Type, strings *vector.Strings) (result vector.Vector, bad []uint8) {
	results, failed := a.New(to), marks{arena: a, rows: strings.Len()}
	parser.Seen = text.PathTypes{}
	target, nested := results, len(to.Elems) > 0 || to.Kind == types.KindJSON
	if nested { // a failure leaves half a value behind
		target = a.New(to)
	} else if to.Kind != types.KindFixedString {
		results.AppendZeros(strings.Len()) // to allocate once
		results.Reset()
	} else {
		a.Afford(strings.Len() * to.Length)
	}
	for i := range strings.Len() {
		if parser.Parse(target, to, strings.At(i)) != nil {
			failed.mark(i)
			results.AppendZeros(1)
		} else if nested {
			results.AppendRow(target, 0)
		}
		if nested {
			target.Reset()
		}
	}
	return results, failed.bad
}

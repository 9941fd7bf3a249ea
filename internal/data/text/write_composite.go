package text

import (
	"bytes"
	"cmp"
	"sync"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// container returns the writer of an array, a map or a tuple.
func (m *writerMaker) container(t *types.Type, style Style) Writer {
	inner := Quoted
	if style == JSON || style == CSV && t.Kind == types.KindTuple {
		inner = style
	}
	var write Writer
	switch t.Kind {
	case types.KindTuple:
		write = m.tuple(t, inner)
	case types.KindMap:
		key := m.writer(t.Elems[0], Quoted)
		if style == JSON {
			key = asString(m.oneLine(t.Elems[0], Plain), JSON)
		}
		write = listWriter('{', '}', m.newline, fieldsWriter([]string{"", ":" + m.space, ""}, key, m.writer(t.Elems[1], inner)))
	default:
		newline := ""
		switch t.Elem().Bare().Kind {
		case types.KindArray, types.KindMap, types.KindTuple, types.KindJSON:
			newline = m.newline
		}
		write = listWriter('[', ']', newline, m.writer(t.Elem(), inner))
	}
	if style == CSV && inner != CSV {
		return asString(write, CSV)
	}
	return write
}

// oneLine is writer, even inside multiline JSON.
func (m *writerMaker) oneLine(t *types.Type, style Style) Writer {
	write, err := m.NewWriter(t, style)
	m.err = cmp.Or(m.err, err)
	return write
}

func listWriter(open, closing byte, newline string, write Writer) Writer {
	return func(dst []byte, v vector.Vector, i int) []byte {
		v, i = vector.Locate(v, i)
		array := v.(*vector.Array)
		dst = append(dst, open)
		for at := array.Offsets[i]; at < array.Offsets[i+1]; at++ {
			if at > array.Offsets[i] {
				dst = append(dst, ',')
			}
			dst = write(append(dst, newline...), array.Elems, at)
		}
		if array.Offsets[i+1] > array.Offsets[i] {
			dst = append(dst, newline...)
		}
		return append(dst, closing)
	}
}

func (m *writerMaker) tuple(t *types.Type, style Style) Writer {
	open, between, closing, named := "(", ",", ")", style == JSON && t.Names != nil && m.TuplesAsObjects
	switch {
	case named:
		open, closing = "{", "}"
	case style == JSON:
		open, closing = "[", "]"
	case style == CSV:
		open, between, closing = "", string(m.CSVDelimiter), ""
	}
	fields, gaps := make([]Writer, len(t.Elems)), make([]string, len(t.Elems)+1)
	gaps[0] = open + m.newline
	for i, field := range t.Elems {
		if fields[i] = m.writer(field, style); i > 0 {
			gaps[i] = between + m.newline
		}
		if named {
			gaps[i] += string(AppendString(nil, []byte(t.Names[i]), JSON)) + ":" + m.space
		}
	}
	gaps[len(fields)] += m.newline + closing
	return fieldsWriter(gaps, fields...)
}

// fieldsWriter writes a tuple's fields with a gap before each, and one after the last.
func fieldsWriter(gaps []string, fields ...Writer) Writer {
	return func(dst []byte, v vector.Vector, i int) []byte {
		v, i = vector.Locate(v, i)
		for position, field := range v.(*vector.Tuple).Fields {
			dst = fields[position](append(dst, gaps[position]...), field, i)
		}
		return append(dst, gaps[len(fields)]...)
	}
}

// variant returns the writer of a Variant or Dynamic. The members of a Dynamic are
// known only from its values, so one in an unknown zone is left to errs.Guard.
func (m *writerMaker) variant(t *types.Type, style Style) Writer {
	var members sync.Map // type name -> Writer
	for _, member := range t.Elems {
		members.Store(member.String(), m.writer(member, style))
	}
	return func(dst []byte, v vector.Vector, i int) []byte {
		v, i = vector.Locate(v, i)
		variant := v.(*vector.Variant)
		tag := variant.Tags[i]
		if tag == vector.NullTag {
			return append(dst, m.null(style)...)
		}
		member := variant.Types[tag]
		write, ok := members.Load(member.String())
		if !ok {
			maker := writerMaker{Options: m.Options, newline: m.newline, space: m.space}
			if write = maker.writer(member, style); maker.err != nil {
				panic(maker.err)
			}
			members.Store(member.String(), write)
		}
		return write.(Writer)(dst, variant.Members[tag], int(variant.Index[i]))
	}
}

// object returns the writer of the JSON type, which merges the typed paths with the others.
func (m *writerMaker) object(t *types.Type) Writer {
	typed, paths := make([]Writer, len(t.Elems)), make([][]byte, len(t.Elems))
	for i, pathType := range t.Elems {
		typed[i], paths[i] = m.writer(pathType, JSON), []byte(t.Names[i])
	}
	dynamic := m.writer(types.Dynamic, JSON)
	return func(dst []byte, v vector.Vector, i int) []byte {
		v, i = vector.Locate(v, i)
		fields := v.(*vector.Tuple).Fields
		others, row := vector.Locate(fields[len(typed)], i)
		array := others.(*vector.Array)
		nest := nesting{newline: m.newline, space: m.space}
		dst, next := append(append(dst, '{'), m.newline...), 0
		for at := array.Offsets[row]; at < array.Offsets[row+1]; at++ {
			entries, entry := vector.Locate(array.Elems, at)
			pair := entries.(*vector.Tuple).Fields
			path := vector.StringAt(pair[0], entry)
			for ; next < len(typed) && bytes.Compare(paths[next], path) < 0; next++ {
				dst = typed[next](nest.key(dst, paths[next]), fields[next], i)
			}
			dst = dynamic(nest.key(dst, path), pair[1], entry)
		}
		for ; next < len(typed); next++ {
			dst = typed[next](nest.key(dst, paths[next]), fields[next], i)
		}
		return append(append(nest.leave(dst, nil), m.newline...), '}')
	}
}

// A nesting turns sorted, dotted paths into objects within objects.
type nesting struct {
	open    []byte // the path of the innermost open object, with a dot after each name
	started bool

	newline, space string
}

// leave closes the objects that do not hold path.
func (n *nesting) leave(dst, path []byte) []byte {
	for !bytes.HasPrefix(path, n.open) {
		n.open = n.open[:bytes.LastIndexByte(n.open[:len(n.open)-1], '.')+1]
		dst = append(append(dst, n.newline...), '}')
	}
	return dst
}

// key appends all that comes before the value of path.
func (n *nesting) key(dst, path []byte) []byte {
	if dst = n.leave(dst, path); n.started {
		dst = append(append(dst, ','), n.newline...)
	}
	n.started = true
	for {
		name, _, deeper := bytes.Cut(path[len(n.open):], []byte{'.'})
		if dst = append(append(AppendString(dst, name, JSON), ':'), n.space...); !deeper {
			return dst
		}
		dst, n.open = append(append(dst, '{'), n.newline...), path[:len(n.open)+len(name)+1]
	}
}

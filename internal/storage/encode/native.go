package encode

import (
	"encoding/binary"
	"maps"
	"math"
	"slices"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// The versions of Dynamic and JSON that we write only in the Native format.
const (
	firstDynamicVersion = 1 // these two repeat the number of types or paths, and have no statistics
	firstObjectVersion  = 0
	textVersion         = 1 // a string for each row
	flattenedVersion    = 3 // every type and every path has a column, and none is shared
)

// NativeOptions are the choices that a client has.
type NativeOptions struct {
	Flattened  bool // otherwise Dynamic and JSON have their first versions
	JSONAsText bool
	Zone       *calendar.Zone // of the times in that text that name none
}

// A nativeColumn is the state of one call of AppendNative.
type nativeColumn struct {
	NativeOptions
	out Stream
	err error
}

// AppendNative appends a column's data in the Native format, in which a server sends it to a client.
// That is the form of AppendBulk, but for Dynamic and JSON.
func AppendNative(dst []byte, t *types.Type, v vector.Vector, options NativeOptions) ([]byte, error) {
	if v.Len() == 0 { // a column without rows has no prefix either
		return dst, nil
	}
	column := &nativeColumn{NativeOptions: options, out: Stream{Data: dst}}
	p := place{open: func(string) *Stream { return &column.out }, cumulative: true, native: column}
	e := p.encoder(t, vector.Flatten(nil, v))
	if column.err != nil {
		return dst, column.err
	}
	e.Prefix()
	e.Rows(0, v.Len())
	return column.out.Data, nil
}

// structure starts that of a Dynamic or a JSON, with the names of its types or paths.
func (p place) structure(suffix string, firstVersion int, names []string) *header {
	h := &header{out: p.stream(suffix)}
	if p.native == nil {
		h.bytes.uint64(structureVersion)
	} else {
		h.bytes.uint64(firstVersion)
		h.bytes.varint(len(names))
	}
	h.bytes.strings(names)
	return h
}

// statistic adds a count to a structure, unless the format is Native.
func (p place) statistic(structure *header, count int) {
	if p.native == nil {
		structure.bytes.varint(count)
	}
}

func (p place) flattenedDynamic(v *vector.Variant) Encoder {
	members := map[string]*member{}
	for row, tag := range v.Tags {
		if tag == vector.NullTag {
			continue
		}
		t := v.Types[tag]
		if members[t.String()] == nil {
			members[t.String()] = newMember(t)
		}
		members[t.String()].add(row, v.Members[tag], int(v.Index[row]))
	}
	names := slices.Sorted(maps.Keys(members))
	e := &flattened{out: p.stream(""), names: names, numbers: vector.Fill(nil, uint16(len(names)), v.Len())}
	for number, name := range names {
		m := members[name]
		for _, row := range m.rows {
			e.numbers[row] = uint16(number)
		}
		m.encoder = p.encoder(m.typ, m.values)
		e.members = append(e.members, m)
	}
	return e
}

// flattened writes a Dynamic: the number of each row's type, then the values of each type.
type flattened struct {
	out     *Stream
	names   []string
	numbers []uint16 // NULL is the one after the last type's
	members []*member
}

func (e *flattened) Prefix() {
	e.out.uint64(flattenedVersion)
	e.out.strings(e.names)
	for _, m := range e.members {
		m.encoder.Prefix()
	}
}

func (e *flattened) Rows(from, to int) {
	for _, number := range e.numbers[from:to] {
		if len(e.names) <= math.MaxUint8 {
			e.out.Data = append(e.out.Data, byte(number))
		} else {
			e.out.Data = binary.LittleEndian.AppendUint16(e.out.Data, number)
		}
	}
	for _, m := range e.members {
		m.write(from, to)
	}
}

func (p place) flattenedObject(t *types.Type, v *vector.Tuple) Encoder {
	untyped := v.Fields[len(t.Elems)].(*vector.Array)
	names := firstPaths(untyped, math.MaxInt)
	paths, _ := splitPaths(untyped, names)
	structure := &header{out: p.stream("")}
	structure.bytes.uint64(flattenedVersion)
	structure.bytes.strings(names)
	all := sequence{structure}
	for i, elem := range t.Elems {
		all = append(all, p.encoder(elem, v.Fields[i]))
	}
	for _, name := range names {
		all = append(all, p.encoder(types.Dynamic, paths[name].values))
	}
	return all
}

func (p place) objectText(t *types.Type, v *vector.Tuple) Encoder {
	write, err := text.NewWriter(t, text.Plain, p.native.Zone)
	if err != nil {
		p.native.err = err
		return sequence{}
	}
	texts := vector.OfStrings()
	var spelled []byte
	for row := range v.Len() {
		spelled = write(spelled[:0], v, row)
		texts.Add(spelled)
	}
	structure := &header{out: p.stream("")}
	structure.bytes.uint64(textVersion)
	return sequence{structure, p.encoder(types.String, texts)}
}

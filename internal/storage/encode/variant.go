package encode

import (
	"maps"
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/serialization"
)

const (
	plainDiscriminators = 0 // the mode with a byte for each row
	nullDiscriminator   = 255
	structureVersion    = 2 // of Dynamic and JSON
	sharedVariant       = "SharedVariant"
)

// A member is one of a variant's types with the rows that have it.
type member struct {
	typ     *types.Type
	rows    []int
	values  vector.Builder
	encoder Encoder
}

func newMember(t *types.Type) *member { return &member{typ: t, values: vector.New(t)} }

func (m *member) add(row int, src vector.Vector, at int) {
	m.rows = append(m.rows, row)
	m.values.AppendRow(src, at)
}

// write writes the values that the member has among some of the variant's rows.
func (m *member) write(from, to int) {
	first, _ := slices.BinarySearch(m.rows, from)
	end, _ := slices.BinarySearch(m.rows, to)
	m.encoder.Rows(first, end)
}

type variant struct {
	out            *Stream
	discriminators []byte
	members        []*member
}

func (p place) variant(list []*types.Type, v *vector.Variant) Encoder {
	members := map[string]*member{}
	for _, t := range list {
		members[t.String()] = newMember(t)
	}
	for row, tag := range v.Tags {
		if tag != vector.NullTag {
			members[v.Types[tag].String()].add(row, v.Members[tag], int(v.Index[row]))
		}
	}
	return p.variantOf(members, v.Len())
}

// variantOf numbers the members in the order of their names.
func (p place) variantOf(members map[string]*member, rows int) *variant {
	e := &variant{out: p.stream(".variant_discr"), discriminators: vector.Fill[byte](nil, nullDiscriminator, rows)}
	for i, name := range slices.Sorted(maps.Keys(members)) {
		m := members[name]
		for _, row := range m.rows {
			e.discriminators[row] = byte(i)
		}
		m.encoder = p.under("."+p.memberName(name)).encoder(m.typ, m.values)
		e.members = append(e.members, m)
	}
	return e
}

func (p place) memberName(name string) string {
	if p.unescaped {
		return name
	}
	return part.Escape(name)
}

func (e *variant) Prefix() {
	e.out.uint64(plainDiscriminators)
	for _, m := range e.members {
		m.encoder.Prefix()
	}
}

func (e *variant) Rows(from, to int) {
	e.out.Data = append(e.out.Data, e.discriminators[from:to]...)
	for _, m := range e.members {
		m.write(from, to)
	}
}

// dynamic gives streams to the first types that it meets, and keeps values of the rest as strings.
func (p place) dynamic(t *types.Type, v *vector.Variant) Encoder {
	members, shared := map[string]*member{}, newMember(types.String)
	for _, own := range p.dynamicTypes.at(p.name, func() []*types.Type { return firstTypes(v, t.Limits.MaxTypes) }) {
		members[own.String()] = newMember(own)
	}
	for row, tag := range v.Tags {
		if tag == vector.NullTag {
			continue
		}
		if m := members[v.Types[tag].String()]; m != nil {
			m.add(row, v.Members[tag], int(v.Index[row]))
		} else {
			shared.add(row, vector.OfStrings(string(serialization.AppendValue(nil, t, v, row))), 0)
		}
	}
	structure := p.structure(".dynamic_structure", firstDynamicVersion, slices.Sorted(maps.Keys(members)))
	members[sharedVariant] = shared
	rows := p.variantOf(members, v.Len())
	for _, m := range rows.members {
		p.statistic(structure, len(m.rows))
	}
	p.statistic(structure, 0) // the statistics of shared types are optional
	return sequence{structure, rows}
}

func firstTypes(v *vector.Variant, most int) (list []*types.Type) {
	met := make([]bool, len(v.Types))
	for _, tag := range v.Tags {
		if tag != vector.NullTag && !met[tag] && len(list) < most {
			met[tag], list = true, append(list, v.Types[tag])
		}
	}
	return list
}

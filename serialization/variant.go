package serialization

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/mergetree/mergetree/internal/data/subcolumn"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

const (
	nullDiscriminator = 255
	maxMembers        = 255
)

// variant decodes a Variant. A discriminator is a u8: the number of a member, in the order of
// their names, or 255 for NULL.
//
//	prefix  X.variant_discr  u64 mode
//	data    X.variant_discr  in mode 0, a discriminator for each row; in mode 1, runs of
//	                         varint rows and then u8 0 and one for each, or u8 1 and one for all
//	        X.Type           the streams of each member, with only its own rows
type variant struct {
	mode, discriminators *stream
	inRuns               bool
	types                []*types.Type
	members              []node // nil where not needed

	path   *subcolumn.Path
	wanted int // the member that path leads to
}

func (p place) variant(members []*types.Type, path *subcolumn.Path) *variant {
	n := &variant{
		mode: p.prefixStream(".variant_discr"), discriminators: p.stream(".variant_discr"),
		types: members, members: make([]node, len(members)), path: path,
	}
	if path != nil {
		n.wanted = slices.IndexFunc(members, path.Member.Equal)
	}
	for i, member := range members {
		if path == nil || path.Step == subcolumn.Member && i == n.wanted {
			n.members[i] = p.member(member).node(member, rest(path))
		}
	}
	return n
}

func (p place) member(t *types.Type) place {
	name := t.String()
	if t == sharedVariant {
		name = sharedVariantName
	}
	at := p.inside()
	at.name, at.unescaped = p.name+"."+p.escape(name), cmp.Or(p.unescaped, p.name)+"."+name
	if at.unescaped == at.name {
		at.unescaped = ""
	}
	return at
}

func (n *variant) prefix() {
	c := n.mode.head()
	mode := c.u64()
	if n.inRuns = mode == 1; mode > 1 {
		c.unsupported("mode %d of Variant", mode)
	}
	prefixAll(n.members)
}

func (n *variant) decode(a *vector.Arena, rows int) vector.Vector {
	c := n.discriminators.data()
	discriminators := n.takeDiscriminators(a, c, rows)
	if n.path != nil {
		return n.decodeMember(a, c, discriminators)
	}
	v := &vector.Variant{Types: n.types, Members: make([]vector.Vector, len(n.types))}
	counts := numberRows(a, v, discriminators)
	if slices.ContainsFunc(counts[len(n.types):nullDiscriminator], func(count uint32) bool { return count > 0 }) {
		n.badDiscriminator(c)
	}
	for i, member := range n.members {
		v.Members[i] = member.decode(a, int(counts[i]))
	}
	return v
}

// numberRows sets the Tags and Index of v, and counts the rows that have each discriminator.
func numberRows(a *vector.Arena, v *vector.Variant, discriminators []uint8) (counts [nullDiscriminator + 1]uint32) {
	rows := len(discriminators)
	// Most paths of a JSON column are absent from a granule, or have one type throughout.
	if rows > 0 && bytes.Count(discriminators, discriminators[:1]) == rows {
		if d := discriminators[0]; d == nullDiscriminator {
			v.Tags, v.Index = vector.Fill[uint16](a, vector.NullTag, rows), vector.Zeros[uint32](a, rows)
		} else {
			v.Tags, v.Index, counts[d] = vector.Fill(a, uint16(d), rows), vector.Sequence(a, rows), uint32(rows)
		}
		return counts
	}
	tags, index := vector.Fill[uint16](a, vector.NullTag, rows), vector.Zeros[uint32](a, rows)
	for row, d := range discriminators {
		if d != nullDiscriminator {
			tags[row], index[row] = uint16(d), counts[d]
			counts[d]++
		}
	}
	v.Tags, v.Index = tags, index
	return counts
}

func (n *variant) badDiscriminator(c *cursor) {
	c.corrupt("a row has none of the Variant's %d types", len(n.types))
}

func (n *variant) decodeMember(a *vector.Arena, c *cursor, discriminators []uint8) vector.Vector {
	mask := vector.Alloc[uint8](a, len(discriminators))
	if len(n.types) < nullDiscriminator {
		if simd.Between(mask, discriminators, uint8(len(n.types)), nullDiscriminator-1); simd.Count(mask) > 0 {
			n.badDiscriminator(c)
		}
	}
	simd.Compare(mask, discriminators, simd.NotEqual, uint8(n.wanted))
	if n.path.Step == subcolumn.NotMember {
		return vector.Of(mask...)
	}
	rows := bytes.Count(discriminators, []byte{uint8(n.wanted)})
	return n.path.Spread(a, n.members[n.wanted].decode(a, rows), mask)
}

func (n *variant) takeDiscriminators(a *vector.Arena, c *cursor, rows int) []uint8 {
	if !n.inRuns {
		return c.take(rows, 1)
	}
	// A first pass proves that the rows exist before memory is set aside for them.
	for probe, left := *c, rows; left > 0; {
		run, _ := takeRun(&probe, left)
		left -= run
	}
	all := vector.Alloc[uint8](a, rows)
	for left := all; len(left) > 0; {
		run, stored := takeRun(c, len(left))
		for done := copy(left, stored); done < run; done *= 2 {
			copy(left[done:run], left[:done])
		}
		left = left[run:]
	}
	return all
}

// takeRun returns a discriminator for each row of a run, or one for all.
func takeRun(c *cursor, limit int) (rows int, discriminators []uint8) {
	rows = c.upTo(c.varint(), limit, "a run of discriminators")
	if c.flag() {
		return rows, c.take(1, 1)[:min(rows, 1)]
	}
	return rows, c.take(rows, 1)
}

package aggregate

import (
	"slices"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// cells holds at most one value of any type for each group. Values are only ever
// appended; those that were replaced are dropped when they outweigh the rest.
type cells struct {
	account *memory.Account
	typ     *types.Type
	values  vector.Builder // row 0 is the type's default
	rows    []uint32       // of each group's value; 0 if it has none
	// compactAt is the size of values at which to drop the replaced ones.
	compactAt int
}

const leastCompacted = 64 << 10

func newCells(account *memory.Account, t *types.Type) cells {
	values := vector.NewIn(account, t)
	values.Append(vector.Default(t))
	return cells{account: account, typ: t, values: values, compactAt: leastCompacted}
}

func (c *cells) Bytes() int { return 4*cap(c.rows) + c.values.Bytes() }

func (c *cells) Resize(groups int) {
	if c.rows = memory.Resized(c.account, c.rows, groups); groups == 0 && c.values.Len() > 1 {
		c.values.Reset()
		c.values.Append(vector.Default(c.typ))
	}
}

func (c *cells) Results(a *vector.Arena, groups []uint32) (vector.Vector, error) {
	return c.get(a, groups), nil
}

func (c *cells) has(group uint32) bool { return c.rows[group] != 0 }

func (c *cells) get(a *vector.Arena, groups []uint32) vector.Vector {
	return c.values.Take(a, vector.Gather(a, c.rows, groups))
}

// set gives each of the rows of v to its group. The last of a group's rows stays.
func (c *cells) set(in *Input, v vector.Vector, rows []uint32) {
	if len(rows) == 0 {
		return
	}
	c.compact()
	base, kept := uint32(c.values.Len()), vector.Alloc[uint32](in.Arena, len(rows))[:0]
	for _, row := range slices.Backward(rows) {
		if at := &c.rows[in.group(int(row))]; *at < base {
			*at, kept = base+uint32(len(kept)), append(kept, row)
		}
	}
	c.values.AppendRows(v, kept)
}

// setOne gives a row of v to a group.
func (c *cells) setOne(group uint32, v vector.Vector, row int) {
	c.compact()
	c.rows[group] = uint32(c.values.Len())
	c.values.AppendRow(v, row)
}

func (c *cells) compact() {
	if c.values.Len() <= 2*len(c.rows)+1 || c.values.Bytes() < c.compactAt {
		return
	}
	live := []uint32{0}
	for group, row := range c.rows {
		if row != 0 {
			c.rows[group], live = uint32(len(live)), append(live, row)
		}
	}
	values := vector.NewIn(c.account, c.typ)
	values.AppendRows(c.values, live)
	c.values.Free()
	c.values, c.compactAt = values, max(leastCompacted, 2*values.Bytes())
}

// filled returns, as a batch for the groups into, the values of those groups in from that have one.
func (c *cells) filled(into, from []uint32) *Input {
	in := &Input{Rows: len(from), Groups: into}
	in.Args = []vector.Vector{&vector.Dict{Values: c.values, Codes: vector.Gather(nil, c.rows, from)}}
	mask := make([]uint8, len(from))
	for i, group := range from {
		mask[i] = uint8(min(c.rows[group], 1))
	}
	return in.where(mask)
}

package aggregate

import (
	"slices"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// Cells holds at most one value of any type for each group. Values are only ever
// appended; those that were replaced are dropped when they outweigh the rest.
type Cells struct {
	Account *memory.Account
	Type    *types.Type
	Values  vector.Builder // row 0 is the type's default
	Rows    []uint32       // of each group's value; 0 if it has none
	// compactAt is the size of values at which to drop the replaced ones.
	compactAt int
}

const leastCompacted = 64 << 10

// NewCells returns cells for no groups.
func NewCells(account *memory.Account, t *types.Type) Cells {
	values := vector.NewIn(account, t)
	values.Append(vector.Default(t))
	return Cells{Account: account, Type: t, Values: values, compactAt: leastCompacted}
}

func (c *Cells) Bytes() int { return 4*cap(c.Rows) + c.Values.Bytes() }

func (c *Cells) Resize(groups int) {
	if c.Rows = memory.Resized(c.Account, c.Rows, groups); groups == 0 && c.Values.Len() > 1 {
		c.Values.Reset()
		c.Values.Append(vector.Default(c.Type))
	}
}

func (c *Cells) Results(a *vector.Arena, groups []uint32) (vector.Vector, error) {
	return c.Get(a, groups), nil
}

func (c *Cells) Has(group uint32) bool { return c.Rows[group] != 0 }

func (c *Cells) Get(a *vector.Arena, groups []uint32) vector.Vector {
	return c.Values.Take(a, vector.Gather(a, c.Rows, groups))
}

// Set gives each of the rows of v to its group. The last of a group's rows stays.
func (c *Cells) Set(in *Input, v vector.Vector, rows []uint32) {
	if len(rows) == 0 {
		return
	}
	c.compact()
	base, kept := uint32(c.Values.Len()), vector.Alloc[uint32](in.Arena, len(rows))[:0]
	for _, row := range slices.Backward(rows) {
		if at := &c.Rows[in.Group(int(row))]; *at < base {
			*at, kept = base+uint32(len(kept)), append(kept, row)
		}
	}
	c.Values.AppendRows(v, kept)
}

// SetOne gives a row of v to a group.
func (c *Cells) SetOne(group uint32, v vector.Vector, row int) {
	c.compact()
	c.Rows[group] = uint32(c.Values.Len())
	c.Values.AppendRow(v, row)
}

func (c *Cells) compact() {
	if c.Values.Len() <= 2*len(c.Rows)+1 || c.Values.Bytes() < c.compactAt {
		return
	}
	live := []uint32{0}
	for group, row := range c.Rows {
		if row != 0 {
			c.Rows[group], live = uint32(len(live)), append(live, row)
		}
	}
	values := vector.NewIn(c.Account, c.Type)
	values.AppendRows(c.Values, live)
	c.Values.Free()
	c.Values, c.compactAt = values, max(leastCompacted, 2*values.Bytes())
}

// Filled returns, as a batch for the groups into, the values of those groups in from that have one.
func (c *Cells) Filled(into, from []uint32) *Input {
	in := &Input{Rows: len(from), Groups: into}
	in.Args = []vector.Vector{&vector.Dict{Values: c.Values, Codes: vector.Gather(nil, c.Rows, from)}}
	mask := make([]uint8, len(from))
	for i, group := range from {
		mask[i] = uint8(min(c.Rows[group], 1))
	}
	return in.Where(mask)
}

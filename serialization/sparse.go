package serialization

import (
	"github.com/mergetree/mergetree/internal/data/subcolumn"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// endOfRun marks a count of default rows that no value follows.
const endOfRun = 1 << 62

// sparse decodes a column that leaves out its zeros, empty strings or NULLs:
//
//	X.sparse.idx  varints, each a number of such rows and then one stored value, or no value
//	              if it has the bit endOfRun
//	              the streams of the type, without Nullable, with only the stored values
//
// Every granule ends with endOfRun, but merges leave it inside granules too.
// Forty rows with values in rows 5 and 9 are 5, 3, endOfRun+30.
type sparse struct {
	gaps     *stream
	values   node // nil for the subcolumn null
	nullable bool
	zero     vector.Vector
}

// canBeSparse is needed because ClickHouse also labels types that it never stores this way.
func (p place) canBeSparse(t *types.Type) bool {
	if t.Kind == types.KindNullable && p.versions.SparseNullable {
		t = t.Elem()
	}
	return t.CanBeNullable()
}

func (p place) sparse(t *types.Type, path *subcolumn.Path) node {
	n := &sparse{gaps: p.stream(".sparse.idx"), nullable: t.Kind == types.KindNullable}
	if path != nil && path.Step == subcolumn.Null {
		return n
	}
	zero := vector.New(path.TypeIn(t))
	zero.AppendZeros(1)
	if n.zero, p.kind = zero, (Kind{}); n.nullable {
		p, t, path = p.inside(), t.Elem(), rest(path)
	}
	n.values = p.node(t, path)
	return n
}

func (n *sparse) prefix() {}

func (n *sparse) decode(a *vector.Arena, rows int) vector.Vector {
	positions := takePositions(a, n.gaps.data(), rows)
	if n.values == nil {
		nulls := vector.Fill[uint8](a, 1, rows)
		for _, row := range positions {
			nulls[row] = 0
		}
		return vector.Of(nulls...)
	}
	values := n.values.decode(a, len(positions))
	if len(positions) == 0 {
		return &vector.Const{Value: n.zero, Rows: rows}
	}
	codes := vector.Zeros[uint32](a, rows)
	for i, row := range positions {
		codes[row] = uint32(i + 1)
	}
	if !n.nullable {
		return &vector.Dict{Values: concat(a, n.zero, values), Codes: codes, Sparse: positions}
	}
	return &vector.Dict{Values: firstIsNull(a, concat(a, n.zero.(*vector.Nullable).Values, values)), Codes: codes, Sparse: positions}
}

// takePositions returns the rows that have a stored value.
func takePositions(a *vector.Arena, c *cursor, rows int) []uint32 {
	c.upTo(uint64(rows), maxRows, "the number of rows")
	positions := vector.Alloc[uint32](a, min(rows, c.left()))
	stored, row := 0, 0
	for {
		// Most gaps are short, and take one byte.
		data, used := c.rest(), 0
		for ; used < len(data) && data[used] < 0x80 && row+int(data[used]) < rows; used++ {
			row += int(data[used]) + 1
			positions[stored+used] = uint32(row - 1)
		}
		stored, c.at = stored+used, c.at+used

		gap := c.varint()
		row += c.upTo(gap&^endOfRun, rows-row, "a run of default rows")
		switch {
		case gap&endOfRun != 0 && row == rows:
			return positions[:stored]
		case gap&endOfRun != 0:
		case row == rows:
			c.corrupt("there is a value after the last row")
		default:
			positions[stored] = uint32(row)
			stored, row = stored+1, row+1
		}
	}
}

// concat joins flat vectors of numbers or strings in the arena.
func concat(a *vector.Arena, vectors ...vector.Vector) vector.Vector {
	rows, size := 0, 0
	for _, v := range vectors {
		rows += v.Len()
		if s, ok := v.(*vector.Strings); ok {
			size += len(s.Data)
		}
	}
	if raw, ok := vectors[0].(vector.Raw); ok {
		data := vector.Alloc[byte](a, rows*raw.Width())[:0]
		for _, v := range vectors {
			data = append(data, v.(vector.Raw).Data()...)
		}
		return raw.FromData(data)
	}
	all := vector.NewStrings(a, rows, size+simd.Slack)
	for _, v := range vectors {
		all.Append(v)
	}
	return all
}

func firstIsNull(a *vector.Arena, values vector.Vector) vector.Vector {
	nulls := vector.Zeros[uint8](a, values.Len())
	if len(nulls) > 0 {
		nulls[0] = 1
	}
	return &vector.Nullable{Nulls: nulls, Values: values}
}

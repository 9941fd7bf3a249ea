package encode

import (
	"bytes"
	"cmp"
	"strconv"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/serialization"
)

// scalars writes values back to back.
type scalars struct {
	noPrefix
	out    *Stream
	typ    *types.Type
	values vector.Vector
}

func (e *scalars) Rows(from, to int) {
	raw, fixed := e.values.(vector.Raw)
	switch {
	case e.typ.Kind == types.KindNothing:
		filler{out: e.out}.Rows(from, to)
	case fixed && e.typ.Kind != types.KindIPv6 && e.typ.Kind != types.KindBFloat16: // which are stored otherwise
		e.out.Data = append(e.out.Data, raw.Data()[from*raw.Width():to*raw.Width()]...)
	default:
		for row := from; row < to; row++ {
			e.out.Data = serialization.AppendValue(e.out.Data, e.typ, e.values, row)
		}
	}
}

// filler writes a byte for each value of a type that has no content.
type filler struct {
	noPrefix
	out *Stream
}

func (e filler) Rows(from, to int) {
	e.out.Data = append(e.out.Data, bytes.Repeat([]byte{'0'}, to-from)...)
}

// nullable stores the type's default under each NULL unless told otherwise, since ClickHouse computes with what lies there.
func (p place) nullable(t *types.Type, v *vector.Nullable) Encoder {
	values, zero := vector.New(t.Elem()), vector.Default(t.Elem())
	for row, null := range v.Nulls {
		if null == 0 || p.keepsMasked {
			values.AppendRow(v.Values, row)
		} else {
			values.AppendRow(zero, 0)
		}
	}
	return sequence{p.under(".null").encoder(types.UInt8, vector.Of(v.Nulls...)), p.encoder(t.Elem(), values)}
}

type array struct {
	sizes      *Stream
	offsets    []int
	cumulative bool
	elems      Encoder
}

func (p place) array(elem *types.Type, v *vector.Array) Encoder {
	sizes := p.open(cmp.Or(p.outerSizes, p.name) + ".size" + strconv.Itoa(p.level))
	p.outerSizes = ""
	p.level++
	return &array{sizes, v.Offsets, p.cumulative, p.encoder(elem, v.Elems)}
}

func (e *array) Prefix() { e.elems.Prefix() }

func (e *array) Rows(from, to int) {
	for row := from; row < to; row++ {
		start := e.offsets[row]
		if e.cumulative {
			start = e.offsets[from]
		}
		e.sizes.uint64(e.offsets[row+1] - start)
	}
	e.elems.Rows(e.offsets[from], e.offsets[to])
}

func (p place) tuple(t *types.Type, v *vector.Tuple) Encoder {
	if len(t.Elems) == 0 {
		return filler{out: p.stream("")}
	}
	fields := make(sequence, len(t.Elems))
	for i, field := range t.Elems {
		name := strconv.Itoa(i + 1)
		if t.Names != nil {
			name = t.Names[i]
		}
		fields[i] = p.under(part.Escape("."+name)).encoder(field, v.Fields[i])
	}
	return fields
}

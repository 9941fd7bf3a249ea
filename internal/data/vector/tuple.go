package vector

// Tuple holds one vector for each field.
type Tuple struct {
	Fields []Vector
	Rows   int // a tuple may have no field to ask
}

// BatchRows is the size of the batches that operators make: small enough to stay in cache.
const BatchRows = 8192

// A Batch is some rows of several columns, which is what flows between operators.
type Batch struct {
	Columns []Vector
	Rows    int // a batch may have no column to ask
}

// Slice returns the rows from one up to another.
func (b Batch) Slice(a *Arena, from, to int) Batch {
	return Batch{mapAll(b.Columns, func(v Vector) Vector { return v.Slice(a, from, to) }), to - from}
}

// Take returns the given rows.
func (b Batch) Take(a *Arena, rows []uint32) Batch {
	return Batch{mapAll(b.Columns, func(v Vector) Vector { return v.Take(a, rows) }), len(rows)}
}

// Bytes returns the memory that the columns hold.
func (b Batch) Bytes() (total int) {
	for _, column := range b.Columns {
		total += column.Bytes()
	}
	return total
}

// mapAll passes over nil vectors, which stand for columns that are not needed or not read yet.
func mapAll(vectors []Vector, change func(Vector) Vector) []Vector {
	changed := make([]Vector, len(vectors))
	for i, v := range vectors {
		if v != nil {
			changed[i] = change(v)
		}
	}
	return changed
}

// Batch returns the fields as columns.
func (v *Tuple) Batch() Batch { return Batch{v.Fields, v.Rows} }

func (v *Tuple) Len() int   { return v.Rows }
func (v *Tuple) Bytes() int { return v.Batch().Bytes() }

func (v *Tuple) Reset() {
	for _, field := range v.Fields {
		field.(Builder).Reset()
	}
	v.Rows = 0
}

func (v *Tuple) Free() {
	for _, field := range v.Fields {
		field.(Builder).Free()
	}
}

func (v *Tuple) Slice(a *Arena, from, to int) Vector {
	return &Tuple{v.Batch().Slice(a, from, to).Columns, to - from}
}

func (v *Tuple) Take(a *Arena, rows []uint32) Vector {
	return &Tuple{v.Batch().Take(a, rows).Columns, len(rows)}
}

func (v *Tuple) Append(src Vector) {
	if appendEncoded(v, src) {
		return
	}
	from := src.(*Tuple)
	for i, field := range v.Fields {
		field.(Builder).Append(from.Fields[i])
	}
	v.Rows += from.Rows
}

func (v *Tuple) AppendRows(src Vector, rows []uint32) {
	src, rows = locateRows(src, rows)
	for i, field := range v.Fields {
		field.(Builder).AppendRows(src.(*Tuple).Fields[i], rows)
	}
	v.Rows += len(rows)
}

func (v *Tuple) AppendRow(src Vector, row int) {
	src, row = Locate(src, row)
	for i, field := range v.Fields {
		field.(Builder).AppendRow(src.(*Tuple).Fields[i], row)
	}
	v.Rows++
}

func (v *Tuple) AppendZeros(n int) {
	for _, field := range v.Fields {
		field.(Builder).AppendZeros(n)
	}
	v.Rows += n
}

func (v *Tuple) compare(i int, other Vector, j int, nulls NullOrder) int {
	for k, right := range other.(*Tuple).Fields {
		if order := Compare(v.Fields[k], i, right, j, nulls); order != 0 {
			return order
		}
	}
	return 0
}

func (v *Tuple) appendKey(key []byte, i int) []byte {
	for _, field := range v.Fields {
		key = AppendKey(key, field, i)
	}
	return key
}

package vector

// Size returns about the bytes that a flat copy of v would take. Unlike Bytes it leaves out
// spare capacity, and counts a Const or Dict as if it were expanded.
func Size(v Vector) (size int) {
	switch v := v.(type) {
	case Raw:
		return v.Len() * v.Width()
	case *Strings:
		return 8*v.Len() + len(v.Data)
	case *Nullable:
		return v.Len() + Size(v.Values)
	case *Array:
		return 8*v.Len() + Size(v.Elems)
	case *Const:
		return v.Rows * Size(v.Value)
	case *Dict:
		return v.Len() * rowSize(v.Values)
	case *Tuple:
		return v.Batch().Size()
	case *Variant:
		for _, member := range v.Members {
			size += rowSize(member)
		}
		return (6 + size/max(len(v.Members), 1)) * v.Len()
	}
	return 0
}

func rowSize(v Vector) int { return Size(v) / max(v.Len(), 1) }

// Size returns the Size of all columns.
func (b Batch) Size() (size int) {
	for _, column := range b.Columns {
		size += Size(column)
	}
	return size
}

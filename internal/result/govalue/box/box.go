// Package box hands a column's values to database/sql as interfaces without allocating for each.
//
// A Column has its values in one block on the heap that is never written again, and its
// interfaces point into that block. So they stay valid for ever, and one that is kept pins the
// block. With -tags purego each value is boxed in the ordinary way.
package box

// plain is the portable twin of Column.
type plain []any

func plainValues[T any](values []T) plain {
	boxed := make(plain, len(values))
	for i, value := range values {
		boxed[i] = value
	}
	return boxed
}

func plainStrings(offsets []int, data []byte, rows []uint32) plain {
	all, boxed := string(data), make(plain, len(offsets)-1)
	for i := range boxed {
		boxed[i] = all[offsets[i]:offsets[i+1]]
	}
	if rows == nil {
		return boxed
	}
	chosen := make(plain, len(rows))
	for i, row := range rows {
		chosen[i] = boxed[row]
	}
	return chosen
}

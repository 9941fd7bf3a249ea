package sorting

import "github.com/mergetree/mergetree/internal/data/vector"

// Excludes reports whether no row is wanted any more that is at or after row i of keys,
// which are values of the order's first few keys.
func (t *Threshold) Excludes(keys []vector.Vector, i int) bool {
	row := t.row.Load()
	if row == nil {
		return false
	}
	for k, values := range keys {
		key := t.order[k]
		if order := key.compare(values, i, (*row)[key.Column], 0); order != 0 {
			return order > 0
		}
	}
	return len(keys) == len(t.order)
}

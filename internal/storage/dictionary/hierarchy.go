package dictionary

import (
	"slices"

	"github.com/mergetree/mergetree/internal/data/vector"
)

// maxAncestors is where ClickHouse stops following parents.
const maxAncestors = 1000

// A Hierarchy follows the attribute that holds each key's parent. One goroutine uses it at a time.
type Hierarchy struct {
	data    *Data
	arena   *vector.Arena
	keys    []uint64
	parents []uint64
	nulls   []uint8
}

// Hierarchy returns that of a dictionary whose Parent is set. Its key and that attribute are of 64 bits.
func (d *Data) Hierarchy(a *vector.Arena) *Hierarchy {
	parents, nulls := vector.SplitNulls(a, d.columns[d.Parent])
	return &Hierarchy{d, a, vector.Values[uint64](a, d.columns[d.Key[0]]), vector.Values[uint64](a, parents), nulls}
}

func (h *Hierarchy) rowOf(key uint64) uint32 {
	defer h.arena.Rewind(h.arena.Mark())
	return h.data.Find(h.arena, []vector.Vector{vector.Of(key)}, 1)[0]
}

// isRoot reports whether a row's parent is NULL, or the attribute's default.
func (h *Hierarchy) isRoot(row uint32) bool {
	missing := h.data.Missing
	if h.nulls != nil && (h.nulls[row] != 0 || h.nulls[missing] != 0) {
		return h.nulls[row] != 0
	}
	return h.parents[row] == h.parents[missing]
}

// AppendAncestors appends a key, its parent and so on, or nothing for a key that is not there.
func (h *Hierarchy) AppendAncestors(list []uint64, key uint64) []uint64 {
	start, row := len(list), h.rowOf(key)
	if row == h.data.Missing {
		return list
	}
	list = append(list, key)
	for row != h.data.Missing && !h.isRoot(row) && len(list)-start < maxAncestors && !slices.Contains(list[start:], h.parents[row]) {
		list, row = append(list, h.parents[row]), h.rowOf(h.parents[row])
	}
	return list
}

func (h *Hierarchy) children(key uint64) (keys []uint64) {
	var parent vector.Vector = vector.Of(key)
	if h.nulls != nil {
		parent = &vector.Nullable{Nulls: []uint8{0}, Values: parent}
	}
	for _, row := range h.data.RowsWith(h.data.Parent, parent, 0) {
		keys = append(keys, h.keys[row])
	}
	return keys
}

// AppendDescendants appends the keys that are some levels below a key, or with 0 those of all levels.
func (h *Hierarchy) AppendDescendants(list []uint64, key, level uint64) []uint64 {
	type visit struct{ key, depth uint64 }
	for stack := []visit{{key, 0}}; len(stack) > 0; {
		parent := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		for _, child := range h.children(parent.key) {
			depth := parent.depth + 1
			if level == 0 || depth == level {
				list = append(list, child)
			}
			if depth != level && child != key { // with one parent for each key, any cycle leads back to the first
				stack = append(stack, visit{child, depth})
			}
		}
	}
	return list
}

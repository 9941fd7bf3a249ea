package join

import (
	"hash/maphash"
	"math/bits"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/kernel/view"
)

// A keyBatch is the keys of some rows.
type keyBatch struct {
	columns []keyColumn
	// unmatchable, unless nil, marks the rows that have a NULL where that equals nothing.
	unmatchable []uint8
	rows        int
}

type keyColumn struct {
	values vector.Vector // not Nullable
	nulls  []uint8       // nil unless the column has a NULL, and that equals NULL
}

// newKeyBatch takes a column for each of nullSafe. Any further ones only make a row unmatchable by a NULL.
func newKeyBatch(a *vector.Arena, batch vector.Batch, nullSafe []bool) keyBatch {
	keys := keyBatch{columns: make([]keyColumn, len(nullSafe)), rows: batch.Rows}
	for i, column := range batch.Columns {
		values, nulls := vector.SplitNulls(a, column)
		if i < len(nullSafe) {
			keys.columns[i].values = values
		}
		switch {
		case simd.Count(nulls) == 0:
		case i < len(nullSafe) && nullSafe[i]:
			keys.columns[i].nulls = nulls
		case keys.unmatchable == nil:
			keys.unmatchable = nulls
		default:
			either := vector.Alloc[uint8](a, batch.Rows)
			simd.Or(either, keys.unmatchable, nulls)
			keys.unmatchable = either
		}
	}
	return keys
}

// setWhere sets the values at the rows that are true in a mask, which may be nil.
func setWhere[T any](a *vector.Arena, values []T, mask []uint8, value T) {
	for _, row := range vector.Select(a, mask) {
		values[row] = value
	}
}

// The fractions of the golden ratio and of e.
const goldenRatio, euler = 0x9e3779b97f4a7c15, 0xb7e151628aed2a6b

func mix(word uint64) uint64 {
	hi, lo := bits.Mul64(word^goldenRatio, word^euler)
	return hi ^ lo
}

// hash sets a hash for each row. Without a seed it is quick, but some keys may always collide.
func (k keyBatch) hash(a *vector.Arena, hashes []uint64, seed *maphash.Seed) {
	defer a.Rewind(a.Mark())
	clear(hashes)
	for _, column := range k.columns {
		more := hashValues(a, column.values, seed)
		setWhere(a, more, column.nulls, goldenRatio)
		for i, hash := range more[:len(hashes)] {
			hashes[i] = bits.RotateLeft64(hashes[i], 23)*goldenRatio + hash
		}
	}
}

func hashValues(a *vector.Arena, v vector.Vector, seed *maphash.Seed) []uint64 {
	if dict, ok := v.(*vector.Dict); ok && dict.Values.Len() < dict.Len() {
		return vector.Spread(a, dict, hashValues(a, dict.Values, seed))
	}
	v = vector.Unwrap(a, v)
	hashes := vector.Alloc[uint64](a, v.Len())
	texts, isText := v.(*vector.Strings)
	raw, isRaw := v.(vector.Raw)
	switch {
	case seed == nil && isText:
		simd.HashStrings(hashes, texts.Offsets, texts.Data)
	case seed == nil && isRaw:
		hashNumbers(hashes, raw)
	default:
		var key []byte
		for i := range hashes {
			if key = vector.AppendKey(key[:0], v, i); seed == nil {
				hashes[i] = simd.Hash(key)
			} else {
				hashes[i] = maphash.Bytes(*seed, key)
			}
		}
	}
	return hashes
}

func hashNumbers(hashes []uint64, v vector.Raw) {
	switch data, width := v.Data(), v.Width(); width {
	case 1:
		hashWords(hashes, data, 1)
	case 2:
		hashWords(hashes, view.Values[uint16](data), 1)
	case 4:
		hashWords(hashes, view.Values[uint32](data), 1)
	default:
		hashWords(hashes, view.Values[uint64](data), width/8)
	}
}

// hashWords hashes values of stride words each.
func hashWords[T vector.Unsigned](hashes []uint64, words []T, stride int) {
	clear(hashes)
	for k := range stride {
		for i := range hashes {
			hashes[i] = mix(hashes[i] ^ uint64(words[i*stride+k]))
		}
	}
}

// unequal returns the mask of the pairs whose keys differ. The left rows are k's.
func (k keyBatch) unequal(a *vector.Arena, right keyBatch, rows pairs) []uint8 {
	mask, differs := vector.Zeros[uint8](a, len(rows.left)), vector.Alloc[uint8](a, len(rows.left))
	for i, x := range k.columns {
		y := right.columns[i]
		if compareValues(a, differs, x.values, y.values, rows); x.nulls != nil || y.nulls != nil {
			for at := range differs {
				xNull, yNull := x.nulls != nil && x.nulls[rows.left[at]] != 0, y.nulls != nil && y.nulls[rows.right[at]] != 0
				if xNull || yNull {
					differs[at] = flag(xNull != yNull)
				}
			}
		}
		simd.Or(mask, mask, differs)
	}
	return mask
}

// compareValues marks the pairs whose values have different bits. The right ones are flat.
func compareValues(a *vector.Arena, differs []uint8, left, right vector.Vector, rows pairs) {
	switch x := left.(type) {
	case *vector.Const:
		compareValues(a, differs, x.Value, right, pairs{vector.Zeros[uint32](a, len(differs)), rows.right})
	case *vector.Dict:
		compareValues(a, differs, x.Values, right, pairs{vector.Gather(a, x.Codes, rows.left), rows.right})
	case *vector.Strings:
		y := right.Take(a, rows.right).(*vector.Strings) // which overlaps the cache misses
		for i, row := range rows.left {
			differs[i] = flag(string(x.At(int(row))) != string(y.At(i)))
		}
	case vector.Raw:
		xs, ys, width := x.Data(), right.Take(a, rows.right).(vector.Raw).Data(), x.Width()
		for i, row := range rows.left {
			differs[i] = flag(string(xs[int(row)*width:][:width]) != string(ys[i*width:][:width]))
		}
	default:
		var xKey, yKey []byte
		for i, row := range rows.left {
			xKey, yKey = vector.AppendKey(xKey[:0], left, int(row)), vector.AppendKey(yKey[:0], right, int(rows.right[i]))
			differs[i] = flag(string(xKey) != string(yKey))
		}
	}
}

func flag(b bool) uint8 {
	if b {
		return 1
	}
	return 0
}

//go:build !amd64 || purego

package hashtable

func (t *Table) guessFast([]uint64, []uint32, *[run]uint8) (wrongs int, done bool) { return 0, false }

func (t *Table) guessBytesFast(*Packed, []uint32, *[run]uint8) (wrongs int, done bool) {
	return 0, false
}

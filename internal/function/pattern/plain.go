package pattern

import (
	"bytes"
	"encoding/binary"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// Plain is the Pattern of a text with no wildcard inside it.
type Plain struct {
	Text           []byte // lowered by Case
	AtStart, AtEnd bool   // where it must occur
	Case           Case
}

// Match reports whether s matches.
func (p *Plain) Match(s []byte) bool {
	if p.Case != ExactCase {
		s = p.Case.Lower(nil, &vector.Strings{Offsets: []int{0, len(s)}, Data: s}).Data
	}
	switch {
	case p.AtStart && p.AtEnd:
		return bytes.Equal(s, p.Text)
	case p.AtStart:
		return bytes.HasPrefix(s, p.Text)
	case p.AtEnd:
		return bytes.HasSuffix(s, p.Text)
	}
	return bytes.Contains(s, p.Text)
}

// Mark sets mask[i] to whether row i matches.
func (p *Plain) Mark(a *vector.Arena, mask []uint8, column *vector.Strings) {
	defer a.Rewind(a.Mark())
	if p.Case == UnicodeCase && len(p.Text) > 0 && len(mask) >= fewestSieved {
		p.markCandidates(a, mask, column)
	} else {
		p.markAll(a, mask, column)
	}
}

// fewestSieved is the number of rows that repays working out the spellings of a text.
const fewestSieved = 256

// markCandidates lowers only the rows in which some bytes could be the start of the text in another case.
func (p *Plain) markCandidates(a *vector.Arena, mask []uint8, column *vector.Strings) {
	const mostBytes = 8
	sets := spellings(p.Text)
	sets = sets[:min(len(sets), mostBytes)]
	rows, ends := vector.Alloc[uint32](a, len(mask))[:0], column.Offsets[1:]
	for row, at := 0, 0; row < len(ends); row, at = row+1, ends[row] {
		if at += simd.IndexSequence(sets, column.Data[at:]); at+len(sets) > len(column.Data) {
			break
		}
		for ends[row] <= at {
			row++
		}
		rows = append(rows, uint32(row))
	}
	found := vector.Alloc[uint8](a, len(rows))
	p.markAll(a, found, column.Take(a, rows).(*vector.Strings))
	clear(mask)
	for i, row := range rows {
		mask[row] = found[i]
	}
}

func (p *Plain) markAll(a *vector.Arena, mask []uint8, column *vector.Strings) {
	column = p.Case.Lower(a, column)
	if p.AtStart && p.AtEnd || len(p.Text) > 0 && (p.AtStart || p.AtEnd) {
		p.markAnchored(mask, column)
	} else {
		simd.Contains(mask, column.Offsets, column.Data, p.Text)
	}
}

// markAnchored compares a word at the text's end first, since starts such as "https://" are common.
func (p *Plain) markAnchored(mask []uint8, column *vector.Strings) {
	var padded [8]byte
	size, skipped := len(p.Text), max(len(p.Text)-8, 0)
	significant := uint64(1)<<(8*copy(padded[:], p.Text[skipped:])) - 1
	word, longest := binary.LittleEndian.Uint64(padded[:]), unbounded
	if p.AtStart && p.AtEnd {
		longest = size
	}
	start, data := 0, column.Data
	for row, end := range column.Offsets[1:][:len(mask)] {
		at, length := start, end-start
		if start = end; p.AtEnd {
			at = end - size
		}
		var found uint8
		switch {
		case length < size || length > longest:
		case at+skipped+8 > len(data):
			if bytes.HasPrefix(data[at:], p.Text) {
				found = 1
			}
		case skipped == 0:
			if binary.LittleEndian.Uint64(data[at:])&significant == word {
				found = 1
			}
		case binary.LittleEndian.Uint64(data[at+skipped:]) == word && bytes.HasPrefix(data[at:], p.Text):
			found = 1
		}
		mask[row] = found
	}
}

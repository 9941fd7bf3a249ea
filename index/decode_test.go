package index

import (
	"encoding/hex"
	"slices"
	"testing"

	"github.com/mergetree/mergetree/internal/data/types"
)

// termBlock is a block of a text index that ClickHouse wrote, with the terms all, few, fewer and some.
func termBlock() []byte {
	entries, _ := hex.DecodeString("04ac020000ab02" + "0303000102" + "0509100008" + "0414190013")
	return append([]byte("\x01\x04\x03all\x00\x03few\x03\x02er\x00\x04some"), entries...)
}

func TestFindTerm(t *testing.T) {
	for term, want := range map[string]termEntry{
		"all":   {flags: 4, count: 300, offsets: []uint64{0}},
		"few":   {flags: 3, count: 3, rows: []uint32{0, 1, 2}},
		"fewer": {flags: 5, count: 9, offsets: []uint64{16}},
		"fewe":  {},
	} {
		got, ok := findTerm(termBlock(), term)
		if !ok || got.flags != want.flags || got.count != want.count || !slices.Equal(got.rows, want.rows) || !slices.Equal(got.offsets, want.offsets) {
			t.Errorf("%s = %+v, %v, want %+v", term, got, ok, want)
		}
	}
}

func TestShapeOf(t *testing.T) {
	for rate, want := range map[float64][2]int{0.025: {8, 4}, 0.01: {10, 5}, 0.001: {15, 7}, 0.5: {2, 2}, 1e-9: {19, 13}} {
		if shape := shapeOf(rate); [2]int{shape.bits, shape.hashes} != want {
			t.Errorf("rate %v has %+v, want %v", rate, shape, want)
		}
	}
}

func FuzzDecoders(f *testing.F) {
	f.Add(termBlock())
	f.Add([]byte("\x03\x00\x00\x00\x00\x00\x00\x00\x00\x01\x02\x00\x01a\x01b"))
	f.Add([]byte("\x01\x11\x03\x05\x02\x00\x00\x00\x00\x01\x00\x00\x00\x03\x00\x00\x00\x00\x00\x00\x00"))
	list := []*types.Type{types.UInt8, types.String}
	f.Fuzz(func(t *testing.T, data []byte) {
		findTerm(data, "few")
		if header := decodeHeader(data); header != nil && len(header.offsets) != len(header.firstTerms) {
			t.Errorf("the header is %+v", header)
		}
		for _, flags := range []uint64{0, plainRows, packedRows} {
			decodePostings(data, termEntry{flags: flags, count: 9})
		}
		if sets, _ := decodeSets(data, list, 1); sets != nil && sets.batch.Columns[1].Len() != sets.starts[1] {
			t.Errorf("%d values for %d rows", sets.batch.Columns[1].Len(), sets.starts[1])
		}
		if block, _ := decodeFilters(data, 2, 2, (*cursor).varint); block != nil && len(block.bits) != 4 {
			t.Errorf("%d filters, want 4", len(block.bits))
		}
	})
}

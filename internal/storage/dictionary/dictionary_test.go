package dictionary

import (
	"cmp"
	"encoding/binary"
	"math/rand/v2"
	"net/netip"
	"slices"
	"testing"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/wide"
)

func build(t *testing.T, d *Definition, columns ...vector.Vector) *Data {
	for i := range d.Columns {
		d.Columns[i].Default = vector.Default(d.Columns[i].Type)
	}
	budget := memory.NewBudget(nil, "", 0)
	b := NewBuilder(d, budget)
	if err := b.Add(nil, vector.Batch{Columns: columns, Rows: columns[0].Len()}); err != nil {
		t.Fatal(err)
	}
	data, err := b.Finish()
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestTheLongestNetworkIsFound(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	address := func() netip.Addr {
		return netip.AddrFrom4([4]byte{byte(random.IntN(4) * 85), 0, 0, byte(random.IntN(256))})
	}
	for range 50 {
		prefixes, texts := make([]netip.Prefix, 30), vector.OfStrings()
		for i := range prefixes {
			prefixes[i] = netip.PrefixFrom(address(), random.IntN(33))
			texts.AddString(prefixes[i].String())
		}
		data := build(t, &Definition{Layout: IPTrie, Columns: []Column{{Type: types.String}}, Key: []int{0}}, texts)
		for range 100 {
			sought, want, longest := address(), data.Missing, -1
			for row, prefix := range prefixes {
				if prefix.Contains(sought) && prefix.Bits() > longest {
					want, longest = uint32(row), prefix.Bits()
				}
			}
			key := wide.Uint128{0xffff<<32 | uint64(binary.BigEndian.Uint32(sought.AsSlice()))}
			if got := data.Find(nil, []vector.Vector{vector.Of(key)}, 1)[0]; got != want {
				t.Fatalf("%s among %v: row %d, not %d", sought, prefixes, got, want)
			}
		}
	}
}

func TestTheLeastOrGreatestRangeIsFound(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	const rows = 20
	values := func(below int) []uint8 {
		list := make([]uint8, rows)
		for i := range list {
			list[i] = uint8(random.IntN(below))
		}
		return list
	}
	bounds := func(list []uint8) vector.Vector {
		return &vector.Nullable{Nulls: make([]uint8, rows), Values: vector.Of(list...)}
	}
	for round := range 200 {
		keys, lows, highs, direction := values(3), values(10), values(10), 1-2*(round%2)
		d := &Definition{Layout: Ranged, Columns: slices.Repeat([]Column{{Type: types.UInt8}}, 3), Key: []int{0}, Low: 1, High: 2, TakeLast: direction < 0}
		data := build(t, d, vector.Of(keys...), bounds(lows), bounds(highs))
		sought, points := values(4), values(11)
		for i, got := range data.Find(nil, []vector.Vector{vector.Of(sought...), vector.Of(points...)}, rows) {
			want := data.Missing
			for row := range data.Missing {
				if keys[row] == sought[i] && lows[row] <= points[i] && points[i] <= highs[row] &&
					(want == data.Missing || direction*cmp.Or(cmp.Compare(lows[row], lows[want]), cmp.Compare(highs[row], highs[want])) < 0) {
					want = row
				}
			}
			if got != want {
				t.Fatalf("round %d, key %d at %d: row %d, not %d", round, sought[i], points[i], got, want)
			}
		}
	}
}

package vector_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"testing"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/testkit/vectortest"
)

func TestBuildersGrowWithinTheirBudget(t *testing.T) {
	const limit = 4 << 20
	random := rand.New(rand.NewPCG(5, 6))
	for _, typ := range vectortest.Types(t, "Int64", "String", "Nullable(String)", "Map(String, Array(UInt8))", "Variant(String, UInt8)") {
		account := &memory.Account{Budget: memory.NewBudget(nil, "limit", limit)}
		got, want := vector.NewIn(account, typ), vector.New(typ)
		for got.Bytes() < limit/4 {
			source := vectortest.Random(random, typ, 3000, 50)
			for _, builder := range []vector.Builder{got, want} {
				builder.Append(source)
				builder.AppendRows(source, []uint32{7, 2})
				builder.AppendRow(source, 9)
				builder.AppendZeros(2)
			}
		}
		for i := range want.Len() {
			if key(got, i) != key(want, i) {
				t.Fatalf("%s: row %d differs", typ, i)
			}
		}
		if got.Free(); account.Budget.Room() != limit {
			t.Errorf("%s: %d bytes are left after Free", typ, account.Budget.Room())
		}
		endless := vector.NewIn(account, typ)
		err := errs.Guard(func() error {
			for endless.Bytes() <= limit {
				endless.Append(want)
			}
			return nil
		})
		if account.Close(); !errors.Is(err, errs.ErrLimit) {
			t.Errorf("%s: got %v, want ErrLimit", typ, err)
		}
	}
}

func TestStringsThatOutgrowTheArenaAreStillCounted(t *testing.T) {
	const limit = 16 << 20
	a := vector.NewArena(memory.NewBudget(nil, "limit", limit))
	defer a.Close()
	fill := func(rows int) error {
		defer a.Rewind(a.Mark())
		v := vector.NewStrings(a, rows, 0)
		for row := range rows {
			v.Data = append(v.Data, bytes.Repeat([]byte{byte(row)}, 1000)...)
			v.EndRow()
		}
		a.Clone(types.String, v)
		for row := range rows {
			if bytes.Count(v.At(row), []byte{byte(row)}) != 1000 {
				t.Fatalf("row %d changed", row)
			}
		}
		return nil
	}
	for _, rows := range []int{3000, 20_000, 3000, 3000, 3000} {
		if err := errs.Guard(func() error { return fill(rows) }); errors.Is(err, errs.ErrLimit) != (1000*rows > limit) {
			t.Errorf("%d rows: got %v", rows, err)
		}
	}
}

package memory

import (
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"testing"

	"github.com/mergetree/mergetree/internal/base/errs"
)

func TestGrowthIsReservedFirst(t *testing.T) {
	const limit = 24 << 20
	budget := NewBudget(nil, "limit", limit)
	defer budget.Close()
	account := &Account{Budget: budget}
	var values []uint64
	err := errs.Guard(func() error {
		for {
			values = append(Grow(account, values, 1), uint64(len(values)))
		}
	})
	if bytes := 8 * len(values); !errors.Is(err, errs.ErrLimit) || bytes < limit/2 || budget.Peak() > limit {
		t.Fatalf("got %v at %d bytes, after a peak of %d", err, bytes, budget.Peak())
	}
	for i, value := range values {
		if value != uint64(i) {
			t.Fatalf("value %d is %d", i, value)
		}
	}
}

func TestSlicesKeepTheirValuesAndAreAllGivenBack(t *testing.T) {
	type odd struct {
		_     [2]uint64
		count uint32
	}
	server := NewServerBudget(0, 0)
	defer server.Close()
	query, random := NewBudget(server, "", 0), rand.New(rand.NewPCG(1, 2))
	accounts := []*Account{{Budget: query}, {Budget: query}}
	var got, want [8][]odd
	var owner [8]int
	for step := range 600 {
		i, n := random.IntN(len(got)), random.IntN(1<<random.IntN(16))
		account := accounts[owner[i]]
		switch random.IntN(4) {
		case 0:
			Free(account, got[i])
			got[i], want[i] = Make[odd](account, n), make([]odd, n)
		case 1:
			owner[i] = 1 - owner[i]
			Move(accounts[owner[i]], account, got[i])
		default:
			got[i], want[i] = Resized(account, got[i], n), append(want[i], make([]odd, n)...)[:n]
		}
		if !slices.Equal(got[i], want[i]) {
			t.Fatalf("step %d changed the values", step)
		}
		for k := range got[i] {
			got[i][k].count, want[i][k].count = uint32(step), uint32(step)
		}
	}
	accounts[0].Close() // the budget closes the other
	if query.Close(); server.used.Load() != 0 {
		t.Errorf("%d bytes are still in use", server.used.Load())
	}
}

func TestPointersStayWhereTheCollectorSeesThem(t *testing.T) {
	account := &Account{Budget: NewBudget(nil, "", 0)}
	defer account.Close()
	values := Make[struct{ names [1]string }](account, LeastBlock)
	for i := range values {
		values[i].names[0] = strconv.Itoa(i)
	}
	if runtime.GC(); len(account.blocks) > 0 || account.Budget.Peak() < 16*LeastBlock || values[1000].names[0] != "1000" {
		t.Errorf("%d blocks and %d bytes", len(account.blocks), account.Budget.Peak())
	}
}

func TestResizeDoesNotCountSlicesTwice(t *testing.T) {
	account := &Account{Budget: NewBudget(nil, "", 0)}
	defer account.Close()
	Make[uint64](account, 1<<17)
	if err := account.Resize(3 << 20); err != nil || account.Budget.Peak() != 3<<20 {
		t.Errorf("got %v and a peak of %d", err, account.Budget.Peak())
	}
}

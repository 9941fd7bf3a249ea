package memory

import (
	"cmp"
	"errors"
	"strings"
	"testing"

	"github.com/mergetree/mergetree/internal/base/errs"
)

func TestBudgetsNest(t *testing.T) {
	whole := NewBudget(nil, "whole", 100)
	first, second := NewBudget(whole, "own", 80), NewBudget(whole, "own", 80)
	if err := first.Reserve(70); err != nil || !second.Tight() {
		t.Fatalf("got %v and tight = %v", err, second.Tight())
	}
	for budget, name := range map[*Budget]string{first: "own", second: "whole"} {
		if err := budget.Reserve(40); !errors.Is(err, errs.ErrLimit) || !strings.Contains(err.Error(), name) {
			t.Errorf("got %v, want ErrLimit naming %s", err, name)
		}
	}
	first.Close()
	if err := second.Reserve(80); err != nil || first.Peak() != 70 {
		t.Errorf("after Close: got %v and a peak of %d", err, first.Peak())
	}
}

func TestTheHeapCountsTwiceAgainstTheServerLimit(t *testing.T) {
	server := NewServerBudget(1000, 100)
	query := NewBudget(server, "own", 500)
	if err := query.Reserve(450); err != nil || query.Peak() != 450 {
		t.Fatalf("got %v and a peak of %d", err, query.Peak())
	}
	if err := query.Reserve(1); !errors.Is(err, errs.ErrLimit) || !strings.Contains(err.Error(), "max_server_memory_usage is 1000") {
		t.Errorf("got %v, want the server's limit", err)
	}
	if query.Close(); server.used.Load() != 100 {
		t.Errorf("%d bytes are in use after Close", server.used.Load())
	}
}

func TestIdleBlocksCountAgainstEveryLimit(t *testing.T) {
	server := NewServerBudget(64<<20, 0)
	for _, limit := range []int64{0, 16 << 20} {
		query := NewBudget(server, "own", limit)
		account := &Account{Budget: query}
		for size := 1 << 20; size <= 14<<20; size += 1 << 20 {
			Free(account, Make[byte](account, size))
			if held := server.idle.Bytes(); held == 0 || held > cmp.Or(limit, 64<<20) {
				t.Fatalf("%d bytes are idle under a query limit of %d", held, limit)
			}
		}
		query.Close()
	}
	if server.Close(); server.idle.Bytes() != 0 {
		t.Errorf("%d bytes are idle after Close", server.idle.Bytes())
	}
}

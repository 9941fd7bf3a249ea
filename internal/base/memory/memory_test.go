package memory

import (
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

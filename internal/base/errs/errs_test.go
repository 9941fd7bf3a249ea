package errs

import (
	"errors"
	"strings"
	"testing"
)

func TestUnknownSuggestsTheNearestName(t *testing.T) {
	known := []string{"orders", "order_items", "users", "b"}
	for name, want := range map[string]string{
		"ordres":   `unknown table "ordres"; did you mean "orders"?`,
		"USERS":    `unknown table "USERS"; did you mean "users"?`,
		"invoices": `unknown table "invoices"`,
		"a":        `unknown table "a"`,
	} {
		if got := Unknown("table", name, known).Error(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestGuardTurnsPanicsIntoErrors(t *testing.T) {
	err := Guard(func() error { panic("boom") })
	if err == nil || !strings.HasPrefix(err.Error(), "internal error: boom") {
		t.Errorf("got %v, want an internal error", err)
	}
	limit := Limit("too much")
	if err := Guard(func() error { panic(limit) }); !errors.Is(err, limit) {
		t.Errorf("got %v, want %v", err, limit)
	}
}

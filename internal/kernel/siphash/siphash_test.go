package siphash

import (
	"fmt"
	"strings"
	"testing"
)

// The sums are ClickHouse's.
func TestSums(t *testing.T) {
	for text, want := range map[string]string{
		"a":                      "1fa2c35cbbcd93388960cb3c765e3171",
		strings.Repeat("y", 128): "dac8ed159f3bd27318c038f1efa76bf5",
	} {
		low, high := Sum128([]byte(text))
		if got := fmt.Sprintf("%016x%016x", high, low); got != want {
			t.Errorf("Sum128(%q) = %s, want %s", text, got, want)
		}
	}
	if got := Sum64(nil); got != 2202906307356721367 {
		t.Errorf("Sum64 of nothing = %d", got)
	}
}

package terminal

import (
	"fmt"
	"strings"
	"testing"
)

func TestPrintable(t *testing.T) {
	if got, want := Printable("é\x1b\r\t\x7f\u009b\u202e\x9b\n"), "é␛␍␉␡\\u009b\\u202e\ufffd\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestStatusGivesWay(t *testing.T) {
	var screen strings.Builder
	c := New(&screen, &screen)
	c.Out.Width = func() int { return 5 }
	c.Err.Width = c.Out.Width
	c.Status("working")
	fmt.Fprintln(c.Out, "row")
	if want := "\rwork\r\r    \rrow\n"; screen.String() != want {
		t.Errorf("got %q, want %q", &screen, want)
	}
}

func TestBar(t *testing.T) {
	for share, want := range map[float64]string{0: "    ", 0.375: "█▌  ", 2: "████"} {
		if got := Bar(share, 4); got != want {
			t.Errorf("%v: got %q", share, got)
		}
	}
}

//go:build unix

package errs

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func TestOnlyAFaultInAMappedFileIsDamage(t *testing.T) {
	page := os.Getpagesize()
	data, err := unix.Mmap(-1, 0, 3*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = unix.Munmap(data) })
	expect := func(at int, damage bool) {
		t.Helper()
		err := Guard(func() error { return fmt.Errorf("read %d", data[at]) })
		if errors.Is(err, ErrCorrupt) != damage || strings.HasPrefix(err.Error(), "internal error: a memory fault") == damage {
			t.Errorf("byte %d: got %.100v", at, err)
		}
	}
	forget := TrackMapping(data[page : 2*page])
	expect(page-1, false)
	expect(page, true)
	expect(2*page-1, true)
	expect(2*page, false)
	forget()
	expect(page, false)
}

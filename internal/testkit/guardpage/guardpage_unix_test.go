//go:build unix

package guardpage

import (
	"errors"
	"testing"
	"unsafe"

	"github.com/mergetree/mergetree/internal/base/errs"
)

func TestStrayWritesFault(t *testing.T) {
	arena := New(t, 100)
	write := func(b []byte, at int) error {
		return errs.Guard(func() error {
			*(*byte)(unsafe.Add(unsafe.Pointer(&b[0]), at)) = 1
			return nil
		})
	}
	last, first := AtEnd(arena, []byte("abc")), AtStart(arena, []byte("abc"))
	if err := errors.Join(write(last, 2), write(first, 0)); err != nil {
		t.Errorf("inside: %v", err)
	}
	if write(last, 3) == nil || write(first, -1) == nil {
		t.Error("a write outside the buffer did not fault")
	}
}

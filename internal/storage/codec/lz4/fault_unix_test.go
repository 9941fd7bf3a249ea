//go:build unix

package lz4

import (
	"errors"
	"math/rand/v2"
	"testing"
	"unsafe"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/testkit/guardpage"
)

// A mapped file that shrinks faults anywhere in a kernel, also inside its subroutines.
func TestFaultInTheSourceIsRecoverable(t *testing.T) {
	rng, arena := rand.New(rand.NewPCG(7, 8)), guardpage.New(t, checkedSize)
	for range 200 {
		b := randomBlock(rng)
		if len(b.Src) < 1000 {
			continue
		}
		b.Src = unsafe.Slice(&guardpage.AtEnd(arena, b.Src[:len(b.Src)-500])[0], len(b.Src))
		forget := errs.TrackMapping(b.Src)
		for _, d := range kernels() {
			err := errs.Guard(func() error {
				d.decode([]Block{b})
				return nil
			})
			if !errors.Is(err, errs.ErrCorrupt) {
				t.Fatalf("%s: %v", d.name, err)
			}
		}
		forget()
	}
}

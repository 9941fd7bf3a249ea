package frame

import (
	"errors"
	"testing"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/memory"
)

func TestDecodedFramesCountAgainstTheBudget(t *testing.T) {
	const frameBytes, limit = 100_000, 1 << 20
	var file []byte
	var starts []Position
	for range 20 {
		starts = append(starts, Position{Frame: uint64(len(file))})
		file = Append(file, make([]byte, frameBytes), None)
	}
	budget := memory.NewBudget(nil, "limit", limit)
	var r Reader
	r.SetBudget(budget)
	r.Reset(Memory(file))
	if _, err := r.Range(starts[0], r.End(), 0); !errors.Is(err, errs.ErrLimit) {
		t.Errorf("got %v, want ErrLimit", err)
	}
	if data, err := r.Range(starts[3], starts[8], 0); err != nil || len(data) != 5*frameBytes || budget.Room() > limit-5*frameBytes {
		t.Errorf("got %d bytes and %v, with %d left", len(data), err, budget.Room())
	}
	if r.Release(); budget.Room() != limit {
		t.Errorf("%d bytes are left after Release", budget.Room())
	}
}

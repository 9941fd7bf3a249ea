package function

import (
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// freeConstant is the size up to which a constant is not charged: the query's text bounds their number.
const freeConstant = 1 << 10

// Fold computes a constant within the query's memory, and returns it flat and for keeps.
// Like an arena, it panics with ErrLimit.
func (e *Env) Fold(t *types.Type, compute func(*vector.Arena) (vector.Vector, error)) (vector.Vector, error) {
	a := vector.NewArena(e.Budget)
	defer a.Close()
	value, err := compute(a)
	if err != nil {
		return nil, err
	}
	value = vector.Flatten(a, value)
	if bytes := value.Bytes(); bytes > freeConstant {
		if err := e.Budget.Reserve(int64(bytes)); err != nil {
			panic(err)
		}
	}
	return vector.Clone(t, value), nil
}

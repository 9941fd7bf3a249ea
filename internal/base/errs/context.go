package errs

import (
	"context"
	"errors"
)

// OfContext is ctx.Err, unless the context ended because a limit was reached.
func OfContext(ctx context.Context) error {
	if cause := context.Cause(ctx); errors.Is(cause, ErrLimit) {
		return cause
	}
	return ctx.Err()
}

package errs

import (
	"context"
	"errors"
)

// OfContext is ctx.Err, unless the context ended because a limit was reached or a store failed.
func OfContext(ctx context.Context) error {
	if cause := context.Cause(ctx); errors.Is(cause, ErrLimit) || errors.Is(cause, ErrUnavailable) {
		return cause
	}
	return ctx.Err()
}

package vfs

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/stats"
)

// An Access is one statement's use of files. It travels in the context.
//
// Finding out what a place holds means trying many names, and passing over those that fail. A store
// that is down would thus pass for an empty one. So its first failure ends the context instead: what
// was worked out under a context that has ended is neither returned nor kept.
type Access struct {
	// Begun is when the statement began. It need not see what a store came to hold after that.
	Begun time.Time
	stats.Fetches

	end context.CancelCauseFunc
}

type accessKey struct{}

// Begin returns the context for the reads of one statement. The caller calls [Access.End].
func Begin(ctx context.Context) (context.Context, *Access) {
	ctx, end := context.WithCancelCause(ctx)
	access := &Access{Begun: time.Now(), end: end}
	return context.WithValue(ctx, accessKey{}, access), access
}

// End stops what is still being fetched for the statement.
func (a *Access) End() { a.end(nil) }

// AccessOf returns the Access of a context, or one that nobody sees if it has none.
func AccessOf(ctx context.Context) *Access {
	if access, ok := ctx.Value(accessKey{}).(*Access); ok {
		return access
	}
	return &Access{Begun: time.Now(), end: func(error) {}}
}

// Within runs work as a statement of its own, and fails if that was interrupted, even if work did not notice.
func Within(ctx context.Context, work func(context.Context) error) error {
	ctx, access := Begin(ctx)
	defer access.End()
	err := work(ctx)
	if ctx.Err() != nil {
		return errs.OfContext(ctx)
	}
	return err
}

// Unavailable reports that a store has failed a read, and ends the statement with that cause.
func Unavailable(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return errs.OfContext(ctx)
	}
	err = fmt.Errorf("%w: %w", errs.ErrUnavailable, err)
	AccessOf(ctx).end(err)
	return err
}

// IsInterruption reports whether err comes from a store that failed or a context that ended.
// It says nothing about the data then, and must not be kept.
func IsInterruption(err error) bool {
	return errors.Is(err, errs.ErrUnavailable) || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}

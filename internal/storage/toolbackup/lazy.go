package toolbackup

import (
	"context"
	"sync"

	"github.com/mergetree/mergetree/internal/base/errs"
)

// A turn lets one caller at a time do slow work, and the others wait for as long as their contexts last.
type turn struct {
	once  sync.Once
	taken chan struct{}
}

func (t *turn) take(ctx context.Context) error {
	t.once.Do(func() { t.taken = make(chan struct{}, 1) })
	select {
	case t.taken <- struct{}{}:
		return nil
	case <-ctx.Done():
		return errs.OfContext(ctx)
	}
}

func (t *turn) pass() { <-t.taken }

// A lazy is loaded when it is first needed. A failure is not kept, since it may be one query's alone.
type lazy[T any] struct {
	turn
	value  T
	loaded bool
}

func (l *lazy[T]) get(ctx context.Context, load func(context.Context) (T, error)) (value T, err error) {
	if err := l.take(ctx); err != nil {
		return value, err
	}
	defer l.pass()
	if !l.loaded {
		l.value, err = load(ctx)
		l.loaded = err == nil
	}
	return l.value, err
}

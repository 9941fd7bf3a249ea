package toolbackup

import (
	"context"

	"github.com/mergetree/mergetree/internal/base/lock"
)

// A lazy is loaded when it is first needed. A failure is not kept, since it may be one query's alone.
type lazy[T any] struct {
	mu     lock.Mutex
	value  T
	loaded bool
}

func (l *lazy[T]) get(ctx context.Context, load func(context.Context) (T, error)) (value T, err error) {
	if err := l.mu.Lock(ctx); err != nil {
		return value, err
	}
	defer l.mu.Unlock()
	if !l.loaded {
		l.value, err = load(ctx)
		l.loaded = err == nil
	}
	return l.value, err
}

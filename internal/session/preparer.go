package session

import "context"

// A Preparer makes the Prepare of a result whose batches pass through database/sql, each as a row of one value.
type Preparer = func(Header) (Prepare[any], error)

type preparerKey struct{}

// WithPreparer returns a context under which the driver gives a query's batches in that way.
func WithPreparer(ctx context.Context, preparer Preparer) context.Context {
	return context.WithValue(ctx, preparerKey{}, preparer)
}

// PreparerOf returns the preparer of a context, or nil.
func PreparerOf(ctx context.Context) Preparer {
	preparer, _ := ctx.Value(preparerKey{}).(Preparer)
	return preparer
}

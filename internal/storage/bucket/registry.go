package bucket

import (
	"context"

	"github.com/mergetree/mergetree/internal/base/errs"
)

// An Opener makes a client. It sends no request, and its context does not outlast the call.
type Opener func(context.Context, Address) (Bucket, error)

var openers = map[Scheme]Opener{}

// Register adds a kind of store. It is for init functions only.
func Register(scheme Scheme, open Opener) { openers[scheme] = open }

// Open makes a client for a bucket.
func Open(ctx context.Context, a Address) (Bucket, error) {
	open, linked := openers[a.Scheme]
	if !linked {
		return nil, errs.Unsupported(`this program has no client for %s; add import _ "github.com/mergetree/mergetree/store/%s"`, a, a.Scheme)
	}
	return open(ctx, a)
}

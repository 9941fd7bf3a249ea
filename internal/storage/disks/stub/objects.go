package stub

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// Objects is where the objects of a disk are now. It is safe for concurrent use.
//
// A root may stand for the bucket, for the disk's prefix in it, or for a copy of either, so any end
// of a key may be an object's name below it. Keys are random, so a wrong guess finds nothing.
type Objects struct {
	Roots []vfs.Path
	// Unknown is the error for every object, if there are no roots.
	Unknown error

	last atomic.Pointer[match]
}

// A guess is a root, and how many of a key's last elements lie below it.
type guess struct{ root, elements int }

// A match is a guess that was right, and the start of the key that it left out.
type match struct {
	guess
	prefix string
}

// usualElements is for keys that end as xod/ehkizmjnanrhqjgntvqvkcbpxjwmq does.
const usualElements = 2

func (o *Objects) guesses(elements int) (all []guess) {
	add := func(g guess) {
		if g.elements = min(g.elements, elements); !slices.Contains(all, g) {
			all = append(all, g)
		}
	}
	if last := o.last.Load(); last != nil {
		add(last.guess)
	}
	for root := range o.Roots {
		add(guess{root, usualElements})
	}
	const deepest = 32 // bounds the requests that one stub can cause
	for n := min(elements, deepest); n > 0; n-- {
		for root := range o.Roots {
			add(guess{root, n})
		}
	}
	return all
}

// open never says that a file does not exist, since many files of a part are optional.
func (o *Objects) open(ctx context.Context, wanted object) (vfs.File, error) {
	if len(o.Roots) == 0 {
		return nil, o.Unknown
	}
	elements := strings.Split(wanted.key, "/")
	for _, g := range o.guesses(len(elements)) {
		cut := len(elements) - g.elements
		path, next := o.Roots[g.root].Join(strings.Join(elements[cut:], "/")), &match{g, strings.Join(elements[:cut], "/")}
		var file vfs.File
		var err error
		if last := o.last.Load(); len(o.Roots) == 1 && last != nil && *last == *next { // which saves a store a request
			file, err = path.OpenSized(ctx, wanted.size)
		} else {
			file, err = path.Open(ctx)
		}
		switch {
		case vfs.IsMissing(err):
		case err != nil:
			return nil, err
		case file.Size() != wanted.size:
			defer vfs.Release(file)
			return nil, errs.Corrupt("the object %s has %d bytes, but its stub says %d", path, file.Size(), wanted.size)
		default:
			o.last.Store(next)
			return file, nil
		}
	}
	return nil, errs.Corrupt("%w", &MissingError{wanted.key, o.Roots[0]})
}

// A MissingError is an object that is in none of the roots.
type MissingError struct {
	key  string
	root vfs.Path
}

func (e *MissingError) Error() string {
	return fmt.Sprintf("the object %s is not in %s", e.key, e.root)
}

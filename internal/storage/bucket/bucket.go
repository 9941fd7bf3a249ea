// Package bucket is what the driver needs of an object store. The clients are in the packages under
// store/, which register themselves here, so that a program links only those that it imports.
package bucket

import (
	"context"
	"io"
	"time"
)

// A Bucket reads the objects of a store, and never writes. It is safe for concurrent use.
//
// A missing object is fs.ErrNotExist. An error never holds a credential, and leaves naming the key to the caller.
type Bucket interface {
	// List visits the objects whose keys begin with prefix, through all pages. Keys that have a
	// further slash come once, cut after it, as folders. A store that cannot list gives errors.ErrUnsupported.
	List(ctx context.Context, prefix string, visit func(Object) error) error
	// Stat describes one object. It is a Folder if the store has a page or a marker there, and no file.
	Stat(ctx context.Context, key string) (Object, error)
	// Get reads n bytes from off, or as many as there are. The Object describes the whole.
	Get(ctx context.Context, key string, off, n int64) (io.ReadCloser, Object, error)
	// Close ends the idle connections.
	Close() error
}

// An Object describes what a key holds.
type Object struct {
	Key      string
	Folder   bool
	Size     int64
	Version  string // changes when the bytes do; empty if the store does not say
	Modified time.Time
}

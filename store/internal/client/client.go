// Package client makes a [bucket.Bucket] of the two requests that each store has in its own words.
// It checks every answer against what was asked, follows pages, and resumes a body that is cut.
package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/mergetree/mergetree/internal/storage/bucket"
)

// An API makes the requests of one kind of store, and repeats those that fail for a passing reason.
// A refusal is a [StatusError].
type API interface {
	// Page returns the page of a listing that token names. That of the first is empty.
	Page(ctx context.Context, prefix, token string) (Page, error)
	// Get asks for a range of an object.
	Get(ctx context.Context, key string, r Range) (*http.Response, error)
}

// A Page is a piece of a listing.
type Page struct {
	Objects []bucket.Object // a key that ends in a slash is a folder
	Next    string          // empty on the last
}

// A Range is N bytes from Off. The zero Range is the whole object.
type Range struct{ Off, N int64 }

// Header returns the value of the header Range, or "" for none.
func (r Range) Header() string {
	if r.N == 0 {
		return ""
	}
	return fmt.Sprintf("bytes=%d-%d", r.Off, r.Off+r.N-1)
}

// NewRequest returns a GET for a range.
func NewRequest(ctx context.Context, url string, r Range) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept-Encoding", "identity")
	if r != (Range{}) {
		request.Header.Set("Range", r.Header())
	}
	return request, nil
}

// New returns the bucket that api reads through connection.
func New(connection *Connection, api API) bucket.Bucket {
	return &store{connection, api}
}

type store struct {
	connection *Connection
	api        API
}

func (b *store) Close() error {
	b.connection.Transport.CloseIdleConnections()
	return nil
}

func (b *store) List(ctx context.Context, prefix string, visit func(bucket.Object) error) error {
	for token := ""; ; {
		page, err := b.api.Page(ctx, prefix, token)
		if err == nil && page.Next != "" && page.Next == token {
			err = ErrNoListing
		}
		if refusal, ok := errors.AsType[*StatusError](err); ok {
			refusal.NoBucket = true // a prefix without objects is an empty listing
		}
		if err != nil {
			return b.plain(ctx, err)
		}
		for _, object := range page.Objects {
			object.Folder, object.Version = strings.HasSuffix(object.Key, "/"), bareTag(object.Version)
			if object.Folder && object.Key == prefix { // as consoles leave for an empty folder
				continue
			}
			if err := visit(object); err != nil {
				return err
			}
		}
		if token = page.Next; token == "" {
			return nil
		}
	}
}

// Stat asks for one byte. A HEAD would not say why it fails, and a presigned URL does not allow one.
func (b *store) Stat(ctx context.Context, key string) (bucket.Object, error) {
	answer, err := b.ask(ctx, key, Range{0, 1})
	if err != nil {
		return bucket.Object{}, b.plain(ctx, err)
	}
	discard(answer.body)
	return answer.object, nil
}

func (b *store) Get(ctx context.Context, key string, off, n int64) (io.ReadCloser, bucket.Object, error) {
	if n <= 0 {
		object, err := b.Stat(ctx, key)
		return http.NoBody, object, err
	}
	n = min(n, maxSize)
	answer, err := b.ask(ctx, key, Range{off, n})
	if err == nil {
		if err = answer.check(off); err != nil {
			discard(answer.body)
		}
	}
	if err != nil {
		return nil, bucket.Object{}, b.plain(ctx, err)
	}
	return &reader{ctx: ctx, store: b, answer: answer, off: off, end: min(off+n, answer.object.Size)}, answer.object, nil
}

// maxSize is beyond any object, and keeps the end of a range from overflowing.
const maxSize = 1 << 50

// ask makes one request for a range, and a second if that begins past the object's end.
func (b *store) ask(ctx context.Context, key string, r Range) (answer, error) {
	folder := answer{object: bucket.Object{Key: key, Folder: true}, body: http.NoBody}
	if key == "" {
		return folder, nil
	}
	response, err := b.api.Get(ctx, key, r)
	if refusal, ok := errors.AsType[*StatusError](err); ok && refusal.Status == http.StatusRequestedRangeNotSatisfiable {
		response, err = b.api.Get(ctx, key, Range{})
	}
	if errors.Is(err, ErrFolder) {
		return folder, nil
	}
	if err != nil {
		return answer{}, err
	}
	a, err := readAnswer(key, response)
	if err != nil {
		discard(response.Body)
	}
	return a, err
}

// discard closes a body. A short one is read first, so that its connection can serve again.
func discard(body io.ReadCloser) {
	const short = 4 << 10
	_, _ = io.CopyN(io.Discard, body, short)
	_ = body.Close()
}

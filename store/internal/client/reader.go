package client

import (
	"context"
	"errors"
	"io"

	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// A reader gives the bytes from off to end of one version of an object, or an error.
type reader struct {
	ctx      context.Context
	store    *store
	answer   answer
	off, end int64
	failures int // since the last byte
	err      error
}

func (r *reader) Read(p []byte) (int, error) {
	for r.err == nil && r.off < r.end {
		n, err := r.readBody(p[:min(int64(len(p)), r.end-r.off)])
		if n > 0 || err == nil { // a body repeats its error
			r.off, r.failures = r.off+int64(n), 0
			return n, nil
		}
		if err := r.resume(err); err != nil {
			r.err = r.store.plain(r.ctx, err)
		}
	}
	if r.err != nil {
		return 0, r.err
	}
	return 0, io.EOF
}

func (r *reader) readBody(p []byte) (int, error) {
	a := &r.answer
	if a.at < r.off { // the server ignored the range
		skipped, err := io.CopyN(io.Discard, a.body, r.off-a.at)
		if a.at += skipped; err != nil {
			return 0, err
		}
	}
	n, err := a.body.Read(p)
	a.at += int64(n)
	return n, err
}

// resume asks for the rest, after the body has ended too soon.
func (r *reader) resume(cause error) error {
	before := r.answer.object
	if r.failures++; r.failures == Attempts {
		return cause
	}
	if before.Version == "" {
		return errors.New("the server cut its answer short, and gives no ETag or time by which to resume it")
	}
	_ = r.answer.body.Close() // it has already failed
	if err := r.store.connection.wait(r.ctx, r.failures); err != nil {
		return err
	}
	next, err := r.store.ask(r.ctx, before.Key, Range{r.off, r.end - r.off})
	switch {
	case vfs.IsMissing(r.store.plain(r.ctx, err)):
		return vfs.ErrChanged
	case err != nil:
		return err
	}
	if r.answer = next; next.object.Version != before.Version || next.object.Size != before.Size {
		return vfs.ErrChanged
	}
	return next.check(r.off)
}

func (r *reader) Close() error { return r.answer.body.Close() }

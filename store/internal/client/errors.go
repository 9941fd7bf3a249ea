package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"slices"
)

// A StatusError is a store's refusal. It leaves out the store's own words, which may quote credentials.
type StatusError struct {
	Status int
	Code   string // the store's name for it, such as NoSuchKey
	Hint   string // what the user can do
	// NoBucket says that a 404 is not about the object, and so must not pass for a missing file.
	NoBucket bool
}

var plainCode = regexp.MustCompile(`^[A-Za-z][A-Za-z.]{0,63}$`)

func (e *StatusError) Error() string {
	text := fmt.Sprintf("the store answered %d %s", e.Status, http.StatusText(e.Status))
	if plainCode.MatchString(e.Code) {
		text += " (" + e.Code + ")"
	}
	if e.Hint != "" {
		text += "; " + e.Hint
	}
	return text
}

// Is never takes a 403 for a missing object, although some stores answer so: it may as well hide rows.
func (e *StatusError) Is(target error) bool {
	switch e.Status {
	case http.StatusNotFound, http.StatusGone:
		return target == fs.ErrNotExist && !e.NoBucket
	case http.StatusUnauthorized, http.StatusForbidden:
		return target == fs.ErrPermission
	}
	return false
}

// PassingStatuses are those of throttling, and of faults on the store's side.
var PassingStatuses = []int{
	http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusInternalServerError,
	http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout,
}

// ErrNoListing reports an answer that would otherwise pass for an empty folder.
var ErrNoListing = errors.New("the answer is no complete listing; check the endpoint")

// ErrFolder reports that a key is that of a folder.
var ErrFolder = errors.New("it is a folder or a web page, and no file")

// MayPass reports whether another attempt could succeed.
func MayPass(err error) bool {
	if refusal, ok := errors.AsType[*StatusError](err); ok {
		return slices.Contains(PassingStatuses, refusal.Status)
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return !lookup.IsNotFound
	}
	_, isNetwork := errors.AsType[*net.OpError](err)
	return isNetwork || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF)
}

// plain returns what callers may see of an error. That has no URL, whose query may be a secret, and
// no io.EOF or missing local file, which they would take for the end or the absence of the object.
func (b *store) plain(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if refusal, ok := errors.AsType[*StatusError](err); ok {
		return refusal
	}
	if sending, ok := errors.AsType[*url.Error](err); ok {
		err = sending.Err
	}
	switch network, _ := errors.AsType[net.Error](err); {
	case network != nil && network.Timeout():
		return fmt.Errorf("the store was silent for %v, again and again; the DSN key store_timeout sets that time", b.connection.timeout)
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the store cut its answer short, again and again")
	case errors.Is(err, fs.ErrNotExist):
		return errors.New(err.Error())
	}
	return err
}

package errs

import (
	"errors"
	"fmt"
	"runtime/debug"
)

// Guard runs work and returns a panic as an error, because we live in someone else's
// process. Every goroutine that we start, and every entry point, runs under it.
//
// A fault in a mapped file means that it shrank or its disk failed, so it is ErrCorrupt. Any other is our own.
func Guard(work func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true)) // affects this goroutine only
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case interface{ Addr() uintptr }:
			err = fault(cause.Addr())
		case error:
			if err = cause; !errors.Is(cause, ErrLimit) {
				err = internal(cause.Error())
			}
		default:
			err = internal(fmt.Sprint(cause))
		}
	}()
	return work()
}

func fault(address uintptr) error {
	if inMappedFile(address) {
		return Corrupt("a file was cut or became unreadable while it was being read")
	}
	return internal(fmt.Sprintf("a memory fault at address %#x", address))
}

func internal(cause string) error {
	return fmt.Errorf("internal error: %s\n%s", cause, debug.Stack())
}

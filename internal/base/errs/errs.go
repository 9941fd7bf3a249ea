// Package errs holds the kinds of error that callers can tell apart with errors.Is.
package errs

import (
	"errors"
	"fmt"
)

// The kinds of error. The root package re-exports them.
var (
	ErrCorrupt     = errors.New("corrupt data")
	ErrUnsupported = errors.New("not supported")
	ErrReadOnly    = errors.New("mergetree is read-only")
	ErrLimit       = errors.New("limit exceeded")
	ErrUnavailable = errors.New("the store is unavailable")
)

// Corrupt reports damaged data. Callers add the file, part and table as the error rises.
func Corrupt(format string, args ...any) error {
	return fmt.Errorf("%w: %w", ErrCorrupt, fmt.Errorf(format, args...))
}

// Unsupported reports a feature of ClickHouse that mergetree lacks. The message names it.
func Unsupported(format string, args ...any) error {
	return fmt.Errorf("%w: %w", ErrUnsupported, fmt.Errorf(format, args...))
}

// Limit reports an exceeded limit. The message names it and, if it can be raised, says how.
func Limit(format string, args ...any) error {
	return fmt.Errorf("%w: %w", ErrLimit, fmt.Errorf(format, args...))
}

// UnlessUnsupported returns nil for the lack of a feature that ClickHouse has, and else err.
func UnlessUnsupported(err error) error {
	if errors.Is(err, ErrUnsupported) && !errors.Is(err, errUnknown) {
		return nil
	}
	return err
}

package mergetree

import (
	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// Kinds of error, for errors.Is.
var (
	// ErrCorrupt is damaged data. The message names the table, the part and the file.
	ErrCorrupt = errs.ErrCorrupt
	// ErrUnsupported is a feature of ClickHouse that mergetree lacks. The message names it.
	ErrUnsupported = errs.ErrUnsupported
	// ErrReadOnly is a statement that would write.
	ErrReadOnly = errs.ErrReadOnly
	// ErrLimit is an exceeded limit. The message names it and, if it can be raised, says how.
	ErrLimit = errs.ErrLimit
	// ErrChanged means that a running server removed a part after the query had begun to
	// deliver rows. Nothing is damaged: run the query again.
	ErrChanged = vfs.ErrChanged
)

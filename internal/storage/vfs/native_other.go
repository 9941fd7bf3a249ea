//go:build !unix

package vfs

import (
	"errors"
	"os"
)

func openNative(name string) (*os.File, error) { return os.Open(name) }

// mapBytes declines: on Windows a mapping would stop the file's owner from deleting it.
func mapBytes(*os.File, int) ([]byte, error) { return nil, errors.ErrUnsupported }

func unmapBytes([]byte) error { return nil }
func evict([]byte)            {}
func willNeed([]byte)         {}
func diskReads() int64        { return 0 }

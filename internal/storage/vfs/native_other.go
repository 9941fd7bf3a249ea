//go:build !unix

package vfs

import "os"

func openNative(name string) (*os.File, error) { return os.Open(name) }

// mapFile declines: on Windows a mapping would stop the file's owner from deleting it.
func mapFile(*os.File, int64) (File, bool) { return nil, false }

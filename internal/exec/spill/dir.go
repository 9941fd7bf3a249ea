package spill

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
)

// A Dir is where temporary files go. The zero value is the system's temporary directory.
type Dir struct {
	Path string
	// Data are the directories that are being read, in which nothing may be created.
	Data []string
}

func (d Dir) String() string { return cmp.Or(d.Path, os.TempDir()) }

func (d Dir) create() (*os.File, error) {
	path, err := filepath.Abs(d.String())
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err != nil {
		return nil, err
	}
	for _, data := range d.Data {
		if contains(data, path) {
			return nil, fmt.Errorf("it lies in %s, which is only read; set tmp_path", data)
		}
	}
	return os.CreateTemp(path, "mergetree-spill-*")
}

// contains compares files rather than names, which links, mounts and case can disguise.
func contains(dir, path string) bool {
	outer, err := os.Stat(dir)
	if err != nil {
		return false
	}
	for below := ""; path != below; path, below = filepath.Dir(path), path {
		if info, err := os.Stat(path); err == nil && os.SameFile(outer, info) {
			return true
		}
	}
	return false
}

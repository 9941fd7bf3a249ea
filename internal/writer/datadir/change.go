package datadir

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/writer/memfs"
)

// maxFileName is the most bytes that file systems allow in a name.
const maxFileName = 255

// A Change is what one statement does to a directory. Its own methods see it at once, and readers
// after Commit. A method that is given a bad name leaves the error for Commit.
type Change struct {
	dir *Dir
	*state
	err error
}

// Begin starts a change, which has no effect unless it is committed.
func (d *Dir) Begin() *Change { return &Change{dir: d, state: d.state.Load().clone()} }

// Commit makes the change so far, or none of it. More may follow.
func (c *Change) Commit() error {
	if c.err == nil {
		c.dir.state.Store(c.clone())
	}
	return c.err
}

// allows fails the change for a name that a disk would refuse, or that leads out of its folder, as that of an unescaped type can.
func (c *Change) allows(name string) bool {
	switch {
	case !fs.ValidPath(name):
		c.err = cmp.Or(c.err, fmt.Errorf("the file name %q leads outside its directory", name))
	case len(path.Base(name)) > maxFileName:
		c.err = cmp.Or(c.err, errs.Limit("a name makes a file's name longer than %d bytes", maxFileName))
	}
	return c.err == nil
}

// put adds or replaces a file or folder.
func (c *Change) put(name string, node *memfs.Node) {
	if c.allows(name) {
		c.files = c.files.With(name, node)
	}
}

// remove takes away a file or folder, if it is there.
func (c *Change) remove(name string) { c.files = c.files.With(name, nil) }

func (c *Change) move(from, to string) {
	c.put(to, c.files.At(from))
	c.remove(from)
}

func (c *Change) write(name string, data []byte) { c.put(name, memfs.NewFile(data)) }

// writeFolder makes a folder of files, whose names may have slashes.
func (c *Change) writeFolder(name string, files map[string][]byte) {
	folder := memfs.NewFolder()
	for file, data := range files {
		if c.allows(file) {
			folder = folder.With(file, memfs.NewFile(data))
		}
	}
	c.put(name, folder)
}

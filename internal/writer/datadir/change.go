package datadir

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/part"
)

// maxFileName is the most bytes that file systems allow in a name.
const maxFileName = 255

// A Change is what one statement does to a directory. Its files are made under other names, and
// nothing shows until Commit renames them. A method that fails to make a file leaves the error for Commit.
//
// Its own methods see its definitions and its active parts.
type Change struct {
	dir *Dir
	*contents
	parts    map[string][]part.Info // the active ones, by the table's UUID, once they have been listed
	pending  map[string][]byte      // the content of the files that it writes, by path
	renames  []rename
	staged   []string // what is to be removed in the end
	outdated []string
	err      error
}

// A rename has paths within the directory.
type rename struct {
	from, to string
	optional bool // from may be missing
}

// Begin starts a change, which must be closed.
func (d *Dir) Begin() (_ *Change, err error) {
	if d.contents == nil {
		if d.contents, err = d.readContents(); err != nil {
			return nil, err
		}
	}
	return &Change{dir: d, contents: d.contents.clone(), parts: map[string][]part.Info{}, pending: map[string][]byte{}}, nil
}

// Commit makes the change so far, or none of it. More may follow.
func (c *Change) Commit() error {
	if c.err != nil {
		return c.err
	}
	for _, r := range c.renames {
		if err := c.dir.rename(r); err != nil {
			c.dir.contents = nil // only the files tell how far it got
			return err
		}
	}
	c.dir.contents, c.dir.outdated = c.clone(), append(c.dir.outdated, c.outdated...)
	c.staged = slices.DeleteFunc(c.staged, func(path string) bool {
		return slices.ContainsFunc(c.renames, func(r rename) bool { return r.from == path })
	})
	c.renames, c.outdated = nil, nil
	return nil
}

// Close drops what has not been committed.
func (c *Change) Close() {
	for _, path := range c.staged {
		_ = os.RemoveAll(c.dir.path(path)) // no reader looks there
	}
	c.staged = nil
}

func (d *Dir) rename(r rename) error {
	err := inFolder(d.path(r.to), func(to string) error { return os.Rename(d.path(r.from), to) })
	if r.optional && errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// inFolder calls create, and again if the path's folder first has to be made.
func inFolder(path string, create func(path string) error) error {
	if err := create(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), dirMode); err != nil {
		return err
	}
	return create(path)
}

func (c *Change) fail(err error) { c.err = cmp.Or(c.err, err) }

// allows fails the change for a file's name that would lead out of its folder, as that of an unescaped type can.
func (c *Change) allows(name string) bool {
	if !filepath.IsLocal(name) {
		c.fail(fmt.Errorf("the file name %q leads outside its directory", name))
	}
	return c.err == nil
}

// stage returns an unused path for a file or folder.
func (c *Change) stage() string {
	c.dir.stagedCount++
	path := filepath.Join(stagingFolder, strconv.Itoa(c.dir.stagedCount))
	c.staged = append(c.staged, path)
	return path
}

func (c *Change) move(from, to string) {
	if len(filepath.Base(to)) > maxFileName {
		c.fail(errs.Limit("a name makes a file's name longer than %d bytes", maxFileName))
	}
	c.renames = append(c.renames, rename{from: from, to: to})
}

// remove takes away a file or folder, if it is there.
func (c *Change) remove(path string) {
	c.pending[path] = nil
	c.renames = append(c.renames, rename{from: path, to: c.stage(), optional: true})
}

func (c *Change) write(path string, data []byte) {
	staged := c.stage()
	c.fail(writeFile(c.dir.path(staged), data))
	c.pending[path] = data
	c.move(staged, path)
}

// read returns a file's content, or nil if there is no such file.
func (c *Change) read(path string) []byte {
	if data, changed := c.pending[path]; changed {
		return data
	}
	data, err := os.ReadFile(c.dir.path(path))
	if !errors.Is(err, fs.ErrNotExist) {
		c.fail(err)
	}
	return data
}

// writeFolder makes a folder of files, whose names may have slashes.
func (c *Change) writeFolder(path string, files map[string][]byte) {
	staged := c.stage()
	c.fail(os.MkdirAll(c.dir.path(staged), dirMode))
	for name, data := range files {
		if c.allows(name) {
			c.fail(writeFile(c.dir.path(staged, name), data))
		}
	}
	c.move(staged, path)
}

// linkFolder makes a folder that shares the files of another.
func (c *Change) linkFolder(from, to string) {
	staged := c.stage()
	c.fail(fs.WalkDir(os.DirFS(c.dir.path(from)), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		return inFolder(c.dir.path(staged, name), func(path string) error { return os.Link(c.dir.path(from, name), path) })
	}))
	c.move(staged, to)
}

func writeFile(path string, data []byte) error {
	return inFolder(path, func(path string) error { return os.WriteFile(path, data, fileMode) })
}

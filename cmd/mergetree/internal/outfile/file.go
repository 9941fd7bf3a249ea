// Package outfile writes a file that appears whole or not at all.
package outfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/mergetree/mergetree/cmd/mergetree/internal/terminal"
)

// A Mode says what becomes of a file that is there already.
type Mode uint8

// The modes.
const (
	Keep Mode = iota // and fail with fs.ErrExist
	Replace
	Append
)

const bufferBytes = 256 << 10

// A File is being written under another name, beside its own.
type File struct {
	io.WriteCloser // the compressor

	path   string // without links
	mode   Mode
	file   *os.File
	buffer *bufio.Writer
	direct bool // file is the pipe or device at path
}

// Create starts a file, unless allow refuses its absolute path, which has no links.
func Create(path string, mode Mode, compression Compression, allow func(path string) error) (_ *File, err error) {
	f := &File{mode: mode}
	old, err := os.Stat(path)
	switch {
	case err == nil && old.Mode()&(fs.ModeNamedPipe|fs.ModeCharDevice) != 0: // such as /dev/null, or >(command) in a shell
		err = f.openDirect(path)
	case err == nil && !old.Mode().IsRegular():
		err = errors.New("it is not a file")
	case err == nil || errors.Is(err, fs.ErrNotExist):
		err = f.openBeside(path, old, allow)
	}
	if err == nil {
		f.buffer = bufio.NewWriterSize(f.file, bufferBytes)
		f.WriteCloser, err = compression.newWriter(f.buffer)
	}
	if err != nil {
		f.Discard()
		return nil, fmt.Errorf("cannot write %s: %w", path, err)
	}
	return f, nil
}

func (f *File) openDirect(path string) (err error) {
	f.path, f.direct = path, true
	if f.file, err = os.OpenFile(path, os.O_WRONLY, 0); err == nil && terminal.Is(f.file) {
		return errors.New("it is a terminal")
	}
	return err
}

// openBeside takes the file that is at path already, or nil.
func (f *File) openBeside(path string, old fs.FileInfo, allow func(string) error) (err error) {
	if f.path, err = resolve(path, old != nil); err != nil {
		return err
	}
	if err := allow(f.path); err != nil {
		return err
	}
	if err := f.checkFree(); err != nil {
		return err
	}
	permissions := fs.FileMode(0o666)
	if old != nil { // what was private stays so
		permissions = old.Mode().Perm()
	}
	partial := filepath.Join(filepath.Dir(f.path), ".mergetree-"+rand.Text()+".partial")
	f.file, err = os.OpenFile(partial, os.O_RDWR|os.O_CREATE|os.O_EXCL, permissions)
	return err
}

// resolve follows links before it cleans a path, since link/.. is not where the link is.
func resolve(path string, exists bool) (string, error) {
	dir, name := path, ""
	if !exists {
		if dir, name = filepath.Split(path); name == "" {
			return "", errors.New("it is not the name of a file")
		}
	}
	if !filepath.IsAbs(dir) {
		working, err := os.Getwd()
		if err != nil {
			return "", err
		}
		dir = working + string(filepath.Separator) + dir
	}
	dir, err := filepath.EvalSymlinks(dir)
	return filepath.Join(dir, name), err
}

func (f *File) checkFree() error {
	if _, err := os.Lstat(f.path); err == nil && f.mode == Keep {
		return fs.ErrExist
	}
	return nil
}

// Commit ends the file and gives it its name. Discard must still be called.
func (f *File) Commit() error {
	err := errors.Join(f.Close(), f.buffer.Flush())
	if err == nil && !f.direct {
		err = f.publish()
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", f.path, err)
	}
	return nil
}

func (f *File) publish() error {
	if old, err := os.Stat(f.path); err == nil && f.mode == Append {
		return f.appendTo(old.Size())
	}
	if err := errors.Join(f.file.Sync(), f.file.Close(), f.checkFree()); err != nil {
		return err
	}
	return os.Rename(f.file.Name(), f.path)
}

// appendTo adds what was written to the old file, which goes back to its size if that fails.
func (f *File) appendTo(size int64) error {
	old, err := os.OpenFile(f.path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	if _, err = f.file.Seek(0, io.SeekStart); err == nil {
		_, err = io.Copy(old, f.file)
	}
	if err = errors.Join(err, old.Sync(), old.Close()); err != nil {
		return errors.Join(err, os.Truncate(f.path, size))
	}
	return nil
}

// Discard removes whatever has not been committed.
func (f *File) Discard() {
	if f.file == nil {
		return
	}
	_ = f.file.Close() // Commit may have
	if !f.direct {
		_ = os.Remove(f.file.Name()) // or renamed it
	}
}

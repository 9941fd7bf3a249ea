// Package infile opens the files that the table function file() names.
package infile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/settings"
	"github.com/mergetree/mergetree/internal/input"
	"github.com/mergetree/mergetree/internal/planner/bind"
	"github.com/mergetree/mergetree/internal/storage/archive"
)

var compressed = []string{".gz", ".gzip", ".zst", ".zstd", ".xz", ".lzma", ".bz2", ".lz4", ".br"}

// A format reads one open file.
type format interface {
	// describe returns the file's columns if none are given, and about how many rows it has.
	describe(f file, given []input.Column) ([]input.Column, float64, error)
	read(f file, columns []input.Column, emit func(input.Block) error) error
}

type file struct {
	*os.File
	size int64
}

// Open returns the rows of all files that match a path. The first decides the format and the columns.
func Open(request bind.File) (*input.Table, error) {
	paths, err := expand(request.Path)
	if err != nil {
		return nil, err
	}
	format, err := formatOf(paths[0], request.Format, request.Settings)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", paths[0], err)
	}
	table := &input.Table{}
	err = withFile(paths[0], func(f file) (err error) {
		table.Columns, table.Rows, err = format.describe(f, request.Columns)
		return err
	})
	table.Rows *= float64(len(paths))
	table.Read = func(columns []input.Column, emit func(input.Block) error) error {
		var stopped error // by the query, which is no fault of the file's
		for _, path := range paths {
			err := withFile(path, func(f file) error {
				return format.read(f, columns, func(block input.Block) error {
					stopped = emit(block)
					return stopped
				})
			})
			if err != nil {
				return cmp.Or(stopped, err)
			}
		}
		return nil
	}
	return table, err
}

// expand returns the files that * and ? match, unless one has that very name.
func expand(path string) ([]string, error) {
	if _, err := os.Stat(path); err == nil || !strings.ContainsAny(path, "*?{") {
		return []string{path}, nil
	}
	if strings.Contains(path, "**") || strings.Contains(path, "{") {
		return nil, errs.Unsupported("** and {a,b} in the path %s; there are * and ?", path)
	}
	paths, err := filepath.Glob(strings.ReplaceAll(path, "[", "[[]"))
	if err == nil && len(paths) == 0 {
		err = fmt.Errorf("no file matches %s", path)
	}
	return paths, err
}

func withFile(path string, work func(file) error) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return err
	case info.Mode().Type() == fs.ModeDir:
		return fmt.Errorf("%s is a directory; name its files, as in %s", path, filepath.Join(path, "*.csv"))
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s can be read only once, and a query may need it more often; save it to a file first", path)
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	if err := work(file{f, info.Size()}); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func isCompressed(path string) bool {
	return slices.Contains(compressed, strings.ToLower(filepath.Ext(path)))
}

func formatOf(path, name string, s *settings.Settings) (format, error) {
	inner, byExtension := path, name == "auto"
	if isCompressed(path) {
		inner = strings.TrimSuffix(path, filepath.Ext(path))
	}
	if byExtension {
		name = strings.TrimPrefix(filepath.Ext(inner), ".")
	}
	if strings.EqualFold(name, "Parquet") {
		if isCompressed(path) {
			return nil, errs.Unsupported("a Parquet file that is compressed as a whole; unpack it first")
		}
		return parquet{s}, s.CheckInput()
	}
	found, err := input.Find(name)
	if err != nil && byExtension {
		err = errors.New("its extension names no format, so give one, as in file('data.txt', CSV)")
	}
	return text{found, s}, err
}

// text is CSV, TSV or JSON.
type text struct {
	format   input.Format
	settings *settings.Settings
}

func (t text) describe(f file, columns []input.Column) ([]input.Column, float64, error) {
	if columns == nil {
		contents, err := f.contents()
		if err == nil {
			columns, err = input.Infer(contents, t.format, t.settings)
		}
		if err != nil {
			return nil, 0, err
		}
	}
	return columns, input.GuessRows(f.size, columns), nil
}

func (t text) read(f file, columns []input.Column, emit func(input.Block) error) error {
	contents, err := f.contents()
	if err != nil {
		return err
	}
	return input.Read(contents, t.format, columns, t.settings, emit)
}

func (f file) contents() (io.Reader, error) {
	if isCompressed(f.Name()) {
		return archive.Decompress(f.Name(), f)
	}
	return f, nil
}

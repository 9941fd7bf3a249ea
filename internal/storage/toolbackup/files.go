package toolbackup

import (
	"context"
	"io/fs"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// files is the backup as a [vfs.FS].
type files struct{ *Backup }

// resolve returns where a name may really be. Only a name within a part can have several places.
// A directory is looked into only if its members are asked for.
func (f files) resolve(ctx context.Context, name string, members bool) ([]vfs.Path, error) {
	const tableDepth, partDepth = 3, 4 // data/<db>/<table>/<part>
	elements := strings.SplitN(name, "/", partDepth+1)
	depth := len(elements)
	if members {
		depth++
	}
	if elements[0] != "data" || depth <= tableDepth || f.tables[elements[1]+"/"+elements[2]] == nil {
		return []vfs.Path{below(vfs.Root(f.tree), name)}, nil
	}
	c, err := f.tables[elements[1]+"/"+elements[2]].get(ctx)
	switch {
	case err != nil:
		return nil, err
	case c.MetadataOnly:
		return nil, errs.Unsupported("the backup has only its definition, and not its rows")
	case depth <= partDepth || c.parts[elements[tableDepth]] == nil:
		return []vfs.Path{below(vfs.Root(c.tree), elements[tableDepth:]...)}, nil
	}
	paths, err := c.parts[elements[tableDepth]].folders(ctx)
	for i := range paths {
		paths[i] = below(paths[i], elements[partDepth:]...)
	}
	return paths, err
}

func below(dir vfs.Path, elements ...string) vfs.Path {
	if name := strings.Join(elements, "/"); name != "" && name != "." {
		return dir.Join(name)
	}
	return dir
}

// first uses the first of a name's places that exists.
func first[T any](ctx context.Context, f files, name string, use func(vfs.Path, context.Context) (T, error)) (result T, err error) {
	paths, err := f.resolve(ctx, name, false)
	if err != nil {
		return result, err
	}
	for _, path := range paths {
		if result, err = use(path, ctx); !vfs.IsMissing(err) {
			break
		}
	}
	return result, err
}

func (f files) Open(ctx context.Context, name string) (vfs.File, error) {
	return first(ctx, f, name, vfs.Path.Open)
}

// OpenSized implements [vfs.SizedOpener].
func (f files) OpenSized(ctx context.Context, name string, size int64) (vfs.File, error) {
	return first(ctx, f, name, func(path vfs.Path, ctx context.Context) (vfs.File, error) { return path.OpenSized(ctx, size) })
}

// Stat hides the stamps of a local backup's files, which change as the server drops its links to them.
func (f files) Stat(ctx context.Context, name string) (vfs.Info, error) {
	info, err := first(ctx, f, name, vfs.Path.Stat)
	top, _ := f.tree.Stat(ctx, ".")
	info.Stamp = top.Stamp
	return info, err
}

func (f files) List(ctx context.Context, name string) (all []vfs.Entry, err error) {
	paths, err := f.resolve(ctx, name, true)
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		entries, err := path.List(ctx)
		if err != nil && (len(paths) == 1 || !vfs.IsMissing(err)) {
			return nil, err
		}
		all = append(all, entries...)
	}
	slices.SortFunc(all, func(a, b vfs.Entry) int { return strings.Compare(a.Name, b.Name) })
	return slices.Compact(all), nil
}

func (f files) ReadLink(_ context.Context, name string) (string, error) {
	return "", &fs.PathError{Op: "readlink", Path: f.Describe(name), Err: fs.ErrInvalid}
}

func (f files) Describe(name string) string { return f.tree.Describe(name) }
func (f files) Slow() bool                  { return f.dir.Slow() || f.options.Objects.Slow() }

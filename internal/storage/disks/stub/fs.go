package stub

import (
	"context"
	"slices"

	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// frozenMetadata is no stub. FREEZE adds it to the parts of a replicated table.
const frozenMetadata = "frozen_metadata.txt"

// Over returns p as its disk shows it: every stub at or below it stands for its objects.
func (o *Objects) Over(p vfs.Path) vfs.Path {
	return p.Through(func(stubs vfs.FS) vfs.FS { return following{stubs, o} })
}

type following struct {
	vfs.FS
	objects *Objects
}

func (f following) List(ctx context.Context, name string) ([]vfs.Entry, error) {
	entries, err := f.FS.List(ctx, name)
	return slices.DeleteFunc(slices.Clone(entries), func(entry vfs.Entry) bool { return entry.Name == frozenMetadata }), err
}

func (f following) Stat(ctx context.Context, name string) (vfs.Info, error) {
	info, err := f.FS.Stat(ctx, name)
	if err != nil || info.Dir {
		return info, err
	}
	s, err := f.read(ctx, name)
	info.Size = s.size
	return info, err
}

func (f following) Open(ctx context.Context, name string) (vfs.File, error) {
	s, err := f.read(ctx, name)
	switch {
	case err != nil:
		return nil, err
	case len(s.objects) == 0:
		return vfs.Memory(s.inline), nil
	}
	return f.objects.join(ctx, s.objects)
}

func (f following) read(ctx context.Context, name string) (stub, error) {
	text, err := vfs.At(f.FS, name).ReadStart(ctx, maxStub)
	if err != nil {
		return stub{}, err
	}
	return parse(text)
}

// join opens objects as one file. It halves the list, so that a read finds its object in a few steps.
func (o *Objects) join(ctx context.Context, objects []object) (vfs.File, error) {
	if len(objects) == 1 {
		if objects[0].size == 0 { // which copies may leave out
			return vfs.Memory{}, nil
		}
		return o.open(ctx, objects[0])
	}
	head, err := o.join(ctx, objects[:len(objects)/2])
	if err != nil {
		return nil, err
	}
	tail, err := o.join(ctx, objects[len(objects)/2:])
	if err != nil {
		vfs.Release(head)
		return nil, err
	}
	return vfs.Concat(head, tail), nil
}

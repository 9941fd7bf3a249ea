package vfs

import (
	"context"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
)

// maxTreeName bounds the work that one member's name can cause.
const maxTreeName = 4096

// A Tree is an [FS] built from a list of members, such as an archive's. It is filled by one
// goroutine and never changes afterwards. It reports links but does not follow them.
type Tree struct {
	origin Path
	nodes  map[string]*node
}

type node struct {
	members map[string]*node // not nil for a directory
	target  string           // not empty for a link
	size    int64
	open    func(context.Context) (File, error)
}

// NewTree returns an empty tree. Its members lie in origin, which names it in messages.
func NewTree(origin Path) *Tree {
	return &Tree{origin, map[string]*node{".": {members: map[string]*node{}}}}
}

// AddFile adds a file, and the directories above it. It replaces an earlier file of that name.
func (t *Tree) AddFile(name string, size int64, open func(context.Context) (File, error)) error {
	return t.add(name, &node{size: size, open: open})
}

// AddDir adds a directory.
func (t *Tree) AddDir(name string) error {
	return t.add(name, &node{members: map[string]*node{}})
}

// AddLink adds a symbolic link.
func (t *Tree) AddLink(name, target string) error {
	return t.add(name, &node{target: target})
}

func (t *Tree) add(name string, n *node) error {
	name = path.Clean(strings.TrimLeft(name, "/"))
	if old, ok := t.nodes[name]; ok {
		if (old.members == nil) != (n.members == nil) {
			return errs.Corrupt("%q is both a file and a directory", name)
		}
		if old.members != nil {
			return nil
		}
	}
	if !IsLocal(name) || len(name) > maxTreeName {
		return errs.Corrupt("the name %.200q leads outside the top directory or is too long", name)
	}
	parent := path.Dir(name)
	if dir := t.nodes[parent]; dir == nil || dir.members == nil {
		if err := t.AddDir(parent); err != nil {
			return err
		}
	}
	t.nodes[name], t.nodes[parent].members[path.Base(name)] = n, n
	return nil
}

// Open implements [FS].
func (t *Tree) Open(ctx context.Context, name string) (File, error) {
	if n, ok := t.nodes[name]; ok && n.open != nil {
		return n.open(ctx)
	}
	return nil, pathError("open", t.Describe(name), fs.ErrNotExist)
}

// List implements [FS].
func (t *Tree) List(_ context.Context, name string) ([]Entry, error) {
	dir, ok := t.nodes[name]
	if !ok || dir.members == nil {
		return nil, pathError("list", t.Describe(name), fs.ErrNotExist)
	}
	entries := make([]Entry, 0, len(dir.members))
	for _, member := range slices.Sorted(maps.Keys(dir.members)) {
		n := dir.members[member]
		entries = append(entries, Entry{Name: member, Dir: n.members != nil, Link: n.target != ""})
	}
	return entries, nil
}

// Stat implements [FS].
func (t *Tree) Stat(_ context.Context, name string) (Info, error) {
	n, ok := t.nodes[name]
	if !ok || n.target != "" {
		return Info{}, pathError("stat", t.Describe(name), fs.ErrNotExist)
	}
	return Info{Dir: n.members != nil, Size: n.size, Stamp: immutable}, nil
}

// ReadLink implements [FS].
func (t *Tree) ReadLink(_ context.Context, name string) (string, error) {
	if n, ok := t.nodes[name]; ok && n.target != "" {
		return n.target, nil
	}
	return "", pathError("readlink", t.Describe(name), fs.ErrInvalid)
}

// Describe implements [FS].
func (t *Tree) Describe(name string) string {
	if name == "." {
		return t.origin.String()
	}
	return t.origin.String() + "/" + name
}

// Slow implements [FS].
func (t *Tree) Slow() bool { return t.origin.Slow() }

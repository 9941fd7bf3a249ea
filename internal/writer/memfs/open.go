package memfs

import (
	"bytes"
	"io"
	"io/fs"
	"path"
	"time"

	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// Open makes a folder an fs.FS.
func (n *Node) Open(name string) (fs.File, error) {
	node := n.At(name)
	if node == nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return &openNode{bytes.NewReader(node.data), entry{path.Base(name), node}, node.entries}, nil
}

type openNode struct {
	*bytes.Reader
	self   entry
	unread []entry
}

func (o *openNode) Stat() (fs.FileInfo, error) { return o.self, nil }
func (o *openNode) Close() error               { return nil }

func (o *openNode) ReadDir(most int) ([]fs.DirEntry, error) {
	count := len(o.unread)
	switch {
	case !o.self.IsDir():
		return nil, &fs.PathError{Op: "readdir", Path: o.self.name, Err: fs.ErrNotExist}
	case most > 0 && count == 0:
		return nil, io.EOF
	case most > 0:
		count = min(count, most)
	}
	list := make([]fs.DirEntry, count)
	for i, e := range o.unread[:count] {
		list[i] = fs.FileInfoToDirEntry(e)
	}
	o.unread = o.unread[count:]
	return list, nil
}

func (e entry) Name() string       { return e.name }
func (e entry) Size() int64        { return int64(len(e.node.data)) }
func (e entry) ModTime() time.Time { return e.node.modified }
func (e entry) IsDir() bool        { return e.node.isFolder }
func (e entry) Sys() any           { return vfs.ExactTime{} }

func (e entry) Mode() fs.FileMode {
	if e.IsDir() {
		return fs.ModeDir | 0o755
	}
	return 0o644
}

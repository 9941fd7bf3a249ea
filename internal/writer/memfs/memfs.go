// Package memfs holds trees of files in memory. A tree never changes: an edit gives a new one that
// shares the rest, so a copy costs nothing.
package memfs

import (
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

// A Node is a file, or a folder with all that is in it. Nil stands for one that is missing.
// Paths within it are as in package io/fs.
type Node struct {
	isFolder bool
	data     []byte
	entries  []entry // by name
	modified time.Time
}

type entry struct {
	name string
	node *Node
}

// NewFile returns a file, which keeps data.
func NewFile(data []byte) *Node { return &Node{data: data, modified: nextTime()} }

// NewFolder returns an empty folder.
func NewFolder() *Node { return &Node{isFolder: true, modified: nextTime()} }

var lastTime atomic.Int64

// nextTime never repeats, so a time tells the versions of a file apart.
func nextTime() time.Time {
	for {
		last := lastTime.Load()
		next := max(last+1, time.Now().UnixNano())
		if lastTime.CompareAndSwap(last, next) {
			return time.Unix(0, next)
		}
	}
}

func (n *Node) find(name string) (at int, found bool) {
	return slices.BinarySearchFunc(n.entries, name, func(e entry, name string) int { return strings.Compare(e.name, name) })
}

// At returns what is at a path, or nil.
func (n *Node) At(path string) *Node {
	if n == nil || path == "." {
		return n
	}
	for name := range strings.SplitSeq(path, "/") {
		at, found := n.find(name)
		if !found {
			return nil
		}
		n = n.entries[at].node
	}
	return n
}

// With returns a folder that has node at a path, with any folders on the way. Nil removes what is there.
func (n *Node) With(path string, node *Node) *Node {
	if n.At(path) == node {
		return n
	}
	folder := NewFolder()
	if n != nil {
		folder.entries = slices.Clone(n.entries)
	}
	name, rest, isDeeper := strings.Cut(path, "/")
	if isDeeper {
		node = n.At(name).With(rest, node)
	}
	switch at, found := folder.find(name); {
	case node == nil:
		folder.entries = slices.Delete(folder.entries, at, at+1)
	case found:
		folder.entries[at].node, folder.modified = node, n.modified // as on a disk, since its names stay
	default:
		folder.entries = slices.Insert(folder.entries, at, entry{name, node})
	}
	return folder
}

// Names returns those in a folder, in order.
func (n *Node) Names() (names []string) {
	if n == nil {
		return nil
	}
	for _, e := range n.entries {
		names = append(names, e.name)
	}
	return names
}

// Data returns a file's content, which must not be written to.
func (n *Node) Data() []byte {
	if n == nil {
		return nil
	}
	return slices.Clip(n.data)
}

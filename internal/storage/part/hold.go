package part

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// maxHeldFiles bounds the mappings of all holds of one cache. Past it, or past as many bytes as the
// cache may have, they keep no more, and a query whose part is removed fails with vfs.ErrChanged.
const maxHeldFiles = 16 << 10

// holdings is what a part keeps for its holders, whatever the cache drops.
type holdings struct {
	holders atomic.Int64

	mu     sync.Mutex
	values map[Key]cached
	files  map[string]*vfs.Shared
	bytes  int64
}

// Hold keeps every file and value that is used from now until Release, so that they can
// still be used after a server has removed the part. It costs no descriptor.
func (p *Part) Hold() { p.held.holders.Add(1) }

// Release ends one Hold.
func (p *Part) Release() {
	h := &p.held
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.holders.Add(-1) > 0 {
		return
	}
	for _, file := range h.files {
		vfs.Release(file)
	}
	p.cache.heldFiles.Add(-int64(len(h.files)))
	p.cache.heldBytes.Add(-h.bytes)
	h.values, h.files, h.bytes = nil, nil, 0
}

// CanHold reports whether a Hold would be of use: the part can vanish while its open files stay, and there is room.
func (p *Part) CanHold() bool {
	c := p.cache
	return !p.stamp.Immutable() && !p.Dir.Slow() && c.heldFiles.Load() < maxHeldFiles && c.heldBytes.Load() < c.maxHeldBytes
}

// Touch uses all that reading some columns can need.
func (p *Part) Touch(ctx context.Context, columns []*Column) error {
	files, err := p.files(ctx)
	if err == nil {
		_, err = p.Granules(ctx)
	}
	if err != nil {
		return err
	}
	if p.Compact {
		return touch(p.OpenCompact(ctx))
	}
	for _, column := range columns {
		for _, file := range column.dataFiles(files) {
			if err := touch(p.OpenStream(ctx, strings.TrimSuffix(file.Name, dataExtension))); err != nil {
				return err
			}
		}
	}
	return nil
}

func touch(stream Stream, err error) error {
	if err == nil {
		vfs.Release(stream)
	}
	return err
}

// whileHeld calls use, under the lock, if the part has a holder.
func (p *Part) whileHeld(use func(*holdings)) {
	h := &p.held
	if h.holders.Load() == 0 {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.holders.Load() > 0 {
		use(h)
	}
}

func (p *Part) heldValue(key Key) (value cached) {
	p.whileHeld(func(h *holdings) { value = h.values[key] })
	return value
}

func (p *Part) holdValue(key Key, value cached) {
	p.whileHeld(func(h *holdings) {
		if _, ok := h.values[key]; ok || !p.CanHold() {
			return
		}
		if h.values == nil {
			h.values = map[Key]cached{}
		}
		h.values[key] = value
		h.bytes += value.bytes
		p.cache.heldBytes.Add(value.bytes)
	})
}

// heldFile returns a file that the caller must close, or nil.
func (p *Part) heldFile(name string) (file *vfs.Shared) {
	p.whileHeld(func(h *holdings) {
		if held := h.files[name]; held != nil && held.Retain() == nil {
			file = held
		}
	})
	return file
}

func (p *Part) holdFile(name string, file *vfs.Shared) {
	p.whileHeld(func(h *holdings) {
		if h.files[name] != nil || !p.CanHold() || file.Retain() != nil {
			return
		}
		if h.files == nil {
			h.files = map[string]*vfs.Shared{}
		}
		h.files[name] = file
		p.cache.heldFiles.Add(1)
		if _, onHeap := file.File.(vfs.Memory); onHeap {
			h.bytes += file.Size()
			p.cache.heldBytes.Add(file.Size())
		}
	})
}

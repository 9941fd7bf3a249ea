package crypt

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"
	"math/bits"
	"path"
	"slices"
	"sync/atomic"

	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// textExtensions are those of the files that begin with ASCII.
var textExtensions = []string{".txt", ".sql", ".json", ".backup"}

// Over returns p as an encrypted disk shows it: every file at or below it is decrypted.
func (k *Keys) Over(p vfs.Path) vfs.Path {
	return p.Through(func(stored vfs.FS) vfs.FS { return decrypting{stored, k} })
}

// PlainSize returns the size of an encrypted file's contents.
func PlainSize(stored int64) int64 { return max(stored-HeaderSize, 0) }

type decrypting struct {
	vfs.FS
	keys *Keys
}

func (d decrypting) Stat(ctx context.Context, name string) (vfs.Info, error) {
	info, err := d.FS.Stat(ctx, name)
	info.Size = PlainSize(info.Size)
	return info, err
}

func (d decrypting) Open(ctx context.Context, name string) (vfs.File, error) {
	stored, err := d.FS.Open(ctx, name)
	if err != nil {
		return nil, err
	}
	return d.keys.Decrypt(ctx, name, stored)
}

func (d decrypting) OpenSized(ctx context.Context, name string, size int64) (vfs.File, error) {
	if size == 0 { // which may or may not have a header
		return d.Open(ctx, name)
	}
	stored, err := vfs.At(d.FS, name).OpenSized(ctx, HeaderSize+size)
	if err != nil {
		return nil, err
	}
	return d.keys.Decrypt(ctx, name, stored)
}

// Decrypt takes over a file of an encrypted disk, and returns its contents.
func (k *Keys) Decrypt(ctx context.Context, name string, stored vfs.File) (vfs.File, error) {
	if size := stored.Size(); size == 0 {
		return stored, nil
	} else if size < HeaderSize {
		vfs.Release(stored)
		return nil, errNoHeader
	}
	f := &file{stored: stored, keys: k, isText: slices.Contains(textExtensions, path.Ext(name))}
	if _, onHeap := stored.(vfs.Memory); onHeap {
		plain, err := vfs.ReadAll(ctx, f)
		return vfs.Memory(plain), err
	}
	return f, nil
}

// A file reads its header at the first need, so that opening it makes no request to a store.
type file struct {
	stored vfs.File
	keys   *Keys
	isText bool
	stream atomic.Pointer[keyStream]
}

type keyStream struct {
	key *key
	iv  [2]uint64
}

func (f *file) Size() int64  { return PlainSize(f.stored.Size()) }
func (f *file) Close() error { return f.stored.Close() }

func (f *file) Prefetch(ctx context.Context, off, n int64) {
	if off == 0 {
		f.stored.Prefetch(ctx, 0, HeaderSize+n)
		return
	}
	if f.stream.Load() == nil {
		f.stored.Prefetch(ctx, 0, HeaderSize+textProof)
	}
	f.stored.Prefetch(ctx, HeaderSize+off, n)
}

func (f *file) Bytes(ctx context.Context, off int64, n int, buf []byte) ([]byte, error) {
	if err := vfs.CheckRange(off, int64(n), f.Size()); err != nil {
		return nil, err
	}
	stream := f.stream.Load()
	if stream == nil {
		f.Prefetch(ctx, off, int64(n))
		var err error
		if stream, err = f.readHeader(ctx); err != nil {
			return nil, err
		}
		f.stream.Store(stream)
	}
	buf = slices.Grow(buf[:0], n)[:n]
	stored, err := f.stored.Bytes(ctx, HeaderSize+off, n, buf)
	if err != nil {
		return nil, err
	}
	stream.decrypt(buf, stored, off)
	return buf, nil
}

func (f *file) readHeader(ctx context.Context) (*keyStream, error) {
	start, err := vfs.ReadStart(ctx, f.stored, HeaderSize+textProof)
	if err != nil {
		return nil, err
	}
	h, err := parseHeader(start)
	if err != nil {
		return nil, err
	}
	var text []byte
	if f.isText {
		text = start[HeaderSize:]
	}
	key, err := f.keys.keyFor(h, text)
	return &keyStream{key, h.iv}, err
}

// decrypt undoes CTR mode for the bytes at off. The counter is the IV plus the number of the block.
func (s keyStream) decrypt(dst, src []byte, off int64) {
	var counter, skipped [aes.BlockSize]byte
	low, carry := bits.Add64(s.iv[1], uint64(off/aes.BlockSize), 0)
	binary.BigEndian.PutUint64(counter[:], s.iv[0]+carry)
	binary.BigEndian.PutUint64(counter[8:], low)
	stream := cipher.NewCTR(s.key.block, counter[:])
	stream.XORKeyStream(skipped[:], skipped[:off%aes.BlockSize])
	stream.XORKeyStream(dst, src)
}

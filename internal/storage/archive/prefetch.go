package archive

import (
	"archive/tar"
	"context"
	"io"
	"slices"

	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// Only a tar's header says where the next one is, so in a store each large member costs a round trip.
// But a header can also be recognised by its magic bytes, and so several stretches of the file can be
// walked side by side. That only fills the store's cache for the one walk that counts, so a member
// that merely looks like a header does no harm.

const (
	maxStretches = 48
	// maxPrefetched keeps what is read for them within a store's cache.
	maxPrefetched = 32 << 20
	// readsPerStretch weighs round trips against the bytes that the search for its first header costs.
	readsPerStretch = 16
	// The search reads this much at first, and gives up within a larger member than maxSearch.
	searchWindow, maxSearch = 64 << 10, 1 << 20
)

// prefetchHeaders reads the headers in some stretches of a tar, from the one at from, and returns where
// they end. It takes the members to be like those that source has been through.
func prefetchHeaders(source *window, from int64) (end int64) {
	ctx, file := source.ctx, source.file
	size := (from/source.reads*readsPerStretch/tarBlock + 1) * tarBlock
	count := min(maxStretches, maxPrefetched/(source.bytes/source.reads*readsPerStretch), (file.Size()-from)/size+1)
	if count < 2 {
		return from
	}
	starts, end := make([]int64, count), from+count*size
	vfs.Preload(ctx, len(starts), func(i int) { starts[i] = findHeader(ctx, file, from+int64(i)*size, min(size, maxSearch)) })
	starts = append(slices.DeleteFunc(starts, func(start int64) bool { return start < 0 }), end)
	vfs.Preload(ctx, len(starts)-1, func(i int) { readHeaders(ctx, file, starts[i], starts[i+1]) })
	return end
}

// findHeader returns the offset of the first block among n bytes that looks like a header, or -1.
func findHeader(ctx context.Context, file vfs.File, off, n int64) int64 {
	source, block := newWindow(ctx, file, searchWindow), make([]byte, tarBlock)
	for at := off; at < off+n; at += tarBlock {
		if _, err := source.ReadAt(block, at); err != nil {
			break
		}
		if isTarHeader(block) {
			return at
		}
	}
	return -1
}

func readHeaders(ctx context.Context, file vfs.File, from, to int64) {
	reader := tar.NewReader(io.NewSectionReader(newWindow(ctx, file, headerWindow), from, to-from))
	for {
		if _, err := reader.Next(); err != nil {
			return
		}
	}
}

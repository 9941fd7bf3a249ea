package grouping

import (
	"encoding/binary"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/base/memory/offheap"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/spill"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// A partition's pages double from the first size to the last: small ones waste less while there
// are few rows, large ones make longer batches.
const (
	firstPage     = 512
	pageDoublings = 6
	// Slabs double as well, so that many workers do not queue for the kernel.
	slabDoublings = 2
	leastSlab     = 128 << 10
	// spillPiece is about how much is written at a time.
	spillPiece = 128 << 10
)

// A buffer holds one worker's rows by partition, as records in pages.
type buffer struct {
	format
	open    [partitions][]byte
	filled  [partitions][][]byte
	extents [partitions][]spill.Extent // pages on disk, each after its 64-bit length
	size    int                        // of the records in memory
	onDisk  int64

	slabs   [][]byte
	used    int    // slabs that pages have been cut from
	rest    []byte // of the last of them
	account memory.Account
}

func newBuffer(f format, team *workers.Team) *buffer {
	return &buffer{format: f, account: memory.Account{Budget: team.Budget}}
}

// turnPage gives a partition a new page with room for at least one record of the given size.
func (b *buffer) turnPage(p uint8, record int) {
	if len(b.open[p]) > 0 {
		b.filled[p] = append(b.filled[p], b.open[p])
	}
	// The odd cache line keeps the open pages from competing for a few sets of the cache.
	size := max(firstPage<<min(len(b.filled[p]), pageDoublings)+64, (record+simd.Slack+63)&^63)
	for ; len(b.rest) < size; b.used++ {
		if b.used == len(b.slabs) {
			b.slabs = append(b.slabs, memory.Alloc[byte](&b.account, max(b.nextSlab(), size)))
		}
		b.rest = b.slabs[b.used]
	}
	b.open[p], b.rest = b.rest[:0:size], b.rest[size:]
	simd.PrefetchAll(b.open[p][:prefetchAhead])
}

// nextSlab returns a size that is small beside the room that is left.
func (b *buffer) nextSlab() int {
	size := offheap.HugePage << min(len(b.slabs), slabDoublings)
	for room := b.account.Budget.Room(); size > leastSlab && int64(size) > room/32; {
		size /= 2
	}
	return size
}

// takePages removes a partition's pages, which stay valid until reset.
func (b *buffer) takePages(p int) [][]byte {
	pages := b.filled[p]
	if len(b.open[p]) > 0 {
		pages = append(pages, b.open[p])
	}
	b.filled[p], b.open[p] = pages[:0], nil
	return pages
}

// drain aggregates a partition's rows, oldest first, and returns their number.
// Different partitions may be drained at the same time.
func (b *buffer) drain(w *workers.Worker, p int, into *Groups, file *spill.File) (rows int, err error) {
	a := w.Arena
	take := func(page []byte) error {
		defer a.Rewind(a.Mark())
		keys, args := b.read(a, page)
		groups := vector.Alloc[uint32](a, keys.Rows)
		into.table.InsertPacked(keys, groups)
		rows += keys.Rows
		if err := into.add(a, groups, args); err != nil {
			return err
		}
		return w.Err()
	}
	mark := a.Mark()
	defer a.Rewind(mark)
	for _, extent := range b.extents[p] {
		a.Rewind(mark)
		data, err := file.Read(vector.Alloc[byte](a, extent.Size), extent)
		for err == nil && len(data) > 0 {
			end := 8 + binary.LittleEndian.Uint64(data)
			err, data = take(data[8:end]), data[end:]
		}
		if err != nil {
			return 0, err
		}
	}
	for _, page := range b.takePages(p) {
		if err := take(page); err != nil {
			return 0, err
		}
	}
	return rows, nil
}

func (b *buffer) spilled() bool { return b.onDisk > 0 }

// spill moves all pages to the file and frees their memory.
func (b *buffer) spill(w *workers.Worker, file *spill.File) error {
	defer w.Arena.Rewind(w.Arena.Mark())
	piece := vector.Alloc[byte](w.Arena, 2*spillPiece)[:0]
	for p := range partitions {
		pages := b.takePages(p)
		for i, page := range pages {
			piece = append(binary.LittleEndian.AppendUint64(piece, uint64(len(page))), page...)
			if len(piece) < spillPiece && i < len(pages)-1 {
				continue
			}
			extent, err := file.Write(piece)
			if err != nil {
				return err
			}
			b.extents[p], b.onDisk, piece = append(b.extents[p], extent), b.onDisk+int64(len(piece)), piece[:0]
			if err := w.Err(); err != nil {
				return err
			}
		}
	}
	b.release()
	return nil
}

// reset starts over in the same slabs, once every partition has been drained.
func (b *buffer) reset() { b.size, b.used, b.rest = 0, 0, nil }

func (b *buffer) release() {
	if b == nil {
		return
	}
	// No slice may go on pointing at addresses that the Go heap could take over.
	b.open, b.filled = [partitions][]byte{}, [partitions][][]byte{}
	b.reset()
	b.slabs = nil
	b.account.Close()
}

package frame

import (
	"cmp"
	"slices"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/base/memory/bytepool"
	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/storage/codec"
	"github.com/mergetree/mergetree/internal/storage/codec/lz4"
	"github.com/mergetree/mergetree/internal/storage/crypt"
)

// decodedFrames is the decoded bytes of consecutive frames, less perhaps the start of the first.
type decodedFrames struct {
	data   []byte // has simd.Slack bytes of spare capacity, unless it is empty
	frames []span
	end    uint64 // offset of the frame that follows

	account memory.Account   // pays for the buffers
	buffer  *bytepool.Buffer // holds data, unless that is a stored frame used where it lies
	stored  *bytepool.Buffer // holds such a frame, unless the input gave a view
	pending []fetched
	blocks  []lz4.Block
	keys    *crypt.Keys

	// While roomWanted is set, frames are decoded into new memory that is never reused. It starts with room.
	roomWanted int
	room       []byte
	keptBytes  int // of the last such memory, which the account pays for

	stop     Position // while it is set, the rest of its frame need not be decoded
	cutShort bool     // the last frame may lack its end
}

// A span places a frame in the decoded bytes.
type span struct {
	offset uint64
	start  int // negative once the frame's first bytes are dropped
	size   int
}

// moveTo empties d and puts it before the frame at offset.
func (d *decodedFrames) moveTo(offset uint64) {
	d.dropPending()
	d.stored.Release()
	d.data, d.frames, d.end, d.stored, d.cutShort = nil, d.frames[:0], offset, nil, false
}

func (d *decodedFrames) release() {
	d.moveTo(0)
	d.buffer.Release()
	d.account.Add(-d.keptBytes)
	d.buffer, d.keptBytes = nil, 0
}

func (d *decodedFrames) dropPending() {
	for i := range d.pending {
		d.pending[i].buffer.Release()
	}
	clear(d.pending)
	clear(d.blocks)
	d.pending, d.blocks = d.pending[:0], d.blocks[:0]
}

func (d *decodedFrames) bytes(start, end int) []byte {
	if start == end {
		return nothing[:0]
	}
	return d.data[start:end]
}

// index returns the place of p in data, if d has it.
func (d *decodedFrames) index(p Position) (int, bool) {
	i, found := slices.BinarySearchFunc(d.frames, p.Frame, func(s span, offset uint64) int {
		return cmp.Compare(s.offset, offset)
	})
	if !found {
		return len(d.data), p == Position{Frame: d.end}
	}
	s := d.frames[i]
	at := s.start + int(p.Offset)
	return at, p.Offset <= uint64(s.size) && at >= 0
}

// position is the inverse of index.
func (d *decodedFrames) position(at int) Position {
	for _, s := range d.frames {
		if at < s.start+s.size {
			return Position{s.offset, uint64(at - s.start)}
		}
	}
	return Position{Frame: d.end}
}

// wantsCompany reports whether the pending frames would decode faster with one more.
//
// Small frames, which hold numbers, go best in threes. Large ones hold text: a third gains
// nothing, and only pushes the others out of the cache before their use. When memory is short,
// the columns of a wide table need the room more than the speed.
func (d *decodedFrames) wantsCompany() bool {
	const small, large = 256 << 10, 2 << 20
	if len(d.pending) == 0 || d.account.Budget.Tight() {
		return false
	}
	last := &d.pending[len(d.pending)-1]
	if last.Method != codec.LZ4 || last.Payload >= last.Decoded || last.Decoded > large {
		return false
	}
	if last.Decoded > small {
		return len(d.pending)%2 != 0
	}
	return len(d.pending)%3 != 0
}

// decodePending drops the first bytes of d and appends the pending frames.
func (d *decodedFrames) decodePending(drop int) error {
	defer d.dropPending()
	kept := d.data[drop:]
	d.frames = slices.DeleteFunc(d.frames, func(s span) bool { return s.start+s.size < drop })
	for i := range d.frames {
		d.frames[i].start -= drop
	}
	size := len(kept)
	for i := range d.pending {
		f := &d.pending[i]
		d.frames = append(d.frames, span{f.offset, size, f.Decoded})
		size, d.end = size+f.Decoded, f.end()
	}
	if len(kept) == 0 && len(d.pending) == 1 && d.adopt(&d.pending[0]) {
		return nil
	}
	d.resize(kept, size)
	return d.decodeInto(d.data[len(kept):])
}

// adopt makes d a view of a frame, if that is stored as it is.
func (d *decodedFrames) adopt(f *fetched) bool {
	data, ok := f.Stored(f.payload)
	if !ok || cap(data)-len(data) < simd.Slack {
		return false
	}
	d.stored.Release()
	d.data, d.stored, f.buffer = data, f.buffer, nil
	return true
}

// resize makes data size bytes that begin with kept.
func (d *decodedFrames) resize(kept []byte, size int) {
	const keptShare = 32 // of the free memory, at most: such a block is garbage soon, and a table may have many columns
	if n := d.roomWanted; n > 0 && int64(n+size) < d.account.Budget.Room()/keptShare {
		d.account.Add(n + size - d.keptBytes)
		d.keptBytes = n + size
		block := bytepool.Fresh(n + size + simd.Slack)
		d.room, d.data = block[:n:n], block[n:n+size]
	} else {
		if old := d.buffer; old.Len() < size+simd.Slack {
			d.buffer = bytepool.GetIn(&d.account, size+simd.Slack)
			defer old.Release()
		}
		d.data = d.buffer.Bytes[:size]
	}
	copy(d.data, kept)
	d.stored.Release()
	d.stored = nil
}

// decodeInto decodes the pending frames back to back. LZ4 frames go last and together: they
// stay within their bounds, while the others may scribble on the start of the next.
func (d *decodedFrames) decodeInto(dst []byte) error {
	for i := range d.pending {
		f := &d.pending[i]
		var err error
		switch f.Method {
		case codec.LZ4:
			d.blocks = append(d.blocks, lz4.Block{Dst: dst[:f.Decoded], Src: f.payload, Unneeded: d.unneeded(f)})
		case codec.ZSTD:
			err = codec.DecodeZSTD(dst[:f.Decoded], f.payload, d.unneeded(f))
		default:
			err = codec.Decode(f.Method, dst[:f.Decoded], f.payload, d.keys)
		}
		if err != nil {
			return atOffset(f.offset, err)
		}
		dst = dst[f.Decoded:]
	}
	bad := lz4.Decode(d.blocks)
	for i := 0; bad >= 0; i++ {
		if f := &d.pending[i]; f.Method == codec.LZ4 {
			if bad--; bad < 0 {
				return atOffset(f.offset, codec.Malformed(codec.LZ4))
			}
		}
	}
	return nil
}

func (d *decodedFrames) unneeded(f *fetched) int {
	if d.stop.Frame != f.offset || d.stop.Offset == 0 {
		return 0
	}
	return f.Decoded - int(min(d.stop.Offset, uint64(f.Decoded)))
}

package frame

import (
	"math"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/storage/codec"
	"github.com/mergetree/mergetree/internal/storage/crypt"
)

// A Reader decodes ranges of one compressed file. It keeps the frames that it decoded last,
// so a scan decodes each frame once. The zero value is ready for Reset.
//
// The slices that it returns are valid until its next call and must not be written to, since
// they may be part of a mapped file. They have any alignment, and at least simd.Slack bytes
// of spare capacity that may be read.
type Reader struct {
	input     Input
	size      uint64
	bytesRead int64
	decoded   decodedFrames
	start     int // where the slice returned last begins in decoded
	prefix    [prefixSize]byte
}

// nothing backs empty results.
var nothing [simd.Slack]byte

// SetBudget has the reader's buffers count against a budget. It comes before any read.
func (r *Reader) SetBudget(budget *memory.Budget) { r.decoded.account.Budget = budget }

// SetKeys gives the reader the keys for the encrypting codecs.
func (r *Reader) SetKeys(keys *crypt.Keys) { r.decoded.keys = keys }

// Reset points the reader at an input. It keeps its buffers and its count of bytes.
func (r *Reader) Reset(input Input) {
	r.input, r.size = input, uint64(input.Size())
	r.decoded.moveTo(0)
}

// Release returns the reader's buffers to their pool. It is usable again after Reset.
func (r *Reader) Release() {
	r.decoded.release()
	r.input, r.size = nil, 0
}

// BytesRead returns the stored size of all the frames read so far.
func (r *Reader) BytesRead() int64 { return r.bytesRead }

// TakeBytesRead returns BytesRead and starts the count again.
func (r *Reader) TakeBytesRead() int64 {
	n := r.bytesRead
	r.bytesRead = 0
	return n
}

// End returns the position of the end of the file.
func (r *Reader) End() Position { return Position{Frame: r.size} }

// Range returns the decoded bytes between two positions. It does not touch the frame of to
// if to.Offset is 0.
//
// Frames that start before the file offset ahead are sure to be wanted next, and some may be
// decoded now, because several decode faster together. With 0, nothing is read ahead.
func (r *Reader) Range(from, to Position, ahead uint64) ([]byte, error) {
	if order := from.Compare(to); order > 0 || to.Frame > r.size {
		return nil, errs.Corrupt("the range from %v to %v is not within a file of %d bytes", from, to, r.size)
	} else if order == 0 {
		return nothing[:0], nil
	}
	need := demand{below: to.Frame, ahead: ahead}
	if to.Offset > 0 {
		need.below++
	}
	if err := r.load(from, need); err != nil {
		return nil, err
	}
	end, ok := r.decoded.index(to)
	if !ok || end < r.start {
		return nil, badPosition(to)
	}
	return r.decoded.bytes(r.start, end), nil
}

// RangeAlone is Range for a caller that expects to want nothing near it. It may leave the end of
// the last frame undecoded, and then has to read that frame again for any other range in it.
func (r *Reader) RangeAlone(from, to Position) ([]byte, error) {
	d := &r.decoded
	d.stop = to
	defer func() { d.stop, d.cutShort = Position{}, d.cutShort || to.Offset > 0 }()
	return r.Range(from, to, 0)
}

// RangeToKeep is Range for a caller that would otherwise copy the bytes. It decodes them into a new
// block of the heap that it never writes to again, and returns the given room at that block's start.
//
// The room is nil, and the bytes are borrowed as usual, if there was nothing to decode or memory is short.
func (r *Reader) RangeToKeep(from, to Position, roomWanted int) (data, room []byte, err error) {
	d := &r.decoded
	d.roomWanted = roomWanted
	defer func() { d.roomWanted, d.room = 0, nil }()
	if data, err = r.Range(from, to, 0); len(data) == 0 {
		return data, nil, err
	}
	return data, d.room, nil
}

// AtLeast returns the decoded bytes from a position to the end of some frame. They are fewer
// than n only if the file ends. A caller that finds them too few asks again for more.
func (r *Reader) AtLeast(from Position, n int) ([]byte, error) {
	need := demand{bytes: n}
	if from.Offset > 0 {
		need.below = from.Frame + 1
	}
	if from.Frame > r.size {
		return nil, badPosition(from)
	}
	if err := r.load(from, need); err != nil {
		return nil, err
	}
	return r.decoded.bytes(r.start, len(r.decoded.data)), nil
}

// After returns the position that follows the first n bytes of what AtLeast just returned.
func (r *Reader) After(n int) Position { return r.decoded.position(r.start + n) }

// ReadAll decodes a whole file into new memory, with simd.Slack bytes of spare capacity.
// A file that decodes to more than limit bytes is taken for corrupt.
func ReadAll(input Input, limit int) ([]byte, error) {
	return new(Reader).ReadAll(input, limit)
}

// ReadAll is the function of that name, with the reader's keys. It ends by releasing the reader.
func (r *Reader) ReadAll(input Input, limit int) ([]byte, error) {
	r.Reset(input)
	defer r.Release()
	if err := r.load(Position{}, demand{below: r.size, limit: max(limit, 0), limited: true}); err != nil {
		return nil, err
	}
	data := r.decoded.data
	return append(make([]byte, 0, len(data)+simd.Slack), data...), nil
}

// A demand says which frames after a position must be decoded.
type demand struct {
	below   uint64 // all that start before this offset
	bytes   int    // enough for this many bytes, if the file has them
	ahead   uint64 // those that start before this offset are welcome too
	limit   int    // the most that they may decode to, if limited
	limited bool
}

// maxRangeBytes bounds the bytes of one range, which damaged marks could make a whole file.
const maxRangeBytes = min(1<<34, math.MaxInt/2)

// load makes r.decoded hold what is demanded, and sets r.start to the place of from in it.
func (r *Reader) load(from Position, need demand) error {
	d := &r.decoded
	if from.Offset > codec.MaxSize {
		return badPosition(from)
	}
	start, ok := d.index(from)
	if !ok || d.cutShort {
		d.moveTo(from.Frame)
		start = int(from.Offset)
	}
	// A fault is caught here, while the file is sure to be still mapped.
	err := errs.Guard(func() error {
		if err := r.fetchAll(len(d.data)-start, need); err != nil || len(d.pending) == 0 {
			return err
		}
		return d.decodePending(min(start, len(d.data)))
	})
	if err != nil {
		d.moveTo(0) // nothing may stay half decoded
		return err
	}
	if r.start, ok = d.index(from); !ok {
		return badPosition(from)
	}
	return nil
}

// fetchAll queues the frames that must follow r.decoded, which has have bytes to offer.
func (r *Reader) fetchAll(have int, need demand) error {
	d := &r.decoded
	for next := d.end; ; {
		needed := next < need.below || have < need.bytes && next < r.size
		if !needed && (next >= min(need.ahead, r.size) || !d.wantsCompany()) {
			return nil
		}
		f, err := r.fetch(next)
		if err != nil {
			return atOffset(next, err)
		}
		d.pending = append(d.pending, f)
		if have += f.Decoded; need.limited && have > need.limit {
			return atOffset(next, errs.Corrupt("the file decodes to more than the %d bytes expected", need.limit))
		} else if have > maxRangeBytes {
			return atOffset(next, errs.Limit("one range of a file decodes to more than %d bytes", maxRangeBytes))
		}
		next = f.end()
	}
}

func badPosition(p Position) error {
	return errs.Corrupt("a mark points at byte %d of a frame at offset %d, which does not exist", p.Offset, p.Frame)
}

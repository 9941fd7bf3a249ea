package frame

import (
	"encoding/binary"
	"errors"
	"io"

	"github.com/go-faster/city"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/memory/bytepool"
	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/storage/codec"
)

// A fetched frame has been read and verified, but not decoded.
type fetched struct {
	codec.Header
	offset  uint64
	payload []byte           // any spare capacity may be read
	buffer  *bytepool.Buffer // holds the payload, unless the input gave a view
}

// end returns the offset of the next frame.
func (f *fetched) end() uint64 { return f.offset + prefixSize + uint64(f.Payload) }

// fetch reads the frame at offset and verifies its checksum.
func (r *Reader) fetch(offset uint64) (fetched, error) {
	if offset > r.size || r.size-offset < prefixSize {
		return fetched{}, errs.Corrupt("the file ends at %d", r.size)
	}
	prefix, err := r.read(offset, prefixSize, r.prefix[:])
	if err != nil {
		return fetched{}, err
	}
	f := fetched{offset: offset}
	if f.Header, err = codec.ParseHeader(prefix[checksumSize:]); err != nil {
		return fetched{}, err
	}
	if f.end() > r.size {
		return fetched{}, errs.Corrupt("it claims %d bytes, but the file ends at %d", f.Payload, r.size)
	}

	// Slack after the payload lets a frame that is not compressed be used where it lies.
	size := prefixSize + f.Payload
	var whole []byte
	if isView := &prefix[0] != &r.prefix[0]; isView {
		whole, err = r.read(offset, size+int(min(simd.Slack, r.size-f.end())), nil)
	} else {
		f.buffer = bytepool.GetIn(&r.decoded.account, size+simd.Slack)
		whole, err = r.read(offset, size, f.buffer.Bytes[:size])
		if err == nil && &whole[0] == &f.buffer.Bytes[0] {
			whole = f.buffer.Bytes
		}
	}
	if err == nil {
		err = verify(whole[:size])
	}
	if err != nil {
		f.buffer.Release()
		return fetched{}, err
	}
	f.payload = whole[prefixSize:size:len(whole)]
	r.bytesRead += int64(size)
	return f, nil
}

func (r *Reader) read(offset uint64, n int, buf []byte) ([]byte, error) {
	b, err := r.input.Bytes(int64(offset), n, buf)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || err == nil && len(b) != n {
		return nil, errs.Corrupt("the file has become shorter than %d bytes", r.size)
	}
	return b, err
}

func verify(frame []byte) error {
	want := city.U128{Low: binary.LittleEndian.Uint64(frame), High: binary.LittleEndian.Uint64(frame[8:])}
	if got := checksum(frame[checksumSize:]); got != want {
		return errs.Corrupt("checksum mismatch: stored %016x%016x, computed %016x%016x", want.High, want.Low, got.High, got.Low)
	}
	return nil
}

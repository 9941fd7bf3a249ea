package codec

import (
	"github.com/mergetree/mergetree/internal/base/memory/bytepool"
	"github.com/mergetree/mergetree/internal/storage/crypt"
)

// decodeMultiple undoes a chain of codecs:
//
//	u8 k, then k methods in the order in which they were applied
//	the last codec's header and payload, which decode to the header and payload of the one before
func decodeMultiple(dst, payload []byte, keys *crypt.Keys) error {
	if len(payload) == 0 || payload[0] == 0 || len(payload) <= int(payload[0]) {
		return Malformed(Multiple)
	}
	count := int(payload[0])
	methods, layer := payload[1:1+count], payload[1+count:]
	var held *bytepool.Buffer
	defer func() { held.Release() }()
	for i := count - 1; ; i-- {
		h, err := ParseHeader(layer)
		if err != nil {
			return err
		}
		body := layer[HeaderSize:]
		if h.Method != Method(methods[i]) || h.Method == Multiple || h.Payload != len(body) {
			return Malformed(Multiple)
		}
		if i == 0 {
			if h.Decoded != len(dst) {
				return Malformed(Multiple)
			}
			return Decode(h.Method, dst, body, keys)
		}
		if uint64(h.Decoded) > maxLayerSize(len(dst)) {
			return Malformed(Multiple)
		}
		next := bytepool.Get(h.Decoded + Scribble)
		layer = next.Bytes[:h.Decoded]
		err = Decode(h.Method, layer, body, keys)
		held.Release()
		if held = next; err != nil {
			return err
		}
	}
}

// maxLayerSize bounds what lies between two codecs of a chain. A codec that does not suit its
// data expands it, at worst about twofold, and several may follow each other.
func maxLayerSize(decoded int) uint64 { return 16*uint64(decoded) + 1<<16 }

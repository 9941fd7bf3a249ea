package crypt

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
)

// HeaderSize is what encryption adds to a file that is not empty.
const HeaderSize = 64

const magic = "ENC"

var errNoHeader = errs.Corrupt("the file lacks the header that it should have on an encrypted disk")

// A header begins an encrypted file, and is padded with zeros.
//
//	offset  version 1               version 2
//	 0      "ENC"
//	 3      u16 version
//	 5      u16 algorithm: 0, 1, 2 for AES-128, -192, -256 in CTR mode
//	 7      u64 key id              16 bytes: the key's fingerprint
//	15      u8 sipHash64(key) & 15
//	16      16 bytes: IV
//	23                              16 bytes: IV
//
// The numbers are little-endian, but for the IV. Big-endian machines wrote version 1 in their own order.
type header struct {
	version     int
	keySize     int
	fingerprint [2]uint64
	oldName     oldKeyName
	iv          [2]uint64 // the high half first
}

// An oldKeyName is what version 1 says of a key. One wrong key in 16 fits it.
type oldKeyName struct {
	id        uint64
	size      int
	shortHash byte
}

// IsEncrypted reports whether a file that begins with start has an encrypted disk's header.
func IsEncrypted(start []byte) bool {
	const padding = 48 // where the longer header has surely ended
	return len(start) >= HeaderSize && bytes.HasPrefix(start, []byte(magic)) &&
		bytes.Count(start[padding:HeaderSize], []byte{0}) == HeaderSize-padding
}

func parseHeader(b []byte) (h header, err error) {
	if !IsEncrypted(b) {
		return h, errNoHeader
	}
	var order binary.ByteOrder = binary.LittleEndian
	if binary.BigEndian.Uint16(b[3:]) == 1 {
		order = binary.BigEndian
	}
	algorithm := int(order.Uint16(b[5:]))
	if algorithm > 2 {
		return h, errs.Unsupported("algorithm %d of encrypted disks", algorithm)
	}
	h.version, h.keySize = int(order.Uint16(b[3:])), 16+8*algorithm
	var iv []byte
	switch h.version {
	case 1:
		h.oldName, iv = oldKeyName{order.Uint64(b[7:]), h.keySize, b[15]}, b[16:]
	case 2:
		h.fingerprint, iv = [2]uint64{order.Uint64(b[7:]), order.Uint64(b[15:])}, b[23:]
	default:
		return h, errs.Unsupported("version %d of encrypted files", h.version)
	}
	h.iv = [2]uint64{binary.BigEndian.Uint64(iv), binary.BigEndian.Uint64(iv[8:])}
	return h, nil
}

// keyFor finds a file's key. text is the start of its body, if that is known to decrypt to text.
func (k *Keys) keyFor(h header, text []byte) (*key, error) {
	fitting := slices.DeleteFunc(slices.Clone(k.list()), func(candidate *key) bool {
		if h.version == 2 {
			return candidate.fingerprint != h.fingerprint
		}
		return candidate.size != h.keySize || candidate.shortHash != h.oldName.shortHash || !givesText(candidate, h, text)
	})
	switch {
	case len(fitting) == 0:
		return nil, k.lacking("the file is from an encrypted disk")
	case h.version == 2:
		return fitting[0], nil
	}
	return k.chooseOld(h.oldName, fitting, len(text) >= textProof)
}

// textProof is how many bytes must decrypt to ASCII. A wrong key passes once in millions of times.
const textProof = 16

func givesText(candidate *key, h header, text []byte) bool {
	plain := make([]byte, len(text))
	keyStream{candidate, h.iv}.decrypt(plain, text, 0)
	return !slices.ContainsFunc(plain, func(c byte) bool { return c > '~' || c < ' ' && c != '\n' && c != '\t' })
}

// chooseOld lets a key that has opened a text file stand for its name in the other files. Every part
// is opened by its text files first.
func (k *Keys) chooseOld(name oldKeyName, fitting []*key, proven bool) (*key, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	switch {
	case len(fitting) == 1 && proven:
		if k.proven == nil {
			k.proven = map[oldKeyName]*key{}
		}
		k.proven[name] = fitting[0]
	case len(fitting) > 1 && slices.Contains(fitting, k.proven[name]):
		return k.proven[name], nil
	case len(fitting) > 1:
		return nil, errs.Unsupported("the file is encrypted with the key of id %d, which its old header cannot tell from another of the given keys", name.id)
	}
	return fitting[0], nil
}

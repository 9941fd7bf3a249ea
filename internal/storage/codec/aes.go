package codec

import (
	"encoding/binary"

	"github.com/mergetree/mergetree/internal/storage/crypt"
)

// decodeAES decrypts a payload:
//
//	varint  the key's id in the server's configuration
//	u8      0 for a nonce of zeros, or 1 and the nonce
//	        the ciphertext and its tag
func decodeAES(method Method, dst, payload []byte, keys *crypt.Keys) error {
	_, n := binary.Uvarint(payload)
	if n <= 0 || n == len(payload) {
		return Malformed(method)
	}
	nonce, sealed := make([]byte, crypt.NonceSize), payload[n+1:]
	if payload[n] != 0 {
		sealed = sealed[copy(nonce, sealed):]
	}
	if len(sealed) != len(dst)+crypt.TagSize {
		return Malformed(method)
	}
	if method == AES128 {
		return keys.Unseal(dst, sealed, nonce, 16)
	}
	return keys.Unseal(dst, sealed, nonce, 32)
}

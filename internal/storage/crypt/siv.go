package crypt

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/subtle"
	"encoding/binary"
	"fmt"
)

// The sizes in AES-GCM-SIV.
const (
	NonceSize = 12
	TagSize   = 16
)

// Unseal fills dst from its ciphertext and tag under AES-GCM-SIV, with whichever key of that size
// the tag proves. The frame's checksum has been verified, so only a key can be at fault.
func (k *Keys) Unseal(dst, sealed, nonce []byte, keySize int) error {
	for _, candidate := range k.list() {
		if candidate.size == keySize && candidate.unseal(dst, sealed, nonce) {
			return nil
		}
	}
	return k.lacking(fmt.Sprintf("the data has the encrypting codec AES_%d_GCM_SIV", 8*keySize))
}

// unseal follows RFC 8452, with no associated data. The standard library lacks the mode, and Tink,
// which has it, would link Protocol Buffers into every program.
func (k *key) unseal(dst, sealed, nonce []byte) bool {
	hashKey, block := k.derive(nonce)
	tag := sealed[len(dst):]
	xorCounter(block, tag, dst, sealed[:len(dst)])

	sum := polyval(hashKey, dst)
	subtle.XORBytes(sum[:], sum[:], nonce)
	sum[15] &= 0x7f
	block.Encrypt(sum[:], sum[:])
	return subtle.ConstantTimeCompare(sum[:], tag) == 1
}

// derive returns the keys for one nonce. Each numbered block gives eight bytes of them.
func (k *key) derive(nonce []byte) (hashKey element, block cipher.Block) {
	var derived []byte
	var in, out [aes.BlockSize]byte
	copy(in[4:], nonce)
	for ; len(derived) < aes.BlockSize+k.size; in[0]++ {
		k.block.Encrypt(out[:], in[:])
		derived = append(derived, out[:8]...)
	}
	block, _ = aes.NewCipher(derived[aes.BlockSize:]) // it has the size of k's own
	return elementOf(derived), block
}

// xorCounter is CTR mode with a little-endian counter in the first four bytes of the tag.
func xorCounter(block cipher.Block, tag, dst, src []byte) {
	var stream [64 * aes.BlockSize]byte
	first := [aes.BlockSize]byte(tag)
	first[15] |= 0x80
	counter := binary.LittleEndian.Uint32(tag)
	for len(src) > 0 {
		n := min(len(src), len(stream))
		for i := 0; i < n; i, counter = i+aes.BlockSize, counter+1 {
			copy(stream[i:], first[:])
			binary.LittleEndian.PutUint32(stream[i:], counter)
		}
		for i := 0; i < n; i += aes.BlockSize {
			block.Encrypt(stream[i:], stream[i:])
		}
		subtle.XORBytes(dst, src[:n], stream[:])
		dst, src = dst[n:], src[n:]
	}
}

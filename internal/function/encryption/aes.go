package encryption

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/subtle"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A mode is a size of key, in bytes, and a way to chain blocks.
type mode struct {
	keySize  int
	chaining string
}

func parseMode(name string) (mode, error) {
	for _, size := range []int{16, 24, 32} {
		chaining, ok := strings.CutPrefix(name, fmt.Sprintf("aes-%d-", 8*size))
		if ok && slices.Contains([]string{"ecb", "cbc", "ofb", "ctr", "gcm", "cfb", "cfb1", "cfb8"}, chaining) {
			return mode{size, chaining}, nil
		}
	}
	// The name is left out: with the arguments in another order it would be the key.
	return mode{}, errors.New("the mode must be aes-128, aes-192 or aes-256, and then -ecb, -cbc, -ofb, -ctr, -gcm, -cfb, -cfb1 or -cfb8")
}

var errUndecryptable = errors.New("cannot decrypt: the key is wrong or the text is damaged")

// A crypter holds the cipher of the latest key, which seldom changes between rows.
type crypter struct {
	mode
	mysql bool

	key, vector []byte
	block       cipher.Block
	gcm         cipher.AEAD
	zeros       [aes.BlockSize]byte
}

func (c *crypter) prepare(key, iv []byte) (err error) {
	if c.block == nil || !bytes.Equal(key, c.key) {
		if len(key) < c.keySize || len(key) > c.keySize && !c.mysql {
			return fmt.Errorf("the key must have %d bytes", c.keySize)
		}
		folded := make([]byte, c.keySize)
		for part := range slices.Chunk(key, c.keySize) {
			subtle.XORBytes(folded, folded, part)
		}
		if c.block, err = aes.NewCipher(folded); err != nil {
			return err
		}
		c.key, c.gcm = key, nil
	}
	switch c.vector = iv; {
	case c.chaining == "gcm":
		if c.gcm == nil || c.gcm.NonceSize() != len(iv) {
			c.gcm, err = cipher.NewGCMWithNonceSize(c.block, len(iv))
		}
	case len(iv) == 0 || c.chaining == "ecb":
		c.vector = c.zeros[:]
	case len(iv) == aes.BlockSize || len(iv) > aes.BlockSize && c.mysql:
		c.vector = iv[:aes.BlockSize]
	default:
		err = fmt.Errorf("the initialization vector must have %d bytes", aes.BlockSize)
	}
	return err
}

func (c *crypter) pads() bool { return c.chaining == "ecb" || c.chaining == "cbc" }

func (c *crypter) encrypt(dst, plain, authenticated []byte) []byte {
	if c.chaining == "gcm" {
		return c.gcm.Seal(dst, c.vector, plain, authenticated)
	}
	start := len(dst)
	if dst = append(dst, plain...); c.pads() { // PKCS #7
		missing := aes.BlockSize - len(plain)%aes.BlockSize
		for range missing {
			dst = append(dst, byte(missing))
		}
	}
	c.transform(dst[start:], false)
	return dst
}

func (c *crypter) decrypt(dst, secret, authenticated []byte) ([]byte, error) {
	switch {
	case len(secret) == 0:
		return dst, nil
	case c.chaining == "gcm" && len(secret) < c.gcm.Overhead():
		return nil, errors.New("cannot decrypt: the text is shorter than GCM's tag")
	case c.chaining == "gcm":
		if dst, err := c.gcm.Open(dst, c.vector, secret, authenticated); err == nil {
			return dst, nil
		}
		return nil, errUndecryptable
	case c.pads() && len(secret)%aes.BlockSize != 0:
		return nil, errUndecryptable
	}
	dst = append(dst, secret...)
	if c.transform(dst[len(dst)-len(secret):], true); !c.pads() {
		return dst, nil
	}
	last := dst[len(dst)-1:]
	if n := int(last[0]); 0 < n && n <= aes.BlockSize && bytes.Count(dst[len(dst)-n:], last) == n {
		return dst[:len(dst)-n], nil
	}
	return nil, errUndecryptable
}

// transform encrypts or decrypts in place.
//
//nolint:staticcheck // OFB and CFB are deprecated, but the query chooses the mode.
func (c *crypter) transform(s []byte, decrypts bool) {
	switch c.chaining {
	case "ecb":
		for block := range slices.Chunk(s, aes.BlockSize) {
			if decrypts {
				c.block.Decrypt(block, block)
			} else {
				c.block.Encrypt(block, block)
			}
		}
	case "cbc":
		if decrypts {
			cipher.NewCBCDecrypter(c.block, c.vector).CryptBlocks(s, s)
		} else {
			cipher.NewCBCEncrypter(c.block, c.vector).CryptBlocks(s, s)
		}
	case "ofb":
		cipher.NewOFB(c.block, c.vector).XORKeyStream(s, s)
	case "ctr":
		cipher.NewCTR(c.block, c.vector).XORKeyStream(s, s)
	case "cfb":
		if decrypts {
			cipher.NewCFBDecrypter(c.block, c.vector).XORKeyStream(s, s)
		} else {
			cipher.NewCFBEncrypter(c.block, c.vector).XORKeyStream(s, s)
		}
	case "cfb8":
		c.feedBack(s, 8, decrypts)
	default:
		c.feedBack(s, 1, decrypts)
	}
}

// feedBack is CFB on segments of 1 or 8 bits, which the standard library lacks.
func (c *crypter) feedBack(s []byte, width int, decrypts bool) {
	high, low := binary.BigEndian.Uint64(c.vector), binary.BigEndian.Uint64(c.vector[8:])
	stream := make([]byte, aes.BlockSize)
	for i, before := range s {
		for shift := 8 - width; shift >= 0; shift -= width {
			binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(stream[:0], high), low)
			c.block.Encrypt(stream, stream)
			s[i] ^= stream[0] >> (8 - width) << shift
			secret := s[i]
			if decrypts {
				secret = before
			}
			high, low = high<<width|low>>(64-width), low<<width|uint64(secret>>shift)&(1<<width-1)
		}
	}
}

package archive

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/sha1"
	"crypto/subtle"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/klauspost/compress/zip"

	"github.com/mergetree/mergetree/internal/base/errs"
)

// ErrPassword reports a zip whose password was not given, or was not the right one.
var ErrPassword = errors.New("the zip archive has a password")

var (
	errNoPassword    = fmt.Errorf("%w; give it with the DSN key backup_password", ErrPassword)
	errWrongPassword = fmt.Errorf("%w, which is not the one in the DSN key backup_password", ErrPassword)
)

const (
	methodAES  = 99
	extraAES   = 0x9901
	flagStrong = 1 << 6
)

// A packedStream is a member's bytes after decryption and before decompression.
type packedStream struct {
	io.Reader
	method uint16
	verify func(crc uint32) error // once it has been unpacked to bytes with that sum
}

func (a *Archive) decrypt(m zipMember, raw *io.SectionReader) (packedStream, error) {
	switch {
	case m.Flags&flagEncrypted == 0:
		return packedStream{raw, m.Method, m.checkCRC}, nil
	case m.Flags&flagStrong != 0:
		return packedStream{}, errs.Unsupported("PKWARE's strong encryption; unpack the archive and open the folder")
	case a.Password == "":
		return packedStream{}, errs.Unsupported("%w", errNoPassword)
	case m.Method == methodAES:
		return m.decryptAES(raw, a.Password)
	}
	return m.decryptTraditional(raw, a.Password)
}

func (m zipMember) checkCRC(crc uint32) error {
	if crc != m.CRC32 {
		return zip.ErrChecksum
	}
	return nil
}

// decryptAES reads WinZip's format, which ClickHouse writes:
//
//	extra field  u16 version, "AE", u8 strength (1, 2, 3 for keys of 16, 24, 32 bytes), u16 method
//	member       a salt half as long as the key, 2 bytes that confirm the password, the ciphertext,
//	             and 10 bytes of its HMAC-SHA1
//
// PBKDF2 makes the cipher's key, the HMAC's key and the 2 bytes, in that order.
func (m zipMember) decryptAES(raw *io.SectionReader, password string) (packedStream, error) {
	const rounds, confirmSize, tagSize = 1000, 2, 10
	field := m.extraField(extraAES)
	if len(field) < 7 || field[4] < 1 || field[4] > 3 {
		return packedStream{}, zip.ErrFormat
	}
	keySize := 8 + 8*int(field[4])
	head := make([]byte, keySize/2+confirmSize)
	if _, err := io.ReadFull(raw, head); err != nil {
		return packedStream{}, err
	}
	keys, err := pbkdf2.Key(sha1.New, password, head[:keySize/2], rounds, 2*keySize+confirmSize)
	if err != nil {
		return packedStream{}, err
	}
	if !bytes.Equal(keys[2*keySize:], head[keySize/2:]) {
		return packedStream{}, errWrongPassword
	}
	block, err := aes.NewCipher(keys[:keySize])
	if err != nil {
		return packedStream{}, err
	}
	mac := hmac.New(sha1.New, keys[keySize:2*keySize])
	ciphertext := io.TeeReader(io.LimitReader(raw, raw.Size()-int64(len(head))-tagSize), mac)
	verify := func(uint32) error {
		if _, err := io.Copy(io.Discard, ciphertext); err != nil {
			return err
		}
		tag, err := io.ReadAll(raw)
		if err == nil && !hmac.Equal(tag, mac.Sum(nil)[:tagSize]) {
			return zip.ErrChecksum
		}
		return err
	}
	return packedStream{cipher.StreamReader{S: &counterMode{block: block}, R: ciphertext}, binary.LittleEndian.Uint16(field[5:]), verify}, nil
}

func (m zipMember) extraField(id uint16) []byte {
	for rest := m.Extra; len(rest) >= 4; {
		size := min(int(binary.LittleEndian.Uint16(rest[2:])), len(rest)-4)
		if binary.LittleEndian.Uint16(rest) == id {
			return rest[4:][:size]
		}
		rest = rest[4+size:]
	}
	return nil
}

// A counterMode counts from 1 in little-endian order, where that of package cipher is big-endian.
type counterMode struct {
	block   cipher.Block
	counter uint64
	pad     [aes.BlockSize]byte
	unused  []byte // of pad
}

func (c *counterMode) XORKeyStream(dst, src []byte) {
	for len(src) > 0 {
		if len(c.unused) == 0 {
			c.counter++
			clear(c.pad[:])
			binary.LittleEndian.PutUint64(c.pad[:], c.counter)
			c.block.Encrypt(c.pad[:], c.pad[:])
			c.unused = c.pad[:]
		}
		n := subtle.XORBytes(dst, src, c.unused)
		dst, src, c.unused = dst[n:], src[n:], c.unused[n:]
	}
}

// decryptTraditional reads the format of zip -e. The last of 12 leading bytes confirms the password.
func (m zipMember) decryptTraditional(raw io.Reader, password string) (packedStream, error) {
	keys := &traditionalKeys{0x12345678, 0x23456789, 0x34567890}
	for _, b := range []byte(password) {
		keys.update(b)
	}
	plain := cipher.StreamReader{S: keys, R: raw}
	var head [12]byte
	if _, err := io.ReadFull(plain, head[:]); err != nil {
		return packedStream{}, err
	}
	confirm := byte(m.CRC32 >> 24)
	if m.Flags&flagDescriptor != 0 {
		confirm = byte(m.ModifiedTime >> 8) //nolint:staticcheck // the format asks for the field as it is stored
	}
	if head[11] != confirm {
		return packedStream{}, errWrongPassword
	}
	return packedStream{plain, m.Method, m.checkCRC}, nil
}

// traditionalKeys is the cipher's state. It only decrypts.
type traditionalKeys [3]uint32

func (k *traditionalKeys) update(plain byte) {
	k[0] = crc32.IEEETable[byte(k[0])^plain] ^ k[0]>>8
	k[1] = (k[1]+k[0]&0xff)*134775813 + 1
	k[2] = crc32.IEEETable[byte(k[2])^byte(k[1]>>24)] ^ k[2]>>8
}

func (k *traditionalKeys) XORKeyStream(dst, src []byte) {
	for i, b := range src {
		t := k[2] | 2
		dst[i] = b ^ byte(t*(t^1)>>8)
		k.update(dst[i])
	}
}

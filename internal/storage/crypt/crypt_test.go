package crypt

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/kernel/siphash"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// The root package's tests read what ClickHouse has encrypted. These cover what it no longer or seldom writes.

const ownKey = "sixteen byte key"

func keysOf(t testing.TB, texts ...string) *Keys {
	keys := new(Keys)
	if err := keys.AddLines(strings.Join(texts, "\n")); err != nil {
		t.Fatal(err)
	}
	return keys
}

// A large file is one that is not decrypted whole when it is opened.
type large struct{ vfs.Memory }

// oldFile encrypts under a header of version 1, with an IV whose low half is about to wrap.
func oldFile(order binary.AppendByteOrder, key string, plain []byte) vfs.File {
	iv := append(bytes.Repeat([]byte{0xff}, 15), 0xf0)
	iv[0] = 1
	stored := order.AppendUint64(order.AppendUint16(order.AppendUint16([]byte(magic), 1), 0), 7)
	stored = append(append(stored, byte(siphash.Sum64([]byte(key))&15)), iv...)
	stored = append(stored, make([]byte, HeaderSize-len(stored)+len(plain))...)
	block, _ := aes.NewCipher([]byte(key))
	cipher.NewCTR(block, iv).XORKeyStream(stored[HeaderSize:], plain)
	return large{stored}
}

func TestAnyRangeDecrypts(t *testing.T) {
	random := rand.NewChaCha8([32]byte{1})
	plain, dice := make([]byte, 1000), rand.New(random)
	_, _ = random.Read(plain)
	for _, order := range []binary.AppendByteOrder{binary.LittleEndian, binary.BigEndian} {
		file, err := keysOf(t, ownKey).Decrypt(t.Context(), "data.bin", oldFile(order, ownKey, plain))
		if err != nil {
			t.Fatal(err)
		}
		for range 500 {
			off := dice.IntN(len(plain))
			n := dice.IntN(len(plain) - off + 1)
			if got, err := file.Bytes(t.Context(), int64(off), n, make([]byte, dice.IntN(2*n+1))); err != nil || !bytes.Equal(got, plain[off:off+n]) {
				t.Fatalf("%s, %d bytes at %d: got %x, %v", order, n, off, got, err)
			}
		}
		if _, err := file.Bytes(t.Context(), 1, len(plain), nil); !errors.Is(err, errs.ErrCorrupt) {
			t.Errorf("past the end: %v", err)
		}
	}
}

func TestAWrongKeyThatFitsAnOldHeader(t *testing.T) {
	var twin string
	for i := 0; twin == "" || siphash.Sum64([]byte(twin))&15 != siphash.Sum64([]byte(ownKey))&15; i++ {
		twin = fmt.Sprintf("another key %04d", i)
	}
	const text = "checksums format version: 4\n"
	read := func(keys *Keys, name string) (string, error) {
		file, err := keys.Decrypt(t.Context(), name, oldFile(binary.LittleEndian, ownKey, []byte(text)))
		if err != nil {
			return "", err
		}
		plain, err := vfs.ReadAll(t.Context(), file)
		return string(plain), err
	}
	if _, err := read(keysOf(t, twin), "checksums.txt"); !errors.Is(err, errs.ErrUnsupported) {
		t.Errorf("with the wrong key: %v", err)
	}
	both := keysOf(t, twin, ownKey)
	if _, err := read(both, "data.bin"); !errors.Is(err, errs.ErrUnsupported) {
		t.Errorf("before any text has told the keys apart: %v", err)
	}
	for _, name := range []string{"checksums.txt", "data.bin"} {
		if got, err := read(both, name); got != text || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

// The vectors are from appendix C of RFC 8452.
func TestUnseal(t *testing.T) {
	nonce := append([]byte{3}, make([]byte, NonceSize-1)...)
	keys := keysOf(t, ownKey, "01"+strings.Repeat("00", 15), "01"+strings.Repeat("00", 31))
	for _, c := range []struct {
		keySize       int
		plain, sealed string
	}{
		{16, "", "dc20e2d83f25705bb49e439eca56de25"},
		{16, "0100000000000000", "b5d839330ac7b786578782fff6013b815b287c22493a364c"},
		{32, "", "07f5f4169bbf55a8400cd47ea6fd400f"},
		{32, "0100000000000000", "c2ef328e5c71c83b843122130f7364b761e0b97427e3df28"},
	} {
		sealed, _ := hex.DecodeString(c.sealed)
		got := make([]byte, len(sealed)-TagSize)
		if err := keys.Unseal(got, sealed, nonce, c.keySize); err != nil || hex.EncodeToString(got) != c.plain {
			t.Errorf("%s: got %x, %v", c.sealed, got, err)
		}
		for i := range sealed {
			sealed[i] ^= 1
			if keys.Unseal(got, sealed, nonce, c.keySize) == nil {
				t.Errorf("%s passes with byte %d changed", c.sealed, i)
			}
			sealed[i] ^= 1
		}
	}
}

func BenchmarkDecrypt(b *testing.B) {
	keys, dst := keysOf(b, ownKey), make([]byte, 64<<10)
	b.Run("disk", func(b *testing.B) {
		file, _ := keys.Decrypt(b.Context(), "data.bin", oldFile(binary.LittleEndian, ownKey, dst))
		b.SetBytes(int64(len(dst)))
		for b.Loop() {
			if _, err := file.Bytes(b.Context(), 0, len(dst), dst); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("codec", func(b *testing.B) { // a wrong tag takes as long as the right one
		sealed, nonce := make([]byte, len(dst)+TagSize), make([]byte, NonceSize)
		b.SetBytes(int64(len(dst)))
		for b.Loop() {
			keys.all[0].unseal(dst, sealed, nonce)
		}
	})
}

// Package crypt decrypts the files of ClickHouse's encrypted disks, and the payloads of its AES codecs.
//
// Both formats show which key is right, so the user gives keys without the ids and algorithms that
// the server's configuration has beside them. A key that is lacking is ErrUnsupported, never damage.
package crypt

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/kernel/siphash"
)

// fingerprintKey is the one under which a file's header hashes its key.
var fingerprintKey = siphash.Key{0x4368456e63727970, 0x7465644469736b46}

type key struct {
	block       cipher.Block
	size        int
	fingerprint [2]uint64
	shortHash   byte // all that a header of version 1 says of the key
}

// Keys is the keys that may be used. It is safe for concurrent use, and a nil one has none.
type Keys struct {
	mu     sync.RWMutex
	all    []*key // only ever appended to
	proven map[oldKeyName]*key
}

// Format implements [fmt.Formatter], so that no key is ever printed.
func (*Keys) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, "[HIDDEN]") }

// Add adds a key as a configuration has it in <key> or <key_hex>. Text that could be either counts as both.
func (k *Keys) Add(text string) error {
	var readings [][]byte
	if decoded, err := hex.DecodeString(strings.TrimSpace(text)); err == nil {
		readings = append(readings, decoded)
	}
	fits := false
	for _, raw := range append(readings, []byte(text)) {
		fits = k.add(raw) || fits
	}
	if !fits {
		return errors.New("a key must be 32, 48 or 64 hexadecimal digits, or text of 16, 24 or 32 bytes")
	}
	return nil
}

// AddLines adds the keys in a file that has one on each line. Blank lines are passed over.
func (k *Keys) AddLines(text string) error {
	text = strings.TrimPrefix(text, "\uFEFF")
	if strings.TrimSpace(text) == "" {
		return errors.New("the file has no key")
	}
	for i, line := range strings.Split(text, "\n") {
		if strings.TrimSpace(line) == "" {
			continue
		}
		if err := k.Add(strings.TrimSuffix(line, "\r")); err != nil {
			return fmt.Errorf("line %d: %w", i+1, err)
		}
	}
	return nil
}

func (k *Keys) add(raw []byte) (fits bool) {
	block, err := aes.NewCipher(raw)
	if err != nil {
		return false
	}
	added := &key{block: block, size: len(raw), shortHash: byte(siphash.Sum64(raw) & 15)}
	added.fingerprint[0], added.fingerprint[1] = fingerprintKey.Sum128(raw)
	k.mu.Lock()
	defer k.mu.Unlock()
	if !slices.ContainsFunc(k.all, func(known *key) bool { return known.fingerprint == added.fingerprint }) {
		k.all = append(k.all, added)
	}
	return true
}

func (k *Keys) list() []*key {
	if k == nil {
		return nil
	}
	k.mu.RLock()
	defer k.mu.RUnlock()
	return k.all
}

// IsEmpty reports whether there is no key.
func (k *Keys) IsEmpty() bool { return len(k.list()) == 0 }

// lacking is the error for data that none of the keys opens. what says how it is encrypted.
func (k *Keys) lacking(what string) error {
	if k.IsEmpty() {
		return errs.Unsupported("%s; give its key with the DSN key encryption_key or encryption_key_file, "+
			"or use those that the server has recorded with trust_config=1", what)
	}
	return errs.Unsupported("%s, and none of the given keys is the right one; if keys were rotated, give the earlier ones too", what)
}

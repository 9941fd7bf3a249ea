package part

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/mergetree/mergetree/internal/kernel/siphash"
)

// Escape spells a name as ClickHouse does in file names: every byte but A-Z, a-z, 0-9 and _ is %XX.
func Escape(name string) string {
	const digits = "0123456789ABCDEF"
	escaped := make([]byte, 0, len(name))
	for _, c := range []byte(name) {
		if c == '_' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z' {
			escaped = append(escaped, c)
		} else {
			escaped = append(escaped, '%', digits[c>>4], digits[c&15])
		}
	}
	return string(escaped)
}

// Unescape undoes Escape. A name that Escape cannot have made is returned as it is.
func Unescape(name string) string {
	if plain, err := url.PathUnescape(name); err == nil {
		return plain
	}
	return name
}

// hashedName is what ClickHouse calls the files of a stream whose own name is too long.
func hashedName(stream string) string {
	low, high := siphash.Sum128([]byte(stream))
	return fmt.Sprintf("%016x%016x", high, low)
}

func isHashedName(stream string) bool {
	const digits = 32
	return len(stream) == digits && strings.Trim(stream, "0123456789abcdef") == ""
}

// StreamFile returns the name, less its extension, that a stream's files are written under.
func StreamFile(stream string) string {
	const longest = 127 // the default of max_file_name_length
	if len(stream) > longest {
		return hashedName(stream)
	}
	return stream
}

// Package stub reads the files of an object disk that keeps its folders on the server's machine.
// Each file there is a stub, which names the objects that hold its bytes:
//
//	5                   version, 1 to 5
//	1<TAB>30            how many objects, and the sum of their sizes
//	30<TAB>data/xod/eh  for each: its size and key
//	2                   further hard links
//	1                   from version 3: whether it is read-only
//	                    from version 4: the file itself, if it has no objects
//
// Text has the escapes of TSV. A key is relative to the disk's prefix in versions 2 to 4, and begins
// with that prefix in the others.
package stub

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

const (
	newestVersion = 5
	maxStub       = 64 << 20 // each INSERT into a Log table adds a line
)

var stubStart = regexp.MustCompile(`^\d{1,2}\r?\n\d+\t\d+\r?\n`)

// IsStub reports whether a file that begins with start is a stub.
func IsStub(start []byte) bool { return stubStart.Match(start) }

type stub struct {
	objects []object
	inline  string
	size    int64
}

type object struct {
	key  string
	size int64
}

var errMalformed = errs.Corrupt("the file should be the stub of an object disk, but is malformed")

func parse(file []byte) (s stub, err error) {
	if !IsStub(file) {
		return s, errMalformed
	}
	lines := strings.Split(strings.ReplaceAll(string(file), "\r\n", "\n"), "\n")
	version, _ := strconv.Atoi(lines[0])
	if version < 1 || version > newestVersion {
		return s, errs.Unsupported("version %d of the stubs of object disks", version)
	}
	count, total, _ := cutNumber(lines[1])
	if lines = lines[2:]; count >= int64(len(lines)) {
		return s, errMalformed
	}
	for _, line := range lines[:count] {
		size, key, ok := cutNumber(line)
		if key = strings.TrimLeft(unescape(key), "/"); !ok || key == "" {
			return s, errMalformed
		}
		if key = strings.ReplaceAll(strings.TrimPrefix(key, "./"), "//", "/"); !vfs.IsLocal(key) {
			return s, errs.Corrupt("the stub names the object %q, which leads outside its disk", key)
		}
		s.objects, s.size = append(s.objects, object{key, size}), s.size+size
	}
	if rest := lines[count:]; version >= 4 && count == 0 && len(rest) > 2 && rest[2] != "" {
		s.inline = unescape(rest[2])
		s.size = int64(len(s.inline))
	} else if strconv.FormatInt(s.size, 10) != total {
		return s, errMalformed
	}
	return s, nil
}

// cutNumber splits a line at its tab.
func cutNumber(line string) (n int64, rest string, ok bool) {
	number, rest, found := strings.Cut(line, "\t")
	parsed, err := strconv.ParseUint(number, 10, 48)
	return int64(parsed), rest, found && err == nil
}

func unescape(field string) string { return string(text.AppendUnescaped(nil, []byte(field))) }

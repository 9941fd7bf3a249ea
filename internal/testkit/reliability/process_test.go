package reliability

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// These ask Linux about the process. Elsewhere they find nothing.

func anonymousBytes() int { return statusBytes("RssAnon") }

func statusBytes(field string) (bytes int) {
	status, _ := os.ReadFile("/proc/self/status")
	_, rest, _ := strings.Cut(string(status), field+":")
	_, _ = fmt.Sscan(rest, &bytes)
	return bytes << 10
}

// holds reports whether a file under dir is open or mapped.
func holds(dir string) bool {
	maps, _ := os.ReadFile("/proc/self/maps")
	descriptors, _ := filepath.Glob("/proc/self/fd/*")
	for _, descriptor := range descriptors {
		target, _ := os.Readlink(descriptor)
		maps = append(maps, target...)
	}
	return strings.Contains(string(maps), dir)
}

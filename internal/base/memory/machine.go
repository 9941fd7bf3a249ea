package memory

import (
	"os"
	"strconv"
	"strings"
	"sync"

	machine "github.com/pbnjay/memory"
)

// cgroupLimits are where a container's limit shows, in versions 2 and 1.
var cgroupLimits = []string{"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}

// DefaultLimit returns half the memory of the machine or container, or 0 if that is unknown.
// The other half is for the program that we live in, and for the garbage collector's slack.
var DefaultLimit = sync.OnceValue(func() int64 {
	total := int64(machine.TotalMemory())
	for _, path := range cgroupLimits {
		text, _ := os.ReadFile(path)
		if limit, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64); err == nil && (limit < total || total == 0) {
			total = limit
		}
	}
	return total / 2
})

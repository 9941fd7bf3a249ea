// Package ballast makes the garbage collector run less often while a long result is read.
//
// Such a result turns into garbage as fast as it is made. Over a small heap the collector would
// start every few milliseconds, and each time stop the caller's loop and slow it with the write
// barrier. Memory that counts as live but is never touched spaces the cycles out. Unlike GOGC it
// is no setting of the whole process, and it ends with the last result that holds it.
package ballast

import (
	"sync"
	"weak"

	"github.com/mergetree/mergetree/internal/base/memory/bytepool"
)

// size is also how much more garbage gathers between two cycles. It is a multiple of any page size.
const size = 48 << 20

// A Ballast has its effect for as long as it is reachable.
type Ballast struct{ untouched []byte }

var (
	mu     sync.Mutex
	latest weak.Pointer[Ballast]
)

// Get returns the process's one ballast, so that results add none to each other's.
func Get() *Ballast {
	mu.Lock()
	defer mu.Unlock()
	b := latest.Value()
	if b == nil {
		b = &Ballast{bytepool.Fresh(size)}
		evict(b.untouched)
		latest = weak.Make(b)
	}
	return b
}

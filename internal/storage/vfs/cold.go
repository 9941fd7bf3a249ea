package vfs

import (
	"sync/atomic"
	"time"
)

const (
	// coldSpell is how long files are taken to be out of the page cache after a read has gone to a disk.
	coldSpell = 50 * time.Millisecond
	// lookInterval is about what one such read takes, so asking more often would tell nothing new.
	lookInterval = 200 * time.Microsecond
)

var (
	processStart        = time.Now()
	seenDiskReads       atomic.Int64
	nextLook, coldUntil atomic.Int64 // since processStart
)

// MayWait reports whether reading near p is likely to wait for a store or a disk, so that it pays to
// read ahead and side by side. In the page cache that would only cost time.
func (p Path) MayWait() bool {
	_, foreign := p.fs.(*ioFS)
	return p.Slow() || !foreign && isDiskCold()
}

// isDiskCold goes by the whole process's reads. That takes one cheap call, where asking about each
// page would take many, and Linux tells only those who may write the file.
func isDiskCold() bool {
	now := time.Since(processStart)
	if int64(now) >= nextLook.Load() {
		nextLook.Store(int64(now + lookInterval))
		if reads := diskReads(); seenDiskReads.Swap(reads) != reads {
			coldUntil.Store(int64(now + coldSpell))
		}
	}
	return int64(now) < coldUntil.Load()
}

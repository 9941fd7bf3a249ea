package vfs

import (
	"hash/maphash"
	"io/fs"
	"time"
)

// File times come from a clock that ticks, so a second change within one tick leaves no trace.
// These bound the tick where times have fractions of a second, and where they do not.
const (
	fineTick   = 25 * time.Millisecond
	coarseTick = 2 * time.Second
)

// A Stamp tells the versions of a file apart. The zero Stamp says nothing.
type Stamp struct {
	size     int64
	inode    uint64
	modified int64 // nanoseconds since the epoch, or 0 if unknown
	changed  int64 // of the inode, which no copying tool can set back
	settled  bool
	linked   bool // it has several names
}

// immutable is the stamp of whatever can never change.
var immutable = Stamp{settled: true}

func stampOf(info fs.FileInfo) Stamp {
	s := Stamp{size: info.Size()}
	if info.ModTime().IsZero() {
		return s
	}
	s.modified = info.ModTime().UnixNano()
	s.inode, s.changed, s.linked = inodeOf(info)
	last := s.changed
	if last == 0 {
		last = s.modified
	}
	tick := fineTick
	if last%int64(time.Second) == 0 {
		tick = coarseTick
	}
	s.settled = time.Since(time.Unix(0, last)).Abs() > tick
	return s
}

// VersionStamp returns the stamp of something in a store, which names its versions.
func VersionStamp(size int64, version string, modified time.Time) Stamp {
	s := Stamp{size: size, inode: maphash.String(versionSeed, version), settled: true}
	if !modified.IsZero() {
		s.modified = modified.Truncate(time.Second).UnixNano() // only listings have fractions
	}
	return s
}

var versionSeed = maphash.MakeSeed()

// Proves reports whether s, taken earlier, proves that the file was unchanged when later was taken.
// It cannot if the file system keeps no times, or if the file had only just changed.
func (s Stamp) Proves(later Stamp) bool {
	return s.settled && s.Matches(later) && s.changed == later.changed
}

// Matches reports whether nothing suggests that the contents differ. New hard links do not count.
func (s Stamp) Matches(other Stamp) bool {
	return s.size == other.size && s.inode == other.inode && s.modified == other.modified
}

// Modified returns when the contents last changed, or the start of 1970 if that is unknown.
func (s Stamp) Modified() time.Time { return time.Unix(0, s.modified) }

// MayBeLinked reports whether a file has, or may have had, another hard link. Losing one leaves
// only a change of the inode after the last write.
func (s Stamp) MayBeLinked() bool { return s.linked || s.changed > s.modified }

// Immutable reports whether the file can never change, as in an archive.
func (s Stamp) Immutable() bool { return s == immutable }

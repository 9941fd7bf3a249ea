package catalog

import (
	"slices"
	"strings"
	"time"

	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// A server removes a part by renaming it to delete_tmp_* first. It means to remove the empty part
// that covers a dropped one last, but two of its threads can overtake each other. The dropped part
// then seems active until its own turn comes.
const (
	removalPrefix = "delete_tmp_"
	// removalPause is how long to wait on a sign that DROP PART and TTL give too.
	removalPause = 250 * time.Millisecond
)

func isBeingRemoved(name string) bool { return strings.HasPrefix(name, removalPrefix) }

// noteUnfinishedCleanup adds to l.awaited if a part may have lost its cover. last may be nil.
func (l *listing) noteUnfinishedCleanup(last *listing, temporary []string, dated bool) {
	for _, name := range temporary {
		removed, ok := part.ParseEntry(vfs.Entry{Name: strings.TrimPrefix(name, removalPrefix), Dir: true}, dated)
		if !ok {
			continue
		}
		isNeighbour := func(p placedPart) bool { return p.Partition == removed.Partition && p.hasRows() }
		if _, covered := l.coverOf(removed); !covered && slices.ContainsFunc(l.parts, isNeighbour) {
			l.await(commitStall, name)
		}
	}
	if last == nil {
		return
	}
	for _, p := range l.parts {
		if cover, covered := last.coverOf(p.Info); covered && !cover.hasRows() && p.hasRows() && cover.Name != p.Name {
			l.await(commitStall, p.Name)
		}
	}
	// If the covers came and went unseen, all that shows is that a partition has lost some of its parts.
	shrunk := map[string]bool{}
	for _, p := range last.parts {
		if cover, covered := l.coverOf(p.Info); p.hasRows() && (!covered || !cover.hasRows()) {
			shrunk[p.Partition] = true
		}
	}
	for _, p := range l.parts {
		if _, wasThere := last.coverOf(p.Info); shrunk[p.Partition] && wasThere && p.hasRows() {
			l.await(removalPause, p.Name)
		}
	}
}

func (p placedPart) hasRows() bool { return p.Rows > 0 }

// coverOf returns the active part that is, or has replaced, another.
func (l *listing) coverOf(other part.Info) (placedPart, bool) {
	i, found := slices.BinarySearchFunc(l.parts, other, func(p placedPart, other part.Info) int { return p.Compare(other) })
	if !found {
		i--
	}
	if i < 0 || !l.parts[i].Covers(other) {
		return placedPart{}, false
	}
	return l.parts[i], true
}

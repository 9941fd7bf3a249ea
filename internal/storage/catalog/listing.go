package catalog

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/backup"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// maxAttempts bounds the listings of a directory that will not hold still.
const maxAttempts = 64

// A listing is a table's directories at one moment.
type listing struct {
	watch     vfs.Watch
	members   []member
	parts     []placedPart   // the active ones, with those that are empty and the patches
	damaged   []*DamagedPart // the active ones that cannot be opened
	mutations []*mutation    // oldest first; only those pending for some part
	begun     time.Time
	// awaited names what a running server is about to rename, replace or remove, if the listing may
	// show only half of that change. patience is how long it can take to do so.
	awaited  []string
	patience time.Duration
	snapshot atomic.Pointer[Snapshot]
}

type placedPart struct {
	*part.Part
	directory
	tracked bool // by transactions
}

func (l *listing) opened() []*part.Part {
	parts := make([]*part.Part, len(l.parts))
	for i, p := range l.parts {
		parts[i] = p.Part
	}
	return parts
}

// A member is an entry of a table's directory that bears on its rows.
type member struct {
	directory
	name string
	info part.Info // if it is a part
}

func (m member) isPart() bool { return m.info.Name != "" }

// current returns a listing that was true at some moment during the call.
func (s *storage) current(ctx context.Context) (*listing, error) {
	if last := s.latest.Load(); last != nil && last.holds(ctx) {
		return last, nil
	}
	if s.listing.Acquire(ctx, 1) != nil {
		return nil, errs.OfContext(ctx)
	}
	defer s.listing.Release(1)
	last := s.latest.Load()
	if last != nil && last.holds(ctx) {
		return last, nil
	}
	known := map[vfs.Path]placedPart{}
	if last != nil {
		for _, p := range last.parts {
			known[p.Dir] = p
		}
	}
	next, err := s.listBetweenCommits(ctx, known)
	if ctx.Err() != nil {
		return nil, errs.OfContext(ctx)
	}
	if err != nil {
		s.release()
		return nil, err
	}
	s.cache.Forget(retired(last, next, known))
	s.latest.Store(next)
	return next, nil
}

// holds is false for a damaged table, since it may be mended without a trace in what is watched.
func (l *listing) holds(ctx context.Context) bool {
	return len(l.damaged) == 0 && !slices.ContainsFunc(l.mutations, (*mutation).isDamaged) && l.watch.Holds(ctx)
}

// retired returns the parts that the last listing, if any, or an attempt at the next one has opened, and that the next lacks.
func retired(last, next *listing, known map[vfs.Path]placedPart) (parts []*part.Part) {
	kept := make(map[*part.Part]bool, len(next.parts))
	for _, p := range next.parts {
		kept[p.Part] = true
	}
	if last != nil {
		parts = last.opened()
	}
	for _, p := range known {
		parts = append(parts, p.Part)
	}
	return slices.DeleteFunc(parts, func(p *part.Part) bool { return kept[p] })
}

// list reads the directories until they hold still. It opens the parts that are not known and adds
// them to known, so that each attempt on a busy table has less left to do.
func (s *storage) list(ctx context.Context, known map[vfs.Path]placedPart) (*listing, error) {
	for range maxAttempts {
		if l, err := s.listOnce(ctx, known); !errors.Is(err, vfs.ErrChanged) {
			return l, err
		}
	}
	return nil, fmt.Errorf("table %s: %w", s.label, vfs.ErrChanged)
}

func (s *storage) listOnce(ctx context.Context, known map[vfs.Path]placedPart) (l *listing, err error) {
	l = &listing{begun: time.Now()}
	var temporary []string
	if l.members, temporary, err = s.scan(ctx, &l.watch); err != nil {
		return nil, err
	}
	// A scan can miss both a new part and, later in the directory, the ones that it replaced.
	// A second scan then differs, because the new part is there throughout it.
	if !l.watch.Holds(ctx) {
		again, later, err := s.scan(ctx, new(vfs.Watch))
		if err != nil {
			return nil, err
		}
		if !slices.Equal(l.members, again) {
			return nil, vfs.ErrChanged
		}
		temporary = append(temporary, later...)
	}
	if err := s.openActive(ctx, l, known); err != nil {
		return nil, err
	}
	if err := s.readLogs(ctx, l); err != nil {
		return nil, err
	}
	if err := s.readMutations(ctx, l); err != nil {
		return nil, err
	}
	if s.spec.IsFrozen() {
		l.forgetLaterClears()
	}
	if len(l.parts) > 0 { // a copy made over the old files leaves the directories' stamps alone
		newest := l.parts[len(l.parts)-1]
		if _, err := l.watch.Stat(ctx, newest.StampedFile()); err != nil {
			return nil, newest.Blame(newest.StampedFile().Base(), err)
		}
	}
	if s.isFixture() || !l.mayHaveServer(ctx) {
		return l, nil
	}
	l.noteUnfinishedCleanup(s.latest.Load(), temporary, s.dated)
	return l, s.noteUnfinishedCommit(ctx, l, slices.DeleteFunc(temporary, isBeingRemoved))
}

// scan returns the table's members, and the names of the parts that are staged for a commit or being removed.
func (s *storage) scan(ctx context.Context, w *vfs.Watch) (members []member, temporary []string, err error) {
	dirs, err := s.directories(ctx, w)
	if err != nil {
		return nil, nil, err
	}
	if s.spec.LonePart {
		dir := dirs[0].Path
		_, err := w.Stat(ctx, dir)
		return []member{{dirs[0], dir.Base(), loneInfo(dir.Base())}}, nil, err
	}
	for _, dir := range dirs {
		entries, err := w.List(ctx, dir.Path)
		if err != nil {
			return nil, nil, fmt.Errorf("table %s: %w", s.label, err)
		}
		for _, entry := range entries {
			if info, ok := part.ParseEntry(entry, s.dated); ok && !dir.SkipParts {
				members = append(members, member{dir, entry.Name, info})
			} else if _, ok := mutationNumber(entry.Name); (ok || entry.Name == backup.MutationsFolder) && !dir.SkipMutations {
				members = append(members, member{directory: dir, name: entry.Name})
			} else if part.IsLog(entry.Name) && !dir.SkipParts {
				members = append(members, member{directory: dir, name: entry.Name})
			} else if (isStaged(entry.Name) || isBeingRemoved(entry.Name)) && !dir.SkipParts {
				temporary = append(temporary, entry.Name)
			}
		}
	}
	return members, temporary, nil
}

// loneInfo makes the best of the name of a part's directory, which may have been changed.
func loneInfo(name string) part.Info {
	info := parseDetachedName(name, false).Info
	if info.Name == "" || info.IsPatch() {
		return part.Info{Name: name, Partition: "all", MinBlock: 1, MaxBlock: 1}
	}
	return info
}

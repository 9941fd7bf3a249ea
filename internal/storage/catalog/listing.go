package catalog

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// maxAttempts bounds the listings of a directory that will not hold still.
const maxAttempts = 64

// A listing is a table's directories at one moment.
type listing struct {
	watch     watch
	parts     []placedPart // the active ones, with those that are empty and the patches
	mutations []*mutation  // oldest first; only those pending for some part
	damaged   []error      // of active parts that cannot be opened
	snapshot  atomic.Pointer[Snapshot]
}

type placedPart struct {
	*part.Part
	disk    int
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
	info part.Info // unless it is a mutation
}

// current returns a listing that was true at some moment during the call.
func (s *storage) current() (*listing, error) {
	if last := s.latest.Load(); last != nil && last.holds() {
		return last, nil
	}
	s.listing.Lock()
	defer s.listing.Unlock()
	last := s.latest.Load()
	if last != nil && last.holds() {
		return last, nil
	}
	known := map[vfs.Path]placedPart{}
	if last != nil {
		for _, p := range last.parts {
			known[p.Dir] = p
		}
	}
	for range maxAttempts {
		next, err := s.list(known)
		if errors.Is(err, vfs.ErrChanged) {
			continue
		}
		if err != nil {
			s.release()
			return nil, err
		}
		if last != nil {
			s.cache.Forget(retired(last, next))
		}
		s.latest.Store(next)
		return next, nil
	}
	return nil, fmt.Errorf("table %s: %w", s.label, vfs.ErrChanged)
}

func (l *listing) holds() bool { return len(l.damaged) == 0 && l.watch.holds() }

func retired(last, next *listing) []*part.Part {
	kept := make(map[*part.Part]bool, len(next.parts))
	for _, p := range next.parts {
		kept[p.Part] = true
	}
	return slices.DeleteFunc(last.opened(), func(p *part.Part) bool { return kept[p] })
}

// list reads the directories, and opens the parts that are not known. It adds those to known, so
// that each attempt on a busy table has less left to do.
func (s *storage) list(known map[vfs.Path]placedPart) (*listing, error) {
	l := &listing{}
	members, err := s.scan(&l.watch)
	if err != nil {
		return nil, err
	}
	// A scan can miss both a new part and, later in the directory, the ones that it replaced.
	// A second scan then differs, because the new part is there throughout it.
	if !l.watch.holds() {
		again, err := s.scan(new(watch))
		if err != nil {
			return nil, err
		}
		if !slices.Equal(members, again) {
			return nil, vfs.ErrChanged
		}
	}
	if err := s.openActive(l, members, known); err != nil {
		return nil, err
	}
	if err := s.readMutations(l, members); err != nil {
		return nil, err
	}
	if s.source.freeze != "" {
		l.forgetLaterClears()
	}
	if len(l.parts) > 0 { // a copy made over the old files leaves the directories' stamps alone
		newest := l.parts[len(l.parts)-1]
		if _, err := l.watch.stat(newest.Witness()); err != nil {
			return nil, newest.Blame(newest.Witness().Base(), err)
		}
	}
	return l, nil
}

func (s *storage) scan(w *watch) ([]member, error) {
	if dir := s.source.dir; s.source.lonePart {
		_, err := w.stat(dir)
		return []member{{directory{path: dir}, dir.Base(), loneInfo(dir.Base())}}, err
	}
	dirs, err := s.directories(w)
	if err != nil {
		return nil, err
	}
	var members []member
	for _, dir := range dirs {
		entries, err := w.list(dir.path)
		if err != nil {
			return nil, fmt.Errorf("table %s: %w", s.label, err)
		}
		for _, entry := range entries {
			if info, ok := parsePartName(entry, s.dated); ok && !dir.skipParts {
				members = append(members, member{dir, entry.Name, info})
			} else if _, ok := mutationNumber(entry.Name); (ok || entry.Name == backupMutations) && !dir.skipMutations {
				members = append(members, member{directory: dir, name: entry.Name})
			}
		}
	}
	return members, nil
}

// parsePartName tries both forms of name. Few fit both, and for those the table's own comes first.
func parsePartName(entry vfs.Entry, dated bool) (part.Info, bool) {
	if !entry.Dir && !entry.Link {
		return part.Info{}, false
	}
	if info, ok := part.ParseName(entry.Name, dated); ok {
		return info, true
	}
	return part.ParseName(entry.Name, !dated)
}

// loneInfo makes the best of the name of a part's directory, which may have been changed.
func loneInfo(name string) part.Info {
	info := parseDetachedName(name, false).Info
	if info.Name == "" || info.IsPatch() {
		return part.Info{Name: name, Partition: "all", MinBlock: 1, MaxBlock: 1}
	}
	return info
}

// openActive fills l with the parts that no committed part covers.
func (s *storage) openActive(l *listing, members []member, known map[vfs.Path]placedPart) error {
	var infos []part.Info
	byName := map[string]member{} // a part that is being moved lies on two disks
	for _, m := range members {
		if m.info.Name != "" {
			infos, byName[m.info.Name] = append(infos, m.info), m
		}
	}
	for {
		active, overlap := part.Active(infos)
		if overlap != nil {
			active = infos // uncommitted parts may be the cause
		}
		l.parts, l.damaged = nil, nil
		uncommitted := map[string]bool{}
		for _, info := range active {
			p, state, err := s.openPart(byName[info.Name], known, &l.watch)
			switch {
			case errors.Is(err, vfs.ErrChanged):
				return err
			case err != nil:
				l.damaged = append(l.damaged, &DamagedPart{Info: info, Err: err})
			case state == part.Uncommitted:
				uncommitted[info.Name] = true
			case state != part.Removed:
				l.parts = append(l.parts, p)
			}
		}
		if len(uncommitted) == 0 && overlap != nil {
			return fmt.Errorf("table %s: %w", s.label, overlap)
		}
		if len(uncommitted) == 0 {
			return nil
		}
		infos = slices.DeleteFunc(infos, func(info part.Info) bool { return uncommitted[info.Name] })
	}
}

func (s *storage) openPart(m member, known map[vfs.Path]placedPart, w *watch) (placedPart, part.Visibility, error) {
	at := part.Location{Info: m.info, Dir: m.path, Table: s.label, Granularity: s.granularity}
	if !s.source.lonePart {
		at.Dir = m.path.Join(m.name)
	}
	p, current := known[at.Dir]
	current = current && p.Current()
	state := part.Untracked
	var err error
	// A lone part is read whatever became of it. A backup holds only visible parts.
	if (!current || p.tracked) && !s.source.lonePart && !s.source.inBackup {
		file := at.Dir.Join(part.TransactionFile)
		if info, err := file.Stat(); !vfs.IsMissing(err) {
			*w = append(*w, sighting{path: file, stamp: info.Stamp})
			if state, err = at.Visibility(); err != nil || state == part.Uncommitted || state == part.Removed {
				return placedPart{}, state, err
			}
		}
	}
	if !current {
		p = placedPart{disk: m.disk, tracked: state != part.Untracked}
		if p.Part, err = s.cache.Open(at); err != nil {
			return p, state, err
		}
		known[at.Dir] = p
	}
	return p, state, nil
}

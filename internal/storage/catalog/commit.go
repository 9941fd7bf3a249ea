package catalog

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// A server changes several parts at once under a lock that we cannot take, so its directory passes
// through states that the table never has:
//
//	ATTACH PARTITION FROM, and MOVE PARTITION in its target
//	    stage all new parts as tmp_replace_from_* or tmp_move_from_*, then rename each
//	DROP and DETACH PARTITION, TRUNCATE, and MOVE PARTITION in its source
//	    stage an empty part to cover each old one as tmp_empty_*, then rename each
//	REPLACE PARTITION
//	    skips a block number, does as ATTACH, and only then stages one empty part to cover the old ones
//
// A listing that may show such a state is repeated. A crash leaves the same states for good, and
// the server then takes them as they are, so they count only while the last rename is recent.
const (
	// commitStall is the longest that a server is taken to pause within a commit. It sets a part's
	// time in whole seconds, so that may be one less.
	commitStall = 3 * time.Second
	// maxCommitWait bounds the wait for a table that goes from one commit straight to the next.
	maxCommitWait = 30 * time.Second
	commitPoll    = 200 * time.Microsecond
)

func isStaged(name string) bool {
	return slices.ContainsFunc([]string{"tmp_replace_from_", "tmp_move_from_", "tmp_empty_"},
		func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// changedLately reports whether a file had changed shortly before the listing, or has since.
func (l *listing) changedLately(file vfs.Info) bool {
	modified := file.Stamp.Modified()
	return l.begun.Sub(modified) < commitStall && time.Until(modified) < commitStall
}

func (l *listing) await(patience time.Duration, names ...string) {
	if len(names) > 0 {
		l.awaited, l.patience = append(l.awaited, names...), max(l.patience, patience)
	}
}

// listBetweenCommits returns a listing that shows no half of a change.
func (s *storage) listBetweenCommits(ctx context.Context, known map[vfs.Path]placedPart) (*listing, error) {
	var suspect *listing
	var since time.Time
	for start := time.Now(); time.Since(start) < maxCommitWait; {
		l, err := s.list(ctx, known)
		if err != nil || len(l.awaited) == 0 {
			return l, err
		}
		slices.Sort(l.awaited)
		finished := func(name string) bool { _, still := slices.BinarySearch(l.awaited, name); return !still }
		if suspect == nil || slices.ContainsFunc(suspect.awaited, finished) {
			suspect, since = l, time.Now()
		}
		waited := max(l.begun.Sub(since), 0)
		if waited > suspect.patience { // nothing that it awaits has happened, so it was not within a change
			return suspect, nil
		}
		time.Sleep(commitPoll + waited/8)
	}
	return nil, fmt.Errorf("table %s: %w", s.label, vfs.ErrChanged)
}

// noteUnfinishedCommit adds to l.awaited if a commit may have been under way.
func (s *storage) noteUnfinishedCommit(ctx context.Context, l *listing, staged []string) error {
	for _, p := range slices.Backward(l.parts) {
		if len(staged) == 0 || !isNew(p.Info) && p.Rows > 0 {
			continue
		}
		if recent, err := l.justRenamed(ctx, p.Dir); err != nil {
			return err
		} else if recent {
			l.await(commitStall, staged...)
			break
		}
	}
	for counter, parts := range s.byBlockCounter(l) {
		skipped, err := l.justSkippedBlocks(ctx, parts)
		if err != nil {
			return err
		}
		for _, block := range skipped {
			l.await(commitStall, l.partsToBeReplaced(counter, block)...)
		}
	}
	return nil
}

// isNew reports a part that may have just been inserted, or brought from another table.
func isNew(p part.Info) bool { return p.MinBlock == p.MaxBlock && p.Mutation == 0 }

func (l *listing) justRenamed(ctx context.Context, dir vfs.Path) (bool, error) {
	info, err := dir.Stat(ctx)
	if vfs.IsMissing(err) {
		err = vfs.ErrChanged
	}
	return l.changedLately(info), err
}

// mayHaveServer reports whether parts lie in a directory that has just changed, and is no FREEZE.
func (l *listing) mayHaveServer(ctx context.Context) bool {
	var dirs []vfs.Path
	for _, p := range l.parts {
		if !slices.Contains(dirs, p.Path) {
			dirs = append(dirs, p.Path)
		}
	}
	return slices.ContainsFunc(dirs, func(dir vfs.Path) bool {
		info, err := dir.Stat(ctx)
		return err == nil && l.changedLately(info) && dir.Join("detached").IsDir(ctx)
	})
}

// byBlockCounter groups all parts on disk by what numbers their blocks: the partition in a
// replicated table, and otherwise the table, which has the key "".
func (s *storage) byBlockCounter(l *listing) map[string][]member {
	groups := map[string][]member{}
	for _, m := range l.members {
		switch {
		case m.isPart() && s.replicated:
			groups[m.info.Partition] = append(groups[m.info.Partition], m)
		case m.isPart():
			groups[""] = append(groups[""], m)
		}
	}
	return groups
}

// justSkippedBlocks returns the numbers that no part or mutation has, and whose successors are new.
func (l *listing) justSkippedBlocks(ctx context.Context, parts []member) (skipped []int64, err error) {
	slices.SortFunc(parts, func(a, b member) int { return cmp.Compare(a.info.MinBlock, b.info.MinBlock) })
	var successors []member
	mutations, reach := l.mutationNumbers(), parts[0].info.MaxBlock
	for _, m := range parts {
		if before := m.info.MinBlock - 1; before > reach && !mutations[before] && isNew(m.info) {
			successors = append(successors, m)
		}
		reach = max(reach, m.info.MaxBlock)
	}
	for _, m := range slices.Backward(successors) {
		if recent, err := l.justRenamed(ctx, m.Path.Join(m.name)); !recent {
			return skipped, err
		}
		skipped = append(skipped, m.info.MinBlock-1)
	}
	return skipped, nil
}

// partsToBeReplaced names a part with rows from before a skipped block in each partition that has
// a clone from after it. Inserts can come between the two.
func (l *listing) partsToBeReplaced(counter string, skipped int64) (names []string) {
	var old part.Info
	for _, p := range l.parts {
		switch {
		case counter != "" && p.Partition != counter:
		case p.MaxBlock < skipped && p.Rows > 0:
			old = p.Info
		case p.MinBlock > skipped && p.Partition == old.Partition && isNew(p.Info) && p.MayBeClone():
			names, old = append(names, old.Name), part.Info{}
		}
	}
	return names
}

package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// An openedPart is what came of opening one part's directory.
type openedPart struct {
	placedPart
	transactions part.Transactions
	damage       *DamagedPart
}

// openActive fills l with those of its members that no committed part covers.
func (s *storage) openActive(ctx context.Context, l *listing, known map[vfs.Path]placedPart) error {
	var infos []part.Info
	byName := map[string]member{} // a part that is being moved lies on two disks
	for _, m := range l.members {
		if m.isPart() {
			infos, byName[m.info.Name] = append(infos, m.info), m
		}
	}
	committed := map[string]bool{"": true} // by transaction id; no id stands for no transaction
	for {
		active := part.Active(infos)
		members := make([]member, len(active))
		for i, info := range active {
			members[i] = byName[info.Name]
		}
		opened, err := s.openAll(ctx, members, known, l)
		if err != nil {
			return err
		}
		for _, p := range opened {
			if p.damage != nil && errors.Is(p.damage, vfs.ErrChanged) {
				return p.damage
			}
			for _, t := range []part.Transaction{p.transactions.Creation, p.transactions.Removal} {
				if t.Committed {
					committed[t.ID] = true
				}
			}
		}
		uncommitted := map[string]bool{}
		for i, p := range opened {
			if !committed[p.transactions.Creation.ID] {
				uncommitted[active[i].Name] = true
			}
		}
		if len(uncommitted) == 0 {
			l.add(opened, committed)
			l.separate(s.label)
			return nil
		}
		// Those cover nothing, which may leave other parts active.
		infos = slices.DeleteFunc(infos, func(info part.Info) bool { return uncommitted[info.Name] })
	}
}

func (l *listing) add(opened []openedPart, committed map[string]bool) {
	for _, p := range opened {
		switch removal := p.transactions.Removal; {
		case removal.Committed || removal.ID != "" && committed[removal.ID]:
		case p.damage != nil:
			l.damaged = append(l.damaged, p.damage)
		default:
			l.parts = append(l.parts, p.placedPart)
		}
	}
}

// openAll opens parts, side by side if they may keep us waiting, and adds them to known.
func (s *storage) openAll(ctx context.Context, members []member, known map[vfs.Path]placedPart, l *listing) ([]openedPart, error) {
	opened := make([]openedPart, len(members))
	if len(members) > 0 && (members[0].Path.MayWait() || slices.ContainsFunc(members, func(m member) bool { return m.Path.Slow() })) {
		notes := make([]listing, len(members))
		err := vfs.SideBySide(ctx, len(members), func(i int) error {
			notes[i].begun = l.begun
			if opened[i] = s.openPart(ctx, members[i], known, &notes[i]); opened[i].damage == nil {
				_, _ = opened[i].Schema(ctx) // which planning would load part by part
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		for i := range notes {
			l.watch = append(l.watch, notes[i].watch...)
			l.await(notes[i].patience, notes[i].awaited...)
		}
	} else {
		for i, m := range members {
			opened[i] = s.openPart(ctx, m, known, l)
		}
	}
	for _, p := range opened {
		if p.damage == nil {
			known[p.Dir] = p.placedPart
		}
	}
	return opened, nil
}

func (s *storage) openPart(ctx context.Context, m member, known map[vfs.Path]placedPart, l *listing) (p openedPart) {
	at := part.Location{Info: m.info, Dir: m.Path, Table: s.label, Granularity: s.granularity}
	if !s.spec.LonePart {
		at.Dir = m.Path.Join(m.name)
	}
	last, current := known[at.Dir]
	current = current && last.Current(ctx)
	var err error
	// A lone part is read whatever became of it. A backup holds only visible parts.
	if (!current || last.tracked) && !s.spec.LonePart && !s.spec.InBackup {
		if p.transactions, err = l.readTransactions(ctx, at); err != nil {
			return openedPart{damage: &DamagedPart{Info: m.info, Err: err}}
		}
	}
	p.placedPart = placedPart{last.Part, m.directory, p.transactions != part.Transactions{}}
	if !current {
		if p.Part, err = s.cache.Open(ctx, at); err != nil {
			p.damage = &DamagedPart{Info: m.info, Err: err, at: &at, directory: m.directory}
			return p
		}
	}
	return p
}

// readTransactions looks for the temporary file first, since a server renames it to the other.
func (l *listing) readTransactions(ctx context.Context, at part.Location) (part.Transactions, error) {
	file, temporary := at.Dir.Join(part.TransactionFile), at.Dir.Join(part.TransactionTempFile)
	unfinished, noTemporary := temporary.Stat(ctx)
	info, err := file.Stat(ctx)
	switch {
	case !vfs.IsMissing(err):
		l.watch.Add(file, info.Stamp)
		found, err := at.Transactions(ctx)
		if vfs.IsMissing(err) {
			err = vfs.ErrChanged
		}
		return found, err
	case vfs.IsMissing(noTemporary):
		return part.Transactions{}, nil
	case noTemporary != nil:
		return part.Transactions{}, fmt.Errorf("table %s: %w", at.Table, noTemporary)
	}
	l.watch.Add(temporary, unfinished.Stamp)
	if l.changedLately(unfinished) {
		l.await(commitStall, temporary.String())
	}
	return part.Transactions{Creation: part.RolledBack}, nil
}

// separate leaves in l.parts none that overlap, and counts the others as damaged.
func (l *listing) separate(table string) {
	var apart []placedPart
	for rest := l.parts; len(rest) > 0; {
		n, reach := 1, rest[0].Info
		for ; n < len(rest) && reach.Overlaps(rest[n].Info); n++ {
			reach.MaxBlock = max(reach.MaxBlock, rest[n].MaxBlock)
		}
		if n == 1 {
			apart = append(apart, rest[0])
		} else {
			apart = append(apart, l.chooseAmong(rest[:n], table)...)
		}
		rest = rest[n:]
	}
	l.parts = apart
}

// chooseAmong prefers the parts that bring back no deleted rows, and then the larger ones.
func (l *listing) chooseAmong(overlapping []placedPart, table string) (chosen []placedPart) {
	slices.SortStableFunc(overlapping, func(a, b placedPart) int {
		return cmp.Or(cmp.Compare(b.Mutation, a.Mutation), cmp.Compare(min(a.Rows, 1), min(b.Rows, 1)), cmp.Compare(b.Rows, a.Rows))
	})
	for _, p := range overlapping {
		winner := slices.IndexFunc(chosen, func(other placedPart) bool { return other.Overlaps(p.Info) })
		if winner < 0 {
			chosen = append(chosen, p)
			continue
		}
		err := errs.Corrupt("parts %s and %s overlap, and neither replaces the other", chosen[winner].Name, p.Name)
		l.damaged = append(l.damaged, &DamagedPart{Info: p.Info, Rows: p.Rows, Err: fmt.Errorf("table %s: %w", table, err)})
	}
	slices.SortFunc(chosen, placedPart.compare)
	return chosen
}

func (p placedPart) compare(other placedPart) int { return p.Compare(other.Info) }

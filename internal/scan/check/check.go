// Package check runs CHECK TABLE, which verifies every file of a table's active parts.
package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/stats/progress"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/bind"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/storage/vfs"
	"github.com/mergetree/mergetree/parse"
)

// smallFile is the size below which fetching a file takes little more than its request.
const smallFile = 256 << 10

// A Checker is what CHECK TABLE needs from the query that runs it.
type Checker struct {
	Binder   *bind.Binder
	Parallel func(jobs int, job func(i int) error) error
	Progress *progress.Meter // may be nil
}

// A partResult is a row of CHECK TABLE.
type partResult struct {
	part.Info
	opened *catalog.TablePart // nil if it cannot be
	faults []error            // may hold nils
}

// Table checks the parts, and returns a query that gives a row for each.
func (c Checker) Table(statement *parse.CheckTable) (*bind.Query, error) {
	table, err := c.Binder.Catalog.Table(c.Binder.Context, cmp.Or(statement.Name.Database, c.Binder.Env.Database), statement.Name.Table)
	if err != nil {
		return nil, err
	}
	snapshot, err := table.PartialSnapshot(c.Binder.Context)
	if err != nil {
		return nil, err
	}
	results, err := c.chosen(statement, table, activeParts(snapshot))
	if err == nil {
		err = c.verify(table, results)
	}
	if err != nil {
		return nil, err
	}
	return c.query(results)
}

func (c Checker) query(results []partResult) (*bind.Query, error) {
	names, messages, passed := vector.OfStrings(), vector.OfStrings(), make([]uint8, len(results))
	for i, result := range results {
		fault := errors.Join(result.faults...)
		if errors.Is(fault, vfs.ErrChanged) || isUnreadable(fault) {
			return nil, fault
		}
		if names.AddString(result.Name); fault == nil {
			passed[i] = 1
			messages.AddString("")
		} else {
			messages.AddString(strings.Join(slices.Compact(strings.Split(fault.Error(), "\n")), "; "))
		}
	}
	header, columnTypes := []string{"part_path", "is_passed", "message"}, []*types.Type{types.String, types.UInt8, types.String}
	return c.Binder.Result(header, columnTypes, names, vector.Of(passed...), messages), nil
}

// isUnreadable reports a part that may well be sound, but needs a key, its objects or a feature that we lack.
func isUnreadable(fault error) bool {
	damaged, ok := errors.AsType[*catalog.DamagedPart](fault)
	return errors.Is(fault, errs.ErrUnsupported) && !part.IsDamage(fault) && (!ok || !damaged.IsLost())
}

// activeParts lists the damaged parts, the sound ones and the patches, each once.
func activeParts(snapshot *catalog.Snapshot) (all []partResult) {
	for _, damaged := range snapshot.Damaged {
		all = append(all, partResult{Info: damaged.Info, faults: []error{damaged}})
	}
	for _, p := range snapshot.Parts {
		all = append(all, partResult{Info: p.Info, opened: p})
		for _, patch := range p.Patches {
			all = append(all, partResult{Info: patch.Info, opened: patch})
		}
	}
	slices.SortStableFunc(all, func(a, b partResult) int { return a.Compare(b.Info) })
	return slices.CompactFunc(all, func(a, b partResult) bool { return a.Name == b.Name && a.opened == b.opened })
}

// chosen applies PART or PARTITION.
func (c Checker) chosen(statement *parse.CheckTable, table *catalog.Table, all []partResult) ([]partResult, error) {
	switch {
	case statement.Part != "":
		if all = slices.DeleteFunc(all, func(r partResult) bool { return r.Name != statement.Part }); len(all) > 0 { // one on each shard
			return all, nil
		}
		return nil, fmt.Errorf("table %s has no active part %s", table, statement.Part)
	case statement.PartitionID != "":
		return slices.DeleteFunc(all, func(r partResult) bool { return r.Partition != statement.PartitionID }), nil
	case statement.Partition != nil:
		others, err := c.otherPartitions(table, statement.Partition, all)
		return slices.DeleteFunc(all, func(r partResult) bool { return others[r.DataPartition()] }), err
	}
	return all, nil
}

// verify hashes every file of the parts, a file to a worker, and adds the faults to the results.
func (c Checker) verify(table *catalog.Table, results []partResult) error {
	type job struct {
		check       func() error
		rows, bytes int64
		waits       bool // for a store, far longer than it computes
		fault       *error
	}
	var jobs []job
	for i := range results {
		r, p := &results[i], results[i].opened
		if p == nil {
			continue
		}
		files, err := p.Files(c.Binder.Context)
		if err != nil {
			r.faults = []error{err}
			continue
		}
		r.faults = make([]error, len(files)+1)
		total, rowsLeft := 1.0, int64(p.Rows)
		for _, file := range files {
			total += float64(file.Stored)
		}
		for n, file := range files { // for progress, a file stands for its share of the rows
			rows := int64(float64(p.Rows) * float64(file.Stored) / total)
			waits := p.Dir.Slow() && file.Stored < smallFile
			jobs, rowsLeft = append(jobs, job{func() error { return p.Verify(c.Binder.Context, file.Name) }, rows, file.Stored, waits, &r.faults[n]}), rowsLeft-rows
		}
		jobs = append(jobs, job{func() error { return verifyMetadata(c.Binder.Context, table, p) }, rowsLeft, 0, p.Dir.Slow(), &r.faults[len(files)]})
		c.Progress.Expect(int64(p.Rows))
	}
	run := func(j job) error {
		*j.fault = errs.Guard(j.check)
		c.Progress.Advance(j.rows, j.bytes)
		return nil
	}
	waiting := slices.DeleteFunc(slices.Clone(jobs), func(j job) bool { return !j.waits })
	if err := vfs.SideBySide(c.Binder.Context, len(waiting), func(i int) error { return run(waiting[i]) }); err != nil {
		return err
	}
	jobs = slices.DeleteFunc(jobs, func(j job) bool { return j.waits })
	return c.Parallel(len(jobs), func(i int) error { return run(jobs[i]) })
}

// verifyMetadata covers what checksums.txt does not: pending mutations, the list of columns, and
// how rows fall into granules.
func verifyMetadata(ctx context.Context, table *catalog.Table, p *catalog.TablePart) error {
	if err := cmp.Or(p.DamagedMutation(), p.VerifySchema(ctx)); err != nil {
		return err
	}
	for _, column := range table.Columns {
		if _, err := p.Stored(ctx, column.Name); errors.Is(err, errs.ErrCorrupt) {
			return err
		}
	}
	_, err := p.Granules(ctx)
	return err
}

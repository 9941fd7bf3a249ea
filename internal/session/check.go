package session

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/bind"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/storage/vfs"
	"github.com/mergetree/mergetree/parse"
)

// A verdict is a row of CHECK TABLE.
type verdict struct {
	part.Info
	opened *catalog.TablePart // nil if it cannot be
	faults []error            // may hold nils
}

func (r *run) checkTable(statement *parse.CheckTable) (*bind.Query, error) {
	table, err := r.table(statement.Name)
	if err != nil {
		return nil, err
	}
	snapshot, err := table.Salvage()
	if err != nil {
		return nil, err
	}
	verdicts, err := r.chosen(statement, table, activeParts(snapshot))
	if err == nil {
		err = r.verify(table, verdicts)
	}
	if err != nil {
		return nil, err
	}
	names, messages, passed := vector.OfStrings(), vector.OfStrings(), make([]uint8, len(verdicts))
	for i, v := range verdicts {
		fault := errors.Join(v.faults...)
		if errors.Is(fault, vfs.ErrChanged) {
			return nil, fault
		}
		if names.AddString(v.Name); fault == nil {
			passed[i] = 1
			messages.AddString("")
		} else {
			messages.AddString(strings.Join(slices.Compact(strings.Split(fault.Error(), "\n")), "; "))
		}
	}
	columnTypes := []*types.Type{types.String, types.UInt8, types.String}
	return r.result([]string{"part_path", "is_passed", "message"}, columnTypes, names, vector.Of(passed...), messages), nil
}

// activeParts lists the sound parts, the damaged ones and the patches, each once.
func activeParts(snapshot *catalog.Snapshot) (all []verdict) {
	for _, p := range snapshot.Parts {
		all = append(all, verdict{Info: p.Info, opened: p})
		for _, patch := range p.Patches {
			all = append(all, verdict{Info: patch.Info, opened: patch})
		}
	}
	for _, err := range snapshot.Damaged {
		v := verdict{faults: []error{err}}
		if damaged, ok := errors.AsType[*catalog.DamagedPart](err); ok {
			v.Info = damaged.Info
		}
		all = append(all, v)
	}
	sort.Slice(all, func(i, j int) bool {
		return cmp.Or(cmp.Compare(all[i].Partition, all[j].Partition), cmp.Compare(all[i].MinBlock, all[j].MinBlock)) < 0
	})
	return slices.CompactFunc(all, func(a, b verdict) bool { return a.Name == b.Name })
}

// chosen applies PART or PARTITION.
func (r *run) chosen(statement *parse.CheckTable, table *catalog.Table, all []verdict) ([]verdict, error) {
	switch {
	case statement.Part != "":
		if i := slices.IndexFunc(all, func(v verdict) bool { return v.Name == statement.Part }); i >= 0 {
			return all[i : i+1], nil
		}
		return nil, fmt.Errorf("table %s has no active part %s", table, statement.Part)
	case statement.PartitionID != "":
		return slices.DeleteFunc(all, func(v verdict) bool { return v.Partition != statement.PartitionID }), nil
	case statement.Partition != nil:
		others, err := r.otherPartitions(table, statement.Partition, all)
		return slices.DeleteFunc(all, func(v verdict) bool { return others[v.DataPartition()] }), err
	}
	return all, nil
}

// verify hashes every file of the parts, a file to a worker, and adds the faults to the verdicts.
func (r *run) verify(table *catalog.Table, verdicts []verdict) error {
	type job struct {
		check       func() error
		rows, bytes int64
		fault       *error
	}
	var jobs []job
	for i := range verdicts {
		v, p := &verdicts[i], verdicts[i].opened
		if p == nil {
			continue
		}
		files, err := p.Files()
		if err != nil {
			v.faults = []error{err}
			continue
		}
		v.faults = make([]error, len(files)+1)
		total, rowsLeft := 1.0, int64(p.Rows)
		for _, file := range files {
			total += float64(file.Stored)
		}
		for n, file := range files { // for progress, a file stands for its share of the rows
			rows := int64(float64(p.Rows) * float64(file.Stored) / total)
			jobs, rowsLeft = append(jobs, job{func() error { return p.Verify(file.Name) }, rows, file.Stored, &v.faults[n]}), rowsLeft-rows
		}
		jobs = append(jobs, job{func() error { return verifyShape(table, p) }, rowsLeft, 0, &v.faults[len(files)]})
		r.query.Progress.Expect(int64(p.Rows))
	}
	return r.query.Each(len(jobs), func(i int) error {
		*jobs[i].fault = errs.Guard(jobs[i].check)
		r.query.Progress.Advance(jobs[i].rows, jobs[i].bytes)
		return nil
	})
}

// verifyShape covers what checksums.txt does not: the list of columns, and how rows fall into granules.
func verifyShape(table *catalog.Table, p *catalog.TablePart) error {
	if err := p.VerifySchema(); err != nil {
		return err
	}
	for _, column := range table.Columns {
		if _, err := p.Stored(column.Name); errors.Is(err, errs.ErrCorrupt) {
			return err
		}
	}
	_, err := p.Granules()
	return err
}

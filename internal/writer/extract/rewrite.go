package extract

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/settings"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/bind"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/writer/pack"
)

// unnamedPart is the folder of the part that is being written.
const unnamedPart = "tmp_part"

// locators are the last two columns of the query, which say where a row lies.
var locators = []string{"_part_index", "_part_offset"}

// A rewriter takes the wanted rows of some parts in their order, and writes a part for each that has any.
type rewriter struct {
	*tableJob
	parts []*catalog.TablePart
	table *pack.Table

	current *catalog.TablePart
	out     *pack.Writer
	nextRow uint64
	done    map[*catalog.TablePart]bool
}

// rewriteParts reads all parts in one query, so that its subqueries run once.
func (t *tableJob) rewriteParts(snapshot *catalog.Snapshot) error {
	d, table := t.direct, t.object.Holder
	if at := slices.IndexFunc(locators, func(name string) bool { return table.Column(name) != nil }); at >= 0 {
		return errs.Unsupported("writing the parts of a table that has its own column %s", locators[at])
	}
	names := append(storedNames(table), blockColumns(table)...)
	query, err := d.Query(t.choice.query(t.object, slices.Concat(names, locators)))
	if err != nil {
		return err
	}
	scanOf(query.Node).Table.Snapshot = snapshot
	stored := make([]*expr.Column, len(names))
	for i, name := range names {
		stored[i] = expr.NewColumn(name, query.Node.Columns()[i].Type())
	}
	r := &rewriter{tableJob: t, parts: snapshot.Parts, done: map[*catalog.TablePart]bool{}}
	if r.table, err = pack.NewTable(serverBinder(d.Binder), table, stored); err != nil {
		return err
	}
	if err = d.Stream(query.Node, r.write); err == nil {
		err = r.endPart()
	}
	if errors.Is(err, pack.ErrOtherKeys) {
		return fmt.Errorf("part %s: %w; if it was written in another time zone, name that with the DSN key timezone", r.current.Name, err)
	}
	if omitted := r.table.Omitted(); len(omitted) > 0 && t.written.Rewritten > 0 {
		t.schema.Note("%s is read without %s in the parts that were written anew, until ALTER TABLE ... MATERIALIZE makes that", t.object, strings.Join(omitted, ", "))
	}
	if d.Env.AssumedZone.Used() {
		t.schema.Note("the source does not record its time zone, so UTC was taken; the DSN key timezone names another")
	}
	return err
}

// blockColumns are those of ClickHouse's own by which lightweight updates find a row.
func blockColumns(table *catalog.Table) (names []string) {
	for _, name := range []string{"_block_number", "_block_offset"} {
		if table.SwitchedOn("enable"+name+"_column", false) && table.Column(name) == nil {
			names = append(names, name)
		}
	}
	return names
}

// serverBinder binds a definition as the server that wrote the rows would, whatever the user has set.
func serverBinder(user *bind.Binder) *bind.Binder {
	env, options := *user.Env, settings.Defaults()
	options.WriterZone, options.SessionZone = user.Env.Settings.WriterZone, user.Env.WriterZone()
	env.Settings = &options
	return &bind.Binder{Context: user.Context, Env: &env, Catalog: user.Catalog, Run: user.Run}
}

// write takes a batch, which lies in one part.
func (r *rewriter) write(batch vector.Batch) error {
	stored := len(batch.Columns) - len(locators)
	indexes, offsets := batch.Columns[stored], vector.Values[uint64](nil, batch.Columns[stored+1])
	index := vector.At[uint64](indexes, 0)
	if p := r.parts[index]; p != r.current {
		if err := r.startPart(p); err != nil {
			return err
		}
	}
	inOrder := !r.done[r.current] && vector.At[uint64](indexes, batch.Rows-1) == index
	for _, offset := range offsets {
		inOrder, r.nextRow = inOrder && offset >= r.nextRow, offset+1
	}
	if !inOrder {
		return errors.New("the condition repeats or reorders rows, as arrayJoin and correlated subqueries may")
	}
	r.written.Rows += int64(batch.Rows)
	return r.out.Write(vector.Batch{Columns: batch.Columns[:stored], Rows: batch.Rows})
}

// startPart keeps the partition's value, which must go on matching the id in the part's name.
func (r *rewriter) startPart(p *catalog.TablePart) error {
	if err := r.endPart(); err != nil {
		return err
	}
	r.current, r.nextRow, r.out = p, 0, r.table.NewWriter(r.folder.below(unnamedPart).append)
	if len(r.object.Holder.PartitionKey.Exprs) == 0 || p.Partition == noPartition {
		return nil
	}
	r.out.PartitionID = p.Partition
	if p.Dated || p.HasUnverifiedIndexes() {
		return nil
	}
	value, err := p.PartitionValue(r.direct.Context)
	if r.out.Partition = value.Data; part.IsDamage(err) {
		r.out.Partition, err = nil, nil
	}
	return err
}

func (r *rewriter) endPart() error {
	if r.current == nil {
		return nil
	}
	r.done[r.current] = true
	r.written.Rewritten++
	if err := r.out.Close(); err != nil {
		return err
	}
	return os.Rename(string(r.folder.below(unnamedPart)), string(r.folder.below(r.nameOf(r.current.Info))))
}

// nameOf keeps the blocks, the level and the mutation, by which FINAL orders the parts.
func (r *rewriter) nameOf(p part.Info) string {
	if r.renumbers {
		p.MinBlock, p.MaxBlock, p.Mutation = int64(len(r.done)), int64(len(r.done)), 0
	}
	name := fmt.Sprintf("%s_%d_%d_%d", r.out.PartitionID, p.MinBlock, p.MaxBlock, p.Level)
	if p.Mutation > 0 {
		name += fmt.Sprintf("_%d", p.Mutation)
	}
	return name
}

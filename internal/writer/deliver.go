package writer

import (
	"fmt"
	"strconv"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/planner/viewsource"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/writer/block"
	"github.com/mergetree/mergetree/internal/writer/datadir"
	"github.com/mergetree/mergetree/internal/writer/logfile"
	"github.com/mergetree/mergetree/internal/writer/pack"
	"github.com/mergetree/mergetree/internal/writer/query"
	"github.com/mergetree/mergetree/internal/writer/schema"
	"github.com/mergetree/mergetree/parse"
)

// maxCascade ends a cycle of tables and materialized views that feed one another.
const maxCascade = 16

var writableKinds = []catalog.Kind{catalog.MergeTree, catalog.Null, catalog.Log, catalog.Set, catalog.Join, catalog.Distributed, catalog.Buffer}

// deliver stores a block in the way of its table's engine, and feeds it to the table's materialized views.
func (r *run) deliver(b *block.Block, from origin) error {
	if b.Rows == 0 {
		return nil
	}
	if len(from.path) > maxCascade {
		return errs.Limit("tables and materialized views feed one another more than %d deep", maxCascade)
	}
	err := b.CheckConstraints()
	switch kind := b.Table.Kind; {
	case err != nil:
	case kind == catalog.Distributed || kind == catalog.Buffer:
		err = r.forward(b, from)
	default:
		err = r.store(b, from)
	}
	if err != nil {
		return err
	}
	return r.feedViews(b, from)
}

// forward passes rows on to the table behind a Distributed or Buffer table, at once.
func (r *run) forward(b *block.Block, from origin) error {
	target, err := r.destination(parse.TableName{Database: b.Table.Link.Database, Table: b.Table.Link.Table})
	if err != nil {
		return fmt.Errorf("table %s: %w", b.Table, err)
	}
	names, listed := insertable(b.Table)
	columns, err := b.Columns(names[:listed])
	if err != nil {
		return err
	}
	rows := &query.Result{Rows: b.Rows}
	for _, column := range columns {
		if b.Table.Kind == catalog.Distributed || target.Column(column.Name) != nil {
			rows.Names, rows.Types, rows.Columns = append(rows.Names, column.Name), append(rows.Types, column.Type), append(rows.Columns, column.Values)
		}
	}
	if b, err = r.blockOf(target, rows.Names, rows); err != nil {
		return fmt.Errorf("table %s: %w", target, err)
	}
	return r.deliver(b, from.through(target.String()))
}

// store adds rows to a table that has files.
func (r *run) store(b *block.Block, from origin) (err error) {
	if b.Rows == 0 || b.Table.Kind == catalog.Null {
		return nil
	}
	if b.Table.Kind != catalog.MergeTree {
		return r.appendRows(b)
	}
	if b, err = b.Complete(); err != nil {
		return err
	}
	partitions, err := b.Partitions()
	if err != nil {
		return err
	}
	const limit = "max_partitions_per_insert_block"
	if most, _ := strconv.Atoi(r.setting(limit)); most > 0 && len(partitions) > most && r.isOn("throw_on_"+limit) {
		return errs.Limit("the rows are of %d partitions, and %s is %d", len(partitions), limit, most)
	}
	for _, rows := range partitions {
		if err := r.storePart(rows, from); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) appendRows(b *block.Block) error {
	columns, err := b.Columns(block.StoredNames(b.Table))
	if err == nil {
		err = pack.CheckNested(columns)
	}
	if err == nil && b.Rows > 0 {
		logfile.Append(r.folder(b.Table), b.Table.EngineName, columns)
	}
	return err
}

func (r *run) storePart(rows block.Partition, from origin) error {
	// Graphite's rules are in a server's configuration.
	family, folder := rows.Table.Engine.Family, r.folder(rows.Table)
	merges := r.isOn("optimize_on_insert") && family != catalog.Plain && family != catalog.Graphite
	sorted, err := rows.Sorted(merges)
	if err != nil || sorted.Rows == 0 {
		return err
	}
	info := part.Info{Partition: rows.ID, MinBlock: folder.NextBlock()}
	if info.MaxBlock = info.MinBlock; merges {
		info.Level = 1
	}
	if repeated, err := r.remember(rows.Table, info, from); repeated || err != nil {
		return err
	}
	files, err := sorted.Part()
	if err == nil {
		folder.AddPart(info, files)
	}
	return err
}

func (r *run) feedViews(b *block.Block, from origin) error {
	source := schema.NameOf(b.Table)
	for _, view := range r.viewsOf(source) {
		if err := r.feed(view, r.runner.With(source, b.Generated()), from.through(view.Name.Table)); err != nil {
			return fmt.Errorf("materialized view %s: %w", view.Name.Table, err)
		}
	}
	return nil
}

func (r *run) feed(view *datadir.Table, runner query.Runner, from origin) error {
	runner.BeforeTable = r.files.Commit // a table that the view joins has what the INSERT has stored so far
	// ClickHouse runs only the first SELECT of a UNION.
	selected, err := runner.In(view.Name.Database).Run(viewsource.FirstSelect(view.Definition.(*parse.CreateView).Query))
	if err != nil {
		return err
	}
	b, err := r.blockForTarget(view.Name, selected)
	if err != nil {
		return err
	}
	return r.deliver(b, from)
}

// blockForTarget gives a view's target those columns of a result that it has, by name.
func (r *run) blockForTarget(view parse.TableName, selected *query.Result) (*block.Block, error) {
	target, err := r.destination(view)
	if err != nil {
		return nil, err
	}
	kept := selected.Only(func(name string) bool {
		column := target.Column(name)
		return column != nil && column.DefaultKind != parse.Alias // a view goes on filling one that has become MATERIALIZED
	})
	return r.converted(target, kept.Names, kept)
}

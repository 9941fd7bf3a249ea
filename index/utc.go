package index

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/parse"
)

// sampledParts is how many parts of a table have rows read to tell its zone.
const sampledParts = 8

// CheckUTC fails if values that a server computed as it wrote a table show that it was not in UTC.
// It looks at the partition of every part, and at the primary index and the DEFAULT and MATERIALIZED
// columns in a sample of some. What a part shows is cached with it.
func CheckUTC(ctx context.Context, table *plan.Table) error {
	c := &utcCheck{request: Request{Context: ctx}, table: table}
	c.bind = sync.OnceFunc(c.bindAll)
	parts := table.Snapshot.Parts
	table.Snapshot.Preload(ctx, func(p *catalog.TablePart) { _ = c.check(p, "partition refutes UTC", c.partitionRefutes) })
	for _, p := range parts {
		if err := c.check(p, "partition refutes UTC", c.partitionRefutes); err != nil {
			return err
		}
	}
	for i, n := 0, min(len(parts), sampledParts); i < n; i++ {
		if err := c.check(parts[i*(len(parts)-1)/max(n-1, 1)], "rows refute UTC", c.rowsRefute); err != nil {
			return err
		}
	}
	return nil
}

// ErrNotUTC returns the error of a query that needs the zone in which a part was written.
func ErrNotUTC(table *plan.Table, p *catalog.TablePart) error {
	return fmt.Errorf("the query depends on the server's time zone, which the directory does not record, and part %s of %s "+
		"was not written in UTC; name the zone in the DSN, as in timezone=Europe/Berlin", p.Name, table)
}

// A utcCheck holds the expressions of a table that depend on the zone.
type utcCheck struct {
	request Request
	table   *plan.Table

	bind           func() // only if the cache lacks a part
	partition      []expr.Expr
	partitionZoned []bool
	primary        Key
	defaults       []zonedDefault
}

// A zonedDefault is a column whose DEFAULT or MATERIALIZED expression depends on the zone.
type zonedDefault struct {
	syntax  parse.Expr
	columns []*expr.Column // those that the expression uses, and then the column itself
}

// bindAll passes over what has a function that we lack.
func (c *utcCheck) bindAll() {
	c.partition, c.partitionZoned, _ = bindInZone(c.table, c.table.PartitionKey.Exprs, calendar.UTC)
	c.primary, _ = BindKey(c.table, c.table.PrimaryKey, calendar.UTC)
	for _, column := range c.table.Columns {
		if column.Default == nil || column.Type == nil || column.DefaultKind == parse.Alias || column.DefaultKind == parse.Ephemeral {
			continue
		}
		syntax := &parse.Call{Name: "_CAST", Args: []parse.Expr{column.Default, &parse.Literal{Kind: parse.String, Text: column.Type.String()}}}
		bound, zoned, err := bindInZone(c.table, []parse.Expr{syntax}, calendar.UTC)
		if err != nil || !zoned[0] || !expr.IsRepeatable(bound[0]) {
			continue
		}
		if inputs := expr.Columns(bound...); len(inputs) > 0 {
			stored := c.table.ColumnOf(plan.Origin{Name: column.Name}, column.Type)
			c.defaults = append(c.defaults, zonedDefault{syntax, append(inputs, stored)})
		}
	}
}

func (c *utcCheck) check(p *catalog.TablePart, kind string, refutes func(*catalog.TablePart) (bool, error)) error {
	refuted, err := part.Cached(c.request.Context, p.Part, part.Key{Kind: kind}, func() (bool, int64, error) {
		if c.request.Context.Err() != nil {
			return false, 0, errs.OfContext(c.request.Context)
		}
		c.bind()
		refuted, err := refutes(p)
		return refuted, 0, err
	})
	switch {
	case errors.Is(err, errs.ErrCorrupt), errors.Is(err, errs.ErrUnsupported): // for those to report who need the file
		return nil
	case refuted:
		return ErrNotUTC(c.table, p)
	}
	return err
}

// partitionRefutes computes the partition again, from the least and the greatest value that the part has recorded.
func (c *utcCheck) partitionRefutes(p *catalog.TablePart) (bool, error) {
	if !slices.Contains(c.partitionZoned, true) {
		return false, nil
	}
	if trusted, err := p.TrustsKey(c.request.Context, c.table.PartitionKey); !trusted {
		return false, err
	}
	values, err := partitionValues(c.request.Context, p.Part, c.partition)
	for i, value := range values {
		columns := expr.Columns(c.partition[i])
		if value == nil || !c.partitionZoned[i] || len(columns) != 1 {
			continue
		}
		origin, _ := c.table.OriginOf(columns[0])
		if origin.Subcolumn != "" {
			continue
		}
		extremes, err := Extremes(c.request.Context, p.Part, c.table.Column(origin.Name))
		if extremes == nil {
			return false, err
		}
		rows := vector.Batch{Columns: []vector.Vector{extremes}, Rows: 2}
		if c.otherZoneGives(c.table.PartitionKey.Exprs[i], columns, rows, vector.Repeat(value, 2)) {
			return true, nil
		}
	}
	return false, err
}

func (c *utcCheck) rowsRefute(p *catalog.TablePart) (bool, error) {
	if c.primary.DependsOnZone() {
		if result, err := c.primary.VerifySample(c.request, p); result == Refuted || err != nil {
			return result == Refuted, err
		}
	}
	for _, d := range c.defaults {
		if trusted, err := p.TrustsKey(c.request.Context, catalog.Key{Columns: namesOf(c.table, d.columns)}); err != nil {
			return false, err
		} else if !trusted {
			continue
		}
		rows, err := readSample(c.request.Context, c.table, p, d.columns)
		if err != nil {
			return false, err
		}
		if c.otherZoneGives(d.syntax, d.columns, rows, rows.Columns[len(d.columns)-1]) {
			return true, nil
		}
	}
	return false, nil
}

func readSample(ctx context.Context, table *plan.Table, p *catalog.TablePart, columns []*expr.Column) (vector.Batch, error) {
	granules, err := p.Granules(ctx)
	if err != nil {
		return vector.Batch{}, err
	}
	reader, err := openGranules(ctx, table, p, columns)
	if err != nil {
		return vector.Batch{}, err
	}
	defer reader.close()
	sample := &vector.Tuple{}
	for _, column := range columns {
		sample.Fields = append(sample.Fields, vector.New(column.Type()))
	}
	for _, granule := range sampleOf(p.Part, granules).ToArray() {
		rows, err := reader.read(int(granule))
		if err != nil {
			return vector.Batch{}, err
		}
		sample.Append(&vector.Tuple{Fields: rows.Columns, Rows: rows.Rows})
	}
	return sample.Batch(), nil
}

// otherZoneGives reports whether an expression of some rows has the stored values in some zone, but not
// in UTC. Values that no zone explains prove nothing: an INSERT may have given them in place of a DEFAULT.
func (c *utcCheck) otherZoneGives(syntax parse.Expr, columns []*expr.Column, rows vector.Batch, stored vector.Vector) bool {
	const hour = 3600
	differing := func(offset int, among []uint32) []uint32 {
		bound, err := c.table.Bind(syntax, calendar.FixedZone(offset))
		if err != nil {
			return among
		}
		values, err := expr.Compile(columns, bound).Run(nil, rows.Take(nil, among))
		if err != nil {
			return among
		}
		var left []uint32
		for i, row := range among {
			if vector.Compare(values[0], i, stored, int(row), vector.NullsHigh) != 0 {
				left = append(left, row)
			}
		}
		return left
	}
	all := vector.Sequence(nil, rows.Rows)
	notUTC := differing(0, all)
	for offset := -12 * hour; offset < 14*hour && len(notUTC) > 0; offset += hour / 4 {
		// A zone may be an hour further east in summer. One row rules out most offsets cheaply.
		gives := func(among []uint32) bool { return len(differing(offset+hour, differing(offset, among))) == 0 }
		if gives(notUTC[:1]) && gives(all) {
			return true
		}
	}
	return false
}

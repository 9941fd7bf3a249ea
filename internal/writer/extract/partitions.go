package extract

import (
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/session"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/writer/dump"
	"github.com/mergetree/mergetree/parse"
)

func (c *choice) findPartitions(d *session.Direct, wanted []string, tables []*dump.Object) error {
	if len(wanted) == 0 {
		return nil
	}
	c.partitions = map[*dump.Object][]string{}
	var known []string
	for _, o := range tables {
		ids, values, err := partitionsOf(d, o.Holder)
		if err != nil {
			return err
		}
		for i, id := range ids {
			if known = append(known, id, values[i]); slices.Contains(wanted, id) || slices.Contains(wanted, values[i]) {
				c.partitions[o] = append(c.partitions[o], id)
			}
		}
	}
	for _, name := range wanted {
		if !slices.Contains(known, name) {
			slices.Sort(known)
			return fmt.Errorf("%w; system.parts lists them", errs.Unknown("partition", name, slices.Compact(known)))
		}
	}
	return nil
}

func partitionsOf(d *session.Direct, table *catalog.Table) (ids, values []string, err error) {
	is := func(column, text string) parse.Expr {
		return call("equals", identifier(column), &parse.Literal{Kind: parse.String, Text: text})
	}
	query, err := d.Query(&parse.Select{
		Distinct: true, Columns: identifiers([]string{"partition_id", "partition"}),
		From:  &parse.Table{Name: parse.TableName{Database: "system", Table: "parts"}},
		Where: call("and", is("database", table.Database), is("table", table.Name)),
	})
	if err != nil {
		return nil, nil, err
	}
	err = d.Stream(query.Node, func(batch vector.Batch) error {
		for row := range batch.Rows {
			ids = append(ids, string(vector.StringAt(batch.Columns[0], row)))
			values = append(values, string(vector.StringAt(batch.Columns[1], row)))
		}
		return nil
	})
	return ids, values, err
}

func (c *choice) wantsPartition(o *dump.Object, id string) bool {
	return c.partitions == nil || slices.Contains(c.partitions[o], id)
}

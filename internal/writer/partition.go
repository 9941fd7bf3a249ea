package writer

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/partition"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/writer/datadir"
	"github.com/mergetree/mergetree/internal/writer/schema"
	"github.com/mergetree/mergetree/internal/writer/values"
	"github.com/mergetree/mergetree/parse"
)

// partsNamed returns the test for the parts that a clause names. Without a clause, all pass.
func (r *run) partsNamed(table *catalog.Table, clause *parse.Partition) (func(part.Info) bool, error) {
	if clause == nil || clause.Kind == parse.AllPartitions {
		return func(part.Info) bool { return true }, nil
	}
	if clause.Kind == parse.PartitionValue {
		id, err := r.partitionID(table, clause.Value)
		return func(p part.Info) bool { return p.Partition == id }, err
	}
	value, err := r.binder.Constant(clause.Value)
	if err != nil {
		return nil, err
	}
	if value.Type() != types.String {
		return nil, fmt.Errorf("%s is not a string", parse.Format(clause.Value))
	}
	text := string(vector.StringAt(value.Value, 0))
	if clause.Kind == parse.PartName {
		return func(p part.Info) bool { return p.Name == text }, nil
	}
	return func(p part.Info) bool { return p.Partition == text }, nil
}

func (r *run) partitionID(table *catalog.Table, value parse.Expr) (string, error) {
	key, err := r.schema.Binder.KeyTypes(table, catalog.StoredKey(table.PartitionKey.Exprs))
	if err != nil {
		return "", err
	}
	elements := parse.KeyElements(value)
	if len(elements) != len(key) {
		return "", fmt.Errorf("the partition has %d values, and the key of %s has %d", len(elements), table, len(key))
	}
	columns := make([]vector.Vector, len(key))
	for i, element := range elements {
		column := values.NewColumn(r.binder, key[i], true)
		if err := column.Add(element); err != nil {
			return "", fmt.Errorf("the partition: %w", err)
		}
		if columns[i] = column.Values; column.Values.Len() == 0 {
			return "", errors.New("the partition cannot be NULL")
		}
	}
	return partition.ID(key, columns, 0), nil
}

// chooseParts returns those of the parts that a clause names. A PART must be among them.
func (r *run) chooseParts(table *catalog.Table, clause *parse.Partition, parts []part.Info) ([]part.Info, error) {
	named, err := r.partsNamed(table, clause)
	if err != nil {
		return nil, err
	}
	parts = slices.DeleteFunc(parts, func(p part.Info) bool { return !named(p) })
	if len(parts) == 0 && clause != nil && clause.Kind == parse.PartName {
		return nil, fmt.Errorf("there is no such part as %s", parse.Format(clause.Value))
	}
	return parts, nil
}

func (r *run) alterPartition(table *catalog.Table, command *parse.Command) error {
	if command.Other.Table != "" {
		return r.transferParts(table, command)
	}
	folder := r.folder(table)
	candidates := folder.Parts()
	if command.Verb == "ATTACH" || command.Object == "DETACHED" {
		candidates = folder.DetachedParts()
	}
	parts, err := r.chooseParts(table, command.Partition, candidates)
	if err != nil {
		return err
	}
	switch command.Kind() { // MOVE to a disk and FORGET have nothing to do
	case "DROP PARTITION":
		r.removeParts(table, parts)
	case "DETACH PARTITION":
		r.forget(table, parts)
		folder.DetachParts(parts...)
	case "ATTACH PARTITION":
		for _, p := range part.Active(parts) {
			folder.AttachPart(renumbered(folder, p), p)
		}
	case "DROP DETACHED":
		if !r.isOn("allow_drop_detached") {
			return errors.New("DROP DETACHED needs SET allow_drop_detached = 1")
		}
		for _, p := range parts {
			folder.RemoveDetached(p)
		}
	}
	return nil
}

// renumbered gives a part that joins a table level 0, since the table's rule may not have been applied to it.
func renumbered(folder datadir.Folder, p part.Info) part.Info {
	number := folder.NextBlock()
	return part.Info{Partition: p.Partition, MinBlock: number, MaxBlock: number}
}

func (r *run) removeParts(table *catalog.Table, parts []part.Info) {
	r.forget(table, parts)
	r.folder(table).RemoveParts(parts...)
}

// transferParts carries out ATTACH ... FROM, REPLACE ... FROM or MOVE ... TO TABLE.
func (r *run) transferParts(table *catalog.Table, command *parse.Command) error {
	other, err := r.holder(command.Other)
	if err != nil {
		return err
	}
	source, target := other, table
	if command.Verb == "MOVE" {
		source, target = table, other
	}
	if kind := command.Partition.Kind; kind == parse.PartName || kind == parse.AllPartitions && command.Verb != "ATTACH" {
		return fmt.Errorf("%s takes one whole partition", command.Verb)
	}
	parts, err := r.chooseParts(table, command.Partition, r.folder(source).Parts())
	if err != nil {
		return err
	}
	replaced, err := r.chooseParts(table, command.Partition, r.folder(target).Parts())
	if err != nil {
		return err
	}
	if command.Verb == "REPLACE" {
		if len(parts) == 0 && !r.isOn("allow_replace_partition_from_empty_source") {
			return fmt.Errorf("%s has no rows in that partition; that needs SET allow_replace_partition_from_empty_source = 1", source)
		}
		r.folder(target).NextBlock() // which a server takes for the part that covers the old ones
	}
	if err := r.copyParts(target, source, parts); err != nil {
		return err
	}
	switch command.Verb {
	case "REPLACE":
		r.removeParts(target, replaced)
	case "MOVE":
		r.removeParts(source, parts)
	}
	return nil
}

func (r *run) copyParts(target, source *catalog.Table, parts []part.Info) error {
	if err := schema.CheckAlike(target, source); err != nil {
		return fmt.Errorf("%s cannot take the parts of %s: %w", target, source, err)
	}
	for _, p := range parts {
		info := renumbered(r.folder(target), p)
		if reflect.DeepEqual(target.Engine, source.Engine) { // so the rule has been applied
			info.Level = p.Level
		}
		r.folder(target).LinkPart(info, r.folder(source), p.Name)
	}
	return nil
}

package writer

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/writer/schema"
	"github.com/mergetree/mergetree/parse"
)

// A step is commands that make one mutation, with the table that they leave.
type step struct {
	table    *catalog.Table
	commands []parse.Command
}

func isOnPartitions(command parse.Command) bool {
	return command.Object == "PARTITION" || command.Object == "DETACHED"
}

func (r *run) alter(alter *parse.Alter) error {
	if alter.Table.Table == "" {
		return r.alterDatabase(alter)
	}
	table, err := r.table(alter.Table)
	if err != nil {
		return err
	}
	switch table.Definition.(type) {
	case *parse.CreateDictionary:
		return errs.Unsupported("ALTER of a dictionary")
	case *parse.CreateView:
		if slices.ContainsFunc(alter.Commands, schema.ChangesDefinition) || table.Target.Table == "" {
			return r.alterView(table, alter.Commands)
		}
		if table, err = r.holder(alter.Table); err != nil {
			return err
		}
	}
	for _, command := range alter.Commands {
		if err := schema.CheckCommand(table, &command); err != nil {
			return err
		}
		if command.Verb == "FETCH" {
			return errs.Unsupported("FETCH, which needs another replica")
		}
	}
	if err := checkLightweight(alter.Verb, table); err != nil {
		return err
	}
	return r.alterTable(table, slices.DeleteFunc(slices.Clone(alter.Commands), isOnShadow))
}

// isOnShadow reports a command on the frozen copies of parts, which no query reads.
func isOnShadow(command parse.Command) bool {
	return command.Verb == "FREEZE" || command.Verb == "UNFREEZE"
}

func (r *run) alterDatabase(alter *parse.Alter) error {
	if err := r.checkDatabase(alter.Table.Database); err != nil {
		return err
	}
	for _, command := range alter.Commands {
		if command.Kind() != "MODIFY COMMENT" {
			return fmt.Errorf("a database takes no %s", command.Kind())
		}
		r.files.PutDatabase(alter.Table.Database, command.Text)
	}
	return nil
}

// checkLightweight makes the checks that DELETE FROM and UPDATE have beyond those of ALTER.
func checkLightweight(verb string, table *catalog.Table) error {
	const mode = "lightweight_mutation_projection_mode"
	switch {
	case verb != "DELETE" && verb != "UPDATE":
	case table.Kind != catalog.MergeTree:
		return fmt.Errorf("table %s has the engine %s, which needs ALTER TABLE ... %s", table, table.EngineName, verb)
	case verb == "DELETE" && hasProjections(table) && cmp.Or(table.Settings[mode], "throw") == "throw":
		return fmt.Errorf("table %s has projections, so DELETE needs its setting %s to be 'drop' or 'rebuild'", table, mode)
	case verb == "UPDATE" && (!table.SwitchedOn("enable_block_number_column", false) || !table.SwitchedOn("enable_block_offset_column", false)):
		return fmt.Errorf("UPDATE needs the settings enable_block_number_column and enable_block_offset_column of table %s; or use ALTER TABLE ... UPDATE", table)
	}
	return nil
}

func hasProjections(table *catalog.Table) bool {
	return table.Definition.(*parse.CreateTable).Projections != nil
}

// alterTable takes the commands in runs of one sort: on the definition, on rows, or on partitions.
func (r *run) alterTable(old *catalog.Table, commands []parse.Command) (err error) {
	table, onPartitions := old, slices.ContainsFunc(commands, isOnPartitions)
	var steps []step
	for len(commands) > 0 {
		n := 1
		for n < len(commands) && schema.ChangesDefinition(commands[n]) == schema.ChangesDefinition(commands[0]) && !isOnPartitions(commands[n]) {
			n++
		}
		switch next := (step{table, commands[:n]}); {
		case isOnPartitions(commands[0]):
			n, err = 1, r.alterPartition(table, &commands[0])
		case schema.ChangesDefinition(commands[0]):
			next, err = r.redefine(table, next.commands)
			table, steps = next.table, append(steps, next)
		default:
			steps = append(steps, next)
		}
		if commands = commands[n:]; err != nil {
			return err
		}
	}
	if onPartitions && slices.ContainsFunc(steps, step.mutates) {
		return errs.Unsupported("an ALTER that both moves parts and rewrites them; use two")
	}
	if err := r.mutate(old, steps); err != nil {
		return err
	}
	if table != old {
		r.files.Put(schema.NameOf(old), old.UUID, table.Definition)
	}
	return nil
}

func (s step) mutates() bool { return len(s.commands) > 0 }

func (r *run) redefine(old *catalog.Table, commands []parse.Command) (step, error) {
	table, mutations, err := r.schema.Alter(old, commands)
	dropsColumn := func(command parse.Command) bool { return command.Kind() == parse.MutateDropColumn }
	if err == nil && old.EngineName != "Memory" && slices.ContainsFunc(commands, dropsColumn) {
		err = r.checkUnusedByViews(old, table)
	}
	return step{table, mutations}, err
}

package system

import (
	"maps"
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/bind"
	"github.com/mergetree/mergetree/internal/storage/catalog"
)

// A mutation is one command of a mutation's file. A file that cannot be read has one that is empty.
type mutation struct {
	catalog.MutationRecord
	table   *table
	command string
}

func mutationsOf(t *table) (rows []mutation) {
	snapshot, err := t.snapshot()
	var records []catalog.MutationRecord
	if snapshot != nil {
		records, err = snapshot.Mutations(t.ctx)
	}
	if err != nil {
		records = []catalog.MutationRecord{{Err: err}}
	}
	for _, record := range records {
		if record.Err != nil {
			rows = append(rows, mutation{record, t, ""})
		}
		for _, command := range record.Commands {
			rows = append(rows, mutation{record, t, "(" + command + ")"})
		}
	}
	return rows
}

func (m mutation) partitions() []string { return slices.Sorted(maps.Keys(m.Blocks)) }

func (m mutation) blocks() (numbers []int64) {
	for _, partition := range m.partitions() {
		numbers = append(numbers, m.Blocks[partition])
	}
	return numbers
}

func (m mutation) readError() string {
	if m.Err == nil {
		return ""
	}
	return m.Err.Error()
}

func (t Tables) mutations() *bind.Generated {
	created := field[mutation]{"create_time", types.DateTime, func(column vector.Builder, m mutation) {
		addParsed(column, types.DateTime, m.Created, t.Env.WriterZone())
	}}
	return generate(across(t, mutationsOf),
		str("database", func(m mutation) string { return m.table.database }),
		str("table", func(m mutation) string { return m.table.name }),
		str("mutation_id", func(m mutation) string { return m.File }),
		sql("command", func(m mutation) string { return m.command }),
		created,
		strs("block_numbers.partition_id", mutation.partitions),
		array(mutation.blocks, number("block_numbers.number", types.Int64, func(block int64) int64 { return block })),
		strs("parts_to_do_names", func(m mutation) []string { return m.PartsToDo }),
		number("parts_to_do", types.Int64, func(m mutation) int64 { return int64(len(m.PartsToDo)) }),
		flag("is_done", func(m mutation) bool { return m.File != "" && len(m.PartsToDo) == 0 }),
		flag("is_killed", func(mutation) bool { return false }), // KILL MUTATION removes the file
		str("read_error", mutation.readError),
	)
}

package writer

import (
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/writer/block"
	"github.com/mergetree/mergetree/internal/writer/datadir"
	"github.com/mergetree/mergetree/internal/writer/logfile"
	"github.com/mergetree/mergetree/parse"
)

// mutate takes all rows of a table through the steps of an ALTER.
func (r *run) mutate(old *catalog.Table, steps []step) error {
	switch {
	case old.Kind == catalog.MergeTree && slices.ContainsFunc(steps, step.mutates):
		return r.mutateParts(old, steps)
	case old.EngineName == "Memory" || old.Kind == catalog.Join && slices.ContainsFunc(steps, step.mutates):
		return r.mutateFiles(old, steps)
	}
	return nil
}

// applySteps returns nil if the rows' files can stay as they are.
func (r *run) applySteps(b *block.Block, p part.Info, steps []step) (_ *block.Block, err error) {
	m, changed := r.mutator(p), false
	for _, s := range steps {
		commands, err := r.commandsFor(s, p)
		if err != nil {
			return nil, err
		}
		var converted bool
		if b, converted, err = m.Convert(b, s.table, commands); err != nil {
			return nil, err
		}
		for _, command := range commands {
			next, err := m.Apply(b, &command)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", command.Kind(), err)
			}
			b, changed = next, changed || next != b
		}
		changed = changed || converted
	}
	if !changed && b.Table.Kind == catalog.MergeTree {
		return nil, nil
	}
	return b, nil
}

// commandsFor leaves out those that are IN PARTITION of other parts. The zero part gets all.
func (r *run) commandsFor(s step, p part.Info) (commands []parse.Command, err error) {
	for _, command := range s.commands {
		selects, err := r.partsNamed(s.table, command.Partition)
		if err != nil {
			return nil, err
		}
		if p.Name == "" || selects(p) {
			commands = append(commands, command)
		}
	}
	return commands, nil
}

// mutateParts records the mutations, and gives every part their last number.
func (r *run) mutateParts(old *catalog.Table, steps []step) error {
	if _, err := r.applySteps(r.noRows(old), part.Info{}, steps); err != nil { // faults must show without parts too
		return err
	}
	folder := r.folder(old)
	parts := folder.Parts()
	if len(parts) > 0 && r.merges.isStopped(old) {
		return errs.Unsupported("a mutation that would wait, since SYSTEM STOP MERGES holds for %s", old)
	}
	blocks, err := r.readParts(old, parts)
	if err != nil {
		return err
	}
	version, err := r.record(folder, steps)
	if err != nil {
		return err
	}
	for i, p := range parts {
		b, err := r.applySteps(blocks[i], p, steps)
		mutated := p
		if mutated.Mutation = version; err == nil && b == nil {
			folder.LinkPart(mutated, folder, p.Name)
		} else if err == nil {
			err = r.replaceParts(mutated, b, p)
		}
		if err != nil {
			return fmt.Errorf("part %s: %w", p.Name, err)
		}
	}
	return nil
}

func (r *run) record(folder datadir.Folder, steps []step) (version int64, err error) {
	for _, s := range steps {
		texts := make([]string, len(s.commands))
		for i, command := range s.commands {
			if texts[i], err = r.schema.Spell(&command); err != nil {
				return 0, err
			}
		}
		if s.mutates() {
			version = folder.AddMutation(texts, r.binder.Env.Now)
		}
	}
	return version, nil
}

// replaceParts writes a part that covers others, or removes those if it has no rows.
func (r *run) replaceParts(info part.Info, b *block.Block, old ...part.Info) error {
	folder := r.folder(b.Table)
	if b.Rows == 0 {
		folder.RemoveParts(old...)
		return nil
	}
	files, err := b.Part()
	if err == nil {
		folder.AddPart(info, files)
	}
	return err
}

func (r *run) mutateFiles(old *catalog.Table, steps []step) error {
	b, err := r.read(old, block.StoredNames(old), nil)
	if err == nil {
		b, err = r.applySteps(b, part.Info{}, steps)
	}
	if err != nil {
		return err
	}
	logfile.Truncate(r.folder(old))
	return r.appendRows(b)
}

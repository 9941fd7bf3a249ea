package datadir

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mergetree/mergetree/internal/base/lex"
	"github.com/mergetree/mergetree/internal/storage/part"
)

const (
	detachedFolder = "detached"
	mutationFile   = "mutation_%d.txt"
)

// A Folder is where one table has its parts or other files.
type Folder struct {
	change *Change
	id     string
}

// Folder returns the folder of the table with that UUID.
func (c *Change) Folder(id string) Folder { return Folder{c, id} }

// NewFolder makes the folder of a new table.
func (c *Change) NewFolder(id string, files map[string][]byte) { c.writeFolder(storeOf(id), files) }

func (f Folder) path(names ...string) string {
	return filepath.Join(storeOf(f.id), filepath.Join(names...))
}

// Names lists the folder as it was before the change.
func (f Folder) Names() []string {
	names, err := f.change.dir.list(f.path())
	f.change.fail(err)
	return names
}

// Read returns a file's content, or nil if there is no such file.
func (f Folder) Read(name string) []byte { return f.change.read(f.path(name)) }

// Write adds a file, or replaces it.
func (f Folder) Write(name string, data []byte) {
	if f.change.allows(name) {
		f.change.write(f.path(name), data)
	}
}

// Remove removes a file, if it is there.
func (f Folder) Remove(name string) { f.change.remove(f.path(name)) }

func partsAmong(names []string) (parts []part.Info) {
	for _, name := range names {
		if info, ok := part.ParseName(name, false); ok {
			parts = append(parts, info)
		}
	}
	return parts
}

// Parts returns the active parts, by partition and then by block.
func (f Folder) Parts() []part.Info {
	if _, listed := f.change.parts[f.id]; !listed {
		f.change.parts[f.id] = part.Active(partsAmong(f.Names()))
	}
	return slices.Clone(f.change.parts[f.id])
}

// NextBlock gives out a number above those of all parts and mutations.
func (f Folder) NextBlock() int64 {
	last, known := f.change.blocks[f.id]
	if !known {
		names := f.Names()
		for _, p := range partsAmong(names) {
			last = max(last, p.MaxBlock, p.Mutation)
		}
		for _, name := range names {
			var number int64
			_, _ = fmt.Sscanf(name, mutationFile, &number) // other files leave it 0
			last = max(last, number)
		}
	}
	f.change.blocks[f.id] = last + 1
	return last + 1
}

// AddMutation records commands under a new number, which every active part must then be given.
func (f Folder) AddMutation(commands []string, at time.Time) int64 {
	number, quoted := f.NextBlock(), lex.QuoteString("("+strings.Join(commands, "), (")+")")
	text := fmt.Sprintf("format version: 1\ncreate time: %s\ncommands: %s\n", at.UTC().Format(time.DateTime), quoted[1:len(quoted)-1])
	f.Write(fmt.Sprintf(mutationFile, number), []byte(text))
	return number
}

// AddPart adds a part under the name that its numbers give. It replaces the parts that it covers.
func (f Folder) AddPart(info part.Info, files map[string][]byte) {
	f.change.writeFolder(f.path(f.activate(info)), files)
}

// LinkPart is AddPart for a part that shares the files of one in any folder.
func (f Folder) LinkPart(info part.Info, source Folder, name string) {
	f.change.linkFolder(source.path(name), f.path(f.activate(info)))
}

// activate counts a new part among the active ones, and returns its name.
func (f Folder) activate(info part.Info) string {
	info.Name = fmt.Sprintf("%s_%d_%d_%d", info.Partition, info.MinBlock, info.MaxBlock, info.Level)
	if info.Mutation > 0 {
		info.Name += fmt.Sprint("_", info.Mutation)
	}
	c := f.change
	if _, listed := c.parts[f.id]; !listed { // as in an INSERT, which covers nothing
		return info.Name
	}
	for _, p := range c.parts[f.id] {
		if info.Covers(p) {
			c.outdated = append(c.outdated, f.path(p.Name))
		}
	}
	c.parts[f.id] = part.Active(append(c.parts[f.id], info))
	return info.Name
}

// RemoveParts removes active parts.
func (f Folder) RemoveParts(parts ...part.Info) {
	f.deactivate(parts)
	for _, p := range parts {
		f.Remove(p.Name)
	}
}

// DetachParts sets active parts aside.
func (f Folder) DetachParts(parts ...part.Info) {
	f.deactivate(parts)
	for _, p := range parts {
		f.change.remove(f.path(detachedFolder, p.Name))
		f.change.move(f.path(p.Name), f.path(detachedFolder, p.Name))
	}
}

// deactivate first removes what the parts cover, which would otherwise become active again.
func (f Folder) deactivate(parts []part.Info) {
	f.change.blocks[f.id] = f.NextBlock() - 1 // the count must outlast them
	f.change.parts[f.id] = slices.DeleteFunc(f.Parts(), func(p part.Info) bool { return slices.Contains(parts, p) })
	for _, old := range partsAmong(f.Names()) {
		if slices.ContainsFunc(parts, func(p part.Info) bool { return p != old && p.Covers(old) }) {
			f.Remove(old.Name)
		}
	}
}

// DetachedParts returns the parts that are set aside, in order.
func (f Folder) DetachedParts() []part.Info {
	names, err := f.change.dir.list(f.path(detachedFolder))
	f.change.fail(err)
	return slices.SortedFunc(slices.Values(partsAmong(names)), part.Info.Compare)
}

// AttachPart is AddPart for one of DetachedParts.
func (f Folder) AttachPart(info, detached part.Info) {
	f.change.move(f.path(detachedFolder, detached.Name), f.path(f.activate(info)))
}

// RemoveDetached removes one of DetachedParts.
func (f Folder) RemoveDetached(p part.Info) { f.change.remove(f.path(detachedFolder, p.Name)) }

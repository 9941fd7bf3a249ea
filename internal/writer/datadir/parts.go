package datadir

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/mergetree/mergetree/internal/base/lex"
	"github.com/mergetree/mergetree/internal/storage/part"
)

const detachedFolder = "detached"

// A Folder is where one table has its parts or other files.
type Folder struct {
	change *Change
	id     string
}

// Folder returns the folder of the table with that UUID.
func (c *Change) Folder(id string) Folder { return Folder{c, id} }

// NewFolder makes the folder of a new table.
func (c *Change) NewFolder(id string, files map[string][]byte) { c.writeFolder(storeOf(id), files) }

func (f Folder) path(names ...string) string { return path.Join(storeOf(f.id), path.Join(names...)) }

// Names lists the folder.
func (f Folder) Names() []string { return f.change.files.At(f.path()).Names() }

// Read returns a file's content, or nil if there is no such file.
func (f Folder) Read(name string) []byte { return f.change.files.At(f.path(name)).Data() }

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
func (f Folder) Parts() []part.Info { return part.Active(partsAmong(f.Names())) }

// NextBlock gives out a number above those of all parts and mutations.
func (f Folder) NextBlock() int64 {
	f.change.blocks[f.id]++
	return f.change.blocks[f.id]
}

// AddMutation records commands under a new number, which every active part must then be given.
func (f Folder) AddMutation(commands []string, at time.Time) int64 {
	number, quoted := f.NextBlock(), lex.QuoteString("("+strings.Join(commands, "), (")+")")
	text := fmt.Sprintf("format version: 1\ncreate time: %s\ncommands: %s\n", at.UTC().Format(time.DateTime), quoted[1:len(quoted)-1])
	f.Write(fmt.Sprintf("mutation_%d.txt", number), []byte(text))
	return number
}

// AddPart adds a part under the name that its numbers give. It replaces the parts that it covers.
func (f Folder) AddPart(info part.Info, files map[string][]byte) {
	f.change.writeFolder(f.path(nameOf(info)), files)
}

// LinkPart is AddPart for a part that shares the files of one in any folder.
func (f Folder) LinkPart(info part.Info, source Folder, name string) {
	c, from := f.change, source.path(name)
	c.put(f.path(nameOf(info)), cmp.Or(c.files.At(from), c.dir.state.Load().files.At(from))) // the change may replace the source
}

func nameOf(info part.Info) string {
	name := fmt.Sprintf("%s_%d_%d_%d", info.Partition, info.MinBlock, info.MaxBlock, info.Level)
	if info.Mutation > 0 {
		name += fmt.Sprint("_", info.Mutation)
	}
	return name
}

// RemoveParts removes active parts.
func (f Folder) RemoveParts(parts ...part.Info) {
	f.removeCovered(parts)
	for _, p := range parts {
		f.Remove(p.Name)
	}
}

// DetachParts sets active parts aside.
func (f Folder) DetachParts(parts ...part.Info) {
	f.removeCovered(parts)
	for _, p := range parts {
		f.change.move(f.path(p.Name), f.path(detachedFolder, p.Name))
	}
}

// removeCovered removes the parts that would become active again without the given ones.
func (f Folder) removeCovered(parts []part.Info) {
	for _, old := range partsAmong(f.Names()) {
		if slices.ContainsFunc(parts, func(p part.Info) bool { return p != old && p.Covers(old) }) {
			f.Remove(old.Name)
		}
	}
}

// DetachedParts returns the parts that are set aside, in order.
func (f Folder) DetachedParts() []part.Info {
	names := f.change.files.At(f.path(detachedFolder)).Names()
	return slices.SortedFunc(slices.Values(partsAmong(names)), part.Info.Compare)
}

// AttachPart is AddPart for one of DetachedParts.
func (f Folder) AttachPart(info, detached part.Info) {
	f.change.move(f.path(detachedFolder, detached.Name), f.path(nameOf(info)))
}

// RemoveDetached removes one of DetachedParts.
func (f Folder) RemoveDetached(p part.Info) { f.change.remove(f.path(detachedFolder, p.Name)) }

package catalog

import (
	"slices"

	"github.com/mergetree/mergetree/internal/storage/vfs"
	"github.com/mergetree/mergetree/parse"
)

// freezeFolder is where on each disk a FREEZE leaves shadow/<name>/<the table's folder>.
const freezeFolder = "shadow"

// splitFreeze cuts <root of a disk>/shadow/<name> after the root. Any other path has no second half.
func splitFreeze(dir vfs.Path) (root vfs.Path, freeze string) {
	if dir.Parent().Base() != freezeFolder {
		return dir, ""
	}
	return dir.Parent().Parent(), freezeFolder + "/" + dir.Base()
}

// defineFrozen gives a frozen table the name and the definition that it now has in the data directory.
func (d *dataDirectory) defineFrozen(frozen source, dir vfs.Path, w *watch) source {
	key, id := tableKey{unescape(dir.Parent()), unescape(dir)}, ""
	if dir.Parent().Parent().Base() == "store" {
		id = dir.Base()
		key = d.index(w).byUUID[id]
	}
	src, found, _ := d.locateDefined(key, w) // the parts are of use even if the definition is not
	if !found || uuidOf(src.definition) != id {
		return frozen
	}
	if _, err := parseDefinition(src); err != nil {
		return frozen
	}
	src.freeze, src.folder = frozen.freeze, frozen.folder
	return src
}

// forgetLaterClears keeps a CLEAR COLUMN from hiding what was frozen before it. Only a part with a
// later number proves that it came before the FREEZE.
func (l *listing) forgetLaterClears() {
	for _, m := range l.mutations {
		if !slices.ContainsFunc(l.parts, func(p placedPart) bool { return max(p.MaxBlock, p.Mutation) >= m.number }) {
			m.commands = slices.DeleteFunc(m.commands, func(command parse.Mutation) bool { return command.Kind == parse.MutateClearColumn })
		}
	}
}

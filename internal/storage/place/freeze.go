package place

import (
	"context"

	"github.com/mergetree/mergetree/internal/storage/vfs"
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
func (d *dataDirectory) defineFrozen(ctx context.Context, frozen TableSpec, dir vfs.Path, w *vfs.Watch) TableSpec {
	key, id := Key{unescape(dir.Parent()), unescape(dir)}, ""
	if dir.Parent().Parent().Base() == "store" {
		id = dir.Base()
		key = d.index(ctx, w).byUUID[id]
	}
	spec, found, _ := d.locateDefined(ctx, key, w) // the parts are of use even if the definition is not
	if !found || uuidOf(spec.Definition) != id {
		return frozen
	}
	if _, err := spec.Parse(); err != nil {
		return frozen
	}
	spec.freeze, spec.folder = frozen.freeze, frozen.folder
	return spec
}

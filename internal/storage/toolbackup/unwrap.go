package toolbackup

import (
	"context"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/crypt"
	"github.com/mergetree/mergetree/internal/storage/disks/stub"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// The tool takes a disk's files as they lie: as stubs, encrypted, or both. It copies the stubs'
// objects to <object_disk_path>/<backup>/<disk>/.

const maxWrappers = 4

// A wrapper shows the files below a path with one such layer taken off.
type wrapper func(vfs.Path) vfs.Path

// unwrap changes the part's folders so that their files give their contents.
func (p *storedPart) unwrap(ctx context.Context, folders []vfs.Path) error {
	wrappers, err := p.wrappers.get(ctx, func(ctx context.Context) ([]wrapper, error) { return p.findWrappers(ctx, folders) })
	for _, over := range wrappers {
		for i := range folders {
			folders[i] = over(folders[i])
		}
	}
	return err
}

// findWrappers goes by a file that every part has, since nothing records which disks are encrypted.
func (p *storedPart) findWrappers(ctx context.Context, folders []vfs.Path) (found []wrapper, err error) {
	sample := folders[0].Join(witness)
	for _, folder := range folders[1:] {
		if folder.Join(witness).IsFile(ctx) {
			sample = folder.Join(witness)
		}
	}
	for range maxWrappers {
		start, err := sample.ReadStart(ctx, crypt.HeaderSize)
		switch {
		case stub.IsStub(start):
			found = append(found, p.table.backup.objectsOf(p.disk).Over)
		case crypt.IsEncrypted(start):
			found = append(found, p.table.backup.options.Disks.Keys.Over)
		case vfs.IsMissing(err): // for whoever needs the file to report
			return found, nil
		default:
			return found, err
		}
		sample = found[len(found)-1](sample)
	}
	return found, nil
}

func (b *Backup) objectsOf(disk string) *stub.Objects {
	objects := &stub.Objects{Unknown: errNoObjects(disk)}
	if b.options.Objects != (vfs.Path{}) {
		objects.Roots = []vfs.Path{b.options.Objects.Join(b.list.Name + "/" + disk)}
	}
	known, _ := b.objects.LoadOrStore(disk, objects)
	return known.(*stub.Objects)
}

func errNoObjects(disk string) error {
	return errs.Unsupported("the part is on the object disk %s; give clickhouse-backup's object_disk_path with the DSN key of that name", disk)
}

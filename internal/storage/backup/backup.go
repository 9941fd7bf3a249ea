// Package backup presents what ClickHouse's BACKUP wrote as the directory that it stands for.
//
// The file .backup lists every file, and many exist only there:
//
//	<config><version>1</version><uuid>...</uuid>
//	  <base_backup>File('...')</base_backup><base_backup_uuid>...</base_backup_uuid>
//	  <contents><file><name>...</name><size>48</size><checksum>...</checksum></file>...
//
// An empty file is stored nowhere. One with <data_file> is stored under that name, which is how
// duplicates are shared. With <use_base> its first <base_size> bytes, by default all, are the file
// of that size and <base_checksum> in the base backup, and only the rest is stored here.
// One with <encrypted_by_disk> is stored, and measured, as its encrypted disk had it.
package backup

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/secret"
	"github.com/mergetree/mergetree/internal/storage/crypt"
	"github.com/mergetree/mergetree/internal/storage/vfs"
	"github.com/mergetree/mergetree/internal/storage/vfs/filehash"
)

// ListFile is the file that makes a directory a backup.
const ListFile = ".backup"

// MutationsFolder is where in a table's directory a backup keeps its mutations.
const MutationsFolder = "mutations"

const (
	maxList  = 1 << 30
	maxChain = 1000 // of bases, to end a cycle
)

// logSizes is a file that the tables of the Log family have.
const logSizes = "sizes.json"

// witnesses are two files that every part has, and that its own checksums do not cover.
var witnesses = []string{"checksums.txt", "columns.txt"}

type content struct {
	size     int64
	checksum string
}

// A Backup is an open backup. It holds nothing that must be closed.
type Backup struct {
	UUID     string
	Base     string // where the writer had the base, such as File('/b/monday'), with its secrets hidden
	BaseUUID string

	dir       vfs.Path
	keys      *crypt.Keys
	tree      *vfs.Tree
	byContent map[content]*entry
	witnesses map[string]*entry // by name, with each logSizes
	findBase  func(context.Context, *Backup) (*Backup, error)
	base      atomic.Pointer[Backup]
}

// Open reads the list of the backup in dir. findBase is called once a file of the base is needed.
func Open(ctx context.Context, dir vfs.Path, keys *crypt.Keys, findBase func(context.Context, *Backup) (*Backup, error)) (*Backup, error) {
	text, err := dir.Join(ListFile).ReadFile(ctx, maxList)
	if err != nil {
		return nil, err
	}
	l, err := parseList(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir.Join(ListFile), err)
	}
	if l.Version != 1 && l.Version != 2 {
		return nil, errs.Unsupported("%s: version %d of backups", dir, l.Version)
	}
	b := &Backup{
		UUID: l.UUID, Base: secret.Hide(l.Base), BaseUUID: l.BaseUUID,
		dir: dir, keys: keys, tree: vfs.NewTree(dir), byContent: make(map[content]*entry, len(l.Files)), witnesses: map[string]*entry{}, findBase: findBase,
	}
	for i := range l.Files {
		e := &l.Files[i]
		b.byContent[content{e.Size, e.Checksum}] = e
		if base := path.Base(e.Name); base == logSizes || slices.Contains(witnesses, base) {
			b.witnesses[e.Name] = e
		}
		size := e.Size
		if e.Encrypted {
			size = crypt.PlainSize(size)
		}
		if err := b.tree.AddFile(e.Name, size, func(ctx context.Context) (vfs.File, error) { return b.openVerified(ctx, e) }); err != nil {
			return nil, fmt.Errorf("%s: %w", dir.Join(ListFile), err)
		}
	}
	return b, nil
}

// Root returns the directory that holds metadata and data.
func (b *Backup) Root() vfs.Path { return vfs.Root(b.tree) }

// openVerified checks small files, among which are all those that no other checksum covers.
func (b *Backup) openVerified(ctx context.Context, e *entry) (vfs.File, error) {
	if e.Encrypted { // its checksum is not one of its bytes
		stored, err := b.open(ctx, e, 0)
		if err != nil {
			return nil, err
		}
		return b.keys.Decrypt(ctx, e.Name, stored)
	}
	if e.Size == 0 || e.Size > vfs.SmallFile || b.isLogData(e) {
		return b.open(ctx, e, 0)
	}
	data, matches, err := b.readAndCompare(ctx, e)
	if err != nil {
		return nil, err
	}
	if !matches && !b.isFromObjectDisk(ctx, e) {
		if ctx.Err() != nil {
			return nil, errs.OfContext(ctx)
		}
		return nil, errs.Corrupt("%s does not have the checksum that %s states", e.Name, ListFile)
	}
	return vfs.Memory(data), nil
}

// isLogData reports whether a file holds the frames or marks of a Log table. On an object disk its
// checksum is one of its objects' keys, and nothing says where it was. The frames have their own.
func (b *Backup) isLogData(e *entry) bool {
	sizes := b.witnesses[path.Join(path.Dir(e.Name), logSizes)]
	return sizes != nil && sizes != e
}

func (b *Backup) readAndCompare(ctx context.Context, e *entry) (data []byte, matches bool, err error) {
	file, err := b.open(ctx, e, 0)
	if err != nil {
		return nil, false, err
	}
	defer vfs.Release(file)
	if data, err = vfs.ReadAll(ctx, file); err != nil {
		return nil, false, err
	}
	hash := filehash.Of(data)
	return data, fmt.Sprintf("%016x%016x", hash.High, hash.Low) == e.Checksum, nil
}

// isFromObjectDisk reports whether a file belongs to a part that was on an object disk. There the
// files that checksums.txt does not cover get a checksum of their object's key, not of their bytes.
// Nothing marks them, but damage would hardly strike both of two such files.
func (b *Backup) isFromObjectDisk(ctx context.Context, e *entry) bool {
	for _, name := range witnesses {
		witness, ok := b.witnesses[path.Join(path.Dir(e.Name), name)]
		if !ok {
			return false
		}
		if _, matches, err := b.readAndCompare(ctx, witness); matches || err != nil {
			return false
		}
	}
	return true
}

func (b *Backup) open(ctx context.Context, e *entry, depth int) (vfs.File, error) {
	switch {
	case e.Size == 0:
		return vfs.Memory{}, nil
	case e.ObjectKey != "":
		return nil, errs.Unsupported("snapshot backups, whose files stay in object storage")
	case !e.UseBase:
		return b.openOwn(ctx, e, e.Size)
	}
	inherited := content{cmp.Or(e.BaseSize, e.Size), cmp.Or(e.BaseChecksum, e.Checksum)}
	head, err := b.openInBase(ctx, e.Name, inherited, depth)
	if err != nil || inherited.size == e.Size {
		return head, err
	}
	tail, err := b.openOwn(ctx, e, e.Size-inherited.size)
	if err != nil {
		vfs.Release(head)
		return nil, err
	}
	return vfs.Concat(head, tail), nil
}

func (b *Backup) openOwn(ctx context.Context, e *entry, size int64) (vfs.File, error) {
	stored := b.dir.Join(cmp.Or(e.DataFile, e.Name))
	file, err := stored.OpenSized(ctx, size)
	switch {
	case vfs.IsMissing(err) && strings.HasPrefix(stored.Base(), "_"):
		return nil, errs.Corrupt("%s is missing; %s", stored, vfs.EmbedHint)
	case vfs.IsMissing(err):
		return nil, errs.Corrupt("%s is missing", stored)
	case err != nil:
		return nil, err
	case file.Size() != size:
		defer vfs.Release(file)
		return nil, errs.Corrupt("%s has %d bytes, but %s says %d", stored, file.Size(), ListFile, size)
	}
	return file, nil
}

func (b *Backup) openInBase(ctx context.Context, name string, want content, depth int) (vfs.File, error) {
	if depth == maxChain {
		return nil, errs.Corrupt("the chain of base backups of %s has no end", b.dir)
	}
	base := b.base.Load()
	if base == nil {
		var err error
		if base, err = b.findBase(ctx, b); err != nil {
			return nil, err
		}
		b.base.Store(base)
	}
	e, ok := base.byContent[want]
	if !ok {
		return nil, errs.Corrupt("the base backup %s lacks the contents of %s", base.dir, name)
	}
	return base.open(ctx, e, depth+1)
}

package remote

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/storage/bucket"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// An FS is a bucket as a [vfs.FS]. A folder is the keys that begin with its name and a slash.
type FS struct {
	fetcher *Fetcher
	bucket  bucket.Bucket
	origin  string

	// The Fetcher's lock guards the rest.
	roots        []string
	objects      map[identity]*object
	listings     map[question]*listing
	listingBytes int64
	hasListed    bool  // some folder within a root
	cannotList   error // set if the first of those was refused
}

// FS takes over a bucket. Messages call it origin, such as "s3://name", which must hold no secret.
func (f *Fetcher) FS(b bucket.Bucket, origin string) *FS {
	store := &FS{fetcher: f, bucket: b, origin: origin, objects: map[identity]*object{}, listings: map[question]*listing{}}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.stores = append(f.stores, store)
	return store
}

// Path returns the place of an object or folder that the user named; "" is the whole bucket.
// Within such a root a refusal is a failure. Elsewhere it is what a guess may meet.
func (s *FS) Path(key string) (vfs.Path, error) {
	name := path.Clean(strings.Trim(key, "/"))
	s.fetcher.mu.Lock()
	defer s.fetcher.mu.Unlock()
	if !slices.Contains(s.roots, name) {
		s.roots = append(slices.Clip(s.roots), name)
	}
	return vfs.Root(s).Resolve(name)
}

// position says whether name is a root, and whether it lies below one.
func (s *FS) position(name string) (isRoot, belowRoot bool) {
	s.fetcher.mu.Lock()
	defer s.fetcher.mu.Unlock()
	return slices.Contains(s.roots, name), slices.ContainsFunc(s.roots, func(root string) bool {
		return name != root && strings.HasPrefix(name, prefixOf(root))
	})
}

func prefixOf(folder string) string {
	if folder == "." {
		return ""
	}
	return folder + "/"
}

// Open implements [vfs.FS]. It fetches none of the file.
func (s *FS) Open(ctx context.Context, name string) (vfs.File, error) {
	found, err := s.find(ctx, name)
	if err != nil {
		return nil, err
	}
	return s.openFound(name, found)
}

// OpenSized implements [vfs.SizedOpener].
func (s *FS) OpenSized(ctx context.Context, name string, size int64) (vfs.File, error) {
	if found, ok := s.knownListing(ctx, path.Dir(name)).member(path.Base(name)); ok {
		return s.openFound(name, found)
	}
	return s.open(identity{key: name, size: size}), nil
}

func (s *FS) openFound(name string, found bucket.Object) (vfs.File, error) {
	if found.Folder {
		return nil, s.pathError("open", name, errors.New("it is a folder"))
	}
	return s.open(identity{name, found.Size, found.Version, true}), nil
}

func (s *FS) open(id identity) vfs.File {
	s.fetcher.mu.Lock()
	defer s.fetcher.mu.Unlock()
	o := s.objects[id]
	if o == nil {
		o = &object{identity: id, store: s}
		s.objects[id] = o
	}
	o.opens++
	return file{o, s.fetcher}
}

// List implements [vfs.FS].
func (s *FS) List(ctx context.Context, name string) ([]vfs.Entry, error) {
	l, err := s.ask(ctx, question{name: name})
	if err != nil {
		return nil, s.pathError("list", name, err)
	}
	if !l.exists {
		return nil, s.pathError("list", name, fs.ErrNotExist)
	}
	entries := make([]vfs.Entry, len(l.members))
	for i, member := range l.members {
		entries[i] = vfs.Entry{Name: member.Key, Dir: member.Folder}
	}
	return entries, nil
}

// Stat implements [vfs.FS]. A folder's stamp follows its listing.
func (s *FS) Stat(ctx context.Context, name string) (vfs.Info, error) {
	found, err := s.find(ctx, name)
	if err != nil {
		return vfs.Info{}, err
	}
	if !found.Folder {
		return vfs.Info{Size: found.Size, Stamp: vfs.VersionStamp(found.Size, found.Version, found.Modified)}, nil
	}
	l, err := s.ask(ctx, question{name: name})
	switch {
	case isRefusal(err):
		return vfs.Info{Dir: true, Stamp: vfs.VersionStamp(0, "", found.Modified)}, nil
	case err != nil:
		return vfs.Info{}, err
	}
	return vfs.Info{Dir: true, Stamp: l.stamp}, nil
}

// find describes an object or folder. Below a root it lists the parent, which answers for the neighbours too.
func (s *FS) find(ctx context.Context, name string) (bucket.Object, error) {
	isRoot, belowRoot := s.position(name)
	if name == "." {
		return bucket.Object{Folder: true}, nil
	}
	if belowRoot {
		l, err := s.ask(ctx, question{name: path.Dir(name)})
		if found, ok := l.member(path.Base(name)); ok {
			return found, nil
		}
		if err == nil {
			err = s.pathError("stat", name, fs.ErrNotExist)
		}
		if !isRefusal(err) {
			return bucket.Object{}, err
		}
	}
	return s.findAlone(ctx, name, isRoot)
}

// findAlone asks for an object and a folder of that name at once.
func (s *FS) findAlone(ctx context.Context, name string, isRoot bool) (bucket.Object, error) {
	var answers [2]*listing
	var failures [2]error
	questions := [2]question{{name: name, object: true}, {name: name}}
	if err := vfs.SideBySide(ctx, len(questions), func(i int) error {
		answers[i], failures[i] = s.ask(ctx, questions[i])
		return nil
	}); err != nil {
		return bucket.Object{}, err
	}
	object, folder := answers[0], answers[1]
	switch {
	case folder != nil && folder.exists:
		return bucket.Object{Folder: true}, nil
	case failures[1] != nil && !isRefusal(failures[1]):
		return bucket.Object{}, failures[1]
	case object != nil && object.exists:
		return object.members[0], nil
	case failures[0] != nil && !isRefusal(failures[0]):
		return bucket.Object{}, failures[0]
	case folder == nil && isRoot:
		return bucket.Object{Folder: true}, nil // only its members can show whether it is one
	case folder == nil && object == nil:
		return bucket.Object{}, s.pathError("stat", name, failures[0])
	}
	return bucket.Object{}, s.pathError("stat", name, fs.ErrNotExist)
}

// ReadLink implements [vfs.FS]. A store has no links.
func (s *FS) ReadLink(_ context.Context, name string) (string, error) {
	return "", s.pathError("readlink", name, fs.ErrInvalid)
}

// Describe implements [vfs.FS].
func (s *FS) Describe(name string) string {
	if name == "." {
		return s.origin
	}
	return s.origin + "/" + name
}

// Slow implements [vfs.FS].
func (*FS) Slow() bool { return true }

func (s *FS) pathError(op, name string, err error) error {
	if vfs.IsInterruption(err) {
		return err
	}
	return &fs.PathError{Op: op, Path: s.Describe(name), Err: err}
}

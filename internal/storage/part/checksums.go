package part

import (
	"bytes"
	"context"
	"slices"
	"sort"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/crypt"
	"github.com/mergetree/mergetree/internal/storage/disks/stub"
	"github.com/mergetree/mergetree/internal/storage/frame"
	"github.com/mergetree/mergetree/internal/storage/vfs"
	"github.com/mergetree/mergetree/internal/storage/vfs/filehash"
)

const checksumsFile = "checksums.txt"

var filesKey = Key{Kind: "files"}

// A FileInfo is what checksums.txt says about a file.
type FileInfo struct {
	Name string
	Size
	Compressed        bool
	hash, decodedHash filehash.Hash
}

// A Size measures a file, or the sum of several.
type Size struct {
	Stored  int64
	Decoded int64 // equal to Stored where nothing is compressed
}

func (s *Size) add(other Size) {
	s.Stored += other.Stored
	s.Decoded += other.Decoded
}

type fileList struct {
	sorted      []FileInfo
	fingerprint filehash.Hash // zero if the list is only the directory's, and so has no hashes
}

func (l *fileList) hashed() bool { return l.fingerprint != filehash.Hash{} }

// from returns the files whose names are not below name.
func (l *fileList) from(name string) []FileInfo {
	i, _ := slices.BinarySearchFunc(l.sorted, name, func(f FileInfo, name string) int { return strings.Compare(f.Name, name) })
	return l.sorted[i:]
}

func (l *fileList) find(name string) (FileInfo, bool) {
	if rest := l.from(name); len(rest) > 0 && rest[0].Name == name {
		return rest[0], true
	}
	return FileInfo{}, false
}

// findStream returns a stream's file, under its own name or its hashed one.
func (l *fileList) findStream(stream, extension string) (FileInfo, bool) {
	if file, ok := l.find(stream + extension); ok {
		return file, true
	}
	return l.find(hashedName(stream) + extension)
}

func (l *fileList) weight() int64 { return 96 * int64(len(l.sorted)+2) }

// Files lists the files that checksums.txt covers, by name. The caller must not change the list.
func (p *Part) Files(ctx context.Context) ([]FileInfo, error) {
	files, err := p.files(ctx)
	if err != nil {
		return nil, err
	}
	return files.sorted, nil
}

func (p *Part) files(ctx context.Context) (*fileList, error) {
	if p.recovered != nil {
		return p.recovered.files, nil
	}
	return Cached(ctx, p, filesKey, func() (*fileList, int64, error) {
		files, err := p.loadFiles(ctx)
		if err != nil {
			return nil, 0, err
		}
		if files.fingerprint != p.fingerprint {
			return nil, 0, p.Blame(checksumsFile, vfs.ErrChanged)
		}
		return files, files.weight(), nil
	})
}

func (p *Part) loadFiles(ctx context.Context) (*fileList, error) {
	var files fileList
	text, err := p.Dir.Join(checksumsFile).ReadFile(ctx, maxMetadata)
	if vfs.IsMissing(err) {
		files.sorted, err = listFiles(ctx, p.Dir)
	} else if err == nil {
		files.fingerprint = filehash.Of(text)
		files.sorted, err = parseChecksums(text)
	}
	return &files, p.Blame(checksumsFile, err)
}

// listFiles stands in for a lost checksums.txt, without which ClickHouse too reads a part.
func listFiles(ctx context.Context, dir vfs.Path) ([]FileInfo, error) {
	entries, err := dir.List(ctx)
	if err != nil {
		return nil, err
	}
	var files []FileInfo
	for _, entry := range entries {
		if entry.Dir || strings.HasPrefix(entry.Name, ".") {
			continue
		}
		info, err := dir.Join(entry.Name).Stat(ctx)
		if err != nil {
			return nil, err
		}
		files = append(files, FileInfo{Name: entry.Name, Size: Size{info.Size, info.Size}})
	}
	return files, nil
}

// parseChecksums reads checksums.txt. After the line "checksums format version: 4" come frames
// (in version 3, their bare contents) that hold a varint count and then for each file:
//
//	string    name
//	varint    size
//	16 bytes  hash
//	1 byte    1 if it is compressed, and then its decoded size and hash in the same form
func parseChecksums(text []byte) (files []FileInfo, err error) {
	header, body, _ := bytes.Cut(text, []byte("\n"))
	switch string(header) {
	case "checksums format version: 4":
		if body, err = frame.ReadAll(frame.Memory(body), maxMetadata); err != nil {
			return nil, err
		}
	case "checksums format version: 3":
	default:
		return nil, explainHeader(text)
	}
	c := cursor{rest: body}
	for n := c.varint(); n > 0 && !c.failed; n-- {
		file := FileInfo{Name: c.string(), Size: Size{Stored: int64(c.varint())}, hash: c.hash()}
		file.Decoded = file.Stored
		if file.Compressed = c.uint8() != 0; file.Compressed {
			file.Decoded = int64(c.varint())
			file.decodedHash = c.hash()
		}
		files = append(files, file)
	}
	sort.Slice(files, func(i, j int) bool { return files[i].Name < files[j].Name })
	return files, c.finish()
}

// ExplainDisk returns why a file that should be text is not, if it is a stub or encrypted.
func ExplainDisk(text []byte) error {
	switch {
	case stub.IsStub(text):
		return errs.Unsupported("object storage: the files here are stubs; give the path or URL of their objects with the DSN key objects")
	case crypt.IsEncrypted(text):
		return errs.Unsupported("the file is from an encrypted disk; give its key with the DSN key encryption_key or encryption_key_file")
	}
	return nil
}

func explainHeader(text []byte) error {
	if err := ExplainDisk(text); err != nil {
		return err
	}
	if header, _, _ := bytes.Cut(text, []byte("\n")); bytes.HasSuffix(header, []byte("4\r")) {
		return errs.Corrupt("its line ends were converted to CRLF; copy the data as binary files")
	}
	return errs.Corrupt("it begins with %.30q, which is no known format", text)
}

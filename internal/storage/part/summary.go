package part

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/kernel/siphash"
	"github.com/mergetree/mergetree/internal/storage/vfs"
	"github.com/mergetree/mergetree/internal/storage/vfs/filehash"
)

// This file has what only the system tables ask of a part.

const (
	ttlFile   = "ttl.txt"
	uuidFile  = "uuid.txt"
	codecFile = "default_compression_codec.txt"
)

// A TTLRange is the first and the last moment at which one rule falls due for a row of the part.
type TTLRange struct {
	Name       string // of the column, for a column's rule
	Expression string
	Min, Max   uint32 // 0 if the rule applies to no row
}

// TTLs is the content of ttl.txt, which is JSON after a line "ttl format version: 1".
type TTLs struct {
	Table                         TTLRange
	Columns, Moves, Recompression []TTLRange
	GroupBy                       []TTLRange `json:"group_by"`
	RowsWhere                     []TTLRange `json:"rows_where"`
}

// TTLs returns when the part's rows expire.
func (p *Part) TTLs(ctx context.Context) (ttls TTLs, err error) {
	text, err := p.optionalFile(ctx, ttlFile)
	if text == "" {
		return ttls, err
	}
	_, body, _ := strings.Cut(text, "\n")
	if err := json.Unmarshal([]byte(body), &ttls); err != nil {
		return TTLs{}, p.Blame(ttlFile, errs.Corrupt("%w", err))
	}
	return ttls, nil
}

// UUID returns "" unless the part's table has the setting assign_part_uuids.
func (p *Part) UUID(ctx context.Context) (string, error) { return p.optionalFile(ctx, uuidFile) }

func (p *Part) optionalFile(ctx context.Context, name string) (string, error) {
	files, err := p.files(ctx)
	if err != nil {
		return "", err
	}
	if _, ok := files.find(name); !ok {
		return "", nil
	}
	text, err := p.ReadFile(ctx, name)
	return string(text), err
}

// DefaultCodec returns the codec of the columns that name none, or "" if the part is too old to record it.
func (p *Part) DefaultCodec(ctx context.Context) (string, error) {
	text, err := p.Dir.Join(codecFile).ReadFile(ctx, maxMetadata)
	if vfs.IsMissing(err) {
		return "", nil
	}
	return strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(string(text)), "CODEC("), ")"), p.Blame(codecFile, err)
}

// Digests are the hashes by which replicas compare a part.
type Digests struct {
	All          string // of every file as it is stored
	Uncompressed string // of the files that are not compressed
	Decoded      string // of the others, decompressed
}

// Digests hashes the names and hashes in checksums.txt. They are empty if that is lost.
func (p *Part) Digests(ctx context.Context) (Digests, error) {
	files, err := p.files(ctx)
	if err != nil || !files.hashed() {
		return Digests{}, err
	}
	var all, uncompressed, decoded []byte
	for _, file := range files.sorted {
		if all = appendNamedHash(all, file.Name, file.hash); file.Compressed {
			decoded = appendNamedHash(decoded, file.Name, file.decodedHash)
		} else {
			uncompressed = appendNamedHash(uncompressed, file.Name, file.hash)
		}
	}
	return Digests{digest(all), digest(uncompressed), digest(decoded)}, nil
}

func appendNamedHash(text []byte, name string, hash filehash.Hash) []byte {
	text = append(binary.LittleEndian.AppendUint64(text, uint64(len(name))), name...)
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(text, hash.Low), hash.High)
}

func digest(text []byte) string {
	low, high := siphash.Sum128(text)
	return fmt.Sprintf("%016x%016x", high, low)
}

// Usage returns the room that a column's data and marks take, or zeros in a Compact part. The sizes
// that the members of a Nested share count towards the first of them.
func (c *Column) Usage(ctx context.Context) (data Size, marks int64, err error) {
	files, err := c.part.files(ctx)
	if err != nil || c.part.Compact {
		return data, 0, err
	}
	schema, err := c.part.Schema(ctx)
	if err != nil {
		return data, 0, err
	}
	own := c.dataFiles(files)
	if nested, _, ok := strings.Cut(c.Name, "."); ok {
		first := schema.Columns[slices.IndexFunc(schema.Columns, func(other *Column) bool {
			return other.Name == c.Name || strings.HasPrefix(other.Name, nested+".") && strings.HasPrefix(other.TypeName, "Array(")
		})]
		if shared := first.dataFiles(files); first.Name != c.Name {
			own = slices.DeleteFunc(own, func(file FileInfo) bool { return slices.Contains(shared, file) })
		}
	}
	for _, file := range own {
		data.add(file.Size)
		marksFile, _ := files.find(strings.TrimSuffix(file.Name, dataExtension) + string(c.part.marks))
		marks += marksFile.Stored
	}
	return data, marks, nil
}

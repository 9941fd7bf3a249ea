package place

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/storage/bucket"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// Config says what to open. If FS is set, all paths but URLs are within it.
type Config struct {
	FS         fs.FS
	Path       string
	Access     bucket.Access     // for the paths that are URLs
	Table      string            // the name for a lone table or part directory
	Disks      []string          // the roots of the server's other disks
	NamedDisks map[string]string // the same by name; an empty path leaves the disk out
	Schema     string            // a file of definitions for parts that have none
	BaseBackup string            // the base of an incremental backup, if it does not lie beside it
	Shards     []string          // the places of a cluster's other servers
	LocalShard bool              // a cluster stands for the shard that is here, although it may have others

	Objects      []string          // where the objects of object disks are
	NamedObjects map[string]string // the same by the disk's name
	Keys         []string          // of encrypted disks and codecs
	KeyFile      string            // has more of them
	TrustConfig  bool              // the endpoints and secrets in the place's own files may be used

	BackupPassword string // of zip archives
	ObjectDiskPath string // where clickhouse-backup has copied the objects of object disks

	// Budget, which may be nil, pays for FetchedBytes once a store is opened.
	Budget         *memory.Budget
	FetchedBytes   int64 // for what has come from stores; 0 means remote.DefaultCacheBytes
	CacheBytes     int64 // for the catalog's marks, keys and the like; 0 means part.DefaultCacheBytes
	ResidentBytes  int64 // of mapped files; 0 means no limit
	TemporaryBytes int64 // for unpacked copies of compressed archives; 0 means 16 GiB
}

func (p *Place) resolvePaths(ctx context.Context, config Config) (err error) {
	if config.FS == nil && config.Path == "" {
		return errors.New("the path is empty: name a ClickHouse data directory, such as /var/lib/clickhouse")
	}
	resolve := func(name string) (vfs.Path, error) { return p.resolver.resolve(ctx, name) }
	if p.path, err = resolve(config.Path); err != nil {
		return err
	}
	if err := p.resolveDisks(ctx, config); err != nil {
		return err
	}
	if config.Schema != "" {
		if p.schema, err = resolve(config.Schema); err != nil {
			return fmt.Errorf("schema: %w", err)
		}
		if _, err := p.readSchema(ctx, new(vfs.Watch)); err != nil {
			return err
		}
	}
	if p.mounts.password = config.BackupPassword; config.BaseBackup != "" {
		if p.mounts.base, err = resolve(config.BaseBackup); err != nil {
			return fmt.Errorf("base_backup: %w", err)
		}
	}
	if config.ObjectDiskPath != "" {
		if p.objectDiskPath, err = resolve(config.ObjectDiskPath); err != nil {
			return fmt.Errorf("object_disk_path: %w", err)
		}
	}
	return nil
}

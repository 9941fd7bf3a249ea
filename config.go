package mergetree

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/settings"
	"github.com/mergetree/mergetree/internal/planner/mysql"
	"github.com/mergetree/mergetree/internal/session"
	"github.com/mergetree/mergetree/internal/storage/catalog"
)

// Config says what to open and how. Each comment begins with the field's DSN key.
type Config struct {
	// FS holds the data. If it is nil, paths are the operating system's.
	FS fs.FS
	// Path names a data directory, a backup, an archive, or the directory of a table or a part.
	// With FS it may be empty, for the root. It may be a URL, as may the other paths that are read,
	// if the program imports that store's package, such as mergetree/store/s3.
	Path string
	// Store has the endpoint and credentials for URLs.
	Store Store

	// database: the one that unqualified names are in. The default is the server's recorded
	// one, or else the only one that has tables, or else "default".
	Database string
	// table: the name for a table or part directory, which has no metadata to give it one.
	Table string
	// timezone: the zone of the server that wrote the data, such as "Europe/Paris". Queries
	// work in it unless session_timezone says otherwise. The default is the server's recorded
	// zone, or else UTC, unless the data shows otherwise: then a query that needs the zone fails.
	Timezone string
	// dialect: "clickhouse", the default, or "mysql" for ORMs that have no dialect for ClickHouse.
	// The latter implies WidenIntegers and join_use_nulls.
	Dialect string
	// disk, once for each: the roots of the server's other disks.
	Disks []string
	// disk.NAME: the root of the disk that the server calls NAME. An empty path leaves
	// that disk's parts out of every answer.
	NamedDisks map[string]string
	// objects, once for each: where the objects of the server's object disks are, as a path or URL.
	Objects []string
	// objects.NAME: the same for the disk that the server calls NAME.
	NamedObjects map[string]string
	// encryption_key, once for each: the keys of encrypted disks, backups and columns, in
	// hexadecimal or as text. The data shows which one it needs.
	EncryptionKeys []string
	// encryption_key_file: a file of such keys, one on each line.
	EncryptionKeyFile string
	// trust_config: connect to the endpoints, and use the credentials and keys, that the server's
	// recorded configuration and the tables' definitions hold.
	TrustConfig bool
	// schema: a file of CREATE TABLE statements, for parts that have no definition of their own.
	Schema string
	// base_backup: the base of an incremental backup, if it does not lie beside it.
	BaseBackup string
	// backup_password: the password of a BACKUP to a zip archive, and of its bases.
	BackupPassword string
	// object_disk_path: where clickhouse-backup has copied the objects of object disks. It is the
	// setting of that name in its configuration, as a path or a URL.
	ObjectDiskPath string
	// shard, once for each: the directories or backups of a cluster's other servers, in the order of
	// their shards. Replicas count once. If Path is empty, the first is taken for it.
	Shards []string
	// local_shard: let Distributed tables and cluster() give only the rows of this directory,
	// although the cluster has other shards or is not recorded.
	LocalShard bool
	// widen_integers: give integers of up to 32 bits as int64, which some ORMs need.
	WidenIntegers bool
	// max_server_memory_usage: the bytes that all queries and caches of one sql.DB may hold.
	// The default is half the memory of the machine or container.
	MaxMemory int64
	// tmp_path: where large groupings and sorts spill. The default is the system's temporary directory.
	TempDir string
	// Any other key: a setting under ClickHouse's name, such as max_threads.
	Settings map[string]string
}

var dsnKeys = []string{"database", "table", "timezone", "dialect", "disk", "objects", "encryption_key", "encryption_key_file", "trust_config", "schema", "base_backup", "backup_password", "object_disk_path", "shard", "local_shard", "widen_integers", "max_server_memory_usage", "tmp_path"}

// connectionKeys are clickhouse-go's, for a connection that we do not make. Their values are dropped.
var connectionKeys = []string{
	"username", "password", "hosts", "alt_hosts", "connection_open_strategy", "secure", "skip_verify", "tls_server_name", "http_proxy", "http_path",
	"dial_timeout", "read_timeout", "write_timeout", "compress", "compress_level", "max_compression_buffer", "block_buffer_size",
	"max_open_conns", "max_idle_conns", "conn_max_lifetime", "client_info_product", "debug",
}

func (c *Config) set(key, value string) (err error) {
	if disk, named := strings.CutPrefix(key, "disk."); named && disk != "" {
		if c.NamedDisks == nil {
			c.NamedDisks = make(map[string]string)
		}
		c.NamedDisks[disk] = value
		return nil
	}
	if disk, named := strings.CutPrefix(key, "objects."); named && disk != "" {
		if c.NamedObjects == nil {
			c.NamedObjects = make(map[string]string)
		}
		c.NamedObjects[disk] = value
		return nil
	}
	switch key {
	case "database":
		c.Database = value
	case "table":
		c.Table = value
	case "timezone":
		c.Timezone = value
	case "dialect":
		c.Dialect = value
	case "disk":
		c.Disks = append(c.Disks, value)
	case "objects":
		c.Objects = append(c.Objects, value)
	case "encryption_key":
		c.EncryptionKeys = append(c.EncryptionKeys, value)
	case "encryption_key_file":
		c.EncryptionKeyFile = value
	case "trust_config":
		c.TrustConfig, err = strconv.ParseBool(value)
	case "schema":
		c.Schema = value
	case "base_backup":
		c.BaseBackup = value
	case "backup_password":
		c.BackupPassword = value
	case "object_disk_path":
		c.ObjectDiskPath = value
	case "shard":
		c.Shards = append(c.Shards, value)
	case "local_shard":
		c.LocalShard, err = strconv.ParseBool(value)
	case "widen_integers":
		c.WidenIntegers, err = strconv.ParseBool(value)
	case "max_server_memory_usage":
		c.MaxMemory, err = settings.ParseSize(value)
	case "tmp_path":
		c.TempDir = value
	default:
		if slices.Contains(connectionKeys, key) {
			return nil
		}
		if slices.Contains(storeKeys, key) {
			return c.Store.set(key, value)
		}
		if !settings.Known(key) {
			return errs.Unknown("key", key, slices.Concat(settings.Names(), dsnKeys, storeKeys))
		}
		if c.Settings == nil {
			c.Settings = make(map[string]string)
		}
		c.Settings[key] = value
	}
	if err != nil {
		return fmt.Errorf("%s: %w", key, err)
	}
	return nil
}

// options checks all that can be checked without looking at the data.
func (c Config) options() (options session.Options, err error) {
	if c.Path == "" && len(c.Shards) > 0 {
		c.Path = c.Shards[0]
	}
	if c.FS != nil {
		c.Path = cmp.Or(c.Path, ".")
	}
	if c.Path == "" {
		return options, errors.New("the path is empty; name a ClickHouse data directory, a backup or a part")
	}
	options = session.Options{
		Catalog: catalog.Config{
			FS: c.FS, Path: c.Path, Table: c.Table, Schema: c.Schema, BaseBackup: c.BaseBackup, LocalShard: c.LocalShard,
			Objects: slices.Clone(c.Objects), NamedObjects: maps.Clone(c.NamedObjects),
			Keys: slices.Clone(c.EncryptionKeys), KeyFile: c.EncryptionKeyFile, TrustConfig: c.TrustConfig,
			Shards: slices.Clone(c.Shards), BackupPassword: c.BackupPassword, ObjectDiskPath: c.ObjectDiskPath,
			Disks: slices.Clone(c.Disks), NamedDisks: maps.Clone(c.NamedDisks), Access: c.Store.access(),
		},
		Database: c.Database, Settings: settings.Defaults(), MaxMemory: c.MaxMemory, TempDir: c.TempDir,
	}
	switch c.Dialect {
	case "", "clickhouse":
	case "mysql":
		options.Parse = mysql.Parse
		mysql.Adjust(&options.Settings)
		options.Stated = append(options.Stated, "join_use_nulls", "union_default_mode", "intersect_default_mode", "except_default_mode")
	default:
		return options, errs.Unknown("dialect", c.Dialect, []string{"clickhouse", "mysql"})
	}
	if c.Timezone != "" {
		zone, err := calendar.LoadZone(c.Timezone)
		if err != nil {
			return options, err
		}
		options.Settings.WriterZone, options.Settings.SessionZone = zone, zone
		options.Stated = append(options.Stated, "session_timezone")
	}
	for name, value := range c.Settings {
		if err := options.Settings.Set(name, value); err != nil {
			return options, err
		}
		options.Stated = append(options.Stated, name)
	}
	return options, nil
}

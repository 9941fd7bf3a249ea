package clickhouse

import (
	"fmt"
	"html"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// configFormat takes the folder for backups, and elements that may override it. It turns off background
// merges, whose timing would decide which parts a fixture has. OPTIMIZE FINAL and mutations still run.
const configFormat = `<clickhouse>
	<merge_tree>
		<max_bytes_to_merge_at_max_space_in_pool>0</max_bytes_to_merge_at_max_space_in_pool>
		<max_number_of_merges_with_ttl_in_pool>0</max_number_of_merges_with_ttl_in_pool>
	</merge_tree>
	%[2]s
	<backups><allowed_path>%[1]s</allowed_path></backups>
</clickhouse>`

// FullDisk keeps a fixture's pending mutations pending. They start as soon as their table is
// loaded, before SYSTEM STOP MERGES could be sent, unless there is no room for the result.
const FullDisk = `<storage_configuration><disks><default>
	<keep_free_space_bytes>1000000000000000000</keep_free_space_bytes>
</default></disks></storage_configuration>`

// sessionSettings make results repeatable, wait for mutations, and refuse a query without
// SELECT, as a server does.
const sessionSettings = `SET max_threads = 1, max_insert_threads = 1, max_final_threads = 1,
	max_parsing_threads = 1, async_insert = 0, mutations_sync = 1, implicit_select = 0`

// DataDir is where [OpenCopy] keeps ClickHouse's files.
func DataDir(scratch string) string { return filepath.Join(scratch, "data") }

// OpenCopy opens ClickHouse on a copy of files, made in scratch.
func OpenCopy(scratch string, files fs.FS, extraConfig string) (*Session, error) {
	dir := DataDir(scratch)
	if err := os.CopyFS(dir, files); err != nil {
		return nil, err
	}
	if err := linkDatabases(dir); err != nil {
		return nil, err
	}
	configPath := filepath.Join(scratch, "config.xml")
	config := fmt.Appendf(nil, configFormat, html.EscapeString(filepath.Join(dir, "backups")), extraConfig)
	if err := os.WriteFile(configPath, config, 0o644); err != nil {
		return nil, err
	}
	session, err := Open(dir, "--config-file="+configPath)
	if err != nil {
		return nil, err
	}
	if _, err := session.Query(sessionSettings, "TSV"); err != nil {
		session.Close()
		return nil, err
	}
	return session, nil
}

var databaseUUID = regexp.MustCompile(`^ATTACH DATABASE \S+ UUID '([0-9a-f-]{36})'`)

// linkDatabases restores the link from metadata/ to the folder of each Atomic database.
func linkDatabases(dir string) error {
	definitions, err := fs.Glob(os.DirFS(dir), "metadata/*.sql")
	if err != nil {
		return err
	}
	for _, name := range definitions {
		path := filepath.Join(dir, name)
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		match := databaseUUID.FindStringSubmatch(string(text))
		if match == nil {
			continue
		}
		store := filepath.Join("store", match[1][:3], match[1])
		if err := os.MkdirAll(filepath.Join(dir, store), 0o755); err != nil {
			return err
		}
		if err := os.Symlink(filepath.Join("..", store), strings.TrimSuffix(path, ".sql")); err != nil {
			return err
		}
	}
	return nil
}

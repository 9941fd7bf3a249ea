package catalog

import (
	"bytes"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// openBackup returns the place of the backup in dir.
func (c *Catalog) openBackup(dir vfs.Path, w *watch) (place, error) {
	root, err := c.mounts.backup(dir, c.path, w)
	switch {
	case err != nil:
		return nil, err
	case root.Join(shardsFolder).IsDir():
		return c.openCluster(root, "", "")
	case root.Join("metadata").IsDir() || root.Join("data").IsDir():
		return c.backupAt(root), nil
	}
	return nil, errs.Unsupported("%s is a backup that holds no database or table", dir)
}

func (c *Catalog) backupAt(root vfs.Path) *dataDirectory {
	return &dataDirectory{catalog: c, root: root, server: unrecorded, inBackup: true}
}

// checkNotToolBackup refuses what Altinity's clickhouse-backup writes, which has a metadata folder too.
func checkNotToolBackup(dir vfs.Path) error {
	if dir.Join("store").IsDir() || dir.Join("data").IsDir() {
		return nil
	}
	isJSON := func(entry vfs.Entry) bool { return strings.HasSuffix(entry.Name, ".json") }
	databases, _ := foldersOf(dir.Join("metadata")) // listing the databases will report any failure
	describesTables := slices.ContainsFunc(databases, func(database vfs.Path) bool {
		entries, _ := database.List()
		return slices.ContainsFunc(entries, isJSON)
	})
	// Before 1.0 it kept the .sql files, and put the parts in shadow/<database>/<table>.
	isOld := slices.ContainsFunc(databases, func(database vfs.Path) bool { return dir.Join(freezeFolder).Join(database.Base()).IsDir() })
	if describesTables || isOld || dir.Join("metadata.json").IsFile() {
		return toolBackup(dir)
	}
	return nil
}

func toolBackup(dir vfs.Path) error {
	return errs.Unsupported("%s was made by clickhouse-backup; open the parts of one disk at shadow/<database>/<table>/<disk>, "+
		"with the table's definition in the DSN key schema", dir)
}

// directoriesInBackup returns none for an empty table. A backup gathers the parts of all disks.
func (s *storage) directoriesInBackup(w *watch) (dirs []directory, err error) {
	if s.source.sharded {
		return nil, errs.Unsupported("its rows are spread over the shards of a BACKUP ON CLUSTER; open the folder of one, in %s",
			s.source.replicas.Parent().Parent())
	}
	hosts := []vfs.Path{s.source.root}
	if s.source.replicas != (vfs.Path{}) && (s.replicated || !s.source.oneReplica) {
		if hosts, err = foldersOf(s.source.replicas); err != nil {
			return nil, err
		}
	}
	hasMutations := false // which every replica may list
	for _, host := range hosts {
		dir := host.Join(s.folder)
		if _, err := w.stat(dir); err == nil {
			dirs = append(dirs, directory{path: dir, skipMutations: hasMutations})
			hasMutations = hasMutations || dir.Join(backupMutations).IsDir()
		}
	}
	if view := s.source.refreshedBy; len(dirs) == 0 && view.name != "" { // nothing else tells it from an empty table
		return nil, errs.Unsupported("the backup leaves out its rows, since the refreshable view %s.%s replaces them; "+
			"make one with backup_data_from_refreshable_materialized_view_targets = 1", view.database, view.name)
	}
	return dirs, s.checkReplicasAgree(dirs)
}

// checkReplicasAgree makes sure that a part's name stands for the same rows on every replica, so
// that each is counted once. Unless the table is replicated, they must also have the same parts.
func (s *storage) checkReplicasAgree(dirs []directory) error {
	if len(dirs) < 2 {
		return nil
	}
	const maxChecksums = 16 << 20
	differ := errs.Unsupported("its rows differ from replica to replica; open the folder of one, in %s", s.source.replicas)
	checksums := map[string][]byte{}
	var counts []int
	for _, dir := range dirs {
		entries, err := dir.path.List()
		if err != nil {
			return err
		}
		entries = slices.DeleteFunc(entries, func(entry vfs.Entry) bool { return !isPart(entry) })
		for _, entry := range entries {
			own, err := dir.path.Join(entry.Name + "/checksums.txt").ReadFile(maxChecksums)
			if err != nil {
				return err
			}
			if other, seen := checksums[entry.Name]; seen && !bytes.Equal(own, other) {
				return differ
			}
			checksums[entry.Name] = own
		}
		counts = append(counts, len(entries))
	}
	if !s.replicated && slices.Min(counts) < len(checksums) {
		return differ
	}
	return nil
}

// Package datadir keeps the files of a data directory with Atomic databases, whose layout package
// place describes. They are in memory until Save, which makes a statement atomic and a copy free.
package datadir

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/storage/serverconfig"
	"github.com/mergetree/mergetree/internal/writer/memfs"
	"github.com/mergetree/mergetree/parse"
)

// DefaultDatabase is the one that a new directory has.
const DefaultDatabase = "default"

const (
	sqlSuffix      = ".sql"
	detachedSuffix = ".detached"
)

// serverConfig tells readers what server the directory stands for.
const serverConfig = `<clickhouse>
  <mergetree_fixture/>
  <timezone>UTC</timezone>
  <macros><cluster>default</cluster><shard>1</shard><replica>localhost</replica></macros>
  <remote_servers><default><shard><replica><host>localhost</host><port>9000</port></replica></shard></default></remote_servers>
</clickhouse>
`

// A Dir is a data directory. It takes one Change at a time, and any number of readers.
type Dir struct {
	state atomic.Pointer[state]
}

// A state is the files, and what their definitions say. One that has been committed never changes.
type state struct {
	files     *memfs.Node
	databases map[string]*parse.CreateDatabase
	tables    map[parse.TableName]*Table
	// blocks has the last block number of each UUID that has been given out. Those of dropped tables
	// stay, which keeps a new table out of a folder that a query may still be reading.
	blocks map[string]int64
}

func (s *state) clone() *state {
	return &state{s.files, maps.Clone(s.databases), maps.Clone(s.tables), maps.Clone(s.blocks)}
}

// A Table is a table, view or dictionary as its file has it. It never changes.
type Table struct {
	Name       parse.TableName
	UUID       string
	Definition parse.Statement
	Detached   bool
}

// New returns a directory without tables.
func New() *Dir {
	c := &Change{state: &state{memfs.NewFolder(), map[string]*parse.CreateDatabase{}, map[parse.TableName]*Table{}, map[string]int64{}}}
	c.write(path.Join(serverconfig.Folder, "config.xml"), []byte(serverConfig))
	c.PutDatabase(DefaultDatabase, "")
	return dirOf(c.state)
}

func dirOf(s *state) *Dir {
	d := new(Dir)
	d.state.Store(s)
	return d
}

// Open makes the directory an fs.FS, which follows its changes.
func (d *Dir) Open(name string) (fs.File, error) { return d.state.Load().files.Open(name) }

// Copy leaves out the parts that others cover. They stay in d, where a query may be reading them.
func (d *Dir) Copy() *Dir {
	c := d.Begin()
	for _, t := range c.tables {
		folder := c.Folder(t.UUID)
		active := folder.Parts()
		for _, p := range partsAmong(folder.Names()) {
			if !slices.Contains(active, p) {
				folder.Remove(p.Name)
			}
		}
	}
	return dirOf(c.state)
}

// Save writes a Copy into the empty directory at root.
func (d *Dir) Save(root string) error {
	s := d.Copy().state.Load()
	if err := os.CopyFS(root, s.files); err != nil {
		return err
	}
	if database := s.databases[DefaultDatabase]; database != nil {
		// Only clickhouse-local needs this link, and it does not run where links are refused.
		_ = os.Symlink(filepath.Join("..", storeOf(database.UUID)), filepath.Join(root, "metadata", DefaultDatabase))
	}
	return nil
}

func storeOf(id string) string { return path.Join("store", id[:3], id) }

func databaseFile(name string) string { return path.Join("metadata", part.Escape(name)+sqlSuffix) }

func (s *state) tableFile(name parse.TableName) string {
	return path.Join(storeOf(s.databases[name.Database].UUID), part.Escape(name.Table)+sqlSuffix)
}

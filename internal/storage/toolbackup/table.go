package toolbackup

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/backup"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// A table is one that the backup lists.
type table struct {
	backup         *Backup
	database, name string
	contents       lazy[*contents]
}

// A description is a table's JSON file. Its maps of lists go by disk, and the others by part.
type description struct {
	Query        string
	Parts        map[string][]listedPart
	Broken       map[string][]listedPart `json:"broken_parts"`
	Files        map[string][]string
	MetadataOnly bool `json:"metadata_only"`
	Mutations    []struct {
		ID      string `json:"mutation_id"`
		Command string
	}
	Checksums map[string]uint64
	Hashes    map[string]string `json:"hash_of_all_files"`
}

type listedPart struct {
	Name       string
	Required   bool   // it is in the base
	Rebalanced string `json:"rebalanced_disk"`
}

// contents is a table with its description read.
type contents struct {
	*table
	description
	folder   string    // <db>/<table>, as the tool has escaped them
	tree     *vfs.Tree // of the table's directory, without the parts' files
	parts    map[string]*storedPart
	numbered map[string][]*archiveFile // by disk
}

func (t *table) key() string { return part.Escape(t.database) + "/" + part.Escape(t.name) }

func (t *table) get(ctx context.Context) (*contents, error) { return t.contents.get(ctx, t.load) }

func (t *table) openDefinition(ctx context.Context) (vfs.File, error) {
	c, err := t.get(ctx)
	if err != nil {
		return nil, err
	}
	return vfs.Memory(c.Query), nil
}

func (t *table) load(ctx context.Context) (*contents, error) {
	c := &contents{table: t, folder: t.key(), tree: vfs.NewTree(t.backup.dir.Join("shadow/" + t.key()))}
	file := func() vfs.Path { return t.backup.dir.Join("metadata/" + c.folder + ".json") }
	err := readJSON(ctx, file(), &c.description)
	if vfs.IsMissing(err) {
		if c.folder, err = t.otherSpelling(ctx); err == nil {
			err = readJSON(ctx, file(), &c.description)
		}
	}
	if err != nil {
		return nil, err
	}
	if err := errors.Join(c.addParts(), c.addMutations()); err != nil {
		return nil, fmt.Errorf("%s: %w", file(), err)
	}
	return c, nil
}

// otherSpelling finds the table's name as older releases wrote it, which escaped fewer characters.
func (t *table) otherSpelling(ctx context.Context) (string, error) {
	metadata := t.backup.dir.Join("metadata")
	spelt := func(dir vfs.Path, name string) (string, error) {
		entries, err := dir.List(ctx)
		if i := slices.IndexFunc(entries, func(entry vfs.Entry) bool { return part.Unescape(entry.Name) == name }); i >= 0 {
			return entries[i].Name, nil
		}
		if err == nil || vfs.IsMissing(err) {
			err = errs.Corrupt("%s is missing", metadata.Join(t.key()+".json"))
		}
		return "", err
	}
	database, err := spelt(metadata, t.database)
	if err != nil {
		return "", err
	}
	file, err := spelt(metadata.Join(database), t.name+".json")
	return database + "/" + strings.TrimSuffix(file, ".json"), err
}

// addParts lists the broken parts too, so that they count as damaged.
func (c *contents) addParts() error {
	c.parts, c.numbered = map[string]*storedPart{}, map[string][]*archiveFile{}
	for i, byDisk := range []map[string][]listedPart{c.Broken, c.Parts} {
		for _, disk := range slices.Sorted(maps.Keys(byDisk)) {
			if root, named := c.backup.options.Disks.Named[disk]; named && root == (vfs.Path{}) {
				continue
			}
			for _, listed := range byDisk[disk] {
				if strings.HasSuffix(listed.Name, ".proj") { // early releases list a projection as a part
					continue
				}
				if _, ok := part.ParseEntry(vfs.Entry{Name: listed.Name, Dir: true}, false); !ok || strings.Contains(listed.Name, "/") {
					return errs.Corrupt("%.200q is not the name of a part", listed.Name)
				}
				c.parts[listed.Name] = &storedPart{table: c, listedPart: listed, disk: disk, broken: i == 0}
				if err := c.tree.AddDir(listed.Name); err != nil {
					return err
				}
			}
		}
	}
	for disk, names := range c.Files {
		for _, name := range names {
			c.addArchive(disk, name)
		}
	}
	return nil
}

// addArchive takes <disk>_<part>.tar... for that part's, and any other name for a numbered archive.
func (c *contents) addArchive(disk, name string) {
	file := &archiveFile{path: c.backup.dir.Join("shadow/" + c.folder + "/" + name), compressed: !strings.HasSuffix(name, ".tar")}
	stem, _, _ := strings.Cut(strings.TrimPrefix(part.Unescape(name), disk+"_"), ".tar")
	if _, isPart := part.ParseEntry(vfs.Entry{Name: stem, Dir: true}, false); !isPart {
		c.numbered[disk] = append(c.numbered[disk], file)
	} else if p := c.parts[stem]; p != nil {
		p.archive = file
	}
}

// addMutations writes the unfinished mutations as a BACKUP does. Those of a replicated table are
// left out: their numbers are Keeper's, and do not tell which parts they have reached.
func (c *contents) addMutations() error {
	escape := strings.NewReplacer(`\`, `\\`, `'`, `\'`, "\n", `\n`).Replace
	commands := map[int64][]string{}
	for _, m := range c.Mutations {
		digits, own := strings.CutPrefix(strings.TrimSuffix(m.ID, ".txt"), "mutation_")
		if number, err := strconv.ParseInt(digits, 10, 64); own && err == nil {
			commands[number] = append(commands[number], escape(m.Command))
		}
	}
	for number, list := range commands {
		text := fmt.Sprintf("block number: %d\ncommands: %s\n", number, strings.Join(list, ", "))
		if err := addText(c.tree, fmt.Sprintf("%s/%010d.txt", backup.MutationsFolder, number), text); err != nil {
			return err
		}
	}
	return nil
}

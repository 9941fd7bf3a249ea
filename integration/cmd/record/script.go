package main

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"html"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"testing/fstest"
	"time"

	"github.com/mergetree/mergetree/integration/clickhouse"
)

// folderDirective, as a script's first line, asks for a plain folder instead of a zip file.
const folderDirective = "-- output: folder"

var keptFolders = []string{"backups", "cold", "data", "metadata", "shadow", "store", "user_defined"}

// dirMark stands for the data directory in a script and its configuration.
const dirMark = "{dir}"

// usualDisks serves the scripts that have no configuration of their own. The disk objects is not kept.
const usualDisks = `<storage_configuration>
	<disks>
		<cold><path>{dir}/cold/</path></cold>
		<objects><type>object_storage</type><object_storage_type>local</object_storage_type><path>{dir}/objects/</path></objects>
	</disks>
	<policies><tiered><volumes><hot><disk>default</disk></hot><cold><disk>cold</disk></cold></volumes></tiered></policies>
</storage_configuration>`

func emptyDirectory() fstest.MapFS {
	return fstest.MapFS{defaultDefinitionPath: {Data: []byte(defaultDefinition)}}
}

// recordScript runs the script at path and stores the data directory beside it.
func recordScript(path, scratch string) error {
	script, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	name, dir := strings.TrimSuffix(path, ".sql"), clickhouse.DataDir(scratch)
	config, recorded, err := configOf(name, dir)
	if err != nil {
		return err
	}
	session, err := clickhouse.OpenCopy(scratch, emptyDirectory(), config)
	if err != nil {
		return err
	}
	defer session.Close() // not before the snapshot: shutting down deletes outdated parts
	if _, err := session.Query(strings.ReplaceAll(string(script), dirMark, dir), "TSV"); err != nil {
		return err
	}
	kept := keptFolders
	if recorded {
		kept = append([]string{"disks", "mnt"}, kept...)
	}
	files, err := snapshot(os.DirFS(dir), kept)
	if err != nil {
		return err
	}
	if recorded { // as a server would
		files["preprocessed_configs/config.xml"] = &fstest.MapFile{Data: fmt.Appendf(nil, "<clickhouse>\n<path>%s/</path>\n%s</clickhouse>\n", html.EscapeString(dir), config)}
	}
	if first, _, _ := strings.Cut(string(script), "\n"); strings.TrimSpace(first) == folderDirective {
		return writeFolder(name, files)
	}
	return writeZip(name+".zip", files)
}

// configOf returns the elements in the file NAME.xml, if there is one, or else the usual ones.
func configOf(name, dir string) (elements string, own bool, err error) {
	text, err := os.ReadFile(name + ".xml")
	if own = err == nil; errors.Is(err, fs.ErrNotExist) {
		text, err = []byte(usualDisks), nil
	}
	return strings.ReplaceAll(string(text), dirMark, html.EscapeString(dir)), own, err
}

// snapshot reads the regular files of the kept folders. Links and empty folders would not
// survive git or a module's zip file.
func snapshot(dir fs.FS, kept []string) (fstest.MapFS, error) {
	files := fstest.MapFS{}
	err := fs.WalkDir(dir, ".", func(name string, entry fs.DirEntry, err error) error {
		top, _, _ := strings.Cut(name, "/")
		if err != nil || !entry.Type().IsRegular() || !slices.Contains(kept, top) {
			return err
		}
		data, err := fs.ReadFile(dir, name)
		files[name] = &fstest.MapFile{Data: data}
		return err
	})
	return files, err
}

func writeFolder(path string, files fs.FS) error {
	if _, err := os.Stat(path); err == nil && !isDataDirectory(path) {
		return fmt.Errorf("%s is in the way and is not a fixture", path)
	}
	if err := os.RemoveAll(path); err != nil {
		return err
	}
	return os.CopyFS(path, files)
}

// writeZip gives the same bytes for the same files.
func writeZip(path string, files fstest.MapFS) error {
	var buffer bytes.Buffer
	archive := zip.NewWriter(&buffer)
	modified := time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		w, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: modified})
		if err != nil {
			return err
		}
		if _, err := w.Write(files[name].Data); err != nil {
			return err
		}
	}
	if err := archive.Close(); err != nil {
		return err
	}
	return os.WriteFile(path, buffer.Bytes(), 0o644)
}

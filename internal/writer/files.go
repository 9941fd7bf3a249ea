package writer

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/google/uuid"

	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/parse"
)

const (
	dirMode  = 0o755
	fileMode = 0o644
)

// files knows where things lie in a data directory. Package catalog describes the layout.
type files struct{ root string }

// uuidOf derives a UUID from a name, so that a script always gives the same paths.
// A database's name has no Table. All begin alike, which saves a directory for each.
func uuidOf(name parse.TableName) string {
	const prefix = "000"
	id := uuid.NewSHA1(uuid.Nil, []byte(part.Escape(name.Database)+"."+part.Escape(name.Table)))
	return prefix + id.String()[len(prefix):]
}

func storeOf(id string) string { return filepath.Join("store", id[:3], id) }

func (f files) databaseFile(name string) string {
	return filepath.Join(f.root, "metadata", part.Escape(name)+".sql")
}

func (f files) tableFile(name parse.TableName) string {
	return filepath.Join(f.root, storeOf(uuidOf(parse.TableName{Database: name.Database})), part.Escape(name.Table)+".sql")
}

func (f files) addDatabase(name, comment string) error {
	id, file := uuidOf(parse.TableName{Database: name}), f.databaseFile(name)
	for _, dir := range []string{filepath.Dir(file), filepath.Join(f.root, storeOf(id))} {
		if err := os.MkdirAll(dir, dirMode); err != nil {
			return err
		}
	}
	if name == defaultDatabase {
		// Only clickhouse-local needs this link, and it does not run where links are refused.
		_ = os.Symlink(filepath.Join("..", storeOf(id)), filepath.Join(filepath.Dir(file), name))
	}
	definition := parse.Definition{Name: parse.TableName{Database: "_"}, UUID: id, Comment: comment, Attach: true}
	return writeStatement(file, &parse.CreateDatabase{Definition: definition, Engine: &parse.Engine{Name: "Atomic"}})
}

// addTable stores a table or view, whose definition it first brings to the form of a metadata file.
func (f files) addTable(name parse.TableName, definition *parse.Definition, statement parse.Statement) error {
	*definition = parse.Definition{Name: parse.TableName{Table: "_"}, UUID: uuidOf(name), Comment: definition.Comment, Attach: true}
	return writeStatement(f.tableFile(name), statement)
}

func (f files) removeTable(name parse.TableName) error {
	return errors.Join(os.RemoveAll(f.tableFile(name)), os.RemoveAll(filepath.Join(f.root, storeOf(uuidOf(name)))))
}

func writeStatement(path string, statement parse.Statement) error {
	return os.WriteFile(path, []byte(parse.FormatCreate(statement, parse.Indented)+"\n"), fileMode)
}

// addStored makes a directory of files in the store of a UUID, or the store itself for "".
func (f files) addStored(id, name string, contents map[string][]byte) error {
	dir := filepath.Join(f.root, storeOf(id), name)
	if err := os.MkdirAll(dir, dirMode); err != nil {
		return err
	}
	for file, data := range contents {
		if err := os.WriteFile(filepath.Join(dir, file), data, fileMode); err != nil {
			return err
		}
	}
	return nil
}

package extract

import (
	"errors"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/writer/logfile"
	"github.com/mergetree/mergetree/internal/writer/pack"
)

// writeLog writes a Log, Set or Join table, which lies in no partition.
func (t *tableJob) writeLog(table *catalog.Table) error {
	if err := t.folder.keepOnly(nil); err != nil || t.choice.partitions != nil {
		return err
	}
	if t.wantsFilesAsTheyAre() {
		return t.copyLog(table)
	}
	return t.rewriteLog(table)
}

// copyLog first reads the rows, which verifies their frames.
func (t *tableJob) copyLog(table *catalog.Table) error {
	d := t.direct
	files, err := table.Files(d.Context)
	if err != nil {
		return err
	}
	query, err := d.Inserted(table)
	if err != nil {
		return err
	}
	err = d.Stream(query.Node, func(batch vector.Batch) error {
		t.written.Rows += int64(batch.Rows)
		return nil
	})
	if err != nil {
		return err
	}
	return files.Copy(d.Context, t.folder.append)
}

// rewriteLog holds the compressed files in memory, within the query's limit.
func (t *tableJob) rewriteLog(table *catalog.Table) error {
	d, names := t.direct, storedNames(table)
	query, err := d.Query(t.choice.query(t.object, names))
	if err != nil {
		return err
	}
	columns := make([]pack.Column, len(names))
	for i, name := range names {
		columns[i] = pack.Column{Name: name, Type: table.Column(name).Type}
		if read := query.Node.Columns()[i].Type(); !read.Equal(columns[i].Type) {
			return errs.Unsupported("writing column %s of a %s table, which is read as %s", name, table.EngineName, read)
		}
	}
	files := &memoryFolder{files: map[string][]byte{}}
	err = d.Stream(query.Node, func(batch vector.Batch) error {
		for i := range columns {
			columns[i].Values = vector.Flatten(nil, batch.Columns[i])
		}
		before := files.bytes
		logfile.Append(files, table.EngineName, columns)
		t.written.Rows += int64(batch.Rows)
		return d.Env.Budget.Reserve(files.bytes - before)
	})
	if err != nil {
		return err
	}
	for name, data := range files.files {
		err = errors.Join(err, t.folder.append(name, data))
	}
	return err
}

type memoryFolder struct {
	files map[string][]byte
	bytes int64
}

func (f *memoryFolder) Read(name string) []byte { return f.files[name] }

func (f *memoryFolder) Write(name string, data []byte) {
	f.bytes += int64(len(data) - len(f.files[name]))
	f.files[name] = data
}

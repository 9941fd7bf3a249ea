package index

import (
	"fmt"
	"slices"
	"sync"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/parse"
)

// Temporary holds the indexes of one sql.DB that exist only in memory: a Bloom filter for each
// granule of a column. A part that appears later is indexed by the first query that would use
// its filters, if they fit the budget. It is safe for concurrent use.
type Temporary struct {
	budget  *memory.Budget
	mutex   sync.RWMutex
	indexes []*temporaryIndex
}

// NewTemporary returns an empty set of indexes, whose filters are charged to budget.
func NewTemporary(budget *memory.Budget) *Temporary { return &Temporary{budget: budget} }

// Create indexes the parts that a table has now. Of the request, it uses Context and Parallel.
func (t *Temporary) Create(request Request, statement *parse.CreateIndex, table *catalog.Table) error {
	index, err := newTemporaryIndex(statement, table, t.budget)
	if err != nil {
		return err
	}
	taken := func() error {
		if statement.IfNotExists {
			return nil
		}
		return fmt.Errorf("table %s already has an index %q", table, statement.Name)
	}
	if slices.ContainsFunc(t.on(table), index.clashes) {
		return taken()
	}
	snapshot, err := table.Snapshot(request.Context)
	for i := 0; err == nil && i < len(snapshot.Parts); i++ {
		err = index.build(request, snapshot.Parts[i])
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if err == nil && !slices.ContainsFunc(t.indexes, index.clashes) {
		t.indexes = append(t.indexes, index)
		return nil
	}
	index.drop()
	if err != nil {
		return err
	}
	return taken()
}

// Drop removes an index. The statement's table, if it has one, must name its database.
func (t *Temporary) Drop(statement *parse.DropIndex) error {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	found := -1
	for i, index := range t.indexes {
		if index.name != statement.Name || statement.Table.Table != "" && index.table != statement.Table {
			continue
		}
		if found >= 0 {
			return fmt.Errorf("several tables have a temporary index %q; say which with ON", statement.Name)
		}
		found = i
	}
	switch {
	case found >= 0:
		t.indexes[found].drop()
		t.indexes = slices.Delete(t.indexes, found, found+1)
	case !statement.IfExists:
		var names []string
		for _, index := range t.indexes {
			names = append(names, index.name)
		}
		return errs.Unknown("temporary index", statement.Name, names)
	}
	return nil
}

// Close removes all indexes.
func (t *Temporary) Close() {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for _, index := range t.indexes {
		index.drop()
	}
	t.indexes = nil
}

// Covers reports whether a table has a temporary index.
func (t *Temporary) Covers(table *catalog.Table) bool { return len(t.on(table)) > 0 }

// on returns the indexes of a table.
func (t *Temporary) on(table *catalog.Table) (found []*temporaryIndex) {
	if t == nil {
		return nil
	}
	t.mutex.RLock()
	defer t.mutex.RUnlock()
	for _, index := range t.indexes {
		if index.table == nameOfTable(table) {
			found = append(found, index)
		}
	}
	return found
}

func nameOfTable(table *catalog.Table) parse.TableName {
	return parse.TableName{Database: table.Database, Table: table.Name}
}

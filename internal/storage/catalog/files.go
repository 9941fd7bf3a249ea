package catalog

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/crypt"
	"github.com/mergetree/mergetree/internal/storage/logtable"
	"github.com/mergetree/mergetree/internal/storage/place"
	"github.com/mergetree/mergetree/parse"
)

// files is where a table of the Log family, a Set or a Join has its rows.
type files struct {
	folders *place.Folders
	format  logtable.Format
	keys    *crypt.Keys
}

// A JoinRule says which of its inserted rows a Join table keeps.
type JoinRule struct {
	Strictness, Kind string // in upper case, such as ANY and LEFT
	Keys             []string
	TakeLast         bool // of the rows with one key, if it keeps only one
	UseNulls         bool
}

// OneRowPerKey reports whether later rows with a key replace the first, or are dropped.
func (r JoinRule) OneRowPerKey() bool { return r.Strictness != "ALL" && !r.KeepsNullKeys() }

// KeepsNullKeys reports whether a join can give the rows that nothing matches.
func (r JoinRule) KeepsNullKeys() bool { return r.Kind == "RIGHT" || r.Kind == "FULL" }

func (c *Catalog) defineFiles(t *Table, spec place.TableSpec, clauses parse.Storage, attach bool) (err error) {
	t.Settings = map[string]string{}
	t.addSettings(clauses.Settings)
	engine, kind, format := clauses.Engine, Log, logtable.Inserts
	switch engine.Name {
	case "Log", "TinyLog":
		format = logtable.Streams
	case "StripeLog", "Memory":
		format = logtable.Stripes
	case "Set":
		kind = Set
	case "Join":
		if kind = Join; !t.setJoinRule(engine.Args) {
			return errs.Corrupt("the arguments of Join are not those that it takes")
		}
	default:
		t.unreadable = unsupportedEngine(t, engine.Name)
		return nil
	}
	switch {
	case kind != Log && spec.InBackup || spec.ByTool:
		t.unreadable = errs.Unsupported("table %s has the engine %s, whose rows a backup leaves out", t, engine.Name)
	case kind != Log && !t.SwitchedOn("persistent", true):
		t.unreadable = onlyInMemory(t, engine.Name)
	default:
		t.Kind, t.files = kind, &files{format: format, keys: c.Keys()}
		t.files.folders, err = c.OneFolder(spec, place.Traits{UUID: t.UUID, Settings: clauses.Settings, Attached: attach})
	}
	return err
}

func (t *Table) setJoinRule(args []parse.Expr) bool {
	if len(args) < 3 {
		return false
	}
	t.Join = JoinRule{
		Strictness: strings.ToUpper(columnName(args[0])), Kind: strings.ToUpper(columnName(args[1])),
		TakeLast: t.SwitchedOn("join_any_take_last_row", false), UseNulls: t.SwitchedOn("join_use_nulls", false),
	}
	for _, arg := range args[2:] {
		t.Join.Keys = append(t.Join.Keys, columnName(arg))
	}
	return !slices.ContainsFunc(t.Join.Keys, func(key string) bool { return t.Column(key) == nil })
}

// Files returns the files of a Log, Set or Join table as they are now.
func (t *Table) Files(ctx context.Context) (*logtable.Snapshot, error) {
	snapshot := &logtable.Snapshot{}
	dir, found, err := t.files.folders.Directory(ctx)
	if found {
		snapshot, err = logtable.Open(ctx, dir, t.files.format, t.files.keys)
	}
	if err != nil {
		return nil, fmt.Errorf("table %s: %w", t, err)
	}
	return snapshot, nil
}

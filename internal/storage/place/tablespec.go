package place

import (
	"context"

	"github.com/mergetree/mergetree/internal/storage/serverconfig"
	"github.com/mergetree/mergetree/internal/storage/vfs"
	"github.com/mergetree/mergetree/parse"
)

// A Key names a table.
type Key struct{ Database, Name string }

// A TableSpec is all that a table is built from: equal specs give equal tables.
type TableSpec struct {
	Key    Key // as the user knows it
	Stored Key // as its directories are named

	File       vfs.Path // of the definition, if there is one
	Definition string   // the whole of that file
	supplied   int      // if the user gave the file, which of its tables this is, from 1

	// The parts are under root, unless Dir is set.
	root   vfs.Path // of the data directory or backup
	Server *serverconfig.Config
	folder string // the table's directory below each disk's root; empty if the definition says
	freeze string // shadow/<name>, for the parts that a FREEZE put there

	InBackup   bool
	ByTool     bool     // the backup is one of clickhouse-backup, which has only what FREEZE keeps
	replicas   vfs.Path // in a BACKUP ON CLUSTER, the folder of root and the shard's other hosts
	oneReplica bool     // the user chose root among those

	Sharded bool // the table is to be looked up on each of [Place.Hosts]

	Dir      vfs.Path // of a table or part on its own
	LonePart bool
}

// Defined reports whether the table has a definition.
func (s TableSpec) Defined() bool { return s.File != vfs.Path{} }

// IsSupplied reports whether the user gave the definition.
func (s TableSpec) IsSupplied() bool { return s.supplied > 0 }

// IsFrozen reports whether the parts are those of a FREEZE.
func (s TableSpec) IsFrozen() bool { return s.freeze != "" }

// MayLackMutations reports whether the parts and the definition may have been apart for any length of time.
func (s TableSpec) MayLackMutations() bool { return s.IsFrozen() || s.IsSupplied() || s.ByTool }

// followsTable reports whether the definition is the one that the table's mutations lead to.
func (s TableSpec) followsTable() bool { return s.Defined() && !s.IsSupplied() }

// UUID returns that of the definition, even if it cannot be parsed.
func (s TableSpec) UUID() string { return uuidOf(s.Definition) }

// Parse returns the table's definition.
func (s TableSpec) Parse() (parse.Statement, error) {
	if s.IsSupplied() {
		tables, err := parseSchema(s.Definition)
		if err != nil {
			return nil, err
		}
		return tables[s.supplied-1], nil
	}
	parsed, err := parse.Parse(s.Definition)
	if err != nil {
		return nil, err
	}
	return parsed.Statement, nil
}

// Reread returns what the definition's file now holds.
func (s TableSpec) Reread(ctx context.Context) (string, error) { return readDefinition(ctx, s.File) }
